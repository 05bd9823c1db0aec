"""Turns one pass into one function of (header, start, stop, scratch), which returns 1 if a check has failed.

If no row touches what another writes, their order cannot matter. The pass is then split into stages,
one for each method that it only calls, and a stage takes a vector of rows at a time where that pays.
Otherwise the rows go one by one, in Python's order.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from itinerant.model.engine.compiler.assumptions import Assumptions
from itinerant.model.engine.compiler.cells import INDEX_BITS
from itinerant.model.engine.compiler.code import ONE, TRUE, ZERO, Num, literal
from itinerant.model.engine.compiler.lists import FIRST_FREE, Again
from itinerant.model.engine.compiler.machine import module
from itinerant.model.engine.compiler.sequences import LANES, REUSED
from itinerant.model.engine.compiler.stages import Stage, Stages
from itinerant.model.engine.compiler.values import Row, Span, Value
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.names import AGENT, BLOCK, ORDER, TIE, WORLD
from itinerant.model.engine.passes import Pass
from itinerant.model.engine.source import Unsupported

START, STOP = Num(int, "%start", bits=INDEX_BITS), Num(int, "%stop", bits=INDEX_BITS)
WIDE = 32  # lanes for many rows: several vectors hide each other's latency


@dataclass
class Translation:
    text: str
    written: list[tuple[str, str]]  # table and column
    is_independent: bool
    uses_lists: bool
    unshadowed: dict[tuple[str, bool], set[str]]


def translate(
    layout: Layout, each: Pass, classes: tuple[type, ...], fact: Callable[..., Any], assumptions: Assumptions
) -> Translation:
    """For the rows of these `classes`. Raises Unsupported."""
    items: dict[Any, Value] = {}
    in_order, widens = each.table == WORLD or fact("runs") > 1, True
    for _ in range(40):
        writer = Writer(layout, fact, assumptions)
        writer.begin(items, widens)
        try:
            writer.write_pass(each, classes, in_order)
        except Again:
            continue
        except RecursionError:
            raise Unsupported("it is nested too deeply") from None
        except Unsupported as reason:
            if str(reason) != REUSED or not widens:
                raise
            widens = False
            continue
        written = dict.fromkeys((access.table, access.name) for access in writer.accesses if access.writes)
        if in_order or all(
            access.relation != "other" for access in writer.accesses if (access.table, access.name) in written
        ):
            return Translation(
                writer.module(), list(written), not in_order, writer.lists_made > 0, writer.unshadowed
            )
        in_order = True
    raise Unsupported("a list keeps changing its kind")


class Writer(Stages):
    def module(self) -> str:
        return module(self.code.text(), self.layout.size * self.runs, list(self.regions.values()), self.loops)

    def write_pass(self, each: Pass, classes: tuple[type, ...], in_order: bool) -> None:
        self.unshadowed, self.loops = defaultdict(set), set()
        methods: dict[str | None, list[type]] = defaultdict(list)
        for cls in classes:
            methods[each.method_of(self.assumptions.attribute(cls, "step"))].append(cls)
        if each.is_turn:
            self.unshadowed[AGENT, True].add("step")
        if each.owner == WORLD:
            stages = [
                Stage(
                    classes,
                    lambda writer, row: writer.send(writer.world, each.name, *[row] * (row.table != WORLD)),
                )
            ]
        else:
            stages = [
                stage
                for name, some in methods.items()
                if name
                for stage in self.stages_of(tuple(some), name, None, in_order)
            ]
        if each.table == WORLD:
            stages[0].body(self, self.world)
        elif in_order:
            self._rows(each.table, classes, stages, START, STOP, 1)
        else:
            self._stage_by_stage(each.table, classes, stages)
        if self.has_blurred and self.if_blurred:
            raise Unsupported(self.if_blurred[0])
        self.finish()

    def _stage_by_stage(self, table: str, classes: tuple[type, ...], stages: list[Stage]) -> None:
        """Many rows go in blocks, which stay in the processor's cache from one stage to the next."""

        def take(start: Num, stop: Num) -> None:
            for stage in stages:
                self._best_way(table, classes, stage, start, stop)

        def block(turn: Num) -> None:
            start = self.code.op("add nsw", START, self.code.op("mul nsw", turn, literal(BLOCK)))
            take(start, self.code.call("llvm.smin", self.code.op("add nsw", start, literal(BLOCK)), STOP))

        if self.fact("large"):
            self.loop(lambda turn: self._is_before(START, turn, BLOCK, STOP), block, burns=False)
        else:
            take(START, STOP)

    def _is_before(self, start: Num, turn: Num, stride: int, stop: Num) -> Num:
        return self.compare(
            "lt", self.code.op("add nsw", start, self.code.op("mul nsw", turn, literal(stride))), stop
        )

    def _best_way(self, table: str, classes: tuple[type, ...], stage: Stage, start: Num, stop: Num) -> None:
        if stage.is_by_tie and self._by_tie(classes, stage, start, stop):
            return
        mark, seen, variables, self.in_spans = self.code.mark(), len(self.accesses), self.variables, 0
        try:
            self._rows(table, classes, [stage], start, stop, WIDE if self.fact("large") else LANES)
            if self.code.size_since(mark) > 3 * self.in_spans:  # lanes wait for the longest span among them
                return
        except Unsupported:
            pass
        self.code.rewind(mark)
        del self.accesses[seen:]
        self.variables, self.mask, self.copies = variables, TRUE, 1
        by_degree = table == AGENT and self.in_spans > 0 and self.fact("large")
        self._rows(table, classes, [stage], start, stop, 1, by_degree)

    def _by_tie(self, classes: tuple[type, ...], stage: Stage, start: Num, stop: Num) -> bool:
        """Go through the ties of all these agents at once, which fills the vectors."""
        first, last = (
            self.span(self.row(AGENT, index, "own"), TIE) for index in (start, self.code.op("sub", stop, ONE))
        )
        count = self.code.op("sub", self.code.op("add", last.start, last.count), first.start, INDEX_BITS)

        def take(tie: Row) -> None:
            owner = Row(AGENT, self.read(tie, "owner").index, stage.classes, "own")
            self.only_tie = replace(tie, relation="owned", owner=owner)
            self.branch(
                self.of_classes(replace(owner, classes=classes), stage.classes),
                lambda: stage.body(self, owner),
            )

        try:
            return self.each_at_once(
                Span(TIE, first.start, count), take, WIDE if self.fact("large") else LANES
            )
        finally:
            self.only_tie = None

    def _rows(
        self,
        table: str,
        classes: tuple[type, ...],
        stages: list[Stage],
        start: Num,
        stop: Num,
        lanes: int,
        by_degree: bool = False,
    ) -> None:
        code = self.code
        if by_degree:  # the processor foresees a loop's end if agents with as many ties follow each other
            is_last = self.compare("eq", stop, self.count(table))
            is_whole = code.either(self.compare("eq", code.op("sub", stop, start), literal(BLOCK)), is_last)
            is_block = code.both(
                self.compare("eq", code.op("and", start, literal(BLOCK - 1)), ZERO), is_whole
            )

        def take(turn: Num) -> None:
            first = code.op("add nsw", start, code.op("mul nsw", turn, literal(lanes)), INDEX_BITS)
            if by_degree:
                first = code.select(is_block, self.read(self.row(table, first), ORDER), first)
            row = Row(table, first, classes, "own")
            if lanes > 1:
                row.first, row.index = first, code.op("add nsw", first, code.places(lanes), INDEX_BITS)
            self.mask = self._present(row, stop)
            code.store(literal(FIRST_FREE), self.free)
            for stage in stages:
                some = Row(table, row.index, stage.classes, "own", row.first)
                self.branch(self.of_classes(row, stage.classes), partial(stage.body, self, some))
            self.mask = TRUE

        self.loop(lambda turn: self._is_before(start, turn, lanes, stop), take, burns=False)

    def _present(self, row: Row, stop: Num) -> Num:
        """The lanes in which the row exists."""
        if self.runs == 1 or row.table == AGENT:
            return self.compare("lt", row.index, stop) if row.first else TRUE
        if row.table == TIE:
            return self.compare("ne", self.read(row, "owner").index, self.read(row, "neighbour").index)
        return self.compare("lt", row.index, self.count(row.table))
