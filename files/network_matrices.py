"""Networks kept as matrices, with names above them, beside them, both or neither."""

import re

from itinerant.files.headings import is_heading, role_of
from itinerant.files.messages import Unclear, quote
from itinerant.files.network_listing import Listing, plain_name, to_weight
from itinerant.files.tables import MISSING, TOTAL, Cells, to_number


def to_entry(cell: str) -> float | None:
    return 0.0 if cell in MISSING else to_weight(cell)


def name_key(name: str) -> str:
    """R writes the column of "Ann Lee" as Ann.Lee, and that of 1 as X1."""
    return re.sub(r"^[xv](?=\d)", "", plain_name(name)) or name


def parse_matrix(cells: Cells, filename: str, layout: str | None) -> Listing | None:
    """None if the table is no matrix, and `layout` does not say that it is one."""
    rows, width = cells.rows, max(map(len, cells.rows))
    if len(rows) < 2 or width < 2 or (not layout and len(rows) > 2 * width + 2):
        return None
    top, side = rows[0], [row[0] for row in rows[1:]]
    grid = [row + [""] * (width - len(row)) for row in rows]
    inner = [cell for row in grid[1:21] for cell in row[1:] if cell]
    if sum(to_entry(cell) is None for cell in inner) > len(inner) / 2 and not layout:
        return None
    above = top if len(top) == width - 1 and top[0] else grid[0][1:]  # R leaves out the corner
    shared = len(set(map(name_key, above)) & set(map(name_key, side)))
    numbered = width > 3 and bool(inner) and top[1:] == side == [str(i) for i in range(1, width)]
    corner = len(top) == width - 1 and len(rows) == width and shared == len(side) and to_entry(top[0]) is None
    corner = corner or numbered or not top[0] or (to_number(top[0]) is None and bool(inner))
    if layout == "two-mode" or (corner and shared >= max(2, len(side) / 2)):
        body = [row[1:] for row in grid[1:]]
        return named_matrix(side, above, body, cells.lines[1:], filename, layout)
    if len(rows) == width:
        names, body = [str(i) for i in range(width)], grid
    elif len(rows) == width + 1 and len(set(top)) == width and (width > 4 or not is_heading(top[0])):
        names, body = top, grid[1:]
    elif len(rows) == width - 1 and len({top[0], *side}) == len(rows):
        names, body = [top[0], *side], [row[1:] for row in grid]
    elif layout:
        raise ValueError(f"{filename} is not square, and its rows and columns do not have the same names.")
    else:
        return None
    if not layout and not is_bare_matrix(body, names):
        return None
    return named_matrix(names, names, body, cells.lines[-len(body) :], filename, "matrix")


def is_bare_matrix(body: list[list[str]], names: list[str]) -> bool:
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
    side: list[str],
    above: list[str],
    body: list[list[str]],
    lines: list[int],
    filename: str,
    layout: str | None,
) -> Listing:
    listing = Listing("two-mode matrix" if layout == "two-mode" else "adjacency matrix", directed=True)
    values = [list(map(to_entry, row)) for row in body]
    for _ in range(2):  # the last column, and then the last row
        paired = layout == "two-mode" or name_key(above[-1]) in map(name_key, side)
        if is_margin(above[-1], values, paired):
            listing.remarks.append(f"left out the margin {quote(above[-1])}")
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
