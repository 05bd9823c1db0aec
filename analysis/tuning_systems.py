"""The systems of known kind on which the classifier's rules and thresholds were set."""

import numpy as np
from numpy.random import Generator
from scipy.signal import sawtooth

from itinerant.analysis.textbook_systems import (
    Source,
    autoregression,
    beside,
    chua,
    combine,
    coupled_maps,
    flow,
    henon,
    ikeda,
    logistic,
    lorenz,
    lorenz_96,
    markov_chain,
    observed,
    orbit,
    rossler,
    wave,
)


def poisson(rates: Source) -> Source:
    return lambda n_rows, rng: rng.poisson(rates(n_rows, rng))


def settling(source: Source, height: float, share: float) -> Source:
    """`source` with a start that lies `height` away and fades over this share of the series."""
    return lambda n_rows, rng: (
        source(n_rows, rng) + height * np.exp(-((np.arange(n_rows) / (share * n_rows)) ** 2))[:, None]
    )


def herding(n_rows: int, rng: Generator) -> np.ndarray:
    """The share of 30 people who say yes, when each follows the last step's majority with some noise."""
    shares = [0.5]
    for _ in range(n_rows):
        shares.append(rng.binomial(30, 1 / (1 + np.exp(-5.2 * (shares[-1] - 0.5)))) / 30)
    return np.array(shares[1:])[:, None]


def triple_well(x: np.ndarray) -> np.ndarray:
    return x - 0.4 * np.sin(x) - 0.2 * (x - np.clip(x, -7, 7)) * 3


WHITE = autoregression()
LOGISTIC = orbit(logistic(3.99), [0.3])
HENON = orbit(henon, [0.1, 0.1])
IKEDA = orbit(ikeda, [0.1, 0.1])
LORENZ = flow(lorenz, [1, 1, 20], 0.02)
ROSSLER = flow(rossler(5.7), [1, 1, 0], 0.25)
THREE_MAPS = coupled_maps(3, 2.0, 0.2574)
DOUBLE_WELL = orbit(lambda x: x + 0.3 * (x - x**3), [1.0], 0.22)
LOZI = orbit(lambda v: (1 - 1.7 * abs(v[0]) + v[1], 0.5 * v[0]), [0.1, 0.1])

TUNING: dict[str, dict[str, Source]] = {
    "one_regime": {
        "white noise": autoregression(n_columns=3),
        "AR(1), 0.9": autoregression(0.9, n_columns=2),
        "AR(1), 0.98": autoregression(0.98),
        "AR(2), damped swings": autoregression(1.6, -0.85),
        "heavy-tailed AR(1)": autoregression(0.7, tails=3),
        "AR(1) rounded to few values": combine(lambda x: np.round(0.8 * x), autoregression(0.97)),
        "uniform noise": lambda n_rows, rng: rng.random((n_rows, 4)),
        "five-point ratings": combine(
            lambda x: np.clip(np.round(x), -2, 2), autoregression(0.8, n_columns=3)
        ),
        "rare jumps of any size": combine(lambda x, y: x * (y > 1.6), WHITE, WHITE),
        "rare events": combine(lambda x: x > 2, autoregression(n_columns=2)),
        "AR(1) after a long transient": settling(autoregression(0.8), 8, 0.1),
        "noise and its square": combine(lambda x: np.hstack([x, np.roll(x, 1) ** 2]), autoregression(0.9)),
        "moving average of skewed noise": combine(
            lambda x: x**2 + np.roll(x, 1, axis=0) ** 2, autoregression(n_columns=2)
        ),
        "log-normal AR(1)": combine(np.exp, autoregression(0.85, n_columns=2)),
        "Poisson counts": poisson(combine(lambda x: np.exp(0.3 * x), autoregression(0.9))),
        "shares out of 12": lambda n_rows, rng: rng.binomial(12, [0.2, 0.5, 0.7], (n_rows, 3)) / 12,
        "threshold autoregression": orbit(lambda x: np.where(x > 0, 0.8 * x, -0.4 * x), [0.0], 1.0),
        "mixed AR(2) after a transient": settling(
            combine(lambda x: x @ np.tri(3), autoregression(0.5, 0.3, n_columns=3)), -15, 0.05
        ),
    },
    "periodic": {
        "noisy sine": observed(wave(np.sin, 37.3), 0.5),
        "noisy square wave": observed(wave(lambda x: np.sign(np.sin(x)), 80), 0.2),
        "two incommensurate sines": combine(np.add, wave(np.sin, 20), wave(np.sin, 20 * 2**0.5)),
        "logistic map, period 4": orbit(logistic(3.5), [0.3]),
        "van der Pol": observed(flow(lambda x, y: (y, 3 * (1 - x * x) * y - x), [2, 0], 0.1), 0.02),
        "FitzHugh-Nagumo spikes": flow(
            lambda v, w: (v - v**3 / 3 - w + 0.5, 0.08 * (v + 0.7 - 0.8 * w)), [0, 0], 0.7
        ),
        "noise-shaken limit cycle": orbit(
            lambda v: (1.2 - 0.2 * v @ v) * np.array([[0.96, -0.28], [0.28, 0.96]]) @ v, [1, 0], 0.05
        ),
        "noisy sawtooth": observed(wave(sawtooth, 53.7), 0.3),
        "pulses beside noise": beside(observed(wave(lambda x: np.sin(x) > 0.9, 24), 0.3), WHITE),
        "season plus AR(1)": combine(lambda s, x: 2 * s + x, wave(np.sin, 168), autoregression(0.7)),
        "Rössler, period 2": flow(rossler(3.5), [1, 1, 0], 0.2),
        "Brusselator": flow(lambda x, y: (1 + x * x * y - 4 * x, 3 * x - x * x * y), [1, 1], 0.2),
        "delayed logistic torus": orbit(lambda v: (2.15 * v[0] * (1 - v[1]), v[0]), [0.4, 0.4]),
    },
    "noise_driven_switching": {
        "Markov switch": observed(markov_chain(0.04), 0.5),
        "Markov switch, overlapping states": observed(markov_chain(0.01), 1.2),
        "binary Markov chain": markov_chain(0.02),
        "double well": beside(DOUBLE_WELL, autoregression(0.5)),
        "switching variance": combine(lambda s, x: (1 + 2 * s) * x, markov_chain(0.005), WHITE),
        "logistic map, offset switched at random": combine(
            lambda s, x: x + 1.5 * s, markov_chain(0.01), LOGISTIC
        ),
        "double well plus chaos": combine(lambda x, y: x + y, DOUBLE_WELL, LOGISTIC),
        "logistic map, small offset switched": combine(
            lambda s, x: x + 0.3 * s, markov_chain(0.01), LOGISTIC
        ),
        "Lorenz, offset switched at random": combine(lambda s, x: x + 40 * s, markov_chain(0.002), LORENZ),
        "noisy logistic map, offset switched": observed(
            combine(lambda s, x: x + s, markov_chain(0.01), LOGISTIC), 0.05
        ),
        "4 ordered maps, shaken": coupled_maps(4, 1.8, 0.2, noise=0.03),
        "chaotic wells, shaken": orbit(lambda x: 2.57 * x - x**3, [0.5], 0.008),
        "three-state Markov switch": observed(
            combine(lambda s: np.hstack([s == 0, s == 1]), markov_chain(0.02, 3)), 0.4
        ),
        "triple well": orbit(triple_well, [0.0], 0.85),
        "herding crowd": herding,
        "Poisson counts, switching rate": poisson(combine(lambda s: 1 + 5 * s, markov_chain(0.01))),
        "switching variance in AR(1)": combine(
            lambda s, x: (1 + 3 * s) * x, markov_chain(0.008), autoregression(0.6, n_columns=2)
        ),
        "Hénon map, offset switched at random": combine(lambda s, x: x + 2 * s, markov_chain(0.005), HENON),
    },
    "chaos": {
        "logistic map": LOGISTIC,
        "logistic map, two bands": orbit(logistic(3.62), [0.3]),
        "logistic map, intermittent": orbit(logistic(3.8282), [0.3]),
        "Hénon map": HENON,
        "Hénon map, 10% noise": observed(HENON, 0.1, [0]),
        "Hénon map beside noise": beside(HENON, WHITE, autoregression(0.99)),
        "logistic map on a random drift": combine(lambda d, x: x + 0.2 * d, autoregression(0.999), LOGISTIC),
        "Lorenz": LORENZ,
        "Lorenz, x alone, 5% noise": observed(LORENZ, 0.05, [0]),
        "Rössler": ROSSLER,
        "logistic map on a season": combine(lambda s, x: x + s, wave(np.sin, 97.3), LOGISTIC),
        "logistic map, four bands": orbit(logistic(3.585), [0.3]),
        "Rössler, thin band": flow(rossler(4.3), [1, 1, 0], 0.25),
        "Lorenz-96, 6 sites": flow(lorenz_96, [8.0] * 6, 0.05),
        "Chua's double scroll": flow(chua, [0.1, 0, 0], 0.1),
        "3 synchronised maps": coupled_maps(3, 1.9, 0.6),
        "Ikeda map": IKEDA,
        "Lozi map beside noise": beside(LOZI, autoregression(0.5, n_columns=3)),
        "Ricker map, 3% noise": observed(orbit(lambda x: x * np.exp(3 * (1 - x)), [0.5]), 0.03),
        "Chen flow": flow(
            lambda x, y, z: (35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z), [1, 1, 20], 0.02
        ),
        "Sprott's jerk flow, x alone": observed(
            flow(lambda x, y, z: (y, z, -0.6 * z - y + abs(x) - 1), [0, 0, 0], 0.3), 0.0, [0]
        ),
        "8 weakly coupled maps": coupled_maps(8, 2.0, 0.05),
    },
    "chaotic_itinerancy": {
        "3 coupled maps": THREE_MAPS,
        "3 coupled maps beside noise": beside(THREE_MAPS, WHITE),
        "3 coupled maps, 2% noise": observed(THREE_MAPS, 0.02),
        "sine map on a ring of 3 cells": orbit(lambda x: (x + 0.733 * np.sin(2 * np.pi * x)) % 3, [0.3]),
        "5 coupled maps": coupled_maps(5, 2.0, 0.234),
        "10 coupled maps": coupled_maps(10, 2.0, 0.21),
        "10 coupled maps, a = 1.9": coupled_maps(10, 1.9, 0.175),
        "7 coupled maps": coupled_maps(7, 2.0, 0.215),
        "cubic map past its crisis": orbit(lambda x: 2.6 * x - x**3, [0.5]),
        "3 coupled maps, a = 1.95": coupled_maps(3, 1.95, 0.24),
        "6 coupled maps": coupled_maps(6, 2.0, 0.22),
        "Holmes map past its crisis": orbit(
            lambda v: (v[1], -0.2 * v[0] + 2.75 * v[1] - v[1] ** 3), [0.3, 0.2]
        ),
        "damped cubic map past its crisis": orbit(lambda x: 3.407 * x * (1 - x * x) * np.exp(-x * x), [0.3]),
    },
}
