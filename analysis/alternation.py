"""Does a group keep alternating between bursts of expression and quiet?"""

import numpy as np
from numpy.typing import ArrayLike

WINDOW, QUIET, BURST = 5, 0.1, 0.5


def mood_switches(expression_rate: ArrayLike) -> int:
    """The changes between a burst and quiet: a mean rate over 5 steps of at least 0.5, or at most 0.1.

    A rate that hovers about one half makes many of the paper's transitions, and no such switch.
    """
    rates = np.asarray(expression_rate, dtype=float)
    if len(rates) < WINDOW:
        return 0
    level = np.convolve(rates, np.ones(WINDOW), "valid").round(9) / WINDOW
    moods = level[(level <= QUIET) | (level >= BURST)] >= BURST
    return int(np.count_nonzero(np.diff(moods)))
