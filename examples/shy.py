"""An agent class of one's own, which workshop_ablations.toml names as "shy.py:Shy"."""

from itinerant.agents import WorkshopAgent

EXPRESS = 2


class Shy(WorkshopAgent):
    """Finds it costly to express itself."""

    def expected_free_energy(self, action: int) -> float:
        return super().expected_free_energy(action) + 2.0 * (action == EXPRESS)
