"""The verdicts, and what `classify` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

VERDICTS = {
    "one_regime": "noise about one state",
    "periodic": "a cycle, or several at once",
    "noise_driven_switching": "separate regimes, with switches set off by chance",
    "chaos": "deterministic chaos, without long stays in separate regimes",
    "chaotic_itinerancy": "deterministic chaos that itself moves between long-lived regimes",
    "undecided": "the evidence does not settle it",
}
PLAIN_WORDS = {
    "one_regime": "It goes up and down at random about one usual level.",
    "periodic": "It goes round the same cycle again and again.",
    "noise_driven_switching": "It stays in one state for a while, until chance tips it into another.",
    "chaos": "It follows a fixed rule, yet tiny differences grow until nobody can foresee it.",
    "chaotic_itinerancy": "It settles into a pattern, leaves it of its own accord, and settles into another.",
    "undecided": "This record cannot show what kind of process made it.",
}

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Classification:
    """What `classify` found.

    Attributes:
        verdict: One of `VERDICTS`.
        evidence: The reasons, as sentences.
        rows_needed: The least length worth trying, if more rows would help.
    """

    verdict: str
    evidence: tuple[str, ...]
    rows_needed: int | None = None

    @property
    def plain_words(self) -> str:
        """The verdict for a reader who knows none of the terms."""
        return PLAIN_WORDS[self.verdict]


def too_short(reason: str, rows_needed: float, evidence: Sequence[str] = ()) -> Classification:
    return Classification("undecided", (*evidence, reason), int(np.ceil(rows_needed)))


def stack(columns: Columns) -> np.ndarray:
    return np.column_stack(list(columns.values()))


def listed(names: Iterable[str]) -> str:
    names = sorted(set(names))
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
