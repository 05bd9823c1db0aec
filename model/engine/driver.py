"""The compiled loop over steps. It calls the passes by address, so that each is compiled and cached alone."""

from functools import partial

import numpy as np

from itinerant.agents.machinery.native import native
from itinerant.model.engine.names import ASKED_CELL, BLOCK, HALT_CELL, PAUSE_CELL, STEP_CELL
from itinerant.model.engine.team import SIZE, call_address, meet

DONE = -1
FAILED, PAUSED = 1, 2  # in the header's halt cell

# The header; the world's history and its cells; the agents' table and its recorded columns; and a block of
# their history, with the step of its first row.
type Records = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]

without_lock = partial(native, nogil=True)


@without_lock
def run_calls(
    team: np.ndarray, member: int, scratch: np.ndarray, header: np.ndarray, calls: np.ndarray
) -> int:
    """Do this member's share of `calls`: rows of (address, start, stop, whether the rows are independent).

    Returns the one that halted, or DONE.
    """
    for place in range(len(calls)):
        start, stop = calls[place, 1], calls[place, 2]
        if team[SIZE] > 1 and calls[place, 3]:
            share = (stop // (team[SIZE] * BLOCK) + 1) * BLOCK
            start, stop = member * share, min(stop, (member + 1) * share)
        elif member:
            stop = start
        if start < stop and call_address(calls[place, 0], header, start, stop, scratch[member]):
            header[HALT_CELL] = FAILED
        elif member == 0 and header[PAUSE_CELL]:
            header[HALT_CELL] = PAUSED
        if meet(team, header, HALT_CELL):
            return place
    return DONE


@without_lock
def record(team: np.ndarray, member: int, records: Records) -> None:
    """Copy this member's share of the present state into the history."""
    header, world, slots, table, columns, block, first = records
    step = header[STEP_CELL]
    for place in range(len(slots) if member == 0 else 0):
        world[step, place] = header[slots[place]]
    for place in range(member, len(columns), team[SIZE]):
        source, target = table[columns[place]], block[step - first, place]
        for index in range(len(target)):
            target[index] = source[index]


@without_lock
def run_steps(
    team: np.ndarray, member: int, scratch: np.ndarray, steps: int, calls: np.ndarray, records: Records
) -> int:
    """Take and record whole steps, until the network is to change. Returns the call that halted, or DONE."""
    header = records[0]
    for _ in range(steps):
        if member == 0:
            header[STEP_CELL] += 1
        if meet(team, header, HALT_CELL):
            break
        halted = run_calls(team, member, scratch, header, calls)
        if halted != DONE:
            return halted
        record(team, member, records)
        if meet(team, header, ASKED_CELL):
            break
    return DONE
