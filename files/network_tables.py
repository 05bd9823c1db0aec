"""Networks kept as tables. This finds the header, and reads lists of ties, nominations and contacts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from itinerant.files import network_columns
from itinerant.files.content import WORKBOOK
from itinerant.files.headings import is_heading
from itinerant.files.messages import Unclear, find, listed, quote
from itinerant.files.network_columns import SEPARATORS, Column
from itinerant.files.network_listing import MAX_TIES, Choices, Listing, Preview, to_weight
from itinerant.files.network_matrices import parse_matrix
from itinerant.files.tables import MISSING, Cells, read_cells, rows_where, to_number

MAX_CELLS = 25_000_000  # a matrix of 5,000 people
SHEETS = ("edges", "ties", "links", "edge list", "edgelist")
NOBODY = {*MISSING, "---", "?", "n.a.", "na", "none", "NONE", "nobody", "Nobody", "no one", "No one"}


def parse_table(content: bytes, filename: str, choices: Choices, preview: Preview, timed: bool) -> Listing:
    weights = 0
    if b"}" in content and not content.startswith(WORKBOOK):
        # networkx.write_edgelist ends each line with a dictionary, of which only the weight matters.
        content, weights = re.subn(
            rb"(?m)([ \t,;])\{(?:'[^\r\n]*)?\}[ \t]*(?=\r|$)", weight_in_dictionary, content
        )
    cells = read_cells(content, filename, MAX_TIES, MAX_CELLS, SHEETS, choices.part)
    cells.comments += ["source target weight"] * bool(weights)
    if choices.header is not False and (title := title_length(cells)):
        cells.remarks.append(f"skipped the title above row {cells.lines[title]}")
        cells.drop(title)
    width = max(map(len, cells.rows))
    preview.rows, preview.parts, preview.choices = cells.rows[:8], cells.sheets, replace(choices)
    preview.columns = [f"column {i + 1}" for i in range(width)]
    listing = None
    as_list = choices.columns or choices.where or choices.time or choices.nobody is not None
    if choices.layout in ("matrix", "two-mode") and as_list:
        raise ValueError("A matrix is read whole, so it has no columns or rows to choose.")
    if choices.layout in ("matrix", "two-mode") or not (choices.layout or as_list):
        listing = parse_matrix(cells, filename, choices.layout, choices.header)
    if listing:
        preview.choices.layout = choices.layout or "matrix"
    elif width * len(cells.rows) > 4 * MAX_CELLS:
        raise ValueError(f"{filename} has {len(cells.rows):,} rows, of up to {width:,} cells: too many.")
    else:
        listing = parse_list(cells, filename, preview, timed)
    if not (choices.layout or choices.columns):
        check_not_scores(listing, filename, preview.choices)
    listing.remarks += cells.remarks
    return listing


def check_not_scores(listing: Listing, filename: str, found: Choices) -> None:
    """Ratings and correlations give every pair a number, and a cross-table has counts on its diagonal."""
    pairs = len(listing.people) * (len(listing.people) - 1) / 2
    scores = listing.ties if 3 <= pairs <= 2 * len(listing.ties) else []
    own = {weight for one, other, weight in scores if one == other and listing.kind == "adjacency matrix"}
    tied = {frozenset((one, other)) for one, other, weight in scores if weight and one != other}
    if len(own) > 1 or (3 < pairs == len(tied) and len({weight for *_, weight in scores} - {0}) > 1):
        question = f"{filename} seems to hold scores or counts, and every one but 0 would be a tie."
        raise Unclear(f"{question} Write 0 for no tie, or confirm the layout.", layout=str(found.layout))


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
        if len(rows[i]) < max(width - (width > 4), 2) and len(rows[i + 1]) > max(map(len, rows[: i + 1])):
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
    again = set(top).intersection(chain.from_iterable(body))
    if not all(map(is_heading, again)) or (again and any(row[0] in again for row in body)):
        return False
    # "Student 1" above "Student 3" is a student.
    stems = {re.sub(r"\d+|\b[A-Z]$", "", cell) for cell in [*top[:2], *(row[0] for row in body[:3])]}
    if body and len(stems) == 1 and not body[0][0].isdigit():
        return False
    for column in list(zip_longest(*body[:200], fillvalue=""))[: len(rows[0])]:
        if (filled := set(column) - NOBODY) and all(to_number(cell) is not None for cell in filled):
            return True
    return True if any(map(is_heading, top)) else None if body else False


def find_header(cells: Cells, filename: str, choices: Choices) -> list[str]:
    """The columns' headings, which are taken off `cells`. They may stand in a comment."""
    top, headed = cells.rows[0], choices.header
    if headed is None:
        named = {str(name).casefold() for name in choices.columns if str(name).isalpha()}
        headed = not named.isdisjoint(map(str.casefold, top)) or has_header(cells.rows)
    choices.header = headed
    if headed:
        kept = [i for i, row in enumerate(cells.rows) if row != top]  # files joined end to end repeat it
        cells.rows, cells.lines = [cells.rows[i] for i in kept], [cells.lines[i] for i in kept]
        return top
    for names in cells.commented_headers(max(map(len, cells.rows))):
        if sum(map(is_heading, names)) > 1:
            choices.header = False
            return names
    if headed is None:
        question = f"Is row {cells.lines[0]} of {filename} ({listed(top)}) a header, or does it name people?"
        raise Unclear(question, header="yes|no")
    return []


def to_columns(cells: Cells, filename: str, preview: Preview) -> list[Column]:
    choices = preview.choices
    header = find_header(cells, filename, choices)
    if not cells.rows:
        raise ValueError(f"{filename} lists no people.")
    body = cells.columns(header, filename, choices.layout == "nominations" or "".join(header).endswith("s"))
    header = [column.pop(0) for column in body]
    preview.columns = [heading or f"column {i + 1}" for i, heading in enumerate(header)]
    if choices.where:
        rows = rows_where(choices.where, preview.columns, body, filename)
        body, cells.lines = [[c[row] for row in rows] for c in body], [cells.lines[row] for row in rows]
        cells.remarks.append(f"kept {len(rows):,} of {len(cells.rows):,} rows")
    cells.rows = []  # or else the garbage collector walks them again and again
    return [Column(header[i] or str(i + 1), header[i], column) for i, column in enumerate(body)]


def without_nobody(column: Column, nobody: set[str]) -> Column:
    if nobody.isdisjoint(column.values):
        return column
    return replace(column, cells=["" if cell.removesuffix(".0") in nobody else cell for cell in column.cells])


def choose_columns(
    columns: list[Column], names: list[str], filename: str, choices: Choices
) -> tuple[list[Column], Column | None, list[Column]]:
    """The columns of people, of the weight, and of times."""
    chosen = [columns[find(name, names, filename)] for name in choices.columns]
    clock = [columns[find(choices.time, names, filename)]] if choices.time else []
    rest = [column for column in columns if column not in clock]
    weight = None
    if chosen:
        if len(chosen) == 3 and choices.layout != "nominations":
            one, other, last = chosen
            is_people = last.stem == other.stem != [] or (not one.is_numeric and last.overlap(one))
            weight = None if is_people else chosen.pop()
        if len(set(chosen)) < max(len(chosen), 2) or (choices.layout == "edges" and len(chosen) > 2):
            raise ValueError("Name two different columns of people, and perhaps a weight: FROM,TO[,WEIGHT].")
    elif choices.layout == "nominations" and not any(column.heading for column in columns[2:]):
        chosen = rest
    elif choices.layout == "edges" and len(rest) in (2, 3 - bool(columns[-1].heading)):
        chosen, weight = rest[:2], rest[2] if rest[2:] else None
    people = chosen or network_columns.find_people(rest, filename)
    others = [column for column in rest if column not in people and column is not weight]
    times = clock or [column for column in others if network_columns.is_time(column, columns, people)]
    if not chosen:
        weight = network_columns.find_weight([c for c in others if c not in times], people, filename)
    return people, weight, times


def split_names(people: list[Column], filename: str, layout: str | None) -> dict[str, list[str]]:
    """The names in each cell that holds several. What stands within the first column's names parts none."""
    source, named = people[0].values, set().union(*(column.values for column in people[1:]))
    roster, known = "\0".join(source), source | named
    marks = "|".join(["\0", *(mark for mark in SEPARATORS if not re.search(mark, roster))])
    plural = layout == "nominations" or people[1].heading.lower().endswith("s")
    lists = {}
    for cell in () if layout == "edges" else sorted(named - source):
        parts = [part.strip(" []'\"") for part in re.split(marks, cell)]
        # Spaces, and marks that some names hold, may stand within one name too.
        pieces = [
            piece for part in parts for piece in re.split(r"[,;]\s*" if " " in roster else r"[,;\s]+", part)
        ]
        loose = len(pieces) > len(parts) and not source.isdisjoint(set(pieces) - set(parts))
        titled = not (plural or re.search(r"[,;|\n]", cell)) and source.isdisjoint(parts)  # "Marks and Co"
        if (len(parts) == 1 or titled) and not loose:
            continue
        lists[cell] = list(filter(None, pieces if loose else parts))
        if not (layout or known.issuperset(lists[cell]) or (plural and not loose)):
            question = f"In {filename}, is {quote(cell)} one person or several?"
            raise Unclear(question, layout="edges|nominations")
    return lists


def check_nobody(typed: list[Column], everyone: set[str], filename: str, choices: Choices) -> None:
    """Ask about a word for nobody that may be a name, and about a name that may mean nobody."""
    source, target = typed[:2]
    doubtful = source.values & {"NA", "na", "nan", "None", "null"}
    if doubtful:
        doubtful &= {
            one for one, other in zip(source.cells, target.cells, strict=True) if other not in NOBODY
        }
    blanks = sorted(NOBODY & set().union(*(column.values for column in typed)) - doubtful)
    is_sheet = source.heading and target.role != "target" and source.stem != target.stem
    if is_sheet and (source.is_roster or not source.is_numeric):
        # Where a class has rows, a name without one may be "absent", a code such as 0, or a slip.
        strangers = everyone - source.values
        doubtful |= {name for name in strangers if re.fullmatch(r"0|-\d+|99+", name)}
        if not (choices.columns or choices.layout):
            doubtful |= {name for name in strangers if len(source.values) > 4 or name.islower()}
    if doubtful:
        question = f"In {filename}, is each of {listed(sorted(doubtful))} a person, or does it mean nobody?"
        examples = f"{','.join([*sorted(doubtful)[:6], *blanks])}|{','.join(blanks) or '-'}"
        raise Unclear(f"{question} Mend any slip, and list all that means nobody.", nobody=examples)


def parse_list(cells: Cells, filename: str, preview: Preview, timed: bool) -> Listing:
    raw, choices = to_columns(cells, filename, preview), preview.choices
    nobody = NOBODY if choices.nobody is None else {"", *map(str, choices.nobody)}
    typed = {without_nobody(column, nobody): column for column in raw}
    names = dict(zip(typed, preview.columns, strict=True))
    people, weight, times = choose_columns(list(typed), preview.columns, filename, choices)
    lists = split_names(people, filename, choices.layout)
    weights = read_weights(weight, typed[weight].cells) if weight else [1.0] * len(cells.lines)
    clock = read_times(times, cells.lines, filename) if timed else []
    listing, mentioned = Listing("edge list"), list[str]()
    for row, (one, *others) in enumerate(zip(*(column.cells for column in people), strict=True)):
        if lists or len(others) > 1 or not others[0]:
            others = [name for cell in others for name in lists.get(cell, [cell]) if name not in nobody]
        mentioned += one, *others
        if len(others) > 1:
            listing.kind, listing.directed = "nominations", True
        if others and not one and people[0].role == "person":
            raise ValueError(f"{filename}, row {cells.lines[row]}: who names {listed(others)}? Fill that in.")
        for other in others if one else ():
            if weight and weights[row] is None:
                cell = quote(typed[weight].cells[row])
                raise ValueError(f"{filename}, row {cells.lines[row]}: the weight {cell} is not a number.")
            listing.ties.append((one, other, weights[row]))
            if timed:
                listing.times.append(clock[row])
    listing.people = list(filter(None, dict.fromkeys(mentioned)))
    if choices.nobody is None:
        everyone = {str(name).removesuffix(".0") for name in listing.people}
        check_nobody([typed[column] for column in people], everyone, filename, choices)
    used = [*people, *filter(None, [weight])]
    choices.layout = "edges" if listing.kind == "edge list" and len(people) == 2 else "nominations"
    choices.columns = tuple(names[column] for column in used)
    if unused := [names[column] for column in typed if column.values and column not in used + times]:
        listing.remarks += [f"read {listed(choices.columns)}, and not {listed(unused)}"]
    listing.remarks += [f"joined all times in {quote(names[column])}" for column in times[:1]]
    return listing


def read_weights(column: Column, typed: Sequence[str]) -> list[float | None]:
    weights = {cell: to_weight(cell) for cell in set(typed)}
    if column.weights == {1} and not column.is_numeric:
        weights[""] = 0.0  # beside crosses, a blank is no tie
    return [weights[cell] for cell in typed]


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
