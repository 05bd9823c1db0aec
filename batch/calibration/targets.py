"""A calibration's target file: which parameters to fit, within which bounds, to which statistics."""

import tomllib
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from pydantic import Field

from itinerant.agents.declarations import unknown_name
from itinerant.model import model_named
from itinerant.model.settings import MAX_STEPS

FRESH_SEEDS_FROM = (
    500_000  # the search stays below this seed, and the replication begins above the fresh ones
)

Seeds = Annotated[int, Field(ge=2, le=100_000)]
Steps = Annotated[int, Field(ge=1, le=MAX_STEPS)]


class Table(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Target(Table):
    """A statistic of one outcome over seeds, and the value or range that it should have."""

    outcome: str
    value: tuple[float, float]
    tolerance: float = Field(gt=0)  # the miss that counts as one unit
    statistic: Literal["mean", "sd"] = "mean"
    set: dict[str, Any] = {}
    steps: Steps | None = None
    seeds: Seeds | None = None

    @pydantic.field_validator("value", mode="before")
    @classmethod
    def _as_range(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else (value, value)

    def miss(self, found: float) -> float:
        """How far `found` lies outside the range, in tolerances."""
        return (
            max(self.value[0] - found, found - self.value[1], 0) / self.tolerance
            if np.isfinite(found)
            else np.inf
        )

    @property
    def label(self) -> str:
        details = [f"{name} = {value}" for name, value in self.set.items()]
        details += [f"{self.steps} steps"] if self.steps else []
        return "sd of " * (self.statistic == "sd") + ", ".join([self.outcome, *details])


class Targets(Table):
    """A whole file. A value in `set` for a parameter in `fit` is where its search starts."""

    model: str
    fit: dict[str, tuple[float, float]] = Field(min_length=1)
    target: list[Target] = Field(min_length=1)
    set: dict[str, Any] = {}
    steps: Steps | None = None
    seeds: Seeds = 20
    fresh_seeds: Seeds = 200
    generations: int = Field(30, ge=0, le=100_000)  # 0 only scores the start
    population: int | None = Field(None, ge=4, le=1000)
    spread: float = Field(0.25, gt=0, le=1)  # of the first candidates, as a share of each range

    def steps_of(self, target: Target) -> int:
        return target.steps or self.steps or model_named(self.model).description.steps

    @property
    def most_seeds(self) -> int:
        return max(target.seeds or self.seeds for target in self.target)


@cache
def outcome_sources(model: str) -> dict[str, Any]:
    """What gives each outcome of a model: "summary", "diagnosis" or a function of the finished run."""
    run = model_named(model)(rng=0)
    run.run_for(run.description.steps)
    sources: dict[str, Any] = {name: measure for measure in run.measures() for name in measure(run)}
    return sources | dict.fromkeys(run.summary(), "diagnosis") | dict.fromkeys(run.summary(False), "summary")


def read_targets(source: Mapping[str, Any] | str | PathLike[str]) -> Targets:
    """Read a TOML file, or a dict in its shape. Every mistake is found here, before the search."""
    if not isinstance(source, Mapping):
        try:
            source = tomllib.loads(Path(source).read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise ValueError(f"{source} is not a TOML file in UTF-8: {error}") from None
    try:
        targets = Targets.model_validate(source)
    except pydantic.ValidationError as failure:
        raise _explained(failure) from None
    _check(targets)
    return targets


def _explained(failure: pydantic.ValidationError) -> ValueError:
    error = max(failure.errors(), key=lambda error: error["type"] == "extra_forbidden")
    where = error["loc"]
    if error["type"] == "extra_forbidden":
        return unknown_name(where[-1], (Targets if len(where) == 1 else Target).model_fields, "key")
    if where[0] == "fit" and len(where) > 1:
        return ValueError(f"[fit] {where[1]} needs its two bounds, as [lowest, highest].")
    place = f"Target {int(where[1]) + 1}, {where[2]}" if len(where) > 2 else str(where[0])
    return ValueError(f"{place}: {error['msg']}.")


def _check(targets: Targets) -> None:
    model = model_named(targets.model)
    declared = model.description.parameters.declared()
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
            model.read_parameters({**targets.set, name: bound})
    for number, target in enumerate(targets.target, 1):
        if target.outcome not in outcome_sources(targets.model):
            raise unknown_name(target.outcome, outcome_sources(targets.model), "outcome")
        if target.value[0] > target.value[1]:
            raise ValueError(f"Target {number}: the range must have its lower end first.")
        settings = {**targets.set, **target.set}
        interventions = settings.pop("interventions", ())
        model.read_interventions(interventions, model.read_parameters(settings))
    if targets.generations * targets.most_seeds > FRESH_SEEDS_FROM:
        raise ValueError(f"generations times seeds must be at most {FRESH_SEEDS_FROM:,}.")
