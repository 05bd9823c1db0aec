"""The kind of sweep that calibration and replication are made of: named conditions, on the same seeds."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from itinerant.batch.sweeps.driver import sweep
from itinerant.model import Model


def run_conditions(
    model: str | type[Model],
    conditions: Mapping[str, Mapping[str, Any]],
    steps: int,
    seeds: range,
    diagnose: bool,
    measure: Callable[[Model], dict[str, Any]] | None,
    workers: int | None,
    record_agents: bool = True,
) -> dict[str, pd.DataFrame]:
    """Each condition's runs, by seed. A failed run is an error, since leaving it out would bias the rest."""
    plan = {
        "model": model,
        "conditions": conditions,
        "steps": steps,
        "seeds": list(seeds),
        "diagnose": diagnose,
    }
    plan["record_agents"] = record_agents and measure is not None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* runs failed")
        runs = sweep(plan, workers=workers, progress=False, measure=measure)
    for row in runs[runs["error"].notna()].itertuples():
        raise ValueError(
            f"The run with seed {row.seed} and {conditions[str(row.condition)]} failed: {row.error}"
        )
    tables = dict(iter(runs.groupby("condition", observed=True)))
    return {name: tables[name] for name in conditions}
