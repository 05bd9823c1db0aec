"""Twin runs: two copies of a system get the same noise and a small difference. Does the gap grow?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# Between these a gap is above rounding error, and small enough to grow or shrink at a steady rate.
SMALLEST_GAP, LARGEST_GAP = 1e-14, 1e-3
NUDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Divergence:
    """How far twins lie apart: their `gaps`, and the `exponent` at which those grow."""

    gaps: np.ndarray  # a row for each pair of twins, and a column for each step from 0

    @property
    def typical_gap(self) -> np.ndarray:
        """The median gap at each step."""
        return np.median(self.gaps, axis=0)

    @property
    def exponent(self) -> float | None:
        """The largest Lyapunov exponent per step: the slope of the mean log gap while the gap is small.

        Positive means chaos. It is -inf if the twins merge at once, and None if the gap is never small.
        """
        small = (self.typical_gap > SMALLEST_GAP) & (self.typical_gap < LARGEST_GAP)
        length = int(np.argmin(np.append(small, False)))
        if length < 2:
            return -np.inf if length and self.typical_gap[-1] <= SMALLEST_GAP else None
        steps = np.arange(length // 4, length)  # at first, the gap is still turning to its fastest direction
        logs = np.log(np.clip(self.gaps[:, steps], SMALLEST_GAP / 1000, None)).mean(axis=0)
        return float(np.polyfit(steps, logs, 1)[0])


def twin_divergence(
    step: Callable[[np.ndarray, int], ArrayLike],
    start: ArrayLike,
    steps: int,
    pairs: int = 200,
    nudge: float = NUDGE,
    rng: int = 0,
) -> Divergence:
    """Follow `pairs` nudged twins for `steps` steps each, one after another along the orbit of `start`.

    Args:
        step: `step(state, time)` returns the next state. Any noise in it must depend on `time` alone, so
            that both twins get the same.
        start: The first state.
        steps: How long each pair is followed. The first such stretch is dropped as a transient.
        pairs: The number of pairs.
        nudge: How far apart two twins start.
        rng: The seed of the nudges.

    Examples:
        >>> found = twin_divergence(lambda x, time: 4 * x * (1 - x), start=0.3, steps=25)
        >>> f"{found.exponent:.1f}"  # ln 2
        '0.7'
    """
    if steps < 1 or pairs < 1 or not nudge > 0:
        raise ValueError("steps and pairs must be at least 1, and nudge must be above 0.")
    directions = np.random.default_rng(rng)
    state = np.atleast_1d(np.array(start, dtype=float))
    gaps = np.empty((pairs + 1, steps + 1))
    for pair in range(pairs + 1):
        direction = directions.standard_normal(state.shape)
        twin = state + nudge * direction / np.linalg.norm(direction)
        gaps[pair, 0] = np.linalg.norm(twin - state)
        for i in range(steps):
            state, twin = (np.array(step(each, pair * steps + i), dtype=float) for each in (state, twin))
            gaps[pair, i + 1] = np.linalg.norm(twin - state)
        if not np.isfinite(gaps[pair]).all():
            raise ValueError(f"The state is no longer finite by step {(pair + 1) * steps}.")
    return Divergence(gaps[1:])
