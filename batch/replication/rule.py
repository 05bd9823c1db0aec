"""The one rule by which every claim is judged."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

VERDICTS = ("reproduced", "direction_only", "not_reproduced")
STUDIES = 4000


class Studies:
    """Imagined studies of `size` seeds each, drawn from our runs with replacement.

    Every condition gets the same seeds, as in the papers. With no `size`, a study is as large as all our
    runs. With `resample` false there is one study: our runs themselves.
    """

    def __init__(
        self, runs: Mapping[str, pd.DataFrame], size: int | None = None, resample: bool = True
    ) -> None:
        self.runs, self.size, self.resample = runs, size, resample

    def __call__(self, condition: str, outcome: str) -> np.ndarray:
        """One outcome, as studies by seeds."""
        return self._drawn(self.runs[condition][outcome].to_numpy(dtype=float, na_value=np.nan))

    def derived(self, per_seed: Callable[["Studies"], np.ndarray]) -> np.ndarray:
        """The same for a value that each seed gets from several conditions."""
        return self._drawn(np.asarray(per_seed(Studies(self.runs, resample=False)), dtype=float))

    def _drawn(self, values: np.ndarray) -> np.ndarray:
        return values[_draws(len(values), self.size or len(values))] if self.resample else values[None]


@cache
def _draws(pool: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).integers(pool, size=(STUDIES, size))


type Statistic = Callable[[Studies], np.ndarray]  # one number for each study, NaN where it is undefined


@dataclass(frozen=True)
class Bound:
    """Holds if the statistic's whole 95% interval lies between `above` and `below`."""

    meaning: str
    statistic: Statistic
    above: float = -np.inf
    below: float = np.inf
    size: int | None = None  # given if the paper speaks of one study's result, such as a p-value

    def holds(self, runs: Mapping[str, pd.DataFrame]) -> bool:
        low, high = central_range(evaluate(self.statistic, Studies(runs, self.size)))
        return bool(self.above < low and high < self.below)

    @property
    def limits(self) -> str:
        sides = (("above", self.above), ("below", self.below))
        return " and ".join(f"{word} {value:g}" for word, value in sides if np.isfinite(value))


@dataclass(frozen=True)
class Number:
    """A claim with a number, given as the paper prints it, from a study of `size` seeds."""

    text: str
    place: str
    printed: str
    size: int
    statistic: Statistic
    direction: Bound | None = None  # the sign or order that the paper draws from the number
    fitted: bool = False

    def judge(self, runs: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        digits = len(self.printed.rstrip("%").partition(".")[2]) + 2 * self.printed.endswith("%")
        paper = round(value_of(self.printed), digits)
        # Each study is rounded as the paper would have printed it.
        low, high = central_range(evaluate(self.statistic, Studies(runs, self.size)).round(digits))
        verdict = "reproduced" if low - 1e-12 <= paper <= high + 1e-12 else "not_reproduced"
        if verdict != "reproduced" and self.direction and self.direction.holds(runs):
            verdict = "direction_only"
        direction = f"{self.direction.meaning}: {self.direction.limits}" if self.direction else ""
        return _row(self, f"{paper:.{digits}f}", estimate(self.statistic, runs), low, high, verdict) | {
            "kind": "number",
            "study_size": self.size,
            "test": direction,
            "printed": self.printed,
        }


@dataclass(frozen=True)
class Statement:
    """A claim without a number, and the test that stands for it."""

    text: str
    place: str
    test: Bound
    fitted: bool = False

    def judge(self, runs: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        test = self.test
        values = evaluate(test.statistic, Studies(runs, test.size))
        ours = float(np.median(values)) if test.size else estimate(test.statistic, runs)
        verdict = "reproduced" if test.holds(runs) else "not_reproduced"
        return _row(self, test.limits, ours, *central_range(values), verdict) | {
            "kind": "statement",
            "study_size": test.size,
            "test": f"{test.meaning}: {test.limits}",
            "printed": test.limits,
        }


type Claim = Number | Statement


def _row(claim: Claim, paper: str, ours: float, low: float, high: float, verdict: str) -> dict[str, Any]:
    return {
        "claim": claim.text,
        "place": claim.place,
        "paper": paper,
        "ours": ours,
        "low": low,
        "high": high,
        "fitted": claim.fitted,
        "verdict": verdict,
    }


def value_of(printed: str) -> float:
    return float(printed.rstrip("%")) / (100 if printed.endswith("%") else 1)


def evaluate(statistic: Statistic, studies: Studies) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN is an answer here
        values = np.asarray(statistic(studies), dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def estimate(statistic: Statistic, runs: Mapping[str, pd.DataFrame]) -> float:
    """The statistic over all our runs."""
    return float(evaluate(statistic, Studies(runs, resample=False))[0])


def central_range(values: np.ndarray) -> tuple[float, float]:
    """The middle 95% of the studies that give a value. There is none if most studies give no value."""
    defined = values[~np.isnan(values)]
    if len(defined) < len(values) / 2:
        return np.nan, np.nan
    low, high = np.quantile(defined, [0.025, 0.975], method="inverted_cdf")
    return float(low), float(high)
