"""Turn a user's table into series: checked numbers, without its time, index and text columns."""

import json
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files.series_tables import RawTable, parse_series
from itinerant.files.tables import MISSING, quote, read_bytes, to_value

UNIT = r"([\W_]+(in[\W_])?(s|secs?|seconds|ms|us|ns|min|minutes|h|hours|days|utc)\W*)?"
CLOCK = (
    rf"(time(stamp)?|time[\W_]?step|t|step|tick|frame|sample|index|idx|row|date(time)?|seconds?|sec|ms){UNIT}"
)
CALENDAR = r"year|quarter|month|week|day|hour|minute|id|run[\W_]?id|iteration|seed|unnamed: \d+"
DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{4}-\d\d|\d+:\d\d.*"


@dataclass(frozen=True, eq=False)
class Series:
    table: pd.DataFrame  # numbers only, indexed by the time column if that is numeric
    source: str
    notes: tuple[str, ...]  # what was left out or changed
    frozen: bool = False  # a run in which nobody ever expressed, which fails the paper's test regardless


def read_series(data: Any, columns: Sequence[str] = (), min_rows: int = 1) -> Series:
    """The series in an array, a DataFrame, a file, or the folder of a run. `columns` picks among them."""
    if isinstance(data, str | PathLike):
        path = Path(data).expanduser()
        if path.is_dir():
            return read_run(path, columns, min_rows)
        return clean(parse_series(read_bytes(path), path.name), columns, min_rows)
    if not isinstance(data, pd.DataFrame | pd.Series | dict):
        array = np.asarray(data)
        if array.ndim not in (1, 2):
            raise ValueError(
                f"A series has one or two dimensions (steps, variables), and this has {array.ndim}."
            )
        data = pd.DataFrame(array)
        if not array.dtype.names:
            data.columns = pd.Index([f"column {i + 1}" for i in range(data.shape[1])])
    return clean(RawTable.of(pd.DataFrame(data), "The table"), columns, min_rows)


def read_run(folder: Path, columns: Sequence[str], min_rows: int) -> Series:
    """The columns and steps to which `itinerant run` applied the paper's test."""
    if not (folder / "model.csv").is_file():
        raise ValueError(f"{folder} is a folder without a model.csv, so it is not the output of a run.")
    raw = parse_series(read_bytes(folder / "model.csv"), f"{folder.resolve().name}/model.csv")
    raw.columns, raw.rows = [column[1:] for column in raw.columns], raw.rows[1:]
    raw.notes.append("Left out step 0, the initial state.")
    file = folder / "summary.json"
    if columns or not file.is_file():
        return clean(raw, columns, min_rows)
    try:
        summary = json.loads(file.read_bytes())
        columns = [str(name) for name in summary.get("diagnosed_columns") or ()]
    except (ValueError, AttributeError, TypeError) as error:
        raise ValueError(f"{file} is damaged: {error}") from None
    if summary.get("frozen"):
        raw.notes.append(
            "Nobody ever expressed, so the run fails the paper's test whatever the indicators say."
        )
    return replace(clean(raw, columns, min_rows), frozen=bool(summary.get("frozen")))


def clean(raw: RawTable, wanted: Sequence[str], min_rows: int) -> Series:
    if len(raw.rows) < min_rows:
        turned = " Each row should be a step, and each column a variable." * (
            len(raw.columns) > len(raw.rows) > 0
        )
        raise ValueError(
            f"{raw.source} has {len(raw.rows)} rows of data, and needs at least {min_rows}.{turned}"
        )
    names = [name if raw.names.count(name) == 1 else f"{name} ({i + 1})" for i, name in enumerate(raw.names)]
    chosen = [
        match_column(name, names, raw.source) for name in ([wanted] if isinstance(wanted, str) else wanted)
    ]
    variables, clocks, notes = {}, {}, list(raw.notes)
    for name, column in zip(names, raw.columns, strict=True):
        values = to_numbers(column, raw.separator)
        if name in chosen:
            variables[name] = checked(values, column, name, raw)
        elif (times := as_times(name, values, column)) is not None:
            clocks[name] = times
        elif chosen:
            continue
        elif (reason := why_no_variable(name, values, column)) is None:
            variables[name] = checked(values, column, name, raw)
        elif reason != "empty" or name != f"column {names.index(name) + 1}":
            notes.append(f"Left out {quote(name)}: it is {reason}.")
    notes += [f"Left out {quote(name)}: it is a time or an index." for name in clocks]
    if not variables:
        raise ValueError(f"{raw.source} has no column of numbers to diagnose. {' '.join(notes)}".strip())
    table = pd.DataFrame({name: variables[name] for name in chosen or variables})
    table.index.name = "row"
    if clocks:
        name = max(clocks, key=lambda name: (evenness(clocks[name]), not name.startswith("column ")))
        cells = raw.columns[names.index(name)]
        notes += check_times(clocks[name], cells, name, raw)
        if is_numeric(to_numbers(cells, raw.separator)):
            table.index = pd.Index(clocks[name], name=name)
        if clocks[name][0] > clocks[name][-1]:
            table = table[::-1].reset_index(drop=True) if table.index.name == "row" else table[::-1]
            notes.append("Reversed the rows, which ran from newest to oldest.")
    elif raw.from_lines:
        notes += check_empty_rows(raw)
    return Series(table, raw.source, tuple(notes))


def match_column(wanted: str, names: list[str], source: str) -> str:
    matches = [name for name in names if name == wanted] or [
        n for n in names if n.lower() == str(wanted).lower()
    ]
    if len(matches) != 1:
        raise ValueError(f"{source} has no column {quote(str(wanted))}. It has {', '.join(names[:30])}.")
    return matches[0]


def to_numbers(column: Any, separator: str) -> np.ndarray:
    """NaN stands for each cell that holds no number, or one that could be read in two ways."""
    try:
        return np.array(column, dtype=float)
    except ValueError:
        pass
    distinct = set(column)
    numbers = {cell: to_value(cell) for cell in distinct}
    commas = [cell for cell in distinct if "," in cell]
    thousands = separator != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    if thousands or any("." in cell and numbers[cell] is not None for cell in distinct):
        numbers |= dict.fromkeys(commas)
    return np.array([numbers[cell] for cell in column], dtype=float)


def is_numeric(values: np.ndarray) -> bool:
    return bool(np.mean(np.isnan(values)) < 0.5)


def why_no_variable(name: str, values: np.ndarray, column: Any) -> str | None:
    if np.isnan(values).all() and (isinstance(column, np.ndarray) or set(column) <= set(MISSING)):
        return "empty"
    if re.fullmatch(CALENDAR, name.lower()) and np.all(values == np.round(values)):
        return "a time or an index"
    if isinstance(column, np.ndarray):
        return None
    # Numbers with units or thousands separators are a number column to mend, not text to leave out.
    filled = [cell for cell in column[:: len(column) // 500 + 1] if cell not in MISSING]
    numerals = sum(bool(re.fullmatch(r"\W{0,2}\d[\d\s.,'eE+-]*(\s?[^\s\d]{1,4})?", cell)) for cell in filled)
    words = sum(cell.lower() in ("true", "false") for cell in filled)
    return "text" if numerals + words < len(filled) / 4 else None


def checked(values: np.ndarray, column: Any, name: str, raw: RawTable) -> np.ndarray:
    bad = np.flatnonzero(~(np.abs(values) < 1e150))
    if not len(bad):
        return values
    cell = str(column[bad[0]])
    if cell in MISSING:
        fault = "there is a gap. Fill it, or leave the column out"
    elif not np.isnan(values[bad[0]]):
        fault = f"{quote(cell)} is infinite or too large"
    elif re.fullmatch(r"-?[\d.,\s]*,[\d.,]+", cell):
        fault = f"{quote(cell)} may have a thousands separator. Save the numbers without one"
    else:
        fault = f"{quote(cell)} is not a number"
    others = f" The column has {len(bad) - 1:,} more such cell{'s' * (len(bad) > 2)}." * (len(bad) > 1)
    raise ValueError(f"{raw.source}, row {raw.rows[bad[0]]}, column {quote(name)}: {fault}.{others}")


def as_times(name: str, values: np.ndarray, column: Any) -> np.ndarray | None:
    """The column as times, if it counts steadily, or if it is named like a time and mostly runs one way."""
    named = bool(re.fullmatch(CLOCK, name.lower()))
    if not is_numeric(values):
        if isinstance(column, np.ndarray) or not re.fullmatch(DATE, column[len(column) // 2]):
            return None
        with warnings.catch_warnings(action="ignore"):  # about guessing the format
            readings = [
                (
                    pd.to_datetime(pd.Series(column), errors="coerce", dayfirst=first, utc=True)
                    - pd.Timestamp(0, tz="UTC")
                )
                .dt.total_seconds()
                .to_numpy()
                for first in (False, True)
            ]
        best = max(readings, key=evenness)
        # Dates that cannot be read are still no variable; the rows are then taken as evenly spaced.
        return best if np.mean(np.isnan(best)) < 0.1 else np.arange(len(best), dtype=float)
    steps = np.diff(values[np.isfinite(values)])
    one_way = max(np.mean(steps > 0), np.mean(steps < 0))
    if named and np.any(steps) and max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9:
        return values
    return values if one_way == 1 and evenness(values) > 0.9 else None


def evenness(times: np.ndarray) -> float:
    """The share of steps that are near the usual one."""
    steps = np.diff(times)
    usual = np.nanmedian(steps) if np.isfinite(steps).any() else 0
    return float(np.mean(np.abs(steps - usual) < 0.4 * abs(usual)))


def check_times(times: np.ndarray, cells: Any, name: str, raw: RawTable) -> list[str]:
    """Refuse times that repeat, go back or skip."""
    steps = np.diff(times) * (-1 if np.mean(np.diff(times) < 0) > 0.5 else 1)
    even = evenness(times) > 0.9
    faults = {
        "the time is missing, or is not a plain number or date": np.isnan(times),
        "the time repeats or goes back. Give one row for each step, in order, from one run": np.append(
            False, steps <= 0
        ),
        "the time skips, so rows are missing above. Fill the gap, or diagnose each stretch alone": np.append(
            False, even & (steps > 1.75 * np.median(steps))
        ),
    }
    for fault, rows in faults.items():
        if rows.any():
            at = int(np.argmax(rows))
            raise ValueError(
                f"{raw.source}, row {raw.rows[at]}, column {quote(name)} ({quote(str(cells[at]))}): {fault}."
            )
    return [] if even else [f"The steps of {quote(name)} are uneven. Both tests treat them as equal."]


def check_empty_rows(raw: RawTable) -> list[str]:
    """With no time column, an empty row may be a gap; in a table of one column, it is the only kind."""
    steps = np.diff(raw.rows)
    holes = np.flatnonzero(steps > steps.min())
    if not len(holes):
        return []
    row = raw.rows[holes[0]] + 1
    if len(raw.columns) == 1:
        raise ValueError(
            f"{raw.source}, row {row}, column {quote(raw.names[0])}: there is a gap. Fill or delete it."
        )
    return [f"Skipped empty rows, the first being row {row}. If they are gaps in the record, fill them."]
