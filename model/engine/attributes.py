"""The attributes of rows: each is a view of one cell. The compiler reads the same objects."""

from collections.abc import Callable
from typing import Any

from itinerant.model.engine.symbols import code_of, is_symbol, symbol_of

NO_DEFAULT: Any = ...


class Attribute:
    """On the class, it reads as its default."""

    def __init__(self, name: str, default: Any = NO_DEFAULT) -> None:
        self.name, self.default = name, default

    def of_class(self) -> Any:
        return self if self.default is NO_DEFAULT else self.default


def as_written(cls: type) -> dict[str, Any]:
    """What a class holds, as before any model had put its views there."""
    found = {}
    for name, value in vars(cls).items():
        if not isinstance(value, Attribute):
            found[name] = value
        elif (written := getattr(value, "field", None) or value.default) is not NO_DEFAULT:
            found[name] = written
    return found


class Cell(Attribute):
    """A float or an int."""

    def __init__(self, name: str, kind: Any, default: Any = NO_DEFAULT, fixed: bool = False) -> None:
        super().__init__(name, default)
        self.kind, self.fixed = kind, fixed

    def __get__(self, row: Any, cls: Any = None) -> Any:
        if row is None:
            return self.of_class()
        return row._itinerant_table.views[self.name][row._itinerant_index]

    def __set__(self, row: Any, value: Any) -> None:
        if self.fixed:
            return self.refuse(row, value)
        row._itinerant_table.views[self.name][row._itinerant_index] = self.encoded(value, row)
        return None

    def refuse(self, row: Any, value: Any) -> None:
        if "_itinerant_table" not in vars(row):
            raise ValueError(
                "The model makes its own agents. Give it n_agents and agent_class, or call model.add_agent."
            )
        if self.name != "unique_id" or value not in (None, self.__get__(row)):  # Mesa assigns these two
            raise ValueError(
                f"{self.name} belongs to the model, and cannot be assigned to. Choose another name."
            )

    def encoded(self, value: Any, row: Any) -> Any:
        kind = self.kind
        if type(value) is float is kind:
            return value
        try:
            number = kind(value) if hasattr(value, "__float__") else None
            if number is not None and (kind is float or (number == value and abs(number) < 2**63)):
                return number
        except (ValueError, OverflowError):
            pass
        raise self.mismatch(value)

    def mismatch(self, value: Any) -> TypeError:
        return TypeError(f"{self.name} is declared as {self.kind.__name__}, so it cannot hold {value!r}.")


class Truth(Cell):
    def __get__(self, row: Any, cls: Any = None) -> Any:
        if row is None:
            return self.of_class()
        return row._itinerant_table.views[self.name][row._itinerant_index] != 0


class Named(Cell):
    """An enum's member, or text."""

    def __get__(self, row: Any, cls: Any = None) -> Any:
        return self.of_class() if row is None else symbol_of(self.kind, super().__get__(row))

    def encoded(self, value: Any, row: Any) -> int:
        if not is_symbol(value) or type(value) is not self.kind:
            raise self.mismatch(value)
        return code_of(value)


class Link(Cell):
    """A row of the table `kind`, or None."""

    def __get__(self, row: Any, cls: Any = None) -> Any:
        if row is None:
            return self.of_class()
        table = row._itinerant_table
        index = table.views[self.name][row._itinerant_index]
        return None if index < 0 else table.memory.tables[self.kind].rows[index]

    def encoded(self, value: Any, row: Any) -> int:
        if value is None:
            return -1
        table = getattr(value, "_itinerant_table", None)
        if row is None or table is not row._itinerant_table.memory.tables[self.kind]:
            raise TypeError(
                f"{self.name} must be None or one of this model's present {self.kind}s, not {value!r}."
            )
        return value._itinerant_index


class Run(Attribute):
    """The rows of the table `name` that belong to an agent or, for the world, all of them."""

    def __get__(self, row: Any, cls: Any = None) -> Any:
        return self if row is None else row._itinerant_table.rows_of(row, self.name)

    def __set__(self, row: Any, value: Any) -> None:
        raise ValueError(f"The model keeps the {self.name}s, so they cannot be assigned to.")


class Setting(Attribute):
    """A parameter. `field` is its declaration, if this class made one."""

    def __init__(self, name: str, default: Any = NO_DEFAULT, field: Any = None) -> None:
        super().__init__(name, default)
        self.field = field

    def __get__(self, holder: Any, cls: Any = None) -> Any:
        if holder is None:
            return self.of_class()
        if table := vars(holder).get("_itinerant_table"):
            return getattr(table.parameters[holder._itinerant_index], self.name)
        return holder.present_network() if self.name == "network" else getattr(holder.parameters, self.name)

    def __set__(self, holder: Any, value: Any) -> None:
        if table := vars(holder).get("_itinerant_table"):
            setattr(table.parameters[holder._itinerant_index], self.name, value)
        else:
            holder.set(**{self.name: value})


class Given(Attribute):
    """Something that the model provides. An attribute of the user's own with that name simply hides it."""

    def __init__(self, name: str, find: Callable[[Any], Any]) -> None:
        super().__init__(name)
        self.find = find

    def __get__(self, row: Any, cls: Any = None) -> Any:
        return self if row is None else self.find(row)
