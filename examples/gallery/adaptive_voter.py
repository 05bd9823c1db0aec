"""The adaptive voter model (Holme and Newman 2006). Enough shunning splits the network in two."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Partisan(NetworkAgent):
    shunning: float = parameter(
        0.7, low=0, high=1, meaning="Chance of leaving an opponent, and not giving in."
    )
    in_favour: bool = False
    _leaving: "Partisan | None" = None

    def setup(self) -> None:
        self.in_favour = self.random.random() < 0.5

    def step(self) -> None:
        self._leaving = None
        other = self.random.choice(self.neighbours) if self.neighbours else self
        if other.in_favour == self.in_favour or other._leaving is self:  # a tie is cut only once
            return
        if self.random.random() < self.shunning:
            self.move_tie(other)
        else:
            self.in_favour = other.in_favour

    def move_tie(self, other: "Partisan") -> None:
        for _ in range(100):
            ally = self.random.choice(self.world.agents)
            if ally.in_favour == self.in_favour and ally is not self and ally not in self.neighbours:
                self.model.remove_tie(self, other)  # both happen at the end of the step
                self.model.add_tie(self, ally)
                self._leaving = other
                return


class AdaptiveVoting(NetworkModel):
    """A voter who meets an opponent either gives in, or moves that tie to an ally."""

    agent_class = Partisan
    activation = "random"
    mean_degree = 4
    steps = 60
