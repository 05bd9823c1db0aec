"""The voter model (Clifford and Sudbury 1973). If all are tied, a view wins as often as it is held."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Voter(NetworkAgent):
    first_share: float = parameter(0.5, low=0, high=1, meaning="Chance of starting in favour.", live=False)
    in_favour: bool = False

    def setup(self) -> None:
        self.in_favour = self.random.random() < self.first_share

    def step(self) -> None:
        if self.neighbours:
            self.in_favour = self.random.choice(self.neighbours).in_favour


class Voting(NetworkModel):
    """One by one, each voter copies a neighbour, until all agree."""

    agent_class = Voter
    activation = "random"
    n_agents = 50
    steps = 200
