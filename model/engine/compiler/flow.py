"""Branches, loops and checks, for one row or for a vector of rows.

Lanes that part ways all go through both arms of a branch, under a mask. A failed check only raises a flag,
and the code runs on harmlessly; the runner then undoes the pass and gives it to Python.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from itinerant.model.engine.compiler.code import FALSE, ONE, TRUE, ZERO, Code, Num, literal
from itinerant.model.engine.compiler.patterns import joined, leaves, mapped
from itinerant.model.engine.compiler.values import (
    UNBOUND,
    Foreign,
    Maybe,
    Mixed,
    OneOf,
    Part,
    Row,
    Span,
    Symbol,
    Tuple,
    Value,
    as_foreign,
    as_maybe,
    as_one_of,
    as_symbol,
    is_truth,
)
from itinerant.model.engine.source import Unsupported

EXACT_BITS = 53  # a float holds every int up to this size
COUNTER_BITS = 62  # counting in ones from here to an overflow would take centuries
FUEL = 2**21  # turns of loops between two looks for Ctrl-C
WIDTHS = (1, 8, 16, 32)
HEADER, SCRATCH = Num(object, "%header"), Num(object, "%scratch")
RESULT = (0, "#result")

type Variables = dict[tuple[int, str], Value]  # by frame and name; names with a # are not the user's


class Flow:
    def __init__(self) -> None:
        self.code = Code()
        self.variables: Variables = {}
        self.mask = TRUE  # the lanes that the code being written applies to
        self.checked = True  # False inside functions that Python, too, calls in compiled form
        self.has_blurred = False  # whether a truth value was merged with a number, and passes for an int
        self.if_blurred: list[str] = []  # why the pass cannot be compiled if that has happened
        self._failed = {lanes: self.code.variable(self.code.wide(FALSE, lanes)) for lanes in WIDTHS}
        self._fuel = self.code.variable(ZERO)
        with self.code.into(self.code.entry):
            self.code.store(self.code.load(SCRATCH, int), self._fuel)

    # Checks

    def fail_if(self, condition: Num) -> None:
        code = self.code
        if self.checked and (condition := code.both(self.mask, condition)).known is not False:
            address = self._failed[condition.lanes]
            code.store(code.either(code.load(address, bool, condition.lanes), condition), address)

    def has_failed(self) -> Num:
        found = FALSE
        for lanes, address in self._failed.items():
            found = self.code.either(found, self.code.any(self.code.load(address, bool, lanes)))
        return found

    def finish(self) -> None:
        self.code.store(self.code.load(self._fuel, int), SCRATCH)
        self.code.do(f"ret {self.code.cast('zext', self.has_failed(), int)}")

    def burn(self, turns: Num) -> None:
        """Now and then, give up if a check has failed or Ctrl-C was pressed."""
        code = self.code
        code.store(left := code.op("sub", code.load(self._fuel, int), turns), self._fuel)
        with code.only_if(code.call("llvm.expect", code.op("icmp slt", left, ZERO), FALSE)):
            code.store(literal(FUEL), self._fuel)
            with code.only_if(code.either(self.has_failed(), code.call("interrupted", HEADER, kind=bool))):
                code.do("ret i64 1")
                code.begin(code.name("b"))

    def small(self, number: Num, bits: int = EXACT_BITS) -> Num:
        """An int, checked to be below 2 ** bits in size."""
        if number.bits <= bits or not self.checked:
            return number
        shifted = self.code.op("add", number, literal(2**bits - 1))
        self.fail_if(self.code.op("icmp ugt", shifted, literal(2 ** (bits + 1) - 2)))
        return replace(number, bits=bits)

    def certain(self, value: Value) -> Value:
        """`value`, checked not to be None."""
        if not isinstance(value, Maybe):
            return value
        if value.value is None:
            raise Unsupported("a variable is used before it has a value")
        self.fail_if(self.code.negate(value.present))
        return value.value

    def converted(self, number: Num, kind: Any) -> Num:
        """From bool to int, or from either to float."""
        if number.kind is kind:
            return number
        if number.known is not None:
            return literal(kind(number.known))
        if kind is float:
            return self.code.cast("uitofp" if number.kind is bool else "sitofp", number, float)
        return self.code.cast("zext", number, kind, 1)

    def mixed(self, value: Num | Mixed) -> Mixed:
        if isinstance(value, Mixed):
            return value
        if value.kind is float:
            return Mixed(value, FALSE)
        return Mixed(self.converted(self.small(value), float), TRUE)

    # Merging

    def fitted(self, value: Value, pattern: Value) -> list[Num]:
        """The numbers of `value` that fill the open places of `pattern`."""
        if value is None:
            return [
                Num(each.kind, "zeroinitializer", each.lanes, 0) for each in leaves(pattern) if not each.text
            ]
        value = as_symbol(value) if isinstance(pattern, Symbol) else value
        self.has_blurred |= is_truth(value) and isinstance(pattern, Num | Mixed) and not is_truth(pattern)
        match pattern:
            case Num(kind, "", lanes):
                return [self.code.wide(self.converted(value, kind), lanes)]
            case Mixed():
                value = self.mixed(value)
                pairs: Any = (value.number, pattern.number), (value.is_whole, pattern.is_whole)
            case Foreign():
                value = as_foreign(value)
                pairs = (value.number, pattern.number), (value.is_numpy, pattern.is_numpy)
            case OneOf(options):
                given = as_one_of(value).options  # type: ignore[union-attr]
                pairs = ((given.get(shape), each) for shape, each in options.items())
            case Maybe():
                value = as_maybe(value, pattern.unbound)
                pairs = (value.value, pattern.value), (value.present, pattern.present)
            case Tuple():
                pairs = zip(value.items, pattern.items, strict=True)
            case Symbol() | Row() | Part() | Span():
                pairs = zip(leaves(value), leaves(pattern), strict=True)
            case _:
                return []
        return [number for pair in pairs for number in self.fitted(*pair)]

    def filled(self, pattern: Value, numbers: Any) -> Value:
        supply = iter(numbers)

        def fill(place: Num) -> Num:
            return place if place.text else replace(next(supply), bits=place.bits)

        return mapped(pattern, fill)

    def choose(self, condition: Num, one: Value, other: Value) -> Value:
        if condition.known is not None:
            return one if condition.known else other
        pattern = joined(one, other)
        pairs = zip(self.fitted(one, pattern), self.fitted(other, pattern), strict=True)
        return self.filled(pattern, [self.code.select(condition, *pair) for pair in pairs])

    # Control

    def branch(
        self, condition: Num, then: Callable[[], Value], otherwise: Callable[[], Value] = lambda: None
    ) -> Value:
        if condition.known is not None:
            return then() if condition.known else otherwise()
        code, before, mask = self.code, self.variables, self.mask
        blocks = [code.name("b") for _ in range(3)]
        arms: list[tuple[Variables, list[Any], str]] = []
        if is_single := condition.lanes == 1:
            code.do(f"br {condition}, label %{blocks[0]}, label %{blocks[1]}")
        for block, write in zip(blocks, (then, otherwise), strict=False):
            self.variables = dict(before)
            if is_single:
                code.begin(block)
            else:
                self.mask = code.both(mask, code.negate(condition) if arms else condition)
            result = write()
            arms.append((self.variables | {RESULT: result}, code.gap(), code.block))
            if is_single:
                code.do(f"br label %{blocks[2]}")
        if is_single:
            code.begin(blocks[2])
        self.mask, self.variables = mask, arms[0][0] | arms[1][0]
        for key, *values in _differences(arms[0][0], arms[1][0]):
            if not is_single:
                self.variables[key] = self.choose(condition, *values)
                continue
            pattern, sides = joined(*values), []
            for value, (_, gap, _) in zip(values, arms, strict=True):
                with code.into(gap):
                    sides.append(self.fitted(value, pattern))
            merged = [self._phi(a, arms[0][2], b, arms[1][2]) for a, b in zip(*sides, strict=True)]
            self.variables[key] = self.filled(pattern, merged)
        return self.variables.pop(RESULT)

    def _phi(self, one: Num, block: str, other: Num, other_block: str) -> Num:
        text = f"phi {one.type} [{one.text}, %{block}], [{other.text}, %{other_block}]"
        return self.code.make(text, one.kind, one.lanes)

    def loop(self, goes_on: Callable[[Num], Num], body: Callable[[Num], None], burns: bool = True) -> None:
        """Both are given the turn's number. It is written again until its variables keep their kinds."""
        code, before, mark = self.code, self.variables, self.code.mark()
        patterns: Variables = {}
        for _ in range(12):
            entry, (top, inside, after) = code.block, (code.name("b") for _ in range(3))
            firsts = [ZERO, *self._carried(before, patterns)]
            code.do(f"br label %{top}")
            code.begin(top)
            phis, registers = code.gap(), [Num(each.kind, code.name(), each.lanes, 48) for each in firsts]
            supply = iter(registers[1:])
            start = before | {key: self.filled(pattern, supply) for key, pattern in patterns.items()}
            self.variables = dict(start)
            going = goes_on(turn := registers[0])
            code.do(f"br {code.any(code.both(self.mask, going))}, label %{inside}, label %{after}")
            code.begin(inside)
            if burns:
                self.burn(ONE)
            self.branch(going if going.lanes > 1 else TRUE, lambda turn=turn: body(turn))  # type: ignore[misc]
            wider = dict(patterns)
            for key, old, new in _differences(start, self.variables):
                wider[key] = mapped(joined(patterns.get(key, old), new), _counter)
            if wider == patterns:
                nexts = [code.op("add nsw", turn, ONE), *self._carried(self.variables, patterns)]
                for register, first, later in zip(registers, firsts, nexts, strict=True):
                    sources = f"[{first.text}, %{entry}], [{later.text}, %{code.block}]"
                    phis.append(f"{register.text} = phi {register.type} {sources}")
                code.do(f"br label %{top}")
                code.begin(after)
                self.variables = start
                return
            patterns = wider
            code.rewind(mark)
        raise Unsupported("a variable of this loop keeps changing its kind")

    def _carried(self, variables: Variables, patterns: Variables) -> list[Num]:
        return [
            each for key, pattern in patterns.items() for each in self.fitted(variables.get(key), pattern)
        ]


def _counter(number: Num) -> Num:
    is_counter = number.kind is int and not number.text and number.bits < COUNTER_BITS
    return replace(number, bits=COUNTER_BITS) if is_counter else number


def _differences(one: Variables, other: Variables) -> list[tuple[Any, Value, Value]]:
    found = []
    for key in one | other:
        if (a := one.get(key)) is not (b := other.get(key)):
            absent = None if key[1][0] == "#" else UNBOUND
            found.append((key, absent if a is None else a, absent if b is None else b))
    return found
