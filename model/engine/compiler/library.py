"""Python's built-in functions that loop, spelt out so that the compiler can translate them like any other."""

import math
from typing import Any


def total(items: Any, /, start: Any = 0) -> Any:
    """`sum`, which keeps track of what rounding has lost."""
    lost = 0.0
    for item in items:
        ahead = start + item
        if isinstance(start, float) and isinstance(item, float):
            lost += (start - ahead) + item if abs(start) >= abs(item) else (item - ahead) + start
        elif isinstance(start, float) and item != 0:
            raise NotImplementedError  # versions of Python round an int among floats differently
        start = ahead
    if isinstance(start, float) and lost and math.isfinite(lost):
        return start + lost
    return start


def extreme(sign: int, values: Any, key: Any, default: Any) -> Any:
    found = False
    for item in values[0] if len(values) == 1 else values:
        score = item if key is None else key(item)
        if not found or (score < record if sign < 0 else score > record):  # type: ignore[has-type,used-before-def]  # noqa: F821
            best, record, found = item, score, True  # noqa: F841
    if found:
        return best
    if len(default) and len(values) == 1:
        return default[0]
    raise ValueError


def some(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def every(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def contains(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def count(items: Any, wanted: Any, /) -> int:
    found = 0
    for item in items:
        found += item == wanted
    return found


def index(items: Any, wanted: Any, /) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ValueError


def first(items: Any, /, *default: Any) -> Any:
    for item in items:
        return item
    if len(default) == 1:
        return default[0]
    raise StopIteration


def logarithm(x: float, base: float, /) -> float:
    return math.log(x) / math.log(base)
