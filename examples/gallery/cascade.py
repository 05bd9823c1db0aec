"""A threshold cascade (Watts 2002). A few can win a network that is neither too sparse nor too dense."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Adopter(NetworkAgent):
    threshold: float = parameter(0.18, low=0, high=1, meaning="Share of neighbours that it takes to follow.")
    early_share: float = parameter(
        0.05, low=0, high=1, meaning="Chance of adopting at the start.", live=False
    )
    adopted: bool = False
    pressure: float = 0.0

    def setup(self) -> None:
        self.adopted = self.random.random() < self.early_share

    def perceive(self) -> None:
        if self.neighbours:
            self.pressure = sum(other.adopted for other in self.neighbours) / len(self.neighbours)

    def act(self) -> None:
        if self.pressure > self.threshold:
            self.adopted = True


class Cascade(NetworkModel):
    """Each takes up a novelty, for good, once enough of its neighbours have."""

    agent_class = Adopter
    mean_degree = 4
    steps = 30
