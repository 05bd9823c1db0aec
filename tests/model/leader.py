"""A subclass with a parameter and state of its own."""

from itinerant.agents import WorkshopAgent, parameter


class Leader(WorkshopAgent):
    strength: float = parameter(0.2, low=0, high=10, meaning="Pull towards Express")
    bursts: int = 0

    def expected_free_energy(self, action):
        return super().expected_free_energy(action) - self.strength * (action == 2)

    def act(self):
        super().act()
        self.bursts += self.action == 2
