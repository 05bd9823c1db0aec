"""Tell cycles, switching and plain noise apart, where no chaos was found."""

import numpy as np

from itinerant.analysis.classifier.cycles import MIN_TURNS, turns
from itinerant.analysis.classifier.determinism import NONLINEAR_RATIO, Forecast, principal_components
from itinerant.analysis.classifier.findings import Classification, Columns, listed, stack, too_short
from itinerant.analysis.classifier.regimes import smooth
from itinerant.analysis.classifier.rhythm import Rhythm, arrow_of_time, kurtosis, memory, rhythm, shocks
from itinerant.analysis.classifier.roughness import is_rough
from itinerant.analysis.classifier.switching import splits

MIN_MEMORIES = 50  # a series must be this many times as long as its memory to show that it has one regime
MIN_LINE_SHARE = 0.25
MIN_LOOSE_PERIOD = 4.5  # in rows; chaotic maps swing faster, at nearly one amplitude


def judge_noise(columns: Columns, best: Forecast, diverging: bool, angles: set[str]) -> Classification:
    """`diverging` says that some column's forecasts fail as they do in chaos."""
    skill = (
        "better than a linear model, but their error does not blow up as in chaos"
        if best.ratio < NONLINEAR_RATIO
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
    # A mixture of rounded or clipped columns has valleys that mean nothing.
    fine = {name: c for name, c in signals.items() if not is_rough(c) and name not in angles}
    if len(fine) > 1:
        components = principal_components(stack(fine), 3).T
        signals |= {f"principal component {i + 1}": part / part.std() for i, part in enumerate(components)}
    found = [(name, split) for name, signal in signals.items() for split in splits(signal)]
    hinted = [name for name, _ in found]
    for name, split in found:
        clear = split.clear and not diverging and name not in angles
        if clear and split.regimes and not may_hide_chaos(signals[name], columns, best):
            switches = (
                f"The {split.quantity} of {name} switches between separate regimes "
                f"{len(split.regimes.switches):,} times, after irregular stays of "
                f"{split.regimes.stays.mean():.0f} rows on average."
            )
            return Classification("noise_driven_switching", (*evidence, switches))
    if cycles:
        return judge_cycles(columns, cycles, best, diverging, evidence)
    lines = max(beat.line_share for beat in rhythms.values())
    return judge_one_regime(columns, hinted, best.ratio < NONLINEAR_RATIO, lines, evidence)


def has_fast_order(column: np.ndarray, least: float) -> bool:
    """Whether time has a direction from row to row that slower motion does not account for."""
    return arrow_of_time(column) > max(least, 2 * arrow_of_time(column, 4))


def may_hide_chaos(signal: np.ndarray, columns: Columns, best: Forecast) -> bool:
    """Noise and coarse scales hide a rule from forecasts long before they hide the direction of time."""
    if is_rough(signal) or best.ratio < NONLINEAR_RATIO:
        limit = 0.02 if is_rough(signal) else 0.3
        if any(arrow_of_time(column, lag) > limit for column in columns.values() for lag in (1, 3, 9)):
            return True
    return arrow_of_time(signal) > 0.3 or has_fast_order(signal, 0.06)


def judge_cycles(
    columns: Columns, cycles: dict[str, Rhythm], best: Forecast, diverging: bool, evidence: list[str]
) -> Classification:
    name, beat = max(cycles.items(), key=lambda pair: (pair[1].line_share, pair[1].echo))
    found = f"{name} cycles with a main period of {beat.period:,.1f} rows"
    shapes = [turns(columns[each], cycles[each].period) for each in cycles]
    nonlinear, sharp = best.ratio < NONLINEAR_RATIO, beat.line_share >= MIN_LINE_SHARE
    first, last = best.rising_errors[[0, -1]]
    unexplained = 1 - beat.line_share - 2 * best.neighbour_errors[0] ** 2
    inexact = nonlinear and first < 0.06 and (last > max(2.5 * first, 0.02) or unexplained > 0.02)
    repeats = all(shape.surprise < 0.1 and not shape.wanders for shape in shapes)
    fast = beat.period < MIN_LOOSE_PERIOD
    wanders = any(shape.wanders and (nonlinear or fast or shape.ratio < 0.9) for shape in shapes)
    # A coarse scale can hide how the turns of a chaotic map differ, and a slow cycle can carry fast chaos.
    hides = (fast and is_rough(columns[name])) or (beat.period > 16 and has_fast_order(columns[name], 0.15))
    loose = (wanders or hides) and beat.line_share < 0.995
    loose = loose or any(shape.wanders and shape.growth > 2.5 and shape.ratio < 0.5 for shape in shapes)
    if diverging or (inexact and not repeats) or loose or (fast and not sharp):
        reason = f"{found}, but its turns differ in a way that noise does not account for: it may be chaos."
        if max(shape.count for shape in shapes) <= MIN_TURNS:
            return too_short(reason, max(2 * len(columns[name]), 2 * MIN_TURNS * beat.period), evidence)
        return Classification("undecided", (*evidence, reason))
    if sharp:
        found += f", and sharp spectral lines hold {beat.line_share:.0%} of its power."
    else:
        found += f" at a steady amplitude, with a correlation of {beat.echo:.2f} between cycles."
    drift = ["Its timing drifts, but each turn repeats the shape of the others."] * bool(inexact)
    return Classification("periodic", (*evidence, found, *drift))


def too_orderly(column: np.ndarray) -> bool:
    """Lopsided shocks give noise some direction in time. A coarse scale leaves chaos little more."""
    limit = 0.12 if is_rough(column) else 0.35
    return any(arrow_of_time(column, lag) > limit for lag in (1, 3, 9))


def judge_one_regime(
    columns: Columns, hinted: list[str], nonlinear: bool, line_share: float, evidence: list[str]
) -> Classification:
    slowest = max(columns, key=lambda name: memory(columns[name]))
    n_rows, rows = len(columns[slowest]), memory(columns[slowest])
    slow = f"{slowest} takes {rows:,} rows or more to forget its past, so it may drift or switch slowly."
    # The memory of a trend or a random walk grows with the record, so more rows would not help there.
    if MIN_MEMORIES / 2 * rows < n_rows < MIN_MEMORIES * rows:
        return too_short(slow, MIN_MEMORIES * rows, evidence)
    window = n_rows // MIN_MEMORIES
    if n_rows < MIN_MEMORIES * rows:
        reason = slow
    elif drifting := [name for name in columns if memory(smooth(columns[name], window)) > 4 * window]:
        reason = f"The level of {listed(drifting)} drifts over the whole series."
    elif hinted:
        reason = f"There are hints of separate regimes in {listed(hinted)}, too weak to rely on."
    elif nonlinear or any(map(too_orderly, columns.values())):
        reason = "It has more order than plain noise, and less than plain chaos."
    elif max(shocks(column).std() for column in columns.values()) < 0.01:
        reason = "But it is too smooth to be noise, and may be chaos of many dimensions."
    elif line_share > 0.05:
        reason = "There is a cycle, but noise holds most of the power."
    else:
        found = (
            "No column has a cycle, or separate regimes of level or spread, and the series is "
            f"{n_rows / rows:,.0f} times as long as its memory."
        )
        return Classification("one_regime", (*evidence, found))
    return Classification("undecided", (*evidence, reason))
