"""Which columns of a list hold the people? Cells must bear headings out, and no column may be left over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations
from operator import eq

from itinerant.files.headings import role_of, stem_of
from itinerant.files.messages import Unclear, listed, quote
from itinerant.files.network_listing import to_weight
from itinerant.files.tables import DATE, to_number

SEPARATORS = (",", ";", r"\|", "\n", "/", " and ", " & ", r" \+ ")  # between the names in one cell


@dataclass(eq=False)
class Column:
    name: str  # as an option gives it: its heading, or else its position
    heading: str
    cells: Sequence[str]  # empty where they name nobody

    def __post_init__(self) -> None:
        self.role, self.stem = role_of(self.heading), stem_of(self.heading)
        self.values = {cell.removesuffix(".0") for cell in set(self.cells)} - {""}
        self.is_roster = len(self.values) == len(self.cells)
        self.is_dates = all(re.fullmatch(rf"{DATE}|1\d{{9}}(\d{{3}})?", value) for value in self.values)

    @cached_property
    def weights(self) -> set[float]:
        """Empty if it holds anything else."""
        weights = set(map(to_weight, self.values))
        return set() if None in weights else weights  # type: ignore[return-value]

    @cached_property
    def is_numeric(self) -> bool:
        return None not in map(to_number, self.values)

    @cached_property
    def rises(self) -> bool:
        steps = pairwise(map(to_number, self.cells))
        return self.is_numeric and all(self.cells) and all(a <= b for a, b in steps)  # type: ignore[operator]

    @cached_property
    def is_measured(self) -> bool:
        """Whether it holds clock times, dates or fractions, which are nobody's names."""
        return all(re.fullmatch(r"\d+(:\d\d)+.*|\d+([-/.]\d+){2}|\d+ ?[ap]m", v) for v in self.values) or (
            self.is_numeric and any(re.fullmatch(r"-?\d*\.\d+", v) for v in self.values if "." in v)
        )

    def overlap(self, other: "Column") -> float:
        """The share of all their names that both columns hold."""
        return len(self.values & other.values) / max(len(self.values | other.values), 1)

    def names_others_in(self, one: "Column", share: float) -> bool:
        """Whether at least `share` of its names are also in `one`, and hardly any in their own row."""
        marks = SEPARATORS if any(" " in name for name in one.values) else (*SEPARATORS, " ")
        parts = set(map(str.strip, re.split("|".join(marks), "\n".join(self.values)))) - {""}
        shared = len((parts | self.values) & one.values)
        themselves = sum(map(eq, one.cells, (cell or None for cell in self.cells)))
        return shared >= max(share * len(parts), 1) and themselves <= len(one.cells) / 10


def find_people(columns: list[Column], filename: str) -> list[Column]:
    """The column of those who name, and then the columns of those who are named."""
    headed = any(column.heading for column in columns)
    found = headed_people(columns[:100]) if headed else bare_people(columns)
    if not found or any(column.values and column.is_measured for column in found):
        raise Unclear(
            f"It is not clear which columns of {filename} hold the people at the two ends of a tie. It may "
            "be a matrix of people and events, or a table of people's traits, which is no network.",
            columns="SOURCE,TARGET",
            layout="nominations|two-mode",
        )
    return found


def headed_people(columns: list[Column]) -> list[Column]:
    able = [c for c in columns if c.heading and c.role in ("source", "target", "friend", "person", "")]
    pairs = list(permutations(able, 2))
    ends = next(([one, other] for one, other in pairs if are_ends(one, other, columns)), None)
    naming = ((one, other) for one, other in pairs if one.role in ("source", "person") or one is columns[0])
    one, other = ends or next((pair for pair in naming if nominates(*pair)), (None, None))
    if not one or not other or one.stem == other.stem:
        return [one, other] if one and other else []
    # "Friend 2" is more of "Friend 1", but "Q2" may ask the opposite of "Q1".
    alike = [c for c in able if c.stem == other.stem and (c.role or not c.stem)] or [other]
    later = columns[columns.index(other) + 1 :]
    spills = other.heading.endswith("s") and not any(column.heading for column in later)
    return [one, *alike, *later * spills]


def are_ends(one: Column, other: Column, columns: list[Column]) -> bool:
    """Whether the headings are those of an edge list: source and target, or node 1 and node 2."""
    twins = one.stem == other.stem and (one.role == "person" or one.stem == ["v"])
    headed = twins or (one.role == "source" and other.role == "target")
    if not headed or one.is_numeric != other.is_numeric:
        return False
    if one.is_roster and len(one.cells) > 2 and (twins or one.is_numeric) and one.overlap(other) < 0.25:
        return False  # "First name, Second name"
    if not one.is_numeric or one.stem not in (["from"], ["von"]):
        return True
    # From and to also head hours, pages and bands of marks.
    steps = zip(map(to_number, one.cells), map(to_number, other.cells), strict=True)
    if len(one.cells) > 2 and all(a is None or b is None or a < b for a, b in steps):
        return bool(one.overlap(other)) and not one.is_roster and all(c.role != "time" for c in columns)
    return columns[0].role not in ("time", "person", "note")


def nominates(one: Column, other: Column) -> bool:
    """Whether `other` holds the people whom those in `one` name."""
    if not other.is_numeric:
        return one.role != "friend" and other.names_others_in(one, 0.25 if other.role == "friend" else 0.5)
    # Counts, marks and coded answers look like ids, so the heading must speak of one person.
    single = other.stem in (["friend"], ["friend", "id"])
    return single and other.names_others_in(one, 0.5) and len(other.values) > min(len(one.values) / 4, 10)


def bare_people(columns: list[Column]) -> list[Column]:
    """Without a header: a list of neighbours, a time and two people, or two people and what follows."""
    if len(columns) < 2:
        return []
    first, second, *rest = columns
    if rest and first.is_roster and all(column.values <= first.values for column in columns[1:]):
        rows = ([cell for cell in row if cell] for row in zip(*(c.cells for c in columns), strict=True))
        if all(len(set(row)) == len(row) for row in rows):
            return [] if first.is_numeric and all(rest[-1].cells) else columns
    early = first.overlap(second)
    late = second.overlap(rest[0]) if rest and not any(map(eq, second.cells, rest[0].cells)) else 0
    if rest and len(rest[0].values) > 1 and 2 * early <= late:
        return columns[1:3] if late > 0.25 and (first.is_dates or first.rises) else []
    traits = first.is_roster and early < 0.5 and len(first.cells) > (7 if first.is_numeric else 2)
    return [] if traits or (first.is_numeric != second.is_numeric and not early) else [first, second]


def is_time(column: Column, columns: list[Column], people: list[Column]) -> bool:
    leads = not column.heading and columns.index(column) < columns.index(people[0]) and column.rises
    spell = column.heading.lower() in ("start", "end")
    return bool(column.values) and (column.role == "time" or column.is_dates or leads or spell)


def find_weight(others: list[Column], people: list[Column], filename: str) -> Column | None:
    """The column that says whether a row is a tie. Any other must be unable to change the network."""
    others = [column for column in others if column.values]
    everyone = set().union(*(column.values for column in people))
    weights = [c for c in others if c.role == "weight" and (c.weights or len(c.stem) == 1)]
    if not weights and len(others) == 1 and len(people) == 2 and (numbers := others[0].weights):
        # Under an unknown heading numbers may be codes, and without one a 0 may be a time.
        all_pairs = len(people[0].cells) >= len(everyone) * (len(everyone) - 1) / 2 > 3
        weights = others * ((numbers <= {0, 1} and all_pairs) or not (people[0].heading or 0 in numbers))
    if any(0 in column.weights for column in weights[1:]):
        weights = []
    if doubtful := [c for c in others if c not in weights and not is_harmless(c, people, everyone)]:
        raise Unclear(
            f"In {filename}, the columns {listed(c.name for c in people)} hold people, but "
            f"{listed(c.name for c in doubtful)} could change who is tied. Name the columns to use, "
            f"with {quote(doubtful[0].name)} last if it is a weight (0 is no tie), or keep only some rows.",
            columns=",".join(column.name for column in people),
            where=f"{doubtful[0].name}={next(filter(None, doubtful[0].cells))}",
        )
    return weights[0] if weights else None


def is_harmless(column: Column, people: list[Column], everyone: set[str]) -> bool:
    """Whether a column is a note, the same throughout, a row's number, or a trait of one of the people."""
    if not column.is_numeric and not column.values.isdisjoint(everyone):
        return False
    if len(column.cells) == 1 and not (column.heading or column.is_numeric):
        return False
    constant = len(column.values) == 1 and all(column.cells) and column.weights != {0}
    pandas_index = column.name == "1" and people[0].heading and column.is_numeric
    counts = column.is_roster and column.rises and 0 not in column.weights
    edge_id = column.stem == ["id"] and column.is_roster and people[0].role == "source"
    if column.role == "note" or constant or pandas_index or edge_id:
        return True
    if people[0].is_roster:
        return people[0].role != "source" and (column.role in ("trait", "person") or counts)
    labelled = column.role == "trait" or "name" in column.stem or not (column.heading or column.is_numeric)
    return labelled and any(
        len(set(zip(end.cells, column.cells, strict=True))) == len(end.values) <= len(end.cells) / 2
        for end in people[:2]
    )
