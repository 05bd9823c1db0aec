"""Which columns of a list hold the people? A layout is certain only if every column is accounted for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from itinerant.files.network_listing import to_weight
from itinerant.files.tables import DATE, Unclear, listed, quote, to_number, words

# A heading has the first role of which it holds a word.
ROLES = {
    "time": "time timestamp date datetime year month day week wave t onset terminus zeit datum",
    "weight": "weight weights strength value count frequency freq w n tie ties gewicht poids",
    "note": "note notes comment comments remark remarks label description",
    "trait": "age gender sex class grade group email mail role department last surname total degree",
    "source": "source src from ego sender send origin tail start nominator respondent i u von wer quelle",
    "target": "target tgt dst dest destination to alter receiver receive recipient head end nominee j friend "
    "friends choice choices nomination nominations partner contact contacts neighbour neighbours neighbor "
    "neighbors followee whom nach wen ziel freund freunde cible vers ami amis destino amigo amigos",
    "person": "node vertex v id name person actor agent user student pupil child member participant "
    "character author follower colleague employee who schüler élève nom nombre",
}
ORDINALS = r"\d+|[a-h]|st|nd|rd|th|first|second|third|fourth|fifth|best|other"
INNER_SEPARATORS = (r"[,;|\n]", r"\s(?:and|&|/|\+)\s|/", r"\s+")


def role_of(heading: str) -> str:
    found = set(words(heading.lower().replace("number of", "total") if " of " in heading else heading))
    return next((role for role, known in ROLES.items() if not found.isdisjoint(known.split())), "")


def is_heading(cell: str) -> bool:
    """Whether `cell` is made only of words that head columns."""
    named = [word for word in words(cell) if not re.fullmatch(ORDINALS, word)]
    return bool(named) and all(map(role_of, named))


@dataclass(eq=False)
class Column:
    name: str
    heading: str  # empty if it has none
    cells: Sequence[str]  # empty where they name nobody

    @cached_property
    def role(self) -> str:
        return role_of(self.heading)

    @cached_property
    def stem(self) -> list[str]:
        """What "Friend 1" and "2nd friend" have in common."""
        return [word for word in words(self.heading) if not re.fullmatch(ORDINALS, word)]

    @cached_property
    def values(self) -> set[str]:
        return {cell.removesuffix(".0") for cell in set(self.cells)} - {""}

    @cached_property
    def numbers(self) -> set[float]:
        """Its weights, if it holds nothing else."""
        numbers = set(map(to_weight, self.values))
        return set() if None in numbers else numbers  # type: ignore[return-value]

    @cached_property
    def is_numeric(self) -> bool:
        return None not in map(to_number, self.values)

    @cached_property
    def is_roster(self) -> bool:
        return len(self.values) == len(self.cells)

    @cached_property
    def is_dates(self) -> bool:
        return all(re.fullmatch(rf"{DATE}|1\d{{9}}(\d{{3}})?", value) for value in self.values)

    @cached_property
    def rises(self) -> bool:
        steps = pairwise(map(to_number, self.cells))
        return self.is_numeric and all(self.cells) and all(a <= b for a, b in steps)  # type: ignore[operator]

    def overlap(self, other: "Column") -> float:
        """The share of all their names that both columns hold."""
        return len(self.values & other.values) / max(len(self.values | other.values), 1)

    def names_people_of(self, other: "Column") -> bool:
        parts = set(map(str.strip, re.split(INNER_SEPARATORS[0], "\n".join(self.values)))) - {""}
        return len((parts | self.values) & other.values) >= max(min(len(parts), len(other.values)) / 4, 1)


def find_people(columns: list[Column], filename: str) -> list[Column]:
    """The column of those who name, and then the columns of those who are named."""
    headed = any(column.heading for column in columns)
    found = headed_people(columns[:100]) if headed else bare_people(columns)
    if not found:
        raise Unclear(
            f"It is not clear which columns of {filename} hold the people at the two ends of a tie. It may "
            "be a matrix of people and events, or a table of people's traits, which is no network.",
            columns="SOURCE,TARGET",
            layout="nominations|two-mode",
        )
    return found


def headed_people(columns: list[Column]) -> list[Column]:
    """The first two columns that are headed as a tie's ends, or else that share their names."""
    able = [c for c in columns if c.heading and c.role in ("source", "target", "person", "")]
    able = [c for c in able if c.role or c.numbers != {0, 1}]
    ranked = []
    for one, other in combinations(able, 2):
        if one.role == "target" and other.role in ("source", "person"):
            one, other = other, one
        named = one.role in ("source", "person") and other.role == "target"
        named = named or (one.stem == other.stem and (one.role in ("person", "target") or not one.stem))
        shared = other.names_people_of(one)
        alike = one.overlap(other) > 0.3 and not one.is_roster  # numbers beside ids may be ages or marks
        vague = bool({"choice", "contact"} & set(other.stem))  # which may be of a dish, or a phone number
        if named and (shared or (one.is_numeric == other.is_numeric and not vague)):
            ranked.append((one.role != "target", shared, one.role == "source", [one, other]))
        elif shared and one is able[0] and (alike or not one.is_numeric):
            ranked.append((False, True, False, [one, other]))
    if not ranked:
        return []
    one, other = max(ranked, key=lambda entry: entry[:3])[3]
    later = columns[columns.index(other) + 1 :]
    if one.stem == other.stem:
        return [one, other]
    # Names may spill over from a last column headed "Friends".
    spills = other.heading.endswith("s") and not any(column.heading for column in later)
    return [
        one,
        other,
        *(c for c in columns if c is not other and (c.stem == other.stem or (spills and c in later))),
    ]


def bare_people(columns: list[Column]) -> list[Column]:
    """Without a header: two columns, a list of neighbours, or the one pair that shares its names."""
    first, *others = columns
    if len(columns) < 3:
        traits = others and first.is_roster and others[0].is_numeric and not first.is_numeric
        return columns if others and not traits else []
    rows = ([cell for cell in row if cell] for row in zip(*(c.cells for c in columns), strict=True))
    if first.is_roster and all(len(set(row)) == len(row) for row in rows):
        if not first.is_numeric and all(column.names_people_of(first) for column in others):
            return columns
        if first.is_numeric and all(column.values <= first.values for column in others):
            return [] if len(columns) == 3 and all(columns[2].cells) else columns
    if len(columns) > 6:
        return []
    scores = [
        0 if i and any(a == b for a, b in zip(one.cells, other.cells, strict=True)) else one.overlap(other)
        for i, (one, other) in enumerate(pairwise(columns))
    ]
    if max(scores[1:]) < 0.25 and (scores[0] or len(columns) == 3):
        return columns[:2] if first.is_numeric == others[0].is_numeric or scores[0] else []
    best = scores.index(max(scores))
    timed = all(c.is_dates or (c.rises and len(c.values) > 2) for c in columns[:best])
    if not (first.rises or first.is_dates) and 2 * scores[0] > scores[best]:
        return columns[:2]  # the first column holds no times
    return columns[best : best + 2] if timed and scores[best] > 2 * sorted(scores)[-2] else []


def is_time(column: Column, columns: list[Column], people: list[Column]) -> bool:
    leads = not column.heading and columns.index(column) < columns.index(people[0]) and column.rises
    spell = column.heading.lower() in ("start", "end")
    return bool(column.values) and (column.role == "time" or column.is_dates or leads or spell)


def find_weight(others: list[Column], people: list[Column], filename: str) -> Column | None:
    """The column that says whether a row is a tie. Any other must be unable to change the network."""
    everyone = set().union(*(column.values for column in people))
    all_pairs = len(people[0].cells) >= len(everyone) * (len(everyone) - 1) / 2 > 3
    others = [column for column in others if column.values]
    weights = [c for c in others if c.role == "weight" and (c.numbers or len(words(c.heading)) == 1)]
    if not weights and len(others) == 1 and len(people) == 2 and (numbers := others[0].numbers):
        # A rising column may hold times or classes, and zeros under an unknown heading may be codes.
        heading, rises = people[0].heading, others[0].rises
        sizes = min(numbers) > 0 and not others[0].role and not (heading and rises)
        weights = others if sizes or (numbers <= {0, 1} and all_pairs) or not (heading or rises) else []
    if any(0 in column.numbers for column in weights[1:]):
        weights = []
    doubtful = [c for c in others if c not in weights and not is_harmless(c, people, everyone)]
    if doubtful:
        ends = ",".join(column.name if column.heading else column.name[7:] for column in people)
        first, cell = doubtful[0], next(filter(None, doubtful[0].cells))
        name = first.name if first.heading else first.name[7:]
        raise Unclear(
            f"In {filename}, {listed(column.name for column in people)} hold people, but "
            f"{listed(column.name for column in doubtful)} could change who is tied. Name the columns to "
            f"use, with {quote(first.name)} last if it is a weight (0 is no tie), or keep only some rows.",
            columns=ends,
            where=f"{name}={cell}",
        )
    return weights[0] if weights else None


def is_harmless(column: Column, people: list[Column], everyone: set[str]) -> bool:
    """Whether a column is a note, the same throughout, a row's number, or a trait of one of the people."""
    if not column.is_numeric and not column.values.isdisjoint(everyone):
        return False
    counts = column.is_roster and column.rises and column.role == "person"
    counts = counts or (
        column.name == "column 1" and bool(people[0].heading) and column.is_numeric
    )  # as pandas
    constant = len(column.values) == 1 and all(column.cells) and column.numbers != {0}
    if column.role == "note" or constant or counts:
        return True
    named = column.role in ("trait", "person") or not {"id", "name"}.isdisjoint(words(column.heading))
    return any(
        len(set(zip(end.cells, column.cells, strict=True))) == len(set(end.cells))
        and (named or (len(end.cells) > 3 * len(end.values) and not column.numbers))
        for end in people[:2]
    )
