"""Python's built-in functions that loop, spelt out so that the compiler can translate them like any other."""

import math
from typing import Any


def is_numpy(number: Any) -> bool:
    """The compiler answers this itself."""
    raise NotImplementedError


def total(items: Any, /, start: Any = 0) -> Any:
    """`sum`, which keeps track of what rounding has lost, until it meets one of NumPy's numbers."""
    lost = 0.0
    for item in items:
        if is_numpy(item):
            start, lost = _made_up(start, lost), 0.0
        ahead = start + item
        if is_numpy(ahead):
            pass
        elif isinstance(start, float) and isinstance(item, float):
            lost += (start - ahead) + item if abs(start) >= abs(item) else (item - ahead) + start
        elif isinstance(start, float) and item != 0:
            raise NotImplementedError  # versions of Python round an int among floats differently
        start = ahead
    return _made_up(start, lost)


def _made_up(start: Any, lost: float) -> Any:
    if isinstance(start, float) and lost and math.isfinite(lost):
        return start + lost
    return start


def product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def extreme(sign: int, values: Any, key: Any, default: Any) -> Any:
    found = False
    for item in values:
        score = item if key is None else key(item)
        if not found or (score < record if sign < 0 else score > record):  # type: ignore[has-type,used-before-def]  # noqa: F821
            best, record, found = item, score, True  # noqa: F841
    if found:
        return best
    if len(default):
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


def first(items: Any, /, *default: Any) -> Any:
    for item in items:
        return item
    if len(default) == 1:
        return default[0]
    raise StopIteration


def logarithm(x: float, base: float, /) -> float:
    return math.log(x) / math.log(base)
