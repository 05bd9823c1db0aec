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
from itinerant.model.engine.layout import Layout, World
from itinerant.model.engine.schedule import Schedule
from itinerant.model.workshop.expression import entropy_part

EMPOWERMENT, BOND, TRUST = -11, -12, -13  # what each random draw is for
INITIAL_TRUST_VARIANCE = 0.1


class Workshop(World):
    p: WorkshopParameters
    agents: Sequence[Participant]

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

    def open(self) -> None:
        self.trust = self.p.initial_trust

    def see_actions(self) -> None:
        """The rates of eqs 8 and 9, and then collective trust (eq 11)."""
        chatting = expressing = chats_to_express = expresses_to_chat = 0
        faulty = 0
        for agent in self.agents:
            action, last = agent.action, agent.last_action
            chatting += action == CHAT
            expressing += action == EXPRESS
            chats_to_express += (last == CHAT) & (action == EXPRESS)
            expresses_to_chat += (last == EXPRESS) & (action == CHAT)
            total = agent.rest_free_energy + agent.chat_free_energy + agent.express_free_energy
            sound = isfinite(total) & (action >= REST) & (action <= EXPRESS)
            faulty = max(faulty, 0 if sound else agent.index + 1)
        self.halt, self.chats_to_express, self.expresses_to_chat = faulty, chats_to_express, expresses_to_chat
        size = len(self.agents)
        self.chat_rate, self.expression_rate = chatting / size, expressing / size
        entropy = entropy_part(size - chatting - expressing, size) + entropy_part(chatting, size)
        self.action_entropy = entropy + entropy_part(expressing, size)
        self.amplifier = sigmoid(self.trust)
        expected = next_trust(self.trust, trust_gain(self.expression_rate, self.chat_rate, self.p), self.p)
        self.trust = expected + self.p.trust_noise * self.noise.normal(TRUST)

    def measure(self) -> None:
        empowerment = stamina = belief = preference = 0.0
        for agent in self.agents:
            empowerment += agent.empowerment
            stamina += agent.stamina
            belief += agent.trust_mean
            preference += agent.preferred_empowerment
        count = len(self.agents)
        self.mean_empowerment, self.mean_stamina = empowerment / count, stamina / count
        self.mean_trust_belief, self.mean_preferred_empowerment = belief / count, preference / count


class Participant(WorkshopAgent):
    """An agent as the world sees it."""

    world: Workshop


def arrive(agent: Participant) -> None:
    """The initial state: rested, sharing one belief about trust, and knowing nothing of the neighbours."""
    p = agent.p
    agent.empowerment, agent.stamina = p.initial_empowerment, p.max_stamina
    agent.preferred_empowerment = p.preferred_empowerment
    agent.trust_mean, agent.trust_variance = p.initial_trust, INITIAL_TRUST_VARIANCE
    for tie in agent.ties:
        tie.variance = square(p.tie_noise) / (1.0 - square(p.tie_decay))
        tie.bond.strength = sigmoid(tie.bond.trust)


def weigh_neighbours(agent: Participant) -> None:
    """The share of neighbours expressing, with the trusted counting for more (eq 10)."""
    expressing = everyone = 0.0
    for tie in agent.ties:
        expressing += tie.bond.strength * (tie.neighbour.action == EXPRESS)
        everyone += tie.bond.strength
    agent.local_rate = expressing / (everyone + 1e-8)


def affect(agent: Participant) -> None:
    """Empowerment (eq 12) and stamina (eq 14)."""
    p, action, others = agent.p, agent.action, agent.local_rate
    expected = next_empowerment(agent.empowerment, action, others, agent.world.amplifier, p)
    agent.empowerment = expected + p.empowerment_noise * agent.noise.normal(EMPOWERMENT)
    agent.stamina = next_stamina(agent.stamina, stamina_change(action, others, p), p)
    agent.last_action = action


def strain(bond: Bond) -> None:
    """Trust between two neighbours (eq 15)."""
    first, second = bond.first, bond.second
    world: Workshop = first.world  # type: ignore[assignment]
    expected = next_tie_trust(bond.trust, synchrony(first.action, second.action), world.amplifier, world.p)
    bond.trust = expected + world.p.tie_noise * first.noise.normal(BOND, second.index)
    bond.strength = sigmoid(bond.trust)


LAYOUT = Layout(Workshop, WorkshopAgent, WorkshopParameters, rows=(Tie, Bond), private=(Participant,))
Workshop.schedule = Schedule(
    LAYOUT,
    setup=[(Workshop, Workshop.open), (WorkshopAgent, arrive)],
    step=[
        (WorkshopAgent, WorkshopAgent.perceive),
        (WorkshopAgent, WorkshopAgent.plan),
        (WorkshopAgent, WorkshopAgent.act),
        (Workshop, Workshop.see_actions),
        (WorkshopAgent, weigh_neighbours),
        (WorkshopAgent, affect),
        (Bond, strain),
        (Workshop, Workshop.measure),
    ],
    built_in=("horizon", "complete_model", "express_tie_information"),
)
