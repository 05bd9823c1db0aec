"""What follows from a model's classes: its parameters, its layout and its description."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Self

from itinerant.agents.declarations import Parameters
from itinerant.model.cast import Cast
from itinerant.model.description import Description
from itinerant.model.engine.attributes import Attribute
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.names import AGENT, WORLD
from itinerant.model.engine.passes import read_pass
from itinerant.model.engine.views import NUMBERS, annotations, is_ours
from itinerant.model.habits import check_class, check_use
from itinerant.model.own_parameters import OwnParameters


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
        for cls in (cast.world, *cast.all_agents):
            check_class(cls)
        self.start, self.passes = (
            tuple(map(read_pass, each)) for each in (model.start_passes, model.passes_for(cast))
        )
        own = OwnParameters(cast)
        self.fields, self.own_values = own.fields, own.own_values
        self.parameters = own.extended(model.parameter_class, partial(_parameters, self, True))
        check_use((model, cast.world, *cast.all_agents), self.parameters.model_fields, self.passes)
        as_seen = model.agent_parameter_class or model.parameter_class
        is_same = as_seen is model.parameter_class
        seen = self.parameters if is_same else own.extended(as_seen, partial(_parameters, self, False))
        own.give_to_agents(as_seen)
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


def _parameters(blueprint: Blueprint, is_models: bool, state: Any) -> Parameters:
    cls = blueprint.parameters if is_models else blueprint.layout.parameters
    (found := cls.__new__(cls)).__setstate__(state)
    return found
