"""A workshop of 10,000 whose ties and members change, on one core and with no agents' history.

    python -m benchmarks.changing

At every step 1% of the ties are cut, and as many are made.
"""

import random
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import networkx as nx

from benchmarks.timing import interleaved, seconds, show, use_cores
from itinerant.agents import parameter
from itinerant.model import WorkshopModel, WorkshopWorld
from tests.plain.workshop import PlainWorkshop

SEED, SIZE, DEGREE = 2027, 10_000, 4
MOVED = SIZE * DEGREE // 2 // 100
WORKSHOP = partial(WorkshopModel, rng=SEED, n_agents=SIZE, mean_degree=DEGREE, record_agents=False, threads=1)

type Moves = list[tuple[tuple[int, int], tuple[int, int]]]  # pairs to part, each with a pair to tie


class Restless(WorkshopWorld):
    def update_trust(self) -> None:
        super().update_trust()
        for _ in range(MOVED):
            agent = self.random.choice(self.agents)
            while not agent.ties:
                agent = self.random.choice(self.agents)
            stranger = self.random.choice(self.agents)
            if stranger is not agent:
                self.remove_tie(agent, self.random.choice(agent.ties).neighbour)
                self.add_tie(agent, stranger)


class Revolving(WorkshopWorld):
    newcomers: int = parameter(0, low=0, high=SIZE, meaning="How many replace the oldest at each step.")

    def update_trust(self) -> None:
        super().update_trust()
        for place in range(self.newcomers):
            self.agents[place].remove()
            self.add_agent(ties=[self.random.choice(self.agents) for _ in range(DEGREE)])


class PlainChanging(PlainWorkshop):
    def add_tie(self, one: int, other: int) -> None:
        self.grid.G.add_edge(one, other, w=0.0)
        for agent, new in ((self.at[one], self.at[other]), (self.at[other], self.at[one])):
            agent.neighbours.append(new)
            agent.ties[new] = 0.0, agent.p.tie_noise**2 / (1 - agent.p.tie_decay**2)

    def remove_tie(self, one: int, other: int) -> None:
        self.grid.G.remove_edge(one, other)
        for agent, old in ((self.at[one], self.at[other]), (self.at[other], self.at[one])):
            agent.neighbours.remove(old)
            del agent.ties[old]


def moves_on(graph: nx.Graph) -> Iterator[Moves]:
    """Those of each step."""
    luck, pairs = random.Random(SEED), list(graph.edges)
    while True:
        moves = []
        for place in luck.sample(range(len(pairs)), MOVED):
            while graph.has_edge(*(new := tuple(luck.sample(range(SIZE), 2)))):
                pass
            graph.remove_edge(*pairs[place])
            graph.add_edge(*new)
            moves.append((pairs[place], new))
            pairs[place] = new
        yield moves


def follow(model: Any, script: Iterator[Moves], steps: int) -> None:
    for moves in islice(script, steps):
        for old, new in moves:
            model.remove_tie(*old)
            model.add_tie(*new)
        model.step()


def compare_ties(steps: int = 20, turns: int = 5) -> None:
    """Plain Mesa is handed the same moves as our Python loop, drawn beforehand. The world draws its own."""
    fixed, driven, restless = WORKSHOP(), WORKSHOP(), WORKSHOP(world_class=Restless)
    plain = PlainChanging(SEED, fixed.network.graph(), record_agents=False)
    script = list(islice(moves_on(fixed.network.graph()), steps * turns))
    mesa, *times = interleaved(
        partial(follow, plain, iter(script), 1),
        partial(follow, driven, iter(script), steps),
        partial(restless.run_for, steps),
        partial(fixed.run_for, steps),
        turns=turns,
    )
    assert driven.is_compiled and restless.is_compiled
    for model in (driven, restless):
        kept = nx.intersection(model.network.graph(), fixed.network.graph()).size() / fixed.network.n_ties
        assert kept < 0.99 ** (steps * turns) + 0.1, "The ties did not change as they should."
    *changing, still = (time / steps for time in times)
    print(f"A step with fixed ties takes {1e3 * still:.2f} ms.")
    for what, mine in zip(("from Python", "by a compiled world"), changing, strict=True):
        detail = f"{1e3 * mesa:.0f} / {1e3 * mine:.2f} ms a step"
        show(f"ties changed {what}: plain Mesa / ours", detail, mesa / mine, 50)


def compare_turnover(steps: int = 50) -> None:
    """The fresh model gets the network that the other ends with, so that both have the same work to do."""
    worn = WORKSHOP(world_class=Revolving, newcomers=SIZE // 5)
    taken = seconds(partial(worn.run_for, 50))
    assert worn.network.size == SIZE and min(worn.network.nodes) == 10 * SIZE
    print(f"Replacing an agent takes {1e6 * taken / (10 * SIZE):.0f} µs.")
    worn.set(newcomers=0)
    graph = nx.convert_node_labels_to_integers(worn.network.graph())
    fresh = WorkshopModel(
        rng=SEED, network=graph, world_class=Revolving, newcomers=0, record_agents=False, threads=1
    )
    after, before = interleaved(*(partial(model.run_for, steps) for model in (worn, fresh)))
    what = f"a step after {10 * SIZE:,} have come and gone / fresh"
    detail = f"{1e3 * after / steps:.2f} / {1e3 * before / steps:.2f} ms"
    show(what, detail, after / before, 1.2, at_most=True)


if __name__ == "__main__":
    use_cores(1)
    compare_ties()
    compare_turnover()
