"""Refuses, with the way to do it, what would otherwise seem to work and give a wrong or unrepeatable run."""

import dataclasses
import dis
import random
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from inspect import CO_VARARGS, get_annotations
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import OwnParameter
from itinerant.model.engine.attributes import as_written
from itinerant.model.engine.layout import is_ours, look_up
from itinerant.model.engine.source import nested

UNSEEDED = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
LIBRARIES = ("mesa", "numpy", "scipy", "pandas", "networkx", "random", "typing")


def check_spelling(classes: Sequence[type], known: Iterable[str]) -> None:
    """Refuse a method or class attribute that nothing uses, and that is nearly the name of one of ours."""
    own = list(dict.fromkeys(base for cls in classes for base in cls.__mro__[:-1] if _is_users(base)))
    functions = [each for base in own for each in _functions_in(base)]
    functions += [
        each
        for function in functions
        for each in function.__globals__.values()
        if isinstance(each, FunctionType)
    ]
    used = {
        name for function in set(functions) for code in nested(function.__code__) for name in code.co_names
    }
    _check_assignments(own, set(functions))
    known = list(known)
    for base in own:
        ours = {name for cls in base.__mro__ if is_ours(cls) for name in (*vars(cls), *get_annotations(cls))}
        for name, value in as_written(base).items():
            if (
                isinstance(value, FunctionType)
                and not value.__code__.co_argcount
                and not value.__code__.co_flags & CO_VARARGS
            ):
                raise ValueError(f"{base.__name__}.{name} needs `self`, as in `def {name}(self):`.")
            if (
                name[0] == "_"
                or isinstance(value, OwnParameter)
                or name in (*used, *ours, *known, *get_annotations(base))
            ):
                continue
            candidates = [
                each
                for each in (*ours, *known)
                if each not in vars(base) and callable(look_up(base, each)[1]) == callable(value)
            ]
            for nearest in get_close_matches(name, candidates, 1, 0.85):
                raise ValueError(
                    f"Nothing uses {base.__name__}.{name}. Did you mean {nearest}? "
                    "If not, choose a name less like it."
                )


def _check_assignments(own: Sequence[type], functions: Iterable[FunctionType]) -> None:
    """Refuse an attribute that is only ever assigned to, and is one letter away from an annotated one."""
    declared = {name for base in own for name in get_annotations(base)}
    meant = declared | {
        step.argval for _, step in _steps(functions) if step.opname in ("LOAD_ATTR", "LOAD_CONST")
    }
    for code, step in _steps(each for base in own for each in _functions_in(base)):
        if step.opname == "STORE_ATTR" and (name := step.argval) not in meant and not name[-1].isdigit():
            for nearest in get_close_matches(name, declared, 1, 0.85):
                if abs(len(name) - len(nearest)) <= 1 and name.strip("_") != nearest.strip("_"):
                    raise ValueError(
                        f"{code.co_filename}, line {step.positions and step.positions.lineno}: "
                        f"nothing reads {name}. Did you mean {nearest}? If not, annotate it in its class."
                    )


def _steps(functions: Iterable[FunctionType]) -> Iterator[tuple[CodeType, dis.Instruction]]:
    codes = [code for each in functions for code in nested(each.__code__)]
    return ((code, step) for code in codes for step in dis.get_instructions(code))


def _is_users(cls: type) -> bool:
    return not is_ours(cls) and cls.__module__.partition(".")[0] not in LIBRARIES


def _functions_in(cls: type) -> list[FunctionType]:
    members = (getattr(each, "fget", getattr(each, "__func__", each)) for each in vars(cls).values())
    return [each for each in members if isinstance(each, FunctionType)]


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
    waiting = [each for base in cls.__mro__ for each in _functions_in(base)]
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
