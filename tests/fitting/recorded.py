"""Models as users would write them, and recordings made by running a model."""

import math

from itinerant.agents import NetworkAgent, parameter
from itinerant.model import NetworkModel, NetworkWorld


class Person(NetworkAgent):
    """Once infected it stays so, and draws nothing more."""

    spread: float = parameter(0.05, low=0, high=1)
    outside: float = parameter(0.02, low=0, high=1)
    unused: float = parameter(1.0)
    infected: bool = False
    exposure: int = 0

    def perceive(self):
        self.exposure = sum(other.infected for other in self.neighbours)

    def act(self):
        if not self.infected:
            self.infected = self.noise.happens(0, 1 - (1 - self.outside) * (1 - self.spread) ** self.exposure)


class Contagion(NetworkModel):
    agent_class = Person


class Weather(NetworkWorld):
    """A linear Gaussian state."""

    memory_of_level: float = parameter(0.8, low=0, high=1)
    level: float = 0.0

    def update(self):
        self.level = self.memory_of_level * self.level + 0.5 * self.noise.normal(0)


LEVELS, WIDTH, BLUR = 11, 1.0, 0.9


def bell(distance):
    return math.exp(-0.5 * (distance / BLUR) ** 2)


class Gauge(NetworkAgent):
    """Reads the level with Gaussian noise, to the nearest whole number."""

    reading: int = 0

    def act(self):
        first = -self.world.level - LEVELS // 2 * WIDTH
        total = 0.0
        for place in range(LEVELS):
            total += bell(first + place * WIDTH)
        self.reading = self.noise.choose(
            0,
            bell(first + 0 * WIDTH) / total,
            bell(first + 1 * WIDTH) / total,
            bell(first + 2 * WIDTH) / total,
            bell(first + 3 * WIDTH) / total,
            bell(first + 4 * WIDTH) / total,
            bell(first + 5 * WIDTH) / total,
            bell(first + 6 * WIDTH) / total,
            bell(first + 7 * WIDTH) / total,
            bell(first + 8 * WIDTH) / total,
            bell(first + 9 * WIDTH) / total,
            bell(first + 10 * WIDTH) / total,
        )


class Station(NetworkModel):
    agent_class = Gauge
    world_class = Weather


def recorded(cls, steps, column="action", **settings):
    model = cls(**{"network": "complete"} | settings)
    model.run_for(steps)
    return model, model.datacollector.get_agent_vars_dataframe()[column].unstack().to_numpy(int, copy=True)[
        1:
    ]
