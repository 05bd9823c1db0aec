"""The small vocabulary in which claims say what they measure."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from itinerant.batch.replication.rule import Bound, Statistic

PASSES = "passes_paper_test"


def mean(condition: str, outcome: str = PASSES) -> Statistic:
    """The mean over a study's seeds, leaving out undefined ones. By default, the paper's test's pass rate."""
    return lambda studies: np.nanmean(studies(condition, outcome), axis=1)


def lowest(statistics: Iterable[Statistic]) -> Statistic:
    each = list(statistics)
    return lambda studies: np.min([statistic(studies) for statistic in each], axis=0)


def highest(statistics: Iterable[Statistic]) -> Statistic:
    each = list(statistics)
    return lambda studies: np.max([statistic(studies) for statistic in each], axis=0)


def minus(first: Statistic, second: Statistic) -> Statistic:
    return lambda studies: first(studies) - second(studies)


def descending(meaning: str, *statistics: Statistic) -> Bound:
    """Each statistic exceeds the next."""
    return Bound(meaning, lowest(minus(*pair) for pair in pairwise(statistics)), above=0)


def in_words(outcome: str) -> str:
    return "pass rate" if outcome == PASSES else outcome.replace("_", " ")


def ranked(outcome: str, *conditions: str) -> Bound:
    """The mean outcome falls from each condition to the next."""
    gap = "Gap" if len(conditions) == 2 else "Least gap"
    meaning = f"{gap} in {in_words(outcome)}, in the order {'; '.join(conditions)}"
    return descending(meaning, *(mean(condition, outcome) for condition in conditions))
