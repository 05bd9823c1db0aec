"""A file's content, or a user's own graph, as a simple undirected graph."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from operator import itemgetter
from typing import Any

import networkx as nx

from itinerant.files.content import unpack
from itinerant.files.messages import Unclear, quote
from itinerant.files.network_formats import graph_format, parse_graph_format
from itinerant.files.network_listing import (
    LAYOUTS,
    Choices,
    Listing,
    Preview,
    check_counts,
    plain_name,
    to_weight,
)
from itinerant.files.network_tables import parse_table


class UnclearLayout(ValueError):
    """A network file can be read in several ways. `preview` holds its first rows, and the question."""

    preview: Preview


def preview_network(content: bytes, filename: str, **choices: Any) -> Preview:
    """What a file holds, for a person to check or settle before it is used. `choices` are those of `Choices`.

    Show `rows`. Offer `columns`, `layouts` and `parts`, with `choices` selected. If `graph` is None, show
    `unclear`, which is a question or says why these choices fail. Call again whenever a choice changes.
    Only a file that no choice could mend (empty, damaged, too large) raises a ValueError.
    """
    preview = Preview()
    try:
        preview.graph = as_graph(list_ties(content, filename, Choices(**choices), preview), filename)
    except ValueError as error:
        if not (preview.rows or preview.parts):
            raise
        preview.unclear = preview.unclear or str(error)
    return preview


def parse_network(content: bytes, filename: str, **choices: Any) -> nx.Graph:
    """As `read_network`, for a file's content. `filename` is only a label, and nothing is opened."""
    return as_graph(list_ties(content, filename, Choices(**choices), Preview()), filename)


def parse_contacts(content: bytes, filename: str, **choices: Any) -> list[tuple[float, Hashable, Hashable]]:
    """As `read_contacts`, for a file's content."""
    listing = list_ties(content, filename, Choices(**choices), Preview(), timed=True)
    if len(listing.times) != len(listing.ties):
        raise ValueError(f"{filename} ({listing.kind}) is not a table of contacts with times.")
    names = name_people(listing)
    rows = zip(listing.times, listing.ties, strict=True)
    contacts = [
        (time, names[a], names[b]) for time, (a, b, weight) in rows if weight and names[a] != names[b]
    ]
    return sorted(contacts, key=itemgetter(0))


def list_ties(
    content: bytes, filename: str, choices: Choices, preview: Preview, timed: bool = False
) -> Listing:
    """What the file lists. `preview` is filled in on the way, so that a question comes with it."""
    content = unpack(content, filename)
    kind = graph_format(content)
    try:
        if kind is None:
            preview.layouts = LAYOUTS
            listing = parse_table(content, filename, choices, preview, timed)
        elif choices != Choices(part=choices.part):
            raise ValueError(f"{filename} is {kind}, not a table, so it has no columns or layout to choose.")
        else:
            listing = parse_graph_format(content, filename, kind, choices.part)
            preview.parts, preview.choices = listing.parts, choices
    except Unclear as error:
        error.settings = {name.replace("sheet", "part"): value for name, value in error.settings.items()}
        preview.unclear, preview.parts = str(error), list(error.offers) or preview.parts
        unclear = UnclearLayout(error.explained(preview.rows, "network-"))
        unclear.preview = preview
        raise unclear from None
    if not listing.people:
        raise ValueError(f"{filename} lists no people.")
    check_counts(len(listing.people), len(listing.ties), filename)
    return listing


def as_graph(listing: Listing, filename: str) -> nx.Graph:
    names = name_people(listing)
    listing.remarks += look_alikes(names.values())
    if listing.kind in ("edge list", "nominations") and all(isinstance(name, int) for name in names.values()):
        # A list gives people no order of their own, so numbered people go by number.
        names = dict(sorted(names.items(), key=itemgetter(1)))
    return simplify(listing, f"{filename} ({listing.kind})", names)


def tidy(graph: nx.Graph) -> nx.Graph:
    """A simple undirected copy of `graph`, with the same nodes in the same order, and a note."""
    if not len(graph):
        raise ValueError("The network has no people.")
    listing = Listing.of(graph, "")
    simple = simplify(listing, graph.name or "A NetworkX graph", {person: person for person in graph})
    if "note" in graph.graph and graph.graph.get("counts") == simple.graph["counts"]:
        simple.graph["note"] = graph.graph["note"]  # already tidy: keep the account of the first reading
    for person, attributes in graph.nodes(data=True):
        simple.nodes[person].update(attributes)
    return simple


def name_people(listing: Listing) -> dict[Hashable, Hashable]:
    """Each person's name: as they would type it, and a number if everyone has a whole number."""
    names = {}
    for person in listing.people:
        text = unicodedata.normalize("NFC", str(listing.labels.get(person, person)))
        names[person] = " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]", "", text).split())
    if listing.labels:
        # People with ids of their own stay apart even if they share a name.
        uses = Counter(names.values())
        names = {person: name if uses[name] == 1 else f"{name} ({person})" for person, name in names.items()}
    whole = r"-?(0|[1-9]\d{0,17})(\.0+)?|\d(\.\d+)?[eE]\+?\d\d?"  # the last is how numpy.savetxt writes them
    if all(re.fullmatch(whole, name) and float(name).is_integer() for name in names.values()):
        return {person: int(Decimal(name)) for person, name in names.items()}
    return dict(names)


def look_alikes(names: Iterable[Hashable]) -> list[str]:
    """A remark on names that may be one person's, typed in two ways. Only the user can tell."""
    first: dict[str, str] = {}
    pairs = []
    for name in names:
        if isinstance(name, str) and first.setdefault(plain_name(name) or name, name) != name:
            pairs.append(f"{quote(first[plain_name(name)])} and {quote(name)}")
    more = f" ({len(pairs):,} such pairs)" * (len(pairs) > 1)
    return [f"kept {pair} apart, although their names are alike{more}" for pair in pairs[:1]]


def simplify(listing: Listing, source: str, names: dict[Hashable, Hashable]) -> nx.Graph:
    """Make ties mutual, merge repeats, drop self-ties and ties of weight 0, and say so in a note."""
    graph = nx.Graph()
    graph.add_nodes_from(names.values())
    kept = []
    zeros = loops = negatives = weighted = 0
    for one, other, weight in listing.ties:
        number = (
            weight if isinstance(weight, float | int) else 1 if weight is None else to_weight(str(weight))
        )
        if number is None:
            raise ValueError(
                f"{source}: the tie from {one} to {other} has the weight {quote(str(weight))}, not a number."
            )
        if number == 0:
            zeros += 1
        elif (arc := (names[one], names[other]))[0] == arc[1]:
            loops += 1
        else:
            kept.append(arc)
            negatives += number < 0
            weighted += number != 1
    graph.add_edges_from(kept)
    n_ties = graph.number_of_edges()
    arcs = set(kept) if listing.directed else set()
    one_way = sum((other, one) not in arcs for one, other in arcs)
    changes = {
        "made {} mutual": (one_way, "one-way tie"),
        "merged {}": (len(kept) - (len(arcs) if listing.directed else n_ties), "repeat"),
        "dropped {}": (loops, "self-tie"),
        "dropped {} of weight 0": (zeros, "tie"),
        "kept {} of negative weight": (negatives, "tie"),
        "kept {} with no ties": (nx.number_of_isolates(graph), "person"),
    }
    parts = [f"{source}: {counted(len(graph), 'person')}, {counted(n_ties, 'tie')}"]
    parts += [change.format(counted(*count)) for change, count in changes.items() if count[0]]
    parts += ["all ties count alike, whatever their weight"] if weighted else []
    graph.graph["note"] = " ".join("; ".join(parts + listing.remarks).split()) + "."
    graph.graph["counts"] = f"{len(graph)} {n_ties}"
    return graph


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {'people' if noun == 'person' else noun + 's'}"
