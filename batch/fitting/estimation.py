"""`fit`: the parameters under which recordings are likeliest, each with its profile-likelihood interval."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from itinerant.agents.validation import unknown_name
from itinerant.batch.fitting import search
from itinerant.batch.fitting.baselines import Comparison
from itinerant.batch.fitting.cases import Case, cases_of, recordings_in
from itinerant.batch.fitting.fitted import Fitted
from itinerant.batch.fitting.particle_filter import read_count
from itinerant.batch.fitting.scores import doubts, score
from itinerant.batch.fitting.surface import FINAL, HELD_OUT, Range, Surface
from itinerant.batch.fitting.tracking import LAPSE, PARTICLES, REPEATS
from itinerant.model.settings import read_seed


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
    by_agent: bool | None = None,
    intervals: bool = True,
    progress: bool | None = None,
    **settings: Any,
) -> Fitted:
    """Estimate parameters by maximum likelihood.

    Args:
        model: As for `track`.
        recordings: One, or a list. All share the parameters, and each starts afresh.
        free: The parameters to estimate, each with the range to search.
        held_out: Recordings that are not fitted, on which the model is set beside the baselines.
        particles: By default, as many as make the likelihood steady, within a limit on the work.
        rng: The seed. If None, one is drawn, and kept as `seed`.
        lapse: The chance that an action is taken at random.
        bin_seconds: The length of a step, for speaking turns. By default, 5.
        unscored: How many steps at the start of each recording are followed but not scored.
        by_agent: Whether to weigh each agent by itself, or whole groups. By default, whichever does better.
        intervals: False skips them, which saves most of the time when many parameters are free.
        progress: Whether to show it. By default, once the fit has taken two seconds.
        **settings: The model's other parameters, and its classes. Without `network`, all are tied.

    Examples:
        >>> import numpy as np
        >>> actions = np.tile([[1, 1, 1, 0], [1, 0, 1, 1]], (10, 1))  # three in four express themselves
        >>> fitted = fit("ising", actions, {"field": (-2, 2)}, conformity=0, rng=1)
        >>> bool(abs(fitted.values["field"] - np.log(3) / 2) < 0.02)
        True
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
        surface.find_top(count, by_agent)
        ends = surface.find_ends() if intervals else {}
        return _result(surface, ends, tests, count)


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
                f"{name} cannot be fitted: only a number that varies smoothly, "
                "and leaves the network alone, can."
            )
        if np.shape(ends) != (2,):
            raise ValueError(f"The range of {name} must be (low, high), not {ends!r}.")
        low, high = (getattr(parameters.changed({name: end}), name) for end in ends)
        if not low < high:
            raise ValueError(
                f"The range of {name} must go from low to high, and goes from {low:g} to {high:g}."
            )
        ranges.append(Range(low, high, wide=30, name=name, declared=declared))
    return ranges


def _result(
    surface: Surface, ends: Mapping[str, list[search.Point]], tests: Sequence[Case], count: int | None
) -> Fitted:
    """The fitted values are scored with new luck, since the search favours what suited its own."""
    values, cases = surface.values(surface.top.place), surface.cases
    tests = [replace(case, by_agent=cases[0].by_agent) for case in tests]
    undetermined = surface.undetermined(ends)
    surface.bar.set_description_str("Scoring", refresh=False)
    count = count or max(surface.count, PARTICLES if surface.noise else 2)
    fitted, tested = (
        [score(case.at(values), count, REPEATS, (surface.seed, luck, n)) for n, case in enumerate(some)]
        for luck, some in ((FINAL, cases), (HELD_OUT, tests))
    )
    by_step = np.concatenate([each.by_step for each in tested or fitted])
    notes = [*dict.fromkeys(remark for case in (*cases, *tests) for remark in case.remarks)]
    notes += doubts(fitted + tested, count, cases[0].by_agent)
    places = zip(values, surface.top.place, strict=True)
    if pressed := [name for name, place in places if min(place, 1 - place) <= search.EDGE]:
        notes.append(f"The best value is at an end of its range for {', '.join(pressed)}.")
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
        by_agent=cases[0].by_agent,
        lapse=cases[0].lapse,
        compared=Comparison.of(by_step, tests or cases, cases if tests else ()),
        notes=notes,
    )
