"""The community square: who starts with what, and who ends up talking to whom (the paper's section 3.5).

An agent has one option for all the neighbours it has never met, one for home, and then one for each person it
has met. Those never met have the same free energy and habit, so pooling them changes no probability.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import Any

from itinerant.agents.base import Noise
from itinerant.agents.culture.agent import Conversation, CultureAgent, Option
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.elementary import exp, sigmoid
from itinerant.model.engine.names import ends
from itinerant.model.engine.rows import World, allot, neighbours_of, pause, position

# What each random draw is for
STRANGER, ADHERENCE, SENSITIVITY, COMMITMENT, STABILITY, VALENCE, OLD_BIAS, NEW_BIAS = range(-11, -19, -1)
ROGUE, STRONG_BIAS = -21, -22
NEVER_MET, HOME = 0, 1  # an agent's first two options
OPTIONS, CONVERSATIONS = ends("option"), ends("conversation")


class Acquaintance(Option):
    mirror: Acquaintance  # the partner's option for this agent


class Ledger:
    """What the world keeps about one agent."""

    first_option: int
    room: int  # for options
    first_conversation: int
    n_conversations: int
    was_novel: bool
    met_rogue: bool


class CultureWorld(World):
    """The community square. Each of its rules is a method, which a subclass may override."""

    p: CultureParameters
    agents: Sequence[CultureAgent]
    options: Sequence[Acquaintance]
    conversations: Sequence[Conversation]
    ledgers: Sequence[Ledger]

    # Today's measures, which leave out rogues
    novel_share: float
    mean_belief: float
    low_share: float
    high_share: float
    stranger_share: float
    home_share: float
    visits: int  # between two different ordinary agents
    visits_within_camp: int
    novel_visitors: int
    novel_hosts: int
    conversions_by_rogue: int
    conversions_by_others: int
    lapses: int
    belief_1: float
    belief_2: float

    def ledger(self, agent: CultureAgent) -> Ledger:
        return self.ledgers[position(agent)]

    # The start

    def start_agent(self, agent: CultureAgent) -> None:
        agent.host = agent.options[HOME].partner = agent
        agent.options[NEVER_MET].people = len(neighbours_of(agent))
        agent.options[NEVER_MET].habit = agent.options[HOME].habit = 1.0
        self.draw_traits(agent)
        self.draw_bias(agent)
        if agent.is_rogue:
            self.turn_rogue(agent)
        CultureAgent.perceive(agent)  # a subclass's own may need what its constructor has yet to set

    def draw_traits(self, agent: CultureAgent) -> None:
        """Draw an agent's traits and first belief (eqs 1 and 16).

        eq 1: x = ½ − ½ Beta(a, b)
        x is belief in the new idea. a and b are `adherence_a` and `adherence_b`.
        """
        p, noise = agent.p, agent.noise
        agent.belief = 0.5 - 0.5 * beta(noise, ADHERENCE, p.adherence_a, p.adherence_b)
        agent.sensitivity = p.sensitivity_mean
        if not p.equal_sensitivity:
            agent.sensitivity = gamma(noise, SENSITIVITY, p.sensitivity_mean, p.sensitivity_shape)
        agent.commitment = gamma(noise, COMMITMENT, p.commitment_mean, p.commitment_shape)
        agent.volatility = sigmoid(-gamma(noise, STABILITY, p.stability_mean, p.stability_shape))
        a, b = p.valence_mean * p.valence_concentration, (1.0 - p.valence_mean) * p.valence_concentration
        agent.valence = beta(noise, VALENCE, a, b)
        agent.old_positive = p.own_idea_count * agent.valence
        agent.old_negative = p.own_idea_count * (1.0 - agent.valence)
        agent.new_positive = agent.new_negative = p.other_idea_count / 2
        agent.old_habit = agent.new_habit = 1.0

    def draw_bias(self, agent: CultureAgent) -> None:
        """Eq 15's two weights, from one of the two populations of Figure 5."""
        mean = agent.p.strong_bias if agent.has_strong_bias else agent.p.weak_bias
        a, b = mean * agent.p.bias_concentration, (1.0 - mean) * agent.p.bias_concentration
        agent.old_bias, agent.new_bias = beta(agent.noise, OLD_BIAS, a, b), beta(agent.noise, NEW_BIAS, a, b)

    def turn_rogue(self, agent: CultureAgent) -> None:
        if agent.belief <= 0.5:
            swap_ideas(agent)
        agent.is_rogue, agent.belief = True, agent.p.rogue_belief
        agent.has_strong_bias = agent.p.rogue_has_strong_bias
        self.draw_bias(agent)

    # A day

    def open_door(self, agent: CultureAgent) -> None:
        """Home is an option if it is allowed, or if there is nowhere else."""
        agent.options[HOME].people = agent.p.may_stay_home or not neighbours_of(agent)

    def someone_from(self, option: Option, visitor: CultureAgent) -> CultureAgent:
        if option != visitor.options[NEVER_MET]:
            return option.partner
        if option.people <= 0:
            return visitor
        neighbours = neighbours_of(visitor)
        for attempt in range(100 * len(neighbours)):  # until the draw falls on someone never met
            someone = neighbours[int(visitor.noise.uniform(STRANGER, attempt=attempt) * len(neighbours))]
            if self.option_for(someone, visitor) == option:
                return someone
        raise ValueError(
            f"{self.blame(visitor)} has met all its neighbours, but its first option counts some."
        )

    def option_for(self, partner: CultureAgent, agent: CultureAgent) -> Any:
        for option in agent.options:
            if option.partner == partner:
                return option
        return agent.options[NEVER_MET]

    def count_conversations(self) -> None:
        """Give each agent its run of today's conversations, and pause if one lacks room for newcomers."""
        for agent in self.agents:
            ledger = self.ledger(agent)
            ledger.n_conversations, ledger.was_novel, ledger.met_rogue = 0, agent.belief > 0.5, False
        for agent in self.agents:
            if starts_conversation(agent):
                self.ledger(agent).n_conversations += 1
                self.ledger(agent.host).n_conversations += 1
        total = 0
        for agent in self.agents:
            ledger = self.ledger(agent)
            ledger.first_conversation = total
            allot(agent, CONVERSATIONS, self.conversations, total, 0)
            total += ledger.n_conversations
            if (
                len(agent.options) + min(ledger.n_conversations, agent.options[NEVER_MET].people)
                > ledger.room
            ):
                pause(self)

    def bring_together(self) -> None:
        for visitor in self.agents:
            host = visitor.host
            option = self.option_for(host, visitor)
            visitor.visited_stranger = host != visitor and not visitor.remembers(option)
            is_new = option == visitor.options[NEVER_MET]
            if isnan(option.probability):
                raise ValueError(f"{self.blame(visitor)} has an expected free energy that is not finite.")
            if host != visitor and (
                option.people <= 0 or (is_new and not self.are_neighbours(visitor, host))
            ):
                raise ValueError(
                    f"{self.blame(visitor)} chose to visit {host.pos!r}, who is not its neighbour."
                )
            if starts_conversation(visitor):
                if is_new:
                    option, mirror = self.add_option(visitor, host), self.add_option(host, visitor)
                    option.mirror, mirror.mirror = mirror, option
                own, reply = self.seat(visitor, option), self.seat(host, option.mirror)
                own.reply, reply.reply = reply, own

    def are_neighbours(self, one: CultureAgent, other: CultureAgent) -> bool:
        neighbours = neighbours_of(one)
        return len(neighbours) == len(self.agents) - 1 or other in neighbours

    def add_option(self, agent: CultureAgent, partner: CultureAgent) -> Acquaintance:
        ledger, count = self.ledger(agent), len(agent.options)
        if count == ledger.room:
            raise ValueError(f"{self.blame(agent)} has met more neighbours than its first option counts.")
        allot(agent, OPTIONS, self.options, ledger.first_option, count + 1)
        agent.options[NEVER_MET].people -= 1
        option = self.options[ledger.first_option + count]
        option.partner, option.people, option.habit = partner, 1, 1.0
        return option

    def seat(self, agent: CultureAgent, option: Option) -> Conversation:
        ledger = self.ledger(agent)
        allot(
            agent, CONVERSATIONS, self.conversations, ledger.first_conversation, len(agent.conversations) + 1
        )
        conversation = agent.conversations[-1]
        conversation.partner, conversation.option = option.partner, option
        ledger.met_rogue |= option.partner.is_rogue
        return conversation

    def count_visits(self) -> None:
        """Who went where, by the camps at the start of the day, and who has since changed camp."""
        self.visits = self.visits_within_camp = self.novel_visitors = self.novel_hosts = 0
        self.conversions_by_rogue = self.conversions_by_others = self.lapses = 0
        ordinary = to_strangers = at_home = 0
        for agent in self.agents:
            if agent.is_rogue:
                continue
            host, is_novel, ledger = agent.host, agent.belief > 0.5, self.ledger(agent)
            was_novel, host_was_novel = ledger.was_novel, self.ledger(host).was_novel
            ordinary += 1
            to_strangers += agent.visited_stranger
            at_home += host == agent
            counts = (host != agent) & (not host.is_rogue)
            self.visits += counts
            self.visits_within_camp += counts & (host_was_novel == was_novel)
            self.novel_visitors += counts & was_novel
            self.novel_hosts += counts & host_was_novel
            converted = is_novel & (not was_novel)
            self.conversions_by_rogue += converted & ledger.met_rogue
            self.conversions_by_others += converted & (not ledger.met_rogue)
            self.lapses += was_novel & (not is_novel)
        self.stranger_share, self.home_share = to_strangers / max(ordinary, 1), at_home / max(ordinary, 1)

    def measure(self) -> None:
        """Give each column its value. An override calls this, and only reads the agents."""
        ordinary = novel = low = high = 0
        total = 0.0
        for agent in self.agents:
            if not agent.is_rogue:
                ordinary += 1
                total += agent.belief
                novel += agent.belief > 0.5
                low += agent.belief < 1 / 3
                high += agent.belief > 2 / 3
            if not 0.0 <= agent.belief <= 1.0:
                raise ValueError(
                    f"{self.blame(agent)} has the belief {agent.belief}. It must be from 0 to 1."
                )
        ordinary = max(ordinary, 1)
        self.novel_share, self.mean_belief = novel / ordinary, total / ordinary
        self.low_share, self.high_share = low / ordinary, high / ordinary
        self.belief_1, self.belief_2 = self.agents[0].belief, self.agents[-1].belief


def starts_conversation(agent: CultureAgent) -> bool:
    """Two agents who choose each other have one conversation, and one who stays home starts none."""
    return agent.host.host != agent or position(agent) < position(agent.host)


def gamma(noise: Noise, purpose: int, mean: float, shape: float) -> float:
    return exp(noise.log_gamma(shape, purpose)) * mean / shape


def beta(noise: Noise, purpose: int, a: float, b: float) -> float:
    return sigmoid(noise.log_gamma(a, purpose) - noise.log_gamma(b, purpose, attempt=1))


def swap_ideas(agent: CultureAgent) -> None:
    """Give the new idea the feelings that went with the old, and the other way round."""
    agent.old_positive, agent.new_positive = agent.new_positive, agent.old_positive
    agent.old_negative, agent.new_negative = agent.new_negative, agent.old_negative
