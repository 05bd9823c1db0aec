"""Cultural transmission (Boyd and Richerson 1985). Conformity changes a share p by D p (1 − p) (2p − 1)."""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Learner(NetworkAgent):
    conformity: float = parameter(
        0.1, low=-1, high=1, symbol="D", meaning="Bias towards two of three teachers."
    )
    innovation: float = parameter(
        0.01, low=0, high=1, symbol="μ", meaning="Chance of trying the other custom."
    )
    first_share: float = parameter(
        0.5, low=0, high=1, meaning="Chance of starting with the new one.", live=False
    )
    new_custom: bool = False
    _teachers_with_it: int = 0  # the underscore keeps it out of the record

    def setup(self) -> None:
        self.new_custom = self.random.random() < self.first_share

    def perceive(self) -> None:
        if self.neighbours:
            self._teachers_with_it = sum(self.random.choice(self.neighbours).new_custom for _ in range(3))
        else:
            self._teachers_with_it = 3 * self.new_custom

    def act(self) -> None:
        chance = (0, (1 - self.conformity) / 3, (2 + self.conformity) / 3, 1)[self._teachers_with_it]
        learnt = self.random.random() < chance
        self.new_custom = learnt != (self.random.random() < self.innovation)


class Transmission(NetworkModel):
    """Each generation learns one of two customs from three teachers, and now and then tries the other."""

    agent_class = Learner
    steps = 200
