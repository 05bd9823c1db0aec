"""The workshop itself: how the truth responds to what the agents do (the paper's section 4.3)."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite

from itinerant.agents.elementary import sigmoid, square
from itinerant.agents.workshop.agent import Bond, Tie, WorkshopAgent
from itinerant.agents.workshop.dynamics import (
    CHAT,
    EXPRESS,
    REST,
    next_empowerment,
    next_stamina,
    next_tie_trust,
    next_trust,
    stamina_change,
    synchrony,
    trust_gain,
)
from itinerant.agents.workshop.parameters import WorkshopParameters
from itinerant.model.engine.rows import World
from itinerant.model.workshop.expression import entropy_part

EMPOWERMENT, BOND, TRUST = -11, -12, -13  # what each random draw is for
INITIAL_TRUST_VARIANCE = 0.1


class WorkshopWorld(World):
    """The truth of the workshop. Each of its equations is a method, which a subclass may override."""

    p: WorkshopParameters
    agents: Sequence[WorkshopAgent]

    trust: float  # S
    amplifier: float  # σ(S) before this step
    expression_rate: float
    chat_rate: float
    action_entropy: float
    chats_to_express: int  # agents who chatted in the last step and express in this one
    expresses_to_chat: int
    mean_empowerment: float
    mean_stamina: float
    mean_trust_belief: float
    mean_preferred_empowerment: float

    def start(self) -> None:
        self.trust = self.p.initial_trust

    def start_agent(self, agent: WorkshopAgent) -> None:
        """Everyone arrives rested, and with one belief about trust."""
        p = agent.p
        agent.empowerment, agent.stamina = p.initial_empowerment, p.max_stamina
        agent.preferred_empowerment = p.preferred_empowerment
        agent.trust_mean, agent.trust_variance = p.initial_trust, INITIAL_TRUST_VARIANCE

    def start_tie(self, tie: Tie) -> None:
        """An agent knows nothing of a new neighbour."""
        tie.variance = square(self.p.tie_noise) / (1.0 - square(self.p.tie_decay))

    def start_bond(self, bond: Bond) -> None:
        bond.strength = sigmoid(bond.trust)

    def see_actions(self) -> None:
        """The shares of agents who express themselves and who chat (eqs 8 and 9).

        eq 8: e = (Σ [Express]) / N
        eq 9: c = (Σ [Chat]) / N
        The sums are over all N agents. [Express] is 1 for one who expresses, or else 0.
        """
        chatting = expressing = chats_to_express = expresses_to_chat = 0
        for agent in self.agents:
            self.check(agent)
            action, last = agent.action, agent.last_action
            chatting += action == CHAT
            expressing += action == EXPRESS
            chats_to_express += (last == CHAT) & (action == EXPRESS)
            expresses_to_chat += (last == EXPRESS) & (action == CHAT)
        self.chats_to_express, self.expresses_to_chat = chats_to_express, expresses_to_chat
        size = len(self.agents)
        self.chat_rate, self.expression_rate = chatting / size, expressing / size
        entropy = entropy_part(size - chatting - expressing, size) + entropy_part(chatting, size)
        self.action_entropy = entropy + entropy_part(expressing, size)
        self.amplifier = sigmoid(self.trust)

    def check(self, agent: WorkshopAgent) -> None:
        if (agent.action < REST) | (agent.action > EXPRESS):
            raise ValueError(
                f"{self.blame(agent)} chose action {agent.action}. "
                "It must be 0 (rest), 1 (chat) or 2 (express)."
            )
        rest, chat, express = agent.rest_free_energy, agent.chat_free_energy, agent.express_free_energy
        if not isfinite(rest + chat + express):
            found = f"Rest {rest:g}, Chat {chat:g}, Express {express:g}"
            raise ValueError(f"{self.blame(agent)} has an expected free energy that is not finite: {found}.")

    def weigh_neighbours(self, agent: WorkshopAgent) -> None:
        """The share of neighbours expressing, with the trusted counting for more (eq 10).

        eq 10: e = (Σ σ(W) [Express]) / (Σ σ(W))
        The sums are over the neighbours, and W is the trust with each.
        """
        expressing = everyone = 0.0
        for tie in agent.ties:
            expressing += tie.bond.strength * (tie.neighbour.action == EXPRESS)
            everyone += tie.bond.strength
        agent.local_rate = expressing / (everyone + 1e-8)

    def update_empowerment(self, agent: WorkshopAgent) -> None:
        """An agent's empowerment, with its noise (eq 12).

        eq 12: u ← u + σ_U · noise
        This follows `next_empowerment`.
        """
        expected = next_empowerment(
            agent.empowerment, agent.action, agent.local_rate, self.amplifier, agent.p
        )
        agent.empowerment = expected + agent.p.empowerment_noise * agent.noise.normal(EMPOWERMENT)

    def update_stamina(self, agent: WorkshopAgent) -> None:
        """An agent's stamina (eq 14)."""
        change = stamina_change(agent.action, agent.local_rate, agent.p)
        agent.stamina = next_stamina(agent.stamina, change, agent.p)

    def affect(self, agent: WorkshopAgent) -> None:
        """What the step does to one agent."""
        self.update_empowerment(agent)
        self.update_stamina(agent)
        agent.last_action = agent.action

    def update_bond(self, bond: Bond) -> None:
        """Trust between two neighbours, with its noise (eq 15).

        eq 15: W ← W + σ_W · noise
        This follows `next_tie_trust`.
        """
        first, second = bond.first, bond.second
        expected = next_tie_trust(bond.trust, synchrony(first.action, second.action), self.amplifier, self.p)
        bond.trust = expected + self.p.tie_noise * first.noise.normal(BOND, second)

    def strain(self, bond: Bond) -> None:
        """What the step does to one pair."""
        self.update_bond(bond)
        bond.strength = sigmoid(bond.trust)

    def update_trust(self) -> None:
        """Collective trust, with its noise (eq 11).

        eq 11: S ← S + σ_S · noise
        This follows `next_trust`.
        """
        expected = next_trust(self.trust, trust_gain(self.expression_rate, self.chat_rate, self.p), self.p)
        self.trust = expected + self.p.trust_noise * self.noise.normal(TRUST)

    def measure(self) -> None:
        """Give each column its value. An override calls this, and only reads the agents."""
        empowerment = stamina = belief = preference = 0.0
        for agent in self.agents:
            empowerment += agent.empowerment
            stamina += agent.stamina
            belief += agent.trust_mean
            preference += agent.preferred_empowerment
        count = len(self.agents)
        self.mean_empowerment, self.mean_stamina = empowerment / count, stamina / count
        self.mean_trust_belief, self.mean_preferred_empowerment = belief / count, preference / count
