"""Networks kept as matrices, with names above them, beside them, both or neither."""

import re

from itinerant.files.headings import is_heading, role_of, stem_of
from itinerant.files.messages import Unclear, listed, quote
from itinerant.files.network_listing import Listing, plain_name, to_weight
from itinerant.files.tables import MISSING, TOTAL, Cells, to_number

type Names = list[str]
type Rows = list[list[str]]


def to_entry(cell: str) -> float | None:
    return 0.0 if cell in MISSING else to_weight(cell)


def name_key(name: str) -> str:
    """R writes the column of "Ann Lee" as Ann.Lee, and that of 1 as X1."""
    return re.sub(r"^[xv](?=\d)", "", plain_name(name)) or name


def parse_matrix(cells: Cells, filename: str, layout: str | None, header: bool | None) -> Listing | None:
    """None if the table is no matrix, and `layout` does not say that it is one."""
    width = max(map(len, cells.rows))
    if len(cells.rows) < 2 or width < 2 or (not layout and len(cells.rows) > 2 * width + 2):
        return None
    rows, labels = names_first(cells.rows, width)
    if not (found := find_names(rows, layout, header)):
        if layout and header is not None:
            raise ValueError(
                f"{filename} is no matrix if its first row is {'a header' if header else 'data'}."
            )
        if layout:
            raise ValueError(
                f"{filename} is not square, and its rows and columns do not have the same names."
            )
        return None
    side, above, body = found
    listing = named_matrix(side, above, body, cells.lines[-len(body) :], filename, layout)
    listing.remarks += [f"left out {listed(labels)}"] * bool(labels)
    return listing


def padded(rows: Rows, width: int) -> Rows:
    return [row + [""] * (width - len(row)) for row in rows]


def names_first(rows: Rows, width: int) -> tuple[Rows, list[str]]:
    """`rows` with the names in the first column, and the headings of the numbers and traits beside them."""
    top, *body = padded(rows, width)
    keys = list(map(name_key, top))
    for place in [*range(min(width, 8)), width - 1]:
        people = {name_key(row[place]) for row in body} - {""}
        theirs = [i for i, key in enumerate(keys) if key in people]
        if len(theirs) >= max(3, len(people) / 2) and place not in theirs and to_number(top[place]) is None:
            break
    else:
        return rows, []

    def is_label(i: int) -> bool:
        entries = [to_entry(row[i]) for row in body]
        counts = entries == list(range(1, len(body) + 1)) or i < place < theirs[0]
        is_trait = len(top[i]) > 1 and is_heading(top[i]) and stem_of(top[i]) != stem_of(top[theirs[0]])
        return counts or set(entries) - {0} == {None} or (is_trait and not set(entries) <= {0, 1})

    others = sorted(set(range(width)) - {place, *theirs})
    labels = [i for i in others if not re.fullmatch(TOTAL, top[i]) and is_label(i)]
    if not (place or labels):
        return rows, []
    kept = [place, *(i for i in range(width) if i != place and i not in labels)]
    return [[row[i] for i in kept] for row in (top, *body)], [top[i] or f"column {i + 1}" for i in labels]


def find_names(rows: Rows, layout: str | None, header: bool | None) -> tuple[Names, Names, Rows] | None:
    """The names beside the matrix, those above it, and its entries."""
    width = max(map(len, rows))
    top, side, grid = rows[0], [row[0] for row in rows[1:]], padded(rows, width)
    inner = [cell for row in grid[1:21] for cell in row[1:] if cell]
    if sum(to_entry(cell) is None for cell in inner) > len(inner) / 2 and not layout:
        return None
    above = top if len(top) == width - 1 and top[0] else grid[0][1:]  # R leaves out the corner
    shared = len(set(map(name_key, above)) & set(map(name_key, side)))
    numbered = width > 3 and bool(inner) and top[1:] == side == [str(i) for i in range(1, width)]
    corner = len(top) == width - 1 and len(rows) == width and shared == len(side) and to_entry(top[0]) is None
    corner = corner or numbered or not top[0] or (to_number(top[0]) is None and bool(inner))
    if layout == "two-mode" or (corner and shared >= max(2, len(side) / 2)):
        return None if header is False else (side, above, [row[1:] for row in grid[1:]])
    if len(rows) == width and not header:
        names, body = [str(i) for i in range(width)], grid
    elif len(rows) == width + 1 and len(set(top)) == width and header is not False:
        if width <= 4 and is_heading(top[0]):
            return None
        names, body = top, grid[1:]
    elif len(rows) == width - 1 and len({top[0], *side}) == len(rows) and not header:
        names, body = [top[0], *side], [row[1:] for row in grid]
    else:
        return None
    return (names, names, body) if layout or is_bare_matrix(body, names) else None


def is_bare_matrix(body: Rows, names: list[str]) -> bool:
    """Whether a square of cells is a matrix, as a list of ties or of people's traits may be square too."""
    values = [list(map(to_entry, row)) for row in body]
    flat = {value for row in values for value in row}
    if None in flat or not any(c[-1:].isalnum() and c not in MISSING for row in body for c in row):
        return False
    if len(body) == 2 and names != ["0", "1"] and all(map(str.isdigit, names)):
        return False
    symmetric = values == [list(column) for column in zip(*values, strict=True)]
    hollow = not any(row[i] for i, row in enumerate(values))
    return (hollow or symmetric) and (flat <= {0, 1} or len(body) > 2)


def is_margin(name: str, values: list[list[float | None]], paired: bool) -> bool:
    """Whether the last column holds totals or notes, by its name or because it adds up."""
    sums = [sum(filter(None, row[:-1])) for row in values[:-1]]
    adds_up = any(sums) and sums == [row[-1] for row in values[:-1]]
    telling = not paired or (len(sums) > 3 and len(set(sums) - {0}) > 1)
    return bool(re.fullmatch(TOTAL, name)) or role_of(name) == "note" or (adds_up and telling)


def named_matrix(
    side: list[str], above: list[str], body: Rows, lines: list[int], filename: str, layout: str | None
) -> Listing:
    listing = Listing("two-mode matrix" if layout == "two-mode" else "adjacency matrix", directed=True)
    values = [list(map(to_entry, row)) for row in body]
    for margin in ("column", "row"):
        paired = layout == "two-mode" or name_key(above[-1]) in map(name_key, side)
        if is_margin(above[-1], values, paired):
            listing.remarks.append(f"left out the last {margin} {quote(above[-1])}")
            above, values = above[:-1], [row[:-1] for row in values]
        side, above, values = above, side, [list(column) for column in zip(*values, strict=True)]
    if len(set(side)) < len(side) or len(set(above)) < len(above) or "" in side + above:
        raise ValueError(f"{filename} looks like a matrix, but a name is missing or used twice.")
    rows = {name_key(name): name for name in side} | {name: name for name in side}
    columns = [rows.get(name, rows.get(name_key(name), name)) for name in above]
    if layout == "two-mode":
        columns, listing.directed = [f"{name} (column)" if name in rows else name for name in above], False
    elif not layout and (odd := sorted(set(side) ^ set(columns))):
        question = f"{filename} looks like a matrix, but {quote(odd[0])} has a row or a column, and not both."
        raise Unclear(f"{question} Mend it, or say that every name is a person's.", layout="matrix")
    listing.people = [*dict.fromkeys(side + columns)]
    for name, row, text, line in zip(side, values, body, lines, strict=False):
        for column, value, cell in zip(columns, row, text, strict=False):
            if value is None and name != column:
                raise ValueError(
                    f"{filename}, row {line}, column {quote(column)}: {quote(cell)} is not a number."
                )
            if value:
                listing.ties.append((name, column, value))
    return listing
