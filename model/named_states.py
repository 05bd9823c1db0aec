"""The values that an attribute with named states can take, which get a column and a colour each."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from types import FunctionType
from typing import Any, Literal, get_args, get_origin

from itinerant.model.engine.source import Unsupported, definition


def states_of(classes: Sequence[type], name: str, note: Any) -> list[Any]:
    """An enum's members, or a `Literal`'s; for other text, all that the classes are seen to assign."""
    if isinstance(note, type) and issubclass(note, Enum):
        return list(note)
    if note is not str and get_origin(note) is not Literal:
        return []
    found = _given_to(classes, name, set()) if note is str else get_args(note)
    return list(dict.fromkeys(each for each in found if type(each) is str and each))


def _given_to(classes: Sequence[type], name: str, seen: set[str]) -> Iterator[Any]:
    if name in seen:
        return
    seen.add(name)
    yield from (getattr(cls, name, None) for cls in classes)
    members = (each for cls in classes for base in cls.__mro__ for each in vars(base).values())
    for method in (
        each for each in members if isinstance(each, FunctionType) and name in each.__code__.co_names
    ):
        with suppress(Unsupported):
            for node in (each for each in ast.walk(definition(method)) if isinstance(each, ast.Assign)):
                pairs: Any = [(target, node.value) for target in node.targets]
                if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
                    pairs = zip(node.targets[0].elts, node.value.elts, strict=False)
                for value in (value for target, value in pairs if getattr(target, "attr", "") == name):
                    yield from _results(value, method, classes, seen)


def _results(node: ast.AST, method: FunctionType, classes: Sequence[type], seen: set[str]) -> Iterator[Any]:
    """What an expression may come to."""
    match node:
        case ast.Constant(value):
            yield value
        case ast.Name(name):
            found = method.__globals__.get(name)
            yield from found if isinstance(found, list | tuple) else [found]
        case ast.Attribute(_, name):
            yield from _given_to(classes, name, seen)
        case _:
            for part in (
                (node.body, node.orelse) if isinstance(node, ast.IfExp) else ast.iter_child_nodes(node)
            ):
                yield from _results(part, method, classes, seen)
