"""The order of random turns. Who else has come or gone never changes the order of any two agents."""

import math
from collections.abc import Sequence
from typing import Any

from itinerant.model.engine.names import THE_INDEX, THE_LUCK
from itinerant.model.engine.noise import uniform

SEAT, GAP, NEWCOMER = -3000, -3001, -3002


def take_turns(world: Any, founders: int) -> None:
    """The `founders`, who were there at the start, are shuffled whether or not they have left since."""
    agents, seats = world.agents, list(range(founders))
    for place in range(1, founders):
        other = int(_draw(world, SEAT, place) * (place + 1))
        seats[place], seats[other] = seats[other], seats[place]
    if len(agents) == founders and all(
        getattr(each, THE_LUCK) == getattr(each, THE_INDEX) for each in agents
    ):
        _in_order(agents, seats)
    else:
        _in_order(agents, _ranked(_times(world, seats)))


def _in_order(agents: Sequence[Any], indices: Sequence[int]) -> None:
    for agent in [agents[index] for index in indices]:
        agent.step()


def _draw(world: Any, purpose: int, whose: int) -> float:
    return uniform(world.seed, world.step, purpose, whose, 0)


def _times(world: Any, seats: Sequence[int]) -> list[float]:
    """When in the step each agent acts. Exponential gaps make the founders' times uniform too."""
    times, total = [0.0 for _ in seats], -math.log(_draw(world, GAP, len(seats)))
    for seat in seats:
        times[seat] = total
        total -= math.log(_draw(world, GAP, seat))
    lucks = [getattr(agent, THE_LUCK) for agent in world.agents]
    return [times[luck] / total if luck < len(seats) else _draw(world, NEWCOMER, luck) for luck in lucks]


def _ranked(times: list[float]) -> list[int]:
    """The times are spread evenly, so putting them into buckets all but sorts them."""
    last = len(times) - 1
    buckets, starts = [int(time * last) for time in times], [0 for _ in range(last + 2)]
    for bucket in buckets:
        starts[bucket + 1] += 1
    for bucket in range(last):
        starts[bucket + 1] += starts[bucket]
    order = [0 for _ in times]
    for index, bucket in enumerate(buckets):
        order[starts[bucket]] = index
        starts[bucket] += 1
    for end in range(1, len(order)):
        place = end
        while place and times[order[place - 1]] > times[order[place]]:
            order[place - 1], order[place], place = order[place], order[place - 1], place - 1
    return order
