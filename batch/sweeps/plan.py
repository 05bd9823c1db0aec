"""A sweep's plan, read and checked in full before the first run.

A cell is one combination of a condition, varied values and a sampled point. Runs are numbered seed by
seed, so that an unfinished sweep has covered its cells evenly and more seeds come at the end.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from itinerant.agents.validation import validated
from itinerant.batch.entries import (
    CLASSES,
    Source,
    blaming,
    dotted,
    nested,
    read_measure,
    read_settings,
    read_source,
)
from itinerant.batch.sweeps.axes import Axis, sampled_axis, varied_axis
from itinerant.batch.sweeps.fingerprints import OwnCode
from itinerant.batch.sweeps.network_choices import CHOICES
from itinerant.batch.sweeps.plan_file import MAX_CELLS, MAX_RUNS, PlanFile, read_seeds, read_values
from itinerant.batch.sweeps.reads import Reads, watching
from itinerant.batch.sweeps.shared_settings import SharedSettings
from itinerant.model import MODELS, Model
from itinerant.model.network_interventions import SetTies, newcomer_classes
from itinerant.model.user_code import classes_in, find_model, loading_once, slip

MAX_TRAJECTORY_ROWS = 20_000_000  # of one run


class Plan:
    def __init__(self, source: Source, measure: Any = None) -> None:
        given, self.folder = read_source(source)
        self.reads: Reads = set()
        with loading_once():
            entries = self._read_entries(given)
            self.measure = read_measure(entries, measure, self.folder)
            vary = {name: read_values(name, values) for name, values in dotted(entries.vary).items()}
            self.sample = entries.sample
            ranges = self.sample.ranges if self.sample else {}
            changing: dict[str, Any] = {"[vary]": vary, "[sample.ranges]": ranges}
            shared = SharedSettings(self.model, entries, changing, self.folder)
        self.conditions, self.steps, self._models = shared.by_condition, shared.steps, shared.models
        self.seeds = read_seeds(entries.seeds)
        self.diagnose, self.trajectories = entries.diagnose, entries.trajectories
        self.record_agents = entries.record_agents or self.trajectories == "agents"
        self._lay_out(vary, shared, has_conditions=entries.conditions is not None)
        with blaming("[set]"):
            shared.networks.check_used()
        self.most_agents = max(map(self._check, range(self.n_cells)))
        rows = (self.steps + 1) * (self.most_agents if self.trajectories == "agents" else 1)
        if self.trajectories and rows > MAX_TRAJECTORY_ROWS:
            raise ValueError(
                f"trajectories would take {rows:,} rows a run, and the limit is {MAX_TRAJECTORY_ROWS:,}."
            )
        self.rows_per_run = rows if self.trajectories else 1
        # Now, before any of it runs. Without classes or a measure, only a stored sweep needs it.
        self.own_code = self.find_own_code() if self._roots() else None
        for cell in self.first_cells:
            if self.model not in MODELS.values() or self.settings(cell).keys() & set(CLASSES):
                self._try_classes(cell)

    def _read_entries(self, given: Any) -> PlanFile:
        if isinstance(given, Mapping) and "model" in given:
            self.model = find_model(given["model"], self.folder)
            for name in given.keys() & self.model.description.parameters.model_fields.keys():
                raise ValueError(f"{name} is a parameter, so it belongs under [set] or [vary].")
            for name in given.keys() & CHOICES.keys():
                raise ValueError(f"{name} belongs under [set], or in a table under [conditions].")
        return validated(PlanFile, given, "entry")

    def _lay_out(
        self, vary: Mapping[str, Sequence[Any]], shared: SharedSettings, has_conditions: bool
    ) -> None:
        self.shape = (
            len(self.conditions),
            *map(len, vary.values()),
            *([self.sample.size] if self.sample else []),
        )
        self.n_cells = math.prod(self.shape)
        self.n_runs = self.n_cells * len(self.seeds)
        if self.n_cells > MAX_CELLS or self.n_runs > MAX_RUNS:
            raise ValueError(
                f"The plan has {self.n_cells:,} cells and {self.n_runs:,} runs, and the limits are "
                f"{MAX_CELLS:,} and {MAX_RUNS:,}. Use fewer seeds or [vary] values, or a smaller [sample]."
            )
        names = {"condition": pa.array(list(self.conditions))} if has_conditions else {}
        self.axes = [Axis(names, {}), *(varied_axis(name, values, shared) for name, values in vary.items())]
        if self.sample:
            self.axes.append(sampled_axis(self.sample, shared))
        self.varied = list(vary)
        self._bases = list(self.conditions.values())
        self.first_cells = range(0, self.n_cells, self.n_cells // len(self.conditions))  # of each condition

    def settings(self, cell: int) -> dict[str, Any]:
        """The arguments of the cell's model, apart from the seed."""
        found: dict[str, Any] = {}
        for axis, size in zip(self.axes[:0:-1], self.shape[:0:-1], strict=True):
            cell, place = divmod(cell, size)
            for name, values in axis.values.items():
                found[name] = values[place]
        return nested(self._bases[cell] | found)

    def labels(self, cells: np.ndarray) -> dict[str, pa.Array]:
        """The columns that tell these cells apart."""
        places = zip(self.axes, np.unravel_index(cells, self.shape), strict=True)
        return {name: column.take(place) for axis, place in places for name, column in axis.labels.items()}

    def design(self) -> dict[str, Any]:
        """What a report needs to know, besides the table."""
        return {
            "title": self.model.description.title,
            "outcomes": {k: v for model in self._models for k, v in model.description.outcomes.items()},
            "by": [*self.axes[0].labels, *self.varied],
            "method": self.sample and self.sample.method,
            "sampled": list(self.sample.ranges) if self.sample else [],
            "ranges": [list(ends) for ends in self.sample.ranges.values()] if self.sample else [],
            "points": self.sample.size if self.sample else 1,
        }

    def classes(self) -> list[type]:
        """The model's class, and every agent and world class that a condition names."""
        joining = (cls for each in self._bases for cls in newcomer_classes(each.get("interventions")))
        return classes_in(self.model, *(each.get(name) for each in self._bases for name in CLASSES), *joining)

    def find_own_code(self) -> OwnCode:
        return OwnCode(self._roots())

    def _roots(self) -> list[tuple[str, Any]]:
        roots = [(cls.__name__, cls) for cls in self.classes() if cls not in MODELS.values()]
        return roots + [("measure", self.measure)] * (self.measure is not None)

    def _try_classes(self, cell: int) -> None:
        """Raise if the model refuses the cell's classes. Errors in the user's code are left to the runs."""
        try:
            with watching(self.reads):
                self.model(rng=int(self.seeds[0]), record_agents=False, **self.settings(cell))
        except (Exception, SystemExit) as error:
            if isinstance(error, ValueError) and not slip(error):
                raise

    def _check(self, cell: int) -> int:
        """Raise if the cell's model could not be built. Returns its number of agents."""
        try:
            settings = self.settings(cell)
            parameters, interventions = read_settings(self.model, settings)
            for intervention in interventions:
                # Ties that are set after the last step still count in the summary.
                if intervention.step >= self.steps + isinstance(intervention, SetTies):
                    raise ValueError(
                        f"An intervention at step {intervention.step} would do nothing in {self.steps} steps."
                    )
            size = getattr(parameters, "n_agents", None) or _usual_size(self.model)  # type: ignore[arg-type]
        except ValueError as error:
            labels = self.labels(np.array([cell]))
            where = ", ".join(f"{name} = {column[0].as_py()}" for name, column in labels.items())
            raise ValueError(f"In the cell with {where}: {error}" if where else str(error)) from error
        return size


@cache
def _usual_size(model: type[Model]) -> int:
    return model(rng=0, record_agents=False).network.size
