"""A model to start from: a rumour that spreads between neighbours. Change it, save it, and watch.

itinerant app starter.py       shows it, and replays the run whenever you save
itinerant run starter.py       runs it once
itinerant params starter.py    lists its parameters
"""

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel


class Person(NetworkAgent):
    # A parameter gets a slider, and can be set and swept.
    persuasion: float = parameter(0.1, low=0, high=1, meaning="Chance that one neighbour convinces you.")
    doubt: float = parameter(0.2, low=0, high=1, meaning="Chance of ceasing to believe it.")

    # State needs its type: bool, int, float, str, an Enum, or another agent. It is recorded and charted.
    believes: bool = False
    tellers: int = 0

    def setup(self) -> None:
        """Called once, at the start. Draw from self.random, so that a seed repeats the run."""
        self.believes = self.random.random() < 0.1

    def perceive(self) -> None:
        """Everyone looks before anyone acts, so the order of the agents does not matter."""
        self.tellers = sum(other.believes for other in self.neighbours)

    def act(self) -> None:
        if self.believes:
            self.believes = self.random.random() > self.doubt
        else:
            self.believes = self.random.random() > (1 - self.persuasion) ** self.tellers


class Starter(NetworkModel):
    """A rumour spreads between neighbours, and fades."""

    agent_class = Person
    n_agents = 80  # any parameter can be given a default like this
    # For whole turns in a shuffled order, give Person a method `step`, and add: activation = "random"
