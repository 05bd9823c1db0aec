"""A scenario as a Python script that repeats its run."""

import sys
from collections.abc import Mapping
from pathlib import Path
from pprint import pformat
from typing import TYPE_CHECKING, Any

from itinerant.model.networks import Network
from itinerant.model.user_code import gallery

if TYPE_CHECKING:
    from itinerant.model.scenario import Scenario


def script(scenario: "Scenario") -> str:
    """`scenario` must come from its JSON, so that every value is a literal."""
    cls = scenario.base
    described = cls.with_classes(scenario.agent_class, scenario.world_class, scenario.interventions)
    declared = described.description.parameters.declared()
    values = {name: repr(v) for name, v in scenario.parameters.items() if v != declared[name].default}
    values |= {name: _class_literal(value) for name, value in scenario.class_arguments.items()}
    lines = [f"from itinerant.model import {cls.__name__}"] * (scenario.model_class is None)
    lines = [*sorted([*lines, *map(_import_line, scenario.classes)]), ""]
    if isinstance(network := scenario.parameters.get("network"), Network):
        lines = ["import networkx as nx", *lines, *_network_lines(network), ""]
        values["network"] = "network"
    if items := "".join(f"        {_literal(each)},\n" for each in scenario.interventions):
        values["interventions"] = f"[\n{items}    ]"
    arguments = "".join(f"    {name}={value},\n" for name, value in {"rng": scenario.seed, **values}.items())
    lines += [f"model = {cls.__name__}(\n{arguments})", f"model.run_for({scenario.steps})"]
    return "\n".join([*lines, "print(model.summary())", ""])


def _network_lines(network: Network) -> list[str]:
    nodes = network.nodes
    ties = [(nodes[one], nodes[other]) for one, other in network.pairs.tolist()]
    return [
        "network = nx.Graph()",
        f"network.add_nodes_from({pformat(nodes, compact=True)})",
        f"network.add_edges_from({pformat(ties, compact=True)})",
    ]


def _class_literal(given: Any) -> str:
    if isinstance(given, Mapping):
        return "{" + ", ".join(f"{node!r}: {cls.__name__}" for node, cls in given.items()) + "}"
    return str(given.__name__)


def _literal(intervention: Mapping[str, Any]) -> str:
    entries = (
        f"{name!r}: {v.__name__ if isinstance(v, type) else repr(v)}" for name, v in intervention.items()
    )
    return "{" + ", ".join(entries) + "}"


def _import_line(cls: type) -> str:
    name, module = cls.__name__, sys.modules.get(cls.__module__)
    place = cls.__module__
    if module and module.__spec__ is None:  # a script, a notebook, or a file that was loaded by its path
        file = Path(getattr(module, "__file__", ""))
        in_gallery = any(file == each.resolve() for each in gallery().values())
        place = "" if place == "__main__" else "itinerant.gallery." * in_gallery + file.stem
    if cls.__qualname__ == name and all(part.isidentifier() for part in place.split(".")):
        return f"from {place} import {name}"
    return f"# This run used your own {name}: define or import it here."
