"""The small models again, in plain Mesa, NDlib and SciPy. Each keeps a population mean for every step.

Plain Mesa's agents look their neighbours up once, which is faster than asking the grid at every step.
"""

from statistics import fmean
from typing import Any

import mesa
import networkx as nx
import numpy as np
from ndlib.models.epidemics import SISModel
from ndlib.models.ModelConfig import Configuration

SPREAD, RECOVERY, FIRST_INFECTED = 0.1, 0.2, 0.1
CONFIDENCE, COMPROMISE = 0.2, 0.3


class Plain(mesa.Model):
    def __init__(self, graph: nx.Graph, agent_class: type, rng: int) -> None:
        super().__init__(rng=rng)
        at = {node: agent_class(self) for node in graph}
        for node, agent in at.items():
            agent.neighbours = [at[other] for other in graph[node]]
        self.everyone, self.means = list(at.values()), []

    def step(self) -> None:
        self.agents.shuffle_do("step")


class PlainPerson(mesa.Agent):
    def __init__(self, model: mesa.Model) -> None:
        super().__init__(model)
        self.infected, self.exposure = self.random.random() < FIRST_INFECTED, 0

    def perceive(self) -> None:
        self.exposure = sum(other.infected for other in self.neighbours)

    def act(self) -> None:
        chance = 1 - RECOVERY if self.infected else 1 - (1 - SPREAD) ** self.exposure
        self.infected = self.random.random() < chance


class PlainEpidemic(Plain):
    def __init__(self, graph: nx.Graph, rng: int) -> None:
        super().__init__(graph, PlainPerson, rng)

    def step(self) -> None:
        self.agents.do("perceive")
        self.agents.do("act")
        self.means.append(fmean([agent.infected for agent in self.everyone]))


class PlainVoter(mesa.Agent):
    def __init__(self, model: mesa.Model) -> None:
        super().__init__(model)
        self.in_favour = self.random.random() < 0.5

    def step(self) -> None:
        if self.neighbours:
            self.in_favour = self.random.choice(self.neighbours).in_favour


class PlainVoting(Plain):
    def __init__(self, graph: nx.Graph, rng: int) -> None:
        super().__init__(graph, PlainVoter, rng)

    def step(self) -> None:
        super().step()
        self.means.append(fmean([agent.in_favour for agent in self.everyone]))


class PlainDebater(mesa.Agent):
    def __init__(self, model: mesa.Model) -> None:
        super().__init__(model)
        self.opinion = self.random.random()

    def step(self) -> None:
        if self.neighbours:
            partner = self.random.choice(self.neighbours)
            gap = partner.opinion - self.opinion
            if abs(gap) < CONFIDENCE:
                self.opinion += COMPROMISE * gap
                partner.opinion -= COMPROMISE * gap


class PlainDebate(Plain):
    def __init__(self, graph: nx.Graph, rng: int) -> None:
        super().__init__(graph, PlainDebater, rng)
        self.spreads: list[float] = []

    def step(self) -> None:
        super().step()
        opinions = np.array([agent.opinion for agent in self.everyone])
        self.means.append(opinions.mean())
        self.spreads.append(opinions.std())


class NdlibEpidemic:
    def __init__(self, graph: nx.Graph, rng: int) -> None:
        settings = Configuration()
        for name, value in {"beta": SPREAD, "lambda": RECOVERY, "fraction_infected": FIRST_INFECTED}.items():
            settings.add_model_parameter(name, value)
        self.model, self.size, self.means = SISModel(graph, seed=rng), len(graph), []
        self.model.set_initial_status(settings)
        self.model.iteration()  # the first only reports the start

    def run_for(self, steps: int) -> None:
        for _ in range(steps):
            self.means.append(self.model.iteration(node_status=False)["node_count"][1] / self.size)


class SparseEpidemic:
    """One product with the matrix of ties, and one look into a table of chances."""

    def __init__(self, graph: nx.Graph, rng: int) -> None:
        self.rng, self.means = np.random.default_rng(rng), []
        self.infected: Any = self.rng.random(len(graph)) < FIRST_INFECTED
        # Rows of one length, side by side, spare the processor wrong guesses at where each ends.
        self.ties = nx.to_scipy_sparse_array(graph, sorted(graph, key=graph.degree), dtype=np.int32)
        self.chances = 1 - (1 - SPREAD) ** np.arange(np.diff(self.ties.indptr).max() + 1)

    def run_for(self, steps: int) -> None:
        for _ in range(steps):
            chance = np.where(self.infected, 1 - RECOVERY, self.chances.take(self.ties @ self.infected))
            self.infected = self.rng.random(len(chance)) < chance
            self.means.append(np.count_nonzero(self.infected) / len(chance))
