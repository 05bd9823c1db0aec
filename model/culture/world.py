"""The community square: who starts with what, and who ends up talking to whom (the paper's section 3.5).

An agent has one option for all the neighbours it has never met, one for home, and then one for each person it
has met. Those never met have the same free energy and habit, so pooling them changes no probability.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from itinerant.agents.base import Noise
from itinerant.agents.culture.agent import Conversation, CultureAgent, Option
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.elementary import equation, exp, sigmoid
from itinerant.model.engine.layout import Layout, World
from itinerant.model.engine.schedule import Schedule

# What each random draw is for
STRANGER, ADHERENCE, SENSITIVITY, COMMITMENT, STABILITY, VALENCE, OLD_BIAS, NEW_BIAS = range(-11, -19, -1)
ROGUE, STRONG_BIAS = -21, -22
NEVER_MET, HOME = 0, 1  # an agent's first two options
NO_ROOM = -2  # in `halt`; a positive value is 1 + the index of an agent at fault


class Town(World):
    p: CultureParameters
    agents: Sequence[Resident]
    options: Sequence[Acquaintance]
    conversations: Sequence[Conversation]
    is_complete: bool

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

    def someone_from(self, option: Option, visitor: Resident) -> CultureAgent:
        if option != visitor.options[NEVER_MET]:
            return option.partner
        attempt = 0
        while option.people > 0:  # until the draw falls on someone never met
            place = int(visitor.noise.uniform(STRANGER, attempt) * visitor.degree)
            someone = self.agents[place + (place >= visitor.index)]
            if not self.is_complete:
                someone = visitor.neighbours[place].agent
            if self.option_for(someone, visitor) == option:
                return someone
            attempt += 1
        return visitor

    def option_for(self, partner: CultureAgent, agent: Resident) -> Acquaintance:
        for option in agent.options:
            if option.partner == partner:
                return option
        return agent.options[NEVER_MET]

    def count_conversations(self) -> None:
        """Give each agent its run of today's conversations, and halt if one lacks room for newcomers."""
        for agent in self.agents:
            agent.n_conversations, agent.was_novel, agent.met_rogue = 0, agent.belief > 0.5, False
        for agent in self.agents:
            if starts_conversation(agent):
                agent.n_conversations += 1
                agent.host.n_conversations += 1
        total = 0
        for agent in self.agents:
            agent.conversations_start = agent.conversations_stop = total
            total += agent.n_conversations
            newcomers = min(agent.n_conversations, agent.options[NEVER_MET].people)
            if agent.options_stop + newcomers > agent.options_limit:
                self.halt = NO_ROOM

    def bring_together(self) -> None:
        for visitor in self.agents:
            host = visitor.host
            option = self.option_for(host, visitor)
            visitor.visited_stranger = host != visitor and not visitor.remembers(option)
            is_new = option == visitor.options[NEVER_MET]
            if isnan(option.probability) or (is_new and not self.are_neighbours(visitor, host)):
                self.halt = visitor.index + 1
                return
            if starts_conversation(visitor):
                if is_new:
                    option, mirror = self.add_option(visitor, host), self.add_option(host, visitor)
                    option.mirror, mirror.mirror = mirror, option
                own, reply = self.seat(visitor, option), self.seat(host, option.mirror)
                own.reply, reply.reply = reply, own

    def are_neighbours(self, one: Resident, other: Resident) -> bool:
        found = self.is_complete
        for neighbour in one.neighbours:
            found |= neighbour.agent == other
        return found

    def add_option(self, agent: Resident, partner: Resident) -> Acquaintance:
        option = self.options[agent.options_stop]
        agent.options_stop += 1
        agent.options[NEVER_MET].people -= 1
        option.partner, option.people, option.habit = partner, 1, 1.0
        return option

    def seat(self, agent: Resident, option: Option) -> Conversation:
        conversation = self.conversations[agent.conversations_stop]
        agent.conversations_stop += 1
        conversation.partner, conversation.option = option.partner, option
        agent.met_rogue |= option.partner.is_rogue
        return conversation

    def count_visits(self) -> None:
        """Who went where, by the camps at the start of the day, and who has since changed camp."""
        self.visits = self.visits_within_camp = self.novel_visitors = self.novel_hosts = 0
        self.conversions_by_rogue = self.conversions_by_others = self.lapses = 0
        ordinary = to_strangers = at_home = 0
        for agent in self.agents:
            if agent.is_rogue:
                continue
            host, is_novel = agent.host, agent.belief > 0.5
            ordinary += 1
            to_strangers += agent.visited_stranger
            at_home += host == agent
            counts = (host != agent) & (not host.is_rogue)
            self.visits += counts
            self.visits_within_camp += counts & (host.was_novel == agent.was_novel)
            self.novel_visitors += counts & agent.was_novel
            self.novel_hosts += counts & host.was_novel
            converted = is_novel & (not agent.was_novel)
            self.conversions_by_rogue += converted & agent.met_rogue
            self.conversions_by_others += converted & (not agent.met_rogue)
            self.lapses += agent.was_novel & (not is_novel)
        self.stranger_share, self.home_share = to_strangers / max(ordinary, 1), at_home / max(ordinary, 1)

    def measure(self) -> None:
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
                self.halt = agent.index + 1
        ordinary = max(ordinary, 1)
        self.novel_share, self.mean_belief = novel / ordinary, total / ordinary
        self.low_share, self.high_share = low / ordinary, high / ordinary
        self.belief_1, self.belief_2 = self.agents[0].belief, self.agents[-1].belief


class Resident(CultureAgent):
    """An agent as the world sees it."""

    world: Town
    host: Resident
    options: Sequence[Acquaintance]
    neighbours: Sequence[Neighbour]  # empty in a complete network
    degree: int
    options_start: int
    options_stop: int
    options_limit: int
    conversations_start: int
    conversations_stop: int
    n_conversations: int
    was_novel: bool
    met_rogue: bool
    visited_stranger: bool


class Acquaintance(Option):
    mirror: Acquaintance  # the partner's option for this agent


class Neighbour:
    agent: Resident


@equation
def starts_conversation(agent: Resident) -> bool:
    """Two agents who choose each other have one conversation, and one who stays home starts none."""
    return agent.host.host != agent or agent.index < agent.host.index


@equation
def gamma(noise: Noise, purpose: int, mean: float, shape: float) -> float:
    return exp(noise.log_gamma(shape, purpose, 0)) * mean / shape


@equation
def beta(noise: Noise, purpose: int, a: float, b: float) -> float:
    return sigmoid(noise.log_gamma(a, purpose, 0) - noise.log_gamma(b, purpose, 1))


@equation
def draw_bias(agent: Resident) -> None:
    """Eq 15's two weights, from one of the two populations of Figure 5."""
    mean = agent.p.strong_bias if agent.has_strong_bias else agent.p.weak_bias
    a, b = mean * agent.p.bias_concentration, (1.0 - mean) * agent.p.bias_concentration
    agent.old_bias, agent.new_bias = beta(agent.noise, OLD_BIAS, a, b), beta(agent.noise, NEW_BIAS, a, b)


@equation
def swap_ideas(agent: Resident) -> None:
    """Give the new idea the feelings that went with the old, and the other way round."""
    agent.old_positive, agent.new_positive = agent.new_positive, agent.old_positive
    agent.old_negative, agent.new_negative = agent.new_negative, agent.old_negative


@equation
def turn_rogue(agent: Resident) -> None:
    if agent.belief <= 0.5:
        swap_ideas(agent)
    agent.is_rogue, agent.belief, agent.has_strong_bias = (
        True,
        agent.p.rogue_belief,
        agent.p.rogue_has_strong_bias,
    )
    draw_bias(agent)


def settle(agent: Resident) -> None:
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
    draw_bias(agent)
    if agent.is_rogue:
        turn_rogue(agent)
    agent.host = agent.options[HOME].partner = agent
    agent.options[NEVER_MET].people = agent.degree
    agent.options[NEVER_MET].habit = agent.options[HOME].habit = 1.0


def open_door(agent: Resident) -> None:
    """Home is an option if it is allowed, or if there is nowhere else."""
    agent.options[HOME].people = agent.p.may_stay_home or agent.degree == 0


LAYOUT = Layout(
    Town,
    CultureAgent,
    CultureParameters,
    rows=(Option, Conversation, Neighbour),
    private=(Resident, Acquaintance),
)
Town.schedule = Schedule(
    LAYOUT,
    setup=[(CultureAgent, settle), (CultureAgent, CultureAgent.perceive)],
    step=[
        (CultureAgent, open_door),
        (CultureAgent, CultureAgent.perceive),
        (CultureAgent, CultureAgent.plan),
        (CultureAgent, CultureAgent.act),
        (Town, Town.count_conversations),
        (Town, Town.bring_together),
        (CultureAgent, CultureAgent.converse),
        (CultureAgent, CultureAgent.learn),
        (Town, Town.count_visits),
        (Town, Town.measure),
    ],
    built_in=("counts_logarithms",),
)
