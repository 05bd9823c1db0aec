"""Gives each attribute and parameter of a model its column, and its slot in the header."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Parameters
from itinerant.model.engine import names
from itinerant.model.engine.attributes import (
    NO_DEFAULT,
    Cell,
    Link,
)
from itinerant.model.engine.names import REQUEST, WORLD
from itinerant.model.engine.views import MESAS_OWN, NUMBERS, Views, is_ours

SHARED_SLOTS = {names.STEP: names.STEP_CELL, names.PAUSE: names.PAUSE_CELL, names.ASKED: names.ASKED_CELL}


class Request:
    """A change of ties or members that is waiting for the end of the step."""

    kind: int
    one: Agent
    other: Agent


@dataclass(frozen=True)
class Column:
    slot: int  # where the header keeps its address or, for the world and the parameters, its value
    kind: Any
    target: str | None = None  # the table that it links to
    fixed: bool = False
    is_small: bool = False
    place: int = 0  # among its table's columns


class Layout:
    """Where each attribute of a model's world, agents, further rows and parameters is kept."""

    def __init__(
        self, model: type, classes: Mapping[str, tuple[type, ...]], parameters: type[Parameters]
    ) -> None:
        self.model, self.classes, self.parameters = model, {**classes, REQUEST: (Request,)}, parameters
        views = Views(self.classes)
        self.cells = views.cells
        declared = parameters.declared()
        kinds = {name: each.kind for name, each in declared.items() if each.kind in NUMBERS}
        kinds |= {
            name: getattr(parameters, name).fget.__annotations__["return"]
            for name in parameters.model_computed_fields
        }
        self.parameter_names = {*declared, *kinds}
        self._give_out_slots(views.by_table, kinds)
        self._index_columns()
        self.defaults = {cls: _defaults(cells) for cls, cells in self.cells.items()}
        self.reduced: Any = None  # how a pickle finds it again
        self.compiled: dict[Any, Any] = {}

    def _give_out_slots(self, found: dict[str, dict[str, tuple[bool, Cell]]], kinds: dict[str, Any]) -> None:
        """Ours come first, so that a subclass's state moves nothing and unchanged passes stay compiled."""
        parameters, declared = self.parameters, self.parameters.declared()
        self.columns: dict[str, dict[str, Column]] = {table: {} for table in self.classes}
        self.shared: dict[str, Column] = {}
        self.personal: dict[str, Column] = {}
        slots = count(names.SHARED_CELLS)
        self.counts = {table: next(slots) for table in self.classes}
        ours: Any = next(
            base for base in parameters.__mro__ if is_ours(base) and not hasattr(base, "extended")
        )
        for is_users in (False, True):
            for table, cells in found.items():
                for name, cell in ((name, cell) for name, (own, cell) in cells.items() if own is is_users):
                    slot = SHARED_SLOTS[name] if table == WORLD and name in SHARED_SLOTS else next(slots)
                    self.columns[table][name] = _column(name, cell, slot, len(self.columns[table]))
            for name in (
                name for name in kinds if (name in declared and name not in ours.model_fields) is is_users
            ):
                self.shared[name] = Column(next(slots), kinds[name])
                if name in declared and declared[name].personal:
                    self.personal[name] = Column(next(slots), kinds[name])
        self.size = next(slots)

    def _index_columns(self) -> None:
        self.slots = {
            table: np.array([each.slot for each in columns.values()])
            for table, columns in self.columns.items()
        }
        self.recorded = {name: place for place, name in enumerate(self.public(WORLD))}
        self.recorded_slots = np.array(
            [self.columns[WORLD][name].slot for name in self.recorded], dtype=np.int64
        )
        self.links = {
            table: [name for name, each in columns.items() if each.target and not each.fixed]
            for table, columns in self.columns.items()
        }
        floats = [name for name, each in self.shared.items() if each.kind is float]
        wholes = [name for name, each in self.shared.items() if each.kind is not float]
        self.shared_by_kind = [
            (np.array([self.shared[name].slot for name in some]), attrgetter(*some), kind)
            for some, kind in ((floats, np.float64), (wholes, np.int64))
            if some
        ]

    def __reduce__(self) -> Any:
        return self.reduced

    def __deepcopy__(self, memo: dict[int, Any]) -> "Layout":
        return self

    def public(self, table: str) -> list[str]:
        return [name for name in self.columns[table] if " " not in name and name not in MESAS_OWN]


def _column(name: str, cell: Cell, slot: int, place: int) -> Column:
    target = cell.kind if isinstance(cell, Link) else None
    is_small = " " in name and name not in (names.DRAWS, names.LUCK)
    return Column(slot, int if target else cell.kind, target, cell.fixed, is_small, place)


def _defaults(cells: dict[str, Cell]) -> dict[str, Any]:
    return {
        name: cell.encoded(cell.default, None)
        for name, cell in cells.items()
        if cell.default is not NO_DEFAULT
    }
