"""Turn a user's table into series: checked numbers, without its time, index and text columns."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files.content import read_bytes
from itinerant.files.headings import role_of, words
from itinerant.files.messages import Unclear, find, quote
from itinerant.files.series_doubts import (
    check_codes,
    check_not_people,
    check_not_wide,
    check_one_series,
    is_id,
)
from itinerant.files.series_numbers import is_value, read_numbers
from itinerant.files.series_tables import RawTable, parse_series
from itinerant.files.series_times import (
    as_times,
    calendar_part,
    check_times,
    is_calendar,
    is_numeric,
    main_clock,
)
from itinerant.files.tables import MISSING, Where, rows_where


@dataclass(frozen=True, eq=False)
class Series:
    table: pd.DataFrame  # numbers only, indexed by the time column if that is numeric
    source: str
    notes: tuple[str, ...]  # what was left out or changed
    frozen: bool = False  # a run in which nobody ever expressed, which fails the paper's test regardless


@dataclass(frozen=True)
class Choices:
    """How to read a table of series. Whatever is left out must be certain from the table."""

    columns: Sequence[str] = ()  # the variables
    where: Where = ()  # keep only the rows with these values, as in {"subject": 3} or "subject=3"
    decimal: str | None = None  # "." or ","
    sheet: str | None = None
    close_gaps: bool = False  # drop rows with a gap, and treat the rest as evenly spaced
    min_rows: int = 1


@dataclass
class Columns:
    """A table's columns by name, sorted by what they hold."""

    cells: dict[str, Any]
    numbers: dict[str, np.ndarray]
    variables: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    clocks: dict[str, np.ndarray] = field(default_factory=dict)
    calendar: dict[str, np.ndarray] = field(default_factory=dict)


def read_series(data: Any, columns: Sequence[str] = (), min_rows: int = 1, **options: Any) -> Series:
    """The series in an array, a DataFrame, a file, or the folder of a run. The options are in `Choices`."""
    choices = Choices([columns] if isinstance(columns, str) else columns, min_rows=min_rows, **options)
    if choices.decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark is '.' or ',', not {choices.decimal!r}.")
    raw = None
    try:
        if isinstance(data, str | PathLike) and Path(data).expanduser().is_dir():
            return read_run(Path(data).expanduser(), choices)
        raw = raw_table(data, choices)
        return clean(raw, choices)
    except Unclear as error:
        rows = [raw.names, *zip(*(map(str, c[:4]) for c in raw.columns), strict=True)] if raw else []
        raise Unclear(error.explained(rows), **error.settings) from None


def raw_table(data: Any, choices: Choices) -> RawTable:
    if isinstance(data, str | PathLike):
        return parse_series(read_bytes(data), Path(data).name, choices.decimal, choices.sheet)
    if choices.sheet:
        raise ValueError("Only a workbook has sheets to choose from.")
    if not isinstance(data, pd.DataFrame | pd.Series | dict):
        array = np.asarray(data)
        if array.ndim not in (1, 2):
            raise ValueError(
                f"A series has one or two dimensions (steps, variables), and this has {array.ndim}."
            )
        data = pd.DataFrame(array)
        if not array.dtype.names:
            data.columns = pd.Index([f"column {i + 1}" for i in range(data.shape[1])])
    return RawTable.of(pd.DataFrame(data), "The table")


def read_run(folder: Path, choices: Choices) -> Series:
    """The columns and steps to which `itinerant run` applied the paper's test."""
    if not (folder / "model.csv").is_file():
        raise ValueError(f"{folder} is a folder without a model.csv, so it is not the output of a run.")
    name = f"{folder.resolve().name}/model.csv"
    raw = parse_series(read_bytes(folder / "model.csv"), name, ".", choices.sheet)
    raw.columns, raw.rows = [column[1:] for column in raw.columns], raw.rows[1:]
    raw.notes.append("Left out step 0, the initial state.")
    file = folder / "summary.json"
    if choices.columns or not file.is_file():
        return clean(raw, choices)
    try:
        summary = json.loads(file.read_bytes())
        columns = [str(name) for name in summary.get("diagnosed_columns") or ()]
    except (ValueError, AttributeError, TypeError) as error:
        raise ValueError(f"{file} is damaged: {error}") from None
    if summary.get("frozen"):
        raw.notes.append(
            "Nobody ever expressed, so the run fails the paper's test whatever the indicators say."
        )
    return replace(clean(raw, replace(choices, columns=columns)), frozen=bool(summary.get("frozen")))


def clean(raw: RawTable, choices: Choices) -> Series:
    names = [name if raw.names.count(name) == 1 else f"{name} ({i + 1})" for i, name in enumerate(raw.names)]
    chosen = [names[find(name, names, raw.source)] for name in choices.columns]
    if choices.where:
        raw.keep(rows_where(choices.where, names, raw.columns, raw.source))
    check_length(raw, len(raw.rows), choices.min_rows)
    cells = dict(zip(names, raw.columns, strict=True))
    numbers = read_numbers(cells, chosen, raw.separator, choices.decimal, raw.source)
    columns, notes = sort_columns(cells, numbers, chosen, raw)
    if not chosen:
        check_rows_are_steps(columns, raw.source)
    for name in columns.variables:
        check_numbers(numbers[name], cells[name], name, raw, choices.close_gaps)
    table = pd.DataFrame({name: numbers[name] for name in chosen or columns.variables}).rename_axis("row")
    clock = main_clock(columns.clocks, columns.calendar, cells)
    if not chosen and raw.from_lines:
        check_codes(table, raw)
        if not clock or clock[0].startswith("column "):
            others = {n: cells[n] for n in names if not (n in columns.clocks or calendar_part(n))}
            check_one_series(others, raw.source, dated=bool(columns.clocks))
    if clock:
        name, times = clock
        notes += check_times(times, cells[name], name, raw, choices.close_gaps)
        if times is numbers[name]:
            table.index = pd.Index(times, name=name)
        if runs_backwards(name, times):
            table = table[::-1].reset_index(drop=True) if table.index.name == "row" else table[::-1]
            notes.append("Reversed the rows, which ran from newest to oldest.")
    elif raw.from_lines and not choices.close_gaps:
        check_empty_rows(raw)
    if len(whole := table.dropna()) < len(table):
        notes.append(f"Left out the rows with a gap: {len(table) - len(whole):,} of {len(table):,}.")
        check_length(raw, len(whole), choices.min_rows)
    return Series(whole, raw.source, tuple(notes))


def sort_columns(
    cells: dict[str, Any], numbers: dict[str, np.ndarray], chosen: list[str], raw: RawTable
) -> tuple[Columns, list[str]]:
    """The columns, and notes on those that are no variables."""
    found, notes = Columns(cells, numbers), list(raw.notes)
    for place, (name, values) in enumerate(numbers.items(), 1):
        if name in chosen:
            found.variables.append(name)
        elif is_id(name, cells[name], raw.source):
            found.ids.append(name)
            notes.append(f"Left out {quote(name)}: it is an id.")
        elif (times := as_times(name, values, cells[name])) is not None:
            found.clocks[name] = times
        elif is_calendar(name, values):
            found.calendar[name] = values
        elif chosen:
            continue
        elif (reason := why_no_variable(values, cells[name])) is None:
            found.variables.append(name)
        elif reason != "empty" or name != f"column {place}":
            notes.append(f"Left out {quote(name)}: it is {reason}.")
    notes += [f"Left out {quote(name)}: it is a time or an index." for name in found.clocks | found.calendar]
    if not found.variables:
        raise ValueError(f"{raw.source} has no column of numbers to diagnose. {' '.join(notes)}".strip())
    return found, notes


def check_rows_are_steps(columns: Columns, source: str) -> None:
    check_not_wide(columns.variables, columns.clocks.values(), source)
    # People's numbers count as steadily as steps do.
    people = [name for name in columns.clocks if role_of(name) in ("person", "source")]
    unnamed = [n for n in columns.clocks if n.startswith("column ") and is_numeric(columns.numbers[n])]
    if not columns.calendar and set(columns.clocks) <= {*people, *unnamed}:
        ids = [name for name in columns.ids if columns.cells[name][0] != columns.cells[name][-1]]
        check_not_people(columns.numbers, people + ids, source)


def runs_backwards(name: str, times: np.ndarray) -> bool:
    """An age before the present grows as time goes back."""
    is_age = bool({"bp", "ka", "kyr", "ago"} & set(words(name))) or "b2k" in name
    return bool(times[0] > times[-1]) != is_age


def check_length(raw: RawTable, count: int, least: int) -> None:
    if count < least:
        turned = " Each row should be a step, and each column a variable." * (len(raw.columns) > count > 0)
        raise ValueError(f"{raw.source} has {count} rows of data, and needs at least {least}.{turned}")


def why_no_variable(values: np.ndarray, column: Any) -> str | None:
    if np.isnan(values).all() and (isinstance(column, np.ndarray) or set(column) <= set(MISSING)):
        return "empty"
    if is_numeric(values) or isinstance(column, np.ndarray):
        return None
    # Numbers with units are a number column to mend, not text to leave out.
    filled = [cell for cell in column[:: len(column) // 500 + 1] if cell not in MISSING]
    numerals = sum(is_value(c) or bool(re.fullmatch(r"\W{0,2}\d[\d.,]*\s?[^\s\d]{1,4}", c)) for c in filled)
    return "text" if numerals < len(filled) / 4 else None


def check_numbers(values: np.ndarray, column: Any, name: str, raw: RawTable, close_gaps: bool) -> None:
    bad = np.flatnonzero(~(np.abs(values) < 1e150)).tolist()
    bad = [i for i in bad if not close_gaps or str(column[i]) not in MISSING]
    if not bad:
        return
    cell = str(column[bad[0]])
    if cell in MISSING:
        fault = "there is a gap. Fill it, leave the column out, or drop such rows with --close-gaps"
    elif not np.isnan(values[bad[0]]):
        fault = f"{quote(cell)} is infinite or too large"
    else:
        fault = f"{quote(cell)} is not {'written like the other numbers' if is_value(cell) else 'a number'}"
    others = f" The column has {len(bad) - 1:,} more such cell{'s' * (len(bad) > 2)}." * (len(bad) > 1)
    raise ValueError(f"{raw.source}, row {raw.rows[bad[0]]}, column {quote(name)}: {fault}.{others}")


def check_empty_rows(raw: RawTable) -> None:
    """With no time column, an empty row may be a gap, or the end of the table."""
    steps = np.diff(raw.rows)
    if len(steps) and steps.max() > steps.min():
        place = f"row {raw.rows[int(np.argmax(steps > steps.min()))] + 1}, column {quote(raw.names[0])}"
        raise ValueError(f"{raw.source}, {place}: there is a gap. Fill it, or skip it with --close-gaps.")
