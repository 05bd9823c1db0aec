"""An SIR epidemic. It takes off once a case infects more than one other, on average."""

from enum import Enum

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Health(Enum):
    SUSCEPTIBLE = 0
    INFECTED = 1
    RECOVERED = 2


class Person(NetworkAgent):
    spread: float = parameter(
        0.1, low=0, high=1, meaning="Chance of catching it from one neighbour in a step."
    )
    recovery: float = parameter(0.2, low=0, high=1, meaning="Chance of recovering in a step.")
    first_cases: float = parameter(0.05, low=0, high=1, meaning="Chance of starting infected.", live=False)
    health: Health = Health.SUSCEPTIBLE
    exposure: int = 0

    def setup(self) -> None:
        if self.random.random() < self.first_cases:
            self.health = Health.INFECTED

    def perceive(self) -> None:
        self.exposure = sum(other.health is Health.INFECTED for other in self.neighbours)

    def act(self) -> None:
        draw = self.random.random()
        if self.health is Health.SUSCEPTIBLE and draw > (1 - self.spread) ** self.exposure:
            self.health = Health.INFECTED
        elif self.health is Health.INFECTED and draw < self.recovery:
            self.health = Health.RECOVERED


class Epidemic(NetworkModel):
    """An infection passes between neighbours, and those who recover are immune."""

    agent_class = Person
    steps = 60
