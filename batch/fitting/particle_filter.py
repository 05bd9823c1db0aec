"""The bootstrap particle filter: agents are made to do as recorded, and weighed by how likely that was."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from itinerant.agents.elementary import exp, log
from itinerant.agents.machinery.native import native
from itinerant.batch.fitting.cases import HOW_TO_DRAW, Case, with_particles
from itinerant.files.recordings import GAP
from itinerant.model.particles import Particles
from itinerant.model.settings import MAX_SEED, whole_number

LEAST_CHANCE = math.exp(-708)  # about the least that a float can hold
MAX_PARTICLES, MAX_AGENTS_IN_ALL = 1_000_000, 20_000_000

# Is given the step from 0, the particles, and their weights: one row, or one for each agent
type Watcher = Callable[[int, Particles, np.ndarray], None]


@dataclass(frozen=True)
class Filtered:
    by_step: np.ndarray  # the log-likelihood of each step, given those before
    effective: np.ndarray  # the effective number of particles at each step
    impossible: int  # decisions to which even the best particle gave less than LEAST_CHANCE
    is_exact: bool  # all particles agreed throughout, so nothing hidden bears on the choices
    particles: Particles  # at the end, all of equal weight

    @property
    def log_likelihood(self) -> float:
        return float(self.by_step.sum())


def read_count(count: int, case: Case) -> int:
    ties = getattr(case.settings.get("network"), "n_ties", 0) * case.model.lists_all_ties
    most = min(MAX_PARTICLES, MAX_AGENTS_IN_ALL // (len(case.people) + ties // 2))
    return whole_number("The number of particles", count, 1, max(most, 1))


def run_filter(case: Case, count: int, seed: tuple[int, ...], watch: Watcher | None = None) -> Filtered:
    seeds = np.random.default_rng([0, *seed]).integers(MAX_SEED, size=count)
    return with_particles(case.build, seeds, partial(_follow, case, seed, watch))


def _follow(case: Case, seed: tuple[int, ...], watch: Watcher | None, swarm: Particles) -> Filtered:
    luck, steps, count = np.random.default_rng([1, *seed]), len(case.actions), swarm.count
    groups = len(case.people) if case.by_agent else 1
    offsets, lapses = luck.random((steps, groups)), ((case.actions == GAP).any(axis=1) * case.lapse).tolist()
    logs, weights = np.zeros((groups, count)), np.ones((groups, count))
    by_step, effective, impossible = np.empty(steps), np.empty((steps, groups)), 0
    for step, (observed, scored) in enumerate(zip(case.actions, case.scored, strict=True)):
        chances, offered = swarm.step(lapsed(case, observed, count, luck) if lapses[step] else observed)
        if _any_idle(offered):
            chances, offered = _with_idle(case, swarm, step, chances, offered)
        by_step[step], floored = _weigh_groups(
            chances, offered, scored, case.lapse, logs, weights, effective[step]
        )
        impossible += floored
        if watch:
            watch(step, swarm, weights)
        for group, left in enumerate(effective[step].tolist()):
            if left < (count if step == steps - 1 else count / 2):
                sources = survivors(weights[group], offsets[step, group])
                swarm.resample_agent(group, sources) if case.by_agent else swarm.resample(sources)
                logs[group], weights[group] = 0, 1
    is_exact = count > 1 and bool((effective == count).all())
    return Filtered(by_step, effective.min(axis=1), impossible, is_exact, swarm)


def lapsed(case: Case, observed: np.ndarray, count: int, luck: np.random.Generator) -> np.ndarray:
    """Particles by agents. Those who are not seen have lapses too."""
    draws = luck.random((count, len(observed)))
    at_random = (draws * case.choices.fewest / (case.lapse or 1)).clip(0, case.choices.fewest - 1)
    return np.where((observed == GAP) & (draws < case.lapse), at_random.astype(np.int64), observed)


def _with_idle(
    case: Case, swarm: Particles, step: int, chances: np.ndarray, offered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An agent who drew no choice was sure to do what its attribute says, as one who is infected for good."""
    idle = offered == 0
    if case.choices.holder:
        chances = np.where(idle, swarm.agents(case.choices.holder) == case.actions[step], chances)
    elif (unexplained := idle.any(axis=0) & case.scored[step]).any():
        raise ValueError(
            f"{case.name} has an action for {case.people[unexplained.argmax()]!r} at step {step + 1}, "
            "where that agent drew no choice. Leave a gap there, or let it draw at every step. "
            f"{HOW_TO_DRAW}"
        )
    return chances, np.where(idle, case.choices.most, offered)


@native
def _any_idle(offered: np.ndarray) -> bool:
    return bool(np.count_nonzero(offered) < offered.size)


@native
def _weigh_groups(
    chances: np.ndarray,
    offered: np.ndarray,
    scored: np.ndarray,
    lapse: float,
    logs: np.ndarray,
    weights: np.ndarray,
    effective: np.ndarray,
) -> tuple[float, int]:
    """A group has its own weights. It is all the agents, or each alone."""
    total, impossible, size = 0.0, 0, len(scored) // len(logs)
    for group in range(len(logs)):
        part = slice(group * size, (group + 1) * size)
        found = _weigh(chances[:, part], offered[:, part], scored[part], lapse, logs[group], weights[group])
        total, effective[group], impossible = total + found[0], found[1], impossible + found[2]
    return total, impossible


@native
def _weigh(
    chances: np.ndarray,
    offered: np.ndarray,
    scored: np.ndarray,
    lapse: float,
    logs: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float, int]:
    """Update the weights and their logarithms, so that the greatest weight is 1.

    Returns the step's log-likelihood, the effective number of particles and that of impossible decisions.
    """
    before, fewest = weights.sum(), len(scored)
    for particle in range(len(logs)):
        product, floored = 1.0, 0
        for agent in range(len(scored)):
            if scored[agent]:
                chance = (1.0 - lapse) * chances[particle, agent] + lapse / offered[particle, agent]
                floored += chance < LEAST_CHANCE
                chance = max(chance, LEAST_CHANCE)
                if product * chance < LEAST_CHANCE:  # a logarithm for each agent would be slow
                    logs[particle] += log(product)
                    product = 1.0
                product *= chance
        weights[particle], fewest = product, min(fewest, floored)
    for particle in range(len(logs)):
        logs[particle] += log(weights[particle])
    top = logs.max()
    for particle in range(len(logs)):
        logs[particle] -= top
        weights[particle] = exp(logs[particle])
    total = weights.sum()
    return top + log(total / before), total * total / (weights * weights).sum(), fewest


@native
def drawn(weights: np.ndarray, count: int, offset: float) -> np.ndarray:
    """Systematic resampling: `count` particles at even spaces along the summed weights."""
    chosen, space, reached, particle = np.empty(count, np.int64), weights.sum() / count, weights[0], 0
    for place in range(count):
        while reached < (place + offset) * space and particle < len(weights) - 1:
            particle += 1
            reached += weights[particle]
        chosen[place] = particle
    return chosen


@native
def survivors(weights: np.ndarray, offset: float) -> np.ndarray:
    """The source of each particle. One that is drawn stays where it is, so only its copies are moved."""
    chosen, sources, free = drawn(weights, len(weights), offset), np.full(len(weights), -1), 0
    for particle in chosen:
        sources[particle] = particle
    for place in range(1, len(chosen)):
        if chosen[place] == chosen[place - 1]:
            while sources[free] >= 0:
                free += 1
            sources[free] = chosen[place]
    return sources
