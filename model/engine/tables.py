"""A table as Python sees it: an object for each row that someone has asked for."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from itinerant.agents.validation import unknown_name
from itinerant.model.engine.names import AGENT, LUCK, TIE, WORLD, ends

if TYPE_CHECKING:
    from itinerant.model.engine.memory import Memory


class Lazy(dict[Any, Any]):
    """Makes each entry when it is first asked for."""

    __slots__ = ("make",)

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self.make = make

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self.make(key)
        return value


class RowParameters:
    """`self.p` in Python. Reading is a plain attribute; writing gives one agent a value of its own."""

    def __init__(self, table: "Table", index: int) -> None:
        memory = table.memory
        values = vars(memory.parameters) | {
            name: getattr(memory.parameters, name) for name in memory.layout.shared
        }
        for name, own in memory.own.items() if table.name == AGENT else ():
            values[name] = memory.layout.personal[name].kind(own[index])
        vars(self).update(values, _itinerant_row=table.rows[index])

    def __setattr__(self, name: str, value: Any) -> None:
        row = vars(self)["_itinerant_row"]
        table, index = row._itinerant_table, row._itinerant_index
        memory = table.memory
        declared = memory.parameters.declared()
        if name not in declared:
            raise unknown_name(name, declared)
        if name not in memory.layout.personal or table.name != AGENT:
            raise ValueError(f"{name} is shared by the whole model. Change it with model.set({name}=...).")
        if not declared[name].live:
            raise ValueError(f"{name} only sets the start of a run. Assign to the agent's own state instead.")
        value = getattr(memory.parameters.changed({name: value}), name)
        memory.personal(name)[index] = vars(self)[name] = vars(table.parameters[index])[name] = value


class Table:
    def __init__(self, memory: "Memory", name: str) -> None:
        self.memory, self.name = memory, name
        self.rows = Lazy(self._row)
        self.reopen()

    def reopen(self) -> None:
        self.views = Lazy(lambda name: self.memory.raw(self.name, name).data)
        self.parameters = Lazy(lambda index: RowParameters(self, index))
        self._between = Lazy(lambda ends: tuple(map(self.rows.__getitem__, range(*ends))))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.memory, self.name, dict(self.rows)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__init__(*state[:2])  # type: ignore[misc]
        self.rows.update(state[2])

    def renew(self) -> None:
        """The cells have been replaced. Objects for other rows than agents' are now out of date."""
        if self.rows and self.name != AGENT:
            self.memory.tables[self.name] = Table(self.memory, self.name)
            self.views = Lazy(_outdated)
        elif self.views or self._between or self.parameters:
            self.reopen()

    def attach(self, cls: Any, index: int) -> Any:
        """Make an uninitialised `cls` that stands for one row."""
        row = self.rows[index] = object.__new__(cls)
        vars(row).update(_itinerant_table=self, _itinerant_index=index)
        return row

    def _row(self, index: int) -> Any:
        if self.name != AGENT:
            return self.attach(self.memory.layout.classes[self.name][0], index)
        self.memory.model.make_agents()
        return dict.__getitem__(self.rows, index) if index in self.rows else None

    def between(self, start: int, stop: int) -> tuple[Any, ...]:
        if len(self._between) > len(self.rows) + 8:
            self._between.clear()  # spans that move at every step would pile up
        return self._between[start, stop]

    def rows_of(self, row: Any, name: str) -> tuple[Any, ...]:
        """The rows of the table `name` that belong to `row`."""
        memory, index = self.memory, self._current(row)
        if self.name == WORLD:
            return memory.tables[name].between(0, memory.count(name))
        start, stop = ends(name)
        return memory.tables[name].between(self.views[start][index], self.views[stop][index])

    def _current(self, row: Any) -> int:
        if self.memory.has_changes:
            self.memory.model.changes.carry_out()
        return row._itinerant_index

    def neighbours(self, row: Any) -> tuple[Any, ...]:
        memory, index = self.memory, self._current(row)
        agents = self.between(0, memory.count(AGENT))
        if memory.unlisted:
            return agents[:index] + agents[index + 1 :]
        start, stop = (self.views[name][index] for name in ends(TIE))
        return tuple(map(agents.__getitem__, memory.tables[TIE].views["neighbour"][start:stop]))

    def luck(self, index: int) -> int:
        """The number that a row's random draws depend on. It stays the same when others leave."""
        return self.views[LUCK][index] if self.memory.renumbered and self.name == AGENT else index

    def is_tracked(self) -> bool:
        return self.memory.tracking and self.name == AGENT


class Departed:
    """Stands in for the table of an agent who has left. Its last state can still be read."""

    def __init__(self, memory: "Memory", row: Any) -> None:
        index, columns = row._itinerant_index, memory.layout.columns[AGENT]
        self.memory, self.name = memory, AGENT
        self.views = {
            name: [-1 if each.target else memory.raw(AGENT, name).item(index)]
            for name, each in columns.items()
        }
        self.parameters = [SimpleNamespace(**vars(row._itinerant_table.parameters[index]))]
        vars(row).update(_itinerant_table=self, _itinerant_index=0)

    def rows_of(self, row: Any, name: str = "") -> tuple[Any, ...]:
        return ()

    neighbours = rows_of

    def luck(self, index: int) -> int:
        return self.views[LUCK][0]

    def is_tracked(self) -> bool:
        return False


def _outdated(name: str) -> Any:
    raise ValueError("The network has changed since this was looked up. Ask its agent for it again.")
