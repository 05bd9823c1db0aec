"""A file's content, or a user's own graph, as a simple undirected graph."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from operator import itemgetter

import networkx as nx

from itinerant.files.network_formats import parse_graph_format
from itinerant.files.network_tables import Listing, check_counts, parse_table, plain_name
from itinerant.files.tables import check_size, quote, to_number


def parse_network(content: bytes, filename: str) -> nx.Graph:
    """As `read_network`, for a file's content. `filename` is only a label, and nothing is opened."""
    check_size(len(content), filename)
    listing = parse_graph_format(content, filename) or parse_table(content, filename)
    if not listing.people:
        raise ValueError(f"{filename} lists no people.")
    check_counts(len(listing.people), len(listing.ties), filename)
    names = name_people(listing)
    listing.remarks += look_alikes(names.values())
    if listing.kind == "edge list" and all(isinstance(name, int) for name in names.values()):
        # An edge list gives people no order of their own, so numbered people go by number.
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
    whole = r"-?(0|[1-9]\d{0,17})(\.0+)?|[1-9]\.\d+e\+\d\d"  # the last is how numpy.savetxt writes them
    if all(
        re.fullmatch(rf"{whole}|0\.0+e\+00", name) and float(name).is_integer() for name in names.values()
    ):
        return {
            p: int(float(name)) if "e" in name else int(name.partition(".")[0]) for p, name in names.items()
        }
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
    arcs: dict[tuple[Hashable, Hashable], None] = {}
    zeros = loops = negatives = weighted = 0
    for one, other, weight in listing.ties:
        if isinstance(weight, float | int):
            number: float | None = weight
        else:
            number = (
                1.0
                if weight is None
                else to_number(str(weight).replace("True", "1").replace("False", "0") or "1")
            )
        if number is None:
            raise ValueError(
                f"{source}: the tie from {one} to {other} has the weight {quote(str(weight))}, not a number."
            )
        if number == 0:
            zeros += 1
        elif names[one] == names[other]:
            loops += 1
        else:
            arcs[names[one], names[other]] = None
            negatives += number < 0
            weighted += number != 1
    graph.add_edges_from(arcs)
    n_ties = graph.number_of_edges()
    kept = len(listing.ties) - zeros - loops
    one_way = sum((other, one) not in arcs for one, other in arcs) if listing.directed else 0
    changes = {
        "made {} mutual": (one_way, "one-way tie"),
        "merged {}": (kept - (len(arcs) if listing.directed else n_ties), "repeat"),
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
