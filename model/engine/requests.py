"""Changes of ties and members that are asked for during a step, and wait in a table for its end."""

from collections.abc import Iterable, Iterator
from typing import Any

from itinerant.model.engine.names import AGENT, ASKED, REQUEST, THE_INDEX, THE_REQUESTS, THE_WORLD
from itinerant.model.engine.rows import in_python

ADD_TIE, REMOVE_TIE, REMOVE_AGENT, ADD_AGENT, TIE_NEWCOMER = range(5)


def _ask(world: Any, kind: int, one: Any, other: Any) -> None:
    place = getattr(world, ASKED)
    if place == len(getattr(world, THE_REQUESTS)):
        make_room_for_requests(world)
    request = getattr(world, THE_REQUESTS)[place]
    request.kind, request.one, request.other = kind, one, other
    setattr(world, ASKED, place + 1)


@in_python
def make_room_for_requests(world: Any) -> None:
    memory = world._itinerant_table.memory
    old, count = memory.cells.get(REQUEST), memory.count(REQUEST)
    new = memory.create(REQUEST, 2 * count + 2 * memory.count(AGENT) + 16)
    if old is not None:
        new[:, :count] = old[:, :count]


def add_tie(world: Any, one: Any, other: Any) -> None:
    if getattr(one, THE_INDEX) == getattr(other, THE_INDEX):
        raise ValueError(f"{one.pos!r} cannot be tied to itself.")
    _ask(world, ADD_TIE, one, other)


def remove_tie(world: Any, one: Any, other: Any) -> None:
    if getattr(one, THE_INDEX) != getattr(other, THE_INDEX):
        _ask(world, REMOVE_TIE, one, other)


def remove_agent(world: Any, agent: Any) -> None:
    _ask(getattr(agent, THE_WORLD), REMOVE_AGENT, agent, None)


def add_agent(
    world: Any, node: Any = None, ties: Iterable[Any] = (), agent_class: Any = None, values: Any = None
) -> None:
    if node is not None or agent_class is not None or values is not None:
        _describe_newcomer(world, node, agent_class, values)
    _ask(world, ADD_AGENT, None, None)
    for other in ties:
        _ask(world, TIE_NEWCOMER, other, None)


@in_python
def _describe_newcomer(world: Any, *details: Any) -> None:
    world._itinerant_table.memory.newcomers[getattr(world, ASKED)] = details


def taken(memory: Any) -> Iterator[tuple[int, int, int, tuple[Any, ...]]]:
    """Empty the table: the kind, the two agents' indices and a newcomer's details, in the order of asking."""
    count, newcomers, memory.newcomers = getattr(memory.world, ASKED), memory.newcomers, {}
    setattr(memory.world, ASKED, 0)
    columns = (memory.raw(REQUEST, name)[:count].tolist() for name in ("kind", "one", "other"))
    return zip(*columns, (newcomers.get(place, (None, None, None)) for place in range(count)), strict=True)
