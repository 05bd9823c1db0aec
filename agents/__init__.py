"""What one agent believes, wants and does. Start with `workshop/agent.py` or `culture/agent.py`."""

if __name__ != "itinerant.agents":
    # A second copy under the bare name would have classes that no model recognises.
    raise ImportError("Import this package as `itinerant.agents`.")

from itinerant.agents.base import NetworkAgent
from itinerant.agents.culture.agent import CultureAgent
from itinerant.agents.declarations import parameter
from itinerant.agents.ising.agent import IsingAgent
from itinerant.agents.workshop.agent import WorkshopAgent

__all__ = ["CultureAgent", "IsingAgent", "NetworkAgent", "WorkshopAgent", "parameter"]
