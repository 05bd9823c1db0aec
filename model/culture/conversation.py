"""What the population and the dyad share: building the square, and asking an agent why."""

from typing import Any

import numpy as np
import pandas as pd

from itinerant.agents.culture.agent import Conversation, Option
from itinerant.agents.culture.expression import NEUTRAL, confidence
from itinerant.model.base import Model
from itinerant.model.culture.world import LAYOUT, NO_ROOM, Neighbour, Resident
from itinerant.model.description import Belief, Choice, Explanation, itemised
from itinerant.model.engine.native import native

AGENT_COLUMNS = {
    "belief": "Belief in the new idea",
    "valence": "Chance of feeling good",
    "host": "The node visited; its own, if it stayed home",
    "visited_stranger": "Whether it had no memory of that host",
    "has_strong_bias": "Whether its confirmation bias is strong",
    "is_rogue": "Whether it is a rogue",
}
FIRST_ROOM = 16, 100_000  # acquaintances: for each agent, or in all if that is more
EQUATIONS = {"risk": "12", "novelty": "12", "free energy": "12", "habit": "11", "probability": "11"}


class ConversationModel(Model):
    layout = LAYOUT
    lists_all_ties = False

    def build(self) -> None:
        memory, network = self.memory, self.network
        memory.create(Conversation, 2 * network.size)
        self.list_neighbours(Neighbour)
        listed = self.column("neighbours_stop") - self.column("neighbours_start")
        self.column("degree")[:] = network.size - 1 if network.is_complete else listed
        start = self._lay_out_options(max(FIRST_ROOM[0], FIRST_ROOM[1] // network.size))
        self.column("options_stop")[:] = start + 2
        memory.column(Option, "partner")[start] = -1

    def _lay_out_options(self, acquaintances: Any) -> np.ndarray:
        """Make an empty table of options with room for so many acquaintances. Returns each agent's start."""
        room = 2 + np.minimum(self.column("degree"), acquaintances)
        limit = np.cumsum(room)
        self.memory.create(Option, int(limit[-1]))
        self.column("options_limit")[:], self.column("options_start")[:] = limit, limit - room
        return limit - room

    def on_halt(self, code: int) -> None:
        if code == NO_ROOM:
            self._make_room()
            return
        agent = self.population[code - 1]
        who = self.blame(agent)
        if not 0 <= agent.belief <= 1:
            raise ValueError(f"{who} has the belief {agent.belief}. It must be from 0 to 1.")
        if np.isnan(agent.options[0].probability):
            raise ValueError(f"{who} has an expected free energy that is not finite.")
        raise ValueError(f"{who} chose to visit {agent.host.pos!r}, who is not its neighbour.")

    def _make_room(self) -> None:
        """Move the options to a larger table. All get ample room, so that this is rarely needed."""
        old, old_start = self.memory.tables[Option], self.column("options_start").copy()
        counts = self.column("options_stop") - old_start
        needed = counts + self.column("n_conversations")
        start = self._lay_out_options(needed + np.maximum(needed // 2, 8 + int(needed.mean())))
        for before, after in zip(old, self.memory.tables[Option], strict=True):
            _move_runs(before, old_start, after, start, counts)
        partners, mirrors = (self.memory.column(Option, name) for name in ("partner", "mirror"))
        mirrors += (start - old_start)[partners]  # an option's mirror has moved with its partner's options
        self.column("options_stop")[:] = start + counts

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """Today's visits, as (visitor, host)."""
        hosts = self.column("host")
        visitors = np.flatnonzero(hosts != np.arange(len(hosts)))
        return np.column_stack([visitors, hosts[visitors]]), np.ones(len(visitors))

    def visits(self) -> pd.DataFrame:
        """Who visited whom: one row for each visit, with `Step`, `visitor` and `host`."""
        hosts, nodes = self.history.agents("host"), self.network.labels
        steps, visitors = np.nonzero(hosts != np.arange(hosts.shape[1]))
        return pd.DataFrame(
            {"Step": steps, "visitor": nodes[visitors], "host": nodes[hosts[steps, visitors]]}
        )

    def explain_agent(self, agent: Resident) -> Explanation:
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
        rule = (
            f"Each probability is in proportion to people × habit^{p.visit_habit_precision:g} × "
            f"exp(−{sureness:.2f} × G). People is how many the option stands for, and {sureness:.2f} is "
            f"visit_precision, {p.visit_precision:g}, times the agent's precision, {precision:.2f}."
        )
        return Explanation(agent.pos, self.world.step, tuple(beliefs), tuple(choices), EQUATIONS, rule)


@native
def _move_runs(
    source: np.ndarray, old: np.ndarray, target: np.ndarray, new: np.ndarray, counts: np.ndarray
) -> None:
    for run in range(len(counts)):
        for place in range(counts[run]):
            target[new[run] + place] = source[old[run] + place]
