"""A member of the population. Start here; equation numbers are the paper's."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Protocol

from itinerant.agents.base import Agent, World
from itinerant.agents.culture.expression import NEUTRAL, confidence, hedged, meaning, wording
from itinerant.agents.culture.learning import counted, persuaded, softened
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.culture.planning import STRANGERS_VIEW, FreeEnergy, divergence, preferred_remark
from itinerant.agents.elementary import exp, log, sigmoid

CHOICE = -3  # what the random draw is for


class CultureAgent(Agent):
    """Each day it chooses whom to visit, converses, and learns from what was said."""

    p: CultureParameters
    world: Square

    # Its traits
    sensitivity: float  # γ_other
    commitment: float  # γ_self
    volatility: float  # ε
    old_bias: float  # A_C: the wish to hear the old idea while holding it
    new_bias: float
    has_strong_bias: bool
    is_rogue: bool

    # What it believes and has learnt
    belief: float  # x: support for the new idea
    old_positive: float  # α: how often each idea went with each feeling
    old_negative: float
    new_positive: float
    new_negative: float
    old_habit: float  # E: how often it has voiced each idea
    new_habit: float
    options: Sequence[Option]

    # Today
    valence: float  # the chance that it feels good
    host: CultureAgent  # whom it visits; itself, if it stays home
    visited_stranger: bool
    conversations: Sequence[Conversation]

    def perceive(self) -> None:
        """Feel as good as the idea one holds has felt so far (eq 6).

        eq 6: s = s_old (1 − x) + s_new x
        x is belief in the new idea, and s the chance of feeling good, overall and with each idea.
        """
        old = self.old_positive / (self.old_positive + self.old_negative)
        new = self.new_positive / (self.new_positive + self.new_negative)
        self.valence = old * (1.0 - self.belief) + new * self.belief

    def plan(self) -> None:
        """Give each option a probability (eq 11)."""
        self.score_options()
        self.weigh_options()

    def act(self) -> None:
        """Draw a host with the planned probabilities."""
        draw = self.noise.uniform(CHOICE)
        chosen = self.options[0]
        for option in self.options:
            if option.probability > 0.0:
                chosen = option
                draw -= option.probability
                if draw < 0.0:
                    break
        self.host = self.world.someone_from(chosen, self)

    def converse(self) -> None:
        """Say something to the host, and to each visitor."""
        for conversation in self.conversations:
            conversation.said = self.express(conversation.partner)

    def learn(self) -> None:
        """Take in the day's conversations."""
        self.update_belief()
        self.remember()

    def score_options(self) -> None:
        """A visit appeals if its expected free energy is low, or if it is a habit (eq 11).

        eq 11: P ∝ people · exp(γ_E,visit ln(habit) − κ γ G)
        G is the expected free energy, and γ the agent's precision. An option stands for so many people.
        """
        p = self.p
        precision = p.visit_precision * confidence(self.valence if p.valence_sets_visits else NEUTRAL, p)
        for option in self.options:
            option.free_energy = self.expected_free_energy(option)
            appeal = p.visit_habit_precision * log(option.habit) - precision * option.free_energy
            option.appeal = appeal if option.people > 0 else -inf

    def weigh_options(self) -> None:
        """The softmax of eq 11, in which an option counts once for each person it stands for."""
        best, total = -inf, 0.0
        for option in self.options:
            best = max(best, option.appeal)
        for option in self.options:
            option.probability = option.people * exp(option.appeal - best)
        for option in self.options:
            total += option.probability
        for option in self.options:
            option.probability *= 1.0 / total

    def expected_free_energy(self, option: Option) -> float:
        """G: the risk of hearing what one would rather not, less the appeal of novelty (eq 12).

        eq 12: G = risk − novelty
        """
        terms = self.free_energy_terms(option)
        return terms.risk - terms.novelty

    def free_energy_terms(self, option: Option) -> FreeEnergy:
        """Each term of eq 12 by name. One expects to hear what one heard last time (eqs 3, 13 and 14).

        eq 3, 13, 14: Remembered: q = heard
        eq 3, 13, 14: Stranger: q = ½
        q is the support for the new idea that one expects to hear.
        """
        expected, novelty = STRANGERS_VIEW, self.p.novelty
        if option.partner == self:
            expected, novelty = hedged(self.belief), 0.0
        elif self.remembers(option):
            expected, novelty = option.heard, 0.0
        preferred = preferred_remark(self.belief, self.old_bias, self.new_bias)
        return FreeEnergy(self.p.risk_weight * divergence(expected, preferred), novelty)

    def remembers(self, option: Option) -> bool:
        """Whether the agent has lately talked with the partner of `option`."""
        return option.day_heard >= max(1, self.world.step - self.p.memory_days)

    def express(self, partner: CultureAgent) -> float:
        """A remark to `partner`, as log-odds for the new idea (eqs 9 and 10)."""
        p = self.p
        precision = confidence(self.valence if p.valence_sets_expression else NEUTRAL, p)
        meant = meaning(self.belief, precision, self.new_habit / self.old_habit, p)
        return wording(meant, self.noise, partner, p) if p.noisy_expression else meant

    def update_belief(self) -> None:
        """Be persuaded by one's own words and by the others' (eqs 5 and 2). A rogue never is.

        eq 5: evidence = Σ (γ_self z_own + γ_other z_other)
        z is a remark, as log-odds for the new idea. The sum is over the day's conversations.
        """
        evidence = 0.0
        for conversation in self.conversations:
            evidence += self.commitment * conversation.said + self.sensitivity * conversation.reply.said
        if not self.is_rogue:
            volatility = self.volatility if self.p.volatile_beliefs else 0.0
            self.belief = softened(persuaded(self.belief, evidence), volatility)

    def remember(self) -> None:
        """Keep each partner's words (eq 4) and both speakers' feelings, and strengthen both habits.

        eq 4: heard ← o
        o is the partner's remark.
        """
        for conversation in self.conversations:
            own, heard = hedged(sigmoid(conversation.said)), hedged(sigmoid(conversation.reply.said))
            conversation.option.heard, conversation.option.day_heard = heard, self.world.step
            self.associate(self.valence, own)
            self.associate(conversation.partner.valence, heard)
            self.old_habit += self.p.expression_habit_rate * (1.0 - own)
            self.new_habit += self.p.expression_habit_rate * own
        self.world.option_for(self.host, self).habit += self.p.visit_habit_rate

    def associate(self, valence: float, remark: float) -> None:
        """Learn which feeling goes with which idea, from a speaker's `valence` and `remark` (eq 17)."""
        self.old_positive = counted(self.old_positive, valence, 1.0 - remark, self.p)
        self.old_negative = counted(self.old_negative, 1.0 - valence, 1.0 - remark, self.p)
        self.new_positive = counted(self.new_positive, valence, remark, self.p)
        self.new_negative = counted(self.new_negative, 1.0 - valence, remark, self.p)


class Option:
    """Somewhere to go: home, someone the agent has met, or any of the neighbours it has never met."""

    partner: CultureAgent  # the agent itself for home, and None for those never met
    people: int  # how many the option stands for
    heard: float  # what the partner last said
    day_heard: int  # 0 for never
    habit: float
    free_energy: float
    appeal: float
    probability: float


class Conversation:
    """One side of one of today's conversations."""

    partner: CultureAgent
    option: Option  # the speaker's memory of that partner
    said: float  # log-odds for the new idea
    reply: Conversation  # the other side


class Square(World, Protocol):
    """The community square, where agents find each other."""

    def someone_from(self, option: Option, visitor: CultureAgent) -> CultureAgent:
        """The option's partner or, among those never met, one at random."""

    def option_for(self, partner: CultureAgent, agent: CultureAgent) -> Option:
        """The option through which `agent` would visit `partner`."""
