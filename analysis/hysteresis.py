"""Does a response depend on whether its control is rising or falling?"""

import numpy as np
from numpy.typing import ArrayLike


def hysteresis(rising: ArrayLike, falling: ArrayLike) -> np.ndarray:
    """The loop's area over the control's range: how much higher the response lies on the way down.

    Both give the response along their last axis at the same evenly spaced controls, lowest first.
    """
    gap = np.asarray(falling, dtype=float) - np.asarray(rising, dtype=float)
    if gap.ndim == 0 or gap.shape[-1] < 2:
        raise ValueError("A loop needs the response at two or more values of the control.")
    return np.asarray(np.trapezoid(gap, dx=1 / (gap.shape[-1] - 1)))
