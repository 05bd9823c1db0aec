"""The built-in functions, and those of `math`."""

import math
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from itinerant.agents.machinery.native import multiply_add
from itinerant.model.engine.compiler import library, library_of_containers
from itinerant.model.engine.compiler.code import FALSE, ONE, ZERO, Num, literal
from itinerant.model.engine.compiler.containers import Containers
from itinerant.model.engine.compiler.machine import FROM_C
from itinerant.model.engine.compiler.values import (
    NONE,
    Const,
    Deferred,
    Keyed,
    Maybe,
    Mixed,
    Range,
    Row,
    Tuple,
    Value,
    Walk,
)
from itinerant.model.engine.source import Unsupported

SPELT_OUT: dict[Any, Any] = {
    sum: library.total,
    any: library.some,
    all: library.every,
    next: library.first,
    math.prod: library.product,
    sorted: library_of_containers.ordered,
}
ROUNDINGS: dict[Any, str] = {
    int: "trunc",
    round: "roundeven",
    math.floor: "floor",
    math.ceil: "ceil",
    math.trunc: "trunc",
}


class Functions(Containers):
    def built_in(self, function: Any, arguments: list[Value], named: dict[str, Value]) -> Value:
        """None if `function` is not one of these, or is not called in a way that is understood."""
        code, count = self.code, len(arguments)
        if function in SPELT_OUT:
            is_understood = function is not next or (count and isinstance(arguments[0], Deferred))
            return self.spelt_out(SPELT_OUT[function], *arguments, **named) if is_understood else None
        if function in (min, max) and named.keys() <= {"key", "default"} and count:
            default = Tuple((named["default"],) if "default" in named else ())
            sign = literal(-1 if function is min else 1)
            values = arguments[0] if count == 1 else Tuple(tuple(arguments))
            if count == 1 or not default.items:
                return self.spelt_out(library.extreme, sign, values, named.get("key", NONE), default)
        if function is enumerate and count and count + len(named) <= 2 and named.keys() <= {"start"}:
            start = self.whole(named.get("start", [*arguments, ZERO][1]))
            return Walk(zip, (Range(start, literal(2**48), 1), self.walkable(arguments[0])))
        if function is zip and count and named in ({}, {"strict": FALSE}):
            return Walk(zip, tuple(map(self.walkable, arguments)))
        if named:
            return None
        if function in (list, dict, Counter) and not count:
            return self.sequence_of(list) if function is list else self.new_dict(function)
        if function is library_of_containers.shorten:
            code.store(self.whole(arguments[1]), arguments[0].count)
            return NONE
        if function is range and 1 <= count <= 3:
            return self._range(*([ZERO] * (count == 1) + arguments))
        if function is math.log and count == 2:
            return self.spelt_out(library.logarithm, *arguments)
        if function is pow and count == 2:
            return self.binary("pow", *arguments)
        if function is divmod and count == 2:
            return Tuple((self.binary("floordiv", *arguments), self.binary("mod", *arguments)))
        if function is isinstance and count == 2:
            return self._is_instance(*arguments)
        match arguments:
            case [subject, Const(str(name))] if function is getattr:
                return self.member(subject, name)
            case [subject, Const(str(name)), value] if function is setattr:
                self.set_member(subject, name, value)
                return NONE
        if function is multiply_add and count == 3:
            return code.call("llvm.fma", *map(self.real, arguments))
        if function is math.copysign and count == 2:
            self.fail_if(self.compare("ne", sign := self.real(arguments[1]), sign))
            return code.call("llvm.copysign", self.real(arguments[0]), sign)
        name = getattr(function, "__name__", "")
        if name in FROM_C and function is getattr(math, name) and count == 1 + (name in FROM_C[-3:]):
            return self.from_library(name, *map(self.real, arguments))
        return self._of_one(function, arguments[0]) if count == 1 else None

    def _of_one(self, function: Any, value: Value) -> Value:
        code = self.code
        simple: dict[Any, Callable[[Value], Value]] = {
            len: self.length,
            abs: self.absolute,
            float: self.real,
            bool: self.truth,
            operator.index: self.whole,
            reversed: lambda value: self.view(reversed, value),
            math.fabs: lambda value: code.call("llvm.fabs", self.real(value)),
            math.isfinite: lambda value: self.is_finite(self.real(value)),
            math.isinf: lambda value: self.compare("eq", self.absolute(self.real(value)), literal(math.inf)),
            math.isnan: lambda value: self.compare("ne", self.real(value), self.real(value)),
        }
        if function in simple:
            return simple[function](value)
        if function is math.sqrt:
            self.fail_if(self.compare("lt", square := self.real(value), ZERO))
            return code.call("llvm.sqrt", square)
        if function in ROUNDINGS:
            number = self.number(value)
            if isinstance(number, Num) and number.kind is not float:
                return self.converted(number, int)
            return self.truncated(code.call(f"llvm.{ROUNDINGS[function]}", self.real(number)))
        if function in (list, tuple):
            return self.sequence_of(function, value)
        if function is Counter and not isinstance(value, Keyed | Const | Maybe):  # it would copy a dict
            self.spelt_out(library_of_containers.tally, counter := self.new_dict(Counter), value)
            return counter
        if function in (np.uint64, np.int64, np.float64) and not self.checked:
            if function is np.float64:
                return self.real(value)
            is_huge = isinstance(value, Const) and type(value.thing) is int
            number = Num(int, known=value.thing) if is_huge else self.number(value)
            if function is np.uint64 and isinstance(number, Num) and number.known is not None:
                return literal(np.uint64(int(number.known) % 2**64))
            number = number if isinstance(number, Num) and number.kind is np.uint64 else self.whole(number)
            return Num(int if function is np.int64 else function, number.text, number.lanes)
        return None

    def _range(self, start: Value, stop: Value, step: Value = ONE) -> Range:
        start, stop, step = self.whole(start), self.whole(stop), self.whole(step).known
        if not step:
            raise Unsupported("the step of a range must be a constant")
        if name := self.origins.get(stop.text):  # a short horizon is written out, which is much faster
            stop = stop if (value := self.fact("short", name)) is None else literal(value)
        count = self.binary("sub", stop, start) if step > 0 else self.binary("sub", start, stop)
        if abs(step) > 1:
            count = self.binary(
                "floordiv", self.binary("add", count, literal(abs(step) - 1)), literal(abs(step))
            )
        return Range(start, self.choose(self.compare("lt", count, ZERO), ZERO, count), step)

    def _is_instance(self, value: Value, kinds: Value) -> Value:
        given = kinds.items if isinstance(kinds, Tuple) else (kinds,)
        if not all(isinstance(each, Const) and isinstance(each.thing, type) for each in given):
            return None
        classes = tuple(each.thing for each in given)
        match value:
            case Maybe(inner, present):
                found = self._is_instance(inner, kinds)
                return found and self.code.select(present, found, literal(isinstance(None, classes)))
            case Row():
                return self.of_classes(value, [cls for cls in value.classes if issubclass(cls, classes)])
            case Const(thing):
                return literal(isinstance(thing, classes))
            case Num(kind) | Mixed(Num(kind)) if bool not in classes or kind is bool:
                is_whole = value.is_whole if isinstance(value, Mixed) else FALSE
                return self.code.select(
                    is_whole, literal(issubclass(int, classes)), literal(issubclass(kind, classes))
                )
        return None

    def built_in_method(
        self, subject: Value, name: str, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        if isinstance(subject, Num) and name == "view" and not self.checked:
            return self.code.cast("bitcast", subject, float if arguments[0].thing is np.float64 else int)
        return super().built_in_method(subject, name, arguments, named)
