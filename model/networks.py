"""Who is tied to whom, held as arrays. A NetworkX graph is built only when someone asks for it."""

import math
import os
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np

from itinerant.agents.declarations import GENERATED_NETWORKS, MAX_AGENTS
from itinerant.agents.elementary import log
from itinerant.agents.machinery.native import native
from itinerant.agents.validation import unknown_name
from itinerant.model.engine.collector import labels
from itinerant.model.engine.noise import uniform

MAX_TIES = 25_000_000
GAP = -100  # what the random draw is for


class Network:
    """An undirected network that never changes. Agent i sits on `nodes[i]`.

    `pairs` are indices, each pair ascending and all sorted by second and then first; None is complete.
    """

    def __init__(self, nodes: Sequence[Hashable], pairs: np.ndarray | None, note: str = "") -> None:
        self.nodes, self.size, self.note = nodes, len(nodes), note
        self.is_complete = pairs is None
        self.n_ties = self.size * (self.size - 1) // 2 if pairs is None else len(pairs)
        self._pairs = pairs
        self._source: nx.Graph | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<network of {self.size:,} people and {self.n_ties:,} ties>"

    @classmethod
    def from_graph(cls, graph: nx.Graph) -> Self:
        """A network with the nodes and ties of `graph`, which is left as it is."""
        from itinerant.files.networks import tidy

        if not 1 <= len(graph) <= MAX_AGENTS:
            raise ValueError(
                f"A network must have from 1 to {MAX_AGENTS:,} nodes, and this has {len(graph):,}."
            )
        simple = tidy(graph)
        network = cls(list(simple), _pairs_of(simple), simple.graph["note"])
        network._source = simple
        return network

    @property
    def pairs(self) -> np.ndarray:
        if self._pairs is None:
            check_ties(self.n_ties)
            self._pairs = np.column_stack(np.tril_indices(self.size, -1)[::-1])
        return self._pairs

    @cached_property
    def labels(self) -> np.ndarray:
        return labels(self.nodes)

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {node: index for index, node in enumerate(self.nodes)}

    def __contains__(self, node: Any) -> bool:
        return isinstance(node, Hashable) and node in self._indices

    @cached_property
    def keys(self) -> np.ndarray:
        """One ascending number for each pair."""
        return self.pairs[:, 1] << 32 | self.pairs[:, 0]

    def has_tie(self, first: int, second: int) -> bool:
        """For two indices, the lower one first."""
        if self.is_complete:
            return True
        place = self.keys.searchsorted(key := second << 32 | first)
        return bool(place < self.n_ties and self.keys[place] == key)

    def changed(self, nodes: Sequence[Hashable], keys: np.ndarray | None) -> "Network":
        """A network with these people and ties, whose graph keeps their attributes."""
        network = Network(
            nodes, None if keys is None else np.column_stack([keys & (2**32 - 1), keys >> 32]), self.note
        )
        network._source = self._source
        if keys is not None:
            network.keys = keys
        if nodes is self.nodes:
            network._indices = self._indices
        return network

    def index(self, node: Hashable) -> int:
        """The index of the agent on `node`."""
        try:
            return self._indices[node]
        except (KeyError, TypeError):
            some = ", ".join(map(repr, self.nodes[:5])) + (", ..." if self.size > 5 else "")
            raise ValueError(f"The network has no node {node!r}. Its nodes are {some}") from None

    def graph(self) -> nx.Graph:
        """A new NetworkX graph, with the attributes of the one that was given, if any."""
        graph, source = nx.Graph(), nx.Graph() if self._source is None else self._source
        graph.graph.update(source.graph)
        graph.add_nodes_from((node, source.nodes.get(node, {})) for node in self.nodes)
        ties = self.labels[self.pairs].tolist()
        graph.add_edges_from([(*tie, source.get_edge_data(*tie, {})) for tie in ties] if source else ties)
        return graph


def load_network(choice: Any) -> Network | str:
    """Read whatever `network=` was given, unless it names a topology, which each run generates for itself."""
    if isinstance(choice, Network) or (isinstance(choice, str) and choice in GENERATED_NETWORKS):
        return choice
    if isinstance(choice, nx.Graph):
        return Network.from_graph(choice)
    if not isinstance(choice, str | os.PathLike):
        raise ValueError(
            f"network must be a name, a file's path or a NetworkX graph, not {choice!r}. "
            "To give mesa.batch_run a graph, put it in a list."
        )
    from itinerant.model.network_files import NAMED_NETWORKS, read_network

    if choice in NAMED_NETWORKS:
        return Network.from_graph(NAMED_NETWORKS[str(choice)]())
    if isinstance(choice, str) and choice.replace("-", "_").isidentifier() and not os.path.exists(choice):
        raise unknown_name(choice, [*GENERATED_NETWORKS, *NAMED_NETWORKS], "network")
    return Network.from_graph(read_network(choice))


def expected_ties(topology: str, size: int, mean_degree: float) -> float:
    return size * (size - 1 if topology == "complete" else min(mean_degree, size - 1)) / 2


def check_ties(count: float) -> None:
    if count > MAX_TIES:
        raise ValueError(
            f"This network would have {count:,.0f} ties, and the limit is {MAX_TIES:,}. "
            "Lower n_agents or mean_degree, or choose a sparser network."
        )


def generate_network(topology: str, size: int, mean_degree: float, rewiring: float, seed: int) -> Network:
    degree = min(mean_degree, size - 1)
    if topology == "complete" or size == 1 or (topology == "erdos_renyi" and degree == size - 1):
        return Network(range(size), None)
    if topology == "erdos_renyi":
        return Network(range(size), _random_pairs(size, degree / (size - 1), seed))
    if topology == "watts_strogatz":
        graph = nx.watts_strogatz_graph(size, int(degree), rewiring, seed=seed)
    else:
        graph = nx.barabasi_albert_graph(size, max(1, int(degree) // 2), seed=seed)
    return Network(range(size), _pairs_of(graph))


def _pairs_of(graph: nx.Graph) -> np.ndarray:
    check_ties(graph.number_of_edges())
    place = {node: index for index, node in enumerate(graph)}
    ends = np.fromiter((place[node] for edge in graph.edges for node in edge), dtype=np.int64)
    pairs = np.sort(ends.reshape(-1, 2), axis=1)
    return pairs[np.lexsort(pairs.T)]


@native
def _random_pairs(size: int, chance: float, seed: int) -> np.ndarray:
    """G(n, p) in linear time, by drawing the gaps between ties (Batagelj and Brandes 2005)."""
    expected = chance * size * (size - 1) / 2
    pairs = np.empty((int(expected + 12.0 * math.sqrt(expected)) + 50, 2), dtype=np.int64)
    count, first, second = 0, -1, 1
    while chance > 0.0 and count < len(pairs):
        gap = log(uniform(seed, 0, GAP, count, 0)) / math.log1p(-chance)
        first += 1 + int(min(gap, 1e18))
        while first >= second and second < size:
            first, second = first - second, second + 1
        if second == size:
            break
        pairs[count, 0], pairs[count, 1] = first, second
        count += 1
    return pairs[:count]


@native
def list_neighbours(
    pairs: np.ndarray, room: int, start: np.ndarray, stop: np.ndarray, *columns: np.ndarray
) -> None:
    """Fill in, from `start[i]` to `stop[i]`, agent i's neighbours in ascending order.

    Each agent gets at least `room` rows. Of three `columns`, the second gets i itself, and the third the
    place of each pair.
    """
    stop[:] = 0
    for place in range(len(pairs)):
        stop[pairs[place, 0]] += 1
        stop[pairs[place, 1]] += 1
    total = 0
    for index in range(len(start)):
        start[index], total = total, total + max(stop[index], room)
        stop[index] = start[index]
    for place in range(len(pairs)):
        for side in range(2):
            index = pairs[place, side]
            columns[0][stop[index]] = pairs[place, 1 - side]
            if len(columns) > 1:
                columns[len(columns) - 2][stop[index]], columns[len(columns) - 1][stop[index]] = index, place
            stop[index] += 1
