"""Turns the annotations of a model's classes into columns, and their attributes into views of those."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Any, ClassVar, get_args, get_origin

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Parameters
from itinerant.model.engine.noise import Dice

NUMBERS = (float, int, bool)
ENDS = ("_start", "_stop")
GIVEN = ("p", "noise", "world", "index")  # every row has these, and none takes up a column


class World:
    """A model's one-row table: the state that no agent owns. Every step of it is recorded."""

    seed: int
    step: int
    halt: int  # a pass sets this to have Python step in; see `Runner`

    index: int
    noise: Dice
    schedule: ClassVar[Any]  # set once the passes, which refer to the class, are defined


@dataclass(frozen=True)
class Column:
    """An attribute that holds a number or, if `target` is a class, the index of one of its rows."""

    slot: int  # where the header keeps its address or, for the world and the parameters, its value
    kind: type
    target: type | None = None


class Layout:
    """Where each attribute of a model's world, agents, further rows and parameters is kept.

    An annotation is a number, another of these classes (a link), or a `Sequence` of one (a run of its rows,
    kept as NAME_start and NAME_stop). `private` adds subclasses whose annotations only the world uses.
    """

    def __init__(
        self,
        world: type[World],
        agent: type[Agent],
        parameters: type[Parameters],
        rows: Sequence[type] = (),
        private: Sequence[type] = (),
    ) -> None:
        self.world, self.agent, self.parameters = world, agent, parameters
        self.tables: tuple[type, ...] = (agent, *rows)
        self.columns: dict[type, dict[str, Column]] = {}
        self.spans: dict[type, dict[str, type]] = {}
        self.size = 0
        self._stands_for: dict[type, Any] = {cls: cls for cls in self.tables} | {
            cls: cls.__base__ for cls in private
        }
        for cls in (world, *self.tables):
            annotated = [source for source, table in self._stands_for.items() if table is cls]
            self._lay_out(cls, annotated or [World, world])
        declared = parameters.declared()
        kinds = {name: d.kind for name, d in declared.items() if d.kind in NUMBERS}
        for name in parameters.model_computed_fields:
            kinds[name] = getattr(parameters, name).fget.__annotations__["return"]
        self.shared = {name: self._column(kind) for name, kind in kinds.items()}
        personal = [name for name in kinds if name in declared and declared[name].personal]
        self.personal = {name: self._column(kinds[name]) for name in personal}
        # As imported: a method replaced later must not pass for the one that was compiled.
        self.methods: dict[type, dict[str, FunctionType]] = {
            cls: {
                k: v for k, v in vars(cls).items() if isinstance(v, FunctionType) and not k.startswith("__")
            }
            for cls in (world, *self.tables, Dice)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.world, "layout")

    def owned(self, cls: type) -> dict[str, type]:
        """The runs of `cls` whose rows name an `owner`. They must follow each other without a gap."""
        return {name: target for name, target in self.spans[cls].items() if "owner" in self.columns[target]}

    def fingerprint(self) -> str:
        columns = {cls.__name__: (found, self.spans[cls]) for cls, found in self.columns.items()}
        return repr((columns, self.shared, self.personal))

    def _column(self, kind: type, target: type | None = None) -> Column:
        self.size += 1
        return Column(self.size - 1, kind, target)

    def _lay_out(self, cls: Any, sources: list[type]) -> None:
        columns, spans = self.columns.setdefault(cls, {}), self.spans.setdefault(cls, {})
        notes = {
            k: v for source in sources for k, v in inspect.get_annotations(source, eval_str=True).items()
        }
        for name, note in notes.items():
            if name in GIVEN:
                continue
            if note in NUMBERS and name not in columns:
                columns[name] = self._column(note)
            elif note in self._stands_for:
                columns[name] = self._column(int, self._stands_for[note])
            elif get_origin(note) is Sequence and (target := self._stands_for.get(get_args(note)[0])):
                start, stop = (columns.setdefault(name + end, self._column(int)) for end in ENDS)
                spans[name] = target
                setattr(cls, name, _span(start.slot, stop.slot, target))
        for name, column in columns.items():
            setattr(cls, name, _link(column.slot, column.target) if column.target else _number(name, column))
        for name, make in (("p", _parameters), ("noise", _noise)):
            setattr(cls, name, cached_property(make))
            vars(cls)[name].__set_name__(cls, name)
        cls.layout = self


def _parameters(row: Any) -> Any:
    return row._memory.parameters_of(row)


def _noise(row: Any) -> Dice:
    return Dice(row.world, row.index)


def _number(name: str, column: Column) -> property:
    slot, kind = column.slot, column.kind

    def read(row: Any) -> Any:
        return row._memory.views[slot][row.index]

    def read_truth(row: Any) -> bool:
        return row._memory.views[slot][row.index] != 0

    def write(row: Any, value: Any) -> None:
        try:
            row._memory.views[slot][row.index] = value
        except TypeError:
            if not hasattr(value, "__float__") or kind(value) != value:
                raise TypeError(f"{name} must be of type {kind.__name__}, not {value!r}.") from None
            row._memory.views[slot][row.index] = kind(value)

    return property(read_truth if kind is bool else read, write)


def _link(slot: int, target: type) -> property:
    def read(row: Any) -> Any:
        memory = row._memory
        return memory.rows[target][memory.views[slot][row.index]]

    def write(row: Any, value: Any) -> None:
        if not isinstance(value, target) or value._memory is not row._memory:  # type: ignore[attr-defined]
            raise TypeError(f"Expected a {target.__name__} of the same model, not {value!r}.")
        row._memory.views[slot][row.index] = value.index  # type: ignore[attr-defined]

    return property(read, write)


def _span(start: int, stop: int, target: type) -> property:
    def read(row: Any) -> tuple[Any, ...]:
        memory, index = row._memory, row.index
        return memory.rows[target].between(memory.views[start][index], memory.views[stop][index])

    return property(read)
