"""The work itself: some runs of a plan, done one after another in whichever process."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from itinerant.batch.sweeps.plan import Plan
from itinerant.model import Model
from itinerant.model.records import agent_table, model_table

type Measure = Callable[[Any], Mapping[str, Any]]

LONGEST_SECONDS = 1.0


@dataclass
class Result:
    rows: list[dict[str, Any]]
    histories: dict[str, list[pa.Table]]
    seconds: float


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

    @classmethod
    def of(cls, plan: Plan, numbers: np.ndarray, measure: Measure | None, threads: int | None = 1) -> "Job":
        cells, seeds = (numbers % plan.n_cells).tolist(), plan.seeds[numbers // plan.n_cells].tolist()
        options = {"record_agents": plan.record_agents, "threads": threads}
        settings = {cell: plan.settings(cell) for cell in set(cells)}
        runs = list(zip(cells, seeds, strict=True))
        return cls(plan.model, plan.steps, plan.diagnose, plan.trajectories, measure, options, settings, runs)

    def run(self) -> Result:
        """The first runs, or all of them. A job that proves slow ends early, and the rest are dealt again."""
        result, start = Result([], {}, 0.0), time.perf_counter()
        for cell, seed in self.runs:
            try:
                result.rows.append(self._run(cell, seed, result.histories))
            except (Exception, SystemExit) as error:
                result.rows.append({"error": f"{type(error).__name__}: {error}"})
            result.seconds = time.perf_counter() - start
            if result.seconds > LONGEST_SECONDS:
                break
        return result

    def _run(self, cell: int, seed: int, histories: dict[str, list[pa.Table]]) -> dict[str, Any]:
        model = self.model(rng=seed, **self.options, **self.settings[cell])
        model.run_for(self.steps)
        row = model.summary(self.diagnose)
        if self.measure:
            row |= _measured(self.measure, model)
        if self.trajectories:
            frames = {"trajectories": model_table(model)}
            if self.trajectories == "agents":
                frames["agents"] = agent_table(model)
            for name, table in {name: _keyed(frame, cell, seed) for name, frame in frames.items()}.items():
                histories.setdefault(name, []).append(table)
        return row


def _measured(measure: Measure, model: Model) -> dict[str, Any]:
    found = measure(model)
    if not isinstance(found, Mapping):
        raise TypeError(f"measure must return a dict of columns, not {type(found).__name__}.")
    return {str(name): v.item() if isinstance(v, np.generic) else v for name, v in found.items()}


def _keyed(frame: pd.DataFrame, cell: int, seed: int) -> pa.Table:
    columns = {"cell": np.full(len(frame), cell), "seed": np.full(len(frame), seed)}
    for name, values in frame.items():
        try:
            columns[str(name)] = pa.array(values, from_pandas=True)
        except pa.ArrowException:  # nodes of mixed kinds, or a reporter's own objects
            columns[str(name)] = pa.array(values.map(str, na_action="ignore"), from_pandas=True)
    return pa.table(columns)


def runs_table(plan: Plan, numbers: np.ndarray, rows: list[dict[str, Any]]) -> pa.Table:
    """One row for each of the runs `numbers`: what was varied, the seed, and what came of it."""
    cells = numbers % plan.n_cells
    columns = plan.labels(cells) | {"seed": pa.array(plan.seeds[numbers // plan.n_cells])}
    for name in dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names):
        if name in (*columns, "cell") and name != "n_agents":  # which the summary only repeats
            raise ValueError(f"measure returns {name!r}, and the table has such a column already.")
        if name not in (*columns, "error"):
            try:
                columns[name] = pa.array([row.get(name) for row in rows])
            except (pa.ArrowException, OverflowError) as error:
                raise ValueError(
                    f"The values that measure returns as {name!r} make no column: {error}"
                ) from None
    errors = pa.array([row.get("error") for row in rows], pa.string())
    return pa.table(columns | {"cell": pa.array(cells), "error": errors})
