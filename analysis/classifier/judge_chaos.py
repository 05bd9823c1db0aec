"""Tell plain chaos from itinerancy, and both from a chaotic system that is switched from outside."""

import numpy as np

from itinerant.analysis.classifier.determinism import Forecast, is_shaken
from itinerant.analysis.classifier.findings import Classification, listed, too_short
from itinerant.analysis.classifier.regimes import (
    MIN_SWITCHES,
    Regimes,
    deepest_valley,
    jolt,
    partner_regimes,
    slow_regimes,
    smooth,
    swing_time,
)
from itinerant.analysis.classifier.rhythm import memory
from itinerant.analysis.classifier.roughness import is_rough, resolution, wraps
from itinerant.analysis.classifier.switching import MIN_IRREGULARITY

MAX_MIXING = 5  # in units of the chaos's own time scale, as is the next
MIN_STAY = 10
MAX_VALLEY = 0.25
MAX_SMOOTH_JOLT, MIN_KICK = 10, 20


def judge_chaos(
    table: np.ndarray, state: Forecast, best: Forecast, noisy: list[str], uneven: bool
) -> Classification:
    """`state` is the forecast of all of `table`, and `best` the one that shows its rule most clearly."""
    evidence = describe_rule(best, noisy)
    regimes, relaxation = slow_regimes(state.states)
    # With more than two regimes, what looks like a swing within one may be a switch, hence the bound.
    swing = min(swing_time(table, regimes), max(5 * best.doubling_time, 1))
    pace = max(swing, best.doubling_time if best.chaotic else 0)
    partners = partner_regimes(table, swing)
    if partners and partners[1] < MAX_VALLEY:
        evidence.append("Its variables move together in groups, which last and then form anew.")
        return judge_switches(table, state, partners[0], swing, swing, uneven, evidence)
    evidence.append(
        f"Its slowest-mixing regions mix in {relaxation:.0f} rows, {relaxation / pace:.1f} times the "
        "time scale of its fast motion."
    )
    valley = deepest_valley(smooth(regimes.signal, int(4 * swing) + 1))
    apart = valley is not None and valley[1] < MAX_VALLEY
    lasts = regimes.shorter_stay > MAX_MIXING * pace and relaxation > 3 * pace
    if relaxation < MAX_MIXING * pace and not (lasts and jolt(state.states, regimes, swing) > MIN_KICK):
        # Noise and rounding make the chaos seem slower than it is.
        blurred = apart and regimes.shorter_stay > MIN_STAY * swing and relaxation > MAX_MIXING * swing
        noise = best.median_errors[0]
        blurred = (blurred and noise > 0.05) or (relaxation > 2.5 * pace and noise > 0.12)
        if (partners and partners[1] < 0.7) or blurred or any(dwells(column, swing) for column in table.T):
            return Classification("undecided", (*evidence, "But there are hints of long-lived regimes."))
        return Classification("chaos", (*evidence, "So it has no long-lived regimes."))
    # Cells blur a drift: it seems little slower than the chaos, yet lasts far longer than they say.
    drifts = memory(regimes.signal) / relaxation > 0.35 * relaxation / min(pace, 2 * swing)
    if not apart or drifts:
        return Classification(
            "undecided", (*evidence, "But the regions shade into each other, as with a slow drift.")
        )
    # One kick can take a system from one region to another, and heavy noise would hide it.
    blurred = uneven or state.median_errors[0] > 0.1
    return judge_switches(table, state, regimes, swing, pace, blurred, evidence)


def dwells(column: np.ndarray, swing: float) -> bool:
    """Whether the column's level has lasting regimes, which cells can miss on a coarse scale."""
    window = int(8 * swing) + 1
    found = deepest_valley(smooth(column, window))
    return found is not None and found[1] < MAX_VALLEY and found[0].shorter_stay > 3 * window


def describe_rule(best: Forecast, noisy: list[str]) -> list[str]:
    evidence = [
        f"Similar past states forecast the series with {best.ratio:.1%} of a linear model's error, so it "
        "follows a nonlinear rule."
    ]
    if best.chaotic:
        evidence.append(
            f"That error doubles in {best.doubling_time:.1f} rows, and grows from "
            f"{best.rising_errors[0]:.2g} to {best.rising_errors[-1]:.2g} standard deviations: "
            "small differences blow up."
        )
    if noisy:
        evidence.append(f"No such rule shows in {listed(noisy)}, which the verdict does not cover.")
    return evidence


def judge_switches(
    table: np.ndarray,
    state: Forecast,
    regimes: Regimes,
    swing: float,
    pace: float,
    blurred: bool,
    evidence: list[str],
) -> Classification:
    """What moves a chaotic series between its regimes?"""
    count = len(regimes.switches)
    if count < MIN_SWITCHES or memory(regimes.signal) > len(table) / MIN_SWITCHES:
        reason = "It moves between its regimes too seldom to show what moves it."
        return too_short(reason, len(table) * max(2, 2 * MIN_SWITCHES / max(count, 1)), evidence)
    found = (
        f"It switches between regimes {count:,} times, with a mean stay of {regimes.stays.mean():.0f} rows."
    )
    bare, shaken = jolt(state.states, regimes, swing), is_shaken(table, state)
    # States that only look alike part too, so a kick must exceed what measurement hides, at most switches.
    hidden = max(state.median_errors[0], *map(resolution, table.T))
    kick = bare if shaken and hidden < 0.02 else jolt(state.states, regimes, swing, hidden, 0.25)
    rough = blurred or any(map(is_rough, table.T))
    if regimes.irregularity < MIN_IRREGULARITY:
        verdict, reason = "undecided", "But the stays are regular, as if a clock set them."
    elif kick > MIN_KICK and not rough and not any(map(wraps, table.T)):
        verdict = "noise_driven_switching"
        reason = f"At a switch it parts from similar states {kick:,.0f}-fold in one row: a kick from outside."
    elif regimes.shorter_stay < MIN_STAY * pace:
        verdict, reason = "undecided", "But the stays are too short to count as regimes."
    elif bare < MAX_SMOOTH_JOLT and not shaken and not rough:
        verdict = "chaotic_itinerancy"
        reason = (
            "The stays are irregular, and the switches follow the same smooth rule as the rest, with no kick."
        )
    else:
        verdict, reason = (
            "undecided",
            "Noise or rough measurement hides whether that rule or chance sets them off.",
        )
    return Classification(verdict, (*evidence, found, reason))
