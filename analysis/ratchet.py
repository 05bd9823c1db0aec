"""How far a learnt preference moves one way only (the workshop paper's Table 10)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Ratchet(NamedTuple):
    ratio: float  # steps up for each step down; NaN if there is none down
    net_change: float  # last minus first
    retracement: float  # the deepest fall below an earlier peak
    variance: float  # over time


def ratchet(paths: ArrayLike) -> Ratchet:
    """Measure `paths` (steps by agents). The ratio pools the agents' steps; the rest average over them."""
    values = np.asarray(paths, dtype=float)
    changes = np.diff(values, axis=0)
    ups, downs = np.sum(changes > 0), np.sum(changes < 0)
    return Ratchet(
        float(ups / downs) if downs else np.nan,
        float(np.mean(values[-1] - values[0])),
        float(np.mean((np.maximum.accumulate(values) - values).max(axis=0))),
        float(np.mean(values.var(axis=0))),
    )
