"""The crowd: it shows each agent the mood of its neighbours."""

from __future__ import annotations

from collections.abc import Sequence

from itinerant.agents.ising.agent import IsingAgent
from itinerant.agents.ising.parameters import IsingParameters
from itinerant.model.engine.layout import Layout, World
from itinerant.model.engine.schedule import Schedule
from itinerant.model.workshop.expression import entropy_part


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
