"""`fit`: the parameters under which recordings are likeliest, each with its profile-likelihood interval."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from itinerant.agents.declarations import Declaration, unknown_name
from itinerant.batch.fitting import search
from itinerant.batch.fitting.baselines import Comparison
from itinerant.batch.fitting.cases import Case, cases_of, recordings_in
from itinerant.batch.fitting.fitted import Fitted
from itinerant.batch.fitting.particle_filter import read_count, run_filter, score
from itinerant.batch.fitting.tracking import LAPSE, PARTICLES, REPEATS, doubts
from itinerant.model.settings import read_seed

FIRST_PARTICLES, MOST_PARTICLES = 32, 1024
MOST_WORK = 2_000_000  # particles times cells, in one evaluation, unless the caller gives the particles
QUIET = 0.2  # the noise in a log-likelihood that more particles aim at
WIDE = 30  # a positive range whose ends differ by this factor is searched by its logarithm
SEARCH, NOISE, FINAL, HELD_OUT = range(4)  # each has its own luck


def fit(
    model: Any,
    recordings: Any,
    free: Mapping[str, tuple[float, float]],
    *,
    held_out: Any = None,
    particles: int | None = None,
    rng: Any = None,
    lapse: float = LAPSE,
    bin_seconds: float | None = None,
    unscored: int = 0,
    intervals: bool = True,
    progress: bool | None = None,
    **settings: Any,
) -> Fitted:
    """Estimate parameters by maximum likelihood. The arguments that `track` has mean the same here.

    Args:
        recordings: One, or a list. All share the parameters, and each starts afresh.
        free: The parameters to estimate, each with the range to search.
        held_out: Recordings that are not fitted, on which the model is set beside the baselines.
        particles: By default, as many as make the likelihood steady, within a limit on the work.
        intervals: False skips them, which saves most of the time when many parameters are free.
        progress: Whether to show it. By default, once the fit has taken two seconds.

    Example:
        >>> fitted = fit(WorkshopModel, ["a.csv", "b.csv"], {"action_precision": (0.5, 10)}, rng=1)
        >>> fitted.values["action_precision"], fitted.intervals["action_precision"]
    """
    seed, training = read_seed(rng), recordings_in(recordings, bin_seconds)
    if not training:
        raise ValueError("fit needs at least one recording.")
    testing = [] if held_out is None else recordings_in(held_out, bin_seconds, "Held-out recording")
    cases = cases_of(model, training + testing, settings, seed, lapse, unscored)
    cases, tests = cases[: len(training)], cases[len(training) :]
    for test in tests:
        if twins := [case for case in cases if np.array_equal(case.actions, test.actions)]:
            raise ValueError(
                f"{test.name} is not held out: it is the same as {twins[0].name}, which is fitted."
            )
    ranges = _read_ranges(free, cases[0], settings)
    count = None if particles is None else min(read_count(particles, case) for case in cases)
    shape = "{desc}: {n} likelihoods in {elapsed}{postfix}"
    with tqdm(
        disable=progress is False, delay=0 if progress else 2, bar_format=shape, mininterval=0.5
    ) as bar:
        surface = Surface(cases, ranges, seed, bar)
        surface.find_top(count)
        ends = surface.find_ends() if intervals else {}
        return _result(surface, ends, tests)


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float
    declared: Declaration

    @property
    def is_wide(self) -> bool:
        return 0 < WIDE * self.low <= self.high

    def value(self, share: float) -> float:
        low, high = self.low, self.high
        value = low * (high / low) ** share if self.is_wide else low + (high - low) * share
        return high if share >= 1 else float(min(value, high))

    def share(self, value: float) -> float:
        low, high, value = self.low, self.high, min(max(value, self.low), self.high)
        return math.log(value / low) / math.log(high / low) if self.is_wide else (value - low) / (high - low)

    def is_open(self, lower: float, upper: float) -> bool:
        """Whether the range, and not the data, ends an interval. A short one may end at a natural limit."""
        limits = (self.low == self.declared.low, self.high == self.declared.high)
        reached = (lower <= search.EDGE, upper >= 1 - search.EDGE)
        return any(
            hit and (not limit or upper - lower > 0.5) for hit, limit in zip(reached, limits, strict=True)
        )


def _read_ranges(free: Any, case: Case, settings: Mapping[str, Any]) -> list[Range]:
    if not isinstance(free, Mapping) or not free:
        raise ValueError('free must give each parameter to estimate its range, as in {"name": (0, 1)}.')
    parameters, ranges = case.build(0).initial_parameters, []
    for name, ends in free.items():
        if (declared := parameters.declared().get(name)) is None:
            raise unknown_name(name, parameters.declared())
        if name in settings:
            raise ValueError(f"{name} is both set and free. Keep one.")
        if declared.kind is not float or declared.group == "Population":
            raise ValueError(
                f"{name} cannot be fitted: only a number that varies smoothly, and leaves the network alone, can."
            )
        if np.shape(ends) != (2,):
            raise ValueError(f"The range of {name} must be (low, high), not {ends!r}.")
        low, high = (getattr(parameters.changed({name: end}), name) for end in ends)
        if not low < high:
            raise ValueError(
                f"The range of {name} must go from low to high, and goes from {low:g} to {high:g}."
            )
        ranges.append(Range(name, low, high, declared))
    return ranges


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

    def find_top(self, count: int | None) -> None:
        self.bar.set_description_str("Searching", refresh=False)
        self.use(1)
        self.use(count or (FIRST_PARTICLES if self.measure_noise(3) else 1))
        start = np.array([each.share(each.declared.default) for each in self.ranges])
        search.summit(self, start, self.finest, self.seed)
        wanted = FIRST_PARTICLES * math.ceil(
            self.count * (self.measure_noise() / QUIET) ** 2 / FIRST_PARTICLES
        )
        affordable = MOST_WORK // sum(case.actions.size for case in self.cases)
        wanted = min(wanted, MOST_PARTICLES, max(affordable - affordable % FIRST_PARTICLES, FIRST_PARTICLES))
        if count is None and wanted > self.count:
            self.bar.set_description_str(f"Searching with {wanted} particles", refresh=False)
            start = self.top.place
            self.use(wanted)
            search.climb(self, start, 0.05, self.finest)
            self.measure_noise()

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


def _result(surface: Surface, ends: Mapping[str, list[search.Point]], tests: Sequence[Case]) -> Fitted:
    """The fitted values are scored with new luck, since the search favours what suited its own."""
    values, cases = surface.values(surface.top.place), surface.cases
    undetermined = surface.undetermined(ends)
    surface.bar.set_description_str("Scoring", refresh=False)
    count = max(surface.count, PARTICLES if surface.noise else 2)
    fitted, tested = (
        [score(case.at(values), count, REPEATS, (surface.seed, luck, n)) for n, case in enumerate(some)]
        for luck, some in ((FINAL, cases), (HELD_OUT, tests))
    )
    by_step = np.concatenate([each.by_step for each in tested or fitted])
    notes = [*dict.fromkeys(remark for case in (*cases, *tests) for remark in case.remarks)]
    notes += doubts(fitted + tested, count)
    if surface.noise > 1:
        notes.append(
            f"With {surface.count:,} particles the search saw the log-likelihood only to within "
            f"{surface.noise:.1f}, which blurs the values and widens the intervals. Take more particles."
        )
    return Fitted(
        title=cases[0].build(0).description.title,
        seed=surface.seed,
        recordings=[case.name for case in cases],
        held_out=[case.name for case in tests],
        values=values,
        ranges={each.name: (each.low, each.high) for each in surface.ranges},
        intervals={
            name: (surface.values(low.place)[name], surface.values(high.place)[name])
            for name, (low, high) in ends.items()
        },
        undetermined=undetermined,
        log_likelihood=sum(each.log_likelihood for each in fitted),
        error=math.hypot(*(each.error for each in fitted)),
        particles=surface.count,
        lapse=cases[0].lapse,
        compared=Comparison.of(by_step, tests or cases, cases if tests else ()),
        notes=notes,
    )
