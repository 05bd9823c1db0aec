"""What the population and the dyad share: building the square, and asking an agent why."""

from types import MappingProxyType

import numpy as np
import pandas as pd

from itinerant.agents.culture.agent import Conversation, CultureAgent
from itinerant.agents.culture.expression import NEUTRAL, confidence
from itinerant.model.base import Model
from itinerant.model.culture import options
from itinerant.model.culture.world import Acquaintance, CultureWorld, Ledger
from itinerant.model.description import Belief, Choice, Explanation, itemised
from itinerant.model.engine.collector import labels
from itinerant.model.engine.rows import Contact

AGENT_COLUMNS = {
    "belief": "Belief in the new idea",
    "valence": "Chance of feeling good",
    "host": "The node visited; its own, if it stayed home",
    "visited_stranger": "Whether it had no memory of that host",
    "has_strong_bias": "Whether its confirmation bias is strong",
    "is_rogue": "Whether it is a rogue",
}
EQUATIONS = {"risk": "12", "novelty": "12", "free energy": "12", "habit": "11", "probability": "11"}


class ConversationModel(Model):
    start_passes = ("world.start_agent(agent)",)
    passes = (
        "world.open_door(agent)",
        "agent.perceive",
        "agent.plan",
        "agent.act",
        "world.count_conversations",
        "world.bring_together",
        "agent.converse",
        "agent.learn",
        "world.count_visits",
        "world.measure",
    )
    agent_class = agent_base = CultureAgent
    world_class = world_base = CultureWorld
    row_classes = MappingProxyType(
        {"tie": Contact, "option": Acquaintance, "conversation": Conversation, "ledger": Ledger}
    )

    def build(self) -> None:
        options.lay_out(self.memory)

    def attend_to_pause(self) -> None:
        options.make_room(self.memory)

    def rewired(self, places: np.ndarray) -> None:
        options.follow_network(self.memory, self.changes.network, places)

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """Today's visits, as (visitor, host)."""
        hosts = self.column("host")
        visitors = np.flatnonzero(hosts != np.arange(len(hosts)))
        return np.column_stack([visitors, hosts[visitors]]), np.ones(len(visitors))

    def visits(self) -> pd.DataFrame:
        """Who visited whom: one row for each visit, with `Step`, `visitor` and `host`."""
        hosts, nodes = self.history.agents("host"), labels(self.history.nodes)
        steps, visitors = np.nonzero((hosts != np.arange(hosts.shape[1])) & (hosts >= 0))
        visited = nodes[hosts[steps, visitors].astype(int)]
        return pd.DataFrame({"Step": steps, "visitor": nodes[visitors], "host": visited})

    def explain_agent(self, agent: CultureAgent) -> Explanation:
        beliefs = [
            Belief("Belief in the new idea", "5", agent.belief),
            Belief("Chance of feeling good", "6", agent.valence),
            Belief("Precision", "7-8", confidence(agent.valence, agent.p)),
        ]
        choices, chosen = [], self.world.option_for(agent.host, agent)
        for option in sorted(
            (each for each in agent.options if each.people), key=lambda each: -each.probability
        ):
            if option.partner is None:
                label = f"Any of {option.people} never met"
            elif option.partner is agent:
                label = "Stay home"
            elif agent.remembers(option):
                label = f"Visit {option.partner.pos}"
                beliefs.append(
                    Belief(f"View of {option.partner.pos}", "4", option.heard, truth=option.partner.belief)
                )
            else:
                label = f"Visit {option.partner.pos} (forgotten)"
            risk, novelty = agent.free_energy_terms(option)
            terms = itemised({"risk": risk, "novelty": 0.0 - novelty}, option.free_energy)
            choices.append(
                Choice(label, terms, option.free_energy, option.probability, option is chosen, option.habit)
            )
        p = agent.p
        precision = confidence(agent.valence if p.valence_sets_visits else NEUTRAL, p)
        sureness = p.visit_precision * precision
        habit = "habit" if p.visit_habit_precision == 1 else f"habit^{p.visit_habit_precision:g}"
        rule = (
            f"Each person's probability is in proportion to {habit} × exp(−{sureness:.2f} × G), and those "
            f"never met are added together. {sureness:.2f} is visit_precision, {p.visit_precision:g}, "
            f"times the agent's precision, {precision:.2f}."
        )
        return Explanation(agent.pos, self.world.step, tuple(beliefs), tuple(choices), EQUATIONS, rule)
