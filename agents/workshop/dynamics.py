"""How things change from one step to the next, before noise.

The world applies these equations to the truth. An agent applies the same ones to its beliefs.
"""

from itinerant.agents.elementary import clip, equation, log, sigmoid
from itinerant.agents.workshop.parameters import WorkshopParameters

REST, CHAT, EXPRESS = 0, 1, 2
ACTION_NAMES = ("Rest", "Chat", "Express")


@equation
def hill(x: float, threshold: float, steepness: float) -> float:
    """Share of the cooperative effect reached at participation `x` (eq 6).

    eq 6: Hill(x) = x^n / (x^n + K^n)
    """
    if x <= 0.0:
        return 0.0
    # Equal to x^n / (x^n + K^n), which a steep n would turn into 0/0.
    return sigmoid(steepness * (log(x) - log(threshold)))


@equation
def trust_gain(expression_rate: float, chat_rate: float, p: WorkshopParameters) -> float:
    """What a step adds to collective trust, which jumps once a critical mass expresses (eqs 11 and 16).

    eq 11, 16: gain = b_S + c_S^Hill Hill(e) + c_S^chat c
    e and c are the shares of agents who express and who chat.
    """
    cooperation = hill(expression_rate, p.hill_threshold, p.hill_coefficient)
    return p.trust_baseline + p.hill_strength * cooperation + p.chat_trust_gain * chat_rate


@equation
def next_trust(trust: float, gain: float, p: WorkshopParameters) -> float:
    """Collective trust fades unless it is renewed (eqs 11, 16, 21 and 33).

    eq 11, 16: S ← a_S S + gain
    S is collective trust.
    """
    return p.trust_decay * trust + gain


@equation
def next_variance(variance: float, decay: float, noise: float) -> float:
    """Uncertainty about something that decays and is jostled by noise (eqs 22 and 34).

    eq 22, 34: v ← a_S^2 v + σ_S^2
    v is the variance of the belief about trust. Ties have their own decay and noise.
    """
    return decay * decay * variance + noise * noise


@equation
def next_empowerment(
    empowerment: float, action: int, others: float, amplifier: float, p: WorkshopParameters
) -> float:
    """Empowerment grows with one's own expression and with that of `others` (eqs 12 and 35).

    eq 12, 35: u ← α_U u + η_self [Express]
        + η_other e (1 + γ_coop σ(u)) + κ σ(S) e
    u is empowerment, e the share of neighbours expressing, and [Express] is 1 if one expresses, or else 0.
    `amplifier` is σ(trust) in the world. An agent with the incomplete model takes it to be 0.
    """
    own = p.self_expression_gain if action == EXPRESS else 0.0
    vicarious = p.vicarious_gain * others * (1.0 + p.cooperative_gain * sigmoid(empowerment))
    return p.empowerment_decay * empowerment + own + vicarious + p.trust_coupling * amplifier * others


@equation
def stamina_change(action: int, others: float, p: WorkshopParameters) -> float:
    """Rest restores, chat costs little, and expression costs less when `others` join (eqs 14 and 36).

    eq 14, 36: Rest: change = H_rec
    eq 14, 36: Chat: change = −c_chat
    eq 14, 36: Express: change = −c_exp (1 − c_H^Hill Hill(e))
    e is the share of neighbours expressing. This Hill has its own K_H and n_H.
    """
    if action == REST:
        return p.rest_recovery
    if action == CHAT:
        return -p.chat_cost
    company = hill(others, p.stamina_hill_threshold, p.stamina_hill_coefficient)
    return -p.express_cost * (1.0 - p.cooperative_discount * company)


@equation
def next_stamina(stamina: float, change: float, p: WorkshopParameters) -> float:
    """Stamina stays between empty and full (eqs 14 and 36).

    eq 14, 36: H ← clip(H + change, 0, H_max)
    H is stamina.
    """
    return clip(stamina + change, 0.0, p.max_stamina)


@equation
def synchrony(one: int, other: int) -> float:
    """What two neighbours' actions do to the trust between them: φ in eq 15 (Table 2)."""
    if one == other:
        return 1.0 if one == EXPRESS else 0.5 if one == CHAT else -0.5
    return -1.0 if max(one, other) == EXPRESS else -0.5


@equation
def next_tie_trust(tie_trust: float, in_step: float, amplifier: float, p: WorkshopParameters) -> float:
    """A pair's trust follows their synchrony `in_step`, scaled by `amplifier` = σ(trust) (eq 15).

    eq 15: W ← a_W W + b_W + c_W φ σ(S)
    W is the pair's trust and S the group's. φ is 1 if both express, ½ if both chat, and else below 0.
    """
    return p.tie_decay * tie_trust + p.tie_baseline + p.synchrony_gain * in_step * amplifier
