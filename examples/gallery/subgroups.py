"""A workshop with two subgroups, each of which has a trust of its own."""

from itinerant.agents import WorkshopAgent, parameter
from itinerant.agents.elementary import sigmoid
from itinerant.agents.workshop.dynamics import CHAT, EXPRESS, next_empowerment, next_trust, trust_gain
from itinerant.model import WorkshopModel, WorkshopWorld


class Divided(WorkshopWorld):
    """Agents with even and with odd numbers each follow eq 11 among themselves."""

    separation: float = parameter(1.0, low=0, high=1, meaning="How far one's own subgroup's trust counts.")
    even_trust: float = 0.0
    odd_trust: float = 0.0

    def setup(self) -> None:
        self.even_trust = self.odd_trust = self.trust

    def update_empowerment(self, agent: WorkshopAgent) -> None:  # eq 12
        own = self.even_trust if agent.unique_id % 2 else self.odd_trust  # Mesa's ids count from 1
        amplifier = sigmoid(self.trust + self.separation * (own - self.trust))
        usual, changed = (
            next_empowerment(agent.empowerment, agent.action, agent.local_rate, self.amplifier, agent.p),
            next_empowerment(agent.empowerment, agent.action, agent.local_rate, amplifier, agent.p),
        )
        super().update_empowerment(agent)
        agent.empowerment += changed - usual

    def update_trust(self) -> None:  # eq 11
        super().update_trust()
        self.even_trust = next_trust(self.even_trust, self.gain_among(1), self.p)
        self.odd_trust = next_trust(self.odd_trust, self.gain_among(0), self.p)

    def gain_among(self, remainder: int) -> float:
        actions = [agent.action for agent in self.agents if agent.unique_id % 2 == remainder]
        size = max(len(actions), 1)
        return trust_gain(actions.count(EXPRESS) / size, actions.count(CHAT) / size, self.p)


class Subgroups(WorkshopModel):
    """A workshop in which it is the trust within one's own half that amplifies empowerment."""

    world_class = Divided
    n_agents = 10
