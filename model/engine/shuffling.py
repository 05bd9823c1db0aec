"""The order of random turns."""

from collections.abc import Sequence
from typing import Any

from itinerant.model.engine.names import THE_LUCK, THE_WORLD
from itinerant.model.engine.noise import uniform

PURPOSE = -3000


def shuffled(agents: Sequence[Any]) -> list[Any]:
    """By a draw of each agent's own, so that who else is there does not change the order of any two.

    The draws are spread evenly, so putting them into buckets all but sorts them.
    """
    world, buckets = getattr(agents[0], THE_WORLD), len(agents)
    draws = [uniform(world.seed, world.step, PURPOSE, getattr(agent, THE_LUCK), 0) for agent in agents]
    ends = [0 for _ in range(buckets + 1)]
    for draw in draws:
        ends[int(draw * buckets) + 1] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    order = [0 for _ in agents]
    for index, draw in enumerate(draws):
        order[ends[int(draw * buckets)]] = index
        ends[int(draw * buckets)] += 1
    for last in range(1, len(order)):
        place = last
        while place and draws[order[place - 1]] > draws[order[place]]:
            order[place - 1], order[place], place = order[place], order[place - 1], place - 1
    return [agents[index] for index in order]
