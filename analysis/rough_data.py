"""What measurement does to a series. None of these may turn the classifier's verdict into a wrong one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

Transform = Callable[[np.ndarray, Generator], np.ndarray]


def standard(table: np.ndarray) -> np.ndarray:
    return (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-300)


def clipped(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A slider whose ends lie 1.2 to 1.7 standard deviations from the mean."""
    return np.clip(standard(table), -rng.uniform(1.2, 1.7), rng.uniform(1.2, 1.7))


def seven_point(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A rating scale, with steps of half a standard deviation or so."""
    return np.clip(np.round(standard(table) / rng.uniform(0.45, 0.7)), -3, 3)


def coarse(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A gauge with 8 to 16 marks over the whole range."""
    return np.floor(
        rng.uniform(8, 16) * (table - table.min(axis=0)) / np.maximum(np.ptp(table, axis=0), 1e-300)
    )


def wrapped(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A bearing in degrees, which wraps at 360 within a standard deviation of its mean."""
    return (rng.uniform(30, 70) * (standard(table) + rng.uniform(-1, 1))) % 360


def held(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A logger that writes each reading three times."""
    return np.repeat(table, 3, axis=0)[: len(table)]


def noisy(share: float) -> Transform:
    return lambda table, rng: standard(table) + share * rng.standard_normal(table.shape)


def retimed(table: np.ndarray, pace: np.ndarray) -> np.ndarray:
    """The rows that are nearest to the ticks of a clock with this pace."""
    rows = np.round(np.cumsum(pace)).astype(int)
    return table[rows[(rows >= 0) & (rows < len(table))]]


def drifting(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A pace, and so any period, that wanders by 1% over some hundreds of rows."""
    return retimed(table, 1 + 0.01 * standard(lfilter([1], [1, -0.998], rng.standard_normal(len(table)))))


def jittering(table: np.ndarray, rng: Generator) -> np.ndarray:
    """A pace that varies by 5% from row to row, so that the phase of any cycle diffuses."""
    return retimed(table, 1 + 0.05 * rng.standard_normal(len(table)))


TRANSFORMS: dict[str, Transform] = {
    "clean": lambda table, rng: table,
    "clipped": clipped,
    "seven-point": seven_point,
    "coarse": coarse,
    "wrapped": wrapped,
    "held": held,
    "1% noise": noisy(0.01),
    "10% noise": noisy(0.1),
    "drifting": drifting,
    "jittering": jittering,
}
