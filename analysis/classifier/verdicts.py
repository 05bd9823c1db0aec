"""What kind of dynamics made a series? `classify` gives a verdict, with its evidence in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from itinerant.analysis.classifier.determinism import (
    NONLINEAR_RATIO,
    Forecast,
    forecast,
    principal_components,
)
from itinerant.analysis.classifier.regimes import (
    MIN_SWITCHES,
    deepest_valley,
    jolt,
    slow_regimes,
    smooth,
    swing_time,
)
from itinerant.analysis.classifier.rhythm import kurtosis, memory, rhythm, shocks
from itinerant.analysis.classifier.switching import MIN_IRREGULARITY, splits

VERDICTS = {
    "one_regime": "noise about one state",
    "periodic": "a cycle, or several at once",
    "noise_driven_switching": "separate regimes, with switches set off by chance",
    "chaos": "deterministic chaos, without long stays in separate regimes",
    "chaotic_itinerancy": "deterministic chaos that itself moves between long-lived regimes",
    "undecided": "the evidence does not settle it",
}
MIN_ROWS = 2000
MIN_MEMORIES = 50  # a series must be this many times as long as its memory to show that it has one regime
MIN_LINE_SHARE = 0.25
MAX_MIXING = 5  # in units of the chaos's own time scale, as is the next
MIN_STAY = 10
MAX_SMOOTH_JOLT, MIN_KICK = 10, 20

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Classification:
    verdict: str  # one of VERDICTS
    evidence: tuple[str, ...]
    rows_needed: int | None = None  # given if the series is too short to judge


def classify(series: ArrayLike, names: Sequence[str] | None = None) -> Classification:
    """Classify `series`, which has a row for each evenly spaced step and a column for each variable."""
    table = np.asarray(series, dtype=float)
    if table.ndim not in (1, 2) or not np.isfinite(table).all():
        raise ValueError("A series is a table of rows and columns, with a finite number in every cell.")
    if len(table) < MIN_ROWS:
        return too_short(f"{len(table):,} rows are too few to tell chaos from noise.", MIN_ROWS)
    table = table.reshape(len(table), -1)
    names = names or getattr(series, "columns", [f"column {i + 1}" for i in range(table.shape[1])]).copy()
    skipped = transient_length(table)
    columns = canonical_columns(table, skipped, [str(name) for name in names])
    with threadpool_limits(1):  # on matrices this small, threads cost several times what they save
        result = judge(columns) if columns else Classification("one_regime", ("No column changes.",))
    if skipped:
        note = f"The first {skipped:,} rows were left out as a transient: the series never goes back there."
        result = replace(result, evidence=(note, *result.evidence))
    return result


def too_short(reason: str, rows_needed: float, evidence: Sequence[str] = ()) -> Classification:
    rows = int(np.ceil(rows_needed / 500) * 500)
    return Classification("undecided", (*evidence, reason, f"It would take at least {rows:,} rows."), rows)


def transient_length(table: np.ndarray) -> int:
    """How long the start lies outside all that the later part visits, with a margin; 0 if it does not."""
    later = table[len(table) // 3 :]
    margin = 0.05 * np.ptp(later, axis=0) + 1e-9 * np.ptp(table, axis=0)
    outside = np.any((table < later.min(axis=0) - margin) | (table > later.max(axis=0) + margin), axis=1)
    # The longest start of which most rows lie outside.
    excess = np.cumsum(outside - 0.5)
    length = int(np.argmax(excess)) + 1 if excess.max() > 1 else 0
    return min(3 * length, len(table) // 3)


def canonical_columns(table: np.ndarray, skipped: int, names: list[str]) -> Columns:
    """The columns that vary, in a form that does not depend on their order, units or sign."""
    found = []
    for name, column, whole_range in zip(names, table[skipped:].T, np.ptp(table, axis=0), strict=True):
        if np.ptp(column) > max(1e-12 * np.abs(column).max(), 1e-6 * whole_range):
            column = (column - column.mean()) / np.ptp(column)
            column = np.round(column / column.std(), 7)
            if np.round(np.mean(column**3), 6) < 0 or (abs(np.mean(column**3)) < 5e-7 and column[0] < 0):
                column = -column
            found.append((name, column))
    found.sort(key=lambda pair: pair[1][:: len(table) // 100].round(4).tolist())
    repeated = len({name for name, _ in found}) < len(found)
    return {f"{name} ({i + 1})" if repeated else name: column for i, (name, column) in enumerate(found)}


def stack(columns: Columns) -> np.ndarray:
    return np.column_stack(list(columns.values()))


def listed(names: Sequence[str]) -> str:
    return ", ".join(sorted(names)[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def judge(columns: Columns) -> Classification:
    # Each column is tried alone first, so that columns of pure noise cannot hide chaos in the others.
    alone = {name: forecast(column[:, None]) for name, column in columns.items()}
    ruled = {name: columns[name] for name in columns if alone[name].ratio < NONLINEAR_RATIO}
    table = stack(ruled or columns)
    together = forecast(table) if table.shape[1] > 1 else alone[next(iter(ruled or columns))]
    chaotic = [each for each in (together, *alone.values()) if each.chaotic]
    if chaotic:
        return judge_chaos(
            table, together, chaotic[0], [name for name in columns if ruled and name not in ruled]
        )
    best = min((together, *alone.values()), key=lambda each: each.ratio)
    result = judge_noise(columns, best, {name for name in ruled if alone[name].diverges})
    if ruled and result.verdict == "undecided":
        kicked = judge_chaos(table, together, best, [])
        if kicked.verdict == "noise_driven_switching":
            return kicked
    return result


def judge_chaos(table: np.ndarray, state: Forecast, best: Forecast, noisy: list[str]) -> Classification:
    """Tell plain chaos from itinerancy, and both from a chaotic system that is switched from outside."""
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
    regimes, relaxation = slow_regimes(state.states)
    # With more than two regimes, what looks like a swing within one may be a switch, hence the bound.
    swing = min(swing_time(table, regimes), max(5 * best.doubling_time, 1))
    pace = max(swing, best.doubling_time if best.chaotic else 0)
    evidence.append(
        f"Its slowest-mixing regions mix in {relaxation:.0f} rows, {relaxation / pace:.1f} times the "
        "time scale of its fast motion."
    )
    kick = jolt(state.states, regimes, swing)
    kicked = kick > MIN_KICK and regimes.shorter_stay > MAX_MIXING * pace and relaxation > 3 * pace
    if relaxation < MAX_MIXING * pace and not kicked:
        return Classification("chaos", (*evidence, "So it has no long-lived regimes."))

    count, lasting = len(regimes.switches), memory(regimes.signal)
    if count < MIN_SWITCHES or lasting > len(table) / MIN_SWITCHES:
        reason = "It moves between those regions too seldom to show what moves it."
        return too_short(reason, len(table) * max(2, 2 * MIN_SWITCHES / max(count, 1)), evidence)
    evidence.append(
        f"It switches between them {count:,} times, with a mean stay of {regimes.stays.mean():.0f} rows."
    )
    valley = deepest_valley(smooth(regimes.signal, int(4 * swing) + 1))
    # Cells blur a drift: it seems little slower than the chaos, yet lasts far longer than they say.
    drifts = lasting / relaxation > 0.35 * relaxation / pace
    if valley is None or valley[1] > 0.25 or drifts:
        verdict, reason = "undecided", "But the regions shade into each other, as with a slow drift."
    elif regimes.irregularity < MIN_IRREGULARITY:
        verdict, reason = "undecided", "But the stays are regular, as if a clock set them."
    elif kick > MIN_KICK:
        verdict = "noise_driven_switching"
        reason = f"At a switch it parts from similar states {kick:,.0f}-fold in one row: a kick from outside."
    elif regimes.shorter_stay < MIN_STAY * pace:
        verdict, reason = "undecided", "But the stays are too short to count as regimes."
    elif kick < MAX_SMOOTH_JOLT:
        verdict = "chaotic_itinerancy"
        reason = (
            "The stays are irregular, and the switches follow the same smooth rule as the rest, with no kick."
        )
    else:
        verdict, reason = (
            "undecided",
            "It is unclear whether the switches follow that rule or a kick from outside.",
        )
    return Classification(verdict, (*evidence, reason))


def judge_noise(columns: Columns, best: Forecast, diverging: set[str]) -> Classification:
    """Tell cycles, switching and plain noise apart, where no chaos was found."""
    n_rows = len(next(iter(columns.values())))
    nonlinear = best.ratio < NONLINEAR_RATIO
    skill = (
        "better than a linear model, but their error does not blow up as in chaos"
        if nonlinear
        else "little or no better than a linear model: no sign of chaos"
    )
    evidence = [f"Similar past states forecast the series {skill}."]
    rhythms = {name: rhythm(column) for name, column in columns.items()}
    cycles = {
        name: beat
        for name, beat in rhythms.items()
        # A cycle whose phase wanders has no sharp line. Unlike ringing noise, it keeps its amplitude.
        if beat.line_share >= MIN_LINE_SHARE or (beat.echo > 0.7 and kurtosis(columns[name]) < 2)
    }
    signals = {name: column for name, column in columns.items() if name not in cycles}
    # A mixture of rounded columns has valleys that mean nothing.
    fine = {name: column for name, column in signals.items() if len(np.unique(column)) > 50}
    if len(fine) > 1:
        components = principal_components(stack(fine), 3).T
        signals |= {f"principal component {i + 1}": part / part.std() for i, part in enumerate(components)}
    hinted = []
    for name, signal in signals.items():
        for split in splits(signal):
            if split.clear and split.regimes and not diverging:
                found = (
                    f"The {split.quantity} of {name} switches between separate regimes "
                    f"{len(split.regimes.switches):,} times, after irregular stays of "
                    f"{split.regimes.stays.mean():.0f} rows on average."
                )
                return Classification("noise_driven_switching", (*evidence, found))
            hinted.append(name)

    if cycles:
        name, beat = max(cycles.items(), key=lambda pair: (pair[1].line_share, pair[1].echo))
        found = f"{name} cycles with a main period of {beat.period:,.1f} rows"
        first, last = best.rising_errors[[0, -1]]
        unexplained = 1 - beat.line_share - 2 * best.neighbour_errors[0] ** 2
        if diverging or (
            nonlinear and first < 0.06 and (last > max(2.5 * first, 0.02) or unexplained > 0.02)
        ):
            reason = (
                f"{found}, but not exactly, and with too little noise to account for that: it may be chaos."
            )
            return too_short(reason, max(2 * n_rows, 200 * beat.period), evidence)
        if beat.line_share >= MIN_LINE_SHARE:
            found += f", and sharp spectral lines hold {beat.line_share:.0%} of its power."
        else:
            found += f" at a steady amplitude, with a correlation of {beat.echo:.2f} between cycles."
        return Classification("periodic", (*evidence, found))

    slowest = max(columns, key=lambda name: memory(columns[name]))
    rows = memory(columns[slowest])
    if n_rows < MIN_MEMORIES * rows:
        reason = (
            f"{slowest} takes {rows:,} rows or more to forget its past, so it may drift or switch slowly."
        )
        return too_short(reason, MIN_MEMORIES * rows, evidence)
    window = n_rows // MIN_MEMORIES
    drifting = [name for name in columns if memory(smooth(columns[name], window)) > 4 * window]
    if drifting:
        reason = f"The level of {listed(drifting)} drifts over the whole series."
    elif hinted:
        reason = f"There are hints of separate regimes in {listed(list(set(hinted)))}, too weak to rely on."
    elif nonlinear:
        reason = "So it is neither plain noise nor plain chaos."
    elif max(shocks(column).std() for column in columns.values()) < 0.01:
        reason = "But it is too smooth to be noise, and may be chaos of many dimensions."
    elif max(beat.line_share for beat in rhythms.values()) > 0.05:
        reason = "There is a cycle, but noise holds most of the power."
    else:
        found = (
            "No column has a cycle, or separate regimes of level or spread, and the series is "
            f"{n_rows / rows:,.0f} times as long as its memory."
        )
        return Classification("one_regime", (*evidence, found))
    return Classification("undecided", (*evidence, reason))
