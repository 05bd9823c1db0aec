"""A network file from a browser: a preview, in which its columns can be picked, and then the network."""

from typing import Any

import numpy as np

from itinerant.files.network_listing import Preview
from itinerant.files.networks import parse_network, preview_network
from itinerant.model.networks import Network
from itinerant.visualization import frames, limits

MAX_SHOWN_COLUMNS = 60


def network(content: bytes, filename: str, **choices: Any) -> Network:
    limits.check("bytes in a file", len(content), limits.MAX_UPLOAD_BYTES)
    return Network.from_graph(parse_network(content, filename, **choices))


def preview(content: bytes, filename: str, **choices: Any) -> dict[str, Any]:
    """The first rows, the choices in force, and either the people and their ties or what is unclear."""
    limits.check("bytes in a file", len(content), limits.MAX_UPLOAD_BYTES)
    found = preview_network(content, filename, **choices)
    shown = {
        "rows": [row[:MAX_SHOWN_COLUMNS] for row in found.rows],
        "columns": found.columns[:MAX_SHOWN_COLUMNS],
        "layouts": found.layouts,
        "parts": found.parts,
        "roles": _roles(found),
        "unclear": found.unclear,
    } | {name: getattr(found.choices, name) for name in ("layout", "header", "part")}
    if found.graph is None:
        return shown
    try:
        limits.check("agents", len(found.graph), limits.MAX_AGENTS)
        limits.check("ties", found.graph.number_of_edges(), limits.MAX_TIES)
    except ValueError as error:  # other choices may give a smaller network
        return shown | {"unclear": str(error)}
    read = Network.from_graph(found.graph)
    return shown | {
        "people": frames.people(read, read) | {"note": read.note} | {"pairs": read.pairs.astype(np.uint16)}
    }


def _roles(found: Preview) -> list[str]:
    """What each column was taken for."""
    used = list(found.choices.columns)
    roles = (
        ["from", *["to"] * len(used)] if found.choices.layout == "nominations" else ["from", "to", "weight"]
    )
    taken = dict(zip(used, roles, strict=False))
    return [taken.get(name, "") for name in found.columns]
