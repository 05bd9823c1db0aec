"""One model's state: a NumPy array for each column, and a header through which compiled code finds them."""

import gc
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import psutil

from itinerant.agents.declarations import Parameters, unknown_name
from itinerant.model.engine.layout import Column, Layout

COLLECT_EVERY = 200e6  # bytes
_uncollected = 0


def count_bytes(size: int) -> None:
    """Finished models and copies sit in reference cycles, and Python's collector cannot see their size."""
    global _uncollected
    _uncollected += size
    if _uncollected > COLLECT_EVERY:
        _uncollected = 0
        gc.collect()


def allocate(*shape: int) -> np.ndarray:
    """Zeroed 8-byte cells."""
    count_bytes(size := 8 * math.prod(shape))
    if size > COLLECT_EVERY and size > (free := free_memory()):
        raise ValueError(
            f"This model needs a further {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB can be had."
        )
    return np.zeros(shape, dtype=np.int64)


def free_memory() -> int:
    """The bytes that a model may take, which leaves some to the rest of the machine."""
    return int(0.8 * psutil.virtual_memory().available)


def typed(cells: np.ndarray, column: Column) -> np.ndarray:
    return cells.view(np.float64) if column.kind is float else cells


class Rows(dict[int, Any]):
    """The Python objects for one table's rows, each made when it is first asked for."""

    def __init__(self, memory: "Memory", cls: type) -> None:
        self.memory, self.cls = memory, cls
        self.runs: dict[tuple[int, int], tuple[Any, ...]] = {}

    def __missing__(self, index: int) -> Any:
        if index < 0:
            return None
        if self.cls is self.memory.layout.agent:
            self.memory.make_agents()
            return self.get(index)
        return self.memory.attach(self.cls, self.cls, index)

    def between(self, start: int, stop: int) -> tuple[Any, ...]:
        run = self.runs.get((start, stop))
        if run is None:
            if len(self.runs) > len(self):
                self.runs.clear()  # runs that move every step would pile up
            run = self.runs[start, stop] = tuple(self[index] for index in range(start, stop))
        return run


class RowParameters:
    """`self.p` in Python. Reading is a plain attribute; writing gives one agent a value of its own."""

    def __init__(self, row: Any, values: dict[str, Any]) -> None:
        vars(self).update(values, _row=row)

    def __setattr__(self, name: str, value: Any) -> None:
        row = vars(self)["_row"]
        memory: Memory = row._memory
        declared = memory.parameters.declared()
        if name not in declared:
            raise unknown_name(name, declared)
        if name not in memory.layout.personal or not isinstance(row, memory.layout.agent):
            raise ValueError(f"{name} is shared by the whole model. Change it with model.set({name}=...).")
        if not declared[name].live:
            raise ValueError(f"{name} only sets the start of a run. Assign to the agent's own state instead.")
        value = vars(self)[name] = getattr(memory.parameters.changed({name: value}), name)
        memory.personal(name)[row.index] = value


class Memory:
    """The arrays of one model."""

    def __init__(self, layout: Layout, parameters: Parameters, make_agents: Callable[[], None]) -> None:
        self.layout, self.make_agents = layout, make_agents
        self.header = np.zeros(layout.size, dtype=np.int64)
        self.tables: dict[type, np.ndarray] = {}  # each is columns by rows
        self.own_parameters: np.ndarray | None = None  # likewise, once agents differ in any parameter
        self.varied: frozenset[str] = frozenset()
        self.rows = {cls: Rows(self, cls) for cls in (layout.world, *layout.tables)}
        self.active: Any = None  # the agent whose phase Python is running
        self.shortcuts: frozenset[str] = frozenset()  # those of its methods that may run compiled
        self.world: Any = None
        self.world = self.attach(layout.world, layout.world, 0)
        self.world.world = self.world
        self._open()
        self.set_parameters(parameters, layout.shared)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"views": None, "active": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # An unpickled array may be a read-only view of a buffer.
        self.header = self.header.copy()
        self.tables = {
            cls: np.require(cells, requirements=["C", "W", "A"]) for cls, cells in self.tables.items()
        }
        if self.own_parameters is not None:
            self.own_parameters = self.own_parameters.copy()
        self._open()
        count_bytes(self.size)

    @property
    def size(self) -> int:
        """The bytes that the tables take."""
        return sum(cells.nbytes for cells in self.tables.values())

    def attach(self, table: type, cls: Any, index: int) -> Any:
        """Make an uninitialised `cls` that stands for one row of `table`."""
        row = self.rows[table][index] = self.peek(cls, index)
        return row

    def peek(self, cls: Any, index: int) -> Any:
        """A view of one row that the model does not keep."""
        row = cls.__new__(cls)
        row._memory, row.index, row.world = self, index, self.world
        return row

    def create(self, cls: type, count: int) -> None:
        """Give `cls` a table of `count` zeroed rows, in place of any that it had."""
        self.tables[cls] = allocate(len(self.layout.columns[cls]), count)
        self._point(self.layout.columns[cls], self.tables[cls])
        for name, target in self.layout.spans[self.layout.world].items():
            if target is cls:  # the world's runs are whole tables
                setattr(self.world, f"{name}_stop", count)

    def count(self, cls: type) -> int:
        return 1 if cls is self.layout.world else self.tables[cls].shape[1]

    def column(self, cls: type, name: str) -> np.ndarray:
        """One attribute of all rows, as a writable view. A link reads as the index of its row."""
        return np.asarray(self.views[self.layout.columns[cls][name].slot])

    def set_parameters(self, parameters: Parameters, names: Iterable[str]) -> None:
        """Adopt `parameters`, and give every agent their value of each of `names`."""
        self.parameters = parameters
        floats = self.header.view(np.float64)
        for name, column in self.layout.shared.items():
            (floats if column.kind is float else self.header)[column.slot] = getattr(parameters, name)
        if self.own_parameters is not None:
            for name in self.layout.personal.keys() & names:
                np.asarray(self.views[self.layout.personal[name].slot])[:] = getattr(parameters, name)
            self.varied = self.varied.difference(names)
        self.forget_parameters()

    def forget_parameters(self) -> None:
        """Have each row read its `p` afresh."""
        for rows in self.rows.values():
            for row in rows.values():
                vars(row).pop("p", None)

    def personal(self, name: str) -> np.ndarray:
        """Each agent's own value of a parameter, as a writable view."""
        columns = self.layout.personal
        if self.own_parameters is None:
            self.own_parameters = allocate(len(columns), self.count(self.layout.agent))
            for (other, column), cells in zip(columns.items(), self.own_parameters, strict=True):
                typed(cells, column)[:] = getattr(self.parameters, other)
            self._point(columns, self.own_parameters)
        self.varied |= {name}
        return np.asarray(self.views[columns[name].slot])

    def parameters_of(self, row: Any) -> RowParameters:
        values = vars(self.parameters) | {name: getattr(self.parameters, name) for name in self.layout.shared}
        if isinstance(row, self.layout.agent):
            for name in self.varied:
                column = self.layout.personal[name]
                values[name] = column.kind(self.views[column.slot][row.index])
        return RowParameters(row, values)

    def _open(self) -> None:
        """Point the header and the views, by slot, at the arrays."""
        self.views: list[Any] = [None] * self.layout.size
        wholes, floats = memoryview(self.header.data), memoryview(self.header.view(np.float64).data)
        for column in self.layout.columns[self.layout.world].values():
            self.views[column.slot] = (floats if column.kind is float else wholes)[column.slot :]
        for cls, cells in self.tables.items():
            self._point(self.layout.columns[cls], cells)
        if self.own_parameters is not None:
            self._point(self.layout.personal, self.own_parameters)

    def _point(self, columns: dict[str, Column], cells: np.ndarray) -> None:
        count, address, flat = cells.shape[1], cells.ctypes.data, cells.reshape(-1)
        wholes, floats, header = flat.data, flat.view(np.float64).data, self.header.data
        for place, column in enumerate(columns.values()):
            start = place * count
            self.views[column.slot] = (floats if column.kind is float else wholes)[start : start + count]
            header[column.slot] = address + 8 * start
