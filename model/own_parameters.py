"""The parameters that users' classes declare, and the defaults that they change."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import mesa
import pydantic
from pydantic.fields import FieldInfo

from itinerant.agents.base import Agent
from itinerant.agents.declarations import Declaration, OwnParameter, Parameters
from itinerant.model.cast import Cast
from itinerant.model.engine.attributes import Cell, Setting, as_written
from itinerant.model.engine.rows import World
from itinerant.model.engine.views import MESAS_OWN, annotations, is_ours, look_up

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


class OwnParameters:
    def __init__(self, cast: Cast) -> None:
        self.cast, known = cast, cast.model.parameter_class.model_fields
        self.fields: dict[str, tuple[Any, FieldInfo]] = {}  # the parameters that the classes add or change
        self.own_values: dict[type, dict[str, Any]] = {}  # where an agent class has a value of its own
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

    def extended(self, base: type[Parameters], restore: Callable[[Any], Parameters]) -> type[Parameters]:
        """`base` with these parameters. A pickle of one is opened by giving its state to `restore`."""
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
        made.__reduce__ = lambda each: (restore, (each.__getstate__(),))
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

    def give_to_agents(self, parameters: type[Parameters]) -> None:
        base = self.cast.model.agent_base
        state = {name for _, name, _ in annotations(base)}
        for name, each in parameters.declared().items():
            if each.group != "Population" and name not in state and not hasattr(base, name):
                setattr(base, name, Setting(name))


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
