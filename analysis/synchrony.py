"""Kuramoto's order parameter, for actions and for continuous states. The paper leaves the phases open."""

import numpy as np
from numpy.typing import ArrayLike


def kuramoto_order(phases: ArrayLike) -> np.ndarray:
    """R = |mean of exp(i × phase)| over the last axis: 1 if all agree, 0 if they are evenly spread."""
    return np.abs(np.exp(1j * np.asarray(phases)).mean(axis=-1))


def action_synchrony(actions: ArrayLike, n_actions: int = 3) -> np.ndarray:
    """R at each step of `actions` (steps by agents), with the actions evenly spaced on the circle."""
    return kuramoto_order(2 * np.pi * np.asarray(actions) / n_actions)


def state_synchrony(states: ArrayLike) -> np.ndarray:
    """R at each step of `states` (steps by agents), with the run's two extremes half a turn apart."""
    values = np.asarray(states, dtype=float)
    return kuramoto_order(np.pi * values / (np.ptp(values) or 1.0))
