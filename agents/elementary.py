"""exp, log and their relatives. Use these in equations; there is no need to read them.

They agree with the `math` module to the last digit or two. Unlike it, they give the same bits on any
processor, and the compiler can apply them to several agents at once.
"""

import math

import numpy as np

from itinerant.agents.machinery.native import inner, multiply_add, native
from itinerant.agents.machinery.patching import equation

LN2_HIGH, LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, which then stands in the low bits
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
PADE_EVEN, PADE_ODD = (1 / 665280, 1 / 792, 5 / 44, 1.0), (1 / 15840, 1 / 66, 1 / 2)
LOG_SERIES = tuple(2 / n for n in range(21, 1, -2))


@inner
def polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """Horner's rule, highest power first."""
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = multiply_add(total, x, coefficient)
    return total


@inner
def _exp_as_fraction(x: float) -> tuple[float, float]:
    """e^x is 2^k times Padé's approximant of the remainder. Holds for x from −708 to 709."""
    rounded = polynomial(x, (1 / LN2_HIGH, ROUNDER))
    k = rounded - ROUNDER
    rest = polynomial(k, (-LN2_LOW, polynomial(k, (-LN2_HIGH, x))))
    even, odd = polynomial(rest * rest, PADE_EVEN), polynomial(rest * rest, PADE_ODD)
    scale = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return scale * polynomial(rest, (odd, even)), polynomial(-rest, (odd, even))


@native
def exp(x: float) -> float:
    """e to the power x."""
    above, below = _exp_as_fraction(np.float64(x))
    return 0.0 if x < -708.0 else math.inf if x > 709.0 else above / below


@native
def log(x: float) -> float:
    """The natural logarithm: k ln 2 plus a series in the remainder. log(0) is minus infinity."""
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF_BITS) >> 52
    rest = np.int64(bits - (k << 52)).view(np.float64)
    ratio = (rest - 1.0) / (rest + 1.0)
    square = ratio * ratio
    result = k * LN2_HIGH + (ratio * (2.0 + square * polynomial(square, LOG_SERIES)) + k * LN2_LOW)
    edge = -math.inf if x == 0 else math.inf if x > 0 else math.nan
    return result if (x > 0) & (x < math.inf) else edge


@native
def sigmoid(x: float) -> float:
    """The logistic function σ, which turns log-odds into a probability."""
    above, below = _exp_as_fraction(-np.float64(x))
    return 1.0 if x > 708.0 else 0.0 if x < -709.0 else below / (below + above)


@native
def logit(probability: float) -> float:
    """The inverse of `sigmoid`."""
    return log(probability / (1.0 - probability))


@equation
def clip(x: float, low: float, high: float) -> float:
    """The point of [low, high] nearest to x."""
    x = low if x < low else x
    return high if x > high else x


@equation
def power(base: float, exponent: float) -> float:
    """A positive `base` raised to `exponent`."""
    return 1.0 if exponent == 0.0 else base if exponent == 1.0 else exp(exponent * log(base))


@equation
def square(x: float) -> float:
    """x times x. It is several times faster than `x**2`."""
    return x * x
