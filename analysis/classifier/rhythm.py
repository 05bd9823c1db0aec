"""Linear measures of one column: its memory, its rhythm, and what a linear model leaves unexplained."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d, median_filter

from itinerant.analysis.classifier.determinism import LINEAR_ORDER, embed

MIN_CYCLES = 8
LINE_HEIGHT = 30  # times the median power nearby; noise gets there in one bin of a thousand million


@dataclass(frozen=True)
class Rhythm:
    line_share: float  # of the power, in sharp spectral lines
    period: float  # in rows, of the strongest frequency
    echo: float  # the highest autocorrelation after the first negative one


def autocorrelation(column: np.ndarray) -> np.ndarray:
    """At lags from 0 to half the column's length."""
    size = next_fast_len(2 * len(column))
    products = irfft(np.abs(rfft(column - column.mean(), size)) ** 2, size)[: len(column) // 2]
    return products / max(products[0], 1e-300)


def memory(column: np.ndarray) -> int:
    """The first lag at which the autocorrelation is under 1/e."""
    return int(np.argmax(np.append(autocorrelation(column), 0) < 1 / np.e))


def rhythm(column: np.ndarray) -> Rhythm:
    power = np.abs(rfft((column - column.mean()) * np.hanning(len(column)))) ** 2
    lines = power > LINE_HEIGHT * median_filter(power, 41, mode="mirror")
    lines[:MIN_CYCLES] = False
    lines = maximum_filter1d(lines, 3)  # the window spreads a line over its neighbours
    correlations = autocorrelation(column)[: len(column) // MIN_CYCLES]
    after_trough = np.maximum.accumulate(correlations < 0)
    return Rhythm(
        line_share=float(power[lines].sum() / max(power.sum(), 1e-300)),
        period=len(column) / (1 + int(np.argmax(power[1:]))),
        echo=float(correlations[after_trough].max(initial=0)),
    )


def shocks(column: np.ndarray) -> np.ndarray:
    """What is left of each value after a linear forecast from the values before it."""
    past = np.column_stack([embed(column[:, None], LINEAR_ORDER, 1)[:-1], np.ones(len(column) - 1)])
    weights = np.linalg.lstsq(past.T @ past, past.T @ column[1:], rcond=1e-12)[0]
    left = column[1:] - past @ weights
    return np.append(left[0], left)


def kurtosis(column: np.ndarray) -> float:
    """3 for a bell curve, 1.5 for a sine wave, and 1 for two equally common values."""
    offsets = column - column.mean()
    return float(np.mean(offsets**4) / max(np.mean(offsets**2) ** 2, 1e-300))


def arrow_of_time(column: np.ndarray, lag: int = 1) -> float:
    """The share of three-step patterns that would have to change for the column to look the same backwards.

    Linear noise, and hopping between wells, have none on any scale or gauge. Most chaos has much.
    """
    levels = np.unique(column)
    edges = np.quantile(column if len(levels) > 20 else levels, np.arange(1, 8) / 8)
    bins = np.searchsorted(edges, column)
    patterns = 64 * bins[: -2 * lag] + 8 * bins[lag:-lag] + bins[2 * lag :]
    counts = np.bincount(patterns, minlength=512).reshape(8, 8, 8)
    by_chance = 0.8 * np.sqrt(counts + counts.T)[~np.eye(8, dtype=bool)[:, None].repeat(8, 1)].sum()
    return float((np.abs(counts - counts.T).sum() - by_chance) / (2 * len(patterns)))
