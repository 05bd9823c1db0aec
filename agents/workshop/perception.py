"""How evidence changes a belief, and how experience changes a preference."""

from math import sqrt

from itinerant.agents.elementary import equation, sigmoid
from itinerant.agents.workshop.dynamics import CHAT, REST
from itinerant.agents.workshop.parameters import WorkshopParameters


@equation
def observation_variance(action: int, p: WorkshopParameters) -> float:
    """The more engaged the action, the more clearly one sees the others (eq 20).

    eq 20: R(a) ∈ {R_rest, R_chat, R_express}
    R is the variance of what one observes after action a.
    """
    return p.rest_variance if action == REST else p.chat_variance if action == CHAT else p.express_variance


@equation
def jaakkola_update(mean: float, variance: float, warm: bool) -> tuple[float, float]:
    """A Gaussian belief about a tie after a yes-or-no cue, by Jaakkola and Jordan's bound (section 4.3)."""
    touching_point = sqrt(variance + mean * mean)
    precision_gained = (sigmoid(touching_point) - 0.5) / touching_point  # tanh(ξ/2) / 2ξ
    kept = 1.0 / (1.0 + variance * precision_gained)
    return kept * (mean + variance * (0.5 if warm else -0.5)), kept * variance


@equation
def learning_gain(trust: float, p: WorkshopParameters) -> float:
    """An experience counts for more in a group that one trusts (eqs 28 and 30).

    eq 28: Π = Π_min + (Π_max − Π_min) σ(λ (m − θ_S))
    eq 30: gain = (v_μ Π) / (v_μ Π + 1)
    m is believed trust, and Π the precision, or weight, of the experience.
    """
    openness = sigmoid(p.precision_sharpness * (trust - p.trust_threshold)) if p.trust_gate else 1.0
    precision = p.min_precision + (p.max_precision - p.min_precision) * openness
    return p.preference_variance * precision / (p.preference_variance * precision + 1.0)


@equation
def mastery(overshoot: float, p: WorkshopParameters) -> float:
    """How far exceeding one's preference counts as a breakthrough. Falling short never does (eq 31).

    eq 31: mastery = σ(λ_z (u − μ_U − θ_gap))
    u is the empowerment felt, and μ_U that wanted.
    """
    if overshoot < 0.0:
        return 0.0
    return sigmoid(p.mastery_sharpness * (overshoot - p.mastery_gap)) if p.mastery_gate else 1.0
