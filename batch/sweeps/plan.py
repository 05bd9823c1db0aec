"""A sweep's plan, read and checked in full before the first run.

A cell is one combination of a condition, varied values and a sampled point. Runs are numbered seed by
seed, so that an unfinished sweep has covered its cells evenly and more seeds come at the end.
"""

import math
import os
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pydantic

from itinerant.agents.declarations import GENERATED_NETWORKS, Parameters, unknown_name
from itinerant.batch.sweeps.entries import as_flag, as_list, as_table, blaming, dotted, nested
from itinerant.batch.sweeps.network_choices import with_networks_read
from itinerant.batch.sweeps.samples import Sample
from itinerant.batch.sweeps.user_code import find_classes
from itinerant.model import MODELS, model_named
from itinerant.model.networks import Network, load_network
from itinerant.model.settings import MAX_SEED, MAX_STEPS, read_agent_classes, whole_number

MAX_CELLS = 1_000_000
MAX_RUNS = 20_000_000
MAX_TRAJECTORY_ROWS = 20_000_000  # of one run
OPTIONS = ("interventions", "agent_class")
ENTRIES = ("model", "steps", "seeds", "diagnose", "trajectories", "record_agents", *OPTIONS)
ENTRIES += ("set", "vary", "conditions", "sample")  # type: ignore[assignment]

type PlanSource = Mapping[str, Any] | str | os.PathLike[str]


@dataclass
class Axis:
    """One dimension of the design: at each place along it, what the table shows and what the model gets."""

    labels: dict[str, pa.Array]
    values: Mapping[str, Any]


class Plan:
    def __init__(self, given: PlanSource) -> None:
        self.folder = Path()
        if isinstance(given, str | os.PathLike):
            self.folder, given = Path(given).parent, _read_file(Path(given))
        given = with_networks_read(given, self.folder)
        for name in as_table("the plan", given):
            if any(name in model.description.parameters.model_fields for model in MODELS.values()):
                raise ValueError(f"{name} is a parameter, so it belongs under [set] or [vary].")
        entries = as_table("the plan", given, ENTRIES)
        for name in ("model", "seeds"):
            if name not in entries:
                raise ValueError(
                    f'The plan has no {name}. Begin with model = "workshop" and seeds = 100, say.'
                )
        self.model = model_named(entries["model"])
        self.declared = self.model.description.parameters.declared()
        self.steps = whole_number("steps", entries.get("steps", self.model.description.steps), 1, MAX_STEPS)
        self.seeds = _read_seeds(entries["seeds"])
        self.diagnose = as_flag("diagnose", entries.get("diagnose", True))
        self.trajectories = entries.get("trajectories", False)
        if self.trajectories not in (True, False, "agents"):
            raise ValueError(f'trajectories must be true, false or "agents", not {self.trajectories!r}.')
        self.record_agents = as_flag("record_agents", entries.get("record_agents", False))
        self.record_agents |= self.trajectories == "agents"

        vary = dotted(as_table("[vary]", entries.get("vary", {})))
        vary = {name: as_list(f"[vary] {name}", values) for name, values in vary.items()}
        self.sample = Sample.read(entries["sample"]) if "sample" in entries else None
        ranges = self.sample.ranges if self.sample else {}
        self._networks: dict[Any, Network] = {}
        self._read_conditions(entries, {"[vary]": vary, "[sample.ranges]": ranges})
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
        names = {"condition": pa.array(list(self.conditions))} if "conditions" in entries else {}
        self.axes = [Axis(names, {}), *(self._varied(name, values) for name, values in vary.items())]
        if self.sample:
            self.axes.append(self._sampled(self.sample))
        self.varied = list(vary)
        self._bases = list(self.conditions.values())
        self.most_agents = max(map(self._check, range(self.n_cells)))
        rows = (self.steps + 1) * (self.most_agents if self.trajectories == "agents" else 1)
        if self.trajectories and rows > MAX_TRAJECTORY_ROWS:
            raise ValueError(
                f"trajectories would take {rows:,} rows a run, and the limit is {MAX_TRAJECTORY_ROWS:,}."
            )
        self.rows_per_run = rows if self.trajectories else 1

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
            "outcomes": dict(self.model.description.outcomes),
            "by": [*self.axes[0].labels, *self.varied],
            "method": self.sample and self.sample.method,
            "sampled": list(self.sample.ranges) if self.sample else [],
            "points": self.sample.size if self.sample else 1,
        }

    def agent_classes(self) -> list[type]:
        given = [each["agent_class"] for each in self._bases if "agent_class" in each]
        return [cls for each in given for cls in (each.values() if isinstance(each, Mapping) else [each])]

    def _read_conditions(self, entries: dict[str, Any], changing: Mapping[str, Mapping[str, Any]]) -> None:
        """Give each condition, or the only one, all the settings that its cells share."""
        options = {name: entries[name] for name in OPTIONS if name in entries}
        tables = {"the plan": options, "[set]": as_table("[set]", entries.get("set", {}))}
        conditions = as_table("[conditions]", entries.get("conditions", {"": {}}))
        if not conditions:
            raise ValueError("[conditions] is empty.")
        places = {name: f"[conditions.{name}]" for name in conditions}
        tables |= {place: as_table(place, conditions[name]) for name, place in places.items()}
        for place, table in tables.items():
            with blaming(place):
                tables[place] = {
                    name: self._value(name, v) for name, v in dotted(table).items() if v is not None
                }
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
        if name in self.declared or name in options or name.startswith("heterogeneity."):
            return
        if name in OPTIONS:
            raise ValueError(f"{name} cannot be varied here. Give each value a table under [conditions].")
        if name in ENTRIES:
            raise ValueError(
                f"{name} is not a parameter. It belongs at the top of the plan, above any table."
            )
        raise unknown_name(name, [*self.declared, *options])

    def _value(self, name: str, value: Any) -> Any:
        """A setting with the files that it names read, once for the whole sweep."""
        self._check_name(name, OPTIONS)
        if name == "agent_class":
            return find_classes(value, self.folder)
        if name == "interventions":
            return as_list(name, value) if value else []
        if isinstance(value, list | range | np.ndarray):
            raise ValueError(f"{name} takes one value, not a list. To try several, list them under [vary].")
        if name != "network" or (isinstance(value, str) and value in GENERATED_NETWORKS):
            return value
        if not isinstance(value, str | os.PathLike):
            return load_network(value)
        if value not in self._networks:
            path = self.folder / Path(value).expanduser()
            self._networks[value] = load_network(path if path.suffix or path.is_file() else value)  # type: ignore[assignment]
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
            return _checker(self.model.description.parameters, None if is_spread else name)(value)
        except pydantic.ValidationError:
            allowed = "a number" if is_spread else self.declared[name].allowed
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
            given, classes = settings.pop("interventions", ()), settings.pop("agent_class", None)
            parameters = self.model.read_parameters(settings)
            for intervention in self.model.read_interventions(given, parameters) if given else ():
                if intervention.step >= self.steps:
                    raise ValueError(
                        f"An intervention at step {intervention.step} would do nothing in {self.steps} steps."
                    )
            size = getattr(parameters, "n_agents", 2)
            if classes is not None:
                network = settings.get("network")
                network = network if isinstance(network, Network) else Network(range(size), None)
                if isinstance(classes, dict):
                    _number_nodes(classes, network)
                read_agent_classes(classes, self.model.layout, network)
        except ValueError as error:
            labels = self.labels(np.array([cell]))
            where = ", ".join(f"{name} = {column[0].as_py()}" for name, column in labels.items())
            raise ValueError(f"In the cell with {where}: {error}" if where else str(error)) from error
        return size


@cache
def _checker(parameters: type[Parameters], name: str | None) -> Callable[[Any], Any]:
    field = parameters.model_fields[name] if name else None
    kind: Any = Annotated[field.annotation, *field.metadata] if field else float
    return pydantic.TypeAdapter(kind, config={"allow_inf_nan": False}).validate_python


def _number_nodes(classes: dict[Any, type], network: Network) -> None:
    """TOML's keys are always text, though most networks' nodes are numbers."""
    for node in [node for node in classes if isinstance(node, str) and node.isdecimal()]:
        if node not in network.nodes:
            classes[int(node)] = classes.pop(node)


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None


def _read_seeds(given: Any) -> np.ndarray:
    """In ascending order."""
    if np.isscalar(given):
        return np.arange(whole_number("seeds, unless it is a list,", given, 1, MAX_RUNS))
    listed = as_list("seeds", given)
    whole_number("The number of seeds", len(listed), 1, MAX_RUNS)
    seeds, counts = np.unique(
        [whole_number("Each of seeds", s, 0, MAX_SEED) for s in listed], return_counts=True
    )
    if counts.max() > 1:
        raise ValueError(f"seeds lists {seeds[counts.argmax()]} twice.")
    return seeds
