"""Real networks: read from a file, or taken from NetworkX by name."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx

from itinerant.files.content import read_bytes
from itinerant.files.networks import parse_contacts, parse_network, tidy
from itinerant.files.tables import Where


def read_network(
    path: str | PathLike[str],
    *,
    columns: Sequence[str | int] = (),
    layout: str | None = None,
    header: bool | None = None,
    where: Where = (),
    nobody: Sequence[str | int] | None = None,
    part: str | None = None,
    time: str | int | None = None,
) -> nx.Graph:
    """The simple undirected graph in a file. `graph.graph["note"]` says what was read and changed.

    A table whose layout is not certain raises `UnclearLayout`, which names the argument that settles it.

    Args:
        path: The file.
        columns: Source, target and perhaps weight; or a person and their nominations. Give names, or
            positions from 1.
        layout: "edges", "nominations", "matrix" or "two-mode".
        header: Whether the first row names the columns.
        where: Which rows to read, as in `{"wave": 1}`.
        nobody: What stands for nobody, in place of NA, dashes and the like.
        part: A workbook's sheet, or a Pajek project's network or relation.
        time: The column of times. The ties of all times are joined.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("survey.csv").write_text("Student,Best friend\\nAnn,Bob\\nCy,Bob")
        >>> sorted(read_network("survey.csv", columns=["Student", "Best friend"])["Bob"])
        ['Ann', 'Cy']
    """
    choices = {"columns": columns, "layout": layout, "header": header, "where": where, "nobody": nobody}
    return parse_network(read_bytes(path), Path(path).name, **choices, part=part, time=time)


def read_contacts(path: str | PathLike[str], **choices: Any) -> list[tuple[float, Hashable, Hashable]]:
    """The rows (time, one, other) of a list of contacts, in order of time. Dates become seconds since 1970.

    Args:
        path: The file.
        **choices: Those of `read_network`, which also gives people the same names.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("met.csv").write_text("source,target,minute\\nBob,Cy,40\\nAnn,Bob,20")
        >>> read_contacts("met.csv", time="minute")
        [(20.0, 'Ann', 'Bob'), (40.0, 'Bob', 'Cy')]
    """
    return parse_contacts(read_bytes(path), Path(path).name, **choices)


def chosen_network(network: Any, choices: Mapping[str, Any]) -> Any:
    """`network` as it is, or the graph in that file if any of the reader's `choices` is made."""
    made = {name: value for name, value in choices.items() if value is not None and value != ()}
    if made and not (isinstance(network, str | PathLike) and Path(network).expanduser().exists()):
        found = "no network is given" if network is None else f"there is no file {network}"
        raise ValueError(f"The network's {' and '.join(made)} can be chosen only for a file, and {found}.")
    return read_network(network, **made) if made else network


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
