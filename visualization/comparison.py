"""Two settings over the same 100 seeds, run in the background while the page goes on."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched
from typing import Any

import numpy as np

from itinerant.analysis.intervals import Interval, difference_interval, outcome_interval
from itinerant.analysis.paper_test import CAVEAT
from itinerant.model import Model
from itinerant.model.interventions import SetParameters
from itinerant.model.network_interventions import NETWORK_CHANGES, AddTie, RemoveTie, newcomer_classes
from itinerant.model.scenario import Scenario
from itinerant.model.side_by_side import RUNS, finished
from itinerant.model.user_code import slip
from itinerant.visualization import limits
from itinerant.visualization.findings import outcomes
from itinerant.visualization.session import Session
from itinerant.visualization.settings import overlaid, preset

SEEDS = 100
SAME_NETWORK = "Every seed starts from the network on show, so that a tie made or cut is the same one."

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
        side = session.shelf.build(scenario, record_agents=False)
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
    kept = []
    for each in interventions:
        if each["kind"] != SetParameters.kind:  # a newcomer's own values stay its own
            kept.append(each)
        elif values := {name: value for name, value in each["values"].items() if name not in names}:
            kept.append(each | {"values": values})
    return tuple(kept)


def _changes_ties(scenario: Scenario) -> bool:
    return any(each["kind"] in (AddTie.kind, RemoveTie.kind) for each in scenario.interventions)


def _on_its_network(session: Session, scenario: Scenario) -> Scenario:
    network = session.shelf.build(replace(scenario, interventions=()), record_agents=False).make_network()
    return replace(scenario, parameters=scenario.parameters | {"network": network, "n_agents": network.size})


class Comparison:
    def __init__(self, scenarios: dict[str, Scenario], session: Session) -> None:
        self._keeps_network = any(map(_changes_ties, scenarios.values()))
        if self._keeps_network:
            scenarios = {label: _on_its_network(session, each) for label, each in scenarios.items()}
        self.scenarios, self._about = scenarios, session.target.model.description
        recipes = [
            (*session.shelf.recipe(each, record_agents=False), each.steps) for each in scenarios.values()
        ]
        self._pairs = zip(*(self._side(*recipe) for recipe in recipes), strict=True)
        self._summaries: list[tuple[dict[str, Any], ...]] = []
        self._error: str | None = None
        self._n_incomplete = 0  # runs in which a change of ties or members could not be made
        self.running = True
        _worker.submit(self._run_one_seed)

    def stop(self) -> None:
        self.running = False

    def _run_one_seed(self) -> None:
        if not self.running:
            return
        seed = len(self._summaries)
        try:
            self._summaries.append(next(self._pairs))
        except Exception as error:  # nobody would see it on this thread
            self._error = f"Seed {seed} failed: {slip(error) or error}"
        if self._error or len(self._summaries) == SEEDS:
            self.stop()
        else:
            _worker.submit(self._run_one_seed)

    def _side(self, cls: type[Model], arguments: dict[str, Any], steps: int) -> Iterator[dict[str, Any]]:
        """Each seed's summary. Small runs go side by side, once there have been enough to repay it."""
        for seeds in batched(range(SEEDS), RUNS):
            runs = [(seed, arguments) for seed in seeds]
            done = {place: model.summary() for place, model in finished(cls, runs, steps, summary_only=True)}
            for place, seed in enumerate(seeds):
                yield done[place] if place in done else self._alone(cls, seed, arguments, steps).summary()

    def _alone(self, cls: type[Model], seed: int, arguments: dict[str, Any], steps: int) -> Model:
        """Where agents change ties or members themselves, an intervention may be moot with another seed."""
        given, kinds = list(arguments["interventions"]), [each.kind for each in NETWORK_CHANGES]
        first = next((place for place, each in enumerate(given) if each["kind"] in kinds), len(given))
        if newcomer_classes(given):  # whose parameters the model takes only if it is given them at once
            first = len(given)
        arguments = arguments | {"interventions": given[:first]}
        model, is_whole = cls(rng=seed, **arguments), True
        for each in given[first:]:
            model.run_model(each["step"])
            try:
                model.intervene(**each)
            except ValueError:
                if each["kind"] not in kinds:
                    raise
                is_whole = False
        model.run_model(steps)
        self._n_incomplete += not is_whole
        return model

    def report(self) -> dict[str, Any]:
        """The progress, and each outcome's 95% intervals over the seeds so far."""
        running, summaries = self.running, list(self._summaries)  # in this order, so none is missed
        first = next(iter(self.scenarios.values()))
        about = self._about
        compared = []
        for name, meaning in outcomes(about, summaries[0][0]).items() if summaries else ():
            sides = [[_measure(pair[side].get(name)) for pair in summaries] for side in range(2)]
            if any(isinstance(value, str) for value in sides[0] + sides[1]):
                continue
            defined = [[value for value in side if value is not None] for side in sides]
            is_rate = any(isinstance(value, bool) for value in defined[0] + defined[1])
            intervals = [outcome_interval(side, is_rate) for side in defined]
            compared.append(
                {
                    "meaning": meaning,
                    "is_rate": is_rate,
                    "intervals": list(map(_known, intervals)),
                    "counts": list(map(len, defined)),
                    "difference": _known(difference_interval(sides[1], sides[0], is_rate)),
                }
            )
        moot = f"In {self._n_incomplete} runs a change was passed over: made already, or someone had left."
        return {
            "labels": list(self.scenarios),
            "steps": first.steps,
            "done": len(summaries),
            "seeds": SEEDS,
            "running": running,
            "error": self._error,
            "outcomes": compared,
            "notes": [SAME_NETWORK] * self._keeps_network + [moot] * bool(self._n_incomplete),
            "caveat": CAVEAT if about.diagnosed_columns else None,
        }


def _measure(value: Any) -> Any:
    return None if value != value else value.item() if isinstance(value, np.generic) else value


def _known(interval: Interval) -> list[float | None]:
    return [None if math.isnan(value) else value for value in interval]
