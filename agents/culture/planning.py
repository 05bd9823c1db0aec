"""Expected free energy: how bad a visit looks."""

from typing import NamedTuple

from itinerant.agents.culture.expression import hedged
from itinerant.agents.elementary import equation, log

STRANGERS_VIEW = 0.5  # with no memory of someone, either idea is as likely


class FreeEnergy(NamedTuple):
    """The terms of eq 12. Risk counts against a visit, novelty for it."""

    risk: float
    novelty: float


@equation
def preferred_remark(belief: float, old_bias: float, new_bias: float) -> float:
    """Confirmation bias: whichever idea one holds, one would like to hear it (eq 15).

    eq 15: c = A_new x + (1 − A_old) (1 − x)
    x is belief in the new idea, c the remark preferred, and A the wish to hear an idea that one holds.
    """
    return hedged(new_bias * belief + (1.0 - old_bias) * (1.0 - belief))


@equation
def divergence(expected: float, preferred: float) -> float:
    """Risk: the Kullback-Leibler divergence of the expected remark from the preferred one (eq 12).

    eq 12: risk = q ln(q / c) + (1 − q) ln((1 − q) / (1 − c))
    q is the support for the new idea that one expects to hear, and c what one would like to.
    """
    return expected * log(expected / preferred) + (1.0 - expected) * log((1.0 - expected) / (1.0 - preferred))
