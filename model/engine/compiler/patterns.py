"""How two values become one where branches meet. A pattern is a value with some of its numbers left open."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from itinerant.model.engine.compiler.code import FALSE, Num
from itinerant.model.engine.compiler.values import (
    ABSENT,
    NONE,
    Deferred,
    Foreign,
    Growing,
    Maybe,
    Method,
    Mixed,
    OneOf,
    Part,
    Range,
    Row,
    Span,
    Symbol,
    Tuple,
    Unusable,
    Value,
    Walk,
    as_foreign,
    as_maybe,
    as_one_of,
    as_symbol,
    is_truth,
)


def mapped(value: Value, change: Callable[[Num], Num]) -> Value:
    """`value` with `change` applied to each of its numbers, in a fixed order."""
    match value:
        case Num():
            return change(value)
        case Mixed(number, is_whole):
            return Mixed(change(number), change(is_whole))
        case Foreign(number, is_numpy):
            return Foreign(mapped(number, change), change(is_numpy))
        case OneOf(options):
            return OneOf({shape: mapped(each, change) for shape, each in options.items()})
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
    if isinstance(value, OneOf):
        return OneOf({shape: opened(each, constants) for shape, each in value.options.items()})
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
        case (Foreign(), Num() | Mixed() | Foreign()) | (Num() | Mixed(), Foreign()):
            return _joined_foreign(as_foreign(one), as_foreign(other))
        case Symbol(kind, a), Symbol(same, b) if kind is same:
            return Symbol(kind, joined(a, b))
        case Tuple(a, kind), Tuple(b, same) if kind is same and len(a) == len(b):
            return Tuple(tuple(map(joined, a, b)), kind)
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
    if (ones := as_one_of(one)) and (others := as_one_of(other)):
        return _joined_options(ones.options, others.options)
    return one if isinstance(one, Unusable) else other if isinstance(other, Unusable) else Unusable()


def _joined_foreign(one: Foreign, other: Foreign) -> Value:
    number = joined(one.number, other.number)
    if not is_truth(number) and any(
        is_truth(each.number) and each.is_numpy != FALSE for each in (one, other)
    ):
        return Unusable("a value here is NumPy's truth value in some cases and a number in others")
    return Foreign(number, joined(one.is_numpy, other.is_numpy))


def _joined_options(ones: dict[Any, Maybe], others: dict[Any, Maybe]) -> Value:
    shapes = ones | others
    sites = [shape.site for shape in shapes if isinstance(shape, Growing)]
    if len(set(sites)) < len(sites):  # the two would share their variables
        return Unusable("a list that one turn of a loop has made is used outside that turn")
    return OneOf({shape: joined(ones.get(shape, ABSENT), others.get(shape, ABSENT)) for shape in shapes})


def _joined_maybe(one: Value, other: Value) -> Value:
    unbound = any(isinstance(each, Maybe) and each.unbound for each in (one, other))
    a, b = as_maybe(one, unbound), as_maybe(other, unbound)
    return Maybe(joined(a.value, b.value), joined(a.present, b.present), unbound)
