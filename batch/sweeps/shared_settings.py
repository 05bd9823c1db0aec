"""What all the cells of a condition share: the plan's own entries, then [set], then the condition's table."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from itinerant.agents.validation import unknown_name
from itinerant.batch.entries import CLASSES, OPTIONS, as_list, blaming, dotted
from itinerant.batch.sweeps.network_choices import CHOICES, Networks, choices_in
from itinerant.batch.sweeps.plan_file import PlanFile
from itinerant.model import Model
from itinerant.model.contacts import ContactWindows
from itinerant.model.user_code import find_classes

TOP, SET = "the plan", "[set]"


class SharedSettings:
    """Reads the classes and files that they name, and checks every name.

    `changing` has the names that [vary] and [sample.ranges] hold. A plan with no conditions has one, "".
    """

    def __init__(
        self, model: type[Model], entries: PlanFile, changing: Mapping[str, Iterable[str]], folder: Path
    ) -> None:
        self.folder, self.networks = folder, Networks(folder, entries.set)
        conditions = entries.conditions or {"": {}}
        places = {name: f"[conditions.{name}]" for name in conditions}
        given = {TOP: {name: getattr(entries, name) for name in OPTIONS}, SET: entries.set}
        given |= {place: conditions[name] for name, place in places.items()}
        self._tables = {place: self._read_table(place, table) for place, table in given.items()}
        self.by_condition = {name: self._merged(place) for name, place in places.items()}
        joining = [each for table in self._tables.values() for each in table.get("interventions", ())]
        self.models = list(
            dict.fromkeys(
                model.with_classes(settings.get("agent_class"), settings.get("world_class"), joining)
                for settings in self.by_condition.values()
            )
        )
        # The class that declares each parameter
        self.owners = {
            name: each.description.parameters
            for each in self.models
            for name in each.description.parameters.declared()
        }
        self._check_names(changing)
        contacts = {name: self._read_network(self.by_condition[name], places[name]) for name in places}
        windows = [each.steps for each in contacts.values() if each]
        self.steps = entries.steps or max(windows, default=model.description.steps)
        for name, found in contacts.items():
            if found and (changes := [each for each in found.interventions if each.step <= self.steps]):
                settings = self.by_condition[name]
                settings["interventions"] = [*settings.get("interventions", ()), *changes]

    def _read_table(self, place: str, table: Mapping[str, Any]) -> dict[str, Any]:
        with blaming(place):
            return {name: self._value(name, v) for name, v in dotted(table).items() if v is not None}

    def _value(self, name: str, value: Any) -> Any:
        if name in CLASSES:
            return find_classes(value, name, self.folder)
        if name == "interventions":
            return [self._with_class(each) for each in as_list(name, value)] if value else []
        if name not in CHOICES and isinstance(value, list | range | np.ndarray):
            raise ValueError(f"{name} takes one value, not a list. To try several, list them under [vary].")
        return value

    def _with_class(self, intervention: Any) -> Any:
        if not (isinstance(intervention, Mapping) and "agent_class" in intervention):
            return intervention
        return {**intervention, "agent_class": self._value("agent_class", intervention["agent_class"])}

    def _merged(self, place: str) -> dict[str, Any]:
        """A later table's values win, but interventions add up."""
        layers = [self._tables[each] for each in (TOP, SET, place)]
        settings = {name: value for layer in layers for name, value in layer.items() if name not in CHOICES}
        if interventions := [each for layer in layers for each in layer.get("interventions", ())]:
            settings["interventions"] = interventions
        return settings

    def _read_network(self, settings: dict[str, Any], place: str) -> ContactWindows | None:
        """Put the network itself in `settings`. Returns the contacts, if its file is a list of them."""
        own = choices_in(self._tables[place])
        if "network" not in settings and not own:
            return None
        with blaming(place if own or "network" in self._tables[place] else SET):
            found = self.networks.read(settings.get("network"), own)
        settings["network"] = found.network if isinstance(found, ContactWindows) else found
        return found if isinstance(found, ContactWindows) else None

    def _check_names(self, changing: Mapping[str, Iterable[str]]) -> None:
        places = dict[str, Iterable[str]](self._tables)
        for place, names in places.items():
            with blaming(place):
                for name in names:
                    self._check_name(name, (*OPTIONS, *CHOICES))
        for place, names in changing.items():
            for name in names:
                with blaming(place):
                    self._check_name(name, ())
                if others := [other for other, taken in places.items() if name in taken]:
                    raise ValueError(f"{name} is in both {others[0]} and {place}. Keep one.")
            places[place] = names

    def _check_name(self, name: str, options: Sequence[str]) -> None:
        if name in self.owners or name in options or name.startswith("heterogeneity."):
            return
        if name in OPTIONS or name in CHOICES:
            raise ValueError(f"{name} cannot be varied here. Give each value a table under [conditions].")
        if name in PlanFile.model_fields:
            raise ValueError(
                f"{name} is not a parameter. It belongs at the top of the plan, above any table."
            )
        raise unknown_name(name, [*self.owners, *options])
