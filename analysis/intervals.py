"""95% confidence intervals for what independent runs give: rates, means and paired differences."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

UPPER_QUANTILE = 0.975
Z = float(ndtri(UPPER_QUANTILE))


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval. What the data cannot tell is NaN."""

    estimate: float
    low: float
    high: float


UNKNOWN = Interval(math.nan, math.nan, math.nan)


def _defined(values: ArrayLike) -> np.ndarray:
    sample = np.asarray(values, dtype=float)
    return sample[~np.isnan(sample)]


def wilson(successes: int, n: int) -> Interval:
    """A rate with Wilson's score interval, which stays honest near 0 and 1."""
    if not 0 <= successes <= n:
        raise ValueError(f"There cannot be {successes} successes in {n} trials.")
    if n == 0:
        return UNKNOWN
    return _wilson(int(successes), int(n))


def _wilson(successes: float, n: float) -> Interval:
    centre = (successes + Z**2 / 2) / (n + Z**2)
    margin = Z * math.sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    low = 0.0 if successes == 0 else centre - margin
    high = 1.0 if successes == n else centre + margin
    return Interval(successes / n, low, high)


def share_interval(shares: ArrayLike) -> Interval:
    """The mean of independent shares, each a rate over runs that are not independent of each other.

    This is Wilson's interval for the number of trials that would be as precise as Student's interval
    says. That is never taken as less than one a share, which is all that equal shares are counted for.
    """
    sample = _defined(shares)
    if sample.size == 0:
        return UNKNOWN
    mean, _, high = mean_interval(sample)
    n = float(sample.size)
    if np.ptp(sample) > 0:
        n = max(n, mean * (1 - mean) * (Z / (high - mean)) ** 2)
    return _wilson(mean * n, n)._replace(estimate=mean)


def mean_interval(values: ArrayLike) -> Interval:
    """A mean with Student's 95% interval, as (estimate, low, high).

    Args:
        values: One for each independent run. Undefined ones (None, NaN) are left out.

    Examples:
        >>> [round(each, 2) for each in mean_interval([1, 2, 3])]
        [2.0, -0.48, 4.48]
    """
    sample = _defined(values)
    if sample.size == 0:
        return UNKNOWN
    mean = float(sample.mean())
    if sample.size == 1:
        return Interval(mean, math.nan, math.nan)
    standard_error = sample.std(ddof=1) / math.sqrt(sample.size)
    margin = float(stdtrit(sample.size - 1, UPPER_QUANTILE) * standard_error)
    return Interval(mean, mean - margin, mean + margin)


def paired_interval(a: ArrayLike, b: ArrayLike) -> Interval:
    """The mean of `a - b`, paired by position, with Student's interval.

    A pair with an undefined value is left out.
    """
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.shape != second.shape:
        raise ValueError(f"Cannot pair {first.size} values with {second.size}.")
    return mean_interval(first - second)


def paired_rate_interval(a: ArrayLike, b: ArrayLike) -> Interval:
    """The difference between two paired rates, by Newcombe's (1998) method 10, which joins Wilson intervals.

    Student's interval would claim certainty whenever all pairs happen to agree.
    """
    pairs = np.column_stack([np.asarray(a, dtype=float), np.asarray(b, dtype=float)])
    first, second = pairs[~np.isnan(pairs).any(axis=1)].T
    n, ones, others = len(first), int(first.sum()), int(second.sum())
    if n == 0:
        return UNKNOWN
    agreement = n * float(first @ second) - ones * others
    agreement = max(agreement - n / 2, 0.0) if agreement > 0 else agreement
    phi = agreement / math.sqrt(ones * (n - ones) * others * (n - others) or math.inf)
    one, other = wilson(ones, n), wilson(others, n)

    def margin(x: float, y: float) -> float:
        return math.sqrt(max(x**2 - 2 * phi * x * y + y**2, 0.0))

    difference = (ones - others) / n
    below = margin(one.estimate - one.low, other.high - other.estimate)
    above = margin(one.high - one.estimate, other.estimate - other.low)
    return Interval(difference, difference - below, difference + above)


def outcome_interval(values: ArrayLike, is_rate: bool) -> Interval:
    """The interval that suits an outcome: Wilson's for a rate, otherwise Student's."""
    sample = _defined(values)
    return wilson(int(sample.sum()), len(sample)) if is_rate else mean_interval(sample)


def difference_interval(a: ArrayLike, b: ArrayLike, is_rate: bool) -> Interval:
    """The same for `a - b`, paired by position."""
    return paired_rate_interval(a, b) if is_rate else paired_interval(a, b)
