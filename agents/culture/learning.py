"""How a day's conversations change a belief, and the feelings attached to each idea."""

from itinerant.agents.culture.expression import hedged
from itinerant.agents.culture.parameters import CultureParameters
from itinerant.agents.elementary import equation, log, logit, sigmoid

LEAST_COUNT = 1e-6  # only eq 17 as printed gets this low


@equation
def persuaded(belief: float, evidence: float) -> float:
    """Bayes' rule: the day's evidence adds to the belief's log-odds (eq 5).

    eq 5: logit(x) ← logit(x) + evidence
    x is belief in the new idea.
    """
    return sigmoid(logit(hedged(belief)) + evidence)


@equation
def softened(belief: float, volatility: float) -> float:
    """Overnight the idea held may flip, so certainty never lasts (eq 2).

    eq 2: x ← ε + (1 − 2 ε) x
    x is belief in the new idea, and ε the chance of a flip.
    """
    return volatility + (1.0 - 2.0 * volatility) * belief


@equation
def counted(count: float, feeling: float, support: float, p: CultureParameters) -> float:
    """A count of how often a feeling went with support for an idea, after one more remark (eqs 16, 17).

    eq 16, 17: α ← α + η · feeling · support
    α is the count.
    """
    weight = log(hedged(feeling)) if p.counts_logarithms else feeling
    return max(count + p.learning_rate * weight * support, LEAST_COUNT)
