"""NumPy's numbers. They compute as Python's do, but for the cases that are left to Python here."""

import math
from functools import reduce
from typing import Any

import numpy as np

from itinerant.model.engine.compiler import library, library_of_numpy, ufuncs
from itinerant.model.engine.compiler.code import FALSE, ONE, TRUE, ZERO, Num, literal
from itinerant.model.engine.compiler.functions import Functions
from itinerant.model.engine.compiler.values import (
    Const,
    Foreign,
    Growing,
    Maybe,
    Mixed,
    Value,
    as_foreign,
    as_one_of,
    is_truth,
)
from itinerant.model.engine.layout import Column
from itinerant.model.engine.source import Unsupported

CLIP = getattr(np._core.umath, "clip", None)  # type: ignore[attr-defined]
# With whole numbers, these give what they give with floats.
EXACT = (np.absolute, np.sign, np.square, np.maximum, np.minimum, np.floor, np.ceil, CLIP)
BLURRED = "NumPy is given what may be a bool or an int"


def bare(value: Value) -> Value:
    return value.number if isinstance(value, Foreign) else value


def is_foreign(value: Value) -> bool:
    return isinstance(value.value if isinstance(value, Maybe) else value, Foreign)


class ForeignNumbers(Functions):
    loops: set[str]  # the symbols of the ufuncs that are called

    def number(self, value: Value) -> Num | Mixed:
        if not isinstance(value := self.certain(value), Foreign):
            return super().number(value)
        if is_truth(value.number):
            raise Unsupported("NumPy's truth value stands for a number. Put int() around it")
        return self.small(value.number) if getattr(value.number, "kind", None) is int else value.number  # type: ignore[arg-type]

    def real(self, value: Value) -> Num:
        return super().real(bare(self.certain(value)))

    def truth(self, value: Value) -> Num:
        return super().truth(bare(value))

    def matches(self, one: Value, other: Value) -> Num:
        return super().matches(bare(one), bare(other))

    def encoded(self, value: Value, column: Column) -> Num:
        return super().encoded(bare(self.certain(value)) if is_foreign(value) else value, column)

    def negative(self, value: Value) -> Value:
        return self._like(super().negative(self.number(value)), value)

    def absolute(self, value: Value) -> Value:
        return self._like(super().absolute(self.number(value)), value)

    def _like(self, result: Value, *sources: Value) -> Value:
        """`result`, which is NumPy's wherever one of `sources` is."""
        flags = [self.certain(each).is_numpy for each in sources if is_foreign(each)]
        return Foreign(result, reduce(self.code.either, flags)) if flags else result

    def _operands(self, *values: Value) -> list[Any]:
        given = list(map(self.certain, values))
        if any(isinstance(each, Const) for each in given):
            raise Unsupported("one of NumPy's numbers meets something that is no plain number")
        return [bare(each) if is_truth(bare(each)) else self.number(each) for each in given]

    def ordered(self, name: str, left: Value, right: Value) -> Value:
        if not (is_foreign(left) or is_foreign(right)):
            return super().ordered(name, left, right)
        return self._like(self.compare(name, *self._operands(left, right)), left, right)

    def binary(self, name: str, left: Value, right: Value) -> Value:
        if not (is_foreign(left) or is_foreign(right)):
            return super().binary(name, left, right)
        operands = self._operands(left, right)
        if all(map(is_truth, operands)) and name not in ("and_", "or_", "xor"):
            raise Unsupported("it computes with NumPy's truth values. Put int() around them")
        for given, number, other in zip((left, right), operands, operands[::-1], strict=True):
            if is_foreign(given) and name == "pow":  # only a float's is the C library's
                self._only_floats(
                    self.code.both(self.certain(given).is_numpy, self.mixed(number).is_whole), "**"
                )
            if is_truth(number) and getattr(other, "kind", int) is int:
                self.if_blurred.append(BLURRED)
        return self._like(super().binary(name, *operands), left, right)

    def _only_floats(self, is_whole: Num, what: str) -> None:
        if is_whole.known:
            raise Unsupported(f"NumPy's {what} is compiled only for floats")
        self.fail_if(is_whole)

    def built_in(self, function: Any, arguments: list[Value], named: dict[str, Value]) -> Value:
        match arguments:
            case _ if named:
                pass
            case [value] if function is library.is_numpy:
                return as_foreign(self.certain(value)).is_numpy
            case [value] if function is library_of_numpy.as_numpy:
                return Foreign(bare(value), TRUE)
            case [floats] if function is library_of_numpy.added:
                return self._added(floats)
            case [items] if function in library_of_numpy.SPELT_OUT and as_one_of(items):
                return self.spelt_out(library_of_numpy.SPELT_OUT[function], items)
            case [value] if is_foreign(value) and function in (int, math.trunc):
                return super().built_in(int, [bare(self.certain(value))], {}) if function is int else None
            case [Foreign(number), Const(kind)] if function is isinstance and kind is float:
                return super().built_in(isinstance, [number, arguments[1]], {})
            case _ if function is np.clip or isinstance(function, np.ufunc):
                return self._of_ufunc(CLIP if function is np.clip else function, arguments)
        return super().built_in(function, arguments, named)

    def _of_ufunc(self, ufunc: Any, arguments: list[Value]) -> Value:
        if not (symbol := ufuncs.symbol_for(ufunc)) or len(arguments) != ufunc.nin:
            return None
        if any(as_one_of(each) for each in arguments):
            raise Unsupported(f"{ufunc.__name__} of a list gives an array, and arrays are not compiled")
        given = list(map(self.number, arguments))
        if any(map(is_truth, given)):
            return None
        numbers = list(map(self.mixed, given))
        is_whole = reduce(self.code.both, [each.is_whole for each in numbers])
        if any(each.is_whole.known is not False for each in numbers):
            self.if_blurred.append(BLURRED)
        result = self.by_lane(lambda *floats: self._apply(symbol, floats), *(each.number for each in numbers))
        if ufunc not in EXACT and ufuncs.keeps_wholes(ufunc):
            self._only_floats(is_whole, ufunc.__name__)
        is_kept = ufunc in EXACT and ufuncs.keeps_wholes(ufunc)
        return Foreign(self.whole_where(is_whole if is_kept else FALSE, result), TRUE)

    def _apply(self, symbol: str, floats: tuple[Num, ...]) -> Num:
        cells = [self.code.variable(literal(0.0)) for _ in range(len(floats) + 1)]
        for number, cell in zip(floats, cells, strict=False):
            self.code.store(number, cell)
        self._loop(symbol, cells, ONE, [0] * len(cells))
        return self.code.load(cells[-1], float)

    def _added(self, floats: Growing) -> Num:
        if not (symbol := ufuncs.symbol_for(np.add)):
            raise Unsupported("this version of NumPy does not lend its loops")
        self.code.store(literal(0.0), total := self.code.variable(literal(0.0)))
        ((first, _),) = self.cells_of(floats, ZERO, Num(float))
        self._loop(symbol, [total, first, total], self.length(floats), [0, 8, 0])
        return self.code.load(total, float)

    def _loop(self, symbol: str, cells: list[Num], count: Num, strides: list[int]) -> None:
        code, given = self.code, [*cells, count, *map(literal, strides)]
        self.loops.add(symbol)
        table = code.variable(Num(int, "zeroinitializer", len(given)))
        places = [code.offset(table, literal(place)) for place in range(len(given))]
        for each, place in zip(given, places, strict=True):
            code.store(each, place)
        loop, context, data = (
            code.load(code.offset(Num(object, symbol), literal(n)), object) for n in range(3)
        )
        counts, steps = places[len(cells) :][:2]
        code.do(f"call i32 {loop.text}({context}, {table}, {counts}, {steps}, {data})")
