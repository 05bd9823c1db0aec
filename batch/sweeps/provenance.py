"""What a folder records about its sweep, and whether a later call may add to it.

The plan and the equations must be the same. If anything else that could matter has changed, such as a
library or the engine, some stored runs are repeated and must come out as they did.
"""

import ast
import hashlib
import inspect
import json
import platform
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from itinerant.batch.sweeps.plan import OPTIONS, Plan
from itinerant.batch.sweeps.user_code import is_from_file, own_modules
from itinerant.model import Model, model_named
from itinerant.model.networks import Network
from itinerant.model.scenario import as_data

PACKAGES = ("itinerant", "mesa", "numpy", "scipy", "numba", "networkx", "hdbscan", "scikit-learn", "SALib")
ANOTHER_FOLDER = "Choose another folder; what this one holds can still be opened."


def digest(data: Any) -> str:
    return hashlib.sha256(data if isinstance(data, bytes) else json.dumps(data).encode()).hexdigest()[:16]


def meaning(source: str | bytes) -> str:
    """A digest of code that ignores comments, docstrings and layout."""

    def words(node: Any) -> Iterator[str]:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if not isinstance(node, ast.AST):
            yield repr(node)
            return
        yield type(node).__name__
        # Not `ast.dump`, whose text changes from one version of Python to the next.
        for name, value in sorted(ast.iter_fields(node)):
            if value is not None and value != [] and name != "returns":
                yield name
                for item in value if isinstance(value, list) else [value]:
                    yield from words(item)
        yield ")"

    return digest(list(words(ast.parse(source))))


@cache
def equations(name: str) -> dict[str, str]:
    """The meaning of each file that says what the agents and their world do."""
    model = model_named(name)
    agents = Path(inspect.getfile(model.layout.agent)).parent
    files = {f"agents/{agents.name}/{path.name}": path for path in sorted(agents.glob("[!_]*.py"))}
    files.pop(f"agents/{agents.name}/parameters.py", None)  # their values are recorded instead
    world = Path(inspect.getfile(model.layout.world))
    return {
        name: meaning(path.read_bytes())
        for name, path in (files | {f"model/{world.parent.name}/{world.name}": world}).items()
    }


@cache
def source_digest() -> str:
    """Of the text of all our code that a run can reach."""
    folders = [
        Path(import_module(f"itinerant.{name}").__path__[0]) for name in ("agents", "model", "analysis")
    ]
    return digest([path.read_text("utf-8") for folder in folders for path in sorted(folder.rglob("*.py"))])


def loaded_equations(model: type[Model]) -> str | None:
    """A digest of the equations in this process's memory, or None if some have been patched."""
    reach = model.layout.world.schedule.reach  # type: ignore[attr-defined]
    return reach.digest if reach.intact() else None


def record(plan: Plan, has_measure: bool) -> dict[str, Any]:
    """The plan with every default filled in, and the code that it runs on, as JSON would hold them."""
    networks: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if not isinstance(value, Network):
            return as_data(value)
        data = json.loads(json.dumps(value, default=as_data))
        networks[name := f"network {digest(data)}"] = data
        return name

    changing = [*plan.varied, *(plan.sample.ranges if plan.sample else ())]
    conditions = {}
    for place, name in enumerate(plan.conditions):
        settings = plan.settings(place * plan.n_cells // len(plan.conditions))
        parameters = plan.model.read_parameters({k: v for k, v in settings.items() if k not in OPTIONS})
        interventions = plan.model.read_interventions(settings.get("interventions", ()), parameters)
        values = {k: v for k, v in parameters if k not in changing}
        if "heterogeneity" in values:
            spreads = sorted(values["heterogeneity"].items())
            values["heterogeneity"] = {k: v for k, v in spreads if f"heterogeneity.{k}" not in changing}
        conditions[name] = {
            "parameters": values,
            "interventions": [each.as_data() for each in interventions],
            "agent_class": _class_names(settings.get("agent_class")),
        }
    sample = None
    if plan.sample:
        points = np.column_stack(list(plan.axes[-1].values.values())).astype(np.float32)
        sample = vars(plan.sample) | {"drawn": digest(points.tobytes())}
    resolved = {
        "model": plan.model.description.name,
        "steps": plan.steps,
        "diagnose": plan.diagnose,
        "trajectories": plan.trajectories,
        "measure": has_measure,
        "vary": {name: axis.values[name] for name, axis in zip(plan.varied, plan.axes[1:], strict=False)},
        "sample": sample,
        "conditions": conditions,
    }
    counted = plan.seeds[-1] == len(plan.seeds) - 1
    return {
        "plan": json.loads(json.dumps(resolved, default=plain)),
        "seeds": len(plan.seeds) if counted else plan.seeds.tolist(),
        "n_cells": plan.n_cells,
        "design": plan.design(),
        "equations": equations(plan.model.description.name) | _own_equations(plan.agent_classes()),
        "environments": [
            {
                "python": platform.python_version(),
                **{name: version(name) for name in PACKAGES},
                "source": source_digest(),
                "loaded_equations": loaded_equations(plan.model),
            }
        ],
        "networks": networks,
    }


def _class_names(given: Any) -> Any:
    if isinstance(given, Mapping):
        return dict(sorted((str(node), cls.__name__) for node, cls in given.items()))
    return given and given.__name__


def _own_equations(classes: Iterable[type]) -> dict[str, str]:
    """The whole of a file that the plan names; otherwise the class alone, since its script holds the plan."""
    found: dict[str, str] = {}
    for cls in classes:
        if is_from_file(cls):
            files = [Path(str(module.__file__)) for module in own_modules([sys.modules[cls.__module__]])]
            found |= {path.name: meaning(path.read_bytes()) for path in files}
        else:
            with suppress(OSError, TypeError, SyntaxError):  # a class typed at a prompt has no source
                found[f"class {cls.__name__}"] = meaning(textwrap.dedent(inspect.getsource(cls)))
    return found


def check_plan(stored: Mapping[str, Any], now: Mapping[str, Any], folder: Path) -> None:
    """Raise unless `now` asks for the sweep that is `stored`, seeds apart."""
    for name, before, after in _differences(stored["plan"], now["plan"], ()):
        raise ValueError(
            f"{folder} holds a sweep with a different plan: {name} was {_brief(before)} and is now "
            f"{_brief(after)}. {ANOTHER_FOLDER}"
        )


def check_equations(stored: Mapping[str, Any], now: Mapping[str, Any], folder: Path) -> None:
    for name, value in stored["equations"].items():
        if now["equations"].get(name, value) != value:
            raise ValueError(
                f"The equations in {name} have been edited since the sweep in {folder} began. Undo the edit "
                "to go on with it, or choose another folder."
            )


def _differences(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[tuple[str, Any, Any]]:
    name = ".".join(part for part in path if part not in ("", "parameters")).removeprefix("conditions.")
    if not (isinstance(before, dict) and isinstance(after, dict)):
        if before != after:
            yield name, before, after
    elif list(before) != list(after) and path[-1:] != ("parameters",):  # a later release may add parameters
        yield name, list(before), list(after)
    else:
        for key in (key for key in before if key in after):
            yield from _differences(before[key], after[key], (*path, key))


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "none" if value in (None, [], [""]) else text if len(text) <= 120 else text[:120] + "..."
