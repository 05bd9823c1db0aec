"""Whether values fall into two groups, so that their mean describes hardly any of them."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

LEVEL = 0.01


class TwoGroups(NamedTuple):
    lower_n: int
    lower_mean: float
    upper_n: int
    upper_mean: float


def two_groups(values: np.ndarray, is_count: bool = False) -> TwoGroups | None:
    """The two groups, or None unless there is a clear valley between them.

    The values are cut where the variance within the parts is least. Three windows of equal width lie
    around the parts' means and half-way between. With one peak, the middle window would expect at least as
    many values as the emptier of the others; a binomial test at 1% must say that it has fewer.
    """
    ordered = np.sort(values[np.isfinite(values)])
    distinct, size = np.unique(ordered), len(ordered)
    if len(distinct) < 2:
        return None
    sizes = np.arange(1, size)
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (sizes * (size - sizes))
    cut = int(between.argmax()) + 1
    lower, upper = float(ordered[:cut].mean()), float(ordered[cut:].mean())
    # Neighbouring values of a coarse outcome have nothing between them, which is no valley.
    grain = 1 if is_count else np.diff(distinct).min() if len(distinct) > 2 else 0
    if upper - lower < 2 * grain:
        return None
    left, middle, right = np.histogram(ordered, lower + (upper - lower) * np.linspace(-0.25, 1.25, 4))[0]
    if bdtr(middle, middle + min(left, right), 0.5) > LEVEL:
        return None
    return TwoGroups(cut, lower, size - cut, upper)
