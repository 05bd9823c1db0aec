"""What a table of runs comes to: each group's outcomes, and how conditions differ on the same seeds."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from itinerant.analysis.intervals import Interval, difference_interval, outcome_interval, share_interval
from itinerant.analysis.two_groups import TwoGroups, two_groups


def is_rate(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) == "boolean"


def as_numbers(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=float, na_value=np.nan)


def groups(runs: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], np.ndarray]]:
    """Each combination of the columns `by` and the positions of its rows, in order of first appearance."""
    if not by:
        yield (), np.arange(len(runs))
        return
    found = runs.groupby(list(by), sort=False).indices
    for key, rows in sorted(found.items(), key=lambda item: item[1][0]):
        yield (key if isinstance(key, tuple) else (key,)), rows


def summarise(
    runs: pd.DataFrame, by: Sequence[str], outcomes: Sequence[str], shares: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each group and outcome: a rate or a mean over the `n` runs that define it.

    `shares` are the outcomes whose every row is itself a rate.
    """
    columns = {name: (as_numbers(runs[name]), is_rate(runs[name])) for name in outcomes}
    found = []
    for key, rows in groups(runs, by):
        for name, (column, rate) in columns.items():
            values = column[rows][~np.isnan(column[rows])]
            interval = share_interval(values) if name in shares else outcome_interval(values, rate)
            found.append((*key, name, len(values), *_modest(interval)))
    return pd.DataFrame(found, columns=[*by, "outcome", "n", *Interval._fields])


def paired_differences(runs: pd.DataFrame, by: Sequence[str], outcomes: Sequence[str]) -> pd.DataFrame:
    """Each condition minus the first, over the `n` seeds for which both define the outcome."""
    columns = {name: (as_numbers(runs[name]), is_rate(runs[name])) for name in outcomes}
    cells, seeds = dict(groups(runs, ["condition", *by])), runs["seed"].to_numpy()
    baseline, found = runs["condition"].iloc[0], []
    for (condition, *key), rows in cells.items():
        if condition == baseline or (base := cells.get((baseline, *key))) is None:
            continue
        _, ours, theirs = np.intersect1d(seeds[rows], seeds[base], return_indices=True)
        for name, (column, rate) in columns.items():
            a, b = column[rows[ours]], column[base[theirs]]
            interval = _modest(difference_interval(a, b, rate))
            found.append((condition, baseline, *key, name, np.count_nonzero(~np.isnan(a - b)), *interval))
    return pd.DataFrame(found, columns=["condition", "baseline", *by, "outcome", "n", *Interval._fields])


def split_cells(runs: pd.DataFrame, by: Sequence[str], outcomes: Sequence[str]) -> pd.DataFrame:
    """A row for each group and outcome whose runs fall into two groups, with few near their mean."""
    columns = {name: as_numbers(runs[name]) for name in outcomes if not is_rate(runs[name])}
    counts = {name for name in columns if runs[name].dtype.kind in "iu"}
    found = [
        (*key, name, *split)
        for key, rows in groups(runs, by)
        for name, column in columns.items()
        if (split := two_groups(column[rows], is_count=name in counts))
    ]
    return pd.DataFrame(found, columns=[*by, "outcome", *TwoGroups._fields])


def _modest(interval: Interval) -> Interval:
    """Runs that all agree do not tell how far the next might differ, so they get no interval."""
    if math.isclose(interval.low, interval.high, rel_tol=1e-12):
        return Interval(interval.estimate, math.nan, math.nan)
    return interval
