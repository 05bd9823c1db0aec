"""Networks kept as tables. This finds the header, and reads lists of ties, nominations and contacts."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import chain, islice, zip_longest

from itinerant.files.network_columns import (
    INNER_SEPARATORS,
    Column,
    find_people,
    find_weight,
    is_heading,
    is_time,
)
from itinerant.files.network_listing import MAX_TIES, Choices, Listing, Preview, to_weight
from itinerant.files.network_matrices import parse_matrix
from itinerant.files.tables import (
    MISSING,
    WORKBOOK,
    Cells,
    Unclear,
    find,
    listed,
    quote,
    read_cells,
    rows_where,
    to_number,
)

MAX_CELLS = 25_000_000  # a matrix of 5,000 people
SHEETS = ("edges", "ties", "links", "edge list", "edgelist")
NOBODY = {
    *MISSING,
    "---",
    "?",
    "n.a.",
    "na",
    "none",
    "NONE",
    "nobody",
    "Nobody",
    "no one",
    "No one",
    "no-one",
}
CODES = {
    "0",
    "-1",
    "-9",
    "-99",
    "-999",
    "99",
    "999",
    "9999",
    "x",
    "X",
    "absent",
}  # which surveys use for no answer


def parse_table(content: bytes, filename: str, choices: Choices, preview: Preview, timed: bool) -> Listing:
    weights = 0
    if not content.startswith(WORKBOOK):
        # networkx.write_edgelist ends each line with a dictionary, of which only the weight matters.
        content, weights = re.subn(
            rb"(?m)([ \t,;])\{(?:'[^\r\n]*)?\}[ \t]*(?=\r|$)", weight_in_dictionary, content
        )
    cells = read_cells(content, filename, MAX_TIES, MAX_CELLS, SHEETS, choices.part)
    cells.comments += ["source target weight"] * bool(weights)
    if choices.header is not False and (title := title_length(cells)):
        cells.remarks.append(f"skipped the title above row {cells.lines[title]}")
        cells.rows, cells.lines = cells.rows[title:], cells.lines[title:]
    width = max(map(len, cells.rows))
    preview.rows, preview.parts, preview.choices = cells.rows[:8], cells.sheets, replace(choices)
    preview.columns = [f"column {i + 1}" for i in range(width)]
    listing = None
    as_list = choices.columns or choices.where or choices.time or choices.nobody is not None
    if choices.layout in ("matrix", "two-mode") and as_list:
        raise ValueError("A matrix is read whole, so it has no columns or rows to choose.")
    if choices.layout in ("matrix", "two-mode") or not (choices.layout or as_list):
        listing = parse_matrix(cells, filename, choices.layout)
    if listing:
        preview.choices.layout = choices.layout or "matrix"
    elif width * len(cells.rows) > 4 * MAX_CELLS:
        raise ValueError(f"{filename} has {len(cells.rows):,} rows, of up to {width:,} cells: too many.")
    else:
        listing = parse_list(to_columns(cells, filename, preview), cells, filename, preview.choices, timed)
    listing.remarks += cells.remarks
    return listing


def weight_in_dictionary(match: re.Match[bytes]) -> bytes:
    weight = re.search(rb"'weight': (?:np\.\w+\()?([^,})]+)", match[0])
    return match[1] + (weight[1] if weight else b"1")


def title_length(cells: Cells) -> int:
    """How many rows stand above the table: above a plain header, or narrow and set off from the rest."""
    rows, lines = cells.rows, cells.lines
    width = Counter(map(len, rows)).most_common(1)[0][0]
    below = {cell for row in rows[1:2000] for cell in row[1:]}
    for i in range(min(30, len(rows) - 1)):
        if sum(map(is_heading, rows[i])) > 1 and has_header(rows[i:]):
            return i
        if len(rows[i]) < max(width - (width > 4), 2) and len(rows[i + 1]) > len(rows[i]):
            set_off = lines[i + 1] > lines[i] + 1 or width > 4 or not rows[i + 1][0]
            if (set_off or any(map(is_heading, rows[i + 1]))) and rows[i][0] not in below:
                return i + 1 if to_number(rows[i][0]) is None else 0
        if rows[i][0] in below or to_number(rows[i][0]) is not None:
            break
    return 0


def has_header(rows: list[list[str]]) -> bool | None:
    """Whether the first row is a header, or None if nothing shows it."""
    top, body = [cell for cell in rows[0] if cell not in NOBODY], [row for row in rows if row != rows[0]]
    if not top or (any(to_number(cell) is not None for cell in top[:3]) and not is_heading(top[0])):
        return False
    again = set(top) & set(chain.from_iterable(body))
    if not all(map(is_heading, again)) or (again and any(row[0] in again for row in body)):
        return False
    # "Student 1" above "Student 3" is a student.
    stems = {re.sub(r"\d+|\b[A-Z]$", "", cell) for cell in [*top[:2], *(row[0] for row in body[:3])]}
    if body and len(stems) == 1 and not body[0][0].isdigit():
        return False
    for column in islice(zip_longest(*body[:200], fillvalue=""), len(rows[0])):
        if (filled := set(column) - NOBODY) and all(to_number(cell) is not None for cell in filled):
            return True
    return True if any(map(is_heading, top)) else None if body else False


def find_header(cells: Cells, filename: str, choices: Choices) -> list[str]:
    """The columns' headings, which are taken off `cells`. They may stand in a comment."""
    top, headed = cells.rows[0], choices.header
    if headed is None:
        by_name = any(
            str(name).casefold() in map(str.casefold, top) for name in choices.columns if str(name).isalpha()
        )
        headed = by_name or has_header(cells.rows)
    if headed:
        # Files joined end to end repeat their header.
        kept = [i for i, row in enumerate(cells.rows) if row != top]
        cells.rows, cells.lines = [cells.rows[i] for i in kept], [cells.lines[i] for i in kept]
        row_names = cells.separator in (" ", "\t") and {len(row) for row in cells.rows} == {len(top) + 1}
        return [""] * (row_names and cells.rows[0][0] == "1") + top
    for comment in cells.comments[::-1]:
        names = re.split(r"\s*[,;\t]\s*" if re.search(r"[,;\t]", comment) else r"\s+", comment)
        if len(names) == max(map(len, cells.rows)) and sum(map(is_heading, names)) > 1:
            return names
    if headed is None:
        question = f"Is row {cells.lines[0]} of {filename} ({listed(top)}) a header, or does it name people?"
        raise Unclear(question, header="yes|no")
    return []


def to_columns(cells: Cells, filename: str, preview: Preview) -> list[Column]:
    choices, count = preview.choices, len(cells.rows)
    header = find_header(cells, filename, choices)
    choices.header = len(cells.rows) < count
    if not cells.rows:
        raise ValueError(f"{filename} lists no people.")
    table = list(zip_longest(header, *cells.rows, fillvalue=""))
    preview.columns = [column[0] or f"column {i + 1}" for i, column in enumerate(table)]
    body = [column[1:] for column in table]
    if choices.where:
        rows = rows_where(choices.where, preview.columns, body, filename)
        body, cells.lines = [tuple(c[row] for row in rows) for c in body], [cells.lines[row] for row in rows]
        cells.remarks.append(f"kept {len(rows):,} of {len(cells.rows):,} rows")
    spills = choices.layout == "nominations" or (header and header[-1].endswith("s"))
    for line, row in zip(cells.lines, cells.rows, strict=False):
        if header and len(row) > len(header) and not spills:
            raise ValueError(
                f"{filename}, row {line} has {len(row)} cells under a header of {len(header)}. "
                "Put quotation marks round a name that holds the separator."
            )
    return [Column(name, top[0], c) for name, top, c in zip(preview.columns, table, body, strict=True)]


def without_nobody(column: Column, nobody: set[str]) -> Column:
    if nobody.isdisjoint(column.values):
        return column
    return replace(column, cells=["" if cell.removesuffix(".0") in nobody else cell for cell in column.cells])


def choose_columns(
    columns: list[Column], filename: str, choices: Choices
) -> tuple[list[Column], Column | None, list[Column]]:
    """The columns of people, of the weight, and of times."""
    names = [column.name for column in columns]
    chosen = [columns[find(name, names, filename)] for name in choices.columns]
    clock = [columns[find(choices.time, names, filename)]] if choices.time else []
    rest = [column for column in columns if column not in clock]
    weight = None
    if chosen:
        weighted = len(chosen) == 3 and (not chosen[1].stem or chosen[1].stem != chosen[2].stem)
        if choices.layout != "nominations" and weighted and not set(chosen[2].values) & words_of(chosen[0]):
            weight = chosen.pop()
        if len(set(chosen)) < max(len(chosen), 2) or (choices.layout == "edges" and len(chosen) > 2):
            raise ValueError(
                "Name two different columns of people, and perhaps a weight: SOURCE,TARGET[,WEIGHT]."
            )
    elif choices.layout == "nominations" and not any(column.heading for column in columns[2:]):
        chosen = rest
    elif choices.layout == "edges" and not columns[0].heading + columns[-1].heading and len(rest) in (2, 3):
        chosen, weight = rest[:2], rest[2] if rest[2:] else None
    people = chosen or find_people(rest, filename)
    others = [column for column in rest if column not in people and column is not weight]
    times = clock or [column for column in others if is_time(column, columns, people)]
    if not chosen:
        weight = find_weight([column for column in others if column not in times], people, filename)
    return people, weight, times


def words_of(column: Column) -> set[str]:
    """The names in a column that no weight could be taken for."""
    return set() if column.is_numeric else column.values


def name_splitter(people: list[Column], filename: str, layout: str | None) -> Callable[[str], list[str]]:
    """A function from a cell to the names in it. What stands within the first column's names parts none."""
    source, target = people[:2]
    named = set().union(*(column.values for column in people[1:]))
    known, plural = source.values | named, layout == "nominations" or target.heading.lower().endswith("s")
    patterns = []
    for pattern in () if layout == "edges" else INNER_SEPARATORS:
        if listing := pattern.startswith("["):
            # One odd name does not make a separator a part of names, as "Lee, Ann" throughout does.
            marks = [
                mark
                for mark in ",;|\n"
                if sum(mark in name for name in source.values) <= len(source.values) // 5 * plural
            ]
            pattern = f"[{''.join(marks)}\0]"
        lists = [parts for name in named - source.values if len(parts := re.split(pattern, name)) > 1]
        if not lists or (not listing and any(re.search(pattern, name) for name in source.values)):
            continue
        if (listing and plural) or any(all(part.strip() in known for part in parts) for parts in lists):
            patterns.append(pattern)
        elif listing and source.is_roster and len(source.cells) > 2:
            cell = quote(",".join(min(lists)))
            raise Unclear(f"In {filename}, is {cell} one person or several?", layout="edges|nominations")
    if not patterns:
        return lambda cell: [cell]
    split = re.compile("|".join(patterns)).split
    return lambda cell: [cell] if cell in source.values else [part.strip(" []'\"") for part in split(cell)]


def check_nobody(people: list[Column], filename: str) -> None:
    """Ask about a name that may mean nobody, and about a word for nobody that may be a name."""
    source, *targets = people
    naming = {cell for cell, named in zip(source.cells, targets[0].cells, strict=True) if named not in NOBODY}
    doubtful = naming & {"NA", "na", "nan", "None", "null"}
    if source.heading and source.is_roster:
        counts = Counter(cell for column in targets for cell in column.cells if cell in CODES)
        doubtful |= {code for code, count in counts.items() if count > 1} - source.values
    if doubtful:
        word = min(doubtful)
        question = (
            f"In {filename}, is {quote(word)} a person, or does it mean nobody? List what means nobody."
        )
        raise Unclear(question, nobody=f"{word}|-")


def parse_list(raw: list[Column], cells: Cells, filename: str, choices: Choices, timed: bool) -> Listing:
    nobody = NOBODY if choices.nobody is None else {"", *map(str, choices.nobody)}
    columns = [without_nobody(column, nobody) for column in raw]
    people, weight, times = choose_columns(columns, filename, choices)
    as_typed = dict(zip(columns, raw, strict=True))
    if choices.nobody is None:
        check_nobody([as_typed[column] for column in people], filename)
    split = name_splitter(people, filename, choices.layout)
    weights = as_typed[weight].cells if weight else [""] * len(cells.lines)
    values = {cell: to_weight(cell) for cell in set(weights)}
    if weight and weight.numbers == {1} and not weight.is_numeric:
        values[""] = 0.0  # beside crosses, a blank is no tie
    clock = read_times(times, cells.lines, filename) if timed else []
    listing, everyone = Listing("edge list"), dict[Hashable, None]()
    for row, (one, *named) in enumerate(zip(*(column.cells for column in people), strict=True)):
        others = [name for cell in named for name in split(cell) if name not in nobody]
        everyone.update(dict.fromkeys([one, *others]))
        if len(others) > 1:
            listing.kind, listing.directed = "nominations", True
        if one and others and values[weights[row]] is None:
            cell = quote(weights[row])
            raise ValueError(f"{filename}, row {cells.lines[row]}: the weight {cell} is not a number.")
        for other in others if one else ():
            listing.ties.append((one, other, values[weights[row]]))
            listing.times += clock[row : row + 1]
    listing.people = [person for person in everyone if person]
    used = [*people, *filter(None, [weight])]
    choices.layout = "edges" if listing.kind == "edge list" and len(people) == 2 else "nominations"
    choices.columns = tuple(column.name for column in used)
    if unused := [column.name for column in columns if column.values and column not in used + times]:
        listing.remarks += [f"read {listed(choices.columns)}, and not {listed(unused)}"]
    listing.remarks += [f"joined all times in {quote(column.name)}" for column in times[:1]]
    return listing


def read_times(times: list[Column], lines: list[int], filename: str) -> list[float]:
    """Of a spell's two times, the first."""
    from itinerant.files.series_times import to_seconds  # which brings in pandas

    if not times:
        raise ValueError(f"{filename} has no column that is plainly of times. Name one with time=.")
    cells = times[0].cells
    if len(times) > 1 and re.fullmatch(r"\d+:\d\d.*", times[1].cells[0]) and ":" not in cells[0]:
        cells = [f"{day} {hour}" for day, hour in zip(cells, times[1].cells, strict=True)]
    clock = [to_number(cell) for cell in cells] if times[0].is_numeric else to_seconds(cells).tolist()
    for line, cell, time in zip(lines, cells, clock, strict=True):
        if time is None or time != time:
            raise ValueError(f"{filename}, row {line}: {quote(cell)} is not a time.")
    return clock  # type: ignore[return-value]
