"""What every agent has in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import mesa

type Fixed[T] = T  # marks an attribute that only the model may set


class Noise(Protocol):
    """An agent's luck. A draw depends only on the seed, the step, the agent, `purpose` and the `other` agent.

    So two runs with one seed get the same draws whatever else differs, and asking twice in one step gives
    the same answer unless `attempt` differs. The models use negative purposes; those from 0 up are yours.
    """

    def uniform(self, purpose: float, other: "Agent | None" = None, *, attempt: int = 0) -> float:
        """A draw from the interval (0, 1)."""

    def normal(self, purpose: float, other: "Agent | None" = None, *, attempt: int = 0) -> float:
        """A draw with mean 0 and standard deviation 1."""

    def log_gamma(
        self, shape: float, purpose: float, other: "Agent | None" = None, *, attempt: int = 0
    ) -> float:
        """The logarithm of a draw from Gamma(shape, 1)."""

    def choose(self, purpose: float, *probabilities: float) -> int:
        """The agent's choice in this step: 0, 1, 2, ... with these `probabilities`, which add up to 1."""

    def happens(self, purpose: float, chance: float) -> bool:
        """The agent's choice in this step, if it is a yes, with this `chance`, or a no."""


class World(Protocol):
    """The part of the world that any agent may know."""

    step: int  # the step under way, counted from 1


class Agent(mesa.Agent):
    """An agent that perceives, plans and acts. All agents finish one phase before the next begins.

    Its annotated attributes are its state: numbers, truth values, text, an enum's members or other agents.
    The model keeps them in arrays, and compiles the methods.
    """

    reporters: ClassVar[Mapping[str, str | Callable[[Any], Any]]] = {}  # further columns to record
    if TYPE_CHECKING:  # the model provides these
        index: int  # the agent's place among those present, from 0
        neighbours: Sequence[Self]
        noise: Noise
        world: World

    def setup(self) -> None:
        """Set the agent's first state."""

    def perceive(self) -> None:
        """Update beliefs."""

    def plan(self) -> None:
        """Give each option a probability."""

    def act(self) -> None:
        """Choose an option."""

    def step(self) -> None:
        """One whole turn. If a subclass overrides this, the model calls it in place of the three phases."""
        self.perceive()
        self.plan()
        self.act()

    def remove(self) -> None:
        """Leave the model: at once or, during a step, at its end."""
        self.model.remove_agent(self)


class NetworkAgent(Agent):
    """The agent of a model of your own. It has `neighbours`, and draws from `self.random`.

    Examples:
        >>> class Voter(NetworkAgent):
        ...     opinion: bool = False
        ...
        ...     def step(self):
        ...         if self.neighbours:
        ...             self.opinion = self.random.choice(self.neighbours).opinion
    """
