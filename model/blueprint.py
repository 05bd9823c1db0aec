"""What follows from a model's classes: its parameters, its layout and its description."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import mesa
import pydantic
from pydantic.fields import FieldInfo

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Declaration, OwnParameter, Parameters
from itinerant.model.description import Description
from itinerant.model.engine.attributes import Attribute, Cell, Setting, as_written
from itinerant.model.engine.layout import MESAS_OWN, NUMBERS, Layout, annotations, is_ours, look_up
from itinerant.model.engine.names import AGENT, WORLD
from itinerant.model.engine.passes import read_pass
from itinerant.model.engine.rows import World
from itinerant.model.habits import check_class, check_use

OPTIONS = (
    "rng",
    "agent_class",
    "world_class",
    "interventions",
    "summary_at",
    "record_agents",
    "threads",
    "interpreted",
)


@dataclass(frozen=True)
class Cast:
    """The classes of one run. `newcomers` are those that only join later."""

    model: Any
    agents: tuple[type[Agent], ...]
    world: type[World]
    newcomers: tuple[type[Agent], ...] = ()

    @property
    def all_agents(self) -> tuple[type[Agent], ...]:
        return self.agents + self.newcomers

    def joined_by(self, cls: Any) -> Self:
        """This cast with a further class of newcomers, unless it has that class already."""
        classes_of([cls], self.model.agent_base, "A newcomer's class")
        return self if cls in self.all_agents else replace(self, newcomers=(*self.newcomers, cls))


def blueprint_of(cast: Cast) -> "Blueprint":
    if not (found := _cached(cast))[0].is_current():
        found[0] = Blueprint(cast)
    return found[0]


@lru_cache(128)
def _cached(cast: Cast) -> list["Blueprint"]:
    return [Blueprint(cast)]


class Blueprint:
    def __init__(self, cast: Cast) -> None:
        self.cast, model = cast, cast.model
        self.fields: dict[str, tuple[Any, FieldInfo]] = {}  # the parameters that the classes add or change
        self.own_values: dict[type, dict[str, Any]] = {}  # where an agent class has a value of its own
        for cls in (cast.world, *cast.all_agents):
            check_class(cls)
        self.start, self.passes = (
            tuple(map(read_pass, each)) for each in (model.start_passes, model.passes_for(cast))
        )
        self._read_parameters()
        self.parameters = self._extended(model.parameter_class)
        check_use((model, cast.world, *cast.all_agents), self.parameters.model_fields, self.passes)
        as_seen = model.agent_parameter_class or model.parameter_class
        seen = self.parameters if as_seen is model.parameter_class else self._extended(as_seen)
        self._give_agents_their_parameters(as_seen)
        rows = {name: (cls,) for name, cls in model.row_classes.items()}
        self.layout = Layout(model, {WORLD: (model.world_for(self),), AGENT: cast.all_agents, **rows}, seen)
        self.layout.reduced = getattr, (self, "layout")
        # Whether a subclass gives a default to state that the world has just set
        self.resets_state = any(
            self.layout.defaults[cls].keys() & self._our_state(table)
            for table in (AGENT, WORLD)
            for cls in self.layout.classes[table]
        )
        self.description: Description = model.describe_classes(self)
        for name in self.description.columns.keys() & self.parameters.model_fields.keys():
            raise ValueError(f"{name} is both a parameter and a column. Rename one.")
        # What can be read and assigned to as an attribute of the model
        self.attributes = {*self.parameters.model_fields, *self.layout.recorded} - {"network", "running"}
        self._check_passes()
        bases = dict.fromkeys(
            base for cls in (model, cast.world, *cast.all_agents) for base in cls.__mro__[:-1]
        )
        self._spaces = [vars(cls) for cls in bases if not cls.__module__.startswith(("mesa.", "typing"))]
        self._snapshot = list(map(dict, self._spaces))

    def _check_passes(self) -> None:
        model, classes = self.cast.model.__name__, self.layout.classes
        for each in self.passes:
            for cls in classes[each.owner]:
                if each.table not in classes or not callable(getattr(cls, each.name, None)):
                    raise ValueError(f"{model} lists the pass {each}, which {cls.__name__} does not have.")

    def __reduce__(self) -> Any:
        return blueprint_of, (self.cast,)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def is_current(self) -> bool:
        """False once a default, or anything else in a class, has been replaced."""
        with suppress(ValueError):  # from comparing arrays
            if self._spaces == self._snapshot:
                return True
        now, matter = list(map(dict, self._spaces)), {*self.parameters.model_fields, *dir(self.cast.model)}
        for old, new in zip(self._snapshot, now, strict=True):
            for name in (name for name in old | new if old.get(name) is not new.get(name)):
                if (
                    name in matter - {"__slotnames__"}
                    or isinstance(old.get(name), Attribute)
                    or callable(new.get(name))
                ):
                    return False
        self._snapshot = now
        return True

    # Parameters

    def _read_parameters(self) -> None:
        cast, known = self.cast, self.cast.model.parameter_class.model_fields
        for cls in (cast.model, cast.world, *cast.all_agents):
            notes = {name: note for _, name, note in annotations(cls)}
            for base in reversed(cls.__mro__):
                for name, value in as_written(base).items():
                    if isinstance(value, OwnParameter):
                        self._declare(base, name, value, notes.get(name), issubclass(cls, Agent))
        fields = {name: (field.annotation, field) for name, field in known.items()} | self.fields
        for name, (kind, field) in fields.items():
            holders = [cls for cls in cast.all_agents if name in known or hasattr(cls, name)] or [cast.model]
            values = {
                cls: self._default_in(cls, name, field.default) for cls in (cast.model, cast.world, *holders)
            }
            common = next(
                (values[cls] for cls in (cast.model, cast.world) if values[cls] is not field.default),
                field.default,
            )
            own = {cls: common if values[cls] is field.default else values[cls] for cls in holders}
            if all(own[cls] == own[holders[0]] for cls in holders if cls not in cast.newcomers):
                common = own[holders[0]]
            for cls, value in own.items():
                if value is not common and value != common:
                    self.own_values.setdefault(cls, {})[name] = value
            if common is not field.default:
                self.fields[name] = kind, _with_default(field, common)

    def _declare(self, base: type, name: str, given: OwnParameter, kind: Any, is_agents: bool) -> None:
        known = self.cast.model.parameter_class.declared().get(name)
        if (
            name in (*MESAS_OWN, *OPTIONS, "steps", "time")
            or name.startswith(("_", "model_"))
            or (known and known.group == "Population")
        ):
            raise ValueError(
                f"{base.__name__} cannot declare {name}, which the model uses itself. Choose another name."
            )
        inherited = {each for cls, each, _ in annotations(base) if is_ours(cls)}
        is_method = any(is_ours(cls) and callable(vars(cls).get(name)) for cls in base.__mro__)
        if is_method or (name in inherited and not known):
            raise ValueError(
                f"{base.__name__} declares the parameter {name}, which it inherits as something else."
            )
        try:
            found = given.as_field(kind, base.__name__, is_agents)
        except ValueError as error:
            raise ValueError(f"The parameter {name} of {base.__name__} cannot be declared: {error}") from None
        if self.fields.setdefault(name, found)[0] != found[0]:
            raise ValueError(f"The parameter {name} is declared with two types.")
        if not isinstance(vars(base)[name], Setting):
            setattr(base, name, Setting(name, given.default, given))

    def _default_in(self, cls: type, name: str, otherwise: Any) -> Any:
        """A class attribute with a parameter's name is a default for it."""
        owner, found = look_up(cls, name)
        is_state = issubclass(cls, Agent | World) and any(
            name == each and is_ours(base) for base, each, _ in annotations(cls)
        )
        if owner is None or is_state or (is_ours(owner) and (callable(found) or isinstance(found, property))):
            return otherwise
        if not isinstance(found, Setting):
            if hasattr(found, "__get__") and not isinstance(found, Cell):
                raise ValueError(f"{owner.__name__} hides the parameter {name}. Choose another name.")
            found = Setting(name, found.default if isinstance(found, Cell) else found)
            setattr(owner if issubclass(owner, Agent | World | mesa.Model) else cls, name, found)
        return otherwise if found.default is ... or found.default == otherwise else found.default

    def _extended(self, base: type[Parameters]) -> type[Parameters]:
        if not self.fields:
            return base
        is_models = base is self.cast.model.parameter_class
        fields = {
            name: each
            for name, each in self.fields.items()
            if is_models
            or name in base.model_fields
            or name not in self.cast.model.parameter_class.model_fields
        }
        made: Any = pydantic.create_model(base.__name__, __base__=base, __module__=base.__module__, **fields)  # type: ignore[call-overload]
        made.extended = True
        made.__reduce__ = lambda each: (_parameters, (self, is_models, each.__getstate__()))
        defaults = {name: field.default for name, (_, field) in fields.items()}
        try:
            made.checked(defaults)
            for cls, values in self.own_values.items():
                for name in (name for name in values if not made.declared()[name].personal):
                    raise ValueError(
                        f"{name} is shared by all agents, so {cls.__name__} cannot have its own."
                    )
                made.checked(defaults | values)
        except ValueError as error:
            raise ValueError(f"A default in your classes is refused: {error}") from None
        return made

    def _give_agents_their_parameters(self, parameters: type[Parameters]) -> None:
        base = self.cast.model.agent_base
        state = {name for _, name, _ in annotations(base)}
        for name, each in parameters.declared().items():
            if each.group != "Population" and name not in state and not hasattr(base, name):
                setattr(base, name, Setting(name))

    # Description

    def own_state(self, table: str) -> dict[str, str]:
        """The columns that users' classes declare, each with words for it."""
        ours = self._our_state(table)
        return {
            name: in_words(name) for name in self.layout.public(table) if name not in ours and name[0] != "_"
        }

    def _our_state(self, table: str) -> set[str]:
        return {
            name for cls in self.layout.classes[table] for base, name, _ in annotations(cls) if is_ours(base)
        }

    def extend(self, about: Description) -> Description:
        """A model's own description, with all that the classes add."""
        added = [name for name in self.fields if name not in about.parameters.model_fields]
        columns = self.own_state(WORLD)
        charts = {
            words: {name: words.lower()}
            for name, words in columns.items()
            if self.layout.columns[WORLD][name].kind in NUMBERS and name not in about.columns
        }
        is_described = columns.keys() & about.columns.keys()  # then in the order in which they are declared
        return replace(
            about,
            parameters=self.parameters,
            columns={**columns, **about.columns} if is_described else {**about.columns, **columns},
            agent_columns={**about.agent_columns, **self.own_state(AGENT)},
            look=replace(
                about.look, featured=(*added, *about.look.featured), charts={**about.look.charts, **charts}
            ),
        )


def first_sentence(cls: type) -> str:
    return " ".join((cls.__doc__ or "").strip().partition("\n\n")[0].split())


def in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def _with_default(field: FieldInfo, default: Any) -> FieldInfo:
    def changed(each: Any) -> Any:
        if not isinstance(each, Declaration):
            return each
        value = float(default) if type(each.default) is float and type(default) is int else default
        slider = each.slider
        if slider and type(value) in (int, float):
            slider = min(slider[0], value), max(slider[1], value)
        return replace(each, default=value, source="chosen", slider=slider)

    made = pydantic.Field(default, description=field.description, validate_default=True)
    made.metadata += map(changed, field.metadata)
    return made


def _parameters(blueprint: Blueprint, is_models: bool, state: Any) -> Parameters:
    cls = blueprint.parameters if is_models else blueprint.layout.parameters
    (found := cls.__new__(cls)).__setstate__(state)
    return found


def classes_of(given: Any, base: type, what: str) -> Sequence[Any]:
    """Refuse anything but subclasses of `base`."""
    for cls in given:
        if not (isinstance(cls, type) and issubclass(cls, base)):
            wanted = f"{what} must be a subclass of {base.__name__}"
            if isinstance(cls, type):
                raise ValueError(f"{wanted}, as in `class {cls.__name__}({base.__name__}):`.")
            if what == "agent_class":
                wanted += ", or a dict from nodes to such (for mesa.batch_run, inside a list)"
            raise ValueError(f"{wanted}, not {cls!r}.")
    return given
