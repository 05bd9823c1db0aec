"""The models that a viewer is offered, and how a scenario becomes one within the page's limits."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from itinerant.agents.validation import unknown_name
from itinerant.model import MODELS, Model
from itinerant.model.networks import Network
from itinerant.model.scenario import Scenario
from itinerant.model.user_code import classes_in, find_model, gallery
from itinerant.visualization import limits


@cache
def examples() -> dict[str, type[Model]]:
    """Loaded once, so that every tab and every scenario means the same classes."""
    return {name: find_model(name) for name in gallery()}


class Shelf:
    """`options` are further arguments for every model of the viewer's class `cls`, such as `agent_class`."""

    def __init__(self, cls: type[Model], options: Mapping[str, Any] | None = None) -> None:
        self.own_class, self.options = cls, dict(options or {})
        self.newcomers: list[type] = []  # the viewer's own classes that interventions may bring in

    @property
    def models(self) -> dict[str, type[Model]]:
        """Those that a viewer can choose from, by name, beside the `examples`."""
        own = self.own_class.with_classes(self.options.get("agent_class"), self.options.get("world_class"))
        return {**MODELS, own.description.name: own}

    @property
    def examples(self) -> dict[str, type[Model]]:
        """Those of the gallery that cannot be mistaken for the viewer's own, which scenarios only name."""
        own, taken = self.own_class.description.name, {cls.__name__ for cls in self.classes}
        return {name: cls for name, cls in examples().items() if name != own and cls.__name__ not in taken}

    def example_name(self, cls: type | None) -> str | None:
        return next((name for name, each in self.examples.items() if each is cls), None)

    @property
    def classes(self) -> list[type]:
        """The viewer's own, which a scenario may name."""
        given = self.options.get("agent_class"), self.options.get("world_class")
        return classes_in(self.own_class, *given, *self.newcomers)

    def name_of(self, scenario: Scenario) -> str:
        return self.example_name(scenario.model_class) or scenario.model

    def class_for(self, name: str) -> type[Model]:
        known = self.models | self.examples
        if name not in known:
            raise unknown_name(name, known, "model")
        return known[name]

    def first_run(self, name: str) -> Scenario:
        return Scenario(name, self.class_for(name).description.look.seed, 0, {})

    def recipe(self, scenario: Scenario, **options: Any) -> tuple[type[Model], dict[str, Any]]:
        """The scenario's class and all its arguments but the seed, with the viewer's own classes."""
        name = self.name_of(scenario)
        cls, own = self.class_for(name), {}
        if name == self.own_class.description.name:
            cls, own = self.own_class, self.options
        given = own.get("agent_class"), own.get("world_class")
        size = limits.population(cls.with_classes(*given, scenario.interventions), scenario.parameters)
        limits.check("steps with so many agents", scenario.steps, limits.last_step(size))
        limits.check_interventions(each["kind"] for each in scenario.interventions)
        options = {"record_agents": size <= limits.MAX_RECORDED_AGENTS} | own | options
        options["record_agents"] |= "agent_reporters" in options
        return cls, {"interventions": scenario.interventions, **scenario.parameters, **options}

    def build(self, scenario: Scenario, **options: Any) -> Model:
        """The scenario's model at step 0."""
        cls, arguments = self.recipe(scenario, **options)
        return cls(rng=scenario.seed, **arguments)

    def read(self, content: str | bytes, note: str = "") -> Scenario:
        """A scenario that came from a browser. `note` says where its network is from."""
        limits.check("bytes in a file", len(content), limits.MAX_UPLOAD_BYTES)
        # Checking an intervention can cost as much as listing the agents, so count those first.
        asked = 0.0
        with suppress(ValueError, LookupError, TypeError, RecursionError, OverflowError):
            asked = float(json.loads(content)["parameters"]["n_agents"])
        limits.check("agents", asked, limits.MAX_AGENTS)
        scenario = Scenario.from_json(content, [*self.examples.values(), *self.classes])
        for name, given in scenario.class_arguments.items():
            if given != self.options.get(name) or self.example_name(scenario.model_class):
                raise ValueError(
                    f"This scenario was run with another {name} than this page was started with."
                )
        if isinstance(network := scenario.parameters.get("network"), Network):
            network.note = note or f"A given network: {network.size:,} people, {network.n_ties:,} ties."
        return scenario
