"""A whole model, as a student would write it."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Person(NetworkAgent):
    spread: float = parameter(0.1, low=0, high=1)
    recovery: float = parameter(0.2, low=0, high=1)
    infected: bool = False
    exposure: int = 0

    def setup(self) -> None:
        self.infected = self.random.random() < 0.1

    def perceive(self) -> None:
        self.exposure = sum(other.infected for other in self.neighbours)

    def act(self) -> None:
        chance = 1 - self.recovery if self.infected else 1 - (1 - self.spread) ** self.exposure
        self.infected = self.random.random() < chance


class Epidemic(NetworkModel):
    agent_class = Person
