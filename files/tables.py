"""Split a text file or workbook into cells, as the first step of reading a series or a network."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from itinerant.files.content import WORKBOOK, check_size, decode, unpack
from itinerant.files.messages import Unclear, find, listed, quote, shorten

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ("\t", ";", ",", "|")  # a comma inside a name or number is commoner than a tab or semicolon
MISSING = ("", "-", "--", "–", "—", ".", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None")
TOTAL = r"(?i)((grand|row|column) )?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|average|mean|Σ):?"
DATE = r"\d{1,4}[-/.](\d{1,2}|\w{3})[-/.]\d{1,4}.*|\d{4}-\d\d|\d+:\d\d.*"
DATE += r"|(\w+,? )?[A-Za-z]{3,9}\.? (\d\d?,? )?\d{4}([ ,].*)?"

Where = Mapping[str, object] | Sequence[str] | str


@dataclass
class Cells:
    """The rows that hold anything, as stripped text with no empty cells at the end."""

    rows: list[list[str]]
    lines: list[int]  # each row's number, as an editor or spreadsheet shows it
    separator: str = ""  # empty for a workbook
    comments: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what the user should know of the reading
    sheets: list[str] = field(default_factory=list)

    def drop(self, count: int) -> None:
        del self.rows[:count], self.lines[:count]

    def commented_headers(self, width: int) -> list[list[str]]:
        """The comments that have a word for each column, as numpy.savetxt writes a header; the last first."""
        split = (re.split(r"\s*[,;\t|]\s*" if re.search(r"[,;\t|]", c) else r"\s+", c) for c in self.comments)
        return [names for names in split if len(names) == width][::-1]

    def check_width(self, width: int, filename: str) -> None:
        for row, line in zip(self.rows, self.lines, strict=True):
            if len(row) > width:
                raise ValueError(
                    f"{filename}, row {line} has {len(row)} cells under a header of {width}. "
                    "Put quotation marks round a name or number that holds the separator."
                )

    def columns(self, header: list[str], filename: str, spills: bool = False) -> list[list[str]]:
        """Each column, with its header first. Only if the last `spills` may a row outrun the header."""
        widths = set(map(len, self.rows))
        first = self.rows[0][0]
        named = self.separator in (" ", "\t") and (first in ("0", "1") or re.fullmatch(DATE, first))
        if header and named and widths == {len(header) + 1} and self.rows[-1][0] != first:
            header = ["", *header]  # R leaves the column of row names without a header
        if header and not spills:
            self.check_width(len(header), filename)
        width = max(len(header), *widths)
        return [[row[i] if i < len(row) else "" for row in [header, *self.rows]] for i in range(width)]


def read_cells(
    content: bytes,
    filename: str,
    max_rows: int,
    max_cells: int,
    sheet_names: Iterable[str] = (),
    sheet: str | None = None,
) -> Cells:
    """The cells of a text table, which may be gzipped, or of a workbook.

    Of several sheets it reads `sheet`, or else one of `sheet_names`, or else the only one with a table.
    """
    content = unpack(content, filename)
    if content.startswith(WORKBOOK):
        cells = choose_sheet(workbook_cells(content, filename, max_rows), filename, set(sheet_names), sheet)
    elif sheet:
        raise ValueError(f"{filename} is one table, with no sheet or part {quote(sheet)}.")
    else:
        text, remarks = decode(content, filename)
        cells = text_cells(text, filename, max_rows, max_cells)
        cells.remarks += remarks
    if not cells.rows:
        raise ValueError(f"{filename} is empty.")
    # A table need not start in the first column.
    while not any(row[0] for row in cells.rows):
        cells.rows = [row[1:] for row in cells.rows]
    while len(cells.rows) > 2 and is_footer(cells):
        cells.remarks.append(f"left out row {cells.lines.pop()} ({shorten(cells.rows.pop()[0])})")
    return cells


def is_footer(cells: Cells) -> bool:
    """Whether the last row holds totals, or is a sentence below the table."""
    label, *sums = cells.rows[-1]
    if sums:
        return bool(re.fullmatch(TOTAL, label)) and all(not c or to_number(c) is not None for c in sums)
    set_off = cells.lines[-1] - cells.lines[-2] > 1 + (cells.lines[-2] - cells.lines[-3] > 1)
    return ": " in label or (set_off and bool(re.search(r"\S+ \S+ \S", label)))


def check_rows(count: int, filename: str, max_rows: int) -> None:
    if count > max_rows + 100:  # room for a title and a header; the caller counts exactly
        raise ValueError(f"{filename} has more than {max_rows:,} rows, which is the limit.")


def check_cells(count: int, filename: str, max_cells: int) -> None:
    if count > max_cells:
        raise ValueError(f"{filename} has more than {max_cells:,} cells, which is the limit.")


def text_cells(text: str, filename: str, max_rows: int, max_cells: int) -> Cells:
    # Where names such as #topic stand in later columns, only a # with a space after it opens a comment.
    # A spreadsheet's error, such as #DIV/0!, never does.
    comment = re.compile(
        r"(#+|%+)(\s|$)|```" if re.search(r'[,;\t]"?#\w', text) else r"(?!#[A-Z/0]+[!?]|#N/A)[#%](?![,;])|```"
    )
    lines = re.sub(r'\A"?sep=.?"? *(?=\n)', "", text.replace("\0", "")).split("\n")
    marked = [line for line in lines if line.lstrip()[:1] in "#%`" and comment.match(line.lstrip())]
    comments, skipped = [line.strip().lstrip("#%` ") for line in marked], set(marked)
    lines = ["" if line.isspace() or line in skipped else line for line in lines]
    check_rows(len(lines) - lines.count(""), filename, max_rows)
    separator = find_separator([line for line in lines if line])
    if separator == " ":
        lines = [" ".join(line.partition(" # ")[0].split()) for line in lines]
    if len(text) > max_cells:
        check_cells(sum(line.rstrip(separator).count(separator) for line in lines), filename, max_cells)
    cells = Cells([], [], separator, comments)
    reader = csv.reader((line + "\n" for line in [*lines, ""]), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num - start > 20 or start <= len(lines) < reader.line_num:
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
    sample = re.sub(r'"[^"]*"', "x", "\n".join(lines[:1000])).split("\n")
    sample = [line for line in sample if re.search(r"[\s;,|]", line.strip(" "))]
    counts = {separator: sum(separator in line for line in sample) for separator in SEPARATORS}
    for separator, count in counts.items():
        # In "Ann,Bob;Cy" below "Name,Friends", the semicolon parts names within a cell.
        inner = counts[","] == len(sample) > count and separator not in sample[0]
        if count > len(sample) / 2 and not (inner and re.search(r"[^\W\d],[^\W\d]", sample[0])):
            # Columns lined up with both tabs and spaces are split at either.
            mixed = separator == "\t" and all(re.fullmatch(r"[\d\s.eE+-]*", line) for line in sample)
            return " " if mixed and any(re.search(r"\d +[\d-]", line) for line in sample) else separator
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > len(sample) / 4 else " "


def workbook_cells(content: bytes, filename: str, max_rows: int) -> dict[str, Cells]:
    import openpyxl

    sheets = {}
    try:
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), filename)
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs write the wrong ones
                cells = sheets[sheet.title.strip()] = Cells([], [])
                for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    if row and not str(row[0]).startswith("# "):
                        add_row(cells, line, ["" if value is None else str(value) for value in row])
                    check_rows(len(cells.rows), filename, max_rows)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError) as error:
        raise ValueError(f"{filename} is not a readable .xlsx workbook: {error}") from None
    return sheets or {"": Cells([], [])}


def read_parquet(content: bytes, filename: str, max_cells: int) -> "pd.DataFrame":
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(io.BytesIO(content))
        check_cells(file.metadata.num_rows * file.metadata.num_columns, filename, max_cells)
        return file.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"{filename} is not a readable Parquet file: {error}") from None


def choose_sheet(sheets: dict[str, Cells], filename: str, usual: set[str], wanted: str | None) -> Cells:
    names = list(sheets)
    sizes = {name: sum(map(len, cells.rows)) for name, cells in sheets.items()}
    fullest = max(names, key=sizes.__getitem__)
    # A short sheet, or one of a single column, is a cover or notes.
    wide = [name for name in names if sizes[name] > 1.5 * len(sheets[name].rows) > 3]
    tables = [name for name in (wide if fullest in wide else names) if sizes[name] > sizes[fullest] / 4]
    found = [names[find(wanted, names, filename, "sheet")]] if wanted else []
    found = found or [name for name in names if name.lower() in usual] or tables or [fullest]
    if len(found) > 1:
        error = Unclear(f"{filename} has tables on the sheets {listed(found)}. Which one?", sheet=found[0])
        error.offers = names
        raise error
    remarks = [f"read the sheet {quote(found[0])}"] * (len(names) > 1)
    return replace(sheets[found[0]], remarks=remarks, sheets=names)


def rows_where(
    where: Where, names: Sequence[str], columns: Sequence[Sequence[str]], source: str
) -> list[int]:
    """The rows that meet every condition, given as {"wave": 1}, "wave=1" or a list of such texts."""
    texts = [where] if isinstance(where, str) else where
    if not isinstance(texts, Mapping) and (bare := [text for text in texts if "=" not in text]):
        raise ValueError(f"Choose rows as COLUMN=VALUE, not as {quote(bare[0])}.")
    conditions = texts.items() if isinstance(texts, Mapping) else (t.partition("=")[::2] for t in texts)
    rows = list(range(len(columns[0])))
    for name, value in conditions:
        column, text = columns[find(name.strip(), names, source)], str(value).strip()
        cells = dict.fromkeys(column[row] for row in rows)
        equal = {c for c in cells if c == text or to_number(str(c)) == to_number(text) is not None}
        if not (rows := [row for row in rows if column[row] in equal]):
            raise ValueError(f"{source} has no row with {name}={text}. That column has {listed(cells)}.")
    return rows


def add_row(cells: Cells, line: int, row: list[str]) -> None:
    row = list(map(str.strip, row))
    while row and not row[-1]:
        row.pop()
    if row:
        cells.rows.append(row)
        cells.lines.append(line)


def to_number(cell: str) -> float | None:
    """The number in `cell`, which may have a decimal comma or a typographic minus, or else None."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    try:
        return None if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return None
