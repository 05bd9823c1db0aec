"""Attributes, found as Python finds them. Agents part ways wherever their classes differ."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from itinerant.model.engine import attributes as kept
from itinerant.model.engine import loose
from itinerant.model.engine.compiler.assumptions import MISSING
from itinerant.model.engine.compiler.code import FALSE, TRUE, Num, literal
from itinerant.model.engine.compiler.sequences import Sequences
from itinerant.model.engine.compiler.values import (
    Const,
    Foreign,
    Growing,
    Keyed,
    Maybe,
    Method,
    Mixed,
    OneOf,
    Part,
    Row,
    Span,
    Symbol,
    Tuple,
    Value,
    as_foreign,
    as_symbol,
    described,
    is_truth,
    plain,
)
from itinerant.model.engine.names import AGENT, CLASS, LUCK, MODEL, STEP, WORLD
from itinerant.model.engine.noise import Dice
from itinerant.model.engine.source import Unsupported
from itinerant.model.engine.stream import Stream

PARAMETERS = "parameters"
HOOKS = ("__getattribute__", "__setattr__")


class Members(Sequences):
    # By table, and by whether it is the pass's own row: names that an instance must not have for itself.
    unshadowed: dict[tuple[str, bool], set[str]]

    def call(self, function: Value, arguments: list[Value], named: dict[str, Value]) -> Value:
        raise NotImplementedError

    def of_classes(self, row: Row, classes: Any) -> Num:
        wanted, found = [cls for cls in row.classes if cls in classes], FALSE
        if len(wanted) == len(row.classes):
            return TRUE
        for cls in wanted:
            number = literal(self.layout.classes[row.table].index(cls))
            found = self.code.either(found, self.compare("eq", self.read(row, CLASS), number))
        return found

    def by_class(self, row: Row, look: Callable[[type], Any], act: Callable[[Any, Row], Value]) -> Value:
        groups: dict[Any, list[Any]] = defaultdict(list)
        for cls in row.classes:
            found = look(cls)
            groups[(type(found), found.name) if isinstance(found, kept.Attribute) else id(found)].append(
                (cls, found)
            )

        def chain(rest: list[list[Any]]) -> Value:
            some = replace(row, classes=tuple(cls for cls, _ in rest[0]))
            if len(rest) == 1:
                return act(rest[0][0][1], some)
            return self.branch(
                self.of_classes(row, some.classes), lambda: act(rest[0][0][1], some), lambda: chain(rest[1:])
            )

        return chain(list(groups.values()))

    def require_usual(self, row: Row, *methods: str) -> None:
        for cls in row.classes:
            for name in methods:
                if self.assumptions.attribute(cls, name) is not vars(object).get(name, MISSING):
                    raise Unsupported(f"{cls.__name__} has its own {name}")

    def _on_class(self, row: Row, name: str, after: type | None = None) -> Callable[[type], Any]:
        self.require_usual(row, *HOOKS)

        def look(cls: type) -> Any:
            found = self.assumptions.attribute(cls, name, after)
            if after is None and not hasattr(type(found), "__set__"):
                self.unshadowed[row.table, row.relation == "own"].add(name)
            return found

        return look

    def _missing(self, row: Row, name: str, value: Value = None) -> Unsupported:
        kind = getattr(as_symbol(value), "kind", float)
        who = row.classes[0].__name__
        note = (
            f'"{who} | None" = None' if isinstance(value, Row | Maybe) else getattr(kind, "__name__", "float")
        )
        return Unsupported(f"{who} does not declare {name}. Annotate it in the class, as in `{name}: {note}`")

    def member(
        self, value: Value, name: str, after: type | None = None, then: Callable[[Value], Value] = lambda v: v
    ) -> Value:
        """`then` is applied to the attribute while the classes are still apart."""
        if name.startswith("__") and name != "__name__":
            raise Unsupported("names that begin with two underscores are not compiled")
        value = self.certain(value)
        if not isinstance(value, Row):
            return then(self._of_other(value, name))
        is_agents_model = name == "model" and value.table == AGENT  # Mesa keeps it on each agent
        if is_agents_model and all(self.assumptions.attribute(cls, name) is MISSING for cls in value.classes):
            return then(Part(MODEL, self.world))
        look = self._on_class(value, name, after)
        if all(look(cls) is MISSING for cls in value.classes):
            raise self._missing(value, name)

        def act(found: Any, row: Row) -> Value:
            if found is MISSING:
                self.fail_if(TRUE)
                return None
            return then(self._bound(found, row, row.classes))

        return self.by_class(value, look, act)

    def _bound(self, found: Any, subject: Value, classes: tuple[type, ...]) -> Value:
        match found:
            case kept.Given():
                return self._given(found.name, subject)
            case kept.Setting():
                return self.parameter(subject, found.name)
            case loose.Loose() if found.tag in self.layout.columns[subject.table]:
                return self._read_loose(subject, found)
            case kept.Run():
                return self.span(subject, found.name)
            case kept.Attribute() if found.name in self.layout.columns[subject.table]:
                return self.read(subject, found.name)
            case FunctionType():
                return Method(Const(found), subject)
            case property() if type(found) is property and found.fget:
                return self.call(Const(found.fget), [subject], {})
            case staticmethod():
                return Const(found.__func__)
            case classmethod() if len(classes) == 1:
                return Method(Const(found.__func__), Const(classes[0]))
        if hasattr(type(found), "__get__"):
            raise Unsupported(f"a {type(found).__name__} is not compiled")
        return plain(found)

    def _read_loose(self, row: Row, attribute: loose.Loose) -> Value:
        """It is taken to hold what it holds now, a truth value or a number, and that is checked."""
        if loose.OTHER in (types := self.fact("types", attribute.tag, row.table)):
            raise Unsupported(
                f"{attribute.name} holds something other than a plain number. Text, an "
                "enum's member or an agent compiles if it is annotated in the class"
            )
        tag, number = self.read(row, attribute.tag), self.read(row, attribute.number)
        if loose.BOOL in types:
            self.fail_if(self.compare("ne", tag, literal(loose.BOOL)))
            return self.truth(number)
        is_whole = self.compare("eq", tag, literal(loose.INT))
        is_numpy = self.compare("eq", tag, literal(loose.NUMPY)) if loose.NUMPY in types else FALSE
        is_float = self.code.either(self.compare("eq", tag, literal(loose.FLOAT)), is_numpy)
        self.fail_if(self.code.negate(self.code.either(is_whole, is_float)))
        found = Mixed(number, is_whole)
        return Foreign(found, is_numpy) if loose.NUMPY in types else found

    def _write_loose(self, row: Row, attribute: loose.Loose, value: Value) -> None:
        code, given = self.code, as_foreign(self.certain(value))
        if not isinstance(given.number, Num | Mixed):
            raise self._missing(row, attribute.name, given.number)
        number, whole_tag = self.mixed(given.number), loose.BOOL if is_truth(given.number) else loose.INT
        if whole_tag == loose.INT and number.is_whole.known is not False:
            self.if_blurred.append(
                f"{attribute.name} may be given a bool or an int. Annotate it in the class"
            )
        if (is_other := code.both(given.is_numpy, number.is_whole)).known:
            raise self._missing(row, attribute.name, given.number)
        self.fail_if(is_other)
        float_tag = code.select(given.is_numpy, literal(loose.NUMPY), literal(loose.FLOAT))
        self.write(row, attribute.number, number.number)
        self.write(row, attribute.tag, code.select(number.is_whole, literal(whole_tag), float_tag))

    def _given(self, what: str, row: Row) -> Value:
        match what:
            case "world":
                return row if row.table == WORLD else self.world
            case "index":
                return row.index
            case "luck":
                return self.read(row, LUCK) if row.table == AGENT and self.fact("renumbered") else row.index
            case "neighbours":
                return self.neighbours(row)
            case "tracking":
                return literal(self.fact("tracking") and row.table == AGENT)
        kinds = {"p": PARAMETERS, "noise": Dice, "random": Stream, "model": MODEL}
        return Part(kinds[what], self.world if what == "model" else row)

    def _of_other(self, value: Value, name: str) -> Value:
        match value:
            case Part(kind, row) if kind == PARAMETERS:
                if name in self.layout.parameter_names:
                    return self.parameter(row, name)
            case Part(kind) if kind == MODEL:
                return self._of_model(value, name)
            case Part(kind, row):
                return row if name == "row" else self._of_instance(kind, value, name)
            case Const(ModuleType() as module):
                if (found := self.assumptions.name(module, name)) is not MISSING:
                    return plain(found)
            case Const(type() as cls):
                found = (
                    cls.__members__.get(name, MISSING)
                    if issubclass(cls, Enum)
                    else self.assumptions.attribute(cls, name)
                )
                if isinstance(found, FunctionType | Enum):
                    return Const(found)
                if found is not MISSING and not isinstance(found, kept.Attribute | property):
                    return self._bound(found, value, (cls,))
            case Const(Enum() as member) if name in ("name", "value"):
                return plain(getattr(member, name))
            case Symbol(kind) if kind is not str and name in ("name", "value"):
                return self.by_member(value, lambda member: self._of_other(member, name))
            case Tuple(items, kind) if name in getattr(kind, "_fields", ()):
                return items[kind._fields.index(name)]  # type: ignore[attr-defined]
            case Const(dict()) | Growing() | Keyed() | OneOf() | Tuple() | Span() | Num():
                return Method(name, value)
        raise Unsupported(f"it reads {name} from {described(value)}")

    def _of_instance(self, cls: type, subject: Value, name: str) -> Value:
        found = self.assumptions.attribute(cls, name)
        if found is MISSING or isinstance(found, kept.Attribute):
            raise Unsupported(f"it reads {name}, which is not compiled")
        if hasattr(type(found), "__get__") and not isinstance(found, FunctionType | property | staticmethod):
            raise Unsupported(f"{name} is not compiled")
        return self._bound(found, subject, ())

    def _of_model(self, model: Part, name: str) -> Value:
        layout = self.layout
        self.unshadowed[MODEL, False].add(name)
        found = self.assumptions.attribute(layout.model, name)
        if found is MISSING or isinstance(found, kept.Setting):
            if name in layout.parameter_names and name not in ("network", "n_agents"):
                return self.parameter(self.world, name)
            if name in layout.columns[WORLD]:
                return self.read(self.world, name)
            if name in ("steps", "world"):
                self.unshadowed[MODEL, False].discard(name)
                return self.read(self.world, STEP) if name == "steps" else self.world
            advice = (
                "Use self.random"
                if name in ("random", "rng")
                else "Declare it with parameter(...), or as state of the world"
            )
            raise Unsupported(f"it reads model.{name}, which only Python can see. {advice}")
        is_stock = isinstance(found, property) and str(found.fget.__module__).startswith(
            ("mesa.", "itinerant.")
        )
        if name in ("agents", "population") and is_stock and not self.fact("reordered"):
            return self.span(self.world, AGENT)
        if hasattr(found, "compiled_as"):
            return Method(Const(found), self.world)
        return self._of_instance(layout.model, model, name)

    def set_member(self, target: Value, name: str, value: Value) -> None:
        target = self.certain(target)
        if isinstance(target, Part) and target.kind == MODEL and name in self.layout.columns[WORLD]:
            self._of_model(target, name)
            target = self.world
        if not isinstance(target, Row):
            raise Unsupported(f"it assigns to {name}, which is not the state of an agent or the world")

        def act(found: Any, row: Row) -> None:
            if isinstance(found, kept.Setting):
                raise Unsupported(
                    f"it changes the parameter {name}. Keep what changes in an annotated attribute"
                )
            if isinstance(found, kept.Cell) and found.name in self.layout.columns[row.table]:
                self.write(row, found.name, value)
            elif isinstance(found, loose.Loose) and found.tag in self.layout.columns[row.table]:
                self._write_loose(row, found, value)
            elif type(found) is property and found.fset:
                self.call(Const(found.fset), [row, value], {})
            else:
                raise self._missing(row, name, value)

        self.by_class(target, self._on_class(target, name), act)
