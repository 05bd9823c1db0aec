"""What a folder records about its sweep, and whether a later call may add to it.

The plan, the equations, the user's code and the files that it reads must be the same. If anything else that
could matter has changed, such as a library or the release, some stored runs must come out as they did.
"""

import json
import os
import platform
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from itinerant.batch.entries import CLASSES, read_settings
from itinerant.batch.sweeps import fingerprints
from itinerant.batch.sweeps.plan import Plan
from itinerant.batch.sweeps.reads import file_digest
from itinerant.model import MODELS, Model
from itinerant.model.networks import Network
from itinerant.model.scenario import as_data

PACKAGES = ("itinerant", "mesa", "numpy", "scipy", "numba", "networkx", "hdbscan", "scikit-learn", "SALib")
ANOTHER_FOLDER = "Choose another folder; what this one holds can still be opened."
ABSENT = object()
CHANGING = "changes as it runs"  # in place of the digest of a counter or a cache


def digest(data: Any) -> str:
    return fingerprints.digest(data if isinstance(data, bytes) else json.dumps(data).encode())


def equations(model: type[Model]) -> dict[str, str]:
    """A digest of each of our modules that says what this model's agents and their world do."""
    folders = [cls.__module__.split(".")[2] for cls in model.__mro__ if cls in MODELS.values()]
    homes = tuple(
        f"itinerant.{part}" for each in folders for part in (f"agents.{each}.", f"model.{each}.world")
    )
    names = [name for name in fingerprints.shipped_modules() if name.startswith(homes)]
    # The parameters' values are recorded instead.
    found = fingerprints.module_digests(name for name in names if not name.endswith(".parameters"))
    return {name.removeprefix("itinerant.").replace(".", "/") + ".py": each for name, each in found.items()}


@cache
def source_digest() -> str:
    """Of the text of all our code that a run can reach."""
    folders = [
        Path(import_module(f"itinerant.{name}").__path__[0]) for name in ("agents", "model", "analysis")
    ]
    return digest([path.read_text("utf-8") for folder in folders for path in sorted(folder.rglob("*.py"))])


def record(plan: Plan) -> dict[str, Any]:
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
    for name, cell in zip(plan.conditions, plan.first_cells, strict=True):
        settings = plan.settings(cell)
        parameters, interventions = read_settings(plan.model, settings)
        values = {k: v for k, v in parameters if k not in changing}
        if "heterogeneity" in values:
            spreads = sorted(values["heterogeneity"].items())
            values["heterogeneity"] = {k: v for k, v in spreads if f"heterogeneity.{k}" not in changing}
        conditions[name] = {
            "parameters": values,
            "interventions": [each.as_data() for each in interventions],
            **{entry: _class_names(settings.get(entry)) for entry in CLASSES},
        }
    sample = None
    if plan.sample:
        points = np.column_stack(list(plan.axes[-1].values.values())).astype(np.float32)
        sample = vars(plan.sample) | {"drawn": digest(points.tobytes())}
    resolved = {
        "model": plan.model.description.name,
        "model_class": None if plan.model in MODELS.values() else plan.model.__name__,
        "steps": plan.steps,
        "diagnose": plan.diagnose,
        "trajectories": plan.trajectories,
        "measure": plan.measure is not None,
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
        "equations": equations(plan.model),
        "own_code": plan.own_code.digests if plan.own_code else {},
        "files": {},
        "environments": [
            {
                "python": platform.python_version(),
                **{name: version(name) for name in PACKAGES},
                "source": source_digest(),
                "loaded": digest(fingerprints.module_digests(fingerprints.shipped_modules())),
            }
        ],
        "networks": networks,
    }


def _class_names(given: Any) -> Any:
    if isinstance(given, Mapping):
        return dict(sorted((str(node), cls.__name__) for node, cls in given.items()))
    return given and given.__name__


def check_plan(stored: Mapping[str, Any], now: Mapping[str, Any], plan: Plan, folder: Path) -> None:
    """Raise unless `now` asks for the sweep that is `stored`, seeds apart."""
    given = {name for settings in plan.conditions.values() for name in settings}
    found = [
        (path, before, after)
        for path, before, after in _differences(stored["plan"], now["plan"], ())
        # A parameter that is newer than the sweep may stay at its default, if repeated runs then agree.
        if not (before is ABSENT and path[-2:-1] == ("parameters",) and path[-1] not in given)
    ]
    if not found:
        return
    path, before, after = found[0]
    name = ".".join(part for part in path if part not in ("", "parameters")).removeprefix("conditions.")
    old = {
        path[-1]: value
        for path, value, new in found
        if new is not ABSENT
        and path[-2:-1] == ("parameters",)
        and path[-1] not in given
        and isinstance(value, str | int | float)
    }
    lines = "".join(f"\n{name} = {json.dumps(value)}" for name, value in old.items())
    raise ValueError(
        f"{folder} holds a sweep with a different plan: {name} was {_brief(before)} and is now "
        f"{_brief(after)}. {ANOTHER_FOLDER}"
        + f" Or go on with the values that it began with, by putting these under [set]:{lines}"
        * bool(old)
    )


def check_code(stored: Mapping[str, Any], now: Mapping[str, Any], folder: Path) -> None:
    """Raise if the model is known to have changed. Digests compare only within one Python and release."""
    before, after = stored["environments"][-1], now["environments"][-1]
    same_python = before["python"].split(".")[:2] == after["python"].split(".")[:2]
    changed = []
    if "own_code" in stored and same_python:
        changed += [f"Your code ({name})" for name in _changed(stored["own_code"], now["own_code"])]
        if before["itinerant"] == after["itinerant"]:
            changed += [f"The code in {name}" for name in _changed(stored["equations"], now["equations"])]
    for name, found in stored.get("files", {}).items():
        if file_digest(path := os.path.abspath(folder / name)) != found:
            changed.append(f"{path}, which your code reads,")
    if changed:
        raise ValueError(
            f"{changed[0]} has changed since the sweep in {folder} began. Undo the change to go on with it, "
            "or choose another folder."
        )


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """A name that only one side has counts too, after those that say more."""
    names = [name for name in {**before, **after} if before.get(name) not in (CHANGING, after.get(name))]
    return sorted(names, key=lambda name: name not in before or name not in after)


def _differences(
    before: Any, after: Any, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    if not (isinstance(before, dict) and isinstance(after, dict)):
        if before != after and (before is not ABSENT or after is not None):
            yield path, before, after
    elif list(before) != list(after) and path in (("conditions",), ("vary",), ("sample", "ranges")):
        yield path, list(before), list(after)  # their order numbers the cells
    elif before.keys() != after.keys() and path[-1:] == ("heterogeneity",):
        yield path, before, after
    else:
        for key in {**before, **after}:
            yield from _differences(before.get(key, ABSENT), after.get(key, ABSENT), (*path, key))


def _brief(value: Any) -> str:
    if value is ABSENT or value in (None, [], [""], {}):
        return "none"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else text[:120] + "..."
