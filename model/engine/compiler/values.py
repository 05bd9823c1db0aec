"""What an expression can stand for while it is translated, and how two such values become one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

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


@dataclass(eq=False)
class Deferred:
    """A lambda, an inner function or a generator expression, with the frame that it looks into."""

    node: Any
    frame: Any


@dataclass
class Walk:
    """`enumerate`, `zip` or `reversed`."""

    kind: Any
    parts: tuple[Value, ...]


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
            return (
                "None"
                if thing is None
                else f"a {type(thing).__module__}.{type(thing).__name__}".replace("builtins.", "")
            )
        case Num(kind) | Symbol(kind) | Tuple(_, kind):
            return f"a value of type {kind.__name__}"
        case Row(classes=classes):
            return f"a {classes[0].__name__}"
    return "this kind of value"


def as_symbol(value: Value) -> Value:
    if isinstance(value, Const) and is_symbol(value.thing):
        return Symbol(type(value.thing), literal(code_of(value.thing)))
    return value


def mapped(value: Value, change: Callable[[Num], Num]) -> Value:
    """`value` with `change` applied to each of its numbers, in a fixed order."""
    match value:
        case Num():
            return change(value)
        case Mixed(number, is_whole):
            return Mixed(change(number), change(is_whole))
        case Symbol(kind, code):
            return Symbol(kind, change(code))
        case Maybe(inner, present, unbound):
            return Maybe(mapped(inner, change), change(present), unbound)
        case Tuple(items, kind):
            return Tuple(tuple(mapped(item, change) for item in items), kind)
        case Row(table, index, classes, relation):
            return value if (new := change(index)) is index else Row(table, new, classes, relation)
        case Part(kind, row):
            return Part(kind, mapped(row, change))
        case Span(table, start, count, through, but):
            span = Span(table, change(start), change(count), through, but and change(but))
            return value if replace(span, owner=value.owner) == value else span
    return value


def leaves(value: Value) -> list[Num]:
    found: list[Num] = []
    mapped(value, lambda number: found.append(number) or number)  # type: ignore[func-returns-value]
    return found


def _open(number: Num) -> Num:
    return Num(number.kind, "", number.lanes, number.bits)


def opened(value: Value, constants: bool = False) -> Value:
    """The pattern that stands for any value like this one."""
    if isinstance(value, Range | Method | Deferred | Walk):
        return Unusable("a range or function that is made in one branch or turn of a loop is used outside it")
    if isinstance(value, Tuple):
        return Tuple(tuple(opened(item, constants) for item in value.items), value.kind)
    if isinstance(value, Maybe):
        return Maybe(opened(value.value, constants), _open(value.present), value.unbound)
    value = as_symbol(value) if constants else value
    return mapped(
        value, lambda number: number if number.known is not None and not constants else _open(number)
    )


def joined(one: Value, other: Value) -> Value:
    """The narrowest pattern that both fit. None stands for no value at all."""
    if one is other or one == other:
        return one
    if one is None or other is None:
        return opened(other if one is None else one)
    if isinstance(one, Maybe) or isinstance(other, Maybe) or NONE in (one, other):
        return _joined_maybe(one, other)
    match as_symbol(one), as_symbol(other):
        case Num() as a, Num() as b if a.kind is b.kind or {a.kind, b.kind} == {bool, int}:
            return Num(a.kind if a.kind is b.kind else int, "", max(a.lanes, b.lanes), max(a.bits, b.bits))
        case (Num() | Mixed()) as a, (Num() | Mixed()) as b:
            lanes = max(number.lanes for number in (*leaves(a), *leaves(b)))
            return Mixed(Num(float, lanes=lanes), Num(bool, lanes=lanes, bits=1))
        case Symbol(kind, a), Symbol(same, b) if kind is same:
            return Symbol(kind, joined(a, b))
        case Tuple(a, kind), Tuple(b, same) if kind is same and len(a) == len(b):
            return Tuple(tuple(map(joined, a, b)), kind)
        case Growing(), Growing():
            return Unusable("a list here is made in one of two places. Make it once, and append to it")
        case Row() as a, Row() as b if a.table == b.table:
            classes = tuple(dict.fromkeys(a.classes + b.classes))
            if a.index == b.index and a.relation == b.relation:
                return replace(a, classes=classes)
            return Row(
                a.table,
                joined(a.index, b.index),
                classes,
                a.relation if a.relation == b.relation else "other",
            )
        case Part(kind, a), Part(same, b) if kind is same and a.table == b.table:
            return Part(kind, joined(a, b))
        case Span() as a, Span() as b if (a.table, a.through, not a.but) == (b.table, b.through, not b.but):
            return Span(
                a.table, joined(a.start, b.start), joined(a.count, b.count), a.through, joined(a.but, b.but)
            )
    return one if isinstance(one, Unusable) else other if isinstance(other, Unusable) else Unusable()


def _joined_maybe(one: Value, other: Value) -> Value:
    unbound = any(isinstance(each, Maybe) and each.unbound for each in (one, other))
    a, b = as_maybe(one, unbound), as_maybe(other, unbound)
    return Maybe(joined(a.value, b.value), joined(a.present, b.present), unbound)


def as_maybe(value: Value, unbound: bool) -> Maybe:
    if isinstance(value, Maybe) and value.unbound == unbound:
        return value
    if value is None or (value == NONE and not unbound):
        return Maybe(None, FALSE, unbound)
    return Maybe(value, TRUE, unbound)


UNBOUND = Maybe(None, FALSE, True)
