"""Attributes that a class assigns to without annotating them, as Mesa's users do.

Each gets two columns, for a number and for its type, so that it compiles for as long as it holds a number.
"""

import ast
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np

from itinerant.model.engine.attributes import NO_DEFAULT, Attribute
from itinerant.model.engine.source import Unsupported, definition

UNSET, FLOAT, INT, BOOL, NUMPY, OTHER = range(6)
TAGS: dict[type, int] = {float: FLOAT, int: INT, bool: BOOL, np.float64: NUMPY}
TYPES = {tag: kind for kind, tag in TAGS.items()}
NO_NUMBERS = (
    ast.List,
    ast.Dict,
    ast.Set,
    ast.Tuple,
    ast.ListComp,
    ast.DictComp,
    ast.SetComp,
    ast.JoinedStr,
    ast.Lambda,
)


def tag_of(value: Any) -> int:
    return OTHER if type(value) is int and abs(value) >= 2**53 else TAGS.get(type(value), OTHER)


class Loose(Attribute):
    def __init__(self, name: str, default: Any = NO_DEFAULT) -> None:
        super().__init__(name, default)
        self.number, self.tag = f"number in {name}", f"type of {name}"

    def __get__(self, row: Any, cls: Any = None) -> Any:
        if row is None:
            return self.of_class()
        views, index = row._itinerant_table.views, row._itinerant_index
        if kind := TYPES.get(views[self.tag][index]):
            return kind(views[self.number][index])
        if (found := vars(row).get(self.name, self.default)) is NO_DEFAULT:
            raise AttributeError(
                f"{cls.__name__!r} object has no attribute {self.name!r}", name=self.name, obj=row
            )
        return found

    def __set__(self, row: Any, value: Any) -> None:
        views, index = row._itinerant_table.views, row._itinerant_index
        views[self.tag][index] = tag = tag_of(value)
        if tag == OTHER:
            vars(row)[self.name] = value
        else:
            views[self.number][index] = float(value)

    def __delete__(self, row: Any) -> None:
        row._itinerant_table.views[self.tag][row._itinerant_index] = UNSET
        vars(row).pop(self.name, None)


def assigned_names(cls: type) -> list[str]:
    """What the class's own methods assign to on `self`, unless it is plainly no number."""
    found: dict[str, bool] = {}
    for method in (
        each for each in vars(cls).values() if isinstance(each, FunctionType) and each.__code__.co_argcount
    ):
        with suppress(Unsupported):
            for node in ast.walk(definition(method)):
                match node:
                    case ast.Attribute(ast.Name(subject), name, ast.Store()) if (
                        subject == method.__code__.co_varnames[0]
                    ):
                        found.setdefault(name, True)
                    case ast.Assign([ast.Attribute(_, name)], value) if isinstance(value, NO_NUMBERS):
                        found[name] = False
    return [name for name, may_be_number in found.items() if may_be_number and not name.startswith("__")]
