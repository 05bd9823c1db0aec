"""A Mesa DataCollector that serves a model's history, which compiled code has written."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from itinerant.model.base import Model

type Reporters = Mapping[str, str | Callable[[Any], Any]]


class Collector(mesa.DataCollector):
    """Has a row for every step. `mesa.batch_run` reads the attributes here that start with an underscore."""

    def __init__(self, model: "Model", model_reporters: Reporters, agent_reporters: Reporters) -> None:
        # Not Mesa's constructor: it would assign to what are properties here.
        self.model = model
        self.tables: dict[str, Any] = {}
        self.agenttype_reporters: dict[type, Any] = {}
        self._agenttype_records: dict[int, Any] = {}
        self._given = dict(model_reporters), dict(agent_reporters)
        self._model_extras: dict[str, list[Any]] = {
            name: [] for name in {**model.reporters, **model_reporters}
        }
        names = [name for cls in model.agent_classes for name in cls.reporters] + list(agent_reporters)
        if agent_reporters and not model.record_agents:
            raise ValueError("agent_reporters need record_agents=True.")
        self._agent_extras: dict[str, list[list[Any]]] = {name: [] for name in names if model.record_agents}
        taken = self._model_extras.keys() & model.description.columns.keys()
        for name in taken | (self._agent_extras.keys() & {"node", *model.description.agent_columns}):
            raise ValueError(f"The model already has a column {name!r}. Give the reporter another name.")
        self.has_extras = bool(self._model_extras or self._agent_extras)
        self._summary: tuple[int, dict[str, Any]] | None = None
        self._cached: dict[str, list[Any]] | None = None

    def collect(self, model: "Model") -> None:
        """Record the present step again, after a change by hand. Steps are recorded without this."""
        model.runner.take_stock()
        model.history.record()
        self.add_extras()

    def add_extras(self) -> None:
        """Evaluate the users' own reporters for the present step."""
        model, step = self.model, self.model.history.rows - 1
        for name, values in self._model_extras.items():
            values[step:] = [_report(model, name, self._given[0])]
        for name, rows in self._agent_extras.items():
            rows[step:] = [[_report(agent, name, self._given[1]) for agent in model.population]]
        self._cached = None

    def add_summary(self) -> None:
        self._summary, self._cached = (self.model.history.rows - 1, self.model.summary()), None

    @property
    def model_reporters(self) -> Mapping[str, Any]:
        """Read-only, like `agent_reporters`: a model is given its reporters when it is built."""
        return MappingProxyType({name: name for name in self.model_vars})

    @property
    def agent_reporters(self) -> Mapping[str, Any]:
        built_in = self.model.history.agent_columns
        return MappingProxyType({name: name for name in ("node", *built_in, *self._agent_extras) if built_in})

    @property
    def model_vars(self) -> dict[str, list[Any]]:
        model, rows = self.model, self.model.history.rows
        if self._cached is None or len(next(iter(self._cached.values()))) != rows:
            self._cached = {name: model.history.world(name).tolist() for name in model.description.columns}
            self._cached |= self._model_extras
            if self._summary:
                step, summary = self._summary
                for name, value in summary.items():
                    # batch_run would let None overwrite a parameter of the same name.
                    is_parameter = name in model.description.parameters.model_fields
                    self._cached.setdefault(name, [value if is_parameter else None] * rows)[step] = value
        return self._cached

    @property
    def _collection_steps(self) -> range:
        return range(self.model.history.rows)

    @property
    def _agent_records(self) -> "AgentRecords":
        return AgentRecords(self)

    def agent_columns(self, step: int | None = None) -> dict[str, Any]:
        """Each agent column, flat, for one step or all."""
        history, layout = self.model.history, self.model.memory.layout
        nodes = self.model.network.labels
        found: dict[str, Any] = {"node": np.tile(nodes, history.rows if step is None else 1)}
        for name in history.agent_columns:
            values = history.agents(name, step).ravel()
            found[name] = nodes[values] if layout.columns[layout.agent][name].target else values
        for name, rows in self._agent_extras.items():
            found[name] = [value for row in rows for value in row] if step is None else rows[step]
        return found

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        if not self.agent_reporters:
            return super().get_agent_vars_dataframe()
        levels = [range(self.model.history.rows), range(1, self.model.network.size + 1)]
        index = pd.MultiIndex.from_product(levels, names=["Step", "AgentID"])
        return pd.DataFrame(self.agent_columns(), index=index, copy=False)


class AgentRecords(Mapping[float, list[tuple[Any, ...]]]):
    """Mesa's own form of the agents' history, made for one step at a time."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.steps = collector._collection_steps if collector.model.record_agents else range(0)

    def __getitem__(self, step: float) -> list[tuple[Any, ...]]:
        if step not in self.steps:
            raise KeyError(step)
        found = self.collector.agent_columns(int(step)).values()
        columns = [values if isinstance(values, list) else values.tolist() for values in found]
        return [(step, number, *row) for number, row in enumerate(zip(*columns, strict=True), start=1)]

    def __iter__(self) -> Iterator[int]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)


def _report(subject: Any, name: str, given: Reporters) -> Any:
    """The value of one reporter; None for an agent whose class does not have it."""
    reporter = given.get(name) or subject.reporters.get(name)
    if reporter is None:
        return None
    value = getattr(subject, reporter) if isinstance(reporter, str) else reporter(subject)
    return value if isinstance(value, int | float | str) else deepcopy(value)
