"""Reads and writes of a model's memory, and a record of whose rows they touch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from itinerant.model.engine.compiler.arithmetic import Arithmetic
from itinerant.model.engine.compiler.assumptions import Assumptions
from itinerant.model.engine.compiler.code import ONE, ZERO, Num, literal
from itinerant.model.engine.compiler.flow import HEADER
from itinerant.model.engine.compiler.values import (
    NONE,
    Maybe,
    Mixed,
    Row,
    Span,
    Symbol,
    Value,
    as_symbol,
    described,
    plain,
)
from itinerant.model.engine.layout import Column, Layout
from itinerant.model.engine.names import AGENT, SHARED_CELLS, TIE, WORLD, ends
from itinerant.model.engine.source import Unsupported

INDEX_BITS = 40
FIXED = ", !invariant.load !0"


@dataclass(frozen=True)
class Access:
    table: str
    name: str
    writes: bool
    relation: str
    index: str


class Cells(Arithmetic):
    """With `runs` above 1, each cell holds that many models' values side by side, one in each lane."""

    def __init__(self, layout: Layout, fact: Callable[..., Any], assumptions: Assumptions) -> None:
        super().__init__()
        self.layout, self.fact, self.assumptions = layout, fact, assumptions
        self.runs: int = fact("runs")
        self.accesses: list[Access] = []
        self.regions: dict[str, int] = {}  # the number of each column's note that it overlaps no other
        self.origins: dict[str, str] = {}  # the parameter that a register holds
        self._constants: dict[tuple[int, Any], Num] = {}

    def row(self, table: str, index: Num, relation: str = "other", **more: Any) -> Row:
        return Row(table, index, self.layout.classes[table], relation, **more)

    @property
    def world(self) -> Row:
        return self.row(WORLD, ZERO)

    def in_header(self, slot: int) -> Num:
        return self.code.offset(HEADER, literal(slot if slot < SHARED_CELLS else slot * self.runs))

    def constant(self, slot: int, kind: Any, lanes: int = 1, bits: int = 64) -> Num:
        """A cell of the header that no pass changes."""
        if (slot, kind) not in self._constants:
            with self.code.into(self.code.entry):
                self._constants[slot, kind] = self.code.load(self.in_header(slot), kind, lanes, bits, FIXED)
        return self._constants[slot, kind]

    def count(self, table: str) -> Num:
        lanes = 1 if table == AGENT else self.runs
        return ONE if table == WORLD else self.constant(self.layout.counts[table], int, lanes, INDEX_BITS)

    def parameter(self, row: Row, name: str) -> Value:
        layout = self.layout
        if name not in layout.shared:
            return plain(self.fact("value", name))
        if row.table == AGENT and name in self.fact("varied"):
            return self._decoded(self._load(row, layout.personal[name], f"own {name}"), layout.personal[name])
        column = layout.shared[name]
        value = (
            self.constant(column.slot, float, self.runs)
            if column.kind is float
            else self.constant(column.slot, int)
        )
        self.origins[value.text] = name
        return self._decoded(value, column)

    def compare(self, name: str, left: Value, right: Value) -> Num:
        """Whether a parameter is on, or above some constant, is built in, so that unused code goes."""
        if (
            isinstance(left, Num)
            and isinstance(right, Num)
            and left.text in self.origins
            and right.known is not None
        ):
            return literal(self.fact("compares", self.origins[left.text], name, right.known))
        return super().compare(name, left, right)

    def read(self, row: Row, name: str) -> Value:
        column = self.layout.columns[row.table][name]
        if column.fixed and name == "owner" and row.owner:
            return row.owner
        if column.fixed and row.table == WORLD and column.kind is int:
            return self.constant(column.slot, int, 1 if column.slot < SHARED_CELLS else self.runs)
        return self._decoded(self._load(row, column, name), column)

    def _decoded(self, cell: Num, column: Column) -> Value:
        if column.target:
            cell = replace(cell, bits=INDEX_BITS)
            if column.fixed:
                return self.row(column.target, cell)
            index = self.code.call("llvm.smax", cell, ZERO, bits=INDEX_BITS)
            return Maybe(self.row(column.target, index), self.compare("ge", cell, ZERO), link=cell)
        if column.kind is bool:
            return self.compare("ne", cell, ZERO)
        if column.kind in (int, float):
            return replace(cell, bits=INDEX_BITS) if column.is_small else cell
        return Symbol(column.kind, cell)

    def encoded(self, value: Value, column: Column) -> Num:
        """As the attribute's setter does in Python."""
        code = self.code
        if column.target:
            if value == NONE:
                return literal(-1)
            if isinstance(value, Maybe) and value.link and value.value.table == column.target:
                return value.link
            if isinstance(value, Maybe):
                return code.select(value.present, self.encoded(value.value, column), literal(-1))
            if isinstance(value, Row) and value.table == column.target:
                return value.index
        elif column.kind is float:
            return self.real(value)
        elif column.kind in (int, bool):
            number = self.number(value)
            if isinstance(number, Mixed) or number.kind is float:
                real = self.real(number)
                self.fail_if(self.compare("ne", self.real(number := self.truncated(real)), real))
            if column.kind is bool and number.kind is not bool:
                self.fail_if(code.op("icmp ugt", number, ONE))
            return self.converted(number, int)
        elif isinstance(symbol := as_symbol(self.certain(value)), Symbol) and symbol.kind is column.kind:
            return symbol.code
        raise Unsupported(f"the attribute cannot hold {described(value)}")

    def _locate(self, row: Row, column: Column, name: str, writes: bool) -> tuple[Num, int, str]:
        """The address or, if they are scattered, the addresses; the lanes there; and the note for LLVM."""
        code = self.code
        self.accesses.append(Access(row.table, name, writes, row.relation, row.index.text))
        note = f", !tbaa !{self.regions.setdefault(f'{row.table} {name}', 2 * len(self.regions) + 3)}"
        if row.table == WORLD:
            return self.in_header(column.slot), 1 if column.slot < SHARED_CELLS else self.runs, note
        index = row.first or row.index
        if self.runs > 1:
            index = code.op("mul nsw", index, literal(self.runs))
            index = code.op("add nsw", index, code.places(self.runs)) if index.lanes > 1 else index
        return code.offset(self.constant(column.slot, object), index), max(row.index.lanes, self.runs), note

    def _load(self, row: Row, column: Column, name: str) -> Num:
        address, lanes, note = self._locate(row, column, name, False)
        cell = Num(float if column.kind is float else int, "zeroinitializer", lanes)
        if address.lanes == 1:  # tables are padded, so lanes beyond the last row can be read
            return self.code.load(address, cell.kind, lanes, note=note)
        arguments = f"{address.type} align 8 {address.text}, {self.code.wide(self.mask, lanes)}, {cell}"
        return self.code.make(f"call {cell.type} @llvm.masked.gather({arguments}){note}", cell.kind, lanes)

    def write(self, row: Row, name: str, value: Value) -> None:
        code, column = self.code, self.layout.columns[row.table][name]
        if column.fixed:
            raise Unsupported(f"{name} cannot be assigned to")
        cell = self.encoded(value, column)
        address, lanes, note = self._locate(row, column, name, True)
        if max(cell.lanes, self.mask.lanes) > lanes or lanes < self.runs:
            raise Unsupported("several rows write to one cell")
        cell, mask = code.wide(cell, lanes), code.wide(self.mask, lanes)
        if address.lanes == 1 and (self.mask.known or row.relation == "own" or self.runs > 1):
            # No other thread has any of these lanes, and a whole store can be read back sooner.
            old = cell if self.mask.known else code.load(address, cell.kind, lanes, note=note)
            code.store(code.select(self.mask, cell, old), address, note)
        else:
            how = "store" if address.lanes == 1 else "scatter"
            code.do(
                f"call void @llvm.masked.{how}({cell}, {address.type} align 8 {address.text}, {mask}){note}"
            )

    def span(self, row: Row, table: str) -> Span:
        if row.table == WORLD:
            if self.runs > 1 and table == TIE:
                raise Unsupported("the ties of runs side by side have gaps")
            return Span(table, ZERO, self.count(table))
        start, stop = (self.read(row, name) for name in ends(table))
        count = self.code.op("sub nsw", stop, start, INDEX_BITS)
        if self.runs > 1 and table == TIE and row.index.lanes == 1:  # ties start at the same row in every run
            start = self.code.make(f"extractelement {start}, i64 0", int, bits=INDEX_BITS)
        return Span(table, start, count, owner=row)

    def neighbours(self, row: Row) -> Span:
        if self.fact("unlisted"):
            return Span(
                AGENT, ZERO, self.code.op("sub nsw", self.count(AGENT), ONE, INDEX_BITS), but=row.index
            )
        return replace(self.span(row, TIE), through="neighbour")

    def item_of(self, span: Span, place: Num, valid: Num | None = None) -> Row:
        """Row 0, which even an empty table has, stands in where `place` is not `valid`."""
        code = self.code
        index = code.op("add nsw", span.start, place, INDEX_BITS)
        if span.but:
            index = code.op(
                "add nsw", index, self.converted(self.compare("ge", index, span.but), int), INDEX_BITS
            )
        index = code.select(valid, index, ZERO) if valid else index
        relation = "owned" if span.owner and span.owner.relation == "own" else "other"
        row = self.row(span.table, index, relation, owner=span.owner)
        return self.read(row, span.through) if span.through else row
