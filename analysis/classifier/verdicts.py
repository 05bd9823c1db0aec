"""What kind of dynamics made a series? `classify` gives a verdict, with its evidence in plain words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from itinerant.analysis.classifier.cycles import turns
from itinerant.analysis.classifier.determinism import NONLINEAR_RATIO, Forecast, forecast
from itinerant.analysis.classifier.findings import Classification, Columns, listed, stack, too_short
from itinerant.analysis.classifier.judge_chaos import judge_chaos
from itinerant.analysis.classifier.judge_noise import MIN_LOOSE_PERIOD, judge_noise
from itinerant.analysis.classifier.rhythm import rhythm
from itinerant.analysis.classifier.roughness import fresh_rows, is_rough, unwrapped, wraps

MIN_ROWS = 2000


def classify(series: ArrayLike, names: Sequence[str] | None = None) -> Classification:
    """Classify `series`, which has a row for each evenly spaced step and a column for each variable.

    Args:
        series: The numbers.
        names: What the evidence calls the columns. By default, a DataFrame's own names.

    Examples:
        >>> import numpy as np
        >>> classify(np.sin(np.arange(2000) / 3)).verdict
        'periodic'
    """
    table = np.asarray(series, dtype=float)
    if table.ndim not in (1, 2) or not np.isfinite(table).all():
        raise ValueError("A series is a table of rows and columns, with a finite number in every cell.")
    table = table[:, None] if table.ndim == 1 else table
    if names is None:
        names = getattr(series, "columns", [f"column {i + 1}" for i in range(table.shape[1])])
    if len(names) != table.shape[1]:
        raise ValueError(f"The series has {table.shape[1]} columns, and `names` has {len(names)}.")
    fresh, notes = fresh_rows(table), []
    if repeats := len(table) - len(fresh):
        notes.append(f"{repeats:,} rows only repeat the reading before them, and are not counted below.")
    if len(fresh) < MIN_ROWS:
        result = too_short(f"{len(fresh):,} rows are too few to tell chaos from noise.", MIN_ROWS)
    else:
        uneven = len(np.unique(np.diff(fresh))) > 1
        with threadpool_limits(1):  # on matrices this small, threads cost several times what they save
            result = judge_table(table[fresh], [str(name) for name in names], uneven)
    if result.rows_needed is None:
        return Classification(result.verdict, (*notes, *result.evidence))
    rows = 500 * int(np.ceil(result.rows_needed * (1 + repeats / max(len(fresh), 1)) / 500))
    return Classification(
        "undecided", (*notes, *result.evidence, f"It would take at least {rows:,} rows."), rows
    )


def judge_table(table: np.ndarray, names: list[str], uneven: bool) -> Classification:
    skipped, notes = transient_length(table), []
    if skipped:
        notes.append(
            f"The first {skipped:,} rows were left out as a transient: the series never goes back there."
        )
    columns = canonical_columns(table, skipped, names)
    if angles := [name for name, column in columns.items() if wraps(column)]:
        columns |= {name: unwrapped(columns[name]) for name in angles}
        notes.append(
            f"The ends of the range of {listed(angles)} act as one place, so it was taken as an angle."
        )
    result = (
        judge(columns, set(angles), uneven)
        if columns
        else Classification("one_regime", ("No column changes.",))
    )
    if result.verdict == "chaos" and skipped > len(table) / 4:
        result = too_short(
            "But so long a start may be one stay in another regime.", 2 * len(table), result.evidence[:-1]
        )
    return Classification(result.verdict, (*notes, *result.evidence), result.rows_needed)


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


def only_slips(column: np.ndarray, alone: Forecast) -> bool:
    """Whether the column is a cycle whose forecasts fail only because its timing drifts."""
    beat = rhythm(column)
    if beat.echo < 0.8:
        return False
    if is_rough(column) and beat.line_share > 0.98:
        return True  # what differs between its turns is rounding
    shape = turns(column, beat.period)
    if shape.wanders and ((shape.ratio < 0.8 and shape.surprise > 0.01) or beat.period < MIN_LOOSE_PERIOD):
        return False
    within_a_turn = alone.rising_errors[alone.horizons <= max(beat.period / 2, 1)][-1]
    return bool(within_a_turn < 0.6 * alone.rising_errors[-1])


def judge(columns: Columns, angles: set[str], uneven: bool) -> Classification:
    """`angles` names the columns that wrapped. `uneven` says that some readings came out of time."""
    # Each column is tried alone first, so that columns of pure noise cannot hide chaos in the others.
    alone = {name: forecast(column[:, None]) for name, column in columns.items()}
    ruled = {name: columns[name] for name in columns if alone[name].ratio < NONLINEAR_RATIO}
    used = ruled or columns
    table = stack(used)
    together = forecast(table) if len(used) > 1 else alone[next(iter(used))]
    slipping = {name for name in columns if only_slips(columns[name], alone[name])}
    candidates = [together] * (not slipping >= set(used)) + [alone[n] for n in columns if n not in slipping]
    chaotic = [each for each in candidates if each.chaotic]
    if chaotic and slipping and uneven:
        reason = f"It cycles in {listed(slipping)}, and readings that came out of time can pass for chaos."
        return Classification("undecided", (reason,))
    if chaotic:
        return judge_chaos(
            table, together, chaotic[0], [name for name in columns if name not in used], uneven
        )
    best = min((together, *alone.values()), key=lambda each: each.ratio)
    diverging = any(alone[name].diverges for name in ruled if name not in slipping)
    result = judge_noise(columns, best, diverging, angles)
    if ruled and result.verdict == "undecided":
        kicked = judge_chaos(table, together, best, [], uneven)
        if kicked.verdict == "noise_driven_switching":
            return kicked
    return result
