"""`track`: how well a model predicts a recording, and what it says was going on unseen."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from itinerant.batch.fitting import states
from itinerant.batch.fitting.baselines import Comparison
from itinerant.batch.fitting.cases import Case, cases_of, recordings_in
from itinerant.batch.fitting.particle_filter import read_count
from itinerant.batch.fitting.scores import doubts, score, with_best_filter
from itinerant.model.settings import read_seed, whole_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LAPSE, PARTICLES, REPEATS = 0.01, 500, 5


def track(
    model: Any,
    recording: Any,
    *,
    particles: int = PARTICLES,
    rng: Any = None,
    lapse: float = LAPSE,
    bin_seconds: float | None = None,
    unscored: int = 0,
    repeats: int = REPEATS,
    by_agent: bool | None = None,
    **settings: Any,
) -> "Tracked":
    """Follow a recording with a particle filter.

    Args:
        model: A model's class or name, or "FILE.py:Class". Its agents must draw a choice from `self.noise`.
        recording: A file, DataFrame or array: a table of actions, or speaking turns.
        particles: The copies of the model in each filter.
        rng: The seed. If None, one is drawn, and kept as `seed`.
        lapse: The chance that an action is taken at random.
        bin_seconds: The length of a step, for speaking turns. By default, 5.
        unscored: How many steps at the start are followed but not scored.
        repeats: The independent filters, whose spread gives the likelihood's error.
        by_agent: Whether to weigh each agent by itself, or whole groups. By default, whichever does better.
        **settings: The model's parameters and classes. Without `network`, all are tied.

    Examples:
        >>> import numpy as np
        >>> actions = np.array([[0, 1, 1], [1, 1, 0], [1, 1, 1], [0, 1, 1]])  # four steps of three people
        >>> tracked = track("ising", actions, rng=1, conformity=0, field=0)
        >>> round(tracked.log_likelihood, 2)  # twelve tosses of a fair coin
        -8.32
    """
    seed, found = read_seed(rng), recordings_in(recording, bin_seconds)
    if len(found) != 1:
        raise ValueError(f"track follows one recording, and was given {len(found)}. Only fit takes several.")
    (case,) = cases_of(model, found, settings, seed, lapse, unscored)
    particles, repeats = read_count(particles, case), whole_number("repeats", repeats, 1, 1000)
    return Tracked(with_best_filter([case], particles, seed, by_agent)[0], particles, repeats, seed)


class Tracked:
    """What `track` found. Print it for a report.

    Attributes:
        log_likelihood: Of all the recorded actions, in nats.
        error: Its standard error from the filter's own luck; 0 where it is exact.
        states: For each step, each of the model's columns given the recording so far: the mean as NAME,
            and the 95% band as NAME_low and NAME_high.
        agent_states: The same for each step and person.
        effective_particles: At each step.
        baselines: The log-likelihood of each simple baseline, by name.
        comparison: A table of the model and the baselines, best first.
        verdict: That comparison in plain words.
        notes: What to beware of.
        actions: The recording as the model was given it. A gap is -1.
    """

    def __init__(self, case: Case, particles: int, repeats: int, seed: int) -> None:
        model = case.build(seed)
        self._case, self._about, self._log = case, model.description, states.StateLog(case, model)
        self._score = found = score(case, particles, repeats, (seed,), self._log)
        self._comparison = compared = Comparison.of(found.by_step, [case])
        self.seed, self.particles, self.decisions = seed, particles, compared.decisions
        self.log_likelihood, self.error = found.log_likelihood, found.error
        self.states, self.agent_states = self._log.tables()
        self.actions = pd.DataFrame(
            case.actions, self.states.index, pd.Index(case.people, tupleize_cols=False)
        )
        self.effective_particles = pd.Series(
            found.first.effective, self.states.index, name="effective_particles"
        )
        self.baselines, self.comparison, self.verdict = compared.baselines, compared.table, compared.verdict
        self.notes = [*case.remarks, *doubts([found], particles, case.by_agent)]

    def forecast(self, steps: int, interventions: Any = (), runs: int = 200) -> pd.DataFrame:
        """The next steps, with the columns of `states`, by scenario and step.

        The scenario "without" is always there. Given interventions, so are "with" and "effect", which is the
        difference between runs that have the same luck.

        Args:
            steps: How many.
            interventions: One or a list. One with no step comes at once.
            runs: Of each scenario. Each goes on from one of the filter's particles.
        """
        steps = whole_number("The steps to forecast", steps, 1, 10_000)
        runs = whole_number("runs", runs, 1, 10_000_000 // steps)
        return states.forecast(
            self._case, self._score.first, self._log.world, steps, interventions, runs, self.seed
        )

    def figure(self, forecast: pd.DataFrame | None = None) -> "Figure":
        """The recording, the hidden states, and the model beside the baselines.

        Args:
            forecast: What `forecast` returned, to be drawn after the states.
        """
        from itinerant.analysis.figures.tracking import tracking_figure

        choices, meanings = self._case.choices, {name: self._about.columns[name] for name in self._log.world}
        hidden = [
            name for name in meanings if (self.states[f"{name}_low"] < self.states[f"{name}_high"]).any()
        ]
        shown = hidden[:4] if forecast is None else list(dict.fromkeys([*list(meanings)[:1], *hidden]))[:4]
        return tracking_figure(
            f"{self._about.title}, following {self._case.name}",
            self.actions,
            choices.names or [str(code) for code in range(choices.most)],
            self.states,
            {name: meanings[name] for name in shown or list(meanings)[:4]},
            forecast,
            self.comparison.per_decision,
            self.verdict,
        )

    def summary(self) -> dict[str, Any]:
        """All but the tables, as plain data."""
        return {
            "model": self._about.name,
            "recording": self._case.name,
            "seed": self.seed,
            "steps": len(self.actions),
            "people": [str(each) for each in self._case.people],
            "decisions": self.decisions,
            "particles": self.particles,
            "by_agent": self._case.by_agent,
            "lapse": self._case.lapse,
            "log_likelihood": self.log_likelihood,
            "error": None if math.isnan(self.error) else self.error,
            "least_effective_particles": float(self.effective_particles.min()),
            "baselines": self.baselines,
            "verdict": self.verdict,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        effective = self.effective_particles
        lines = [
            f"{self._about.title}, following {self._case.name}: {len(self._case.people):,} people, "
            f"{len(self.actions):,} steps, {self.decisions:,} decisions. Seed {self.seed}",
            f"Log-likelihood {with_error(self.log_likelihood, self.error)}",
            f"Effective particles: {effective.median():,.0f} of {self.particles:,} at the median step, "
            f"{effective.min():,.0f} at the worst",
            "\nLog-likelihood for each decision (higher is better):",
            *self._comparison.lines(),
        ]
        return "\n".join(lines + paragraphs([self.verdict, *self.notes]))


def with_error(value: float, error: float) -> str:
    return f"{value:,.2f}" + ("" if math.isnan(error) else f" ± {error:.2f}" if error else " (exact)")


def paragraphs(texts: Sequence[str]) -> list[str]:
    return [f"\n{textwrap.fill(text, 100)}" for text in texts]
