"""How a model is changed in mid-run, so that the run can be repeated."""

from bisect import insort
from collections.abc import Iterable, Mapping
from typing import Any

from itinerant.agents.declarations import Parameters
from itinerant.model import settings
from itinerant.model.blueprint import blueprint_of
from itinerant.model.engine.names import WORLD
from itinerant.model.interventions import (
    Intervention,
    Reseed,
    SetParameters,
    check_people,
    read_interventions,
)
from itinerant.model.stepping import Stepping, step_of


class Steering(Stepping):
    _given: list[Intervention]  # those of step 0 that the constructor was given
    _stock_init: Any

    def set(self, **values: Any) -> None:
        """Change parameters for all agents from the next step on.

        Args:
            **values: Parameters that can change in mid-run, by name.

        Examples:
            >>> from itinerant.model import WorkshopModel
            >>> model = WorkshopModel(rng=1)
            >>> model.set(trust_coupling=0.2)
            >>> model.trust_coupling
            0.2
        """
        self.apply_change(SetParameters.kind, values=values)

    def reset_rng(self, rng: Any = None) -> None:
        """Change the luck of the steps to come; without `rng`, back to the first seed's. The past stays."""
        self.apply_change(Reseed.kind, seed=self.seed if rng is None else settings.read_seed(rng))

    reset_randomizer = reset_rng

    def adopt_seed(self, seed: int) -> None:
        self.memory.raw(WORLD, "seed")[0] = seed
        super().reset_rng(seed)
        self.random.seed(seed)

    def apply_change(self, kind: str, **details: Any) -> None:
        """What the model's own code does is not an intervention, since a repeat of the run does it again."""
        if self.runner.holds_changes or self._progress:
            self._read_now(kind, details).apply(self)
        else:
            self.intervene(kind, **details)

    def _read_now(self, kind: str, details: Mapping[str, Any]) -> Intervention:
        data = {"step": max(self.history.rows - 1, 0), "kind": kind, **details}
        cast = self.blueprint.cast
        parameters = self.initial_parameters
        if (cls := details.get("agent_class")) is not None and cls not in cast.all_agents:
            parameters = blueprint_of(cast.joined_by(cls)).parameters.checked(parameters.given())
        return read_interventions([data], self.description.interventions, parameters)[0]

    def intervene(self, kind: str, **details: Any) -> None:
        """Intervene now, or at a later `step=`. It joins `interventions`, so the run can be repeated.

        Args:
            kind: Such as "set", "add_tie" or, in the workshop, "pulse_trust".
            **details: That kind's entries, and perhaps `step`.

        Examples:
            >>> from itinerant.model import WorkshopModel
            >>> model = WorkshopModel(rng=1)
            >>> model.intervene("pulse_trust", value=0.9, step=50)
            >>> [each.step for each in model.interventions]
            [50]
        """
        intervention, now = self._read_now(kind, details), self.history.rows - 1
        if intervention.step < now:
            raise ValueError(f"Step {intervention.step} is past: this model has reached step {now}.")
        if not now and type(self).__init__ is not type(self)._stock_init and intervention in self._given:
            return self._given.remove(intervention)  # a repeat of the run was given what the constructor does
        if intervention.step == now:
            intervention.apply(self)
        else:
            to_come = [each for each in self.interventions if now < each.step <= intervention.step]
            check_people([*to_come, intervention], self.changes)
            self.admit_class(details.get("agent_class"))
        return insort(self.interventions, intervention, key=step_of)

    def adopt_parameters(self, parameters: Parameters, names: Iterable[str]) -> None:
        """Put `parameters` in force, of which `names` are new."""
        self.changes.carry_out()
        self._parameters = parameters
        self.memory.set_parameters(self.agent_parameters(), names)
        spreads = getattr(parameters, "heterogeneity", {})
        self.spread_parameters({name: spreads[name] for name in names if name in spreads})
