"""A Mesa DataCollector that serves a model's history, which compiled code has written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from types import MappingProxyType, MethodType
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
import pandas as pd

from itinerant.model.engine.history import Block, values_of

if TYPE_CHECKING:
    from itinerant.model.base import Model

type Reporters = Mapping[str, str | Callable[..., Any] | list[Any]]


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
        if agent_reporters and not model.record_agents:
            raise ValueError("agent_reporters need record_agents=True.")
        self._agent_extras: dict[str, list[list[Any]]] = {}
        for name in self._model_extras.keys() & model.description.columns.keys():
            if model_reporters.get(name, model.reporters.get(name)) != name:
                raise _taken(name)
            del self._model_extras[name]
        self.meet_classes()
        self._summaries: dict[int, dict[str, Any]] = {}
        self._cached: dict[str, list[Any]] | None = None

    def meet_classes(self) -> None:
        """Give a column to each reporter of the agents' classes."""
        model = self.model
        for reporters in (
            (*(cls.reporters for cls in model.agent_classes), self._given[1]) if model.record_agents else ()
        ):
            for name, reporter in reporters.items():
                if name != "node" and name not in model.description.agent_columns:
                    self._agent_extras.setdefault(name, [])
                elif reporter != name:
                    raise _taken(name)
        self.has_extras = bool(self._model_extras or self._agent_extras)

    def collect(self, model: "Model") -> None:
        """Record the present step again, after a change by hand. Steps are recorded without this."""
        model.record_again()

    def add_extras(self) -> None:
        """Evaluate the users' own reporters for the present step."""
        model, step = self.model, self.model.history.rows - 1
        for name, values in self._model_extras.items():
            values[step:] = [_report(model, name, self._given[0])]
        for name, rows in self._agent_extras.items():
            rows += [[]] * (step - len(rows))
            rows[step:] = [[_report(agent, name, self._given[1]) for agent in model.population]]
        self._cached = None

    def add_summary(self) -> None:
        self._summaries[self.model.history.rows - 1], self._cached = self.model.summary(), None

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
            summaries = self._summaries
            if model.summary_at is not None and rows - 1 not in summaries:  # a run may end sooner or later
                summaries = summaries | {rows - 1: model.summary()}
            for step, summary in summaries.items():
                for name, value in summary.items():
                    # batch_run would let None overwrite a parameter of the same name.
                    is_parameter = name in model.description.parameters.model_fields
                    self._cached.setdefault(name, [value if is_parameter else None] * rows)[step] = value
        return self._cached

    @property
    def _collection_steps(self) -> Sequence[int]:
        steps, summary_at = range(self.model.history.rows), self.model.summary_at
        return steps if summary_at is None else Steps(steps, {min(summary_at, steps[-1]), steps[-1]})

    @property
    def _agent_records(self) -> "AgentRecords":
        return AgentRecords(self)

    def agent_columns(self, part: Block) -> dict[str, Any]:
        """Each agent column, flat."""
        roster, steps = part.roster, range(part.first, part.first + len(part.cells))
        nodes = labels(roster.nodes)
        found: dict[str, Any] = {"node": np.tile(nodes, len(steps))}
        for name, column in self.model.memory.roster.columns.items():
            found[name] = values = values_of(part, name).ravel()
            if column.target:
                is_none, found[name] = ~(values >= 0), nodes[np.nan_to_num(values).astype(int)]
                found[name] = np.where(is_none, np.array(None), found[name]) if is_none.any() else found[name]
        for name, rows in self._agent_extras.items():
            nobody = [None] * len(nodes)
            found[name] = [
                value for step in steps for value in (rows[step] if step < len(rows) else ()) or nobody
            ]
        return found

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        if not self.agent_reporters:
            return super().get_agent_vars_dataframe()
        parts = list(self.model.history.parts())
        steps = [
            np.repeat(np.arange(part.first, part.first + len(part.cells)), len(part.roster.ids))
            for part in parts
        ]
        ids = [np.tile(part.roster.ids, len(part.cells)) for part in parts]
        levels = [range(self.model.history.rows), range(1, max(part.roster.ids[-1] for part in parts) + 1)]
        codes = [np.concatenate(steps), np.concatenate(ids) - 1]
        index = pd.MultiIndex(levels, codes, names=["Step", "AgentID"], verify_integrity=False)
        pieces = [self.agent_columns(part) for part in parts]
        columns = {name: _joined([piece[name] for piece in pieces]) for name in pieces[0]}
        return pd.DataFrame(columns, index=index, copy=False)


class Steps(Sequence[int]):
    """Every step. Mesa's slice of every so many also gets the steps that hold the outcomes."""

    def __init__(self, steps: range, kept: set[int]) -> None:
        self.steps, self.kept = steps, kept

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, place: Any) -> Any:
        is_period = isinstance(place, slice) and place.start is place.stop is None
        return sorted({*self.steps[place], *self.kept}) if is_period else self.steps[place]


class AgentRecords(Mapping[float, list[tuple[Any, ...]]]):
    """Mesa's own form of the agents' history, made for one step at a time."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.steps = range(collector.model.history.rows if collector.model.record_agents else 0)

    def __getitem__(self, step: float) -> list[tuple[Any, ...]]:
        if step not in self.steps:
            raise KeyError(step)
        (part,) = self.collector.model.history.parts(int(step))
        found = [part.roster.ids, *self.collector.agent_columns(part).values()]
        columns = [values if isinstance(values, list) else values.tolist() for values in found]
        return [(step, *row) for row in zip(*columns, strict=True)]

    def __iter__(self) -> Iterator[int]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)


def labels(nodes: Sequence[Any]) -> np.ndarray:
    """The nodes as an array, even if they are tuples."""
    if isinstance(nodes, range):
        return np.arange(len(nodes))
    whole = all(type(node) is int and abs(node) < 2**63 for node in nodes)
    return np.fromiter(nodes, dtype=np.int64 if whole else object, count=len(nodes))


def _joined(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], list):
        return [value for piece in pieces for value in piece]
    return np.concatenate(pieces)


def _taken(name: str) -> ValueError:
    return ValueError(f"The model already has a column {name!r}. Give the reporter another name.")


def _report(subject: Any, name: str, given: Reporters) -> Any:
    """The value of one reporter; None for an agent whose class does not have it."""
    reporter = given.get(name) or subject.reporters.get(name)
    if reporter is None:
        return None
    if isinstance(reporter, list):
        function, arguments = reporter  # as in Mesa, an agent's function also gets the agent
        value = function(*[subject] * isinstance(subject, mesa.Agent), *arguments)
    elif isinstance(reporter, MethodType) and reporter.__self__ is subject:
        value = reporter()
    else:
        value = getattr(subject, reporter) if isinstance(reporter, str) else reporter(subject)
    return value if isinstance(value, int | float | str) else deepcopy(value)
