"""Refuses, with the way to do it, what would otherwise seem to work and give a wrong or unrepeatable run."""

import dataclasses
import dis
import random
import traceback
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from inspect import CO_VARARGS, get_annotations, signature
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

import mesa
import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import OwnParameter
from itinerant.model.engine.attributes import as_written
from itinerant.model.engine.names import AGENT, WORLD
from itinerant.model.engine.passes import TURN, Pass
from itinerant.model.engine.rows import World
from itinerant.model.engine.source import nested
from itinerant.model.engine.views import is_ours, look_up

UNSEEDED = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
# What the model calls on one kind of class, and is easily put into another
HOOKS = {
    "setup": "Put it into the agents' class or, to set up the whole group, into the world's",
    "update": "Only the world of a NetworkModel has `update`. An agent's turn is perceive, plan and act",
    **dict.fromkeys(TURN, "Put it into the agents' class"),
}
LIBRARIES = ("mesa", "numpy", "scipy", "pandas", "networkx", "random", "typing")


def check_use(classes: Sequence[type], parameters: Iterable[str], passes: Sequence[Pass]) -> None:
    """Refuse what nothing would ever use, if it looks as though it were meant to take effect."""
    own = list(dict.fromkeys(base for cls in classes for base in cls.__mro__[:-1] if _is_users(base)))
    functions = {each for base in own for each in _functions_in(base)}
    functions |= {
        each for one in functions for each in one.__globals__.values() if type(each) is FunctionType
    }
    codes = [code for function in functions for code in nested(function.__code__)]
    used = {name for code in codes for name in code.co_names}
    texts = {each for code in codes for each in code.co_consts if type(each) is str}  # as in agents.do("act")
    _check_assignments(own, functions)
    known = [*parameters, *(each.name for each in passes)]
    for base in own:
        table = AGENT if issubclass(base, Agent) else WORLD if issubclass(base, World) else None
        listed = {each.name for each in passes if each.owner == table and not each.is_turn}
        _check_methods(base, used | texts | listed)
        _check_spelling(base, used, known)


def _check_methods(base: type, used: set[str]) -> None:
    for name, value in as_written(base).items():
        if not isinstance(value, FunctionType):
            continue
        code = value.__code__
        if not code.co_argcount and not code.co_flags & CO_VARARGS:
            raise ValueError(f"{base.__name__}.{name} needs `self`, as in `def {name}(self):`.")
        if name in used:
            continue
        if name in TURN and issubclass(base, Agent) and _skips_phases(base):
            raise ValueError(
                f"{base.__name__}.{name} would never run, since `step` takes the place of the phases. "
                f"Call self.{name}() in `step`, or keep only one of them."
            )
        is_hook = any(name in vars(cls) for cls in base.__mro__ if is_ours(cls))
        if name in HOOKS and not is_hook and issubclass(base, Agent | World | mesa.Model):
            raise ValueError(f"Nothing calls {base.__name__}.{name}. {HOOKS[name]}.")


def _skips_phases(cls: type) -> bool:
    """Whether it has a `step` of its own, or inherits one, that leads to no other class's."""
    owner, step = look_up(cls, "step")
    if not (owner and _is_users(owner) and isinstance(step, FunctionType)):
        return False
    names = [name for code in nested(step.__code__) for name in code.co_names]
    return "super" not in names and not any(
        isinstance(step.__globals__.get(name), type) and issubclass(step.__globals__[name], Agent)
        for name in names
    )


def _check_spelling(base: type, used: set[str], known: Sequence[str]) -> None:
    """Refuse a method or class attribute that nothing uses, and that is nearly the name of one of ours."""
    ours = {name for cls in base.__mro__ if is_ours(cls) for name in (*vars(cls), *get_annotations(cls))}
    taken = {*used, *ours, *known, *get_annotations(base)}
    for name, value in as_written(base).items():
        if name[0] == "_" or isinstance(value, OwnParameter) or name in taken:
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
    if issubclass(cls, Agent):
        try:
            signature(cls.__init__).bind("self", "model")
        except TypeError:
            raise ValueError(
                f"{cls.__name__}.__init__ is given the model, and nothing else. For an agent's first state, "
                "write `def setup(self):`; for what you want to give it, declare a parameter(...)."
            ) from None
    _check_draws(cls)


def _check_draws(cls: type) -> None:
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


def check_returns(classes: Iterable[type], error: TypeError) -> None:
    """If our code has stumbled over None, name the overrides that may have given it."""
    own = dict.fromkeys(base for cls in classes for base in cls.__mro__ if _is_users(base))
    files = {each.__code__.co_filename for base in own for each in _functions_in(base)}
    innermost = list(traceback.walk_tb(error.__traceback__))[-1][0]
    if "None" not in str(error) or innermost.f_code.co_filename in files:
        return
    for base in own:
        for method in _functions_in(base):
            ours = (vars(cls).get(method.__name__) for cls in base.__mro__ if is_ours(cls))
            gives = any(
                getattr(each, "__annotations__", {}).get("return") not in (None, "None") for each in ours
            )
            if gives and _may_give_none(code := method.__code__):
                raise ValueError(
                    f"{code.co_filename}, line {code.co_firstlineno}: "
                    f"{base.__name__}.{method.__name__} has given None. Is a `return` missing?"
                ) from error


def _may_give_none(code: CodeType) -> bool:
    # Python 3.12 returns a constant in one instruction. Later versions load it first, each in its own way.
    return any(
        (step.opname == "RETURN_CONST" and step.argrepr == "None")
        or (step.opname == "RETURN_VALUE" and before.argrepr == "None")
        for before, step in pairwise(dis.get_instructions(code))
    )
