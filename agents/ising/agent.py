"""Brock and Durlauf's agent: no beliefs, no stamina, no learning, only a wish to conform."""

from itinerant.agents.base import Agent
from itinerant.agents.elementary import sigmoid
from itinerant.agents.ising.parameters import IsingParameters

ACTION_NAMES = ("Rest", "Express")
CHOICE = -1  # what the random draw is for


class IsingAgent(Agent):
    """Expresses itself (1) or rests (0), leaning towards whatever its neighbours last did."""

    p: IsingParameters

    action: int
    mood: float  # m: the neighbours' mean last action, from −1 (all rested) to 1 (all expressed)
    express_probability: float

    def perceive(self) -> None:
        """There is nothing to infer: the mood is in plain sight."""

    def plan(self) -> None:
        """P(express) = σ(2β(h + J m))."""
        p = self.p
        self.express_probability = sigmoid(2.0 * p.precision * (p.field + p.conformity * self.mood))

    def act(self) -> None:
        """Draw an action with the planned probability."""
        self.action = 1 if self.noise.happens(CHOICE, self.express_probability) else 0
