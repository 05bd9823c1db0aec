"""Correlation across a lag: one series leading another, or a series remembering itself."""

import numpy as np
from numpy.typing import ArrayLike


def lagged_correlation(leader: ArrayLike, follower: ArrayLike, lag: int = 1) -> float:
    """Pearson's correlation of `leader` with `follower` `lag` steps later. NaN if either is constant.

    With one series as both, this is the autocorrelation, which rises with critical slowing down.
    """
    first, second = np.asarray(leader, dtype=float), np.asarray(follower, dtype=float)
    if first.ndim != 1 or first.shape != second.shape or not 0 <= lag < len(first):
        raise ValueError("A lagged correlation needs two series of one length, and a lag from 0 to below it.")
    first, second = first[: len(first) - lag], second[lag:]
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan
