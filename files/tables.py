"""Split a text file or workbook into cells, as the first step of reading a series or a network."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

MAX_BYTES = 200_000_000
SEPARATORS = ("\t", ";", ",", "|")  # a comma inside a name or number is commoner than a tab or semicolon
MISSING = ("", "-", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None")
PARQUET, WORKBOOK, OLD_WORKBOOK = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass
class Cells:
    """The rows that hold anything, as stripped text with no empty cells at the end."""

    rows: list[list[str]]
    lines: list[int]  # each row's number, as an editor or spreadsheet shows it
    separator: str = ""  # empty for a workbook
    comments: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what the user should know of the reading


def read_bytes(path: str | PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(f"There is no file {file}.")
    if file.is_dir():
        raise IsADirectoryError(f"{file} is a folder, not a file.")
    check_size(file.stat().st_size, file.name)
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)  # a pipe has no size until it is read
    check_size(len(content), file.name)
    return content


def check_size(size: int, filename: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise ValueError(f"{filename} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB.")


def decode(content: bytes, filename: str) -> str:
    """The text of a UTF-8 file, with every kind of line end as a newline."""
    if content.startswith(OLD_WORKBOOK):
        raise ValueError(f"{filename} is an old or password-protected workbook. Save it as .xlsx or CSV.")
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f'{filename} is not UTF-8 text (see line {line}). Save it as UTF-8; Excel calls that "CSV UTF-8".'
        ) from None


def read_cells(
    content: bytes, filename: str, max_rows: int, max_cells: int, sheet_names: Iterable[str] = ()
) -> Cells:
    """The cells of a text table, or of a workbook's sheet: one of `sheet_names`, or else the longest."""
    if content.startswith(WORKBOOK):
        cells = workbook_cells(content, filename, max_rows, set(sheet_names))
    else:
        cells = text_cells(decode(content, filename), filename, max_rows, max_cells)
    if not cells.rows:
        raise ValueError(f"{filename} is empty.")
    label, *sums = cells.rows[-1]
    is_total = re.fullmatch(r"(?i)(grand )?totals?:?|sum|average|mean", label) and len(cells.rows) > 2
    if is_total and len(sums) > 1 and all(not cell or to_number(cell) is not None for cell in sums):
        cells.rows.pop()
        cells.remarks.append(f"left out row {cells.lines.pop()} ({label})")
    # A table need not start in the first column.
    while not any(row[0] for row in cells.rows):
        cells.rows = [row[1:] for row in cells.rows]
    return cells


def check_rows(count: int, filename: str, max_rows: int) -> None:
    if count > max_rows + 100:  # room for a title and a header; the caller counts exactly
        raise ValueError(f"{filename} has more than {max_rows:,} rows, which is the limit.")


def text_cells(text: str, filename: str, max_rows: int, max_cells: int) -> Cells:
    # Where names such as #topic stand in later columns, only a # with a space after it opens a comment.
    # A spreadsheet's error, such as #DIV/0!, never does.
    comment = re.compile(
        r"(#+|%+)(\s|$)|```" if re.search(r'[,;\t]"?#\w', text) else r"(?!#[A-Z/0]+[!?]|#N/A)[#%](?![,;])|```"
    )
    lines = text.replace("\0", "").split("\n")
    comments, filled = [], 0
    for i, line in enumerate(lines):
        bare = line.strip()
        if comment.match(bare):
            comments.append(bare.lstrip("#%` "))
            lines[i] = ""
        elif not bare or (i == 0 and re.fullmatch(r'"?sep=.?"?', bare)):
            lines[i] = ""
        else:
            filled += 1
            check_rows(filled, filename, max_rows)
    separator = find_separator([line for line in lines if line])
    if separator == " ":
        lines = [" ".join(line.partition(" # ")[0].split()) for line in lines]
    if sum(line.rstrip(separator).count(separator) for line in lines) > max_cells:
        raise ValueError(f"{filename} has more than {max_cells:,} cells, which is the limit.")
    cells = Cells([], [], separator, comments)
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num - start > 3 or (reader.line_num > start and reader.line_num == len(lines)):
                raise csv.Error("a quotation mark is never closed")
            add_row(cells, start, row)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{filename}, row {start}: {error}.") from None
    return cells


def find_separator(lines: list[str]) -> str:
    """The first of SEPARATORS that splits most lines, or else a space.

    csv.Sniffer gives up on the ragged rows of a title or an edge list.
    """
    sample = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in lines[:: len(lines) // 200 + 1]]
    sample = [line for line in sample if re.search(r"[\s;,|]", line)]
    counts = {separator: sum(separator in line for line in sample) for separator in SEPARATORS}
    for separator, count in counts.items():
        if count > len(sample) / 2:
            # Columns lined up with both tabs and spaces are split at either.
            mixed = separator == "\t" and all(re.fullmatch(r"[\d\s.eE+-]*", line) for line in sample)
            return " " if mixed and any(re.search(r"\d +[\d-]", line) for line in sample) else separator
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > len(sample) / 4 else " "


def workbook_cells(content: bytes, filename: str, max_rows: int, sheet_names: set[str]) -> Cells:
    import openpyxl

    sheets = []
    try:
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), filename)
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in [s for s in visible if s.title.strip().lower() in sheet_names] or visible:
                sheet.reset_dimensions()  # some programs write the wrong ones
                cells = Cells([], [], remarks=[f"read the sheet {quote(sheet.title)}"] * (len(visible) > 1))
                for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    if row and not str(row[0]).startswith("# "):
                        add_row(cells, line, ["" if value is None else str(value) for value in row])
                    check_rows(len(cells.rows), filename, max_rows)
                sheets.append(cells)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError) as error:
        raise ValueError(f"{filename} is not a readable .xlsx workbook: {error}") from None
    return max(sheets, key=lambda cells: len(cells.rows), default=Cells([], []))


def add_row(cells: Cells, line: int, row: list[str]) -> None:
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    if row:
        cells.rows.append(row)
        cells.lines.append(line)


def to_number(cell: str) -> float | None:
    """The number in `cell`, which may have a decimal comma or a typographic minus, or else None."""
    try:
        return None if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def to_value(cell: str) -> float | None:
    """As `to_number`, with true as 1 and false as 0."""
    return {"true": 1.0, "false": 0.0}.get(cell.lower(), to_number(cell))


def shorten(name: object, most: int = 20) -> str:
    text = str(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(cell: str) -> str:
    """A cell as a message shows it."""
    return repr(shorten(cell, 40))
