"""A sweep's plan, read and checked in full before the first run.

A cell is one combination of a condition, varied values and a sampled point. Runs are numbered seed by
seed, so that an unfinished sweep has covered its cells evenly and more seeds come at the end.
"""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pydantic

from itinerant.agents.declarations import Parameters
from itinerant.agents.validation import unknown_name, validated
from itinerant.batch.entries import (
    CLASSES,
    OPTIONS,
    Source,
    as_list,
    blaming,
    dotted,
    nested,
    network_from,
    read_measure,
    read_settings,
    read_source,
)
from itinerant.batch.sweeps.fingerprints import OwnCode
from itinerant.batch.sweeps.network_choices import with_networks_read
from itinerant.batch.sweeps.plan_file import MAX_CELLS, MAX_RUNS, PlanFile, read_seeds, read_values
from itinerant.batch.sweeps.reads import Reads, watching
from itinerant.batch.sweeps.samples import Sample
from itinerant.model import MODELS, Model
from itinerant.model.network_interventions import newcomer_classes
from itinerant.model.networks import load_network
from itinerant.model.user_code import classes_in, find_classes, find_model, loading_once, slip

MAX_TRAJECTORY_ROWS = 20_000_000  # of one run


@dataclass
class Axis:
    """One dimension of the design: at each place along it, what the table shows and what the model gets."""

    labels: dict[str, pa.Array]
    values: Mapping[str, Any]


class Plan:
    def __init__(self, source: Source, measure: Any = None) -> None:
        given, self.folder = read_source(source)
        self.reads: Reads = set()
        with loading_once():
            entries = self._read_entries(with_networks_read(given, self.folder))
            self.measure = read_measure(entries, measure, self.folder)
            vary = {name: read_values(name, values) for name, values in dotted(entries.vary).items()}
            self.sample = entries.sample
            self._networks: dict[Any, Any] = {}
            ranges = self.sample.ranges if self.sample else {}
            self._read_conditions(entries, {"[vary]": vary, "[sample.ranges]": ranges})
        self.steps = entries.steps or self.model.description.steps
        self.seeds = read_seeds(entries.seeds)
        self.diagnose, self.trajectories = entries.diagnose, entries.trajectories
        self.record_agents = entries.record_agents or self.trajectories == "agents"
        self._lay_out(vary, has_conditions=entries.conditions is not None)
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
        return validated(PlanFile, given, "entry")

    def _lay_out(self, vary: Mapping[str, Sequence[Any]], has_conditions: bool) -> None:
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
        self.axes = [Axis(names, {}), *(self._varied(name, values) for name, values in vary.items())]
        if self.sample:
            self.axes.append(self._sampled(self.sample))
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

    def _read_conditions(self, entries: PlanFile, changing: Mapping[str, Mapping[str, Any]]) -> None:
        """Give each condition, or the only one, all the settings that its cells share."""
        conditions = entries.conditions or {"": {}}
        places = {name: f"[conditions.{name}]" for name in conditions}
        tables = {"the plan": {name: getattr(entries, name) for name in OPTIONS}, "[set]": entries.set}
        tables |= {place: conditions[name] for name, place in places.items()}
        for place, table in tables.items():
            with blaming(place):
                tables[place] = {
                    name: self._value(name, v) for name, v in dotted(table).items() if v is not None
                }
        merged = [tables["the plan"] | tables["[set]"] | tables[place] for place in places.values()]
        joining = [each for table in tables.values() for each in table.get("interventions", ())]
        self._models = list(
            dict.fromkeys(
                self.model.with_classes(m.get("agent_class"), m.get("world_class"), joining) for m in merged
            )
        )
        self._owners = {
            name: model.description.parameters
            for model in self._models
            for name in model.description.parameters.declared()
        }
        for place, table in tables.items():
            with blaming(place):
                for name in table:
                    self._check_name(name, OPTIONS)
        for place, changed in changing.items():
            for name in changed:
                with blaming(place):
                    self._check_name(name, ())
                if others := [other for other, names in tables.items() if name in names]:
                    raise ValueError(f"{name} is in both {others[0]} and {place}. Keep one.")
            tables[place] = dict(changed)
        self.conditions: dict[str, dict[str, Any]] = {}
        for name, place in places.items():
            layers = tables["the plan"], tables["[set]"], tables[place]
            self.conditions[name] = settings = layers[0] | layers[1] | layers[2]
            if interventions := [each for layer in layers for each in layer.get("interventions", ())]:
                settings["interventions"] = interventions

    def _check_name(self, name: str, options: Sequence[str]) -> None:
        if name in self._owners or name in options or name.startswith("heterogeneity."):
            return
        if name in OPTIONS:
            raise ValueError(f"{name} cannot be varied here. Give each value a table under [conditions].")
        if name in PlanFile.model_fields:
            raise ValueError(
                f"{name} is not a parameter. It belongs at the top of the plan, above any table."
            )
        raise unknown_name(name, [*self._owners, *options])

    def _with_class(self, intervention: Any) -> Any:
        if not (isinstance(intervention, Mapping) and "agent_class" in intervention):
            return intervention
        return {
            **intervention,
            "agent_class": find_classes(intervention["agent_class"], "agent_class", self.folder),
        }

    def _value(self, name: str, value: Any) -> Any:
        """A setting with the files that it names read, once for the whole sweep."""
        if name in CLASSES:
            return find_classes(value, name, self.folder)
        if name == "interventions":
            return [self._with_class(each) for each in as_list(name, value)] if value else []
        if isinstance(value, list | range | np.ndarray):
            raise ValueError(f"{name} takes one value, not a list. To try several, list them under [vary].")
        if name != "network":
            return value
        if not isinstance(value, str | os.PathLike):
            return load_network(value)
        if value not in self._networks:
            self._networks[value] = load_network(network_from(self.folder, value))
        return self._networks[value]

    def _varied(self, name: str, given: Sequence[Any]) -> Axis:
        with blaming("[vary]"):
            values = [self._value(name, value) for value in given]
            if name == "network":
                labels = [
                    str(each)
                    if isinstance(each, str | os.PathLike)
                    else getattr(each, "name", "") or f"graph {place}"
                    for place, each in enumerate(given, start=1)
                ]
            else:
                labels = values = [self._typed(name, value) for value in values]
            if name == "heterogeneity":
                labels = [str(value) for value in values]
            if len(set(labels)) < len(labels):
                raise ValueError(f"{name} lists a value twice.")
        return Axis({name: pa.array(labels)}, {name: values})

    def _typed(self, name: str, value: Any) -> Any:
        """`value` as the model will hold it. How it goes with other parameters is checked cell by cell."""
        value = value.item() if isinstance(value, np.generic) else value
        is_spread = name.startswith("heterogeneity.")
        try:
            return _checker(self._owners.get(name), name)(value)
        except pydantic.ValidationError:
            allowed = "a number" if is_spread else self._owners[name].declared()[name].allowed
            raise ValueError(f"{name} must be {allowed}, not {value!r}.") from None

    def _sampled(self, sample: Sample) -> Axis:
        whole = {}
        with blaming("[sample.ranges]"):
            for name, ends in sample.ranges.items():
                kinds = {type(self._typed(name, end)) for end in ends}
                if not kinds <= {int, float}:
                    raise ValueError(f"{name} is not a number. Put it under [vary].")
                whole[name] = kinds == {int}
        columns = sample.columns(whole)
        return Axis({name: pa.array(values) for name, values in columns.items()}, columns)

    def _check(self, cell: int) -> int:
        """Raise if the cell's model could not be built. Returns its number of agents."""
        try:
            settings = self.settings(cell)
            parameters, interventions = read_settings(self.model, settings)
            for intervention in interventions:
                if intervention.step >= self.steps:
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


@cache
def _checker(parameters: type[Parameters] | None, name: str) -> Callable[[Any], Any]:
    field = parameters.model_fields[name] if parameters else None
    kind: Any = Annotated[field.annotation, *field.metadata] if field else float
    return pydantic.TypeAdapter(kind, config={"allow_inf_nan": False}).validate_python
