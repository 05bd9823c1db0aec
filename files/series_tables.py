"""Find the header and the columns in a file of series. `series` decides what they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from itinerant.files.content import PARQUET
from itinerant.files.messages import Unclear, quote
from itinerant.files.series_numbers import is_value
from itinerant.files.tables import DATE, MISSING, Cells, read_cells, read_parquet

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 10_000_000


@dataclass
class RawTable:
    """Columns as they came: arrays of numbers or dates, or sequences of text."""

    source: str
    names: list[str]
    columns: list[Any]
    rows: Sequence[Any]  # what a message calls each row
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    from_lines: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame, source: str, rows: Sequence[Any] | None = None) -> Self:
        check_shape(len(frame), len(frame.columns), source)
        if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
            frame = frame.reset_index(allow_duplicates=True)
        columns: list[Any] = []
        for _, column in frame.items():
            if pd.api.types.is_complex_dtype(column):
                raise ValueError(
                    f"{source}, column {column.name!r}: give real and imaginary parts a column each."
                )
            if pd.api.types.is_timedelta64_dtype(column):
                column = column.dt.total_seconds()
            if pd.api.types.is_numeric_dtype(column):
                columns.append(column.to_numpy(float, na_value=np.nan))
            else:
                columns.append(column.astype(str).fillna("").str.strip().tolist())
        return cls(
            source, [str(name) for name in frame.columns], columns, frame.index if rows is None else rows
        )

    def keep(self, rows: list[int]) -> None:
        self.columns = [c[rows] if isinstance(c, np.ndarray) else [c[i] for i in rows] for c in self.columns]
        self.rows, self.from_lines = [self.rows[i] for i in rows], False


def check_shape(n_rows: int, n_columns: int, source: str) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        hint = " Each row should be a step, and each column a variable." if n_columns > n_rows else ""
        raise ValueError(
            f"{source} has {n_rows:,} rows and {n_columns:,} columns. The limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS} columns and {MAX_CELLS:,} cells.{hint}"
        )


def parse_series(
    content: bytes, filename: str, decimal: str | None = None, sheet: str | None = None
) -> RawTable:
    if content.startswith(PARQUET) and not sheet:
        frame = read_parquet(content, filename, MAX_CELLS)
        return RawTable.of(frame, filename, range(1, len(frame) + 1))
    cells = read_cells(content, filename, MAX_ROWS, MAX_CELLS, sheet=sheet)
    join_decimals(cells, filename, decimal)
    width = Counter(map(len, cells.rows[-1000:])).most_common(1)[0][0]
    start = first_data_row(cells.rows, width)
    if start is None:
        raise ValueError(f"{filename} has no rows of numbers.")
    header, header_line = find_header(cells, start, width)
    notes = [f"{remark[0].upper()}{remark[1:]}." for remark in cells.remarks]
    skipped = [str(line) for line in cells.lines[:start] if line != header_line]
    if skipped:
        notes.append(f"Skipped row{'s' * (len(skipped) > 1)} {', '.join(skipped)}, above the numbers.")
    cells.drop(start)
    check_shape(len(cells.rows), max(map(len, cells.rows)), filename)
    padding = [""] * (width - len(header)) * (cells.separator not in (" ", "\t"))  # for unnamed last columns
    columns = cells.columns(header and header + padding, filename)
    names = [column.pop(0) or f"column {i + 1}" for i, column in enumerate(columns)]
    return RawTable(filename, names, columns, cells.lines, cells.separator, notes, from_lines=True)


def join_decimals(cells: Cells, filename: str, decimal: str | None) -> None:
    """Rows such as 19,66 are two whole numbers, or one number with a decimal comma."""
    start = next((i for i, row in enumerate(cells.rows) if is_value(row[0])), 0)
    body, above = cells.rows[start:], cells.rows[max(start - 1, 0) : start]
    spaced = cells.separator == " " and all(
        re.fullmatch(r"-?\d{1,3}( \d{3})*", " ".join(row)) for row in body
    )
    if spaced and len(set(map(len, body))) > 1:  # 1 008 above 999
        cells.rows, cells.separator = [[" ".join(row)] for row in cells.rows], ";"
    if cells.separator != "," or decimal == "." or (above and len(above[0]) > 1):
        return
    texts = [",".join(row) for row in body]
    if not all(
        re.fullmatch(r"[-−]?(\d+|\d{1,3}(\.\d{3})+(?=,\d\d?$))(,\d+([eE][-+]?\d+)?)?%?", t) for t in texts
    ):
        return
    if decimal or above or any(len(row) == 1 or re.match(r"0\d", row[1]) for row in body):
        cells.rows[start:], cells.separator = [[text] for text in texts], ";"
    elif len({row[0] for row in body}) < len(body):  # or else the first column counts the rows
        question = f"In {filename}, is {quote(texts[0])} one number with a decimal comma, or two numbers?"
        raise Unclear(question, decimal=",|.")


def first_data_row(rows: list[list[str]], width: int) -> int | None:
    """The first row below any title, header and units."""
    sample = rows[len(rows) // 2 :][:100]
    numeric = [i for i in range(width) if sum(is_value(r[i]) for r in sample if i < len(r)) > len(sample) / 2]

    def values(row: list[str]) -> list[str]:
        return [row[i] for i in numeric if i < len(row)]

    start = next(
        (i for i, row in enumerate(rows) if sum(map(is_value, values(row))) > len(numeric) / 2), None
    )
    if start is None:
        return None
    # A first row with gaps is still data, so that it is reported rather than skipped.
    while start > 1 and len(rows[start - 2]) >= width - 1:
        above = values(rows[start - 1])
        if not (any(map(is_value, above)) or (above and set(above) <= set(MISSING) - {"-"})):
            break
        start -= 1
    if start == 1 and any(map(is_value, values(rows[0]))) and is_value(rows[0][0]):
        start = 0
    return 1 if start == 0 and numbers_columns(rows, width) else start


def numbers_columns(rows: list[list[str]], width: int) -> bool:
    """Whether the whole numbers in the first row are headings, as in "0,1,2" or "time,101,205"."""
    titles = [c for c in rows[0] if c[:1].isalpha() and c not in MISSING and not is_number_or_date(c)]
    rest = [cell for cell in rows[0] if cell not in titles]
    if rows[0][0] in titles and len(rest) > 1 and all(map(str.isdecimal, rest)):
        above_times = all(is_number_or_date(row[0]) for row in rows[1:20])
        return above_times or (len(rest) > 4 and bool(np.all(np.diff(list(map(int, rest))) == 1)))
    top = [int(cell) if cell.isdecimal() else np.nan for cell in rows[0] if cell]
    fractions = not all(cell.lstrip("-").isdecimal() for row in rows[1:20] for cell in row)
    counts = len(top) > 1 and np.all(np.diff(top) == 1) and (fractions or (top[0] == 0 and width > 2))
    return bool(counts and (width > 2 or top[0] == 0)) or rows[0][:2] == ["", "0"]


def is_number_or_date(cell: str) -> bool:
    return is_value(cell) or bool(re.fullmatch(DATE, cell))


def find_header(cells: Cells, start: int, width: int) -> tuple[list[str], int | None]:
    """The names of the columns and their row's number: the fullest row above the numbers, units aside."""

    def merit(i: int) -> tuple[int, int]:
        names = {name for name in cells.rows[i] if name and not re.fullmatch(r"[(\[].*[)\]]|[-%]", name)}
        adjoins = cells.lines[start] - cells.lines[i] == start - i
        return len(names), (-i if adjoins else i - 2 * start)

    if wide := [i for i in range(max(start - 3, 0), start) if len(cells.rows[i]) >= width - 1]:
        best = max(wide, key=merit)
        if len(cells.rows[best]) >= min(width, 2) or merit(best)[1] == -best:
            return cells.rows[best], cells.lines[best]
    return next(iter(cells.commented_headers(width)), []), None
