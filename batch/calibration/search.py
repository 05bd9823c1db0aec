"""Fit parameters to target statistics with CMA-ES, and check the result on unseen seeds."""

import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from itinerant.analysis.intervals import Interval, outcome_interval
from itinerant.analysis.sweep_tables import is_rate
from itinerant.batch.calibration.saved import FORMAT_VERSION, Values, defaults_of
from itinerant.batch.calibration.targets import FRESH_SEEDS_FROM, Target, Targets, read_targets
from itinerant.batch.conditions import run_conditions
from itinerant.batch.entries import CLASSES, Source, dotted, nested, read_settings
from itinerant.batch.scales import Scale
from itinerant.batch.sweeps.jobs import Measure
from itinerant.model import MODELS, Model
from itinerant.model.outcomes import Outcomes
from itinerant.model.scenario import as_data, class_names

WORST_MISS = 1000  # in tolerances; also what an undefined statistic counts as

type Progress = Callable[[int, int, float], None]


@dataclass(frozen=True, eq=False)
class Calibration:
    """The fitted values, and how each target fares on fresh seeds before and after. Print it to read it.

    Attributes:
        model: Its name.
        start: Where the search began, by parameter.
        values: The fitted values.
        settings: What the file set and did not fit. A model takes these and `values` as its arguments.
        table: A row for each target: what was wanted, the statistic before and after, and whether it is met.
        fresh_seeds: The seeds behind `table`, which the search never saw.
        defaults: Those of every parameter, at the time of the fit.
    """

    model: str
    start: Values
    values: Values
    settings: Values
    table: pd.DataFrame
    fresh_seeds: range
    defaults: Values

    def to_json(self) -> str:
        """What `itinerant calibrate --out` saves, and `read_calibration` reads."""
        return json.dumps(
            {
                "format_version": FORMAT_VERSION,
                "model": self.model,
                "values": self.values,
                "start": self.start,
                "set": {k: class_names(v) if k in CLASSES else v for k, v in self.settings.items()},
                "defaults": self.defaults,
                "fresh_seeds": [self.fresh_seeds[0], self.fresh_seeds[-1]],
                "targets": json.loads(self.table.to_json(orient="records")),
            },
            indent=1,
            default=as_data,
        )

    def __repr__(self) -> str:
        lines = [f"{name} = {value:g}  (from {self.start[name]:g})" for name, value in self.values.items()]
        rows = [
            {
                "target": row["target"],
                "wanted": " to ".join(
                    dict.fromkeys(f"{row[end]:g}" for end in ("wanted_low", "wanted_high"))
                ),
                "before": f"{row['before']:.3g}",
                "after": f"{row['after']:.3g}",
                "95% interval": f"{row['low']:.3g} to {row['high']:.3g}" if np.isfinite(row["low"]) else "",
                "met": "yes" if row["met"] else "no",
            }
            for row in self.table.to_dict("records")
        ]
        heading = (
            f"On {len(self.fresh_seeds)} fresh seeds, {self.table['met'].sum()} of {len(rows)} targets "
            f"are met to within their tolerance ({self.table['met_before'].sum()} before the fit):"
        )
        return "\n".join([*lines, "", heading, pd.DataFrame(rows).to_string(index=False)])


def calibrate(
    targets: Source,
    *,
    seed: int = 0,
    workers: int | None = None,
    measure: Measure | None = None,
    on_generation: Progress | None = None,
) -> Calibration:
    """Fit the parameters named in `targets`, a TOML file or a dict in its shape.

    Args:
        targets: The model, the parameters' ranges and the targets.
        seed: That of the search. Another gives another search.
        workers: The number of processes. By default all cores are used, unless the runs are very quick.
        measure: A function of the finished model that returns a dict of further outcomes to aim at.
        on_generation: Is told each generation's number, the number of generations and the median loss.
    """
    plan = read_targets(targets, measure)
    given, _ = read_settings(plan.model, nested(dotted(plan.set)))
    start = {name: getattr(given, name) for name in plan.fit}
    values = _search(plan, start, seed, workers, on_generation) if plan.generations else start
    before, after = _outcomes(plan, [start, values], FRESH_SEEDS_FROM, workers, plan.fresh_seeds)
    table = pd.DataFrame(map(_compared, plan.target, before, after))
    settings = {name: value for name, value in nested(dotted(plan.set)).items() if name not in values}
    fresh = range(FRESH_SEEDS_FROM, FRESH_SEEDS_FROM + plan.fresh_seeds)
    name = plan.model.description.name if plan.model in MODELS.values() else plan.model.__name__
    return Calibration(name, start, values, settings, table, fresh, defaults_of(plan.described))


def _search(
    plan: Targets, start: Values, seed: int, workers: int | None, on_generation: Progress | None
) -> Values:
    with warnings.catch_warnings(action="ignore"):
        import cma

    random = np.random.default_rng(seed)
    options = {
        "bounds": [0, 1],
        "verbose": -9,
        "seed": np.nan,
        "randn": lambda *shape: random.normal(size=shape),
    }
    # CMA-ES needs two dimensions, so a lone parameter gets an idle one beside it.
    point = _encode(plan, start) + [0.5] * (len(start) == 1)
    search = cma.CMAEvolutionStrategy(
        point, plan.spread, options | ({"popsize": plan.population} if plan.population else {})
    )
    for generation in range(plan.generations):
        points = search.ask()
        # The candidates share their seeds, so that they compare fairly. The next generation gets new ones.
        found = _outcomes(
            plan, [_decode(plan, each) for each in points], generation * plan.most_seeds, workers
        )
        for index, target in enumerate(plan.target):
            if generation == 0 and all(outcomes[index].empty for outcomes in found):
                raise ValueError(
                    f"Target {index + 1} ({target.label}) has no value in any run. Are they too short?"
                )
        losses = [_loss(plan, outcomes) for outcomes in found]
        search.tell(points, losses)
        if on_generation:
            on_generation(generation + 1, plan.generations, float(np.median(losses)))
    # The search's centre: its best candidate is the luckiest as much as the best.
    return _decode(plan, search.result.xfavorite)


def _scales(plan: Targets) -> dict[str, Scale]:
    return {name: Scale(low, high, wide=10) for name, (low, high) in plan.fit.items()}


def _encode(plan: Targets, values: Values) -> list[float]:
    return [scale.share(values[name]) for name, scale in _scales(plan).items()]


def _decode(plan: Targets, point: Sequence[float]) -> Values:
    declared, values = plan.described.description.parameters.declared(), {}
    for (name, scale), share in zip(_scales(plan).items(), point, strict=False):
        value = scale.value(share)
        # A thousandth of the range or finer, in few enough digits to be read.
        digits = 3 - int(np.floor(np.log10(value if scale.is_logarithmic else scale.high - scale.low)))
        value = min(max(round(value, digits), scale.low), scale.high)
        values[name] = round(value) if declared[name].kind is int else value
    return values


def _measure(functions: Sequence[Callable[[Model], Outcomes]], model: Model) -> Outcomes:
    return {name: value for function in functions for name, value in function(model).items()}


def _outcomes(
    plan: Targets,
    candidates: Sequence[Values],
    first_seed: int,
    workers: int | None,
    seeds: int | None = None,
) -> list[list[pd.Series]]:
    """For each candidate and target, the outcome at each seed. Targets alike in their runs share them."""
    conditions = defaultdict(list)
    for index, target in enumerate(plan.target):
        conditions[repr(target.set), plan.steps_of(target)].append(index)
    found: list[list[Any]] = [[None] * len(plan.target) for _ in candidates]
    for (_, steps), indices in conditions.items():
        targets = [plan.target[index] for index in indices]
        sources = [plan.sources[target.outcome] for target in targets]
        functions: list[Any] = list(dict.fromkeys(filter(callable, sources)))
        count = seeds or max(target.seeds or plan.seeds for target in targets)
        runs = run_conditions(
            plan.model,
            {str(i): plan.settings(targets[0], values) for i, values in enumerate(candidates)},
            steps,
            range(first_seed, first_seed + count),
            "diagnosis" in sources,
            partial(_measure, functions) if functions else None,
            workers,
        )
        for row, own in zip(found, runs.values(), strict=True):
            for index, target in zip(indices, targets, strict=True):
                row[index] = _numbers(own, target)
    return found


def _numbers(runs: pd.DataFrame, target: Target) -> pd.Series:
    outcomes = runs[target.outcome].dropna() if target.outcome in runs else pd.Series(dtype=float)
    if len(outcomes) and not (is_rate(outcomes) or pd.api.types.is_numeric_dtype(outcomes)):
        raise ValueError(f"{target.outcome} is not a number, as in {outcomes.iloc[0]!r}, so it is no target.")
    return outcomes


def _statistic(target: Target, outcomes: pd.Series) -> Interval:
    values = outcomes.astype(float)
    if target.statistic == "sd":
        return Interval(float(values.std()), np.nan, np.nan)
    return outcome_interval(values, is_rate(outcomes))


def _loss(plan: Targets, outcomes: Sequence[pd.Series]) -> float:
    """Quadratic in small misses and linear in large ones, so that one hopeless target cannot rule the fit."""
    misses = [t.miss(_statistic(t, found).estimate) for t, found in zip(plan.target, outcomes, strict=True)]
    return float(np.sum(np.hypot(1, np.minimum(misses, WORST_MISS)) - 1))


def _compared(target: Target, before: pd.Series, after: pd.Series) -> dict[str, Any]:
    old, new = _statistic(target, before), _statistic(target, after)
    return {
        "target": target.label,
        "wanted_low": target.value[0],
        "wanted_high": target.value[1],
        "tolerance": target.tolerance,
        "before": old.estimate,
        "after": new.estimate,
        "low": new.low,
        "high": new.high,
        "met_before": target.miss(old.estimate) <= 1,
        "met": target.miss(new.estimate) <= 1,
    }
