"""Refuses, with the way to do it, what would otherwise seem to work and give a wrong or unrepeatable run."""

import dataclasses
import dis
import random
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from itinerant.agents.base import Agent
from itinerant.model.engine.compiler.source import nested
from itinerant.model.engine.layout import is_ours, look_up

UNSEEDED = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
LIBRARIES = ("mesa", "numpy", "scipy", "pandas", "networkx", "random", "typing")


def check_class(cls: type) -> None:
    if dataclasses.is_dataclass(cls):
        raise ValueError(
            f"Take @dataclass off {cls.__name__}. Its annotated attributes are its state without it."
        )
    owner, _ = look_up(cls, "step")
    if not issubclass(cls, Agent) and owner and not is_ours(owner):
        raise ValueError(
            f"{owner.__name__}.step would hide the number of the step. Call the method something else, and "
            'list it in the model\'s passes, as "world.NAME".'
        )
    seen: set[FunctionType] = set()
    waiting = [
        getattr(each, "fget", getattr(each, "__func__", each))
        for base in cls.__mro__
        for each in vars(base).values()
    ]
    while waiting:
        function = waiting.pop()
        if (
            isinstance(function, FunctionType)
            and function not in seen
            and str(function.__module__).partition(".")[0] not in LIBRARIES
        ):
            seen.add(function)
            for line, thing in _globals_used(function):
                if any(getattr(thing, "__self__", None) is each for each in UNSEEDED):
                    raise ValueError(
                        f"{function.__code__.co_filename}, line {line}: "
                        f"{thing.__name__}() draws from a generator "
                        f"that the model's seed does not reach. Use self.random, as in self.random.random()."
                    )
                waiting.append(thing)


def _globals_used(function: FunctionType) -> Iterator[tuple[int | None, Any]]:
    """Each global that a function names, and what it takes from a module, with the line."""
    for code in nested(function.__code__):
        if any(
            isinstance(found := function.__globals__.get(name), ModuleType) or callable(found)
            for name in code.co_names
        ):
            thing = None
            for step in dis.get_instructions(code):
                if step.opname == "LOAD_GLOBAL":
                    thing = function.__globals__.get(step.argval)
                elif step.opname == "LOAD_ATTR" and isinstance(thing, ModuleType):
                    thing = vars(thing).get(step.argval)
                else:
                    thing = None
                if thing is not None:
                    yield step.positions and step.positions.lineno, thing
