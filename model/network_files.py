"""Real networks: read from a file, or taken from NetworkX by name."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

import networkx as nx

from itinerant.files.networks import parse_network, tidy
from itinerant.files.tables import read_bytes


def read_network(path: str | PathLike[str]) -> nx.Graph:
    """The simple undirected graph in a file. `graph.graph["note"]` says what was read and changed."""
    return parse_network(read_bytes(path), Path(path).name)


def named_network(name: str, build: Callable[[], nx.Graph]) -> nx.Graph:
    graph = build()
    graph.name = name
    return tidy(graph)


NAMED_NETWORKS: dict[str, Callable[[], nx.Graph]] = {
    name: partial(named_network, name, build)
    for name, build in {
        "karate_club": nx.karate_club_graph,
        "florentine_families": nx.florentine_families_graph,
        "davis_southern_women": nx.davis_southern_women_graph,
        "les_miserables": nx.les_miserables_graph,
    }.items()
}
