"""Python's deep copy shares functions. One that was patched onto an agent would then act on the original."""

import copy
from contextlib import suppress
from types import CellType, FunctionType, MethodType
from typing import Any

from itinerant.model.engine.source import nested


def rebind_functions(holders: list[Any], memo: dict[int, Any]) -> None:
    """Make the functions that these copies hold refer to the copies in `memo`."""
    for holder in holders:
        for name, value in vars(holder).items():
            if type(value) is FunctionType or (
                type(value) is MethodType and name not in ("step", "_user_step")
            ):
                vars(holder)[name] = _rebound(value, memo)


def _rebound(value: Any, memo: dict[int, Any]) -> Any:
    if id(value) in memo:
        return memo[id(value)]
    if isinstance(value, MethodType):
        is_patch = getattr(type(value.__self__), value.__name__, None) is not value.__func__
        function = _rebound(value.__func__, memo) if is_patch else value.__func__
        return MethodType(function, memo.get(id(value.__self__), value.__self__))
    if not isinstance(value, FunctionType):
        return value
    space = value.__globals__
    named = {name: space[name] for code in nested(value.__code__) for name in code.co_names if name in space}
    moved = {
        name: new
        for name, old in named.items()
        if not isinstance(old, FunctionType) and (new := _rebound(old, memo)) is not old
    }
    cells = tuple(CellType() for _ in value.__closure__ or ())
    memo[id(value)] = made = FunctionType(
        value.__code__, space | moved if moved else space, value.__name__, None, cells
    )
    memo.setdefault(id(memo), []).append(value)  # keeps its id its own, as `deepcopy` does

    def captured(thing: Any) -> Any:
        if isinstance(thing, FunctionType | MethodType):
            return _rebound(thing, memo)
        return (
            copy.deepcopy(thing, memo) if isinstance(thing, list | dict | set) else memo.get(id(thing), thing)
        )

    for new_cell, cell in zip(cells, value.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet filled
            new_cell.cell_contents = captured(cell.cell_contents)
    made.__defaults__ = value.__defaults__ and tuple(map(captured, value.__defaults__))
    made.__kwdefaults__ = value.__kwdefaults__ and {
        name: captured(each) for name, each in value.__kwdefaults__.items()
    }
    vars(made).update(vars(value))
    return made
