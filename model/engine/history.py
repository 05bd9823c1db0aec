"""The record of a run: one row of the world per step and, if wanted, some columns of every agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from itinerant.model.engine.driver import STEP, Records, record
from itinerant.model.engine.memory import Memory, allocate, free_memory, typed
from itinerant.model.engine.team import ALONE

FIRST_ROWS = 512
BLOCK_BYTES = 2**23  # the agents' history grows by blocks, so that it is never copied
ALWAYS_FITS = 2**27


class History:
    def __init__(self, memory: Memory, agent_columns: Sequence[str]) -> None:
        self.memory, self.agent_columns = memory, tuple(agent_columns)
        layout = memory.layout
        self._places = np.array(
            [list(layout.columns[layout.agent]).index(n) for n in agent_columns], np.int64
        )
        self._world = np.zeros((FIRST_ROWS, len(layout.columns[layout.world])), dtype=np.int64)
        self._agent_shape = (len(agent_columns), memory.count(layout.agent))
        self._agent_bytes = 8 * len(agent_columns) * self._agent_shape[1]
        self._blocks: list[np.ndarray] = []
        self._block_rows = min(max(BLOCK_BYTES // max(self._agent_bytes, 1), 1), FIRST_ROWS)
        self._capacity = 0  # the rows that can be written without growing
        self.rows = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_world": self._world[: self.rows], "_capacity": 0}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._world = self._world.copy()  # an unpickled array may be read-only
        self._blocks[-1:] = [block.copy() for block in self._blocks[-1:]]

    def until(self, step: int) -> "History":
        """A history that ends at `step` and can go on differently. It shares the blocks that are full."""
        past, blocks = object.__new__(History), self._blocks[: step // self._block_rows + 1]
        changes = {"rows": step + 1, "_world": self._world[: step + 1], "_blocks": blocks}
        past.__setstate__(self.__getstate__() | changes)
        return past

    def check_fits(self, steps: int) -> None:
        """Refuse at once if `steps` more steps would not fit in memory."""
        world_bytes = 3 * self._world.strides[0]  # while growing, there are two copies, one twice as long
        needed = steps * (self._agent_bytes + world_bytes)
        if needed > ALWAYS_FITS and needed > (free := free_memory()):
            remedy = f"Run at most {free // (self._agent_bytes + world_bytes):,} steps"
            if steps * world_bytes < free:
                remedy = "Set record_agents=False, or r" + remedy[1:]
            raise ValueError(
                f"The history of {steps:,} steps of {self._agent_shape[1]:,} agents needs "
                f"{needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB can be had. {remedy}."
            )

    def room(self) -> int:
        """How many rows can be written into `targets` from here on; at least one."""
        if self.rows >= self._capacity:
            if self.rows >= len(self._world):
                self._world = np.concatenate([self._world, allocate(*self._world.shape)])
            if self.rows >= len(self._blocks) * self._block_rows:
                self.check_fits(ALWAYS_FITS // max(self._agent_bytes, 2**14) + 1)
                self._blocks.append(allocate(self._block_rows, *self._agent_shape))
            self._capacity = min(len(self._world), len(self._blocks) * self._block_rows)
        return self._capacity - self.rows

    def targets(self) -> Records:
        memory, first = self.memory, (len(self._blocks) - 1) * self._block_rows
        return (
            memory.header,
            self._world,
            memory.tables[memory.layout.agent],
            self._places,
            self._blocks[-1],
            first,
        )

    def record(self) -> None:
        """Write the present step's row, or rewrite it."""
        self.rows = int(self.memory.header[STEP])
        self.room()
        record(ALONE, 0, self.targets())
        self.rows += 1

    def world(self, name: str) -> np.ndarray:
        """One of the world's attributes at steps 0, 1, 2, ..., as a read-only view."""
        column = self.memory.layout.columns[self.memory.layout.world][name]
        values = typed(self._world, column)[: self.rows, column.slot]
        values.flags.writeable = False
        return values

    def agents(self, name: str, step: int | None = None) -> np.ndarray:
        """One recorded attribute, as steps by agents, or at one `step`. A link reads as an agent's index."""
        if name not in self.agent_columns:
            raise ValueError(f"The agents' {name} was not recorded. That needs record_agents=True.")
        place, column = (
            self.agent_columns.index(name),
            self.memory.layout.columns[self.memory.layout.agent][name],
        )
        if step is None:
            cells = np.concatenate([block[:, place] for block in self._blocks])[: self.rows]
        else:
            cells = self._blocks[step // self._block_rows][step % self._block_rows, place].copy()
        return cells != 0 if column.kind is bool else typed(cells, column)
