"""A workshop agent with a habit, which docs/recordings.md fits to real meetings."""

from itinerant.agents import WorkshopAgent, parameter


class Habitual(WorkshopAgent):
    """Leans towards doing what it has just done."""

    habit: float = parameter(0.0, low=0, high=1000, meaning="Free energy saved by repeating the last action")

    def expected_free_energy(self, action: int) -> float:
        return super().expected_free_energy(action) - self.habit * (action == self.last_action)
