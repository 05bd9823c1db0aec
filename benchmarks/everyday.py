"""Rules as people write them at first, with NumPy, sorting and dicts. Plain Mesa runs the same functions.

python -m benchmarks.everyday
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import mesa
import networkx as nx
import numpy as np

from benchmarks.timing import interleaved, show, use_cores
from itinerant.agents import NetworkAgent
from itinerant.model import NetworkModel

SEED = 2027


def average(agent: Any) -> float:
    return np.clip(np.mean([other.view for other in agent.neighbours]), 0.1, 0.9)


def softmax(agent: Any) -> float:
    weights = [np.exp(-4 * energy) for energy in (agent.view, 1 - agent.view, 0.3)]
    return weights[0] / sum(weights)


def best_three(agent: Any) -> float:
    best = sorted(agent.neighbours, key=lambda other: other.view, reverse=True)[:3]
    return sum(other.view for other in best) / len(best)


def majority(agent: Any) -> float:
    return Counter(int(3 * other.view) for other in agent.neighbours).most_common(1)[0][0]


def with_an_array(agent: Any) -> float:
    """It cannot be compiled."""
    weights = np.exp(-4 * np.array([agent.view, 1 - agent.view, 0.3]))
    return weights[0] / weights.sum()


def agents_of(base: type, rule: Callable[[Any], float]) -> type:
    class Follower(base):  # type: ignore[misc,valid-type]
        view: float = 0.0
        result: float = 0.0

        def perceive(self) -> None:
            self.view = self.random.random()

        def act(self) -> None:
            self.result = rule(self)

    return Follower


class Crowd(NetworkModel):
    pass


class PlainCrowd(mesa.Model):
    def __init__(self, graph: nx.Graph, agent_class: type) -> None:
        super().__init__(rng=SEED)
        self.everyone, self.means = [agent_class(self) for _ in graph], []
        for node, agent in enumerate(self.everyone):
            agent.neighbours = [self.everyone[other] for other in sorted(graph[node])]

    def step(self) -> None:
        self.agents.do("perceive")
        self.agents.do("act")
        self.means.append(fmean([agent.result for agent in self.everyone]))


def compare(rule: Callable[[Any], float], size: int, target: float) -> None:
    graph = nx.barabasi_albert_graph(size, 3, seed=SEED)
    agent_class = agents_of(NetworkAgent, rule)
    ours = Crowd(agent_class=agent_class, network=graph, rng=SEED, record_agents=False, threads=1)
    plain = PlainCrowd(graph, agents_of(mesa.Agent, rule))
    steps = np.array([400_000 if ours.is_compiled else 20_000, 20_000]) // size
    times = interleaved(
        *(partial(model.run_for, n) for model, n in zip((ours, plain), steps.tolist(), strict=True))
    )
    for agent, view in zip(plain.everyone, ours.column("view").tolist(), strict=True):
        agent.view = view
    assert list(map(rule, plain.everyone)) == ours.column("result").tolist()
    mine, theirs = 1e9 * np.divide(times, steps) / size
    what = f"{rule.__name__}, N={size:,}: plain Mesa / ours"
    show(what, f"{theirs:,.0f} / {mine:,.0f} ns an agent", theirs / mine, target)


if __name__ == "__main__":
    use_cores(1)
    for size in (1000, 10_000):
        for rule in (average, softmax, best_three, majority):
            compare(rule, size, 50)
        compare(with_an_array, size, 0.5)
