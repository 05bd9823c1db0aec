"""Takes values as numbers, and compares values of any kind."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from itinerant.model.engine.compiler.code import FALSE, TRUE, Num, literal
from itinerant.model.engine.compiler.flow import EXACT_BITS, Flow
from itinerant.model.engine.compiler.patterns import leaves
from itinerant.model.engine.compiler.values import (
    NONE,
    Const,
    Maybe,
    Mixed,
    Row,
    Symbol,
    Tuple,
    Value,
    as_symbol,
    described,
)
from itinerant.model.engine.source import Unsupported

PREDICATES = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}


class Comparisons(Flow):
    def number(self, value: Value) -> Num | Mixed:
        value = self.certain(value)
        if isinstance(value, Const) and isinstance(value.thing, Enum) and isinstance(value.thing, int):
            return literal(int(value.thing))
        if isinstance(value, Symbol) and issubclass(value.kind, int):
            return self.by_member(value, self.number)
        if isinstance(value, Const) and type(value.thing) is np.uint64 and not self.checked:
            return literal(value.thing)
        if not isinstance(value, Num | Mixed):
            raise Unsupported(f"it computes with {described(value)}, and not a plain int, float or bool")
        return value

    def real(self, value: Value) -> Num:
        value = self.number(value)
        return value.number if isinstance(value, Mixed) else self.converted(value, float)

    def whole(self, value: Value) -> Num:
        """An index or a count, which a float cannot be."""
        value = self.number(value)
        if isinstance(value, Mixed):
            self.fail_if(self.code.negate(value.is_whole))
            return self.truncated(value.number)
        if value.kind is float:
            raise Unsupported("a float stands where a whole number is needed")
        return self.converted(value, int)

    def truncated(self, number: Num) -> Num:
        self.fail_if(self.code.op("fcmp uge", self.code.call("llvm.fabs", number), literal(2.0**EXACT_BITS)))
        whole = self.code.cast("fptosi", number, int)
        return self.code.make(f"freeze {whole}", int, whole.lanes, EXACT_BITS)

    def is_finite(self, number: Num) -> Num:
        return self.code.op("fcmp olt", self.code.call("llvm.fabs", number), literal(math.inf))

    def by_member(self, symbol: Symbol, act: Callable[[Const], Value]) -> Value:
        if symbol.kind is str:
            raise Unsupported("text can only be compared with == and !=")
        members: list[Any] = list(symbol.kind)  # type: ignore[call-overload]
        found = act(Const(members[0]))
        for place, member in enumerate(members[1:], 1):
            found = self.choose(
                self.code.op("icmp eq", symbol.code, literal(place)), act(Const(member)), found
            )
        return found

    def compare(self, name: str, left: Value, right: Value) -> Num:
        if name in ("eq", "ne") and not (isinstance(left, Num | Mixed) and isinstance(right, Num | Mixed)):
            same = self.equal(left, right)
            return same if name == "eq" else self.code.negate(same)
        one, other = self.number(left), self.number(right)
        if isinstance(one, Num) and isinstance(other, Num):
            if one.known is not None and other.known is not None:
                return literal(bool(getattr(operator, name)(one.known, other.known)))
            if float not in (one.kind, other.kind):
                sign = "" if name in ("eq", "ne") else "s"
                return self.code.op(
                    f"icmp {sign}{name}", self.converted(one, int), self.converted(other, int)
                )
        return self.code.op(f"fcmp {PREDICATES[name]}", self.mixed(one).number, self.mixed(other).number)

    def ordered(self, name: str, left: Value, right: Value) -> Value:
        """A comparison as a user writes it. Two tuples go by their first items that differ."""
        if name in ("eq", "ne") or not (isinstance(left, Tuple) and isinstance(right, Tuple)):
            return self.compare(name, left, right)
        if left.kind is not right.kind or left.kind is set:
            raise Unsupported(f"it orders {described(left)} and {described(right)}")
        if not (left.items and right.items):
            return self.compare(name, literal(len(left.items)), literal(len(right.items)))
        (one, *ones), (other, *others) = left.items, right.items

        def differ() -> Value:
            if isinstance(one, Row) or isinstance(as_symbol(one), Symbol):
                self.fail_if(TRUE)  # Python will order the texts, or say that agents have no order
                return FALSE
            return self.ordered(name, one, other)

        rest = Tuple(tuple(ones)), Tuple(tuple(others))
        return self.branch(self.matches(one, other), lambda: self.ordered(name, *rest), differ)

    def equal(self, left: Value, right: Value, identical: bool = False) -> Num:
        """`==` or, if `identical`, `is`."""
        code = self.code
        if isinstance(right, Maybe) and not isinstance(left, Maybe):
            left, right = right, left
        match left, right:
            case Maybe(Row() as row, link=Num() as link), Row() | Maybe(Row(), link=Num()):
                other = replace(right.value, index=right.link) if isinstance(right, Maybe) else right
                if other.table == row.table:
                    return self.equal(replace(row, index=link), other, identical)
        match left, right:
            case Maybe(inner, present), _:
                same = FALSE if right == NONE else self.equal(inner, right, identical)
                return code.select(present, same, self.equal(NONE, right, identical))
            case (Const(None), other) | (other, Const(None)):
                described(other)
                return literal(other == NONE)
            case Row(), Row():
                if not identical:
                    self.require_usual(left, "__eq__", "__ne__")
                    self.require_usual(right, "__eq__", "__ne__")
                return code.op("icmp eq", left.index, right.index) if left.table == right.table else FALSE
            case Tuple(ones, kind), Tuple(others, same) if not identical and kind is same is not set:
                found = literal(len(ones) == len(others))
                for pair in zip(ones, others, strict=False):
                    found = code.both(found, self.matches(*pair))
                return found
        one, other = as_symbol(left), as_symbol(right)
        if isinstance(one, Symbol) and isinstance(other, Symbol) and one.kind is other.kind:
            if one.kind is not str or not identical:
                return self.compare("eq", one.code, other.code)
        elif (
            isinstance(left, Const)
            and isinstance(right, Const)
            and isinstance(one, Symbol)
            and isinstance(other, Symbol)
        ):
            return literal(left.thing is right.thing if identical else bool(left.thing == right.thing))
        elif not identical:
            for symbol, rest in ((left, right), (right, left)):
                if isinstance(symbol, Symbol) and symbol.kind is not str:
                    return self.by_member(symbol, lambda member, rest=rest: self.equal(member, rest))  # type: ignore[misc]
            return self.compare("eq", self.number(left), self.number(right))
        elif isinstance(one, Num) and isinstance(other, Num) and one.kind is other.kind is bool:
            return self.compare("eq", one, other)
        raise Unsupported("`is` is compiled only for None, True, False, agents and an enum's members")

    def matches(self, one: Value, other: Value) -> Num:
        """Equality inside a container, where a NaN equals itself if it is the same object."""
        for number in (each for each in leaves(one) if each.kind is float):
            self.fail_if(self.compare("ne", number, number))
        return self.equal(one, other)

    def require_usual(self, row: Row, *methods: str) -> None:
        raise NotImplementedError
