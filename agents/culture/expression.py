"""How an agent feels about its belief, and what it then says.

A belief or remark is one number: support for the new idea, from 0 (the old idea) to 1.
"""

from itinerant.agents.base import Agent, Noise
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.elementary import clip, equation, log, logit, sigmoid

NEUTRAL = 0.5  # the valence that stands in when valence is cut off from precision
FOR_NEW, FOR_OLD = -1, -2  # what each random draw is for


@equation
def hedged(probability: float) -> float:
    """Short of certainty, so that its logarithm is finite."""
    return clip(probability, 1e-12, 1.0 - 1e-12)


@equation
def confidence(valence: float, p: CultureParameters) -> float:
    """Precision γ: a content agent acts on its beliefs more firmly (eqs 7 and 8).

    eq 7, 8: γ = 1 / (β⁺ s + β⁻ (1 − s))
    s is the chance of feeling good.
    """
    return 1.0 / (p.positive_rate * valence + p.negative_rate * (1.0 - valence))


@equation
def meaning(belief: float, precision: float, habit_odds: float, p: CultureParameters) -> float:
    """What one means to say, as log-odds: one's belief, sharpened by precision and bent by habit (eq 9).

    eq 9: w = γ logit(x) + γ_E,expr ln(E_new / E_old)
    x is belief in the new idea, and E how often one has voiced each idea. The paper prints −γ.
    """
    conviction = p.belief_sign * precision * logit(hedged(belief))
    return clip(conviction + p.expression_habit_precision * log(habit_odds), -p.log_odds_cap, p.log_odds_cap)


@equation
def wording(meant: float, noise: Noise, listener: Agent, p: CultureParameters) -> float:
    """What comes out, as log-odds: a Dirichlet draw around what was `meant` (eq 10).

    eq 10: o ∼ Beta(c σ(w), c σ(−w))
    w is what was meant, o what is said, and c is `expression_concentration`.
    """
    for_new = noise.log_gamma(p.expression_concentration * sigmoid(meant), FOR_NEW, listener)
    for_old = noise.log_gamma(p.expression_concentration * sigmoid(-meant), FOR_OLD, listener)
    return clip(for_new - for_old, -p.log_odds_cap, p.log_odds_cap)
