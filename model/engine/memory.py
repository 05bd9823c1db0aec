"""One model's state: an array for each table, and a header through which compiled code finds the columns."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from itinerant.agents.declarations import Parameters
from itinerant.model.engine.allocation import allocate, count_bytes
from itinerant.model.engine.layout import Column, Layout
from itinerant.model.engine.loose import BOOL, NUMPY, OTHER
from itinerant.model.engine.names import AGENT, BLOCK, CLASS, LUCK, ORDER, PADDING, TIE, WORLD, ends
from itinerant.model.engine.symbols import known_texts, symbol_of
from itinerant.model.engine.tables import Departed, Table

LARGE = 64  # agents, from which wider vectors pay
LONGEST_UNROLLED = 10


def typed(cells: np.ndarray, column: Column) -> np.ndarray:
    return cells.view(np.float64) if column.kind is float else cells


def decoded(cells: np.ndarray, column: Column) -> np.ndarray:
    """As users see them. Numbers and truth values stay views."""
    if column.kind is bool:
        return cells[..., None].view(np.bool_)[..., 0]
    if column.kind in (int, float):
        return typed(cells, column)
    codes, places = np.unique(cells, return_inverse=True)
    symbols = np.fromiter((symbol_of(column.kind, code) for code in codes.tolist()), object, len(codes))
    return symbols[places].reshape(cells.shape)


class Memory:
    def __init__(self, model: Any, layout: Layout, parameters: Parameters) -> None:
        self.model, self.layout = model, layout
        self.header = np.zeros(layout.size, dtype=np.int64)
        self.cells: dict[str, np.ndarray] = {}  # each is columns by padded rows
        self.own: dict[str, np.ndarray] = {}  # the parameters in which agents differ
        self.epoch = 0  # rises whenever something changes that compiled code takes for granted
        self.unlisted = self.renumbered = self.tracking = self.reordered = False
        self.roster: Any = None  # who is present, for the history
        self.has_changes = False  # to ties or members, that the tables do not show yet
        self.newcomers: dict[int, Any] = {}  # what a request has said about each
        self.choices: dict[int, list[Any]] = {}  # of the agent who is being asked why
        self.tables = {name: Table(self, name) for name in layout.classes}
        self.world = self.tables[WORLD].attach(layout.classes[WORLD][0], 0)
        self.set_parameters(parameters, ())

    def __getstate__(self) -> dict[str, Any]:
        has_text = any(
            each.kind is str for columns in self.layout.columns.values() for each in columns.values()
        )
        return vars(self) | {"texts": dict(known_texts) if has_text else {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        known_texts.update(state.pop("texts"))
        vars(self).update(state)
        # An unpickled array may be read-only, and is not aligned.
        self.header, self.cells, self.own = self.header.copy(), dict(self.cells), dict(self.own)
        for table, cells in self.cells.items():
            self._adopt(table, allocate(*cells.shape))[:] = cells
        for name, values in list(self.own.items()):
            self.own[name] = self._point(self.layout.personal[name], values.copy())
        count_bytes(self.size)

    @property
    def size(self) -> int:
        """The bytes that the tables take."""
        return sum(cells.nbytes for cells in self.cells.values())

    def fact(self, kind: str, name: str = "", relation: str = "", constant: Any = None) -> Any:
        """What the compiler may build in."""
        match kind:
            case "varied":
                return frozenset(self.own)
            case "value":
                return getattr(self.parameters, name)
            case "short":
                return value if 0 <= (value := getattr(self.parameters, name)) <= LONGEST_UNROLLED else None
            case "compares":
                return bool(getattr(operator, relation)(getattr(self.parameters, name), constant))
            case "types":  # of a loose attribute; `relation` is its table
                return frozenset(np.unique(self.raw(relation, name)).tolist()) & {BOOL, NUMPY, OTHER}
            case "large":
                return self.count(AGENT) >= LARGE
            case "runs":
                return 1
        return getattr(self, kind)

    def set_tracking(self, tracking: bool) -> None:
        """Whether agents' choices can be dictated by a recording, which compiled code builds in."""
        self.tracking = tracking
        self.epoch += 1

    # Tables

    def count(self, table: str) -> int:
        return 1 if table == WORLD else self.header.item(self.layout.counts[table])

    def create(self, table: str, count: int) -> np.ndarray:
        """Give `table` so many zeroed rows, in place of any that it had."""
        stride = (count + PADDING) // 16 * 16 + 24  # an odd number of cache lines
        cells = self._adopt(table, allocate(len(self.layout.columns[table]), stride))
        self.header[self.layout.counts[table]] = count
        self.tables[table].renew()
        self.epoch += 1
        return cells

    def _adopt(self, table: str, cells: np.ndarray) -> np.ndarray:
        self.cells[table], address, step = cells, cells.__array_interface__["data"][0], cells.strides[0]
        self.header[self.layout.slots[table]] = np.arange(address, address + step * len(cells), step)
        return cells

    def adopt_layout(self, layout: Layout, parameters: Parameters) -> None:
        """Go on with a layout that has a further class of agents."""
        old, header, counts = self.layout, self.header, {table: self.count(table) for table in self.cells}
        self.layout, self.header = layout, np.zeros(layout.size, dtype=np.int64)
        self.world.__class__ = layout.classes[WORLD][0]
        self.tables[WORLD].reopen()
        for name, column in old.columns[WORLD].items():
            self.header[layout.columns[WORLD][name].slot] = header[column.slot]
        for table, cells in dict(self.cells).items():
            new = self.create(table, counts[table])
            for name, column in old.columns[table].items():
                new[layout.columns[table][name].place] = cells[column.place]
        for name, values in self.own.items():
            self._point(layout.personal[name], values)
        self.set_parameters(parameters, ())

    def keep_agents(self, places: np.ndarray, count: int) -> None:
        """Move each agent to its new place, which is -1 for those who leave. Further rows stay empty."""
        table, kept, own = self.tables[AGENT], np.flatnonzero(places >= 0), self.own
        if not self.renumbered:
            self.raw(AGENT, LUCK)[:], self.renumbered = self.lucks(), True
        rows, old = dict(table.rows), self.cells[AGENT]
        for index in rows.keys() & np.flatnonzero(places < 0).tolist():
            Departed(self, rows.pop(index))
        self.create(AGENT, count)[:, : len(kept)] = old[:, kept]
        for name in self.layout.links[AGENT]:
            links = self.raw(AGENT, name)
            links[:] = np.append(places, -1)[links]
        self.own = {}
        for name, values in own.items():
            self.personal(name)[: len(kept)] = values[kept]
        table.rows.clear()
        for place, row in zip(places[list(rows)].tolist(), rows.values(), strict=True):
            table.rows[place], vars(row)["_itinerant_index"] = row, place

    def _point(self, column: Column, values: np.ndarray) -> np.ndarray:
        self.header[column.slot] = values.ctypes.data
        return values

    def raw(self, table: str, name: str) -> np.ndarray:
        """A column as it is stored. Compiled code trusts the links and spans written through this."""
        column = self.layout.columns[table][name]
        if table == WORLD:
            return typed(self.header[column.slot : column.slot + 1], column)
        return typed(self.cells[table][column.place, : self.count(table)], column)

    def spans(self, table: str) -> tuple[np.ndarray, np.ndarray]:
        """Where each agent's rows of `table` start and stop."""
        start, stop = ends(table)
        return self.raw(AGENT, start), self.raw(AGENT, stop)

    def column(self, table: str, name: str) -> np.ndarray:
        """One attribute of all rows. Numbers can be written to; a link reads as the index of its row."""
        column = self.layout.columns[table][name]
        values = decoded(self.cells[table][column.place, : self.count(table)], column)
        if column.target or column.fixed or values.dtype == object:
            values = values.copy()
            values.flags.writeable = False
        return values

    def apply_defaults(self, table: str, rows: slice | np.ndarray = slice(None), links: bool = False) -> None:
        """Give rows their classes' defaults and, if `links`, None for each link that is not fixed."""
        layout = self.layout
        for name in layout.links[table] if links else ():
            self.raw(table, name)[rows] = -1
        for number, cls in enumerate(classes := layout.classes[table]):
            for name, value in layout.defaults[cls].items():
                values = self.raw(table, name)
                values[rows] = (
                    value
                    if len(classes) == 1
                    else np.where(self.raw(table, CLASS)[rows] == number, value, values[rows])
                )

    def lucks(self) -> np.ndarray:
        """The number that each agent's random draws depend on."""
        return self.raw(AGENT, LUCK) if self.renumbered else np.arange(self.count(AGENT))

    def sort_by_degree(self) -> None:
        """Within each block, list the agents by their number of ties."""
        if (count := self.count(AGENT)) >= LARGE:
            start, stop = self.spans(TIE)
            degrees = np.full(-(-count // BLOCK) * BLOCK, 255, dtype=np.uint8)
            degrees[:count] = np.minimum(stop - start, 254)
            order = degrees.reshape(-1, BLOCK).argsort(kind="stable")
            self.raw(AGENT, ORDER)[:] = (order + np.arange(0, len(degrees), BLOCK)[:, None]).ravel()[:count]

    # Parameters

    def set_parameters(self, parameters: Parameters, names: Iterable[str]) -> None:
        """Adopt `parameters`, and give every agent their value of each of `names`."""
        self.parameters, layout = parameters, self.layout
        for slots, shared, kind in layout.shared_by_kind:
            self.header.view(kind)[slots] = shared(parameters)
        for name in names:
            self.own.pop(name, None)
        self.forget_parameters()

    def forget_parameters(self) -> None:
        """Have each row read its `p` afresh."""
        self.epoch += 1
        for table in self.tables.values():
            table.parameters.clear()

    def personal(self, name: str) -> np.ndarray:
        """Each agent's own value of a parameter, as a writable view."""
        column, count = self.layout.personal[name], self.count(AGENT)
        if name not in self.own:
            self.own[name] = self._point(column, typed(allocate(count + PADDING), column))
            self.own[name][:count] = getattr(self.parameters, name)
            self.epoch += 1
        return self.own[name][:count]


class Checkpoint:
    """A copy of the header and of some columns, to go back to."""

    def __init__(self, memory: Memory, columns: Sequence[tuple[str, str]] | None = None) -> None:
        self.parts = [memory.header]
        for table, cells in memory.cells.items():
            known = memory.layout.columns[table]
            places = (
                range(len(cells))
                if columns is None
                else [known[name].place for each, name in columns if each == table]
            )
            if places and (cells.size < 4096 or columns is None):
                self.parts.append(cells)
            else:
                self.parts += [cells[place] for place in places]
        self.copies = [np.empty_like(part) for part in self.parts]

    def save(self) -> None:
        for copy, part in zip(self.copies, self.parts, strict=True):
            copy[...] = part

    def restore(self) -> None:
        for copy, part in zip(self.copies, self.parts, strict=True):
            part[...] = copy

    def matches(self) -> bool:
        """Whether the memory is as it was saved. Any NaN counts as any other."""
        return all(
            (
                (copy == part)
                | (np.isnan(copy.view(float)) & np.isnan(part.view(float)) & (np.abs(part) > 2**50))
            ).all()
            for copy, part in zip(self.copies, self.parts, strict=True)
        )
