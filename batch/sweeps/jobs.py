"""The work itself: some runs of a plan, done one after another in whichever process."""

import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from itinerant.batch.sweeps.plan import Plan
from itinerant.batch.sweeps.reads import Reads, watching
from itinerant.model import Model
from itinerant.model.records import agent_table, model_table
from itinerant.model.side_by_side import Run, finished
from itinerant.model.user_code import slip

type Measure = Callable[[Any], Mapping[str, Any]]

LONGEST_SECONDS = 1.0


@dataclass
class Result:
    rows: list["Row"]
    histories: dict[str, list[pa.Table]]
    seconds: float
    reads: Reads = field(default_factory=set)


@dataclass(frozen=True)
class Failure:
    message: str


type Row = dict[str, Any] | Failure


@dataclass
class Job:
    model: type[Model]
    steps: int
    diagnose: bool
    trajectories: bool | str
    measure: Measure | None
    options: dict[str, Any]
    settings: dict[int, dict[str, Any]]  # by cell
    runs: list[tuple[int, int]]  # cell and seed
    has_own_code: bool
    expected: int  # the runs of the whole sweep

    @classmethod
    def of(cls, plan: Plan, numbers: np.ndarray, threads: int | None = 1) -> "Job":
        cells, seeds = (numbers % plan.n_cells).tolist(), plan.seeds[numbers // plan.n_cells].tolist()
        options = {"record_agents": plan.record_agents, "threads": threads}
        settings = {cell: plan.settings(cell) for cell in set(cells)}
        runs = list(zip(cells, seeds, strict=True))
        return cls(
            plan.model,
            plan.steps,
            plan.diagnose,
            plan.trajectories,
            plan.measure,
            options,
            settings,
            runs,
            bool(plan.own_code and plan.own_code.digests),
            plan.n_runs,
        )

    def run(self) -> Result:
        """The first runs, or all of them. A job that proves slow ends early, and the rest are dealt again."""
        result, start, done = Result([], {}, 0.0), time.perf_counter(), dict[int, Any]()
        arguments = {cell: self.options | settings for cell, settings in self.settings.items()}
        runs = [(seed, arguments[cell]) for cell, seed in self.runs]

        def is_late() -> bool:
            result.seconds = time.perf_counter() - start
            return result.seconds > LONGEST_SECONDS

        with watching(result.reads) if self.has_own_code else nullcontext():
            summary_only = not (self.measure or self.trajectories)
            for place, model in finished(self.model, runs, self.steps, self.expected, summary_only):
                done[place] = self._outcome(place, runs[place], model)
                if is_late():
                    break
            for place, run in enumerate(runs):
                if place not in done and result.rows and is_late():
                    break
                row, histories = done.pop(place, None) or self._outcome(place, run)
                result.rows.append(row)
                for name, table in histories.items():
                    result.histories.setdefault(name, []).append(table)
        is_late()
        return result

    def _outcome(self, place: int, run: Run, model: Model | None = None) -> tuple[Row, dict[str, pa.Table]]:
        """Takes the run's steps too, unless its finished `model` is given."""
        try:
            if model is None:
                (model := self.model(rng=run[0], **run[1])).run_model(self.steps)
            return self._read(model, *self.runs[place])
        except (Exception, SystemExit) as error:
            return Failure(slip(error) or f"{type(error).__name__}: {error}"), {}

    def _read(self, model: Model, cell: int, seed: int) -> tuple[Row, dict[str, pa.Table]]:
        row = model.summary(self.diagnose)
        if self.measure:
            row |= measured(self.measure, model)
        frames = {"trajectories": model_table(model)} if self.trajectories else {}
        if self.trajectories == "agents":
            frames["agents"] = agent_table(model)
        return row, {name: _keyed(frame, cell, seed) for name, frame in frames.items()}


def measured(measure: Measure, model: Model) -> dict[str, Any]:
    found = measure(model)
    if not isinstance(found, Mapping):
        raise TypeError(f"measure must return a dict of columns, not {type(found).__name__}.")
    return {str(name): _storable(value) for name, value in found.items()}


def _storable(value: Any) -> Any:
    """Parquet has no form for an empty dict."""
    if isinstance(value, Mapping):
        return {str(name): _storable(each) for name, each in value.items()} or None
    return value.item() if isinstance(value, np.generic) else value


def _keyed(frame: pd.DataFrame, cell: int, seed: int) -> pa.Table:
    columns = {"cell": np.full(len(frame), cell), "seed": np.full(len(frame), seed)}
    for name, values in frame.items():
        try:
            columns[str(name)] = pa.array(values, from_pandas=True)
        except pa.ArrowException:  # nodes of mixed kinds, or a reporter's own objects
            columns[str(name)] = pa.array(values.map(str, na_action="ignore"), from_pandas=True)
    return pa.table(columns)


def runs_table(plan: Plan, numbers: np.ndarray, results: list[Row]) -> pa.Table:
    """One row for each of the runs `numbers`: what was varied, the seed, and what came of it."""
    cells = numbers % plan.n_cells
    labels = plan.labels(cells) | {"seed": pa.array(plan.seeds[numbers // plan.n_cells])}
    errors = [row.message if isinstance(row, Failure) else None for row in results]
    last = {"cell": pa.array(cells), "error": pa.array(errors, pa.string())}
    rows, columns = [{} if isinstance(row, Failure) else row for row in results], {}
    for name in dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names):
        if name not in labels and name not in last:
            columns[name] = _column(name, [row.get(name) for row in rows])
        elif name in last or not _repeats(rows, name, labels[name]):
            raise ValueError(
                f"The summary or measure returns {name!r}, a column that the table has already. Rename it."
            )
    return pa.table(labels | columns | last)


def _repeats(rows: list[dict[str, Any]], name: str, label: pa.Array) -> bool:
    """A summary may well repeat a parameter that is varied."""
    return all(np.array_equal(row.get(name, v), v) for row, v in zip(rows, label.to_pylist(), strict=True))


def _column(name: str, values: list[Any]) -> pa.Array:
    try:
        column = pa.array(values)
        if pa.types.is_nested(column.type):
            pq.write_table(pa.table({name: column}), pa.MockOutputStream())
    except (pa.ArrowException, OverflowError) as error:
        raise ValueError(f"The values that measure returns as {name!r} make no column: {error}") from None
    return column
