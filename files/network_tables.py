"""Networks kept as tables: edge lists and adjacency matrices."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Self

import networkx as nx

from itinerant.files.tables import (
    MISSING,
    PARQUET,
    WORKBOOK,
    Cells,
    quote,
    read_cells,
    to_number,
    to_value,
)

MAX_PEOPLE = 1_000_000
MAX_TIES = 5_000_000
HEADER_ROWS = 30  # how far down a header may stand

SOURCE = r"source|src|from|ego|sender|origin|tail|start|nominator|respondent"
TARGET = r"target|tgt|dst|dest|destination|to|alter|receiver|recipient|head|end|nominee"
PERSON = (
    r"node|vertex|v|id|name|person|actor|agent|user|student|pupil|member|participant|character|author|"
    r"friend|partner|contact|neighbou?r|follower|followee|colleague|who|whom"
)
WEIGHT = r"(edge|tie)?(weights?|strength|value|count|frequency|freq)|w|n|ties?"
MAX_CELLS = 25_000_000  # a matrix of 5,000 people


@dataclass
class Listing:
    """People and ties as a source lists them, before any are merged or dropped."""

    kind: str
    people: list[Hashable] = field(default_factory=list)
    ties: list[tuple[Any, Any, Any]] = field(default_factory=list)  # one, other, weight
    directed: bool = False
    labels: dict[Hashable, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, graph: nx.Graph, kind: str) -> Self:
        ties = [
            (one, other, data.get("weight", data.get("Weight"))) for one, other, data in graph.edges.data()
        ]
        return cls(kind, list(graph), ties, graph.is_directed())


def check_counts(n_people: int, n_ties: int, filename: str) -> None:
    for count, limit, noun in ((n_people, MAX_PEOPLE, "people"), (n_ties, MAX_TIES, "ties")):
        if count > limit:
            raise ValueError(f"{filename} lists {count:,} {noun}, and the limit is {limit:,}.")


def parse_table(content: bytes, filename: str) -> Listing:
    if content.startswith(PARQUET):
        raise ValueError(f"{filename} is a Parquet file. Save the network as CSV.")
    if not content.startswith(WORKBOOK):
        # networkx.write_edgelist ends each line with a dictionary, of which only the weight matters.
        content = re.sub(rb"(?m)([ \t,;])\{(?:'[^\r\n]*)?\}[ \t]*(?=\r|$)", weight_in_dictionary, content)
    cells = read_cells(
        content, filename, MAX_TIES, MAX_CELLS, ("edges", "ties", "links", "edge list", "edgelist")
    )
    remarks = cells.remarks
    title = title_length(cells)
    if title:
        remarks.append(f"skipped the title above row {cells.lines[title]}")
        cells.rows, cells.lines = cells.rows[title:], cells.lines[title:]
    listing = parse_matrix(cells, filename) or parse_edge_list(cells, filename)
    listing.remarks += remarks
    return listing


def weight_in_dictionary(match: re.Match[bytes]) -> bytes:
    weight = re.search(rb"'weight': (?:np\.\w+\()?([^,})]+)", match[0])
    return match[1] + (weight[1] if weight else b"1")


def find_column(header: list[str], pattern: str) -> int | None:
    """The first column whose name matches, whatever its case and punctuation."""
    names = (plain_name(name) for name in header)
    return next((i for i, name in enumerate(names) if re.fullmatch(pattern, name)), None)


def named_ends(row: list[str]) -> tuple[int, int] | None:
    """The columns of a tie's two ends, if `row` is a header that names them."""
    for first, second in (
        (rf"({PERSON})?({SOURCE})({PERSON}){{0,2}}", rf"({PERSON})?({TARGET})({PERSON}){{0,2}}"),
        (rf"({PERSON}){{1,2}}[1a]", rf"({PERSON}){{1,2}}[2b]"),
        (rf"({PERSON}){{1,2}}", rf"({PERSON}){{1,2}}s?"),
    ):
        one = find_column(row, first)
        other = find_column([name if i != one else "" for i, name in enumerate(row)], second)
        if one is not None and other is not None:
            return one, other
    return None


def header_ends(rows: list[list[str]], at: int) -> tuple[int, int] | None:
    """As `named_ends`, unless the names are people's: "Student 1" and "Student 2" may well be."""
    ends = named_ends(rows[at])
    if ends is None:
        return None
    names = {rows[at][end] for end in ends}
    others = (row for row in rows if row != rows[at])
    numbered = re.compile(rf"(?i)({PERSON})[\W_]*(\d+|[a-z])")
    for row in others:
        if not names.isdisjoint(row):
            return None
    nearby = [row[0] for row in rows[at + 1 : at + 4]]
    if nearby and all(numbered.fullmatch(name) for name in [*names, *nearby]):
        stems = {re.sub(r"[\W_]*(\d+|[a-zA-Z])$", "", name) for name in [*names, *nearby]}
        return None if len(stems) == 1 else ends
    return ends


def title_length(cells: Cells) -> int:
    """How many rows stand above the table."""
    rows, lines = cells.rows, cells.lines
    top = range(min(HEADER_ROWS, len(rows) - 1))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    for i in top:
        if len(rows[i]) >= width and len(rows[i]) <= width + 3 and header_ends(rows, i):
            return i
    for i in top:
        # Without a known header, a title is narrower than the table, and set off from it unless that is wide.
        if len(rows[i]) >= (width - 1 if width > 4 else width) or to_number(rows[i][0]) is not None:
            break
        last = len(rows[i + 1]) >= max(width - 1, 2)
        if last and (lines[i + 1] > lines[i] + 1 or width > 4):
            return i + 1
    return 0


def parse_matrix(cells: Cells, filename: str) -> Listing | None:
    """Read a square table, which may have names above it, beside it or both. None if it is no matrix."""
    rows = cells.rows
    width = max(map(len, rows))
    if abs(len(rows) - width) > 1 or width < 2:
        return None
    top, side = rows[0], [row[0] for row in rows]
    body = [row + [""] * (width - len(row)) for row in rows]
    columns: list[str] | None = None
    # A symmetric matrix without names also begins its rows as it begins its columns.
    numbered = width > 3 and top[1:] == [str(i) for i in range(1, width)]
    has_corner = len(top) == width - 1 or (len(top) == width and (to_number(top[0]) is None or numbered))
    if len(rows) == width and has_corner and (columns := as_row_names(top[1 - width :], side[1:])):
        names, body = side[1:], [row[1:] for row in body[1:]]
    elif (
        len(rows) == width > 4
        and not named_ends(top)
        and all(is_matrix_cell(c) for c in body[1][1:])
        and not is_matrix_cell(top[1])
    ):
        odd = next((name for name in side[1:] if name not in top), None)
        fault = f"the row {quote(odd)} has no column of that name" if odd else "a name is used twice"
        raise ValueError(f"{filename} looks like an adjacency matrix, but {fault}.")
    elif len(rows) == width:
        names = [str(i) for i in range(width)]
    elif len(rows) == width + 1 and len(set(top)) == width and not named_ends(top[:2] if width < 5 else []):
        names, body = top, body[1:]
    elif len(rows) == width - 1 and len(set(side)) == len(side):
        names, body = side, [row[1:] for row in body]
    else:
        return None
    blanks = MISSING if columns or width > 2 else ("",)
    values = [[0.0 if cell in blanks else to_number(cell) for cell in row] for row in body]
    if columns is None and width <= 4 and not small_matrix(values, headed=len(rows) != width, names=names):
        return None
    if columns is not None and width <= 3 and top[0] and any(None in row for row in values):
        return None
    if columns is None and sum(None in row for row in values) > len(values) / 2:
        return None  # a column of names: an edge list that happens to be square, or mismatched names
    columns = columns or names
    listing = Listing("adjacency matrix", list(names), directed=True)
    for name, row, text, line in zip(names, values, body, cells.lines[-len(body) :], strict=True):
        for column, value, cell in zip(columns, row, text, strict=True):
            if value is None and name != column:
                raise ValueError(
                    f"{filename}, row {line}, column {quote(column)}: {quote(cell)} is not a number."
                )
            if value:
                listing.ties.append((name, column, value))
    return listing


def is_matrix_cell(cell: str) -> bool:
    return cell in MISSING or to_number(cell) is not None


def plain_name(name: str) -> str:
    """`name` without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def as_row_names(columns: list[str], rows: list[str]) -> list[str] | None:
    """The row that each column stands for, if they pair off. R writes "Ann Lee" as Ann.Lee, and 1 as X1."""
    for key in (str, lambda name: re.sub(r"^[xv](?=\d)", "", plain_name(name))):
        by_key = {key(name): name for name in rows}
        if len(by_key) == len(rows) > 1 and set(map(key, columns)) == set(by_key):
            return [by_key[key(name)] for name in columns]
    return None


def small_matrix(values: list[list[float | None]], headed: bool, names: list[str]) -> bool:
    """Tell a matrix of up to four people from an edge list of the same shape."""
    flat = {value for row in values for value in row}
    if None in flat or len(values) < 2:
        return False
    if len(values) == 2 and headed and all(to_number(name) is not None for name in names):
        return False
    symmetric = len(values) > 2 and values == [list(column) for column in zip(*values, strict=True)]
    return (
        flat <= {0, 1} or symmetric or (len(values) > 2 and not any(row[i] for i, row in enumerate(values)))
    )


def parse_edge_list(cells: Cells, filename: str) -> Listing:
    rows, lines = cells.rows, cells.lines
    listing = Listing("edge list")
    ends = header_ends(rows, 0)
    header = rows[0] if ends or heads_numbers(rows) else []
    if header:
        rows, lines = rows[1:], lines[1:]
        indexed = len(header) > 2 and all(row[0].isdigit() for row in rows)  # as pandas writes it
        weight_first = find_column(header[:2], WEIGHT) is not None
        if ends is None and (len(header) > 4 or weight_first or not (header[0] or indexed)):
            raise not_a_network(cells, filename)
        one, other = ends or ((0, 1) if header[0] else (1, 2))
        weight = find_column([name if i not in (one, other) else "" for i, name in enumerate(header)], WEIGHT)
        if weight is None and ends is None and len(header) == 3 and header[0]:
            weight = 2 if all(to_number(row[2]) is not None for row in rows if len(row) > 2) else None
        unused = [quote(name) for i, name in enumerate(header) if name and i not in (one, other, weight)]
        if unused:
            listing.remarks.append(f"did not use the column{'s' * (len(unused) > 1)} {', '.join(unused[:5])}")
    else:
        one, other, weight = 0, 1, 2
        widths = set(map(len, rows))
        if max(widths) > 4 or max(widths) < 2 or (4 in widths and 2 in widths):
            raise not_a_network(cells, filename)
        if (
            len(rows) > 1
            and len(rows[0]) > 1
            and not any(set(rows[0][:2]) & set(row[:2]) for row in rows[1:])
        ):
            listing.remarks.append(f"took row {lines[0]} ({', '.join(rows[0][:2])}) for a tie, not a header")

    people: dict[Hashable, None] = {}
    for line, row in zip(lines, rows, strict=True):
        if row == header:
            continue  # files joined end to end repeat it
        if header and len(row) > len(header):
            raise ValueError(
                f"{filename}, row {line} has {len(row)} cells under a header of {len(header)}. "
                "Put quotation marks round a name that holds the separator."
            )
        pair = [row[end] for end in (one, other) if end < len(row) and row[end]]
        for person in pair:
            people[person] = None
        cell = row[weight] if weight is not None and weight < len(row) else ""
        value = 1.0 if not cell else to_value(cell)
        if len(pair) == 2 and (value is None or value != value):
            hint = (
                "" if header else " Name the columns (source, target), and quote names with spaces or commas."
            )
            raise ValueError(f"{filename}, row {line}: the weight {quote(cell)} is not a number.{hint}")
        if len(pair) == 2:
            listing.ties.append((*pair, value))  # type: ignore[arg-type]
    listing.people = list(people)
    return listing


def heads_numbers(rows: list[list[str]]) -> bool:
    """Whether the first row is all text, above a column that is all numbers."""
    if len(rows) < 2 or len(rows[0]) < 2 or any(to_number(cell) is not None for cell in rows[0]):
        return False
    columns = ([row[i] for row in rows[1:200] if i < len(row)] for i in range(len(rows[0])))
    return any(
        len(column) > min(len(rows) - 1, 199) / 2
        and all(to_number(cell) is not None and not cell.isalpha() for cell in column if cell)
        for column in columns
    )


def not_a_network(cells: Cells, filename: str) -> ValueError:
    line, row = max(zip(cells.lines, cells.rows, strict=True), key=lambda pair: len(pair[1]))
    return ValueError(
        f"{filename} is neither an edge list nor a matrix (rows: {len(cells.rows):,}; cells in row {line}: "
        f"{len(row):,}). "
        "An edge list needs two names a row, or columns headed source and target. A matrix must be square, "
        "with the same names above and beside it."
    )
