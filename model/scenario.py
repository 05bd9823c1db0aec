"""A run as a small JSON file: model, seed, length, every parameter, and the interventions.

A scenario is only data. It carries its network inside it, and can name neither a file nor any code.
"""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from pprint import pformat
from typing import Any, Self

import networkx as nx
import numpy as np

from itinerant.agents.declarations import GENERATED_NETWORKS, unknown_name
from itinerant.model import Model, model_named
from itinerant.model.networks import Network
from itinerant.model.settings import MAX_SEED, MAX_STEPS, whole_number

FORMAT_VERSION = 1
MAX_BYTES = 200_000_000
ENTRIES = ("format_version", "model", "seed", "steps", "parameters", "interventions")


@dataclass(frozen=True)
class Scenario:
    model: str
    seed: int
    steps: int
    parameters: dict[str, Any]
    interventions: tuple[dict[str, Any], ...] = ()

    @classmethod
    def of(cls, model: Model) -> Self:
        """What it takes to repeat `model`'s run so far, apart from any subclass of your own."""
        interventions = tuple(each.as_data() for each in model.interventions)
        return cls(
            model.description.name, model.seed, model.steps, dict(model.initial_parameters), interventions
        )

    def build(self, **options: Any) -> Model:
        """The model at step 0. `options` are further arguments, such as `record_agents`."""
        cls = model_named(self.model)
        cls.read_parameters(self.parameters)  # so that an option cannot pass for a parameter
        return cls(rng=self.seed, interventions=self.interventions, **self.parameters, **options)

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **vars(self)}, indent=1, default=as_data) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes) -> Self:
        """Read and check a scenario. Raises a ValueError that names what is wrong."""
        if len(content) > MAX_BYTES:
            raise ValueError(f"A scenario may have at most {MAX_BYTES // 10**6} MB.")
        try:
            data = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"This is not a scenario file: it is not valid JSON ({error}).") from None
        if not isinstance(data, dict) or "format_version" not in data:
            raise ValueError("This is not a scenario file: it has no format_version.")
        if whole_number("The scenario's format_version", data["format_version"], 1, 1000) > FORMAT_VERSION:
            raise ValueError(
                f"This scenario has format version {data['format_version']!r}, and this release of itinerant "
                f"reads version {FORMAT_VERSION}. A newer release may open it."
            )
        for name in data.keys() - set(ENTRIES):
            raise unknown_name(name, ENTRIES, "scenario entry")
        model = model_named(data.get("model"))
        values = data.get("parameters", {})
        if not isinstance(values, dict):
            raise ValueError("A scenario's parameters must be a table of names and values.")
        if "network" in values:
            values["network"] = network_from_data(values["network"])
        given = data.get("interventions", [])
        for item in given if isinstance(given, list) else ():
            if isinstance(item, dict) and "node" in item:
                item["node"] = _node(item["node"])
        interventions = model.read_interventions(given, model.read_parameters(values))
        seed = whole_number("The scenario's seed", data.get("seed"), 0, MAX_SEED)
        steps = whole_number("The scenario's steps", data.get("steps", model.description.steps), 0, MAX_STEPS)
        return cls(
            model.description.name, seed, steps, values, tuple(each.as_data() for each in interventions)
        )

    def to_python(self) -> str:
        """A script that repeats the run exactly."""
        cls, plain = model_named(self.model), self.from_json(self.to_json())  # only literals are left
        declared = cls.description.parameters.declared()
        values = {name: repr(v) for name, v in plain.parameters.items() if v != declared[name].default}
        lines = [f"from itinerant.model import {cls.__name__}", ""]
        if isinstance(network := plain.parameters.get("network"), Network):
            nodes = network.nodes
            ties = [(nodes[one], nodes[other]) for one, other in network.pairs.tolist()]
            lines = ["import networkx as nx", *lines, "network = nx.Graph()"]
            lines += [f"network.add_nodes_from({pformat(nodes, compact=True)})"]
            lines += [f"network.add_edges_from({pformat(ties, compact=True)})", ""]
            values["network"] = "network"
        if items := "".join(f"        {each!r},\n" for each in plain.interventions):
            values["interventions"] = f"[\n{items}    ]"
        arguments = "".join(f"    {name}={value},\n" for name, value in {"rng": self.seed, **values}.items())
        lines += [
            f"model = {cls.__name__}(\n{arguments})",
            f"model.run_for({self.steps})",
            "print(model.summary())",
        ]
        return "\n".join(lines) + "\n"


def as_data(value: Any) -> Any:
    """For `json.dumps(default=...)`. A node that JSON has no form for is stored as its text."""
    if isinstance(value, Network):
        return {"nodes": list(value.nodes), "ties": value.pairs.tolist()}
    return value.item() if isinstance(value, np.generic) else str(value)


def network_from_data(data: Any) -> Network | str:
    if isinstance(data, str) and data in GENERATED_NETWORKS:
        return data
    problem = ValueError(
        f"A scenario's network must be one of {', '.join(GENERATED_NETWORKS)}, or hold `nodes` "
        "(distinct names) and `ties` (pairs of places in that list, from 0)."
    )
    if not (
        isinstance(data, dict) and isinstance(data.get("nodes"), list) and isinstance(data.get("ties"), list)
    ):
        raise problem
    try:
        nodes = dict(enumerate(map(_node, data["nodes"])))
        graph = nx.Graph()
        graph.add_nodes_from(nodes.values())
        graph.add_edges_from((nodes[one], nodes[other]) for one, other in data["ties"])
    except (TypeError, KeyError, ValueError, RecursionError):
        raise problem from None
    if len(graph) != len(nodes):
        raise problem
    return Network.from_graph(graph)


def _node(data: Any) -> Hashable:
    """JSON turns a tuple, such as a node of a grid, into a list."""
    return tuple(map(_node, data)) if isinstance(data, list) else data
