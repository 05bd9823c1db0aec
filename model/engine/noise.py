"""Random draws as a pure function of seed, step, purpose and who is concerned.

Nothing is consumed, so the order of the draws, the number of threads and the parameters cannot change them.
"""

import math
from typing import Any

import numpy as np

from itinerant.agents.elementary import equation, log, polynomial
from itinerant.model.engine.native import native

# Odd constants with well-mixed bits, one for each coordinate of a draw.
STEP, PURPOSE = np.uint64(0xD1342543DE82EF95), np.uint64(0xDA942042E4DD58B5)
INDEX, OTHER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
SINE_SERIES = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(19, 0, -2))


@equation
def _scramble(bits: Any) -> Any:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@equation
def _bits(seed: int, step: int, purpose: int, index: int, other: int) -> Any:
    stream = _scramble(
        _scramble(np.uint64(seed) + INDEX) + np.uint64(step) * STEP + np.uint64(purpose) * PURPOSE
    )
    return _scramble(stream + np.uint64(index) * INDEX + np.uint64(other) * OTHER)


@equation
def _next(bits: Any) -> Any:
    return _scramble(bits + STEP)


@equation
def _uniform(bits: Any) -> float:
    """The top 52 bits as a number strictly between 0 and 1."""
    one_to_two = np.uint64((bits >> np.uint64(12)) | np.uint64(0x3FF0000000000000)).view(np.float64)
    return float(one_to_two) - (1.0 - 2.0**-53)


@equation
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
def uniforms(seed: int, purpose: int, count: int) -> np.ndarray:
    """One draw for each agent, made before the first step."""
    draws = np.empty(count)
    for index in range(count):
        draws[index] = uniform(seed, 0, purpose, index, 0)
    return draws


class Dice:
    """`self.noise` of one row. See `itinerant.agents.base.Noise`."""

    def __init__(self, world: Any, index: int) -> None:
        self.world, self.index = world, index

    def uniform(self, purpose: int, other: int = 0) -> float:
        return uniform(self.world.seed, self.world.step, purpose, self.index, other)

    def normal(self, purpose: int, other: int = 0) -> float:
        return normal(self.world.seed, self.world.step, purpose, self.index, other)

    def log_gamma(self, shape: float, purpose: int, other: int = 0) -> float:
        return log_gamma(shape, self.world.seed, self.world.step, purpose, self.index, other)
