"""Two settings over the same 100 seeds, run in the background while the page goes on."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from itinerant.analysis.intervals import Interval, difference_interval, outcome_interval
from itinerant.analysis.paper_test import CAVEAT
from itinerant.model import Model
from itinerant.model.description import Description
from itinerant.model.scenario import Scenario
from itinerant.visualization import limits
from itinerant.visualization.session import Session, overlaid, preset

SEEDS = 100

# One worker for all tabs, which take turns seed by seed: more would starve their frames.
_worker = ThreadPoolExecutor(1, thread_name_prefix="comparison")


def sides(
    session: Session, steps: int, title: str | None, values: dict[str, Any] | None
) -> dict[str, Scenario]:
    """The present settings against a preset, or against other `values`, or else the two branches."""
    model = session.target.model
    present = Scenario.of(model)
    if title is not None:
        other = replace(present, parameters=preset(model, title), interventions=())
        found = {"Present settings": present, title: other}
    elif values is not None:
        parameters = overlaid(model.initial_parameters, values)
        other = replace(present, parameters=parameters, interventions=_without(present.interventions, values))
        found = {"Present settings": present, ", ".join(f"{n} = {v}" for n, v in values.items()): other}
    else:
        found = {"Original": Scenario.of(session.branches[0].model), "Fork": present}
    found = {label: replace(scenario, steps=steps) for label, scenario in found.items()}
    for scenario in found.values():
        side = session.build(scenario, record_agents=False)
        cost = side.network.size * steps
        limits.check("agents × steps in each compared run", cost, limits.MAX_COMPARED_AGENT_STEPS)
        for step, label in side.marks():
            if step >= steps:
                raise ValueError(
                    f"Runs of {steps:,} steps would miss “{label}” at step {step:,}. Lengthen them."
                )
    return found


def _without(interventions: tuple[dict[str, Any], ...], names: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """`interventions`, less their changes to the named parameters, which would undo a comparison."""
    kept = (
        each | {"values": {n: v for n, v in each["values"].items() if n not in names}}
        if "values" in each
        else each
        for each in interventions
    )
    return tuple(each for each in kept if each.get("values") != {})


class Comparison:
    def __init__(
        self, scenarios: dict[str, Scenario], build: Callable[..., Model], about: Description
    ) -> None:
        self.scenarios, self._build, self._about = scenarios, build, about
        self._summaries: list[list[dict[str, Any]]] = []
        self._error: str | None = None
        self.running = True
        _worker.submit(self._run_one_seed)

    def stop(self) -> None:
        self.running = False

    def _run_one_seed(self) -> None:
        if not self.running:
            return
        seed = len(self._summaries)
        try:
            self._summaries.append([self._summary(each, seed) for each in self.scenarios.values()])
        except Exception as error:  # nobody would see it on this thread
            self._error = f"Seed {seed} failed: {error}"
        if self._error or len(self._summaries) == SEEDS:
            self.stop()
        else:
            _worker.submit(self._run_one_seed)

    def _summary(self, scenario: Scenario, seed: int) -> dict[str, Any]:
        model = self._build(replace(scenario, seed=seed), record_agents=False)
        model.run_for(scenario.steps)
        return model.summary()

    def report(self) -> dict[str, Any]:
        """The progress, and each outcome's 95% intervals over the seeds so far."""
        running, summaries = self.running, list(self._summaries)  # in this order, so none is missed
        first = next(iter(self.scenarios.values()))
        about = self._about
        outcomes = []
        for name, meaning in {**about.outcomes, **about.look.tallies}.items() if summaries else ():
            sides = [[pair[side][name] for pair in summaries] for side in range(2)]
            defined = [[value for value in side if value is not None] for side in sides]
            is_rate = any(isinstance(value, bool) for value in defined[0] + defined[1])
            intervals = [outcome_interval(side, is_rate) for side in defined]
            outcomes.append(
                {
                    "meaning": meaning,
                    "is_rate": is_rate,
                    "intervals": list(map(_known, intervals)),
                    "counts": list(map(len, defined)),
                    "difference": _known(difference_interval(sides[1], sides[0], is_rate)),
                }
            )
        return {
            "labels": list(self.scenarios),
            "steps": first.steps,
            "done": len(summaries),
            "seeds": SEEDS,
            "running": running,
            "error": self._error,
            "outcomes": outcomes,
            "caveat": CAVEAT if about.diagnosed_columns else None,
        }


def _known(interval: Interval) -> list[float | None]:
    return [None if math.isnan(value) else value for value in interval]
