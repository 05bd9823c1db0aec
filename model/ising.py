"""Brock and Durlauf's model of social choice, the workshop paper's baseline (its section 6.13)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from itinerant.agents.ising.agent import ACTION_NAMES, IsingAgent
from itinerant.agents.ising.parameters import IsingParameters
from itinerant.model.description import Belief, Choice, Description, Explanation, Look
from itinerant.model.engine.layout import Layout, World
from itinerant.model.engine.schedule import Schedule
from itinerant.model.interventions import SetParameters
from itinerant.model.performance import OUTCOMES, PerformanceModel, entropy_part


class Crowd(World):
    agents: Sequence[Member]
    is_complete: bool
    expressing: int
    expression_rate: float
    action_entropy: float

    def measure(self) -> None:
        expressing = 0
        for agent in self.agents:
            expressing += agent.action
            if agent.action != 0 and agent.action != 1:
                self.halt = agent.index + 1
        size = len(self.agents)
        self.expressing, self.expression_rate = expressing, expressing / size
        self.action_entropy = entropy_part(expressing, size) + entropy_part(size - expressing, size)


class Member(IsingAgent):
    """An agent as the world sees it."""

    world: Crowd
    neighbours: Sequence[Neighbour]  # empty in a complete network


class Neighbour:
    agent: Member


def show_mood(agent: Member) -> None:
    """The mean of the neighbours' last actions, counted as −1 and 1; 0 with no neighbours."""
    expressing, count = 0, len(agent.neighbours)
    for neighbour in agent.neighbours:
        expressing += neighbour.agent.action
    if agent.world.is_complete:
        expressing, count = agent.world.expressing - agent.action, len(agent.world.agents) - 1
    agent.mood = (2 * expressing - count) / max(count, 1)


LAYOUT = Layout(Crowd, IsingAgent, IsingParameters, rows=(Neighbour,), private=(Member,))
PHASES = (IsingAgent.perceive, IsingAgent.plan, IsingAgent.act)
Crowd.schedule = Schedule(
    LAYOUT, setup=[], step=[*((IsingAgent, each) for each in (show_mood, *PHASES)), (Crowd, Crowd.measure)]
)


class IsingModel(PerformanceModel):
    """Agents who rest or express themselves, and only want to do as the others do. All start at rest."""

    layout = LAYOUT
    lists_all_ties = False
    action_names = ACTION_NAMES
    description = Description(
        name="ising",
        title="Brock-Durlauf baseline",
        sentence="Each agent rests or expresses itself, leaning towards whatever the others last did.",
        parameters=IsingParameters,
        steps=400,
        columns={"expression_rate": "Share of agents expressing"},
        agent_columns={"action": "0 rest, 1 express"},
        outcomes=OUTCOMES,
        interventions=(SetParameters,),
        look=Look(
            seed=0,
            featured=("conformity", "field", "precision", "n_agents", "network"),
            colour="action",
            legend=ACTION_NAMES,
            links="Neighbours",
            charts={"Share of agents": {"expression_rate": "expressing"}},
        ),
        diagnosed_columns=("expression_rate",),
        presets={"The paper's baseline": {}, "Strong conformity": {"conformity": 2.0, "field": 0.0}},
    )

    def build(self) -> None:
        self.list_neighbours(Neighbour)

    def on_halt(self, code: int) -> None:
        agent = self.population[code - 1]
        raise ValueError(
            f"{self.blame(agent)} chose action {agent.action}. It must be 0 (rest) or 1 (express)."
        )

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        return self.network.pairs, np.full(self.network.n_ties, 0.5)

    def explain_agent(self, agent: IsingAgent) -> Explanation:
        choices = []
        for action, chance in enumerate((1 - agent.express_probability, agent.express_probability)):
            spin = 2 * action - 1
            terms = {"field": -spin * agent.p.field, "conformity": -spin * agent.p.conformity * agent.mood}
            choices.append(
                Choice(ACTION_NAMES[action], terms, sum(terms.values()), chance, agent.action == action)
            )
        beliefs = (Belief("Neighbours' mean action", "", agent.mood),)
        return Explanation(agent.pos, self.world.step, beliefs, tuple(choices), {})
