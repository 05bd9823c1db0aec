"""Reads the annotations of a model's classes, and puts a view of a column in the place of each attribute."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from itinerant.agents.base import Agent, Fixed
from itinerant.model.engine import names
from itinerant.model.engine.attributes import (
    NO_DEFAULT,
    Attribute,
    Cell,
    Given,
    Link,
    Named,
    Run,
    Setting,
    Truth,
)
from itinerant.model.engine.loose import OTHER, Loose, assigned_names, tag_of
from itinerant.model.engine.names import AGENT, REQUEST, TIE, WORLD, ends
from itinerant.model.engine.noise import Dice
from itinerant.model.engine.rows import World
from itinerant.model.engine.stream import Stream

NUMBERS = (float, int, bool)
MESAS_OWN = ("model", "pos", "unique_id", "step", "seed", "remove", "rng", "scenario")


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith(("itinerant.agents.", "itinerant.model."))


def annotations(cls: type) -> Iterator[tuple[type, str, Any]]:
    """From the most basic class up. One that cannot be evaluated is not the engine's business."""
    for base in reversed(cls.__mro__):
        space = vars(sys.modules.get(base.__module__, sys)) | {each.__name__: each for each in cls.__mro__}
        methods = (each.__globals__ for each in vars(base).values() if inspect.isfunction(each))
        for name, note in inspect.get_annotations(base).items():
            try:
                for _ in range(2):  # a quoted name may be quoted once more by `from __future__`
                    note = eval(note, next(methods, {}) | space) if isinstance(note, str) else note
            except Exception:
                note = None
            yield base, name, note


def look_up(cls: type, name: str) -> tuple[type | None, Any]:
    """The class that defines `name`, and what it holds there."""
    return next(((base, vars(base)[name]) for base in cls.__mro__ if name in vars(base)), (None, NO_DEFAULT))


class Views:
    def __init__(self, classes: Mapping[str, tuple[type, ...]]) -> None:
        _give_base_classes_their_attributes()
        self.classes = classes
        self.cells: dict[type, dict[str, Cell]] = {}  # each class's state
        self.spans: list[str] = [TIE]  # the tables whose rows belong to agents
        self.by_table = {table: self._gather(table) for table in classes}
        for name in (name for table in self.spans for name in ends(table)):
            self.by_table[AGENT][name] = False, _hide(Agent, name, int)

    def _gather(self, table: str) -> dict[str, tuple[bool, Cell]]:
        """The table's cells, each with whether a user has declared it."""
        found: dict[str, tuple[bool, Cell]] = {}
        for cls in self.classes[table]:
            own = self.cells[cls] = {}
            notes = {name: (base, note) for base, name, note in annotations(cls)}
            first = {name: base for base, name, _ in reversed(list(annotations(cls)))}
            for name, (base, note) in notes.items():
                if cell := self._install(cls, base, name, note, table):
                    own[name] = cell
                    if found.setdefault(name, (not is_ours(first[name]), cell))[1].kind != cell.kind:
                        raise ValueError(
                            f"{name} is declared with two types, one of them by {base.__name__}."
                        )
            for each in self._loose(cls, notes) if table in (AGENT, WORLD) else ():
                first = (
                    {}
                    if each.default is NO_DEFAULT
                    else {each.number: float(each.default), each.tag: tag_of(each.default)}
                )
                for name, kind in ((each.number, float), (each.tag, int)):
                    own[name] = Cell(name, kind, first.get(name, NO_DEFAULT))
                    found[name] = True, own[name]
        root = {AGENT: Agent, WORLD: World}.get(table)
        hidden = (
            {name: (False, cell) for name, cell in vars(root).items() if type(cell) in (Cell, Truth)}
            if root
            else {}
        )
        return {
            name: each
            for name, each in hidden.items()
            if not name.startswith("first ") and not name.endswith(" limit")
        } | found

    def _loose(self, cls: type, annotated: Mapping[str, Any]) -> Iterator[Loose]:
        for base in (base for base in cls.__mro__ if issubclass(base, Agent | World) and not is_ours(base)):
            for name in (
                name for name in assigned_names(base) if name not in annotated and name not in MESAS_OWN
            ):
                owner, present = look_up(cls, name)
                if not isinstance(present, Loose) and (
                    owner is None or (tag_of(present) != OTHER and issubclass(owner, base))
                ):
                    setattr(owner or base, name, present := Loose(name, present))
                if isinstance(present, Loose):
                    yield present

    def _install(self, cls: type, base: type, name: str, note: Any, table: str) -> Cell | None:
        """Put a view in the place of one annotated attribute, unless it is of a kind that Python keeps."""
        owner, present = look_up(cls, name)
        made = None if isinstance(present, Setting) else self._attribute(name, note, table)
        if made is None:
            return None
        if name in MESAS_OWN and not is_ours(base):
            raise ValueError(
                f"{base.__name__} declares {name}, which belongs to the model. Choose another name."
            )
        inherited = next(
            (each for parent in cls.__mro__ if isinstance(each := vars(parent).get(name), Cell)), made
        )
        if isinstance(present, Loose):
            owner, present = None, present.default
        if isinstance(present, Run | Cell) and (
            isinstance(made, Run) or getattr(present, "kind", None) == made.kind
        ):
            return present if isinstance(present, Cell) else None
        if isinstance(present, Cell) or getattr(inherited, "kind", None) != getattr(made, "kind", None):
            raise ValueError(
                f"{base.__name__} declares {name} again, with another type. Choose another name."
            )
        is_hidden = hasattr(present, "__get__") and not isinstance(present, Given | Enum)
        if is_hidden or (present is not NO_DEFAULT and getattr(made, "fixed", True)):
            raise ValueError(
                f"{(owner or cls).__name__} hides {name}, which the model keeps. Choose another name."
            )
        if not isinstance(present, Given):
            made.default = present
        if isinstance(made, Cell) and made.default is not NO_DEFAULT:
            try:
                made.encoded(made.default, None)
            except TypeError as error:
                raise ValueError(f"In {(owner or cls).__name__}: {error}") from None
        home = base if owner is None or isinstance(present, Given) else owner
        setattr(home if table not in (AGENT, WORLD) or issubclass(home, Agent | World) else cls, name, made)
        return made if isinstance(made, Cell) else None

    def _attribute(self, name: str, note: Any, table: str) -> Any:
        if is_fixed := get_origin(note) is Fixed:
            (note,) = get_args(note)
        if get_origin(note) is Literal:
            note = type(get_args(note)[0])
        if any(note is kind for kind in NUMBERS):
            return (Truth if note is bool else Cell)(name, note, fixed=is_fixed)
        if note is str or (isinstance(note, type) and issubclass(note, Enum)):
            return Named(name, note)
        if get_origin(note) is Sequence and (target := self._table_of(get_args(note)[0])):
            if table == AGENT and target not in (AGENT, *self.spans):
                self.spans.append(target)
            return Run(target) if table == WORLD or (table == AGENT and target != AGENT) else None
        if get_origin(note) in (Union, UnionType) and len(rest := set(get_args(note)) - {NoneType}) == 1:
            (note,) = rest
        target = self._table_of(note)
        # Other rows than agents move as the network changes, and only a model's own code follows them.
        is_kept = target == AGENT if table == AGENT else target and table != WORLD
        return Link(name, target, fixed=is_fixed) if is_kept else None

    def _table_of(self, note: Any) -> str | None:
        name = getattr(note, "__forward_arg__", note)
        for table, classes in self.classes.items():
            for base in (base for cls in classes for base in cls.__mro__[:-1]):
                if table != WORLD and (base is note or base.__name__ == name):
                    return table
        return None


def _hide(cls: type, name: str, kind: type, fixed: bool = False) -> Cell:
    if name not in vars(cls):
        setattr(cls, name, (Truth if kind is bool else Cell)(name, kind, fixed=fixed))
    return vars(cls)[name]


def _give_base_classes_their_attributes() -> None:
    if names.THE_WORLD in vars(Agent):
        return
    both: dict[str, Attribute] = {
        "p": Given("p", lambda row: row._itinerant_table.parameters[row._itinerant_index]),
        "noise": Given("noise", Dice),
        "random": Given("random", Stream),
        names.THE_INDEX: (index := Given("index", lambda row: row._itinerant_index)),
        names.THE_LUCK: Given("luck", lambda row: row._itinerant_table.luck(row._itinerant_index)),
        names.TRACKING: Given("tracking", lambda row: row._itinerant_table.is_tracked()),
        names.THE_WORLD: (world := Given("world", lambda row: row._itinerant_table.memory.world)),
    }
    neighbours = Given("neighbours", lambda agent: agent._itinerant_table.neighbours(agent))
    agents = {"world": world, "index": index, "neighbours": neighbours, names.THE_NEIGHBOURS: neighbours}
    worlds = {
        "model": Given("model", lambda row: row._itinerant_table.memory.model),
        names.THE_REQUESTS: Run(REQUEST),
    }
    for name in (names.CLASS, names.LUCK, names.DRAWS, names.ORDER, names.OBSERVED, names.ON_OFFER):
        _hide(Agent, name, int)
    _hide(Agent, names.LIKELIHOOD, float)
    _hide(Agent, "unique_id", int, fixed=True)
    for name, kind in ((names.DRAWS, int), (names.ASKED, int), (names.PAUSE, bool)):
        _hide(World, name, kind)
    for cls, attributes in ((World, worlds | both), (Agent, agents | both)):
        for name, attribute in attributes.items():
            setattr(cls, name, attribute)
