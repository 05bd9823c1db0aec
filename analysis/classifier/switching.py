"""Look in a noisy column for switches between regimes of different level or different spread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from itinerant.analysis.classifier.regimes import MIN_SWITCHES, Regimes, deepest_valley, smooth
from itinerant.analysis.classifier.rhythm import kurtosis, memory, shocks
from itinerant.analysis.classifier.roughness import FINE_LEVELS, piled_ends, resolution, unclipped

WINDOWS = (1, 3, 8, 20, 50, 128)
MIN_STAY = 5
MIN_IRREGULARITY = 0.4
FEW_LEVELS = 6


@dataclass(frozen=True, eq=False)
class Split:
    """A hint of two regimes. It is `clear` if chance cannot account for it."""

    quantity: str  # "level" or "spread"
    regimes: Regimes | None
    clear: bool


def splits(column: np.ndarray) -> Iterator[Split]:
    """Each sign of two lasting regimes in `column`, at ever heavier smoothing."""
    levels = np.unique(column)
    if len(levels) <= FEW_LEVELS:
        yield from level_splits(column, levels)
    doubtful = made_by_scale(column, levels)
    clipped = bool(piled_ends(column))  # which changes the spread near the ends
    for split in smoothed_splits(column):
        yield replace(split, clear=split.clear and not (doubtful or (clipped and split.quantity == "spread")))


def made_by_scale(column: np.ndarray, levels: np.ndarray) -> bool:
    """Whether the scale would put valleys into a quantity that only wanders."""
    steps = np.diff(column)
    if len(levels) > FINE_LEVELS:
        gap = deepest_valley(column)  # which is no barrier if the column hovers at it
        if gap and gap[1] < 0.05 and flickers(column > (gap[0].low + gap[0].high) / 2):
            return True
    elif 2 < len(levels) <= 10 and np.mean(steps == 0) > 0.6 and flickers(column):
        return True
    if not piled_ends(column) or np.mean(steps**2) > 0.6 * column.var():
        return False
    # The ends of a slider gather a slow quantity, so only a valley between them shows a barrier.
    inner = column[(column > levels[0]) & (column < levels[-1])]
    between = deepest_valley(inner + resolution(column) * np.random.default_rng(0).random(len(inner)))
    return between is None or between[1] > 0.5


def smoothed_splits(column: np.ndarray) -> Iterator[Split]:
    # Between neighbouring values of a rounded or counted quantity lie valleys that mean nothing.
    dither = resolution(column) * (np.random.default_rng(0).random(len(column)) - 0.5)
    # Where the column rests on such values, smoothing keeps those valleys, so the dither is added afterwards.
    rests = np.mean(np.diff(column) == 0) > 0.4 and np.mean(np.diff(column) ** 2) < 0.6 * column.var()
    column = unclipped(column)
    size = np.abs(shocks(column + dither))
    # Smoothing makes valleys and stays even of independent values, so each split must beat a shuffled copy.
    shuffle = np.random.default_rng(1).permutation(len(column))
    for window in WINDOWS:
        if window <= len(column) / 50:
            level = smooth(column, window) + dither if rests else smooth(column + dither, window)
            yield from valley_split("level", level, smooth((column + dither)[shuffle], window), window)
            if window >= 8:
                spread, control = (
                    np.log(smooth(each, window) + 0.1 * size.mean()) for each in (size, size[shuffle])
                )
                for split in valley_split("spread", spread, control, window):
                    yield replace(split, clear=split.clear and not rests)


def valley_split(quantity: str, signal: np.ndarray, control: np.ndarray, window: int) -> Iterator[Split]:
    found = deepest_valley(signal)
    if found and found[0].shorter_stay >= max(MIN_STAY, 2.5 * window):
        regimes, depth = found
        count, by_chance = len(regimes.switches), Regimes(control, regimes.low, regimes.high)
        if len(by_chance.switches) > count / 2 and by_chance.shorter_stay > regimes.shorter_stay / 1.5:
            return
        deep = count >= MIN_SWITCHES and depth < min(0.85 - 1.8 / np.sqrt(count), 0.7)
        if deep or depth < 0.6:
            # A switch wipes the memory of the last regime. A random walk's memory outlasts its "stays".
            forgets = memory(signal) <= regimes.stays.mean()
            yield Split(quantity, regimes, deep and forgets and regimes.irregularity >= MIN_IRREGULARITY)
    # Regimes that overlap leave no valley, but flatten the top of the density.
    flatter = min(kurtosis(control), 3) - kurtosis(signal)
    if window > 1 and flatter > 0.35 and flatter > 0.35 + 6 * np.sqrt(memory(signal) / len(signal)):
        yield Split(quantity, None, False)


def flickers(column: np.ndarray) -> bool:
    """Whether more values last a single row than chance allows, as where a quantity hovers at a mark."""
    starts = np.flatnonzero(np.diff(column, prepend=np.nan))
    runs, values = np.diff(starts, append=len(column)), column[starts]
    # Chance alone ends one in m runs of mean length m after a single row.
    expected = sum(np.sum(values == level) / runs[values == level].mean() for level in np.unique(values))
    return bool(np.sum(runs == 1) > 1.1 * expected + 2.5 * np.sqrt(expected) + 1)


def level_splits(column: np.ndarray, levels: np.ndarray) -> Iterator[Split]:
    """A column of a few values is switching if it holds them. A rounded quantity flickers between them."""
    run, steady = len(column) / (1 + np.count_nonzero(np.diff(column))), not flickers(column)
    for low, high in pairwise(levels):
        regimes = Regimes(column, low, high)
        if min(regimes.shorter_stay, run) >= MIN_STAY and (len(levels) == 2 or steady):
            many = len(regimes.switches) >= MIN_SWITCHES and regimes.irregularity >= MIN_IRREGULARITY
            yield Split("level", regimes, many and steady)
