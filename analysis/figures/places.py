"""Where to draw agents who have no place of their own."""

import numpy as np


def spiral(count: int) -> np.ndarray:
    """Evenly spread places within the unit circle, as a sunflower's seeds are."""
    order = np.arange(count) + 0.5
    angle = order * np.pi * (3 - np.sqrt(5))
    return np.sqrt(order / count)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
