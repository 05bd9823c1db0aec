"""Python's operators. Whatever a machine word or float would get wrong fails a check."""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from itinerant.model.engine.compiler.code import FALSE, ONE, TRUE, ZERO, Num, literal
from itinerant.model.engine.compiler.comparisons import Comparisons
from itinerant.model.engine.compiler.flow import COUNTER_BITS, EXACT_BITS
from itinerant.model.engine.compiler.values import (
    Mixed,
    Value,
    plain,
)
from itinerant.model.engine.source import Unsupported

BITWISE = {"and_": "and", "or_": "or", "xor": "xor"}
REMEMBERED = 64  # results that each `**` keeps, by whole exponent


class Arithmetic(Comparisons):
    def binary(self, name: str, left: Value, right: Value) -> Value:
        """`name` is the function in the module `operator`."""
        one, other = self.number(left), self.number(right)
        if isinstance(one, Mixed) or isinstance(other, Mixed):
            return self._of_mixed(name, self.mixed(one), self.mixed(other))
        is_huge = name in ("pow", "lshift") and abs(other.known or 0) > 1024
        if one.known is not None and other.known is not None and not is_huge:
            with suppress(ArithmeticError, ValueError, TypeError), np.errstate(over="ignore"):
                return self.number(plain(getattr(operator, name)(one.known, other.known)))
        if name == "pow" and other.kind is not float and one.kind is not float:
            return self._of_mixed(name, self.mixed(one), self.mixed(other))
        if name == "pow":
            return self._power(self.real(one), other)
        if float in (one.kind, other.kind):
            return self._of_floats(name, self.real(one), self.real(other))
        if name == "truediv":
            return self._of_floats(name, self.real(self.small(one)), self.real(self.small(other)))
        if name in BITWISE and one.kind is other.kind is bool:
            return self.code.op(BITWISE[name], one, other)
        kind = np.uint64 if np.uint64 in (one.kind, other.kind) else int
        return self._of_wholes(name, self.converted(one, kind), self.converted(other, kind))

    def _of_mixed(self, name: str, one: Mixed, other: Mixed) -> Value:
        code = self.code
        result = self._of_floats(name, one.number, other.number)
        is_whole = FALSE if name == "truediv" else code.both(one.is_whole, other.is_whole)
        if name == "pow":
            is_whole = code.both(is_whole, self.compare("ge", other.number, ZERO))
        return self.whole_where(is_whole, result)

    def whole_where(self, is_whole: Num, result: Num) -> Value:
        """A result that was worked out in floats, and is an int in some cases."""
        code = self.code
        if is_whole.known is False:
            return result
        is_large = code.op("fcmp uge", code.call("llvm.fabs", result), literal(2.0**EXACT_BITS))
        self.fail_if(code.both(is_whole, is_large))
        if is_whole.known:
            return self.truncated(result)
        unsigned = code.op("fadd", result, literal(0.0))  # an int is never -0
        return Mixed(code.select(is_whole, unsigned, result), is_whole)

    def _of_floats(self, name: str, one: Num, other: Num) -> Num:
        code = self.code
        if name in ("add", "sub", "mul"):
            return code.op(f"f{name}", one, other)
        if name == "pow":
            return self.from_library("pow", one, other)
        if name not in ("truediv", "mod", "floordiv"):
            raise Unsupported("this operator is not for floats")
        self.fail_if(self.compare("eq", other, ZERO))
        if name == "truediv":
            return code.op("fdiv", one, other)
        rest = self.from_library("fmod", one, other)
        is_off = self._signs_differ(rest, other)
        if name == "mod":
            kept = code.select(
                self.compare("ne", rest, ZERO), rest, code.call("llvm.copysign", literal(0.0), other)
            )
            return code.select(is_off, code.op("fadd", rest, other), kept)
        ratio = code.op("fdiv", code.op("fsub", one, rest), other)
        ratio = code.select(is_off, code.op("fsub", ratio, literal(1.0)), ratio)
        low = code.call("llvm.floor", ratio)
        is_nearer_above = self.compare("gt", code.op("fsub", ratio, low), literal(0.5))
        nearest = code.select(is_nearer_above, code.op("fadd", low, literal(1.0)), low)
        zero = code.call("llvm.copysign", literal(0.0), code.op("fdiv", one, other))
        return code.select(self.compare("ne", ratio, ZERO), nearest, zero)

    def _signs_differ(self, rest: Num, divisor: Num) -> Num:
        differ = self.code.op("xor", self.compare("lt", rest, ZERO), self.compare("lt", divisor, ZERO))
        return self.code.both(self.compare("ne", rest, ZERO), differ)

    def _of_wholes(self, name: str, one: Num, other: Num) -> Num:
        code = self.code
        if name in BITWISE:
            return code.op(BITWISE[name], one, other, min(max(one.bits, other.bits) + 1, 64))
        if not self.checked and name in ("add", "sub", "mul", "lshift", "rshift"):
            shifts = {"lshift": "shl", "rshift": "ashr" if one.kind is int else "lshr"}
            return code.op(shifts.get(name, name), one, other)
        if name in ("add", "sub"):
            least, most = sorted((one.bits, other.bits))
            if least <= 2 and most == COUNTER_BITS:
                return code.op(name, one, other, COUNTER_BITS)
            one, other = self.small(one, COUNTER_BITS - 2), self.small(other, COUNTER_BITS - 2)
            return code.op(name, one, other, max(one.bits, other.bits) + 1)
        if name == "mul":
            if (bits := one.bits + other.bits) >= COUNTER_BITS:
                size = code.call("llvm.fabs", code.op("fmul", self.real(one), self.real(other)))
                self.fail_if(code.op("fcmp oge", size, literal(2.0 ** ((bits := COUNTER_BITS - 1) - 1))))
            return code.op("mul", one, other, bits)
        if name not in ("floordiv", "mod"):
            raise Unsupported("<<, >> and @ are not compiled")
        self.fail_if(is_zero := self.compare("eq", other, ZERO))
        one = self.small(one, COUNTER_BITS - 1)
        if other.known in (None, 0, -1):  # the processor must never see a division that traps
            other = code.select(is_zero, ONE, other)
            one = code.call("llvm.smax", one, literal(1 - 2**63), bits=one.bits)
        rest = code.op("srem", one, other)
        is_off = self._signs_differ(rest, other)
        if name == "mod":
            return code.op("add", rest, code.select(is_off, other, ZERO), other.bits)
        return code.op("sub", code.op("sdiv", one, other), self.converted(is_off, int), one.bits)

    def negative(self, value: Value) -> Value:
        number = self.number(value)
        if isinstance(number, Mixed):
            zero = self.code.select(number.is_whole, literal(0.0), literal(-0.0))
            return Mixed(self.code.op("fsub", zero, number.number), number.is_whole)
        if number.known is not None:
            return literal(-number.known)
        if number.kind is float:
            return self.code.make(f"fneg {number}", float, number.lanes)
        return self.binary("sub", ZERO, number)

    def from_library(self, name: str, *numbers: Num) -> Num:
        """Call the C function that Python's own calls."""
        return self.by_lane(partial(self.code.call, name), *numbers)

    def by_lane(self, compute: Callable[..., Num], *numbers: Num) -> Num:
        """Apply a function of single floats. Where its result is not finite, Python may raise or warn."""
        code = self.code
        if max(number.lanes for number in numbers) == 1:
            result = compute(*numbers)
        else:
            *given, mask = code.alike(*numbers, self.mask)
            cell = code.variable(code.wide(literal(0.0), mask.lanes))

            def one_lane(lane: Num) -> None:
                result = compute(*(code.make(f"extractelement {each}, {lane}", float) for each in given))
                code.store(result, code.offset(cell, lane))

            self._each_lane(mask, one_lane)
            result = code.load(cell, float, mask.lanes)
        self.fail_if(code.negate(self.is_finite(result)))
        return result

    def _each_lane(self, mask: Num, act: Callable[[Num], None]) -> None:
        code, outer = self.code, self.mask
        packed = code.make(f"bitcast {mask} to i{mask.lanes}", int).text
        code.store(code.make(f"zext i{mask.lanes} {packed} to i64", int), left := code.variable(ZERO))

        def next_lane(_: Num) -> None:
            lanes = code.load(left, int)
            code.store(code.op("and", lanes, code.op("sub", lanes, ONE)), left)
            act(code.make(f"call i64 @llvm.cttz({lanes}, i1 false)", int))

        self.mask = TRUE
        self.loop(lambda _: code.op("icmp ne", code.load(left, int), ZERO), next_lane, burns=False)
        self.mask = outer

    def _power(self, base: Num, exponent: Num) -> Num:
        """A chance raised to a count meets few different cases, and remembering them beats computing."""
        code = self.code
        if exponent.kind is not int or exponent.known is not None or base.lanes > 1:
            return self.from_library("pow", base, self.real(exponent))
        empty = Num(int, "splat (i64 -1)", 3 * REMEMBERED)  # each entry is a base, an exponent and a result
        table, key = code.variable(empty), code.cast("bitcast", base, int)

        def recall(exponent: Num) -> Num:
            first = code.op("mul", code.op("and", exponent, literal(REMEMBERED - 1)), literal(3))
            cells = [code.offset(table, code.op("add", first, literal(part))) for part in range(3)]
            olds = [
                code.op("icmp ne", code.load(cell, int), new)
                for cell, new in zip(cells, (key, exponent), strict=False)
            ]
            with code.only_if(code.either(*olds)):
                for cell, new in zip(
                    cells, (key, exponent, code.call("pow", base, self.real(exponent))), strict=True
                ):
                    code.store(new, cell)
            return code.load(cells[2], float)

        if exponent.lanes == 1:
            result = recall(exponent)
        else:
            cell = code.variable(code.wide(literal(0.0), exponent.lanes))
            self._each_lane(
                code.wide(self.mask, exponent.lanes),
                lambda lane: code.store(
                    recall(code.make(f"extractelement {exponent}, {lane}", int)), code.offset(cell, lane)
                ),
            )
            result = code.load(cell, float, exponent.lanes)
        self.fail_if(code.negate(self.is_finite(result)))
        return result

    def absolute(self, value: Value) -> Value:
        number = self.number(value)
        if isinstance(number, Mixed):
            return replace(number, number=self.code.call("llvm.fabs", number.number))
        if number.known is not None:
            return literal(abs(number.known))
        if number.kind is float:
            return self.code.call("llvm.fabs", number)
        return self.choose(
            self.compare("lt", number, ZERO), self.negative(number), self.converted(number, int)
        )
