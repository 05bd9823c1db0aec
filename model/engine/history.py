"""The record of a run: one row of the world per step and, if wanted, some columns of every agent."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from itinerant.model.engine.allocation import allocate, free_memory
from itinerant.model.engine.driver import Records, record
from itinerant.model.engine.layout import Column
from itinerant.model.engine.memory import Memory, decoded
from itinerant.model.engine.names import AGENT, STEP_CELL, WORLD
from itinerant.model.engine.team import ALONE

FIRST_ROWS = 512
BLOCK_BYTES = 2**23  # the agents' history grows by blocks, so that it is never copied
ALWAYS_FITS = 2**27


@dataclass(frozen=True, eq=False)
class Roster:
    """Who is present, and what is recorded of them."""

    nodes: Sequence[Hashable]
    ids: np.ndarray
    columns: dict[str, Column]
    lacking: dict[str, np.ndarray]  # for a column that only some classes have, the agents without it

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Block(NamedTuple):
    first: int  # the step of its first row
    cells: np.ndarray  # steps by columns by agents
    roster: Roster


class History:
    """What a run has recorded, as `model.history`. Row 0 is the initial state."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._world = np.zeros((FIRST_ROWS, len(memory.layout.recorded)), dtype=np.int64)
        self._blocks: list[Block] = []
        self._targets: Records | None = None
        self._capacity = 0  # the rows that can be written without growing
        self.rows = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_world": self._world[: self.rows], "_capacity": 0, "_targets": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._world = self._world.copy()  # an unpickled array may be read-only
        self._blocks[-1:] = [block._replace(cells=block.cells.copy()) for block in self._blocks[-1:]]

    def until(self, step: int) -> "History":
        """A history that ends at `step` and can go on differently. It shares the blocks that are full."""
        past, blocks = object.__new__(History), self._blocks[: self._block_of(step) + 1]
        changes = {"rows": step + 1, "_world": self._world[: step + 1], "_blocks": blocks}
        past.__setstate__(self.__getstate__() | changes)
        return past

    def _block_of(self, step: int) -> int:
        return bisect_right(self._blocks, step, key=lambda block: block.first) - 1

    # Writing

    @property
    def _agent_bytes(self) -> int:
        return 8 * len(self.memory.roster.columns) * len(self.memory.roster.ids)

    def check_fits(self, steps: int) -> None:
        """Refuse at once if `steps` more steps would not fit in memory."""
        world_bytes = 3 * self._world.strides[0]  # while growing, there are two copies, one twice as long
        needed = steps * (self._agent_bytes + world_bytes)
        if needed > ALWAYS_FITS and needed > (free := free_memory()):
            remedy = f"Run at most {free // (self._agent_bytes + world_bytes):,} steps"
            if steps * world_bytes < free:
                remedy = "Set record_agents=False, or r" + remedy[1:]
            raise ValueError(
                f"The history of {steps:,} steps of {self.memory.count(AGENT):,} agents needs "
                f"{needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB can be had. {remedy}."
            )

    def renew(self) -> None:
        """The agents' table has been replaced."""
        self._capacity = 0

    def room(self) -> int:
        """How many rows can be written into `targets` from here on; at least one."""
        if self.rows >= self._capacity:
            if self.rows >= len(self._world):
                self._world = np.concatenate([self._world, allocate(*self._world.shape)])
            memory, block = self.memory, self._last_block()
            places = np.array(
                [memory.layout.columns[AGENT][name].place for name in block.roster.columns], np.int64
            )
            slots = memory.layout.recorded_slots
            self._targets = (
                memory.header,
                self._world,
                slots,
                memory.cells[AGENT],
                places,
                block.cells,
                block.first,
            )
            self._capacity = min(len(self._world), block.first + len(block.cells))
        return self._capacity - self.rows

    def _last_block(self) -> Block:
        roster, rows = self.memory.roster, FIRST_ROWS
        del self._blocks[self._block_of(self.rows) + 1 :]
        if self._blocks:
            last = self._blocks[-1]
            is_same = last.roster is roster or not roster.columns
            is_same = is_same or (
                list(roster.columns) == list(last.roster.columns)
                and np.array_equal(roster.ids, last.roster.ids)
            )
            if is_same and self.rows < last.first + len(last.cells):
                return last
            rows = min(2 * len(last.cells), FIRST_ROWS) if is_same else 1  # members may change at every step
            self._blocks[-1:] = [last] * (last.first < self.rows)
            if len(self._blocks) % 16 == 0 or self._agent_bytes > BLOCK_BYTES // FIRST_ROWS:
                self.check_fits(ALWAYS_FITS // max(self._agent_bytes, 2**14) + 1)
        rows = min(max(BLOCK_BYTES // max(self._agent_bytes, 1), 1), rows)
        self._blocks.append(Block(self.rows, allocate(rows, len(roster.columns), len(roster.ids)), roster))
        return self._blocks[-1]

    def targets(self) -> Records:
        """Call `room` first."""
        assert self._targets
        return self._targets

    def record(self) -> None:
        """Write the present step's row, or rewrite it."""
        step = self.memory.header.item(STEP_CELL)
        self.rows, self._capacity = step, self._capacity * (step == self.rows)
        self.room()
        record(ALONE, 0, self.targets())
        self.rows += 1

    def extend(self, world: np.ndarray, agents: np.ndarray) -> None:
        """Add rows that were recorded elsewhere."""
        while len(world):
            count = min(self.room(), len(world))
            first, cells, _ = self._blocks[-1]
            self._world[self.rows : self.rows + count] = world[:count]
            if cells.size:
                cells[self.rows - first : self.rows - first + count] = agents[:count]
            world, agents, self.rows = world[count:], agents[count:], self.rows + count

    def show(self, world: np.ndarray) -> None:
        """Stand for another run's history of the world, only to be read."""
        self._world, self.rows = world, len(world)

    # Reading

    def world(self, name: str) -> np.ndarray:
        """The world's attribute `name` at steps 0, 1, 2, ..., as a read-only view."""
        layout = self.memory.layout
        if name not in layout.recorded:
            raise ValueError(f"The model has no column {name!r}. It has {', '.join(layout.public(WORLD))}.")
        values = decoded(self._world[: self.rows, layout.recorded[name]], layout.columns[WORLD][name])
        values.flags.writeable = False
        return values

    @property
    def agent_columns(self) -> tuple[str, ...]:
        return tuple(self.memory.roster.columns)

    def parts(self, step: int | None = None) -> Iterator[Block]:
        """The agents' history, or one step of it, in pieces in each of which the same are present."""
        if step is not None:
            if not 0 <= step < self.rows:
                raise ValueError(f"step must be from 0 to {self.rows - 1}, not {step}.")
            first, cells, roster = self._blocks[self._block_of(step)]
            yield Block(step, cells[step - first : step - first + 1], roster)
            return
        ends = [*(block.first for block in self._blocks[1:]), self.rows]
        for (first, cells, roster), end in zip(self._blocks, ends, strict=True):
            if (count := min(end, self.rows) - first) > 0:
                yield Block(first, cells[:count], roster)

    @property
    def nodes(self) -> list[Hashable]:
        """The node of each agent who was ever recorded: one for each column that `agents` gives."""
        found: dict[int, Hashable] = {}
        for roster in dict.fromkeys(part.roster for part in self.parts()):
            found |= zip(roster.ids.tolist(), roster.nodes, strict=True)
        return [found[number] for number in sorted(found)]

    def agents(self, name: str, step: int | None = None) -> np.ndarray:
        """The recorded attribute `name`, as steps by agents, or of those present at one `step`.

        A link reads as its agent's place in that. NaN stands for an agent who is absent or lacks it.
        """
        if name not in (recorded := self.agent_columns):
            remedy = (
                f"What is recorded: {', '.join(recorded)}." if recorded else "That needs record_agents=True."
            )
            raise ValueError(f"The agents' {name} was not recorded. {remedy}")
        parts = list(self.parts(step))
        rosters = list(dict.fromkeys(part.roster for part in parts))
        if len(rosters) == 1:
            found = np.concatenate([values_of(part, name) for part in parts])
            return found if step is None else found[0]
        everyone = np.unique(np.concatenate([roster.ids for roster in rosters]))
        column = self.memory.roster.columns[name]
        found = np.full(
            (self.rows, len(everyone)), np.nan, float if column.kind in (int, float, bool) else object
        )
        for part in parts:
            places, values = np.searchsorted(everyone, part.roster.ids), values_of(part, name)
            if column.target:
                values = np.where(values >= 0, places[np.nan_to_num(values).astype(int)], values)
            found[part.first : part.first + len(values), places] = values
        return found


def values_of(part: Block, name: str) -> np.ndarray:
    """Steps by agents."""
    roster = part.roster
    if name not in roster.columns:
        return np.full((len(part.cells), len(roster.ids)), np.nan)
    values = decoded(part.cells[:, list(roster.columns).index(name)], roster.columns[name])
    return np.where(roster.lacking[name], np.nan, values) if name in roster.lacking else values
