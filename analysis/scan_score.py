"""The five-indicator score of the workshop paper's scan. It only names the last two; they are chosen here."""

from numpy import asarray
from numpy.typing import ArrayLike

BETWEEN_RUINS = (0.1, 0.5)  # its section 5.4 calls 23% healthy, 4% too few and 56% excessive
LEAST_VARIABILITY = 0.1


def scan_score(indicators_passed: int, share_between_ruins: float, expression_rate: ArrayLike) -> int:
    """The primary indicators passed, plus one each if the share of steps between ruins is from 10% to 50%,
    and if the sd of the expression rate is above 0.1."""
    in_transit = BETWEEN_RUINS[0] <= share_between_ruins <= BETWEEN_RUINS[1]
    return indicators_passed + int(in_transit) + int(asarray(expression_rate).std() > LEAST_VARIABILITY)
