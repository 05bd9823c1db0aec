"""Draw no more of a long series than a figure can show."""

import numpy as np

MAX_POINTS = 4000  # more than a panel has pixels across


def envelope(steps: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thin a long line to the lowest and highest value of each stretch, so that no spike is lost."""
    if len(values) <= MAX_POINTS:
        return steps, values
    starts = np.linspace(0, len(values), MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return steps[starts].repeat(2), extremes.ravel()


def spread_out(length: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions in a sequence of this length."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)
