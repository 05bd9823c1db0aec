"""Systems of known kind that played no part in setting the classifier's rules or thresholds."""

import numpy as np
from numpy.random import Generator

from itinerant.analysis.textbook_systems import (
    Source,
    autoregression,
    beside,
    combine,
    coupled_maps,
    flow,
    markov_chain,
    observed,
    orbit,
    wave,
)


def queue(n_rows: int, rng: Generator) -> np.ndarray:
    """How many are present, when 4 arrive in a step on average, and each leaves with a chance of 0.2."""
    counts = [20]
    for arrivals in rng.poisson(4, n_rows):
        counts.append(rng.binomial(counts[-1], 0.8) + arrivals)
    return np.array(counts[1:])[:, None]


def tinkerbell(state: np.ndarray) -> tuple[float, float]:
    x, y = state
    return x * x - y * y + 0.9 * x - 0.6013 * y, 2 * x * y + 2 * x + 0.5 * y


def toggle(state: np.ndarray) -> np.ndarray:
    """Two genes, each of which represses the other."""
    return 0.7 * state + 0.3 * 3 / (1 + state[::-1] ** 2)


CUSP = orbit(lambda x: 1 - 1.9 * np.abs(x) ** 1.5, [0.3])

HELD_OUT: dict[str, dict[str, Source]] = {
    "one_regime": {
        "ARMA(1, 1)": combine(lambda x: x + 0.6 * np.roll(x, 1, axis=0), autoregression(0.75, n_columns=2)),
        "AR(3)": autoregression(0.6, 0.5, -0.2),
        "length of a queue": queue,
        "speed of a random wind": combine(np.hypot, autoregression(0.88), autoregression(0.88)),
        "slow mood with reporting error": observed(autoregression(0.95, n_columns=2), 0.6),
        "noise in a quartic well": orbit(lambda x: x - 0.2 * np.tanh(x**3), [0.0], 0.3),
    },
    "periodic": {
        "noisy triangle wave": observed(wave(lambda x: np.arcsin(np.sin(x)), 29.4), 0.2),
        "day and week": observed(combine(lambda d, w: d + 0.6 * w, wave(np.sin, 24), wave(np.sin, 168)), 0.4),
        "Selkov's glycolysis": flow(
            lambda x, y: (-x + 0.08 * y + x * x * y, 0.6 - 0.08 * y - x * x * y), [1, 1], 0.3
        ),
        "predators and prey": observed(
            flow(lambda x, y: (x * (1 - x / 4 - y / (1 + x)), y * (x / (1 + x) - 0.5)), [1, 1], 0.5), 0.05
        ),
        "Ricker map, period 2": observed(orbit(lambda x: x * np.exp(2.3 * (1 - x)), [0.5]), 0.1),
    },
    "noise_driven_switching": {
        "genetic toggle": orbit(toggle, [2.6, 0.4], 0.16),
        "bistable neuron": orbit(lambda x: 0.5 * x + 0.5 * np.tanh(3 * x), [1.0], 0.24),
        "Markov level under AR(1)": combine(
            lambda s, x: 4 * s + x, markov_chain(0.006), autoregression(0.6, n_columns=2)
        ),
        "four-state Markov switch": observed(markov_chain(0.015, 4), 0.2),
        "cusp map, offset switched at random": combine(lambda s, x: x + 2.5 * s, markov_chain(0.008), CUSP),
    },
    "chaos": {
        "cusp map": CUSP,
        "Tinkerbell map": orbit(tinkerbell, [-0.72, -0.64]),
        "Gauss map beside noise": beside(
            orbit(lambda x: np.exp(-6.2 * x * x) - 0.5, [0.1]), autoregression(0.4)
        ),
        "Sprott's flow F": flow(lambda x, y, z: (y + z, -x + 0.5 * y, x * x - z), [0.05, 0.05, 0.05], 0.3),
        "Rucklidge's flow": flow(lambda x, y, z: (-2 * x + 6.7 * y - y * z, x, y * y - z), [1, 0, 4.5], 0.15),
        "5 weakly coupled maps": coupled_maps(5, 1.9, 0.03),
    },
    "chaotic_itinerancy": {
        "3 coupled maps, a = 1.98": coupled_maps(3, 1.98, 0.25),
        "5 coupled maps, a = 1.9": coupled_maps(5, 1.9, 0.2),
        "9 coupled maps": coupled_maps(9, 2.0, 0.21),
        "12 coupled maps": coupled_maps(12, 1.95, 0.19),
        "sine map past its crisis": orbit(lambda x: 3.1425 * np.sin(x), [1.3]),
        "two tents past their crisis": orbit(lambda x: 2.015 * np.sign(x) * (0.5 - abs(abs(x) - 0.5)), [0.3]),
        "quintic map past its crisis": orbit(lambda x: 1.8705 * x - 0.3 * x**5, [0.5]),
    },
}
