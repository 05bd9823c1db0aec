"""The worlds. `MODELS` is how the command line, the sweeps and the page find them."""

if __name__ != "itinerant.model":
    # A second copy under the bare name would lay out the agents' classes a second time.
    raise ImportError("Import this package as `itinerant.model`.")

from itinerant.agents.validation import unknown_name
from itinerant.model.base import Model
from itinerant.model.culture.dyad import DyadModel
from itinerant.model.culture.model import CultureModel
from itinerant.model.culture.world import CultureWorld
from itinerant.model.engine.program import RunsInPython
from itinerant.model.ising.model import IsingModel
from itinerant.model.own import NetworkModel, NetworkWorld
from itinerant.model.workshop.model import WorkshopModel
from itinerant.model.workshop.world import WorkshopWorld

__all__ = [
    "MODELS",
    "CultureModel",
    "CultureWorld",
    "DyadModel",
    "IsingModel",
    "Model",
    "NetworkModel",
    "NetworkWorld",
    "RunsInPython",
    "WorkshopModel",
    "WorkshopWorld",
    "model_named",
]

MODELS: dict[str, type[Model]] = {
    cls._about.name: cls for cls in (WorkshopModel, CultureModel, DyadModel, IsingModel)
}


def model_named(name: object) -> type[Model]:
    """The shipped model called `name`: "workshop", "culture", "dyad" or "ising"."""
    if not isinstance(name, str) or name not in MODELS:
        raise unknown_name(name, MODELS, "model")
    return MODELS[name]
