"""Marks that measurement leaves on a series, which would otherwise pass for dynamics."""

import numpy as np
from scipy.ndimage import distance_transform_cdt, gaussian_filter1d

FINE_LEVELS = 50  # with more values than this, a repeated row is no accident


def fresh_rows(table: np.ndarray) -> np.ndarray:
    """Which rows hold a new reading. A logger may write each one several times."""
    changes = np.flatnonzero(np.any(table[1:] != table[:-1], axis=1)) + 1
    if not FINE_LEVELS <= len(changes) < len(table) - 1:
        return np.arange(len(table))
    hold = int(np.gcd.reduce(np.diff(changes)))
    if hold > 1:
        return np.arange(changes[0] % hold, len(table), hold)
    # A gauge at rest repeats a few values for long. Irregular holding repeats any value, briefly.
    repeated = np.setdiff1d(np.arange(1, len(table)), changes)
    distinct = len(np.unique(table[repeated], axis=0))
    least = 0 if len(np.unique(table, axis=0)) > 0.95 * len(table) else FINE_LEVELS
    if distinct > max(least, 0.5 * np.sum(np.diff(repeated, prepend=-2) > 1)):
        return np.append(0, changes)
    return np.arange(len(table))


def resolution(column: np.ndarray) -> float:
    """The usual gap between neighbouring values."""
    return float(np.median(np.diff(np.unique(column))))


def piled_ends(column: np.ndarray) -> list[int]:
    """The ends (-1 or 1) at which values pile up, as they do where a scale is cut off."""
    counts = np.unique(column, return_counts=True)[1]
    if len(counts) < 4:
        return []
    ends = {-1: counts[:2], 1: counts[::-1][:2]}
    return [end for end, (last, inner) in ends.items() if last > max(0.005 * len(column), 0.4 * inner)]


def is_rough(column: np.ndarray) -> bool:
    """Whether the scale is coarse or cut off."""
    return len(np.unique(column)) <= FINE_LEVELS or bool(piled_ends(column))


def unclipped(column: np.ndarray) -> np.ndarray:
    """`column` with each stay at a piled end bent outwards, as far as a walk with its steps would go."""
    step, result = np.sqrt(np.mean(np.diff(column) ** 2)), column.copy()
    for end in piled_ends(column):
        resting = end * column == np.max(end * column)
        sizes = np.random.default_rng(0).uniform(0.3, 1.5, len(column))[np.cumsum(~resting) % len(column)]
        result += end * step * sizes * np.sqrt(distance_transform_cdt(resting))
    return result


def as_turns(column: np.ndarray) -> np.ndarray:
    """Each value's place on a circle that joins the ends of the range, from 0 to 1."""
    return (column - column.min()) / (np.ptp(column) + resolution(column))


def wraps(column: np.ndarray) -> bool:
    """Whether the two ends of the range are one place, as 0 and 360 are."""
    counts = np.unique(column, return_counts=True)[1]
    if len(counts) < 8 or max(counts[0] / counts[1:4].mean(), counts[-1] / counts[-4:-1].mean()) > 4:
        return False
    turns = as_turns(column)
    steps = np.diff(turns)
    around = np.abs(steps - np.round(steps))
    edges = [np.flatnonzero(gap[1:-1] < 0.015) + 1 for gap in (turns, turns.max() - turns)]
    if min(map(len, edges)) < 10:
        return False
    leaps = np.abs(steps) > 0.5
    if all(np.mean(leaps[rows] | leaps[rows - 1]) < 0.15 for rows in edges):
        return False
    # A slow angle leaps from end to end in what is an ordinary step on the circle.
    if np.mean(around) < 0.15 and np.mean(around[leaps]) < 2.5 * np.sqrt(np.mean(around**2)):
        return True
    # A fast one comes to both ends, and leaves them, in the same way.
    pairs = ([np.exp(2j * np.pi * steps[rows - shift]) for rows in edges] for shift in (0, 1))
    return all(abs(a.mean() - b.mean()) < max(0.6 * min(a.std(), b.std()), 0.4) for a, b in pairs)


def unwrapped(column: np.ndarray) -> np.ndarray:
    """`column` with its circle cut where it is seen least."""
    turns = as_turns(column)
    density = gaussian_filter1d(np.histogram(turns, 200, (0, 1))[0].astype(float), 10, mode="wrap")
    turns = (turns - (np.argmin(density) + 0.5) / 200) % 1
    return np.round((turns - turns.mean()) / turns.std(), 7)
