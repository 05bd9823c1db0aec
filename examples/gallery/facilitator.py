"""A facilitator, as the workshop paper proposes (its section 6.14): a hub with preferences of its own."""

from itinerant.agents import WorkshopAgent, parameter
from itinerant.agents.workshop.dynamics import EXPRESS
from itinerant.model import WorkshopModel


class Facilitator(WorkshopAgent):
    """Knows everyone, tires slowly, and leads the way when it thinks that trust is low."""

    initiative: float = parameter(4.0, low=0, high=20, meaning="Pull towards Express while trust seems low.")
    express_cost = 0.03  # a default of its own for one of the workshop's parameters
    times_led: int = 0

    def setup(self) -> None:
        for other in self.world.agents:
            if other is not self:
                self.model.add_tie(self, other)

    def expected_free_energy(self, action: int) -> float:
        lack_of_trust = max(1 - self.trust_mean, 0)
        return super().expected_free_energy(action) - self.initiative * lack_of_trust * (action == EXPRESS)

    def act(self) -> None:
        super().act()
        self.times_led += self.action == EXPRESS and self.neighbours_expressing == 0


class Facilitated(WorkshopModel):
    """A workshop in which agent 0 is a facilitator."""

    agent_class = {0: Facilitator}  # noqa: RUF012
    n_agents = 8
    mean_degree = 3
