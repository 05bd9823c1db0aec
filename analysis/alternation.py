"""Does a group keep alternating between bursts of expression and quiet, and how regularly?"""

import numpy as np
from numpy.typing import ArrayLike

WINDOW, QUIET, BURST = 5, 0.1, 0.5
FLIP = 0.5  # the least change of the rate within one step


def mood_switches(expression_rate: ArrayLike) -> int:
    """The changes between a burst and quiet: a mean rate over 5 steps of at least 0.5, or at most 0.1.

    A rate that hovers about one half makes many of the paper's transitions, and no such switch.
    """
    return len(_switches(_level(expression_rate)))


def burst_intervals(expression_rate: ArrayLike) -> np.ndarray:
    """The time from the start of each burst to that of the next, interpolated between steps."""
    level = _level(expression_rate)
    switches = _switches(level)
    starts = switches[level[switches] >= BURST]
    return np.diff(starts - (level[starts] - BURST) / (level[starts] - level[starts - 1]))


def flipping_share(expression_rate: ArrayLike) -> float:
    """The share of steps at which the rate has jumped by over a half, and next jumps as far back."""
    changes = np.diff(np.asarray(expression_rate, dtype=float)).round(9)
    jumps = np.sign(changes) * (np.abs(changes) > FLIP)
    return float(np.mean(jumps[1:] * jumps[:-1] < 0))


def _level(expression_rate: ArrayLike) -> np.ndarray:
    rates = np.asarray(expression_rate, dtype=float)
    if len(rates) < WINDOW:
        return np.empty(0)
    return np.convolve(rates, np.ones(WINDOW), "valid").round(9) / WINDOW


def _switches(level: np.ndarray) -> np.ndarray:
    """Where each new mood begins."""
    decided = np.flatnonzero((level <= QUIET) | (level >= BURST))
    return decided[1:][np.diff(level[decided] >= BURST)]
