"""Writes one function in LLVM's text form. A number in it is a single one, or a vector of lanes."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from itinerant.model.engine.source import Unsupported

TYPES: dict[Any, str] = {bool: "i1", int: "i64", np.uint64: "i64", float: "double", object: "ptr"}
MOST_LINES = 200_000


@dataclass(slots=True)
class Num:
    """A bool, int or float of the running code, or an address (`object`)."""

    kind: Any
    text: str = ""  # a register or a literal; empty in a pattern, where it stands for any value
    lanes: int = 1
    bits: int = 64  # an int is known to be below 2 ** bits in size
    known: Any = field(default=None, compare=False)  # the value of a literal

    @property
    def type(self) -> str:
        return TYPES[self.kind] if self.lanes == 1 else f"<{self.lanes} x {TYPES[self.kind]}>"

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def literal(value: Any) -> Num:
    kind = type(value)
    if kind is float:
        return Num(float, "0x" + struct.pack(">d", value).hex(), known=value)
    return Num(kind, str(value).lower(), bits=int(value).bit_length(), known=value)


TRUE, FALSE, ZERO, ONE = literal(True), literal(False), literal(0), literal(1)


class Code:
    """`lines` may hold lists, into which more is written later."""

    def __init__(self) -> None:
        self.entry: list[Any] = []  # runs first, so what it defines can be used anywhere
        self.lines: list[Any] = []
        self.block = "body"
        self.count = 0

    def name(self, prefix: str = "%r") -> str:
        self.count += 1
        if self.count > MOST_LINES:
            raise Unsupported("it is too long once its calls and loops are written out")
        return f"{prefix}{self.count}"

    def do(self, text: str) -> None:
        self.lines.append(text)

    def make(self, text: str, kind: Any, lanes: int = 1, bits: int = 64) -> Num:
        self.lines.append(f"{(name := self.name())} = {text}")
        return Num(kind, name, lanes, 1 if kind is bool else bits)

    def begin(self, block: str) -> None:
        self.do(f"{block}:")
        self.block = block

    def gap(self) -> list[Any]:
        self.lines.append([])
        return self.lines[-1]

    @contextmanager
    def into(self, gap: list[Any]) -> Iterator[None]:
        lines, self.lines = self.lines, gap
        try:
            yield
        finally:
            self.lines = lines

    @contextmanager
    def only_if(self, condition: Num) -> Iterator[None]:
        """For code that defines nothing that is used afterwards."""
        inside, after = self.name("b"), self.name("b")
        self.do(f"br {condition}, label %{inside}, label %{after}")
        self.begin(inside)
        yield
        self.do(f"br label %{after}")
        self.begin(after)

    def mark(self) -> tuple[int, str]:
        return len(self.lines), self.block

    def rewind(self, mark: tuple[int, str]) -> None:
        del self.lines[mark[0] :]
        self.block = mark[1]

    def size_since(self, mark: tuple[int, str]) -> int:
        return len(self.lines) - mark[0]

    def text(self) -> str:
        return "\n".join(_flat([self.entry, "br label %body", "body:", self.lines]))

    # Instructions

    def wide(self, number: Num, lanes: int) -> Num:
        if number.lanes == lanes:
            return number
        if number.lanes != 1:
            raise Unsupported("it mixes vectors of two widths")
        shape = Num(number.kind, lanes=lanes)
        if number.known is not None:
            return Num(number.kind, f"splat ({number})", lanes, number.bits)
        first = self.make(f"insertelement {shape.type} poison, {number}, i64 0", number.kind, lanes)
        spread = f"shufflevector {first}, {shape.type} poison, <{lanes} x i32> zeroinitializer"
        return self.make(spread, number.kind, lanes, number.bits)

    def alike(self, *numbers: Num) -> list[Num]:
        lanes = max(number.lanes for number in numbers)
        return [self.wide(number, lanes) for number in numbers]

    def op(self, name: str, one: Num, other: Num, bits: int = 64) -> Num:
        if one.lanes != other.lanes:
            one, other = self.alike(one, other)
        return self.make(f"{name} {one}, {other.text}", bool if "cmp" in name else one.kind, one.lanes, bits)

    def cast(self, name: str, number: Num, kind: Any, bits: int = 64) -> Num:
        return self.make(f"{name} {number} to {Num(kind, lanes=number.lanes).type}", kind, number.lanes, bits)

    def call(self, name: str, *numbers: Num, kind: Any = None, bits: int = 64) -> Num:
        given = self.alike(*numbers)
        result = Num(kind or given[0].kind, lanes=given[0].lanes)
        text = f"call {result.type} @{name}({', '.join(map(str, given))})"
        return self.make(text, result.kind, result.lanes, bits)

    def select(self, condition: Num, one: Num, other: Num) -> Num:
        if condition.known is not None or one == other:
            return other if condition.known is False else one
        condition, one, other = self.alike(condition, one, other)
        return self.make(
            f"select {condition}, {one}, {other}", one.kind, one.lanes, max(one.bits, other.bits)
        )

    def both(self, one: Num, other: Num) -> Num:
        if one.known is not None:
            return other if one.known else FALSE
        return self.op("and", one, other) if other.known is None else self.both(other, one)

    def either(self, one: Num, other: Num) -> Num:
        if one.known is not None:
            return TRUE if one.known else other
        return self.op("or", one, other) if other.known is None else self.either(other, one)

    def negate(self, truth: Num) -> Num:
        return self.op("xor", truth, TRUE) if truth.known is None else literal(not truth.known)

    def any(self, truth: Num) -> Num:
        return truth if truth.lanes == 1 else self.make(f"call i1 @llvm.vector.reduce.or({truth})", bool)

    def places(self, lanes: int) -> Num:
        """0, 1, 2, ..., one in each lane."""
        return Num(int, f"<{', '.join(f'i64 {lane}' for lane in range(lanes))}>", lanes, 8)

    def offset(self, address: Num, cells: Num) -> Num:
        return self.make(f"getelementptr i64, {address}, {cells}", object, cells.lanes)

    def variable(self, first: Num) -> Num:
        """The address of a cell on the stack."""
        with self.into(self.entry):
            address = self.make(f"alloca {first.type}", object)
            self.store(first, address)
        return address

    def load(self, address: Num, kind: Any, lanes: int = 1, bits: int = 64, note: str = "") -> Num:
        return self.make(f"load {Num(kind, lanes=lanes).type}, {address}, align 8{note}", kind, lanes, bits)

    def store(self, number: Num, address: Num, note: str = "") -> None:
        self.do(f"store {number}, {address}, align 8{note}")


def _flat(lines: list[Any]) -> Iterator[str]:
    for line in lines:
        if type(line) is str:
            yield line
        else:
            yield from _flat(line)
