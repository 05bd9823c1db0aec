"""Two settings over the same 100 seeds, run in the background while the page goes on."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from itinerant.analysis.intervals import Interval, difference_interval, outcome_interval
from itinerant.analysis.paper_test import CAVEAT
from itinerant.model import Model, model_named
from itinerant.model.scenario import Scenario

SEEDS = 100

# One worker for all tabs, which take turns seed by seed: more would starve their frames.
_worker = ThreadPoolExecutor(1, thread_name_prefix="comparison")


class Comparison:
    def __init__(self, scenarios: dict[str, Scenario], build: Callable[..., Model]) -> None:
        self.scenarios, self._build = scenarios, build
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
        about = model_named(first.model).description
        outcomes = []
        for name, meaning in about.outcomes.items() if summaries else ():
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
