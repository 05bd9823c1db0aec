"""The classes of one run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from itinerant.agents.base import Agent
from itinerant.model.engine.rows import World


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
