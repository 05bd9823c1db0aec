"""The compiled loop over steps. It calls the passes by address, so that each is compiled and cached alone."""

import numpy as np

from itinerant.model.engine.layout import World
from itinerant.model.engine.native import native
from itinerant.model.engine.team import SIZE, call_address, meet

STEP, HALT = (list(World.__annotations__).index(name) for name in ("step", "halt"))
RAISED = -1  # in `halt`: the pass raised an exception
DONE = -1

# The header; the world's history; the agents' table and its recorded columns; and a block of their history,
# with the step of its first row.
type Records = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]


@native
def run_calls(team: np.ndarray, member: int, header: np.ndarray, calls: np.ndarray) -> int:
    """Do this member's share of `calls`: rows of (address, start, stop). Returns one that halted, or DONE."""
    for place in range(len(calls)):
        start, stop = calls[place, 1], calls[place, 2]
        if team[SIZE] > 1:
            count = stop - start
            start, stop = start + count * member // team[SIZE], start + count * (member + 1) // team[SIZE]
        if start < stop and not call_address(calls[place, 0], header, start, stop):
            header[HALT] = RAISED
        if meet(team, header, HALT):
            return place
    return DONE


@native
def record(team: np.ndarray, member: int, records: Records) -> None:
    """Copy this member's share of the present state into the history."""
    header, world, table, columns, block, first = records
    step = header[STEP]
    for slot in range(world.shape[1] if member == 0 else 0):
        world[step, slot] = header[slot]
    for place in range(member, len(columns), team[SIZE]):
        source, target = table[columns[place]], block[step - first, place]
        for index in range(len(source)):
            target[index] = source[index]


@native
def run_steps(team: np.ndarray, member: int, steps: int, calls: np.ndarray, records: Records) -> int:
    """Take and record whole steps. Returns the call that halted, or DONE."""
    header = records[0]
    for _ in range(steps):
        if member == 0:
            header[STEP] += 1
        if meet(team, header, HALT):
            break
        halted = run_calls(team, member, header, calls)
        if halted != DONE:
            return halted
        record(team, member, records)
        meet(team, header, HALT)
    return DONE
