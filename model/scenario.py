"""A run as a small JSON file: model, seed, length, every parameter, and the interventions.

A scenario is only data. It carries its network inside it, and names the user's own
classes without saying where they are: whoever opens it must bring them.
"""

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import networkx as nx
import numpy as np

from itinerant.agents.declarations import GENERATED_NETWORKS
from itinerant.agents.validation import unknown_name
from itinerant.files.content import check_size, decode
from itinerant.model import MODELS, Model, model_named
from itinerant.model.engine.views import is_ours
from itinerant.model.network_interventions import newcomer_classes
from itinerant.model.networks import Network
from itinerant.model.scenario_script import script
from itinerant.model.settings import MAX_SEED, MAX_STEPS, whole_number
from itinerant.model.user_code import classes_in, gallery_model_called

FORMAT_VERSION = 2
CLASSES = ("model_class", "agent_class", "world_class")
ENTRIES = ("format_version", "model", "seed", "steps", "parameters", "interventions", *CLASSES)


@dataclass(frozen=True)
class Scenario:
    """A run as data: the model, its seed and length, every parameter, and the interventions.

    Make one with `Scenario.of(model)` or `Scenario.from_json(text)`.

    Examples:
        >>> from itinerant.model import DyadModel
        >>> model = DyadModel(rng=1)
        >>> model.run_for(5)
        >>> scenario = Scenario.from_json(Scenario.of(model).to_json())
        >>> again = scenario.build()
        >>> again.run_for(scenario.steps)
        >>> again.summary() == model.summary()
        True
    """

    model: str
    seed: int
    steps: int
    parameters: dict[str, Any]
    interventions: tuple[dict[str, Any], ...] = ()
    model_class: type[Model] | None = None  # None for the shipped model called `model`
    agent_class: type | Mapping[Hashable, type] | None = None
    world_class: type | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        """What it takes to repeat `model`'s run so far.

        Args:
            model: At any step.
        """
        interventions = tuple(each.as_data() for each in model.interventions)
        shipped = MODELS.values()
        own = next(c for c in type(model).__mro__ if c in shipped or not is_ours(c))
        given = {name: getattr(model, name) for name in CLASSES[1:]}
        return cls(
            *(model.description.name, model.seed, model.steps, dict(model.initial_parameters), interventions),
            model_class=None if own in shipped else own,
            **{name: value for name, value in given.items() if value != getattr(own, name, None)},
        )

    @property
    def base(self) -> type[Model]:
        """The class to build, with `class_arguments`."""
        return self.model_class or model_named(self.model)

    @property
    def class_arguments(self) -> dict[str, Any]:
        return {name: value for name in CLASSES[1:] if (value := getattr(self, name))}

    @property
    def classes(self) -> list[type]:
        """The user's classes that the run needs."""
        return classes_in(
            self.model_class, self.agent_class, self.world_class, *newcomer_classes(self.interventions)
        )

    def build(self, **options: Any) -> Model:
        """The model at step 0.

        Args:
            **options: Further arguments of the model, such as `record_agents`.
        """
        options = self.class_arguments | options
        described = self.base.with_classes(
            options.get("agent_class"), options.get("world_class"), self.interventions
        )
        described.read_parameters(self.parameters)  # so that an option cannot pass for a parameter
        return self.base(rng=self.seed, interventions=self.interventions, **self.parameters, **options)

    def to_json(self) -> str:
        """The text of a scenario file."""
        if len({cls.__name__ for cls in self.classes}) < len(self.classes):
            raise ValueError(
                "Two of this run's classes have the same name, so a scenario cannot tell them apart."
            )
        names = {name: class_names(getattr(self, name)) for name in CLASSES}
        data = {"format_version": FORMAT_VERSION, **vars(self), **names}
        return json.dumps(data, indent=1, default=as_data) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes, classes: Iterable[type] = ()) -> Self:
        """Read and check a scenario. A ValueError names what is wrong or missing.

        Args:
            content: The text or the bytes of a scenario file.
            classes: Your own classes, among which it finds those that it names.
        """
        data = _entries(content)
        found = _find_classes(data, {each.__name__: each for each in classes})
        model = found["model_class"] or model_named(data.get("model"))
        if not issubclass(model, Model):
            raise ValueError(f"The scenario's model_class, {model.__name__}, is not a model.")
        model = model.with_classes(found["agent_class"], found["world_class"], data.get("interventions"))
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
            model.description.name,
            seed,
            steps,
            values,
            tuple(each.as_data() for each in interventions),
            **found,
        )

    def to_python(self) -> str:
        """A script that repeats the run exactly."""
        return script(self.from_json(self.to_json(), self.classes))


def class_names(given: Any) -> Any:
    """A class as its name, and classes by node as a list of pairs, since JSON's keys are only text."""
    if isinstance(given, Mapping):
        return [[node, cls.__name__] for node, cls in given.items()]
    return given and given.__name__


def _entries(content: str | bytes) -> dict[str, Any]:
    """The entries of a scenario file whose version we can read."""
    check_size(len(content), "The scenario")
    text = content.removeprefix("\ufeff") if isinstance(content, str) else decode(content, "This file")[0]
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"This is not a scenario file: it is not valid JSON ({error}).") from None
    if not isinstance(data, dict) or "format_version" not in data:
        raise ValueError("This is not a scenario file: it has no format_version.")
    if whole_number("The scenario's format_version", data["format_version"], 1, 1000) > FORMAT_VERSION:
        raise ValueError(
            f"This scenario has format version {data['format_version']!r}, and this release of itinerant "
            f"reads versions up to {FORMAT_VERSION}. A newer release may open it."
        )
    for name in data.keys() - set(ENTRIES):
        raise unknown_name(name, ENTRIES, "scenario entry")
    if not (data.get("model") or data.get("model_class")):
        raise ValueError(f"The scenario names no model. Choose from: {', '.join(MODELS)}.")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's reader would keep the last of two values, and drop the other without a word."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"The scenario gives {name!r} more than once. Keep one.")
    return dict(pairs)


def _find_classes(data: Mapping[str, Any], offered: Mapping[str, type]) -> dict[str, Any]:
    missing = {}

    def find(entry: str, name: Any) -> type | None:
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"A scenario's {entry} must be the name of a class, not {name!r}.")
        if name not in offered:
            missing[name] = f"--{entry.replace('_', '-')} FILE.py:{name}"
        return offered.get(name)

    found: dict[str, Any] = dict.fromkeys(CLASSES)
    for entry in CLASSES:
        if entry == "agent_class" and isinstance(pairs := data.get(entry), list):
            try:
                names = {_node(node): name for node, name in pairs}
            except (TypeError, ValueError, RecursionError):
                raise ValueError("A scenario's agent_class must list pairs of a node and a name.") from None
            found[entry] = {node: find(entry, name) for node, name in names.items()}
        elif data.get(entry) is not None:
            found[entry] = find(entry, data[entry])
    for each in data["interventions"] if isinstance(data.get("interventions"), list) else ():
        if isinstance(each, dict) and each.get("agent_class") is not None:
            each["agent_class"] = find("agent_class", each["agent_class"])
    if missing:
        raise ValueError(_how_to_give(missing, data.get("model_class")))
    return found


def _how_to_give(missing: dict[str, str], model_class: Any) -> str:
    """The gallery is never assumed, since a class of the user's own may have the same name."""
    start = f"This scenario was run with {' and '.join(missing)}, and cannot be repeated without."
    options, python = " ".join(missing.values()), f"classes=[{', '.join(missing)}]"
    if model_class in missing and (name := gallery_model_called(model_class)):
        ours = options.replace(missing[model_class], f"--model-class {name}")
        return f"{start} For the gallery's, add `{ours}`. For your own, add `{options}`. In Python, {python}."
    return f"{start} Give `itinerant run` {options}, or in Python, {python}."


def as_data(value: Any) -> Any:
    """For `json.dumps(default=...)`. A node that JSON has no form for is stored as its text."""
    if isinstance(value, Network):
        return {"nodes": list(value.nodes), "ties": value.pairs.tolist()}
    if isinstance(value, type):
        return value.__name__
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
