"""What can be done to a workshop in mid-run."""

import pydantic

from itinerant.agents.declarations import LARGE
from itinerant.model.base import Model
from itinerant.model.interventions import Intervention


class PulseTrust(Intervention):
    """Set collective trust and, unless `beliefs` is false, what every agent takes it to be (section 5.2)."""

    kind = "pulse_trust"

    value: float = pydantic.Field(ge=-LARGE, le=LARGE)
    beliefs: bool = True  # agents never observe trust itself, so a pulse to it alone does next to nothing

    def apply(self, model: Model) -> None:
        model.world.trust = self.value
        if self.beliefs:
            model.column("trust_mean")[:] = self.value

    def label(self) -> str:
        return f"trust → {self.value:g}" + ("" if self.beliefs else ", unnoticed")
