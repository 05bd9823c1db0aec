"""Textbook maps, flows and random processes, from which the systems of known kind are built."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.integrate import odeint
from scipy.signal import lfilter

TRANSIENT = 1000

Source = Callable[[int, Generator], np.ndarray]  # rows and a generator in, a series out


def orbit(step: Callable[[Any], Any], start: Sequence[float], noise: float = 0.0) -> Source:
    """Iterate a map from near `start`, adding noise of this sd to the state, and drop the transient."""

    def source(n_rows: int, rng: Generator) -> np.ndarray:
        state = np.array(start) + 0.01 * rng.random(len(start))
        rows = noise * rng.standard_normal((TRANSIENT + n_rows, len(start)))
        for row in rows:
            row += step(state)
            state = row
        return rows[TRANSIENT:]

    return source


def flow(velocity: Callable[..., Sequence[float]], start: Sequence[float], interval: float) -> Source:
    """Integrate a differential equation from near `start`, and sample it at this interval."""

    def source(n_rows: int, rng: Generator) -> np.ndarray:
        times = np.concatenate([np.arange(100.0), 100 + interval * np.arange(n_rows)])
        state = np.array(start) + 0.1 * rng.random(len(start))
        return odeint(lambda x, _: velocity(*x.tolist()), state, times, rtol=1e-6, atol=1e-8)[100:]

    return source


def logistic(rate: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: rate * x * (1 - x)


def henon(state: np.ndarray) -> tuple[float, float]:
    x, y = state
    return 1 - 1.4 * x * x + y, 0.3 * x


def ikeda(state: np.ndarray) -> tuple[float, float]:
    z = complex(*state)
    z = 1 + 0.9 * z * np.exp(1j * (0.4 - 6 / (1 + abs(z) ** 2)))
    return z.real, z.imag


def lorenz(x: float, y: float, z: float) -> tuple[float, float, float]:
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def lorenz_96(*x: float) -> list[float]:
    return [(x[(i + 1) % len(x)] - x[i - 2]) * x[i - 1] - x[i] + 8 for i in range(len(x))]


def chua(x: float, y: float, z: float) -> tuple[float, float, float]:
    diode = -5 / 7 * x - 3 / 14 * (abs(x + 1) - abs(x - 1))
    return 15.6 * (y - x - diode), x - y + z, -28 * y


def rossler(c: float) -> Callable[..., Sequence[float]]:
    return lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - c))


def coupled_maps(n_maps: int, a: float, coupling: float, noise: float = 1e-13) -> Source:
    """Kaneko's globally coupled maps: x' = (1 - coupling) f(x) + coupling mean f(x), f(x) = 1 - a x²."""

    def step(x: np.ndarray) -> np.ndarray:
        mapped = 1 - a * np.minimum(x * x, 1)
        return (1 - coupling) * mapped + coupling * mapped.sum() / n_maps

    # Without a trace of noise, rounding makes two close maps equal for ever.
    return lambda n_rows, rng: orbit(step, (0.98 * rng.random(n_maps)).tolist(), noise)(n_rows, rng)


def autoregression(*coefficients: float, n_columns: int = 1, tails: float = 0.0) -> Source:
    """Linear noise. With `tails`, its shocks follow Student's t with that many degrees of freedom."""

    def source(n_rows: int, rng: Generator) -> np.ndarray:
        shape = (TRANSIENT + n_rows, n_columns)
        shocks = rng.standard_t(tails, shape) if tails else rng.standard_normal(shape)
        rows = lfilter([1.0], [1.0, *(-c for c in coefficients)], shocks, axis=0)[TRANSIENT:]
        return rows / rows.std(axis=0)

    return source


def markov_chain(rate: float, n_states: int = 2) -> Source:
    """A state that jumps to another with this probability at each step."""

    def source(n_rows: int, rng: Generator) -> np.ndarray:
        jumps = (rng.random(n_rows) < rate) * rng.integers(1, n_states, n_rows)
        return (jumps.cumsum() % n_states)[:, None].astype(float)

    return source


def wave(shape: Callable[[np.ndarray], np.ndarray], period: float) -> Source:
    """A function of phase in radians, started at a random phase."""
    return lambda n_rows, rng: shape(2 * np.pi * (np.arange(n_rows) / period + rng.random()))[:, None]


def combine(rule: Callable[..., np.ndarray], *sources: Source) -> Source:
    return lambda n_rows, rng: rule(*(source(n_rows, rng) for source in sources))


def beside(*sources: Source) -> Source:
    """The columns of several sources in one table."""
    return combine(lambda *tables: np.hstack(tables), *sources)


def observed(source: Source, noise: float, columns: Sequence[int] | slice = slice(None)) -> Source:
    """Some columns of `source`, measured with noise of this share of each column's sd."""

    def measured(n_rows: int, rng: Generator) -> np.ndarray:
        rows = source(n_rows, rng)[:, columns]
        return rows + noise * rows.std(axis=0) * rng.standard_normal(rows.shape)

    return measured
