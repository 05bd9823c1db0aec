"""A list of contacts with times, as a network that changes from step to step."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any

from itinerant.model.network_interventions import SetTies
from itinerant.model.networks import Network

MAX_WINDOWS = 1_000_000


@dataclass(frozen=True)
class ContactWindows:
    """The `network` and `interventions` to give a model, and the `steps` after which the last ties stay."""

    network: Network
    interventions: list[SetTies]
    steps: int


def contact_windows(
    contacts: str | PathLike[str] | Iterable[tuple[float, Hashable, Hashable]], window: float, **choices: Any
) -> ContactWindows:
    """A list of contacts as a changing network.

    In step k, two people are tied if they had a contact in the k-th window since the first contact.

    Args:
        contacts: A file, or rows of (time, one, other).
        window: The length of a window, in the times' own unit; for dates, in seconds.
        **choices: How to read the file; see `read_contacts`.

    Examples:
        >>> days = contact_windows([(0, "Ann", "Bob"), (30, "Bob", "Cy")], window=24)
        >>> days.steps
        2
    """
    import networkx as nx

    from itinerant.model.network_files import read_contacts

    if not (isinstance(window, int | float) and 0 < window < math.inf):
        raise ValueError(f"The window must be a length of time above 0, not {window!r}.")
    is_file = isinstance(contacts, str | PathLike)
    if choices and not is_file:
        raise ValueError(f"{' and '.join(choices)} can be chosen only for a file.")
    rows = read_contacts(contacts, **choices) if isinstance(contacts, str | PathLike) else list(contacts)
    if not rows or not all(math.isfinite(row[0]) for row in rows):
        raise ValueError("There must be some contacts, each with a time.")
    first, last = min(row[0] for row in rows), max(row[0] for row in rows)
    if (steps := _window_of(last - first, window) + 1) > MAX_WINDOWS:
        raise ValueError(
            f"That makes {steps:,} windows, and the limit is {MAX_WINDOWS:,}. Choose longer ones."
        )
    graph, ties = nx.Graph(), defaultdict[int, dict[frozenset[Hashable], Any]](dict)
    for time, one, other in rows:
        graph.add_nodes_from((one, other))
        if one != other:
            ties[_window_of(time - first, window)].setdefault(frozenset((one, other)), (one, other))
    graph.add_edges_from(ties[0].values())
    network = Network.from_graph(graph)
    network.note = (
        f"{len(rows):,} contacts between {len(graph):,} people, in {steps:,} windows of {window:g}."
    )
    changes = sorted({step + after for step in ties for after in (0, 1)} & set(range(1, steps)))
    return ContactWindows(
        network, [SetTies(step=step, ties=tuple(ties[step].values())) for step in changes], steps
    )


def _window_of(time: float, window: float) -> int:
    return math.floor(round(time / window, 9))  # 0.3 / 0.1 is just under 3
