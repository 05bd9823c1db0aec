"""The table of options, in which each agent has a run of rows with room to grow."""

import numpy as np

from itinerant.model.culture.world import CONVERSATIONS, NEVER_MET, OPTIONS
from itinerant.model.engine.memory import Memory
from itinerant.model.engine.names import AGENT, TIE
from itinerant.model.networks import Network

OPTION, LEDGER, CONVERSATION = "option", "ledger", "conversation"
FIRST_ROOM = 16, 100_000  # acquaintances: for each agent, or in all if that is more


def lay_out(memory: Memory) -> None:
    """The tables of agents who have met nobody."""
    size = memory.count(AGENT)
    _renew_days(memory)
    _allot(memory, np.full(size, 2), np.minimum(_degrees(memory), max(FIRST_ROOM[0], FIRST_ROOM[1] // size)))
    memory.raw(OPTION, "partner")[memory.raw(AGENT, OPTIONS[0])] = -1


def make_room(memory: Memory) -> None:
    """Move the options to a larger table. All get ample room, so that this is rarely needed."""
    start, stop = memory.spans(OPTION)
    counts, today = stop - start, memory.raw(LEDGER, "n_conversations")
    needed, unmet = counts + today, memory.raw(OPTION, "people")[start + NEVER_MET]
    spare = today + np.maximum(needed // 2, 8 + int(needed.mean()))
    _move(memory, _rows(start, counts), counts, counts, np.clip(unmet, 0, spare))


def follow_network(memory: Memory, network: Network, places: np.ndarray) -> None:
    """Forget those who have left. A former neighbour is remembered, but cannot be visited."""
    size, (start, stop) = network.size, memory.spans(OPTION)
    rows, owners = _rows(start, stop - start), np.repeat(np.arange(size), stop - start)
    is_person = rows != start[owners] + NEVER_MET
    partners = np.where(is_person, places[memory.raw(OPTION, "partner")[rows]], -1)
    stays = ~is_person | (partners >= 0)
    rows, owners, partners = rows[stays], owners[stays], partners[stays]
    is_other = (partners >= 0) & (partners != owners)
    keys = np.maximum(owners, partners) << 32 | np.minimum(owners, partners)
    is_near = is_other if network.is_complete else is_other & np.isin(keys, network.keys)
    memory.raw(OPTION, "partner")[rows] = partners
    memory.raw(OPTION, "people")[rows[is_other]] = is_near[is_other]
    counts = np.bincount(owners, minlength=size)
    unmet = _degrees(memory) - np.bincount(owners[is_near], minlength=size)
    _renew_days(memory)
    _move(memory, rows, counts, np.maximum(counts, 2), np.minimum(unmet, FIRST_ROOM[0]))
    memory.raw(OPTION, "partner")[start], memory.raw(OPTION, "people")[start] = -1, unmet
    hosts = memory.raw(AGENT, "host")
    hosts[:] = np.where(hosts < 0, np.arange(size), hosts)


def _degrees(memory: Memory) -> np.ndarray:
    start, stop = memory.spans(TIE)
    return np.full(len(start), len(start) - 1) if memory.unlisted else stop - start


def _renew_days(memory: Memory) -> None:
    memory.create(CONVERSATION, 2 * memory.count(AGENT))
    memory.create(LEDGER, memory.count(AGENT))
    for name in CONVERSATIONS:
        memory.raw(AGENT, name)[:] = 0


def _rows(start: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """All the rows of these runs."""
    return np.arange(counts.sum()) + np.repeat(start - (counts.cumsum() - counts), counts)


def _allot(memory: Memory, counts: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """Make an empty table. Returns each agent's first row."""
    room = memory.raw(LEDGER, "room")[:] = counts + spare
    start = memory.raw(LEDGER, "first_option")[:] = room.cumsum() - room
    memory.create(OPTION, int(room.sum()))
    memory.raw(AGENT, OPTIONS[0])[:], memory.raw(AGENT, OPTIONS[1])[:] = start, start + counts
    return start


def _move(memory: Memory, rows: np.ndarray, kept: np.ndarray, counts: np.ndarray, spare: np.ndarray) -> None:
    """Put `rows`, of which each agent has `kept`, at the start of its `counts` in a new table."""
    old, moved = memory.cells[OPTION], np.zeros(memory.count(OPTION) + 1, dtype=np.int64)
    moved[rows] = new = _rows(_allot(memory, counts, spare), kept)
    for before, after in zip(old, memory.cells[OPTION], strict=True):
        after[new] = before[rows]
    mirrors = memory.raw(OPTION, "mirror")
    mirrors[new] = moved[mirrors[new]]
    memory.raw(CONVERSATION, "option")[:] = -1
