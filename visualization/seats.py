"""Where to draw each agent, within the unit circle."""

import zlib
from functools import lru_cache

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment

from itinerant.analysis.figures.places import spiral
from itinerant.model.networks import Network

RING_UP_TO = 12  # agents; so few are clearest on a circle
FOLLOWED_UP_TO = 150  # agents; seating more anew at every step would slow the page
SMOOTHINGS = 40


@lru_cache(maxsize=64)
def places(first: Network, present: Network, follows_ties: bool = False) -> np.ndarray:
    """Those of `present`, which `first` has turned into. All stay as near as can be to where they began.

    With `follows_ties`, those who have since been tied draw together.
    """
    seats = _seats(present.size, first.is_complete)
    if present is first and first.size > RING_UP_TO and not first.is_complete:
        graph = nx.empty_graph(first.size)
        graph.add_edges_from(first.pairs.tolist())
        wishes = np.array(list(nx.spring_layout(graph, seed=0, method="force").values())) @ [1, 1j]
        seats = _nearest(seats, wishes)
    elif present is not first and present.size > RING_UP_TO:
        began = dict(zip(first.nodes, places(first, first) @ [1, 1j], strict=True))
        wishes = np.array([began[node] if node in began else _by_name(node) for node in present.nodes])
        if follows_ties and present.size <= FOLLOWED_UP_TO and present.n_ties:
            wishes = _drawn_together(wishes, first, present)
        seats = _nearest(seats, wishes)
    return np.column_stack([seats.real, seats.imag]).astype(np.float32)


def _seats(size: int, is_complete: bool) -> np.ndarray:
    if size <= RING_UP_TO or (is_complete and size <= 60):
        return np.asarray(np.exp(2j * np.pi * (np.arange(size) / size - 0.25)) * (size > 1))
    return np.asarray(spiral(size) @ [1, 1j])


def _nearest(seats: np.ndarray, wishes: np.ndarray) -> np.ndarray:
    """Wishes bring neighbours together, and seats keep every agent in sight and clickable."""
    return np.asarray(seats[linear_sum_assignment(abs(wishes[:, None] - seats) ** 2)[1]])


def _by_name(node: object) -> complex:
    """A newcomer's wish, which does not depend on who else is there."""
    turn, reach = divmod(zlib.crc32(repr(node).encode()), 2**16)
    return complex(np.sqrt(reach / 2**16) * np.exp(2j * np.pi * turn / 2**16))


def _drawn_together(wishes: np.ndarray, first: Network, present: Network) -> np.ndarray:
    """Averaging over neighbours moves people little when few ties change, which springs would not."""
    old, new = ({frozenset(pair) for pair in each.labels[each.pairs].tolist()} for each in (first, present))
    mixing = np.eye(present.size)
    mixing[tuple(present.pairs.T)] = mixing[tuple(present.pairs.T[::-1])] = 1
    degrees = mixing.sum(axis=1)
    smooth = np.linalg.matrix_power(mixing / degrees[:, None], SMOOTHINGS) @ wishes
    smooth -= smooth[degrees >= np.median(degrees)].mean()
    directions = smooth / np.maximum(abs(smooth), 1e-12)
    return np.asarray(wishes + 8 * len(new - old) / len(new) * directions)
