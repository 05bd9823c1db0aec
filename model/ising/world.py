"""The crowd: it shows each agent the mood of its neighbours."""

from collections.abc import Sequence

from itinerant.agents.ising.agent import IsingAgent
from itinerant.model.engine.rows import World, neighbours_of
from itinerant.model.workshop.expression import entropy_part


class IsingWorld(World):
    agents: Sequence[IsingAgent]
    expressing: int
    expression_rate: float
    action_entropy: float

    def count(self) -> None:
        self.expressing = sum(agent.action for agent in self.agents)

    def show_mood(self, agent: IsingAgent) -> None:
        """The mean of the neighbours' last actions, counted as −1 and 1; 0 with no neighbours."""
        count = len(neighbours_of(agent))
        if count == len(self.agents) - 1:
            expressing = self.expressing - agent.action
        else:
            expressing = sum(other.action for other in neighbours_of(agent))
        agent.mood = (2 * expressing - count) / max(count, 1)

    def measure(self) -> None:
        for agent in self.agents:
            if (agent.action < 0) | (agent.action > 1):
                raise ValueError(
                    f"{self.blame(agent)} chose action {agent.action}. It must be 0 (rest) or 1 (express)."
                )
        self.count()
        expressing, size = self.expressing, len(self.agents)
        self.expression_rate = expressing / size
        self.action_entropy = entropy_part(expressing, size) + entropy_part(size - expressing, size)
