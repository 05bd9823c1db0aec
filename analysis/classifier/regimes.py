"""Does a series dwell in separate regimes, and what moves it from one to the other?"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from itinerant.analysis.classifier.determinism import crossing_interval, nearest_rows

MAX_CELLS = 150
MAX_CELL_ROWS = 20_000
MIN_SWITCHES = 6
MAX_PARTNERS = 8
BINS = 200


@dataclass(frozen=True, eq=False)
class Regimes:
    """Two regimes: where `signal` is at most `low`, and at least `high`. A stay lasts until the other's."""

    signal: np.ndarray
    low: float
    high: float

    @cached_property
    def inside(self) -> np.ndarray:
        return (self.signal <= self.low) | (self.signal >= self.high)

    @cached_property
    def side(self) -> np.ndarray:
        """For each row, whether the regime last visited was the high one."""
        rows = np.where(self.inside, np.arange(len(self.signal)), np.argmax(self.inside))
        return self.signal[np.maximum.accumulate(rows)] >= self.high

    @cached_property
    def switches(self) -> np.ndarray:
        """The first row of each stay but the first."""
        return np.flatnonzero(np.diff(self.side)) + 1

    @cached_property
    def stays(self) -> np.ndarray:
        return np.diff(self.switches, prepend=0, append=len(self.signal))

    @property
    def shorter_stay(self) -> float:
        """The mean stay in the regime that is left sooner."""
        return float(min(self.stays[::2].mean(), self.stays[1::2].mean())) if len(self.switches) else 0.0

    @property
    def irregularity(self) -> float:
        """The stays' coefficient of variation in the more regular regime: 0 for a clock, 1 for chance."""
        whole = self.stays[1:-1]
        if len(whole) < 4:
            return 0.0
        return float(min(stays.std() / stays.mean() for stays in (whole[::2], whole[1::2])))


def slow_regimes(states: np.ndarray) -> tuple[Regimes, float]:
    """The split of `states` that the dynamics is slowest to mix, and its relaxation time in rows.

    This is the slowest mode that does not oscillate, of the matrix of moves between k-means cells.
    """
    sample = states[np.linspace(0, len(states) - 1, min(len(states), MAX_CELL_ROWS)).astype(int)]
    seeds = np.random.default_rng(0).choice(len(sample), min(MAX_CELLS, len(sample) // 30), replace=False)
    with warnings.catch_warnings(action="ignore"):  # an empty cell does no harm
        centres = kmeans2(sample, sample[seeds], iter=6, minit="matrix")[0]
    cells = np.unique(vq(states, centres)[0], return_inverse=True)[1]
    moves = np.zeros((cells.max() + 1,) * 2)
    np.add.at(moves, (cells, np.roll(cells, -1)), 1)  # the last row leads to the first, so no cell is a trap
    values, modes = np.linalg.eig(moves / moves.sum(axis=1, keepdims=True))
    real = np.where(np.abs(values.imag) <= 0.5 * (1 - values.real) + 1e-9, values.real, 0)
    slowest = np.argsort(real)[-min(2, len(real))]
    signal = modes[cells, slowest].real
    middle = signal.mean()
    low, high = (
        np.mean(side) if len(side) else middle for side in (signal[signal < middle], signal[signal > middle])
    )
    margin = 0.25 * (high - low)
    relaxation = -1 / np.log(np.clip(real[slowest], 1e-9, 1 - 1e-9))
    return Regimes(signal, low + margin, high - margin), float(relaxation)


def swing_time(table: np.ndarray, regimes: Regimes) -> float:
    """The rows that the fastest column takes to swing from one side to the other, within a regime."""
    within = table.copy()
    for side in np.unique(regimes.side):
        within[regimes.side == side] -= table[regimes.side == side].mean(axis=0)
    return min(crossing_interval(column) for column in within.T)


def jolt(
    states: np.ndarray, regimes: Regimes, swing: float, floor: float = 1e-9, share: float = 0.5
) -> float:
    """The factor by which a state parts from its look-alikes in one row, at worst, before a typical switch.

    A smooth rule can stretch a gap only a few times in one step. A kick from outside has no such bound.
    Noise or rounding hides gaps under `floor`. This `share` of the switches is smoother than the typical one.
    """
    lead = int(6 * swing)
    switches = regimes.switches[(regimes.switches >= lead) & (regimes.switches < len(states) - 1)]
    if not len(switches):
        return np.nan
    switches = switches[:: len(switches) * lead // 20_000 + 1]
    rows = (switches[:, None] + np.arange(-lead, 1)).ravel()
    nearest = nearest_rows(states[:-1], states[rows], 12)
    elsewhere = np.abs(nearest - rows[:, None]) > lead
    used = elsewhere & (elsewhere.cumsum(axis=1) <= 3)
    before, after = (
        np.sum(used * np.linalg.norm(states[nearest + i] - states[rows + i, None], axis=2), axis=1)
        for i in (0, 1)
    )
    return float(np.quantile((after / (before + 3 * floor)).reshape(len(switches), -1).max(axis=1), share))


def deepest_valley(signal: np.ndarray) -> tuple[Regimes, float] | None:
    """The regimes on either side of the density's deepest valley, and its share of the lower peak."""
    first, last = np.quantile(signal, [0.002, 0.998])
    if last - first < 1e-9:
        return None
    pad = 0.15 * (last - first)
    counts, edges = np.histogram(signal, BINS, (first - pad, last + pad))
    width = 0.1 * min(signal.std(), (last - first) / 4) * (5000 / len(signal)) ** 0.1
    density = gaussian_filter1d(counts.astype(float), width / (edges[1] - edges[0]), mode="constant")
    peak = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    below = counts.cumsum() / len(signal)
    depth = np.where((below > 0.03) & (below < 0.97), density / (peak + 1e-12), 1.0)
    if depth.min() > 0.9:
        return None
    valley = int(np.median(np.flatnonzero(depth[: np.argmin(depth) + BINS // 10] <= depth.min() + 0.01)))
    # Each regime begins half way from the valley to the nearest point as high as the lower peak.
    tall = np.flatnonzero(density >= 0.9 * peak[valley])
    left, right = tall[tall <= valley].max(initial=0), tall[tall >= valley].min(initial=BINS - 1)
    low, high = edges[(2 * left + valley) // 3 + 1], edges[(2 * right + valley) // 3]
    return Regimes(signal, low, high), float(depth.min())


def partner_regimes(table: np.ndarray, swing: float) -> tuple[Regimes, float] | None:
    """The clearest lasting regimes of two columns moving together and against each other, and their valley.

    Many coupled parts have too many regimes for cells to tell apart, but each change regroups the parts.
    """
    moves, window = (
        np.diff(table[:, :MAX_PARTNERS], axis=0, prepend=table[:1, :MAX_PARTNERS]),
        int(8 * swing) + 1,
    )
    found = [deepest_valley(smooth(one * other, window)) for one, other in combinations(moves.T, 2)]
    lasting = [
        each
        for each in found
        if each and each[0].low < 0 < each[0].high and each[0].shorter_stay > 4 * window
    ]
    return min(lasting, key=lambda each: (len(each[0].switches) < MIN_SWITCHES, each[1]), default=None)


def smooth(signal: np.ndarray, window: int) -> np.ndarray:
    return uniform_filter1d(signal, window, mode="reflect")
