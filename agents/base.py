"""What every agent has in common."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol

import mesa


class Noise(Protocol):
    """An agent's luck. A draw depends only on the seed, the step, the agent, `purpose` and `other`.

    So two runs with one seed get the same draws whatever else differs, and asking twice in one step gives
    the same answer. The models use negative purposes; those from 0 up are free for your own code.
    """

    def uniform(self, purpose: int, other: int = 0) -> float:
        """A draw from the interval (0, 1)."""

    def normal(self, purpose: int, other: int = 0) -> float:
        """A draw with mean 0 and standard deviation 1."""

    def log_gamma(self, shape: float, purpose: int, other: int = 0) -> float:
        """The logarithm of a draw from Gamma(shape, 1)."""


class World(Protocol):
    """The part of the world that any agent may know."""

    step: int  # the step under way, counted from 1


class Agent(mesa.Agent):
    """An agent that perceives, plans and acts. All agents finish one phase before the next begins.

    The attributes that a model's own agent class annotates are its state. The model keeps them in arrays
    and compiles the methods. A subclass may override any method in plain Python.
    """

    index: int  # the agent's place in the model's arrays, from 0
    noise: Noise
    world: World
    reporters: ClassVar[Mapping[str, str | Callable[[Any], Any]]] = {}  # further columns to record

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
