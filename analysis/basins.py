"""Do different starts end in different regimes? The paper leaves these definitions to its supplement."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

HIGH_REGIME = 0.1  # the least late expression rate that counts as the high regime
LEAST_BASIN = 1 / 8  # of the starts


class Basins(NamedTuple):
    high_share: np.ndarray  # of the starts
    high_level: np.ndarray  # the mean level in the high regime; NaN if no start reaches it
    low_level: np.ndarray
    separation: np.ndarray  # the gap between the two levels, over the sd of all; 0 with one regime
    bistable: np.ndarray  # each regime has at least an eighth of the starts


def basins(levels: ArrayLike, threshold: float = HIGH_REGIME) -> Basins:
    """Measure the `levels` at which the starts (the last axis) end. Those from `threshold` up are high."""
    values = np.asarray(levels, dtype=float)
    high = values >= threshold
    share = high.mean(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        upper, lower = ((values * side).sum(axis=-1) / side.sum(axis=-1) for side in (high, ~high))
        separation = np.nan_to_num((upper - lower) / values.std(axis=-1))
    return Basins(share, upper, lower, separation, np.minimum(share, 1 - share) >= LEAST_BASIN)
