"""Transfer entropy (Schreiber 2000): what one series' present says about another's next value."""

import numpy as np
from numpy.typing import ArrayLike


def transfer_entropy(source: ArrayLike, target: ArrayLike, history: int = 1) -> float:
    """I(target's next value; source | target's last `history` values), in bits, from plain counts.

    Each distinct value is one symbol, so bin a continuous series first. The estimate is biased upward in
    short series: `transfer_entropy_p_value` tells it from chance.
    """
    causes, pasts, outcomes = _symbols(source, target, history)
    return float(_information(causes[None], pasts, outcomes)[0])


def transfer_entropy_p_value(
    source: ArrayLike, target: ArrayLike, history: int = 1, surrogates: int = 199
) -> float:
    """The share of surrogates, the series itself among them, whose transfer entropy is as high as its own.

    A surrogate is the source rotated in time, which keeps its own rhythm and breaks its tie to the target.
    """
    if surrogates < 1:
        raise ValueError(f"surrogates must be at least 1, not {surrogates}.")
    causes, pasts, outcomes = _symbols(source, target, history)
    length = len(causes)
    shifts = np.linspace(0, length, min(surrogates + 1, length), endpoint=False).astype(int)
    values = np.concatenate(
        [
            _information(causes[np.arange(length) - some[:, None]], pasts, outcomes)
            for some in np.array_split(shifts, min(len(shifts), 1 + len(shifts) * length // 10**6))
        ]
    )
    return float(np.mean(values >= values[0] - 1e-12))


def _symbols(source: ArrayLike, target: ArrayLike, history: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each step, codes for the source, the target's past, and that past with what follows it."""
    source, target = np.asarray(source), np.asarray(target)
    if source.ndim != 1 or source.shape != target.shape:
        raise ValueError("Transfer entropy needs two series of the same length.")
    if not 1 <= history < len(target):
        raise ValueError(f"history must be from 1 to {len(target) - 1}, not {history}.")
    values = np.unique(target, return_inverse=True)[1]
    codes = [values[: len(values) - history]]
    for lag in range(1, history + 1):
        longer = codes[-1] * len(values) + values[lag : len(values) - history + lag]
        codes.append(np.unique(longer, return_inverse=True)[1])
    return np.unique(source[history - 1 : -1], return_inverse=True)[1], codes[-2], codes[-1]


def _information(causes: np.ndarray, pasts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """H(next | past) − H(next | past, source), for each row of `causes`."""
    base = causes.max() + 1
    alone = _entropy(outcomes[None]) - _entropy(pasts[None])
    return np.maximum(alone - _entropy(outcomes * base + causes) + _entropy(pasts * base + causes), 0)


def _entropy(codes: np.ndarray) -> np.ndarray:
    """The entropy of each row's codes, in bits."""
    rows, length = codes.shape
    starts = np.flatnonzero(np.diff(np.sort(codes), prepend=-1))
    shares = np.diff(starts, append=codes.size) / length
    return np.bincount(starts // length, -shares * np.log2(shares), rows)
