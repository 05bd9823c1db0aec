"""The memory of many small runs side by side: each cell holds a value for each, in a vector's lanes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from itinerant.agents.machinery.native import native
from itinerant.model.engine.allocation import allocate
from itinerant.model.engine.compiler.flow import FUEL
from itinerant.model.engine.driver import DONE, run_calls, run_steps, without_lock
from itinerant.model.engine.memory import Memory, typed
from itinerant.model.engine.names import AGENT, BOND, HALT_CELL, SHARED_CELLS, STEP_CELL, TIE, WORLD, ends
from itinerant.model.engine.passes import Pass
from itinerant.model.engine.program import Program, program
from itinerant.model.engine.team import ALONE, run_together

RUNS = 32  # in one block
MOST_AGENTS = 128
TABLES = {AGENT, TIE, BOND}


def lane_program(memory: Memory, passes: tuple[Pass, ...]) -> Program | None:
    """For runs like this one, or None unless all of it can be compiled so."""

    def fact(kind: str, *more: Any) -> Any:
        return RUNS if kind == "runs" else False if kind == "large" else memory.fact(kind, *more)

    if memory.count(AGENT) > MOST_AGENTS or not memory.cells.keys() <= TABLES:
        return None
    found = program(memory.layout, passes, fact)
    is_whole = all(each.classes == memory.layout.classes[each.source.table] for each in found.passes)
    return found if is_whole else None


class Lanes:
    """Runs with the layout and the number of agents of `like`. Each agent has `room` rows for its ties."""

    def __init__(self, like: Memory, room: int, blocks: int = 1) -> None:
        self.layout, self.room, self.size = like.layout, room, like.count(AGENT)
        self.counts = {AGENT: self.size, TIE: self.size * room, BOND: self.size * room // 2, WORLD: 1}
        self.header = allocate(blocks, self.layout.size, RUNS)
        self.cells = {
            name: allocate(blocks, len(cells), self.counts[name] + 2, RUNS)
            for name, cells in like.cells.items()
        }
        self.own = {name: allocate(blocks, self.size + 2, RUNS) for name in like.own}
        self.scratch = np.array([[FUEL, 0]], dtype=np.int64)
        self.values = np.array(
            [
                each.slot
                for each in (*self.layout.columns[WORLD].values(), *self.layout.shared.values())
                if each.slot >= SHARED_CELLS
            ]
        )
        self.point()

    def point(self) -> None:
        """Tell each block's header where its columns are."""
        for block, header in enumerate(self.header):
            for name, cells in self.cells.items():
                offsets = cells.strides[1] * np.arange(cells.shape[1])
                header[self.layout.slots[name], 0] = cells[block].ctypes.data + offsets
            for name, values in self.own.items():
                header[self.layout.personal[name].slot, 0] = values[block].ctypes.data
            header[self.layout.counts[AGENT]] = self.size

    def raw(self, table: str, name: str) -> np.ndarray:
        """Blocks by rows by lanes; for the world, blocks by lanes."""
        column = self.layout.columns[table][name]
        return typed(
            self.header[:, column.slot]
            if table == WORLD
            else self.cells[table][:, column.place, : self.counts[table]],
            column,
        )

    def _tie_rows(self, memory: Memory) -> np.ndarray:
        """Where each of one run's ties lies here."""
        start, stop = memory.spans(TIE)
        return np.arange(memory.count(TIE)) + np.repeat(
            np.arange(self.size) * self.room - start, stop - start
        )

    def load(self, memory: Memory, run: int | None = None) -> None:
        """Copy a model into one run's place, or into all."""
        block = lane = slice(None)
        if run is not None:
            block, lane = (slice(place, place + 1) for place in divmod(run, RUNS))
        self.header[block, self.values, lane] = memory.header[self.values, None]
        self.header[block, 0, STEP_CELL] = memory.header[STEP_CELL]
        for name, cells in self.cells.items():
            count = self.header[block, self.layout.counts[name], lane] = memory.count(name)
            cells[block, :, :, lane] = 0
            rows = self._tie_rows(memory) if name == TIE else slice(count)
            cells[block, :, rows, lane] = memory.cells[name][:, :count, None]
        start, stop = (self.raw(AGENT, name)[block, :, lane] for name in ends(TIE))
        shift = np.arange(self.size)[:, None] * self.room - start
        start += shift
        stop += shift
        for name, values in self.own.items():
            values[block, : self.size, lane] = memory.own[name].view(np.int64)[: self.size, None]

    def store(self, memory: Memory, run: int) -> None:
        """Copy one run's state back into the model that it came from."""
        (block, lane), spans = divmod(run, RUNS), np.array(memory.spans(TIE))
        memory.header[self.values] = self.header[block, self.values, lane]
        memory.header[STEP_CELL] = self.header[block, 0, STEP_CELL]
        rows = self._tie_rows(memory)
        for name, cells in self.cells.items():
            count = memory.count(name)
            memory.cells[name][:, :count] = cells[block, :, :, lane][:, rows if name == TIE else slice(count)]
        for name, values in zip(ends(TIE), spans, strict=True):
            memory.raw(AGENT, name)[:] = values

    def calls(self, found: Program) -> np.ndarray:
        rows = [
            (each.kernel.address, 0, self.counts[each.source.table], 0)
            for each in found.passes
            if each.kernel
        ]
        return np.array(rows, dtype=np.int64).reshape(-1, 4)

    def run(self, calls: np.ndarray, is_step: bool = False) -> bool:
        """Take some passes once in every block. False if a check failed; the state then means nothing."""
        headers = self.header.reshape(len(self.header), -1)
        if (halted := _run_blocks(ALONE, self.scratch, headers, calls, is_step)) != DONE:
            run_together(1, headers[halted], lambda *_: DONE)  # which raises what a signal has left there
        return halted == DONE

    def take_steps(
        self, calls: np.ndarray, steps: int, recorded: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """For a single block. Returns the world's and the agents' histories by lane, from this step on."""
        layout, header = self.layout, self.header.reshape(-1)
        first = header.item(STEP_CELL)
        slots = (layout.recorded_slots[:, None] * RUNS + np.arange(RUNS)).ravel()
        places = np.array([layout.columns[AGENT][name].place for name in recorded], dtype=np.int64)
        world = np.empty((first + steps + 1, len(slots)), dtype=np.int64)
        agents = np.empty((steps + 1, len(places), self.size * RUNS), dtype=np.int64)
        table = self.cells[AGENT][0].reshape(self.cells[AGENT].shape[1], -1)
        world[first] = header[slots]
        records = header, world, slots, table, places, agents, first
        run_together(1, header, run_steps, self.scratch, steps, calls, records)
        if header[HALT_CELL]:
            return None
        by_lane = agents.reshape(steps + 1, len(places), self.size, RUNS)
        return world[first:].reshape(steps + 1, -1, RUNS), by_lane

    def resample(
        self, sources: np.ndarray, places: Mapping[str, np.ndarray], agent: int | None = None
    ) -> None:
        """Give each run these columns, and the personal parameters, of the run that `sources` names for it.

        With `agent`, only that agent's row and its ties are given.
        """
        rows = {table: (0, count) for table, count in self.counts.items()}
        if agent is not None:
            rows = {AGENT: (agent, agent + 1), TIE: (agent * self.room, (agent + 1) * self.room)}
        for table in rows.keys() & places.keys():
            cells = self.header[:, :, None] if table == WORLD else self.cells[table]
            _gather(cells, places[table], *rows[table], sources)
        for values in self.own.values():
            _gather(values[:, None], np.zeros(1, np.int64), *rows[AGENT], sources)


@without_lock
def _run_blocks(
    team: np.ndarray, scratch: np.ndarray, headers: np.ndarray, calls: np.ndarray, is_step: bool
) -> int:
    """Returns the block that halted, or DONE."""
    for block in range(len(headers)):
        headers[block, STEP_CELL] += is_step
        if run_calls(team, 0, scratch, headers[block], calls) != DONE:
            return block
    return DONE


@native
def _gather(cells: np.ndarray, columns: np.ndarray, first: int, stop: int, sources: np.ndarray) -> None:
    """`cells` is blocks by columns by rows by lanes. Runs that are their own source cost nothing."""
    _, width, rows, _ = cells.shape
    moved = np.flatnonzero(sources != np.arange(len(sources)))
    targets = (moved // RUNS * width * rows * RUNS + moved % RUNS).astype(np.uint64)
    origins = (sources[moved] // RUNS * width * rows * RUNS + sources[moved] % RUNS).astype(np.uint64)
    flat, held = cells.reshape(cells.size), np.empty(len(moved), np.int64)
    for column in columns:
        for row in range(first, stop):
            line = flat[(column * rows + row) * RUNS :]
            for place in range(len(moved)):
                held[place] = line[origins[place]]
            for place in range(len(moved)):
                line[targets[place]] = held[place]
