"""The log-likelihood of some recordings as a function of the free parameters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from itinerant.agents.declarations import Declaration
from itinerant.batch.fitting import search
from itinerant.batch.fitting.cases import Case
from itinerant.batch.fitting.particle_filter import run_filter
from itinerant.batch.fitting.scores import with_best_filter
from itinerant.batch.scales import Scale

FIRST_PARTICLES, MOST_PARTICLES = 32, 2048
MOST_WORK = 4_000_000  # particles times cells, in one evaluation, unless the caller gives the particles
QUIET = 0.2  # the noise in a log-likelihood that more particles aim at
SEARCH, NOISE, FINAL, HELD_OUT = range(4)  # each has its own luck


@dataclass(frozen=True)
class Range(Scale):
    name: str
    declared: Declaration

    def is_open(self, lower: float, upper: float) -> bool:
        """Whether the range, and not the data, ends an interval. A short one may end at a natural limit."""
        limits = (self.low == self.declared.low, self.high == self.declared.high)
        reached = (lower <= search.EDGE, upper >= 1 - search.EDGE)
        return any(
            hit and (not limit or upper - lower > 0.5) for hit, limit in zip(reached, limits, strict=True)
        )


class Surface:
    """The log-likelihood over the unit cube. Every point gets the same luck, so that points compare well."""

    def __init__(self, cases: Sequence[Case], ranges: Sequence[Range], seed: int, bar: Any) -> None:
        self.cases, self.ranges, self.seed, self.bar = cases, ranges, seed, bar
        self.noise = 0.0
        self.use(FIRST_PARTICLES)

    def use(self, count: int) -> None:
        self.count, self.seen = count, dict[bytes, float]()
        self.top = search.Point(np.full(len(self.ranges), 0.5), -math.inf)

    def values(self, place: np.ndarray) -> dict[str, float]:
        return {each.name: each.value(share) for each, share in zip(self.ranges, place.tolist(), strict=True)}

    def evaluate(self, place: np.ndarray, *luck: int) -> float:
        values = self.values(place)
        try:
            total = sum(
                run_filter(case.at(values), self.count, (self.seed, *luck, number)).log_likelihood
                for number, case in enumerate(self.cases)
            )
        except ValueError as error:
            shown = ", ".join(f"{name} = {value:.4g}" for name, value in values.items())
            raise ValueError(f"With {shown}: {error}") from error
        self.bar.update()
        return total

    def __call__(self, place: np.ndarray) -> float:
        if (key := place.tobytes()) not in self.seen:
            self.seen[key] = self.evaluate(place, SEARCH)
            if self.seen[key] > self.top.height:
                self.top = search.Point(place.copy(), self.seen[key])
                self.bar.set_postfix_str(f"best {self.top.height:,.1f}", refresh=False)
        return self.seen[key]

    def measure_noise(self, tries: int = 8) -> float:
        heights = [self.evaluate(self.top.place, NOISE, each) for each in range(tries)]
        self.noise = float(np.std(heights, ddof=1)) if np.ptp(heights) else 0.0
        return self.noise

    @property
    def finest(self) -> float:
        return 1e-3 if self.noise else 1e-5

    def find_top(self, count: int | None, by_agent: bool | None) -> None:
        """Search with few particles, and then near the top with as many as it takes."""
        self.bar.set_description_str("Searching", refresh=False)
        self.use(1)
        self.use(count or (FIRST_PARTICLES if self.measure_noise(3) else 1))
        start = np.array([each.share(each.declared.default) for each in self.ranges])
        self.choose_filter(start, by_agent)
        search.summit(self, start, self.finest, self.seed)
        if not self.measure_noise():
            return
        start, before = self.top.place, (self.count, self.cases[0].by_agent)
        self.count = count or self.particles_needed()
        self.choose_filter(start, by_agent)
        if (self.count, self.cases[0].by_agent) != before:
            self.bar.set_description_str(f"Searching with {self.count:,} particles", refresh=False)
            self.use(self.count)
            search.climb(self, start, 0.1, self.finest)
            self.measure_noise()

    def choose_filter(self, place: np.ndarray, by_agent: bool | None) -> None:
        there = [case.at(self.values(place)) for case in self.cases]
        kind = with_best_filter(there, self.count, self.seed, by_agent)[0].by_agent
        self.cases = [replace(case, by_agent=kind) for case in self.cases]

    def particles_needed(self) -> int:
        """In whole blocks of vector lanes."""
        wanted = self.count * (self.noise / QUIET) ** 2
        affordable = MOST_WORK / sum(case.actions.size for case in self.cases)
        return FIRST_PARTICLES * math.ceil(min(wanted, affordable, MOST_PARTICLES) / FIRST_PARTICLES)

    def find_ends(self) -> dict[str, list[search.Point]]:
        """The ends of each interval. Noise widens them, and a higher point on the way starts them again."""
        drop, tolerance = search.DROP + 2 * self.noise, min(0.01 + self.noise / 3, 0.2)
        for _ in range(3):
            top, ends = self.top, {}
            for axis, each in enumerate(self.ranges):
                self.bar.set_description_str(f"Interval {axis + 1} of {len(self.ranges)}", refresh=False)
                ends[each.name] = [
                    search.profile_end(self, top, axis, bound, drop, tolerance) for bound in (0, 1)
                ]
            if self.top.height < top.height + 0.1 + 2 * self.noise:
                break
            search.climb(self, self.top.place, 0.03, self.finest)
        self.top = top
        return ends

    def undetermined(self, ends: Mapping[str, list[search.Point]]) -> list[str]:
        """Those whose interval ends at a bound: their own, or that of one with which they trade off."""
        loose = [
            axis
            for axis, pair in enumerate(ends.values())
            if self.ranges[axis].is_open(pair[0].place[axis], pair[1].place[axis])
        ]
        inner = [
            axis for axis in loose if np.ptp([end.place[axis] for end in ends[self.ranges[axis].name]]) > 0.25
        ]
        margin = search.DROP / 2 + 2 * self.noise
        return [
            name
            for axis, (name, pair) in enumerate(ends.items())
            if axis in loose
            or any(search.leans_on(self, end, other, margin) for end in pair for other in inner)
        ]
