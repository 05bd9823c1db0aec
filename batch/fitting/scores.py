"""A recording's log-likelihood and its error, from several filters of whichever kind suits the model."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from itinerant.batch.fitting.cases import Case
from itinerant.batch.fitting.particle_filter import Filtered, Watcher, run_filter

STEADY = 0.5  # the spread between filters up to which the unbiased kind is kept
TRIES = 4
FEWEST_EFFECTIVE = 10


def with_best_filter(cases: Sequence[Case], count: int, seed: int, by_agent: bool | None) -> list[Case]:
    """Whole groups are weighed, unless that is unsteady and weighing each agent alone predicts better.

    The first is unbiased, but needs exponentially many particles for the agents' private states. The second
    is a block particle filter, which learns nothing about the state that they share.
    """
    if by_agent not in (None, True, False):
        raise ValueError(f"by_agent must be true, false or None, not {by_agent!r}.")
    joint, apart = ([replace(case, by_agent=kind) for case in cases] for kind in (False, True))
    if by_agent is not None:
        return apart if by_agent else joint
    totals = _totals(joint, count, seed)
    if totals.std(ddof=1) > STEADY:
        with suppress(ValueError):  # a model may refuse agents that come from different particles
            return apart if _totals(apart, count, seed).mean() > totals.mean() else joint
    return joint


def _totals(cases: Sequence[Case], count: int, seed: int) -> np.ndarray:
    totals: list[float] = []
    for attempt in range(TRIES):
        found = [run_filter(case, count, (seed, 9, attempt, n)) for n, case in enumerate(cases)]
        totals.append(sum(each.log_likelihood for each in found))
        if attempt and all(each.is_exact for each in found):
            break
    return np.array(totals)


@dataclass(frozen=True)
class Score:
    """What several independent filters make of one recording."""

    log_likelihood: float
    error: float
    by_step: np.ndarray
    first: Filtered


def score(case: Case, count: int, repeats: int, seed: tuple[int, ...], watch: Watcher | None = None) -> Score:
    """Each filter's likelihood is unbiased, so it is those that are averaged, and not their logarithms."""
    first = run_filter(case, count, (*seed, 0), watch)
    second = [run_filter(case, count, (*seed, 1)).by_step] if repeats > 1 else []
    if first.is_exact and all(np.array_equal(each, first.by_step) for each in second):
        return Score(first.log_likelihood, 0.0, first.by_step, first)
    others = [run_filter(case, count, (*seed, repeat)).by_step for repeat in range(2, repeats)]
    so_far = np.cumsum([first.by_step, *second, *others], axis=1)
    pooled = logsumexp(so_far, axis=0) - math.log(repeats)
    return Score(float(pooled[-1]), _error_of_pool(so_far[:, -1]), np.diff(pooled, prepend=0), first)


def _error_of_pool(estimates: np.ndarray) -> float:
    """The standard error, if the estimates are normal. It falls by under √n once one outweighs the rest."""
    if len(estimates) < 2:
        return math.nan
    others = np.random.default_rng(0).normal(0, estimates.std(ddof=1), (1000, len(estimates)))
    return float(logsumexp(others, axis=1).std())


def doubts(scores: Sequence[Score], particles: int, by_agent: bool) -> list[str]:
    """What a reader of these filters' results needs to be told."""
    notes = [
        "The filter weighed each agent by itself. That is steadier than by groups, but approximate: "
        "the state that they share follows from the actions, and is not corrected by how likely those were."
    ] * by_agent
    if impossible := sum(each.first.impossible for each in scores):
        notes.append(
            f"The model gave {impossible:,} of the decisions no chance, or next to none. Each counts as "
            "-708, so the log-likelihood is only an upper limit. A lapse above 0 allows for such decisions."
        )
    effective = np.concatenate([each.first.effective for each in scores if each.error] or [np.empty(0)])
    if thin := int((effective < FEWEST_EFFECTIVE).sum()):
        notes.append(
            f"At {thin:,} of {len(effective):,} steps, fewer than {FEWEST_EFFECTIVE} of the {particles:,} "
            "particles counted. The bands there are too narrow. Take more particles."
        )
    if any(each.error > 1 for each in scores):
        notes.append(
            "With an error above 1, the log-likelihood also tends to come out too low. Take more particles."
        )
    return notes
