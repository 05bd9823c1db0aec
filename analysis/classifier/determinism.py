"""Is a series chaotic? Its past look-alikes then forecast it well for a while, and ever worse after that."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

NEIGHBOURS = 4
TRAINING_SHARE = 0.7
MAX_TRAINING_ROWS = 30_000
N_FORECASTS = 1000
LINEAR_ORDER = 10
MAX_DIMENSIONS = 12
HORIZONS = 2 ** np.arange(12)

CHAOTIC_RATIO = 0.5  # the neighbours' error, as a share of a linear model's
NONLINEAR_RATIO = 0.7
MIN_LINEAR_ERROR = 0.05
MIN_GROWTH = 3.0
MIN_DOUBLING = 1.7  # when the horizon doubles, errors from noise grow by √2 at most


@dataclass(frozen=True, eq=False)
class Forecast:
    """Errors by horizon, in standard deviations, of the best state found for some columns."""

    states: np.ndarray  # one row for each row of the series
    horizons: np.ndarray
    neighbour_errors: np.ndarray
    median_errors: np.ndarray  # of the neighbours; unlike the mean, blind to rare jumps
    linear_errors: np.ndarray

    @property
    def ratio(self) -> float:
        """The least ratio of the two errors, among horizons where the linear model is really in error."""
        hard = self.linear_errors > MIN_LINEAR_ERROR
        return float(np.min(self.neighbour_errors[hard] / self.linear_errors[hard], initial=1.0))

    @property
    def rising_errors(self) -> np.ndarray:
        """The largest median error up to each horizon."""
        return np.maximum.accumulate(self.median_errors) + 1e-6

    @property
    def diverges(self) -> bool:
        """Whether the neighbours' error grows faster than noise could make it, and becomes large."""
        errors = self.rising_errors
        fast = np.any((errors[1:] > MIN_DOUBLING * errors[:-1]) & (errors[1:] > min(errors[-1] / 5, 0.1)))
        large = errors[-1] > max(MIN_GROWTH * errors[0], 0.15) or errors[-1] > max(20 * errors[0], 0.02)
        return bool(fast and large and self.neighbour_errors.max() > 2 * self.neighbour_errors[0])

    @property
    def doubling_time(self) -> float:
        """The rows in which the neighbours' error doubles, where it grows fastest."""
        errors = np.log2(self.rising_errors)
        return float(1 / np.max(np.diff(errors) / np.diff(self.horizons), initial=1e-9))

    @property
    def chaotic(self) -> bool:
        return self.ratio < CHAOTIC_RATIO and self.diverges


def embed(table: np.ndarray, copies: int, delay: int) -> np.ndarray:
    """Each row beside the rows `delay`, 2 `delay`, ... before it. Row 0 stands in for earlier ones."""
    rows = np.arange(len(table))
    return np.hstack([table[np.maximum(rows - copy * delay, 0)] for copy in range(copies)])


def principal_components(table: np.ndarray, most: int) -> np.ndarray:
    """The leading components that hold any variance, each turned so that its third moment is positive."""
    variances, axes = np.linalg.eigh(table.T @ table)
    components = table @ axes[:, variances > 1e-10 * variances[-1]][:, ::-1][:, :most]
    return components * np.where(np.sum(components**3, axis=0) < 0, -1, 1)


def crossing_interval(column: np.ndarray) -> float:
    """The mean number of rows between passes from one side of the column's middle to the other."""
    offset = column - column.mean()
    sides = np.sign(offset[np.abs(offset) > 0.25 * column.std()])
    return len(column) / max(int(np.count_nonzero(np.diff(sides))), 1)


def forecast(table: np.ndarray) -> Forecast:
    """Forecast the end of `table` from its start, by nearest neighbours and by a linear model."""
    interval = min(crossing_interval(column) for column in table.T)
    delay = int(np.clip(interval / 6, 1, len(table) / 200))
    if table.shape[1] > 1:
        table = principal_components(table, MAX_DIMENSIONS)
    split = int(TRAINING_SHARE * len(table))
    horizons = HORIZONS[len(table) / 16 >= HORIZONS]
    known = np.arange(max(LINEAR_ORDER * delay, split - MAX_TRAINING_ROWS), split - horizons[-1])
    unknown = np.unique(np.linspace(split, len(table) - horizons[-1] - 1, N_FORECASTS).astype(int))
    truth = table[unknown[:, None] + horizons]

    def errors(guess: np.ndarray) -> np.ndarray:
        return np.sqrt(np.mean((guess - truth) ** 2, axis=(0, 2)) / np.mean(table**2))

    history = np.column_stack([embed(table, LINEAR_ORDER, delay), np.ones(len(table))])
    past, future = history[known], table[known[:, None] + horizons].reshape(len(known), -1)
    weights = np.linalg.lstsq(past.T @ past, past.T @ future, rcond=1e-12)[0]
    linear_errors = errors((history[unknown] @ weights).reshape(truth.shape))

    forecasts = []
    for copies in (1, 2, 3, 5, 8):
        if copies == 1 or copies * table.shape[1] <= MAX_DIMENSIONS:
            states = embed(table, copies, delay)
            nearest = known[nearest_rows(states[known], states[unknown], NEIGHBOURS)]
            guess = table[nearest[:, :, None] + horizons].mean(axis=1)
            medians = np.median(np.sqrt(np.mean((guess - truth) ** 2, axis=2) / np.mean(table**2)), axis=0)
            forecasts.append(Forecast(states, horizons, errors(guess), medians, linear_errors))
    return min(forecasts, key=lambda candidate: candidate.ratio)


def is_shaken(table: np.ndarray, state: Forecast) -> bool:
    """Whether noise enters the dynamics: a smooth rule leaves an error that no other forecast reduces.

    In many dimensions look-alikes are too far apart to show a kick. Noise of measurement differs in that one
    row's error carries into the next.
    """
    table = table[:MAX_TRAINING_ROWS, :MAX_DIMENSIONS]
    first, second = np.triu_indices(table.shape[1])
    terms = np.column_stack([np.ones(len(table)), table, table[:, first] * table[:, second], table**3])

    def errors(terms: np.ndarray, future: np.ndarray) -> np.ndarray:
        return future - terms @ np.linalg.lstsq(terms.T @ terms, terms.T @ future, rcond=1e-12)[0]

    left = errors(terms[:-1], table[1:])
    carried = np.column_stack([left[:-1], left[:-1] * table[1:-1], left[:-1] * table[1:-1] ** 2])
    best = min(errors(carried, left[1:]).std() / 0.95, state.neighbour_errors[0])
    return bool(0.005 < left.std() < best and np.median(np.abs(left)) > 0.3 * left.std())


def nearest_rows(known: np.ndarray, wanted: np.ndarray, count: int) -> np.ndarray:
    """For each row of `wanted`, the positions of the nearest rows of `known`."""
    # A trace of jitter breaks ties, which would make the tree as slow as a search of every row.
    jitter = 1e-7 * np.random.default_rng(0).standard_normal(known.shape)
    return KDTree(known + jitter, balanced_tree=False).query(wanted, count, eps=0.5)[1]
