"""How much each sampled parameter matters to an outcome, with 95% intervals."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from itinerant.analysis.intervals import UNKNOWN, Interval, Z

INDICES = {"sobol_indices": ("first_order", "total"), "morris": ("mu_star", "sigma")}
CORRELATION = ("rank_correlation",)


def sensitivity(
    method: str, points: pd.DataFrame, outcome: np.ndarray, ranges: Sequence[Sequence[float]] = ()
) -> pd.DataFrame:
    """A row for each parameter and index. `points` has one column a parameter, in the sampler's order.

    The indices are NaN if the outcome never varies. Sobol's and Morris's also need it at every point.
    Morris's are for the whole of each of `ranges`, by default those that the points span.
    """
    names, kinds = list(points.columns), INDICES.get(method, CORRELATION)
    known = np.isfinite(outcome)
    if len(set(outcome[known])) < 2 or (method in INDICES and not known.all()):
        found = [[UNKNOWN] * len(names)] * len(kinds)
    elif method == "sobol_indices":
        found = _sobol(names, outcome)
    elif method == "morris":
        values = points.to_numpy(dtype=float)
        found = _morris(values / (np.ptp(ranges, axis=1) if ranges else np.ptp(values, axis=0)), outcome)
    else:
        found = [[_rank_correlation(points[name].to_numpy()[known], outcome[known]) for name in names]]
    rows = [
        (name, kind, *intervals[place])
        for place, name in enumerate(names)
        for kind, intervals in zip(kinds, found, strict=True)
    ]
    return pd.DataFrame(rows, columns=["parameter", "index", *Interval._fields])


def _sobol(names: Sequence[str], outcome: np.ndarray) -> list[list[Interval]]:
    from SALib.analyze import sobol

    problem = {"num_vars": len(names), "names": names}
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample in which nothing varies
        found = sobol.analyze(problem, outcome, calc_second_order=False, seed=1)
    return [_around(found[name], found[f"{name}_conf"]) for name in ("S1", "ST")]


def _morris(points: np.ndarray, outcome: np.ndarray) -> list[list[Interval]]:
    """SALib divides by the design's step, which is not the step that a whole number took."""
    count = points.shape[1]
    moves = np.diff(points.reshape(-1, count + 1, count), axis=1)  # by path, move and parameter
    changes = np.diff(outcome.reshape(-1, count + 1), axis=1)
    effects = np.take_along_axis(changes, np.abs(moves).argmax(axis=1), axis=1) / moves.sum(axis=1)
    margins = Z * np.abs(effects).std(axis=0) / math.sqrt(len(effects))
    return [
        _around(np.abs(effects).mean(axis=0), margins),
        _around(effects.std(axis=0, ddof=1), [math.nan] * count),
    ]


def _around(estimates: Sequence[float], margins: Sequence[float]) -> list[Interval]:
    return [Interval(float(x), float(x - d), float(x + d)) for x, d in zip(estimates, margins, strict=True)]


def _rank_correlation(x: np.ndarray, y: np.ndarray) -> Interval:
    """Spearman's, with Fisher's interval and the variance of Bonett and Wright (2000)."""
    from scipy.stats import spearmanr

    if len(x) < 4 or np.ptp(x) == 0:
        return UNKNOWN
    rho = float(spearmanr(x, y).statistic)
    centre = math.atanh(max(min(rho, 1 - 1e-15), 1e-15 - 1))
    margin = Z * math.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    return Interval(rho, math.tanh(centre - margin), math.tanh(centre + margin))
