"""Our reading of the workshop paper's three indicators of chaotic itinerancy (its section 5.1).

The paper gives the thresholds, and leaves the details to a supplement that could not be obtained.
Passing is no evidence of chaos: agents that act at random pass, and the textbook itinerant system fails.
`analysis.classifier` has a test that tells them apart.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MIN_ROWS = 50
MIN_RUINS = 2
MIN_SKEWNESS = 1.5
MAX_EXPONENT_MEAN = 0.05
MIN_EXPONENT_SD = 0.05
MIN_SIGN_CHANGES = 0.2
EXPONENT_WINDOW = 20
MAX_CLUSTERED_ROWS = 20_000
NOISE = -1  # the label of a row that lies in no ruin

CAVEAT = (
    "We apply our reading of the paper's test, whose details are in a supplement that we lack. "
    "Passing is not evidence of chaos: agents that act at random pass too."
)


@dataclass(frozen=True, eq=False)
class PaperTest:
    """The indicators of one series, with the arrays behind them."""

    SUMMARY = (
        "passes_paper_test",
        "indicators_passed",
        "n_ruins",
        "share_between_ruins",
        "residence_skewness",
        "exponent_mean",
        "exponent_sd",
        "exponent_sign_changes",
    )

    features: np.ndarray  # rows by columns, standardised
    labels: np.ndarray  # the ruin of each row, or NOISE
    residence_times: np.ndarray
    exponent: np.ndarray  # NaN where it is left out
    n_ruins: int
    residence_skewness: float
    exponent_mean: float
    exponent_sd: float
    exponent_sign_changes: float

    @property
    def indicators(self) -> dict[str, bool]:
        """Which of the three indicators pass."""
        return {
            "ruins": self.n_ruins >= MIN_RUINS,
            "residence": self.residence_skewness > MIN_SKEWNESS,
            "exponent": abs(self.exponent_mean) < MAX_EXPONENT_MEAN
            and self.exponent_sd > MIN_EXPONENT_SD
            and self.exponent_sign_changes > MIN_SIGN_CHANGES,
        }

    @property
    def passes(self) -> bool:
        return all(self.indicators.values())

    def summary(self, frozen: bool = False) -> dict[str, float]:
        """The numbers, named as in a model's summary. A `frozen` run fails regardless (section 6.4)."""
        derived = {
            "passes_paper_test": self.passes and not frozen,
            "indicators_passed": sum(self.indicators.values()),
            "share_between_ruins": float(np.mean(self.labels == NOISE)),
        }
        return {name: derived[name] if name in derived else getattr(self, name) for name in self.SUMMARY}


def paper_test(series: ArrayLike) -> PaperTest:
    """Apply the three indicators to `series`, which has one row per step and one column per variable."""
    table = np.asarray(series, dtype=float)
    if len(table) < MIN_ROWS:
        raise ValueError(f"The paper's test needs at least {MIN_ROWS} rows, and this has {len(table)}.")
    features = standardise(table.reshape(len(table), -1))
    labels = find_ruins(features)
    stays = residence_times(labels)
    exponent = local_exponent(features)
    defined = exponent[~np.isnan(exponent)]
    changes = np.diff(np.sign(defined)) != 0
    return PaperTest(
        features=features,
        labels=labels,
        residence_times=stays,
        exponent=exponent,
        n_ruins=int(labels.max()) + 1,
        residence_skewness=skewness(stays),
        exponent_mean=float(defined.mean()) if defined.size else 0.0,
        exponent_sd=float(defined.std()) if defined.size else 0.0,
        exponent_sign_changes=float(changes.mean()) if changes.size else 0.0,
    )


def standardise(table: np.ndarray) -> np.ndarray:
    """Give each column mean 0 and sd 1. A constant column becomes zeros."""
    table = np.ascontiguousarray(table)  # NumPy's rounding of a sum depends on the layout
    spread = table.std(axis=0)
    return (table - table.mean(axis=0)) / np.where(spread < 1e-9, np.inf, spread)


def find_ruins(features: np.ndarray) -> np.ndarray:
    """Label each row with its attractor ruin, a cluster found by HDBSCAN, or with NOISE."""
    if not features.any():
        return np.zeros(len(features), dtype=int)  # HDBSCAN would split identical rows in two
    most = int(np.clip(1e5 / np.sqrt(features.shape[1]), 2000, MAX_CLUSTERED_ROWS))
    if len(features) > most:
        from sklearn.metrics import pairwise_distances_argmin

        # HDBSCAN's time grows with the square of the rows, so the others join their nearest in a sample.
        sample = features[np.sort(np.random.default_rng(0).choice(len(features), most, replace=False))]
        return find_ruins(sample)[pairwise_distances_argmin(features, sample)]
    from itinerant.analysis.clustering import cluster  # runs without a diagnosis need not wait for it

    return cluster(features)


def residence_times(labels: np.ndarray) -> np.ndarray:
    """The length of each unbroken stay in one ruin. A NOISE row ends a stay and is not one itself."""
    starts = np.flatnonzero(np.diff(labels, prepend=NOISE - 1))
    return np.diff(starts, append=len(labels))[labels[starts] != NOISE]


def skewness(stays: np.ndarray) -> float:
    """Fisher's skewness m3 / m2^1.5, or 0 for fewer than three stays or equal ones."""
    if len(stays) < 3 or stays.min() == stays.max():
        return 0.0
    deviations = stays - stays.mean()  # scipy.stats.skew would add a tenth to the time of a sweep
    return float(np.mean(deviations**3) / np.mean(deviations**2) ** 1.5)


def local_exponent(features: np.ndarray) -> np.ndarray:
    """ln(d(t + 20) / d(t)) / 20, where d(t) is the length of the step from row t to the next.

    It is NaN where either step has length 0. Adding a small constant instead would let that constant decide.
    """
    distance = np.linalg.norm(np.diff(features, axis=0), axis=1)
    distance[distance == 0] = np.nan
    return np.log(distance[EXPONENT_WINDOW:] / distance[:-EXPONENT_WINDOW]) / EXPONENT_WINDOW
