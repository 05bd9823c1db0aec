"""The culture model's parameters: default, symbol, meaning, source and equation.

The paper keeps most values in an appendix that could not be obtained. Those marked "calibrated" were tuned
so that half the population adopts the new idea when half has strong confirmation bias.
"""

from typing import Any, Literal, Self

import pydantic

from itinerant.agents.declarations import (
    GENERATED_NETWORKS,
    LARGE,
    MAX_AGENTS,
    Group,
    Parameters,
    agent_count,
    degree,
    population,
    rewired_share,
    topology,
)

SMALL = 0.001  # the least shape or count; every draw needs a positive one

traits = Group("Traits drawn at the start", live=False)
speaking = Group("Speaking", personal=True)
learning = Group("Learning", personal=True)
visiting = Group("Visiting", personal=True)
bias = Group("Confirmation bias", live=False)


# fmt: off
class ConversationParameters(Parameters):
    """What it takes to hold a conversation, in a pair or in a population."""

    sensitivity_mean: float = traits(
        1.2, "γ_other", "Mean weight given to a partner's words.", "calibrated", 5, slider=(0, 6))
    sensitivity_shape: float = traits(
        5.0, "", "Gamma shape of sensitivity; higher is more alike.", "calibrated", low=SMALL)
    equal_sensitivity: bool = traits(False, "", "Whether everyone has the mean sensitivity.", "chosen")
    commitment_mean: float = traits(4.0, "γ_self", "Mean weight given to one's own words.", "calibrated", 5)
    commitment_shape: float = traits(10.0, "", "Gamma shape of commitment.", "calibrated", low=SMALL)
    stability_mean: float = traits(
        2.0, "ω", "Mean log-odds against a belief flipping overnight.", "calibrated", 2)
    stability_shape: float = traits(20.0, "", "Gamma shape of stability.", "calibrated", low=SMALL)
    valence_mean: float = traits(
        0.5, "v", "Mean chance that the idea first held feels good.", "calibrated", 16,
        low=SMALL, high=1 - SMALL)
    valence_concentration: float = traits(4.0, "", "Beta concentration of that chance.", "chosen", low=SMALL)
    own_idea_count: float = traits(5.0, "α", "Experience of the idea first held.", "chosen", 16, low=SMALL)
    other_idea_count: float = traits(1.0, "α", "Experience of the other idea.", "chosen", 16, low=SMALL)

    positive_rate: float = speaking(0.25, "β⁺", "One over precision when content.", "paper", 8, low=SMALL)
    negative_rate: float = speaking(2.0, "β⁻", "One over precision when discontent.", "paper", 8, low=SMALL)
    valence_sets_expression: bool = speaking(
        True, "", "Whether valence sets how firmly one speaks.", "paper", 9)
    expression_sign: Literal["corrected", "printed"] = Group("Speaking")(
        "corrected", "", "As printed, eq 9 makes agents say the opposite of what they believe.", "chosen", 9)
    expression_habit_precision: float = speaking(
        0.1, "γ_E,expr", "Pull of what one usually says.", "calibrated", 9)
    expression_habit_rate: float = speaking(0.1, "", "Growth of that habit per conversation.", "chosen", 9)
    noisy_expression: bool = speaking(True, "", "Whether words stray from what is meant.", "paper", 10)
    expression_concentration: float = speaking(
        12.0, "", "How closely words follow what is meant.", "paper", 10, low=SMALL)
    log_odds_cap: float = speaking(
        32.0, "L", "Most evidence that one remark can carry.", "calibrated", 5, high=700, slider=(1, 64))

    volatile_beliefs: bool = learning(True, "", "Whether beliefs soften overnight.", "paper", 2)
    learning_rate: float = learning(1.0, "η", "How fast an idea's valence is learnt.", "chosen", 17)
    valence_learning: Literal["corrected", "printed"] = Group("Learning")(
        "corrected", "", "As printed, eq 17 takes a logarithm, which drives counts below zero.", "chosen", 17)
# fmt: on

    @pydantic.computed_field  # type: ignore[prop-decorator]
    @property
    def belief_sign(self) -> float:
        return -1.0 if self.expression_sign == "printed" else 1.0

    @pydantic.computed_field  # type: ignore[prop-decorator]
    @property
    def counts_logarithms(self) -> bool:
        return self.valence_learning == "printed"


# fmt: off
class CultureParameters(ConversationParameters):
    n_agents: int = agent_count(50, slider=(2, 500))
    n_rogues: int = population(
        1, "", "Agents who hold the new idea and never waver.", "paper", high=MAX_AGENTS, slider=(0, 10))
    rogue_belief: float = population(1.0, "", "A rogue's belief in the new idea.", "chosen", high=1)
    network: Any = topology("complete")
    mean_degree: float = degree(6.0, "chosen")
    rewiring: float = rewired_share()
    adherence_a: float = traits(
        4.0, "", "First Beta shape of adherence to the old idea.", "calibrated", 1, low=SMALL)
    adherence_b: float = traits(
        1.5, "", "Second Beta shape of adherence to the old idea.", "calibrated", 1, low=SMALL)

    strong_bias_share: float = bias(
        0.5, "f", "Share of agents with strong confirmation bias.", "paper", high=1)
    weak_bias: float = bias(
        0.65, "A_C", "Mean wish to hear one's own idea, if weak.", "calibrated", 15,
        low=SMALL, high=1 - SMALL)
    strong_bias: float = bias(
        0.99, "A_C", "Mean wish to hear one's own idea, if strong.", "chosen", 15, low=SMALL, high=1 - SMALL)
    bias_concentration: float = bias(100.0, "", "Beta concentration of that wish.", "chosen", low=SMALL)
    rogue_has_strong_bias: bool = bias(True, "", "Whether a rogue's bias is strong.", "chosen")

    visit_precision: float = visiting(6.0, "κ", "How surely the best partner is chosen.", "calibrated", 11)
    valence_sets_visits: bool = visiting(True, "", "Whether valence sets that sureness.", "paper", 11)
    risk_weight: float = visiting(1.0, "", "Weight of risk; 0 removes confirmation bias.", "paper", 12)
    novelty: float = visiting(
        0.1, "H", "Appeal of a stranger; −0.1 is eq 12 as printed.", "paper", 12,
        low=-LARGE, slider=(-0.5, 0.5))
    memory_days: int = visiting(
        40, "", "Days for which a partner's words are remembered.", "calibrated", 13, high=10**9)
    visit_habit_precision: float = visiting(
        1.0, "γ_E,visit", "Pull of whom one usually visits.", "chosen", 11)
    visit_habit_rate: float = visiting(0.1, "", "Growth of that habit per visit.", "chosen", 11)
    may_stay_home: bool = visiting(True, "", "Whether staying home is an option.", "paper", 11)
# fmt: on

    @pydantic.model_validator(mode="after")
    def _check_rogues(self) -> Self:
        # A given network sets the number of agents later, and the check is then made again.
        size_known = "n_agents" in self.model_fields_set or self.network in GENERATED_NETWORKS
        if size_known and self.n_rogues >= self.n_agents:
            raise ValueError(f"n_rogues must be below n_agents ({self.n_agents}), not {self.n_rogues}.")
        return self


# fmt: off
class DyadParameters(ConversationParameters):
    sensitivity_mean: float = traits(
        3.0, "γ_other", "Weight given to the partner's words: 0.1 is low, 3 high.", "chosen", 5,
        slider=(0, 6))
    equal_sensitivity: bool = traits(True, "", "Whether both have exactly that sensitivity.", "chosen")
    first_belief: float = traits(0.1, "x", "The first agent's belief in the new idea.", "chosen", 1, high=1)
    second_belief: float = traits(0.9, "x", "The second agent's belief in it.", "chosen", 1, high=1)
