"""How things change from one step to the next, before noise.

The world applies these equations to the truth. An agent applies the same ones to its beliefs.
"""

from itinerant.agents.elementary import clip, equation, log, sigmoid
from itinerant.agents.workshop.parameters import WorkshopParameters

REST, CHAT, EXPRESS = 0, 1, 2
ACTION_NAMES = ("Rest", "Chat", "Express")


@equation
def hill(x: float, threshold: float, steepness: float) -> float:
    """Share of the cooperative effect reached at participation `x` (eq 6)."""
    if x <= 0.0:
        return 0.0
    # Equal to x^n / (x^n + K^n), which a steep n would turn into 0/0.
    return sigmoid(steepness * (log(x) - log(threshold)))


@equation
def trust_gain(expression_rate: float, chat_rate: float, p: WorkshopParameters) -> float:
    """What a step adds to collective trust, which jumps once a critical mass expresses (eqs 11 and 16)."""
    cooperation = hill(expression_rate, p.hill_threshold, p.hill_coefficient)
    return p.trust_baseline + p.hill_strength * cooperation + p.chat_trust_gain * chat_rate


@equation
def next_trust(trust: float, gain: float, p: WorkshopParameters) -> float:
    """Collective trust fades unless it is renewed (eqs 11, 16, 21 and 33)."""
    return p.trust_decay * trust + gain


@equation
def next_variance(variance: float, decay: float, noise: float) -> float:
    """Uncertainty about something that decays and is jostled by noise (eqs 22 and 34)."""
    return decay * decay * variance + noise * noise


@equation
def next_empowerment(
    empowerment: float, action: int, others: float, amplifier: float, p: WorkshopParameters
) -> float:
    """Empowerment grows with one's own expression and with that of `others` (eqs 12 and 35).

    `amplifier` is σ(trust) in the world. An agent with the incomplete model takes it to be 0.
    """
    own = p.self_expression_gain if action == EXPRESS else 0.0
    vicarious = p.vicarious_gain * others * (1.0 + p.cooperative_gain * sigmoid(empowerment))
    return p.empowerment_decay * empowerment + own + vicarious + p.trust_coupling * amplifier * others


@equation
def stamina_change(action: int, others: float, p: WorkshopParameters) -> float:
    """Rest restores, chat costs little, and expression costs less when `others` join (eqs 14 and 36)."""
    if action == REST:
        return p.rest_recovery
    if action == CHAT:
        return -p.chat_cost
    company = hill(others, p.stamina_hill_threshold, p.stamina_hill_coefficient)
    return -p.express_cost * (1.0 - p.cooperative_discount * company)


@equation
def next_stamina(stamina: float, change: float, p: WorkshopParameters) -> float:
    """Stamina stays between empty and full (eqs 14 and 36)."""
    return clip(stamina + change, 0.0, p.max_stamina)


@equation
def synchrony(one: int, other: int) -> float:
    """What two neighbours' actions do to the trust between them: φ in eq 15 (Table 2)."""
    if one == other:
        return 1.0 if one == EXPRESS else 0.5 if one == CHAT else -0.5
    return -1.0 if max(one, other) == EXPRESS else -0.5


@equation
def next_tie_trust(tie_trust: float, in_step: float, amplifier: float, p: WorkshopParameters) -> float:
    """A pair's trust follows their synchrony `in_step`, scaled by `amplifier` = σ(trust) (eq 15)."""
    return p.tie_decay * tie_trust + p.tie_baseline + p.synchrony_gain * in_step * amplifier
