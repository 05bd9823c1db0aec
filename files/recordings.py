"""Who did what when: a table of actions, or speaking turns, from a file or from Python."""

import csv
import math
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from itinerant.files import turns
from itinerant.files.content import PARQUET, decode, read_bytes, unpack
from itinerant.files.headings import words
from itinerant.files.messages import quote
from itinerant.files.tables import MISSING, Cells, check_cells, read_cells, read_parquet, to_number

GAP = -1
MAX_STEPS, MAX_CELLS = 1_000_000, 20_000_000
STEP = {"step", "steps"}
TIME = STEP | {"time", "t", "tick", "round", "trial", "period", "bin", "index", "timestep", "timestamp"}
TIME |= {"date", "second", "seconds", "minute", "minutes", "hour", "day", "week", "month", "year", "unnamed"}
ACTION = {"action", "choice"}
TRUTHS = {"false": 0, "no": 0, "true": 1, "yes": 1}


@dataclass
class Recording:
    """What each person was seen to do at each step, before any model gives it a meaning."""

    name: str
    people: list[Hashable]
    # Steps by people: the text of each cell, or for speaking turns the share of the step spent speaking
    cells: np.ndarray
    lines: np.ndarray | None = None  # the row that each cell came from; None for speaking turns
    remarks: list[str] = field(default_factory=list)

    def actions(self, choices: int = 3, names: Sequence[str] = ()) -> np.ndarray:
        """Steps by people, as numbers below `choices` or GAP. `names` are the words for 0, 1, 2, ..."""
        if self.lines is None:
            return turns.actions_of(self.cells, choices)
        known = TRUTHS | {name.casefold(): place for place, name in enumerate(names)}
        places, texts = pd.factorize(self.cells.ravel())
        codes = np.array([_code(text, known, choices) for text in texts])[places].reshape(self.cells.shape)
        for step, person in np.argwhere(codes < GAP)[:1]:
            allowed = [f"{code} ({names[code]})" if names else str(code) for code in range(choices)]
            raise ValueError(
                f"{self.name}, row {self.lines[step, person]}: {quote(str(self.people[person]))} has the "
                f"action {quote(self.cells[step, person])}. The model's are {', '.join(allowed[:12])}. "
                "Leave the cell empty for a gap."
            )
        return codes


def _code(text: str, known: Mapping[str, int], choices: int) -> int:
    number = GAP if text in MISSING else known.get(text.casefold(), to_number(text))
    return int(number) if number in range(GAP, choices) else GAP - 1  # type: ignore[arg-type]


def read_recordings(
    source: Any, bin_seconds: float | None = None, name: str = "The recording"
) -> list[Recording]:
    """The recordings in a file, DataFrame or array. Only speaking turns may hold several meetings."""
    if bin_seconds is not None and not (isinstance(bin_seconds, Real) and 0 < bin_seconds < math.inf):
        raise ValueError(f"The length of a bin must be a number of seconds above 0, not {bin_seconds!r}.")
    if isinstance(source, str | PathLike):
        name = Path(source).name
        content = read_bytes(source)
        if content.startswith(PARQUET):
            return read_recordings(read_parquet(content, name, MAX_CELLS), bin_seconds, name)
        cells = read_cells(content, name, MAX_STEPS, MAX_CELLS, ("turns", "actions", "recording"))
    else:
        content, cells = b"", _cells_of(source, name)
    if meetings := turns.read_turns(cells, name):
        return [
            Recording(title, *turns.binned(each, title, bin_seconds, MAX_STEPS, MAX_CELLS))
            for title, each in meetings.items()
        ]
    if bin_seconds is not None:
        raise ValueError(f"{name} is a table of actions, so the length of a bin means nothing for it.")
    if content:
        _find_header(cells, name)
        _restore_empty_rows(cells, content, name)
    return [_table(cells, name)]


def _cells_of(source: Any, name: str) -> Cells:
    if not isinstance(source, pd.DataFrame | np.ndarray | Mapping | list | tuple):
        raise ValueError(
            f"A recording is a file's path, a DataFrame or an array, not {type(source).__name__}."
        )
    if isinstance(source, list | tuple):
        for row, each in enumerate(source, 1):
            if np.ndim(each) != np.ndim(source[0]) or np.size(each) != np.size(source[0]):
                raise ValueError(f"{name}, row {row}: it is not as long as the first row.")
    if isinstance(source, np.ndarray) and source.ndim != 2:
        raise ValueError(f"{name} must have a row for each step and a column for each person.")
    table = pd.DataFrame(source)
    if any(_is_time(str(each)) for each in table.index.names if each):
        table = table.reset_index()
    check_cells(table.size, name, MAX_CELLS)
    body = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    rows = [[str(cell).strip() for cell in row] for row in (table.columns, *body)]
    return Cells(rows, list(range(len(rows))))


def _is_time(heading: str) -> bool:
    """A person may be called "T1" or "Ann Day", so the whole heading counts, less its unit."""
    found = words(re.sub(r"[(\[].*|: 0$", "", heading))
    return bool(found) and found[0] in TIME and set(found) <= TIME | {"s", "sec", "ms", "min", "no", "number"}


def _find_header(cells: Cells, name: str) -> None:
    """Drop a title, and number the people if no row names them."""
    usual = np.median([len(row) for row in cells.rows[:50]])
    while len(cells.rows) > 1 and usual > 1 == len(cells.rows[0]) and _is_a_name(cells.rows[0][0]):
        cells.drop(1)
    first, below = cells.rows[0], {cell.casefold() for row in cells.rows[1:] for cell in row}
    if any(_is_a_name(cell) and cell.casefold() not in below for cell in first):
        return
    filled = [cell for cell in first if cell]
    if len(set(filled)) == len(filled) > 1 and all(to_number(cell) is not None for cell in filled):
        if set(filled) - below or first == ["", *map(str, range(len(filled)))]:
            return
        if filled in ([str(n + start) for n in range(len(filled))] for start in (0, 1)):
            raise ValueError(
                f"{name}, row {cells.lines[0]}: these may be people's numbers or their first actions. "
                "Put their names in the first row, or begin each row with its step, under the heading step."
            )
    cells.rows.insert(0, [str(place) for place in range(max(map(len, cells.rows)))])
    cells.lines.insert(0, cells.lines[0] - 1)
    cells.remarks.append("found no names, so numbered the people from 0")


def _is_a_name(cell: str) -> bool:
    return cell not in MISSING and to_number(cell) is None


def _restore_empty_rows(cells: Cells, content: bytes, name: str) -> None:
    """A row of empty cells is a step at which nobody was seen. A row that stops short is a mistake."""
    width, filled = len(cells.rows[0]), dict(zip(cells.lines, cells.rows, strict=True))
    text = decode(unpack(content, name), name)[0].split("\n") if cells.separator else []
    for line in range(cells.lines[0] + 1, cells.lines[-1] + 1):
        written = text[line - 1] if text else ""
        if line not in filled:
            is_empty = not written.strip(f'{cells.separator}" ')
            if not text or (is_empty and (cells.separator in written.strip(" ") or written == '""')):
                filled[line] = []
        elif text and len(filled[line]) < width:
            parts = (
                written.split()
                if cells.separator == " "
                else next(csv.reader([written], delimiter=cells.separator))
            )
            if len(parts) < width:
                raise ValueError(
                    f"{name}, row {line}: it has {len(parts)} of {width} cells. Write NA for a gap."
                )
    cells.lines = sorted(filled)
    cells.rows = [filled[line] for line in cells.lines]


def _table(cells: Cells, name: str) -> Recording:
    header, rows, lines = cells.rows[0], cells.rows[1:], cells.lines[1:]
    cells.check_width(len(header), name)
    if not rows or not header:
        raise ValueError(f"{name} has no steps.")
    body, numbers = np.array([row + [""] * (len(header) - len(row)) for row in rows], object), np.array(lines)
    clocks = [place for place, each in enumerate(header) if _is_time(each) or not (place or each)]
    columns = [place for place in range(len(header)) if place not in clocks]
    if not clocks:
        steps = np.arange(len(body))
        if empty := int(pd.DataFrame(body).isin(MISSING).all(axis=1).sum()):
            cells.remarks.append(f"took {empty:,} empty rows for steps at which nobody was seen")
    else:
        clock = min(clocks, key=lambda place: (header[place].casefold() not in STEP, not header[place]))
        body, numbers = (each[(body != "").any(axis=1)] for each in (body, numbers))
        steps = _steps(body[:, clock], header[clock], numbers, name, cells.remarks)
    who, what = (turns.column_of(header, each) for each in (turns.PERSON, ACTION))
    if clocks and who is not None and what is not None:  # a row for each person at each step
        places, people = _named(body[:, who], numbers, name)
        entries = steps, places, body[:, what], numbers
    else:
        people = _people([header[place] for place in columns], name, cells.lines[0])
        every = np.tile(np.arange(len(columns)), len(body))
        entries = steps.repeat(len(columns)), every, body[:, columns].ravel(), numbers.repeat(len(columns))
    return Recording(name, list(people), *_laid_out(*entries, name), cells.remarks)


def _named(column: np.ndarray, lines: np.ndarray, name: str) -> tuple[np.ndarray, Any]:
    """Each row's place among the people whom `column` names, and those people."""
    for line in lines[column == ""][:1]:
        raise ValueError(f"{name}, row {line}: it names nobody.")
    names = turns.Names()
    spelt = [names.checked(each, f"{name}, row {line}") for each, line in zip(column, lines, strict=True)]
    return pd.factorize(np.array(spelt, object))


def _people(names: list[str], name: str, line: int) -> list[str]:
    if not names:
        raise ValueError(f"{name} has no column for a person.")
    for each, count in Counter(names).items():
        if not each or count > 1:
            fault = f"two columns are called {quote(each)}" if each else "a column has no name"
            raise ValueError(f"{name}, {f'row {line}' if line else 'header'}: {fault}.")
    return names


def _steps(texts: np.ndarray, heading: str, lines: np.ndarray, name: str, remarks: list[str]) -> np.ndarray:
    """Each row's step, counted from 0. Those that a clock skips are gaps."""
    times = np.array([turns.to_seconds(text) for text in texts], float)
    if not len(times):
        raise ValueError(f"{name} has no steps.")
    if np.isnan(times[0]) and heading.casefold() not in STEP:  # dates, or labels
        return pd.factorize(texts)[0]
    for place in np.flatnonzero(~np.isfinite(times))[:1]:
        raise ValueError(f"{name}, row {lines[place]}: {quote(texts[place])} is not a step or a time.")
    if heading.casefold() in STEP:
        steps = times - 1
        remarks += ["left out step 0, which is the model's own start"] * bool((times == 0).any())
    else:
        apart = np.diff(np.unique(times))
        steps = (times - times.min()) / (np.sort(apart)[(len(apart) - 1) // 2] if len(apart) else 1)
    stray = (abs(steps - steps.round()) > 0.05) | (steps < -1) | (steps >= MAX_STEPS)
    for place in np.flatnonzero(stray)[:1]:
        raise ValueError(
            f"{name}, row {lines[place]}: {quote(texts[place])} is not on a whole step "
            f"from 1 to {MAX_STEPS:,}."
        )
    return steps.round().astype(int)


def _laid_out(
    steps: np.ndarray, people: np.ndarray, texts: np.ndarray, lines: np.ndarray, name: str
) -> tuple[np.ndarray, np.ndarray]:
    shape = steps.max() + 1, people.max() + 1
    if not 0 < shape[0] * shape[1] <= MAX_CELLS:
        raise ValueError(f"{name} must have from 1 to {MAX_CELLS:,} cells, counting gaps.")
    for line in lines[pd.Index(steps * shape[1] + people).duplicated()][:1]:
        raise ValueError(f"{name}, row {line}: it repeats an earlier row's step. Give each recording a file.")
    cells, rows, kept = np.full(shape, "", object), np.zeros(shape, int), steps >= 0
    cells[steps[kept], people[kept]], rows[steps[kept], people[kept]] = texts[kept], lines[kept]
    return cells, rows
