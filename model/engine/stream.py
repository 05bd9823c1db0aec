"""`self.random`: Python's usual methods, on a hash of the seed, the step, the agent and its draws so far."""

import math
import operator
import random
from typing import Any

from itinerant.model.engine.names import DRAWS, THE_LUCK, THE_WORLD
from itinerant.model.engine.noise import normal, uniform
from itinerant.model.engine.rows import in_python

PURPOSE = -2000
PER_STEP = 2**32
FEW = 256  # beyond this, looking for repeats in a list is too slow


class Stream(random.Random):
    """One agent's draws do not move another's, and every step starts afresh, so forks share their luck."""

    def __init__(self, row: Any) -> None:
        self.row = row

    def __reduce__(self) -> Any:
        return Stream, (self.row,)

    def _next_place(self) -> tuple[int, int, int, int, int]:
        row = self.row
        world = getattr(row, THE_WORLD)
        count = max(getattr(row, DRAWS), world.step * PER_STEP) + 1
        setattr(row, DRAWS, count)
        return world.seed, world.step, PURPOSE - (row is world), getattr(row, THE_LUCK), count

    def random(self) -> float:
        return uniform(*self._next_place())

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * normal(*self._next_place())

    normalvariate = gauss

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        draw, peak = self.random(), 0.5 if mode is None or high == low else (mode - low) / (high - low)
        if draw > peak:
            return high + (low - high) * math.sqrt((1.0 - draw) * (1.0 - peak))
        return low + (high - low) * math.sqrt(draw * peak)

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, 32):
            bits = bits * 2**32 + int(self.random() * 2**32)
        return bits // 2 ** (-k % 32)

    def _randbelow(self, count: int) -> int:
        if count > 2**40:
            return self._below_huge(count)
        return int(self.random() * count)

    @in_python
    def _below_huge(self, count: int) -> int:
        return self.getrandbits(count.bit_length() + 64) % count

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        return self.choice(range(start) if stop is None and step == 1 else range(start, stop, step))  # type: ignore[arg-type]

    def randint(self, a: int, b: int) -> int:
        if b < a:
            raise ValueError(f"randint({a}, {b}) has nothing to choose from.")
        return operator.index(a) + self._randbelow(operator.index(b) - a + 1)

    def choice(self, seq: Any) -> Any:
        if not len(seq):
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._randbelow(len(seq))]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            return super().choices(population, weights, cum_weights=cum_weights, k=k)
        if weights is None:
            return [self.choice(population) for _ in range(k)]
        return [population[self._weighted(weights, len(population))] for _ in range(k)]

    def _weighted(self, weights: Any, count: int) -> int:
        total = 0.0
        for weight in weights:
            total += weight
        if len(weights) != count or not 0.0 < total < math.inf:
            raise ValueError(
                "choices needs one weight for each item, and a total that is finite and above 0."
            )
        left, chosen = self.random() * total, 0
        for place, weight in enumerate(weights):
            if left >= 0.0 and weight > 0.0:
                left, chosen = left - weight, place
        return chosen

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        if counts is not None:
            return super().sample(population, k, counts=counts)
        if not 0 <= k <= len(population):
            raise ValueError("Sample larger than population or is negative")
        places: list[int] = []
        if k > FEW:
            self._add_many(places, len(population), k)
        while len(places) < k:
            if (place := self._randbelow(len(population))) not in places:
                places.append(place)
        return [population[place] for place in places]

    @in_python
    def _add_many(self, places: list[int], count: int, k: int) -> None:
        places += super().sample(range(count), k)

    def seed(self, *arguments: Any, **named: Any) -> Any:  # type: ignore[override]
        raise ValueError(
            "An agent's luck comes from the model's seed. Give the model rng=, or call model.reset_rng."
        )

    getstate = setstate = seed
