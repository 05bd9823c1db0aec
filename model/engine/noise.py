"""Random draws as a pure function of seed, step, purpose and who is concerned.

Nothing is consumed, so the order of the draws, the number of threads and the parameters cannot change them.
"""

import math
import operator
from typing import Any

import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.elementary import log, polynomial
from itinerant.agents.machinery.native import inner, native
from itinerant.model.engine.names import LIKELIHOOD, OBSERVED, ON_OFFER, THE_LUCK, THE_WORLD, TRACKING

# Odd constants with well-mixed bits, one for each coordinate of a draw.
STEP, PURPOSE = np.uint64(0xD1342543DE82EF95), np.uint64(0xDA942042E4DD58B5)
INDEX, OTHER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
ROUNDING = 1e-6  # by which probabilities may be off
SINE_SERIES = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(19, 0, -2))


@inner
def _scramble(bits: Any) -> Any:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inner
def _bits(seed: int, step: int, purpose: int, index: int, other: int) -> Any:
    stream = _scramble(
        _scramble(np.uint64(seed) + INDEX) + np.uint64(step) * STEP + np.uint64(purpose) * PURPOSE
    )
    return _scramble(stream + np.uint64(index) * INDEX + np.uint64(other) * OTHER)


@inner
def _next(bits: Any) -> Any:
    return _scramble(bits + STEP)


@inner
def _uniform(bits: Any) -> float:
    """The top 52 bits as a number strictly between 0 and 1."""
    one_to_two = np.uint64((bits >> np.uint64(12)) | np.uint64(0x3FF0000000000000)).view(np.float64)
    return float(one_to_two) - (1.0 - 2.0**-53)


@inner
def _normal(bits: Any) -> float:
    """The Box-Muller transform. Half a turn of the angle gives the same distribution as a whole one."""
    angle = math.pi * (_uniform(_next(bits)) - 0.5)
    return math.sqrt(-2.0 * log(_uniform(bits))) * (angle * polynomial(angle * angle, SINE_SERIES))


@native
def uniform(seed: int, step: int, purpose: int, index: int, other: int) -> float:
    return _uniform(_bits(seed, step, purpose, index, other))


@native
def normal(seed: int, step: int, purpose: int, index: int, other: int) -> float:
    return _normal(_bits(seed, step, purpose, index, other))


@native
def log_gamma(shape: float, seed: int, step: int, purpose: int, index: int, other: int) -> float:
    """Marsaglia and Tsang's Gamma(shape + 1), scaled down in logarithms so that it cannot underflow."""
    bits = _bits(seed, step, purpose, index, other)
    scaling = log(_uniform(bits)) / shape
    centre = shape + 2.0 / 3.0
    reach = 1.0 / math.sqrt(9.0 * centre)
    while 0.0 < centre < math.inf:
        bits += PURPOSE
        draw, chance = _normal(_scramble(bits)), _uniform(_next(bits))
        root = 1.0 + draw * reach
        cube, squared = root * root * root, draw * draw
        if root > 0.0 and (
            chance < 1.0 - 0.0331 * squared * squared
            or log(chance) < 0.5 * squared + centre * (1.0 - cube + log(cube))
        ):
            return log(centre * cube) + scaling
    return math.nan


@native
def uniforms(seed: int, purpose: int, whose: np.ndarray) -> np.ndarray:
    """One draw for each of these agents, made before the first step."""
    draws = np.empty(len(whose))
    for place in range(len(whose)):
        draws[place] = uniform(seed, 0, purpose, whose[place], 0)
    return draws


@native
def _whole(purpose: float) -> int:
    """A purpose such as 0.5, as a whole number that no small one equals."""
    return int(np.float64(purpose).view(np.int64) >> 2)


class Dice:
    """`self.noise` of one row. See `itinerant.agents.base.Noise`."""

    __slots__ = ("row",)

    def __init__(self, row: Any) -> None:
        self.row = row

    def _place(self, purpose: Any, apart: int, other: Any, attempt: int) -> tuple[int, int, int, int, int]:
        """`apart` keeps one distribution's draws independent of another's for the same purpose."""
        if not isinstance(purpose, int):
            purpose = int(purpose) if purpose == int(purpose) else _whole(float(purpose))
        if other is not None:
            if not isinstance(other, Agent):
                raise TypeError(
                    "noise takes a purpose and, for a pair, the other agent. "
                    "For a draw between two bounds, use self.random.uniform(low, high)."
                )
            attempt = getattr(other, THE_LUCK) + attempt * 2**41
        world = getattr(self.row, THE_WORLD)
        purpose = purpose ^ apart if purpose >= 0 else +purpose
        return world.seed, world.step, purpose, getattr(self.row, THE_LUCK), operator.index(attempt)

    def uniform(self, purpose: float, other: Any = None, *, attempt: int = 0) -> float:
        return uniform(*self._place(purpose, 0, other, attempt))

    def normal(self, purpose: float, other: Any = None, *, attempt: int = 0) -> float:
        return normal(*self._place(purpose, 2**62, other, attempt))

    def log_gamma(self, shape: float, purpose: float, other: Any = None, *, attempt: int = 0) -> float:
        return log_gamma(float(shape), *self._place(purpose, 2**61, other, attempt))

    def choose(self, purpose: float, *probabilities: float) -> int:
        draw, total, least, chosen = self.uniform(purpose), 0.0, 0.0, len(probabilities) - 1
        for place, probability in enumerate(probabilities):
            total, least = total + probability, min(least, probability)
            if draw < total and place < chosen:
                chosen = place
        if not (abs(total - 1.0) < ROUNDING) & (least > -ROUNDING):
            raise ValueError(
                f"{_who(self.row)} has the probabilities {probabilities}, "
                "which are not finite, are below 0 or do not add up to 1."
            )
        return self._noted(chosen, probabilities, False)

    def happens(self, purpose: float, chance: float) -> bool:
        if not 0.0 <= chance <= 1.0:
            raise ValueError(f"{_who(self.row)} has a probability of {chance}. It must be from 0 to 1.")
        return self._noted(int(self.uniform(purpose) < chance), (1.0 - chance, chance), True) == 1

    def _noted(self, chosen: int, probabilities: Any, is_yes_or_no: bool) -> int:
        """While a recording is followed, what was observed stands in for the draw."""
        if getattr(self.row, TRACKING):
            if getattr(self.row, ON_OFFER):
                raise ValueError(f"{_who(self.row)} draws a second choice, and a recording has only one.")
            if (observed := getattr(self.row, OBSERVED)) >= len(probabilities):
                raise ValueError(f"{_who(self.row)} is recorded as choosing {observed}, which it cannot.")
            chosen = observed if observed >= 0 else chosen
            setattr(self.row, LIKELIHOOD, probabilities[chosen])
            setattr(self.row, ON_OFFER, len(probabilities))
        note_choice(self.row, chosen, probabilities, is_yes_or_no)
        return chosen


def note_choice(row: Any, chosen: int, probabilities: Any, is_yes_or_no: bool) -> None:
    """For whoever is asking this agent why, which is always done in Python."""
    if (choices := row._itinerant_table.memory.choices.get(id(row))) is not None:
        labels = ("No", "Yes") if is_yes_or_no else [f"Option {at}" for at in range(len(probabilities))]
        choices.append((chosen, dict(zip(labels, probabilities, strict=True))))


def _nothing(*arguments: Any) -> None:
    pass


note_choice.compiled_as = _nothing  # type: ignore[attr-defined]


def _who(row: Any) -> str:
    return getattr(row, THE_WORLD).blame(row)
