"""Find the columns that tell the time, and check that the rows are evenly spaced."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files.headings import words
from itinerant.files.messages import quote
from itinerant.files.series_tables import RawTable
from itinerant.files.tables import DATE

UNIT = r"([\W_]+(in[\W_])?(s|secs?|seconds|ms|us|ns|min|minutes|h|hours|days|utc)\W*)?"
CLOCK = (
    rf"(time(stamp)?|time[\W_]?step|t|step|tick|frame|sample|index|idx|row|date(time)?|seconds?|sec|ms){UNIT}"
)
CALENDAR = {
    "year": "year|yr|yyyy|jahr|année|annee|año|ano|anno|jaar",
    "month": "month|mo|mon|mm|monat|mois|mes|mese|maand",
    "day": "day|dy|dd|dayofmonth|tag|jour|día|dia|giorno|dag",
    "hour": "hour|hr|hh|hourofday|stunde|heure|hora|ora|uur",
    "minute": "minute",
    "beep": "beep|prompt|occasion",
    "other": "quarter|season|week|woche|kw|wochentag|weekday|(is)?weekend|dow|doy|[wy]day|julian(day)?|"
    r"(day|week)of(week|year)|iteration|trial|session|unnamed\d+",
}
CYCLES = (7, 12, 24, 31, 52, 53, 60, 365, 366)
HOUR, DAY = 3600, 86_400


def is_numeric(values: np.ndarray) -> bool:
    return bool(np.mean(np.isnan(values)) < 0.5)


def calendar_part(name: str) -> str | None:
    text = "".join(words(name))
    return next(
        (part for part, known in CALENDAR.items() if re.fullmatch(f"({known})(no|nr|num(ber)?)?", text)), None
    )


def is_calendar(name: str, values: np.ndarray) -> bool:
    """Whether a column counts up, and is named like a part of a date or goes round as one does."""
    if len(values) < 2 or np.any(values != np.round(values)):
        return False
    steps = np.diff(values)
    if calendar_part(name):
        return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.65)
    wraps = (values[1:] == values.min()) & (values[:-1] >= values.max() - 3 * (np.ptp(values) > 24))
    return np.ptp(values) + 1 in CYCLES and bool(wraps.any() and np.all((steps == 0) | (steps == 1) | wraps))


def to_seconds(cells: Sequence[str]) -> np.ndarray:
    """Dates and times as seconds since 1970, day first or month first: whichever runs more evenly."""
    column = pd.Series(cells)
    if re.fullmatch(r"\d+:\d\d(:[\d.]+)?", cells[len(cells) // 2]):
        spans = column.where(column.str.count(":") > 1, column + ":00")
        return pd.to_timedelta(spans, errors="coerce").dt.total_seconds().to_numpy()
    forms: list[dict[str, Any]] = [{"format": "ISO8601"}]
    if not re.match(r"\d{4}-\d|\d{8}$", cells[0]):
        forms = [{"dayfirst": first} for first in ("." in cells[0][:3], "." not in cells[0][:3])]
    with warnings.catch_warnings(action="ignore"):  # about guessing the format
        dates = [pd.to_datetime(column, errors="coerce", utc=True, **form) for form in forms]
    readings = [(each - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy() for each in dates]
    return min(readings, key=lambda times: (np.isnan(times).sum(), np.nansum(np.abs(np.diff(times)))))


def as_times(name: str, values: np.ndarray, column: Any) -> np.ndarray | None:
    """The column as times, if it counts steadily, or if it is named like a time and mostly runs one way."""
    if not is_numeric(values):
        if isinstance(column, np.ndarray) or not re.fullmatch(DATE, column[len(column) // 2]):
            return None
        times = to_seconds(column)
        # Dates that cannot be read are still no variable; the rows are then taken as evenly spaced.
        return times if np.mean(np.isnan(times)) < 0.1 else np.arange(len(times), dtype=float)
    if np.all((values > 1.8e7) & (values < 2.2e7)):  # such as 20240131
        days = to_seconds(values.astype(int).astype(str).tolist())
        if not np.isnan(days).any():
            return days
    steps = np.diff(values[np.isfinite(values)])
    if not np.any(steps):
        return None
    if re.fullmatch(CLOCK, name.lower()) and max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9:
        return values
    if (re.fullmatch(CLOCK, name.lower()) or calendar_part(name)) and np.all(np.diff(np.sort(values)) == 1):
        return values  # of a table that was sorted by another column
    return values if (np.all(steps > 0) or np.all(steps < 0)) and evenness(values) > 0.9 else None


def main_clock(
    clocks: Mapping[str, np.ndarray], calendar: Mapping[str, np.ndarray], cells: Mapping[str, Any]
) -> tuple[str, np.ndarray] | None:
    """The time of each row, put together from several columns if need be, and the name of the first."""
    parts = {calendar_part(name): (name, values) for name, values in calendar.items()}
    hours = {name: times for name, times in clocks.items() if re.match(r"\d+:", str(cells[name][0]))}
    dates = [(n, t) for n, t in clocks.items() if n not in hours and np.all((t % DAY == 0) | np.isnan(t))]
    if {"year", "month", "day"} <= set(parts):
        frame = pd.DataFrame({part: parts[part][1] for part in ("year", "month", "day")})
        days = pd.to_datetime(frame, errors="coerce") - pd.Timestamp(0)
        dates.append((parts["day"][0], days.dt.total_seconds().to_numpy()))
    elif {"year", "month"} <= set(parts):
        clocks = {**clocks, parts["month"][0]: 12 * parts["year"][1] + parts["month"][1]}
    elif "day" in parts and "beep" in parts and np.all(np.diff(parts["day"][1]) >= 0):
        dates.append((parts["day"][0], DAY * parts["day"][1]))
    within = [times % DAY for times in hours.values()][:1]
    within = within or [parts[p][1] * size for p, size in (("hour", HOUR), ("minute", 60)) if p in parts]
    if "beep" in parts:
        within = [parts["beep"][1] * DAY / (np.ptp(parts["beep"][1]) + 1)]
    found = {**clocks, **{n: np.unwrap(t, period=DAY) for n, t in hours.items()}}
    found |= {name: times + sum(within) * (0 in np.diff(times)) for name, times in dates[:1]}
    if dates and np.mean(np.diff(found[dates[0][0]]) != 0) > 0.9:
        return dates[0][0], found[dates[0][0]]  # a date says more than a count of rows, which hides gaps
    if dates and not within and len(set(np.unique(dates[0][1], return_counts=True)[1][1:-1])) == 1:
        del found[dates[0][0]]  # the same number of rows on every day
    ranked = sorted(found, key=lambda name: (evenness(found[name]), not name.startswith("column ")))
    return (ranked[-1], found[ranked[-1]]) if ranked else None


def evenness(times: np.ndarray) -> float:
    """The share of steps that are near the usual one."""
    steps = np.diff(times)
    usual = np.nanmedian(steps) if np.isfinite(steps).any() else 0
    return float(np.mean(np.abs(steps - usual) < 0.4 * abs(usual)))


def clock_changes(times: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The steps at which local time gains or loses an hour, on a Sunday night in spring or autumn."""
    changes = (np.abs(steps - np.median(steps)) == HOUR) & (times[1:] > 1e8) & (times[1:] < 1e10)
    dates = pd.to_datetime(times[1:][changes], unit="s")
    changes[changes] = (dates.day_of_week == 6) & (dates.hour < 5) & dates.month.isin((3, 4, 9, 10, 11))
    return changes


def check_times(times: np.ndarray, cells: Any, name: str, raw: RawTable, close_gaps: bool) -> list[str]:
    """Refuse times that repeat, go back or skip."""
    steps = np.diff(times) * (-1 if np.mean(np.diff(times) < 0) > 0.5 else 1)
    changes, even = clock_changes(times, steps), evenness(times) > 0.9
    steps[changes] = np.median(steps)
    skips = even & (steps > 1.75 * np.median(steps))
    faults = {
        "the time is missing, or is not a plain number or date": np.isnan(times),
        "the time repeats or goes back. Give one row for each step, in order. Of several people or runs, "
        "choose one with --where COLUMN=VALUE": np.append(False, steps <= 0),
        "the time skips, so rows are missing above. Fill the gap, or treat the rows as evenly spaced with "
        "--close-gaps": np.append(False, skips & (not close_gaps)),
    }
    for fault, rows in faults.items():
        if rows.any():
            at = int(np.argmax(rows))
            raise ValueError(
                f"{raw.source}, row {raw.rows[at]}, column {quote(name)} ({quote(str(cells[at]))}): {fault}."
            )
    notes = [
        f"Took the hour's jump at row {raw.rows[i + 1]} for a change of clocks."
        for i in np.flatnonzero(changes)[:2]
    ]
    return notes + [f"The steps of {quote(name)} are uneven. Both tests treat them as equal."] * bool(
        skips.any() or not even
    )
