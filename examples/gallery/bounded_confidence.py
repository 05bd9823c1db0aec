"""Bounded confidence (Deffuant et al. 2000). About 1 / (2 × confidence) camps are left in the end."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.agents.elementary import square
from itinerant.model import NetworkModel, NetworkWorld


class Debater(NetworkAgent):
    confidence: float = parameter(0.2, low=0, high=1, meaning="The widest gap across which two still listen.")
    compromise: float = parameter(0.3, low=0, high=0.5, meaning="Share of that gap by which each then moves.")
    opinion: float = 0.5

    def setup(self) -> None:
        self.opinion = self.random.random()

    def step(self) -> None:
        if self.neighbours:
            partner = self.random.choice(self.neighbours)
            gap = partner.opinion - self.opinion
            if abs(gap) < self.confidence:
                self.opinion += self.compromise * gap
                partner.opinion -= self.compromise * gap


class Forum(NetworkWorld):
    spread_of_opinion: float = 0.0

    def measure(self) -> None:
        super().measure()
        squares = sum(square(agent.opinion - self.mean_opinion) for agent in self.agents)
        self.spread_of_opinion = (squares / len(self.agents)) ** 0.5


class Debate(NetworkModel):
    """Two who meet move closer in opinion, but only if they are close already."""

    agent_class = Debater
    world_class = Forum
    activation = "random"
    network = "complete"
    n_agents = 60
