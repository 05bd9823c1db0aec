"""All that a translation has looked up, so that a patch is noticed before the next step."""

from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from operator import attrgetter, is_
from types import CellType, FunctionType
from typing import Any

from itinerant.model.engine.compiler.watching import watch

MISSING: Any = object()
IMMUTABLE_TYPE = 1 << 8
_about = attrgetter("__code__", "__defaults__", "__kwdefaults__")


class Assumptions:
    def __init__(self) -> None:
        self._spaces: dict[int, tuple[Mapping[str, Any], dict[str, Any], set[str]]] = {}
        self._functions: dict[FunctionType, Any] = {}
        self._others: dict[int, tuple[Callable[[], Any], Any]] = {}
        self._count: Any = MISSING
        self._counted = -1  # where the count stood when all names were last found to hold

    def name(self, owner: Any, name: str) -> Any:
        """What a class, a module or a dict of globals itself holds under `name`, or MISSING."""
        if id(owner) not in self._spaces:
            self._spaces[id(owner)] = (owner if isinstance(owner, dict) else vars(owner), {}, set())
        space, present, absent = self._spaces[id(owner)]
        if (found := space.get(name, MISSING)) is MISSING:
            absent.add(name)
        else:
            present[name] = self.contents(found)
        return found

    def attribute(self, cls: type, name: str, after: type | None = None) -> Any:
        """As Python would find it on the class or, with `after`, through `super()`."""
        order = cls.__mro__
        for base in order[order.index(after) + 1 :] if after else order:
            is_fixed = base.__flags__ & IMMUTABLE_TYPE
            if (found := vars(base).get(name, MISSING) if is_fixed else self.name(base, name)) is not MISSING:
                return found
        return MISSING

    def function(self, function: FunctionType) -> None:
        if function not in self._functions:
            self._functions[function] = _about(function)
            self.contents(function.__defaults__)
            for name in function.__kwdefaults__ or ():
                self.name(function.__kwdefaults__, name)

    def cell(self, cell: CellType) -> Any:
        self._others[id(cell)] = (lambda: [cell.cell_contents]), [cell.cell_contents]
        return self.contents(cell.cell_contents)

    def contents(self, thing: Any, depth: int = 0) -> Any:
        """Watch a container that can be changed in place."""
        if isinstance(thing, list | dict | set | tuple) and len(thing) <= 256 and depth < 4:
            if not isinstance(thing, tuple):
                look = (
                    (lambda: [*thing, *thing.values()]) if isinstance(thing, dict) else (lambda: list(thing))
                )
                self._others[id(thing)] = look, look()
            for item in thing.values() if isinstance(thing, dict) else thing:
                self.contents(item, depth + 1)
        return thing

    def absorb(self, other: "Assumptions", contents: bool = True) -> None:
        for key, (space, present, absent) in other._spaces.items():
            own = self._spaces.setdefault(key, (space, {}, set()))
            own[1].update(present)
            own[2].update(absent)
        self._functions |= other._functions
        self._others |= other._others if contents else {}

    def hold(self) -> bool:
        """Call it only once all has been looked up. It runs before every step."""
        if self._count is MISSING:
            self._count = watch([space for space, _, _ in self._spaces.values()]) if self._spaces else None
        if self._count is None or self._count.value != self._counted:
            counted = -1 if self._count is None else self._count.value
            if not self._names_hold():
                return False
            self._counted = counted
        try:
            return not self._others or all(_same(look(), seen) for look, seen in self._others.values())
        except ValueError:  # a variable was deleted
            return False

    def _names_hold(self) -> bool:
        return all(
            space.keys().isdisjoint(absent)
            and _same(map(space.get, present, repeat(MISSING)), present.values())  # type: ignore[attr-defined]
            for space, present, absent in self._spaces.values()
        ) and all(_same(_about(function), about) for function, about in self._functions.items())


def _same(ones: Iterable[Any], others: Iterable[Any]) -> bool:
    ones, others = list(ones), list(others)
    return len(ones) == len(others) and (all(map(is_, ones, others)) or all(map(_alike, ones, others)))


def _alike(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) in (int, float, str) and repr(one) == repr(other))
