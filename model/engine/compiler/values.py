"""What an expression can stand for while it is translated."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from itinerant.model.engine.compiler.code import FALSE, TRUE, Num, literal
from itinerant.model.engine.source import Unsupported
from itinerant.model.engine.symbols import code_of, is_symbol

type Value = Any


@dataclass(eq=False)
class Const:
    """An object that is known beforehand, such as None, a function or a module."""

    thing: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and (
            self.thing is other.thing
            or (type(self.thing) is str is type(other.thing) and self.thing == other.thing)
        )


NONE = Const(None)


@dataclass
class Mixed:
    """An int in some cases and a float in others, as after `total = 0` and `total += 0.5`."""

    number: Num
    is_whole: Num


@dataclass
class Foreign:
    """A number that is one of NumPy's in some cases or all, such as what `np.exp` gives."""

    number: Num | Mixed
    is_numpy: Num


@dataclass
class Symbol:
    """A member of the enum `kind`, or a str."""

    kind: type
    code: Num


@dataclass
class Maybe:
    """`value` where it is `present`; elsewhere None or, if `unbound`, a variable without a value."""

    value: Value
    present: Num
    unbound: bool = False
    link: Num | None = field(default=None, compare=False)  # the cell that it was read from, with -1 for None


@dataclass
class Tuple:
    items: tuple[Value, ...]
    kind: type = tuple  # or a named tuple's class; or list or set, if it is never changed


@dataclass
class Row:
    table: str
    index: Num
    classes: tuple[type, ...]
    relation: str = "other"  # "own" for the row of the pass, "owned" for an item of its spans
    first: Num | None = None  # the index in lane 0, if the lanes hold consecutive rows
    owner: "Row | None" = None


@dataclass
class Span:
    """Consecutive rows or, with `through`, those that they link to. `but` is one index to leave out."""

    table: str
    start: Num
    count: Num
    through: str = ""
    but: Num | None = None
    owner: Row | None = None


@dataclass
class Range:
    start: Num
    count: Num
    step: int


@dataclass
class Part:
    """A row's parameters, dice or model: an instance of `kind` that holds nothing but the row."""

    kind: Any
    row: Row


@dataclass
class Method:
    function: Value
    subject: Value


@dataclass(eq=False)
class Growing:
    """A list, kept in scratch memory. Its fields are the addresses of three variables."""

    site: Any
    start: Num
    count: Num
    room: Num
    kind: type = list  # or tuple, whose length is then not known beforehand


@dataclass
class OneOf:
    """One of several sequences, as after `alike or self.neighbours`. Each is present where it is the one."""

    options: dict[Any, Maybe]


@dataclass(eq=False)
class Keyed:
    """A dict or a Counter that the function has made, as two lists."""

    keys: Growing
    values: Growing
    kind: type


@dataclass(eq=False)
class Deferred:
    """A lambda, an inner function or a generator expression, with the frame that it looks into."""

    node: Any
    frame: Any


@dataclass
class Walk:
    """`zip`, `reversed`, or `iter` for a view of a dict."""

    kind: Any
    parts: tuple[Value, ...]
    count: Num | None = None  # for the last two: the length, which may not change meanwhile


@dataclass
class Unusable:
    """Harmless unless it is used."""

    why: str = field(
        default="a value here is of one kind in some cases and of another in others", compare=False
    )


def plain(thing: Any, depth: int = 0) -> Value:
    """The value of a Python object. A list in it is taken as it is now."""
    kind = type(thing)
    if kind in (bool, float) or (kind is int and abs(thing) < 2**63):
        return literal(thing)
    if kind in (np.float64, np.int64, np.bool_):
        return Foreign(literal(thing.item()), TRUE)
    is_named = isinstance(thing, tuple) and hasattr(kind, "_fields")
    if (kind in (tuple, list, set, frozenset) or is_named) and len(thing) <= 256 and depth < 4:
        return Tuple(tuple(plain(item, depth + 1) for item in thing), set if kind is frozenset else kind)
    if kind is range and max(map(abs, (thing.start, thing.stop, thing.step))) < 2**53:
        return Range(literal(thing.start), literal(len(thing)), thing.step)
    return Const(thing)


def described(value: Value) -> str:
    match value:
        case Unusable(why):
            raise Unsupported(why)
        case Const(thing):
            name = f"{type(thing).__module__}.{type(thing).__name__}".removeprefix("builtins.")
            return "None" if thing is None else f"a {name}"
        case Num(kind) | Symbol(kind) | Tuple(kind=kind) | Growing(kind=kind) | Keyed(kind=kind):
            return f"a value of type {kind.__name__}"
        case Foreign():
            return "one of NumPy's numbers"
        case Span(table, through=through):
            return f"a tuple of {through or table}s"
        case Row(classes=classes):
            return f"a {classes[0].__name__}"
    return "this kind of value"


def as_symbol(value: Value) -> Value:
    if isinstance(value, Const) and is_symbol(value.thing):
        return Symbol(type(value.thing), literal(code_of(value.thing)))
    return value


def as_foreign(value: Value) -> Foreign:
    return value if isinstance(value, Foreign) else Foreign(value, FALSE)


def as_one_of(value: Value) -> OneOf | None:
    """None unless `value` is a sequence."""
    match value:
        case OneOf():
            return value
        case Growing():
            shape: Any = value
        case Span(table, _, _, through, but):
            shape = table, through, not but
        case Tuple(items, kind) if kind in (tuple, list):
            shape = kind, len(items)
        case _:
            return None
    return OneOf({shape: Maybe(value, TRUE)})


def kind_of(value: Value) -> type | None:
    """`list` or `tuple`, if `value` is sure to be that."""
    options = found.options.values() if (found := as_one_of(value)) else ()
    kinds = {getattr(each.value, "kind", tuple) for each in options}
    return kinds.pop() if len(kinds) == 1 else None


def is_truth(value: Value) -> bool:
    return isinstance(value, Num) and value.kind is bool


def as_maybe(value: Value, unbound: bool) -> Maybe:
    if isinstance(value, Maybe) and value.unbound == unbound:
        return value
    if value is None or (value == NONE and not unbound):
        return Maybe(None, FALSE, unbound)
    return Maybe(value, TRUE, unbound)


ABSENT, UNBOUND = Maybe(None, FALSE), Maybe(None, FALSE, True)
