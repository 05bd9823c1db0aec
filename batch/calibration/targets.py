"""A calibration's target file: which parameters to fit, within which bounds, to which statistics."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from pydantic import Field

from itinerant.agents.validation import Allowed, Checked, unknown_name, validated
from itinerant.batch.entries import (
    CLASSES,
    Source,
    Steps,
    Study,
    Whole,
    blaming,
    dotted,
    nested,
    network_from,
    read_measure,
    read_settings,
    read_source,
)
from itinerant.batch.sweeps.jobs import measured
from itinerant.model import MODELS, Model
from itinerant.model.scenario import class_names
from itinerant.model.user_code import find_classes, find_model, loading_once, one_line_slips

# The search stays below this seed, and the replication begins above the fresh ones.
FRESH_SEEDS_FROM = 500_000

Seeds = Annotated[Whole, Field(ge=2, le=100_000)]
Bounds = Annotated[tuple[float, float], Allowed("its two bounds, as [lowest, highest]")]


class Target(Checked):
    """A statistic of one outcome over seeds, and the value or range that it should have."""

    outcome: str
    value: Annotated[tuple[float, float], Allowed("a number, or a range as [low, high]")]
    tolerance: float = Field(gt=0)  # the miss that counts as one unit
    statistic: Literal["mean", "sd"] = "mean"
    set: dict[str, Any] = Field(default_factory=dict)
    steps: Steps | None = None
    seeds: Seeds | None = None

    @pydantic.field_validator("value", mode="before")
    @classmethod
    def _as_range(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else (value, value)

    def miss(self, found: float) -> float:
        """How far `found` lies outside the range, in tolerances."""
        low, high = self.value
        return max(low - found, found - high, 0) / self.tolerance if np.isfinite(found) else np.inf

    @property
    def label(self) -> str:
        details = [
            f"{name} = {class_names(value) if name in CLASSES else value}" for name, value in self.set.items()
        ]
        details += [f"{self.steps} steps"] if self.steps else []
        return "sd of " * (self.statistic == "sd") + ", ".join([self.outcome, *details])


class Targets(Study):
    """A whole file. A value in `set` for a parameter in `fit` is where its search starts."""

    fit: dict[str, Bounds] = Field(min_length=1)
    target: list[Target] = Field(min_length=1)
    seeds: Seeds = 20
    fresh_seeds: Seeds = 200
    generations: Whole = Field(30, ge=0, le=100_000)  # 0 only scores the start
    population: Whole | None = Field(None, ge=4, le=1000)
    spread: float = Field(0.25, gt=0, le=1)  # of the first candidates, as a share of each range

    def steps_of(self, target: Target) -> int:
        return target.steps or self.steps or self.model.description.steps

    def settings(self, target: Target, values: Mapping[str, Any]) -> dict[str, Any]:
        """The model's arguments for one target, with `values` for the fitted parameters."""
        return nested({**dotted(self.set), **values, **dotted(target.set)})

    @cached_property
    def described(self) -> type[Model]:
        """The model with the parameters that its agent and world classes add."""
        return self.model.with_classes(*map(self.set.get, CLASSES))

    @cached_property
    def sources(self) -> dict[str, Any]:
        """What gives each outcome: "summary", "diagnosis" or a function of the finished run."""
        classes = {name: self.set[name] for name in CLASSES if name in self.set}
        if self.model in MODELS.values() and not classes and not self.measure:
            return _shipped_sources(self.model)
        found = dict(_shipped_sources(self.model)) if self.model in MODELS.values() else {}
        with one_line_slips():
            run = self.model(rng=0, **self.settings(self.target[0], {}))
            run.run_for(self.steps_of(self.target[0]))
            found |= _sources(run, () if found else run.measures())
            return found | dict.fromkeys(measured(self.measure, run) if self.measure else (), self.measure)

    @property
    def most_seeds(self) -> int:
        return max(target.seeds or self.seeds for target in self.target)


@cache
def _shipped_sources(model: type[Model]) -> dict[str, Any]:
    run = model(rng=0)
    run.run_for(run.description.steps)
    return _sources(run, run.measures())


def _sources(run: Model, measures: Iterable[Any]) -> dict[str, Any]:
    sources: dict[str, Any] = {name: measure for measure in measures for name in measure(run)}
    return sources | dict.fromkeys(run.summary(), "diagnosis") | dict.fromkeys(run.summary(False), "summary")


def read_targets(source: Source, measure: Any = None) -> Targets:
    """Read a TOML file, or a dict in its shape. Every mistake is found here, before the search.

    The result has the model, classes and measure in place of their names, and the classes in `set`.
    """
    entries, folder = read_source(source)
    given = validated(Targets, entries, "entry")
    classes = {name: getattr(given, name) for name in CLASSES if getattr(given, name) is not None}
    for name in classes.keys() & given.set.keys():
        raise ValueError(f"{name} is both at the top and in [set]. Keep one.")
    with loading_once():
        found = {
            "model": find_model(given.model, folder),
            "measure": read_measure(given, measure, folder),
            "set": _located(classes | given.set, folder),
            "target": [each.model_copy(update={"set": _located(each.set, folder)}) for each in given.target],
        }
    _check(targets := given.model_copy(update=found))
    return targets


def _located(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    found = {name: find_classes(settings[name], name, folder) for name in CLASSES if name in settings}
    if "network" in settings:
        found["network"] = network_from(folder, settings["network"])
    return {**settings, **found}


def _check(targets: Targets) -> None:
    declared = targets.described.description.parameters.declared()
    for name, (low, high) in targets.fit.items():
        if name not in declared:
            raise unknown_name(name, declared)
        if declared[name].kind not in (int, float):
            raise ValueError(f"{name} is not a number, so it cannot be fitted.")
        if low >= high:
            raise ValueError(f"The bounds of {name} must rise, and {low:g} is not below {high:g}.")
        if all(name in target.set for target in targets.target):
            raise ValueError(f"{name} cannot be fitted, since every target sets it.")
        for bound in (low, high):
            read_settings(targets.model, nested({**dotted(targets.set), name: bound}))
    for number, target in enumerate(targets.target, 1):
        if target.value[0] > target.value[1]:
            raise ValueError(f"Target {number}: the range must have its lower end first.")
        with blaming(f"target {number}"):
            read_settings(targets.model, targets.settings(target, {}))
    for target in targets.target:
        if target.outcome not in targets.sources:
            raise unknown_name(target.outcome, targets.sources, "outcome")
    if targets.generations * targets.most_seeds > FRESH_SEEDS_FROM:
        raise ValueError(f"generations times seeds must be at most {FRESH_SEEDS_FROM:,}.")
