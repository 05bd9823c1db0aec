"""A workshop whose network changes, which the workshop paper names as a next step."""

from itinerant.agents import WorkshopAgent, parameter
from itinerant.model import WorkshopModel


class Networker(WorkshopAgent):
    breaking_point: float = parameter(
        -1.0, low=-5, high=5, meaning="Believed trust below which a tie may break."
    )
    friendship: float = parameter(
        0.5, low=-5, high=5, meaning="Believed trust above which one is introduced."
    )
    restlessness: float = parameter(0.05, low=0, high=1, meaning="Chance of reviewing one tie in a step.")

    def act(self) -> None:
        super().act()
        if self.ties and self.random.random() < self.restlessness:
            tie = self.random.choice(self.ties)
            if tie.mean < self.breaking_point and len(self.ties) > 1:
                self.model.remove_tie(self, tie.neighbour)
            elif tie.mean > self.friendship:
                self.meet_a_friend_of(tie.neighbour)

    def meet_a_friend_of(self, friend: WorkshopAgent) -> None:
        tie = self.random.choice(friend.ties)
        if tie.mean > self.friendship and tie.neighbour is not self:
            self.model.add_tie(self, tie.neighbour)


class ShiftingTies(WorkshopModel):
    """A workshop in which ties break under distrust, and form between friends of friends."""

    agent_class = Networker
    n_agents = 8
