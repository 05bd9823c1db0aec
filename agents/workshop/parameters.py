"""The workshop's parameters: default, symbol, meaning, source and equation.

The paper keeps most values in a supplement that could not be obtained. Those marked "calibrated" were
fitted to the paper's results, and are not estimates of the authors' values. Keep every digit, since the fit
is fragile.
"""

from typing import Any, Literal

import pydantic

from itinerant.agents.declarations import (
    LARGE,
    Group,
    Parameters,
    agent_count,
    degree,
    population,
    rewired_share,
    topology,
)

TINY = 1e-9  # the least value of anything that an equation divides by

trust = Group("Collective trust")
ties = Group("Trust between pairs")
empowerment = Group("Empowerment", personal=True)
stamina = Group("Stamina", personal=True)
sensing = Group("Observation", personal=True)
wants = Group("Preferences", personal=True)
learning = Group("Preference learning", personal=True)
planning = Group("Planning", personal=True)


# fmt: off
class WorkshopParameters(Parameters):
    n_agents: int = agent_count(6, slider=(2, 100))
    network: Any = topology("erdos_renyi")
    mean_degree: float = degree(4.0, "paper")
    rewiring: float = rewired_share()
    heterogeneity: dict[str, float] = population(
        {}, "CV", "Parameters that differ between agents, each with its coefficient of variation.", "paper")

    initial_trust: float = trust(
        0.836, "S_0", "Collective trust at the start.", "calibrated", low=-LARGE, slider=(-1, 2), live=False)
    trust_decay: float = trust(
        0.548, "a_S", "Share of trust that outlasts a step.", "calibrated", 11, below=1)
    trust_baseline: float = trust(
        0.0798, "b_S", "Trust gained each step regardless.", "calibrated", 11, low=-LARGE, slider=(-0.3, 0.5))
    chat_trust_gain: float = trust(0.114, "c_S^chat", "Trust gained if everyone chats.", "calibrated", 11)
    hill_strength: float = trust(
        0.5, "c_S^Hill", "Most trust that expression can add; 0 is the linear model.", "paper", 11)
    hill_coefficient: float = trust(4.0, "n", "Steepness of the critical mass.", "paper", 6, low=TINY)
    hill_threshold: float = trust(
        0.4, "K", "Share expressing that gives half the effect: the critical mass.", "paper", 6,
        slider=(0, 1))
    trust_noise: float = trust(0.03, "σ_S", "Random change in trust.", "paper", 11, high=10, slider=(0, 0.2))

    tie_decay: float = ties(0.9, "a_W", "Share of a pair's trust that outlasts a step.", "paper", 15, below=1)
    tie_baseline: float = ties(
        0.0, "b_W", "Trust that a pair gains regardless.", "paper", 15, low=-LARGE, slider=(-0.3, 0.3))
    synchrony_gain: float = ties(0.4, "c_W", "Effect of acting alike on a pair's trust.", "paper", 15)
    tie_noise: float = ties(0.1, "σ_W", "Random change in a pair's trust.", "paper", 15, low=TINY)

    initial_empowerment: float = empowerment(
        0.322, "u_0", "Empowerment at the start.", "calibrated", low=-LARGE, live=False)
    empowerment_decay: float = empowerment(
        0.409, "α_U", "Share of empowerment that outlasts a step.", "calibrated", 12, below=1)
    self_expression_gain: float = empowerment(
        0.306, "η_self", "Empowerment from expressing oneself.", "calibrated", 12)
    vicarious_gain: float = empowerment(
        0.0157, "η_other", "Empowerment from neighbours' expression.", "calibrated", 12)
    cooperative_gain: float = empowerment(
        0.49, "γ_coop", "How much more the empowered gain from neighbours.", "calibrated", 12)
    trust_coupling: float = empowerment(
        0.6, "κ", "How much trust amplifies the gain from neighbours.", "paper", 12, slider=(0, 1.5))
    empowerment_noise: float = empowerment(
        0.00889, "σ_U", "Random change in empowerment.", "calibrated", 12, slider=(0, 0.2))

    max_stamina: float = stamina(1.0, "H_max", "Stamina when fully rested.", "chosen", 14)
    rest_recovery: float = stamina(0.0205, "H_rec", "Stamina regained by resting.", "calibrated", 14)
    chat_cost: float = stamina(0.005, "c_chat", "Stamina spent on chatting.", "calibrated", 14)
    express_cost: float = stamina(0.0738, "c_exp", "Stamina spent on expressing alone.", "calibrated", 14)
    cooperative_discount: float = stamina(
        0.725, "c_H^Hill", "Most of that cost that expressing together saves.", "calibrated", 14, high=1)
    stamina_hill_coefficient: float = stamina(4.0, "n_H", "Steepness of that saving.", "chosen", 14, low=TINY)
    stamina_hill_threshold: float = stamina(
        0.358, "K_H", "Share of neighbours expressing that gives half the saving.", "calibrated", 14,
        slider=(0, 1))

    rest_variance: float = sensing(
        0.0205, "R_rest", "Variance of what a resting agent observes.", "calibrated", 20, low=TINY)
    chat_variance: float = sensing(
        0.00764, "R_chat", "Variance of what a chatting agent observes.", "calibrated", 20, low=TINY)
    express_variance: float = sensing(
        0.00587, "R_express", "Variance of what an expressing agent observes.", "calibrated", 20, low=TINY)

    preferred_trust: float = wants(
        2.71, "μ_S", "Collective trust that is wanted.", "calibrated", 18, low=-LARGE)
    preferred_empowerment: float = wants(
        0.266, "μ_U", "Empowerment that is wanted at the start.", "calibrated", 18, low=-LARGE, live=False)
    preferred_stamina: float = wants(0.997, "μ_H", "Stamina that is wanted.", "calibrated", 18)
    preferred_tie_trust: float = wants(0.5, "μ_W", "Trust wanted with neighbours.", "paper", 51, low=-LARGE)
    trust_weight: float = wants(1.26, "w_S", "How much collective trust matters.", "calibrated", 41)
    empowerment_weight: float = wants(8.53, "w_U", "How much empowerment matters.", "calibrated", 44)
    stamina_weight: float = wants(100.0, "w_H", "How much stamina matters.", "calibrated", 46)
    tie_weight: float = wants(0.5, "w_W", "How much trust with neighbours matters.", "paper", 51)

    gating: Literal["double", "single", "none"] = Group("Preference learning")(
        "double", "", "Gates on learning: trust and mastery, trust alone, or neither.", "paper", 29)
    min_precision: float = learning(0.01, "Π_min", "Precision of learning at low trust.", "paper", 28)
    max_precision: float = learning(0.5, "Π_max", "Precision of learning at high trust.", "paper", 28)
    precision_sharpness: float = learning(
        4.0, "λ", "How sharply trust opens the gate.", "paper", 28, slider=(0, 16))
    trust_threshold: float = learning(
        0.5, "θ_S", "Trust that opens the gate halfway.", "paper", 28, low=-LARGE)
    preference_noise: float = learning(0.005, "σ_μ", "Random drift of the preference.", "paper", 26)
    preference_variance: float = learning(0.1, "v_μ", "Uncertainty about the preference.", "paper", 30)
    mastery_sharpness: float = learning(5.0, "λ_z", "How sharply an overshoot counts.", "paper", 31)
    mastery_gap: float = learning(0.3, "θ_gap", "Overshoot that counts half as mastery.", "paper", 31)

    action_precision: float = planning(
        4.28, "β", "How surely the best action is taken; 0 is at random.", "calibrated", 57, slider=(0, 10))
    horizon: int = planning(
        5, "N_horizon", "Steps that an agent looks ahead.", "calibrated", 55, low=1, high=50, slider=(1, 10))
    complete_model: bool = planning(
        False, "", "Whether agents foresee that trust amplifies empowerment.", "paper", 35)
    express_tie_information: float = planning(
        0.0, "", "Share of Chat's information about ties that Express also earns.", "paper", 54, high=1)
# fmt: on

    @pydantic.computed_field  # type: ignore[prop-decorator]
    @property
    def trust_gate(self) -> bool:
        return self.gating != "none"

    @pydantic.computed_field  # type: ignore[prop-decorator]
    @property
    def mastery_gate(self) -> bool:
        return self.gating == "double"
