"""What lists and dicts can do, spelt out as in `library.py`. A dict is a list of keys and one of values."""

import operator
from typing import Any

FEW = 16  # items that are sorted without merging
MOST_KEYS = 256  # beyond this, looking through them all is too slow


def shorten(items: Any, count: int) -> None:
    """The compiler does this itself."""
    raise NotImplementedError


def count(items: Any, wanted: Any, /) -> int:
    found = 0
    for item in items:
        found += bool(item == wanted)
    return found


def index(items: Any, wanted: Any, /) -> int:
    if (place := find(items, wanted)) < 0:
        raise ValueError
    return place


def find(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    return -1


def extend(items: Any, more: Any, /) -> None:
    for item in more:
        items.append(item)


def pop(items: Any, place: int = -1, /) -> Any:
    found = items[place]
    for later in range(operator.index(place) % len(items) + 1, len(items)):
        items[later - 1] = items[later]
    shorten(items, len(items) - 1)
    return found


def remove(items: Any, wanted: Any, /) -> None:
    pop(items, index(items, wanted))


def reverse(items: Any, /) -> None:
    for place in range(len(items) // 2):
        items[place], items[-1 - place] = items[-1 - place], items[place]


def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    before = list(items)
    shorten(items, 0)  # as Python's own is while it works out the keys
    for item in ordered(before, key=key, reverse=reverse):
        items.append(item)


def ordered(given: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    """`sorted`, by merging. All stable sorts agree, unless a key is NaN."""
    items = list(given)
    keys = items if key is None else [key(item) for item in items]
    for each in keys:
        if each != each:
            raise NotImplementedError
    size, order = len(items), list(range(len(items)))
    for start in range(0, size, FEW):
        _rank(keys, order, start, min(start + FEW, size), reverse)
    width = FEW
    while width < size:
        start, before = 0, list(order)
        while start < size:
            _merge(
                keys, before, order, start, min(start + width, size), min(start + 2 * width, size), reverse
            )
            start += 2 * width
        width *= 2
    return [items[place] for place in order]


def _rank(keys: Any, order: Any, start: int, stop: int, reverse: bool) -> None:
    """Counting what comes before each key needs no branch that the processor could guess wrongly."""
    for one in range(start, stop):
        key, place = keys[one], start
        for other in range(start, stop):
            place += _before(keys[other], key, reverse) | (
                (other < one) & (not _before(key, keys[other], reverse))
            )
        order[place] = one


def _merge(keys: Any, before: Any, order: Any, start: int, middle: int, stop: int, reverse: bool) -> None:
    left, right = start, middle
    for place in range(start, stop):
        if left == middle or (right < stop and _before(keys[before[right]], keys[before[left]], reverse)):
            order[place], right = before[right], right + 1
        else:
            order[place], left = before[left], left + 1


def _before(one: Any, other: Any, reverse: bool) -> bool:
    return bool(other < one if reverse else one < other)


def part(items: Any, start: Any, stop: Any, into: Any) -> None:
    """`items[start:stop]`"""
    for place in range(_end(start, len(items), 0), _end(stop, len(items), len(items))):
        into.append(items[place])


def _end(given: Any, size: int, otherwise: int) -> int:
    if given is None:
        return otherwise
    place = operator.index(given)
    return max(place + size, 0) if place < 0 else min(place, size)


def repeat(items: Any, times: int, into: Any) -> None:
    for _ in range(times):
        extend(into, items)


def entry(keys: Any, values: Any, key: Any, /, *default: Any) -> Any:
    if (place := find(keys, key)) >= 0:
        return values[place]
    if len(default):
        return default[0]
    raise KeyError


def enter(keys: Any, values: Any, key: Any, value: Any) -> None:
    if (place := find(keys, key)) >= 0:
        values[place] = value
    elif len(keys) < MOST_KEYS:
        values.append(value)  # first, so that their kind is known by the time that a key can be found
        keys.append(key)
    else:
        raise NotImplementedError


def tally(counter: Any, items: Any) -> None:
    for item in items:
        counter[item] += 1


def most_common(counter: Any, n: int | None = None) -> Any:
    found = sorted(counter.items(), key=lambda pair: pair[1], reverse=True)
    return found if n is None else found[: max(n, 0)]
