"""How much each term adds to the risk, or to the information gain, in an expected free energy."""

from collections.abc import Iterable, Mapping
from math import nan


def free_energy_shares(choices: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Each term's share of all terms of its kind, summed over `choices`. The kind is a name's last word."""
    totals: dict[str, float] = {}
    for terms in choices:
        for name, value in terms.items():
            totals[name] = totals.get(name, 0.0) + abs(value)
    kinds = {name: name.rpartition("_")[2] for name in totals}
    return {
        name: total / (sum(totals[other] for other in totals if kinds[other] == kinds[name]) or nan)
        for name, total in totals.items()
    }
