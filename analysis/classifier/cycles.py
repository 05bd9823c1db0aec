"""Does a cycle repeat its shape? Timing is set aside here, since a drifting period spoils forecasts too."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, zoom

from itinerant.analysis.classifier.determinism import embed, nearest_rows
from itinerant.analysis.classifier.regimes import Regimes

MIN_TURNS = 60
MAX_TURNS = 5000


@dataclass(frozen=True)
class Turns:
    """How well the height and depth of each turn of a cycle follow from those before it."""

    count: int
    surprise: float = np.nan  # a linear forecast's error, in the column's standard deviations
    ratio: float = np.nan  # the error of similar past turns, as a share of that
    growth: float = np.nan  # of their error, from one turn ahead to eight

    @property
    def wanders(self) -> bool:
        """Whether the next turn is easier to foresee than later ones. In a true cycle, all are alike."""
        return self.surprise > 0.003 and self.growth > 1.15 + 4 / np.sqrt(self.count)


def turns(column: np.ndarray, period: float) -> Turns:
    level = column[: int(MAX_TURNS * period)]
    if period > 8:
        # Read between the rows, or else a peak's height would show only how the rows fall on it.
        level = zoom(gaussian_filter1d(level, period / 14), np.clip(200 / period, 1, 8), mode="nearest")
    sides = Regimes(level, level.mean() - 0.25 * level.std(), level.mean() + 0.25 * level.std())
    starts = sides.switches[::2][: MAX_TURNS + 1]
    if len(starts) <= MIN_TURNS:
        return Turns(len(starts))
    shapes = np.column_stack([extreme.reduceat(level, starts)[:-1] for extreme in (np.maximum, np.minimum)])
    known, unknown = np.array_split(np.arange(8, len(shapes) - 8), [int(0.7 * (len(shapes) - 16))])
    past = np.column_stack([embed(shapes, 8 if len(shapes) > 150 else 4, 1), np.ones(len(shapes))])
    weights = np.linalg.lstsq(past[known], shapes[known + 1], rcond=1e-9)[0]

    def error(guess: np.ndarray, ahead: int = 1) -> float:
        return float(np.sqrt(np.mean((guess - shapes[unknown + ahead]) ** 2))) + 1e-9

    surprise, errors = error(past[unknown] @ weights), []
    for copies in (1, 2):
        states = embed(shapes, copies, 1)
        nearest = known[nearest_rows(states[known], states[unknown], int(np.clip(len(known) // 40, 3, 20)))]
        errors.append([error(shapes[nearest + ahead].mean(axis=1), ahead) for ahead in (1, 8)])
    soon, late = min(errors)
    return Turns(len(shapes), surprise, soon / surprise, late / soon)
