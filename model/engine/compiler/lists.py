"""A function's own lists. Their items lie in scratch memory, and all of one list's fit one pattern."""

from dataclasses import replace
from typing import Any

from itinerant.model.engine.compiler.cells import Cells
from itinerant.model.engine.compiler.code import ONE, ZERO, Num, literal
from itinerant.model.engine.compiler.flow import SCRATCH
from itinerant.model.engine.compiler.patterns import joined, leaves, mapped, opened
from itinerant.model.engine.compiler.values import NONE, Const, Growing, Row, Unusable, Value, described
from itinerant.model.engine.source import Unsupported

SCRATCH_SIZE, FIRST_FREE = 1, 2  # cells of the scratch memory


class Again(Exception):
    """A list has turned out to hold more kinds of item than the code so far allows for."""


class Lists(Cells):
    def begin_lists(self, items: dict[Any, Value]) -> None:
        """`items` has the pattern of each list's items, and outlasts an attempt."""
        self.items, self.lists_made = items, 0
        self.free = self.code.variable(literal(FIRST_FREE))

    def new_list(self, site: Any, kind: type = list) -> Growing:
        self.require_single()
        self.lists_made += 1
        made = Growing(
            site, self.code.variable(ZERO), self.code.variable(ZERO), self.code.variable(ZERO), kind
        )
        for address, first in ((made.start, literal(FIRST_FREE)), (made.count, ZERO), (made.room, ZERO)):
            self.code.store(first, address)
        return made

    def require_single(self, *values: Value) -> None:
        if (
            max(self.runs, self.mask.lanes, *(number.lanes for value in values for number in leaves(value)))
            > 1
        ):
            raise Unsupported("a list is made for one row at a time")

    def cells_of(self, growing: Growing, place: Num, pattern: Value) -> list[tuple[Num, Num]]:
        code, numbers = self.code, leaves(pattern)
        first = code.op("add", code.load(growing.start, int), code.op("mul", place, literal(len(numbers))))
        return [
            (code.offset(SCRATCH, code.op("add", first, literal(part))), each)
            for part, each in enumerate(numbers)
        ]

    def pattern_for(self, growing: Growing, item: Value) -> Value:
        self.require_single(item)
        old = self.items.get(growing.site)
        new = opened(joined(old, opened(item, constants=True)) if old else item, constants=True)
        new = mapped(
            new,
            lambda each: replace(each, bits=64) if each.kind is int and not isinstance(new, Row) else each,
        )
        if not leaves(new) or any(isinstance(each, Unusable | Const) for each in getattr(new, "items", ())):
            raise Unsupported(f"a list holds {described(item)}, or items of several kinds")
        self.items[growing.site] = new
        if new != old and (old is not None or self.items.get((growing.site, "read"))):
            raise Again
        return new

    def changeable(self, value: Value) -> Growing:
        if not (isinstance(value, Growing) and value.kind is list):
            raise Unsupported("only a list that the function has made itself can be changed")
        return value

    def get(self, growing: Growing, place: Num, valid: Num) -> Value:
        """None if nothing is ever put into the list."""
        self.require_single(place)
        self.items[growing.site, "read"], code = True, self.code
        if (pattern := self.items.get(growing.site)) is None:
            return None
        cells = self.cells_of(growing, code.select(valid, place, ZERO), pattern)
        numbers = [code.load(cell, each.kind) for cell, each in cells]
        return self.filled(pattern, [code.select(valid, n, Num(n.kind, "zeroinitializer")) for n in numbers])

    def put(self, growing: Growing, place: Num, item: Value, pattern: Value) -> None:
        for (cell, _), number in zip(
            self.cells_of(growing, place, pattern), self.fitted(item, pattern), strict=True
        ):
            self.code.store(number, cell)

    def append(self, growing: Growing, item: Value) -> Value:
        code, pattern = self.code, self.pattern_for(growing, item)
        width, count = literal(len(leaves(pattern))), code.load(growing.count, int)
        with code.only_if(self.compare("eq", count, code.load(growing.room, int))):
            room = code.op("add", code.op("mul", count, literal(2)), literal(16))
            start = code.load(self.free, int)
            end = code.op("add", start, code.op("mul", room, width))
            with code.only_if(
                self.compare("gt", end, code.load(code.offset(SCRATCH, literal(SCRATCH_SIZE)), int))
            ):
                code.do("ret i64 1")
                code.begin(code.name("b"))
            size = code.op("mul", code.op("mul", count, width), literal(8))
            old = code.offset(SCRATCH, code.load(growing.start, int))
            code.do(f"call void @llvm.memmove({code.offset(SCRATCH, start)}, {old}, {size}, i1 false)")
            for number, address in ((start, growing.start), (room, growing.room), (end, self.free)):
                code.store(number, address)
        self.put(growing, count, item, pattern)
        code.store(code.op("add", count, ONE), growing.count)
        return NONE
