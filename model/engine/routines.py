"""A function of a row, with all that it reaches, and whether a given agent has overridden any of that."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, cast

from itinerant.agents.base import Agent
from itinerant.model.engine.compiler import compile_shortcut
from itinerant.model.engine.layout import NUMBERS, Layout
from itinerant.model.engine.lowering import Variant
from itinerant.model.engine.reach import Reach

type Kind = tuple[type[Agent], frozenset[str]]  # an agent's class, and the methods set on the agent itself


class Routine:
    def __init__(self, layout: Layout, cls: type, function: Callable[..., Any]) -> None:
        self.cls, self.function, self.name = cls, cast(FunctionType, function), function.__name__
        self.reach = Reach([self.function], list(layout.methods))
        self.is_agents = layout.methods[layout.agent].get(self.name) is function
        self._helpers = self.reach.names & layout.methods[layout.agent].keys()
        self._originals = {
            name: getattr(layout.agent, name) for name in (*layout.methods[layout.agent], "step")
        }

    def helper_overridden(self, kind: Kind) -> bool:
        return any(self.replaced(name, kind) for name in self._helpers)

    def replaced(self, name: str, kind: Kind) -> bool:
        return name in kind[1] or getattr(kind[0], name) is not self._originals[name]


def add_shortcuts(layout: Layout) -> list[Routine]:
    """Let an override's `super().plan()`, or its call of an untouched helper, run compiled.

    That happens only during the agent's own phase, for the methods that the schedule has found unaffected.
    """
    routines: dict[str, Routine] = {}
    methods = layout.methods[layout.agent]
    for name, method in methods.items():
        setattr(layout.agent, name, _with_shortcut(layout, method, routines))
    routines |= {name: Routine(layout, layout.agent, method) for name, method in methods.items()}
    return list(routines.values())


def _with_shortcut(layout: Layout, method: FunctionType, routines: dict[str, Routine]) -> Any:
    name = method.__name__
    kernels: dict[tuple[Any, ...], Any] = {}

    @wraps(method)
    def call(self: Any, *arguments: Any, **named: Any) -> Any:
        memory = self._memory
        if memory.active is self and name in memory.shortcuts and not named:
            key = (not memory.varied, *map(type, arguments))
            if key not in kernels:
                variant, digest = Variant(layout, not key[0], ()), routines[name].reach.digest
                plain = all(kind in NUMBERS for kind in key[1:])
                kernels[key] = compile_shortcut(variant, method, digest, key[1:]) if plain else None
            if kernel := kernels[key]:
                return kernel(memory.header, self.index, arguments)
        return method(self, *arguments, **named)

    call.py_func = method  # type: ignore[attr-defined]
    return call
