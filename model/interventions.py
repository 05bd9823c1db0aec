"""Things done to a model in mid-run. They are plain data, the same for scripts, sweeps and the page."""

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pydantic

from itinerant.agents.declarations import Parameters
from itinerant.agents.validation import Checked, unknown_name, validated
from itinerant.model.settings import MAX_SEED

if TYPE_CHECKING:
    from itinerant.model.base import Model


class Intervention(Checked):
    """Applied after `step` has been taken and recorded, so the next row is the first to show it."""

    kind: ClassVar[str]

    step: int = pydantic.Field(ge=0)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def apply(self, model: "Model") -> None:
        raise NotImplementedError

    def people(self) -> Sequence[Hashable]:
        """The nodes that must be there by then."""
        return ()

    def check(self, parameters: Parameters) -> None:
        """Raise a ValueError if this cannot be done to a model with these parameters."""

    def settled(self, model: "Model") -> "Intervention":
        """As it would be done to `model` now, with nothing left to chance. Refused if it would do nothing."""
        return self

    def label(self) -> str:
        """A few words for a time axis."""
        return self.kind.replace("_", " ")

    def as_data(self) -> dict[str, Any]:
        return {"step": self.step, "kind": self.kind, **self.model_dump()}


class SetParameters(Intervention):
    """Change parameters for all agents."""

    kind = "set"

    values: dict[str, Any]

    def check(self, parameters: Parameters) -> None:
        parameters.changed(self.values)
        for name in self.values:
            if not parameters.declared()[name].live:
                raise ValueError(f"{name} cannot change in mid-run, since it only shapes the start.")

    def apply(self, model: "Model") -> None:
        model.adopt_parameters(model.parameters.changed(self.values), self.values)

    def label(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.values.items())


class Reseed(Intervention):
    """Change the luck of the steps to come."""

    kind = "reseed"

    seed: int = pydantic.Field(ge=0, le=MAX_SEED)

    def apply(self, model: "Model") -> None:
        model.adopt_seed(self.seed)

    def label(self) -> str:
        return f"seed {self.seed}"


def check_people(interventions: Iterable[Intervention], present: Container[Hashable]) -> None:
    """Refuse a name that nobody has or will be given. An agent may bring in a numbered newcomer."""
    coming = set()
    for each in interventions:
        for node in each.people():
            if not (
                isinstance(node, Hashable)
                and (node in present or node in coming or (type(node) is int and node >= 0))
            ):
                raise ValueError(f"Intervention {each.kind} at step {each.step}: there is no node {node!r}.")
        coming.add(getattr(each, "newcomer", None))


def read_interventions(
    given: Iterable[Any], kinds: Iterable[type[Intervention]], parameters: Parameters
) -> list[Intervention]:
    """Check interventions given as objects or as data, and sort them by step."""
    if isinstance(given, str | Mapping | Intervention) or not isinstance(given, Iterable):
        raise ValueError(
            "interventions must be a list. To give mesa.batch_run one, put it in a further list."
        )
    known = {cls.kind: cls for cls in kinds} | {Reseed.kind: Reseed}
    found = [item if type(item) in known.values() else _read(item, known) for item in given]
    for intervention in found:
        intervention.check(parameters)
    return sorted(found, key=lambda intervention: intervention.step)


def _read(data: Any, known: dict[str, type[Intervention]]) -> Intervention:
    data = data.as_data() if isinstance(data, Intervention) else data
    if not isinstance(data, Mapping) or not isinstance(data.get("kind"), str):
        raise ValueError(
            f"An intervention needs a step and a kind ({', '.join(known)}), and {data!r} is none."
        )
    if data["kind"] not in known:
        raise unknown_name(data["kind"], known, "intervention")
    settings = {name: value for name, value in data.items() if name != "kind"}
    try:
        return validated(known[data["kind"]], settings, "setting")
    except ValueError as error:
        raise ValueError(f"Intervention {data['kind']}: {error}") from None
