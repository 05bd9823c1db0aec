"""Expected free energy: how bad an action looks, if it is kept up for the whole horizon."""

from typing import TYPE_CHECKING, NamedTuple

from itinerant.agents.elementary import clip, equation, log, power, sigmoid, square
from itinerant.agents.workshop.dynamics import (
    CHAT,
    EXPRESS,
    REST,
    next_empowerment,
    next_stamina,
    next_tie_trust,
    next_trust,
    next_variance,
    stamina_change,
    synchrony,
    trust_gain,
)
from itinerant.agents.workshop.parameters import WorkshopParameters
from itinerant.agents.workshop.perception import observation_variance

if TYPE_CHECKING:
    from itinerant.agents.workshop.agent import WorkshopAgent


class FreeEnergy(NamedTuple):
    """The terms of eq 55, each summed over the horizon. Risks count against an action, information for it."""

    trust_risk: float  # eq 41
    empowerment_risk: float  # eq 44
    stamina_risk: float  # eq 46
    tie_risk: float  # eq 51
    trust_information: float  # eq 53
    tie_information: float  # eq 54


@equation
def narrowing(variance: float, noise: float) -> float:
    """The factor by which an observation with variance `noise` would narrow a belief (eq 56)."""
    return 1.0 + variance * (1.0 / noise)


@equation
def information_gain(narrowed: float) -> float:
    """What is learnt, in nats, as a belief is `narrowed` by one factor after another (eqs 52-54).

    eq 52-54: I = ½ ln(1 + v / R)
    eq 56: v ← v exp(−2 I)
    v is the belief's variance, and R that of an observation. Of ties, only a chat tells anything.
    """
    return 0.5 * log(narrowed)


@equation
def foresee_trust(agent: "WorkshopAgent", action: int) -> tuple[float, float]:
    """Risk that collective trust misses the preference, and information about it (eqs 32-34, 41, 53, 56).

    eq 18, 41: Risk_S = w_S Σ ((m − μ_S)^2 + v)
    m and v are the mean and variance of the trust foreseen. The sum is over the horizon.
    """
    p = agent.p
    mean, variance, noise = agent.trust_mean, agent.trust_variance, observation_variance(action, p)
    gain, risk, narrowed = expected_trust_gain(action, p), 0.0, 1.0
    for _ in range(p.horizon):
        factor = narrowing(variance, noise)
        mean = next_trust(mean, gain, p)
        variance = next_variance(variance, p.trust_decay, p.trust_noise)
        risk += p.trust_weight * (square(mean - p.preferred_trust) + variance)
        variance, narrowed = variance / factor, narrowed * factor
    return risk, information_gain(narrowed)


@equation
def foresee_empowerment(agent: "WorkshopAgent", action: int) -> float:
    """Risk that empowerment misses the preference (eqs 35, 43 and 44).

    eq 18, 44: Risk_u = w_U Σ (u − μ_U)^2
    u is the empowerment foreseen. The sum is over the horizon.
    """
    p = agent.p
    empowerment, trust, others = agent.empowerment, agent.trust_mean, expected_expression(agent)
    preferred, risk, amplifier = agent.preferred_empowerment, 0.0, 0.0
    for _ in range(p.horizon):
        if p.complete_model:
            amplifier, trust = sigmoid(trust), next_trust(trust, expected_trust_gain(action, p), p)
        empowerment = next_empowerment(empowerment, action, others, amplifier, p)
        risk += p.empowerment_weight * square(empowerment - preferred)
    return risk


@equation
def foresee_stamina(agent: "WorkshopAgent", action: int) -> float:
    """Risk that stamina misses the preference (eqs 36, 45 and 46).

    eq 18, 46: Risk_H = w_H Σ (H − μ_H)^2
    H is the stamina foreseen. The sum is over the horizon.
    """
    p = agent.p
    stamina, change = agent.stamina, stamina_change(action, expected_expression(agent), p)
    risk = 0.0
    for _ in range(p.horizon):
        stamina = next_stamina(stamina, change, p)
        risk += p.stamina_weight * square(stamina - p.preferred_stamina)
    return risk


@equation
def foresee_ties(agent: "WorkshopAgent", action: int) -> tuple[float, float]:
    """Risk that trust with neighbours misses the preference, and information about it (eqs 51, 54, 56).

    eq 51: Risk_W = w_W Σ ((W − μ_W)^2 + v / k)
    W and v are the mean trust foreseen with k neighbours, and its variance. The sum is over the horizon.
    """
    p, n_ties = agent.p, len(agent.ties)
    if n_ties == 0:
        return 0.0, 0.0
    mean, variance, trust = agent.mean_tie_trust, agent.mean_tie_variance, agent.trust_mean
    in_step, per_tie = expected_synchrony(agent, action, n_ties), 1.0 / n_ties
    attention = 1.0 if action == CHAT else p.express_tie_information if action == EXPRESS else 0.0
    gain, risk, narrowed = expected_trust_gain(action, p), 0.0, 1.0
    for _ in range(p.horizon):
        mean, trust = next_tie_trust(mean, in_step, sigmoid(trust), p), next_trust(trust, gain, p)
        variance = next_variance(variance, p.tie_decay, p.tie_noise)
        risk += p.tie_weight * (square(mean - p.preferred_tie_trust) + variance * per_tie)
        if attention > 0.0:
            factor = power(narrowing(variance, square(p.tie_noise)), attention)
            variance, narrowed = variance / factor, narrowed * factor
    return risk, information_gain(narrowed)


@equation
def expected_trust_gain(action: int, p: WorkshopParameters) -> float:
    """An agent imagines that the whole group expresses exactly when it does (eq 33)."""
    return trust_gain(1.0 if action == EXPRESS else 0.0, 0.0, p)


@equation
def expected_expression(agent: "WorkshopAgent") -> float:
    """The share of others expected to express, which follows believed trust (eq 17).

    eq 17: e = clip(m, 0, 1)
    m is believed trust.
    """
    return clip(agent.trust_mean, 0.0, 1.0)


@equation
def expected_synchrony(agent: "WorkshopAgent", action: int, n_ties: int) -> float:
    """Mean synchrony with the neighbours, if they repeat their last actions (Table 2)."""
    chatting, expressing = agent.neighbours_chatting, agent.neighbours_expressing
    resting = n_ties - chatting - expressing
    total = resting * synchrony(action, REST) + chatting * synchrony(action, CHAT)
    return (total + expressing * synchrony(action, EXPRESS)) / n_ties
