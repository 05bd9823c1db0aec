"""NumPy's functions of a list of numbers, spelt out as in `library.py`."""

import math
from typing import Any

import numpy as np


def as_numpy(number: Any) -> Any:
    """The compiler does this itself, and the next."""
    raise NotImplementedError


def added(floats: list[float]) -> float:
    """By NumPy's own loop, whose order of adding differs from Python's."""
    raise NotImplementedError


def _are_whole(items: Any) -> bool:
    return len(items) > 0 and not any(isinstance(item, float) for item in items)


def total(items: Any, /) -> Any:
    return as_numpy(sum(int(item) for item in items) if _are_whole(items) else added(_floats(items)))


def _floats(items: Any) -> list[float]:
    return list(float(item) for item in items)  # noqa: C400  # a short comprehension would not be in memory


def mean(items: Any, /) -> Any:
    return as_numpy(added(_floats(items)) / len(items))


def variance(items: Any, /) -> Any:
    centre = mean(items)
    return mean([(item - centre) * (item - centre) for item in _floats(items)])


def deviation(items: Any, /) -> Any:
    return as_numpy(math.sqrt(variance(items)))


def median(items: Any, /) -> Any:
    return mean(sorted(_floats(items))[(len(items) - 1) // 2 : len(items) // 2 + 1])


def place_of_least(items: Any, /) -> Any:
    return as_numpy(min(range(len(items)), key=lambda place: _exact(items[place])))


def place_of_most(items: Any, /) -> Any:
    return as_numpy(max(range(len(items)), key=lambda place: _exact(items[place])))


def _exact(item: Any) -> float:
    if not float(item) == item:  # NaN, or an int beyond a float's precision
        raise NotImplementedError
    return float(item)


SPELT_OUT: dict[Any, Any] = {
    np.sum: total,
    np.mean: mean,
    np.var: variance,
    np.std: deviation,
    np.median: median,
    np.argmin: place_of_least,
    np.argmax: place_of_most,
}
