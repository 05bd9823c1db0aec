"""What the network readers share: the user's choices, what a file lists, and a preview of it."""

import csv
import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import networkx as nx

from itinerant.files.messages import listed
from itinerant.files.tables import Where, to_number

MAX_PEOPLE = 1_000_000
MAX_TIES = 5_000_000
LAYOUTS = {
    "edges": "A row for each tie: two people, and perhaps a weight",
    "nominations": "A row for each person, with those whom they name",
    "matrix": "A row and a column for each person",
    "two-mode": "A row for each person, and a column for each event or group",
}
MARKS = dict.fromkeys(["true", "yes", "y", "x", "×", "✓", "✔", "ja", "oui"], 1.0)
MARKS |= dict.fromkeys(["false", "no", "n", "nein", "non"], 0.0)


@dataclass
class Choices:
    """How to read a table. Whatever is left out must be certain from the file. A list may be text: "a,b"."""

    columns: Sequence[str | int] = ()  # source, target and perhaps weight; or a person and their nominations
    layout: str | None = None  # one of LAYOUTS
    header: bool | None = None  # whether the first row names the columns
    part: str | None = None  # a workbook's sheet or a Pajek project's network, by name or position from 1
    where: Where = ()  # keep only the rows with these values, as in {"wave": 1} or "wave=1"
    nobody: Sequence[str | int] | None = None  # what stands for nobody, in place of NA, dashes and the like
    time: str | int | None = None  # the column of times

    def __post_init__(self) -> None:
        for name in ("columns", "nobody"):
            value = getattr(self, name)
            if isinstance(value, str | int):
                setattr(self, name, next(csv.reader([str(value)], skipinitialspace=True)))
        self.columns = tuple(self.columns or ())
        if self.layout not in (None, *LAYOUTS):
            raise ValueError(f"A network's layout is one of {listed(LAYOUTS)}, not {self.layout!r}.")
        if self.header is not None:
            if to_weight(str(self.header)) not in (0, 1):
                raise ValueError(f"A network's header is yes or no, not {self.header!r}.")
            self.header = bool(to_weight(str(self.header)))


@dataclass
class Preview:
    """What `preview_network` found. All text is the user's own: show it as text."""

    rows: list[list[str]] = field(default_factory=list)  # a table's first rows, with its header if it has one
    columns: list[str] = field(default_factory=list)  # their names, or "column 1" and so on
    layouts: dict[str, str] = field(default_factory=dict)  # with their meanings; none for a graph format
    parts: list[str] = field(default_factory=list)  # sheets, or a project's networks
    choices: Choices = field(default_factory=Choices)  # as given, with what was certain filled in
    unclear: str = ""
    graph: nx.Graph | None = None  # the people and ties; `graph.graph["note"]` says what was changed


@dataclass
class Listing:
    """People and ties as a source lists them, before any are merged or dropped."""

    kind: str
    people: list[Hashable] = field(default_factory=list)
    ties: list[tuple[Any, Any, Any]] = field(default_factory=list)  # one, other, weight
    directed: bool = False
    labels: dict[Hashable, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    times: list[float] = field(default_factory=list)  # of each tie, if they were asked for
    parts: list[str] = field(default_factory=list)
    relation: bool = False  # one kind of tie among several

    @classmethod
    def of(cls, graph: nx.Graph, kind: str) -> Self:
        ties = [(a, b, data.get("weight", data.get("Weight"))) for a, b, data in graph.edges.data()]
        return cls(kind, list(graph), ties, graph.is_directed())


def check_counts(n_people: int, n_ties: int, filename: str) -> None:
    for count, limit, noun in ((n_people, MAX_PEOPLE, "people"), (n_ties, MAX_TIES, "ties")):
        if count > limit:
            raise ValueError(f"{filename} lists {count:,} {noun}, and the limit is {limit:,}.")


def to_weight(cell: str) -> float | None:
    """A number, a cross, or yes or no. A tie without a weight has 1."""
    number = MARKS.get(cell.lower(), to_number(cell)) if cell else 1.0
    if number is None:  # only a weight's sign matters, so its thousands separators need no settling
        number = to_number(re.sub(r"(?<=\d)[.,'\s](?=\d{3}\b)", "", cell))
    return number if number == number else None


def plain_name(name: str) -> str:
    """`name` without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
