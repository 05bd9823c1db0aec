"""What the browser is sent: a catalogue per model, a set-up per change, and a frame per step."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment

from itinerant.model import MODELS, Model
from itinerant.model.networks import Network
from itinerant.model.timeline import Timeline
from itinerant.visualization import lessons, limits
from itinerant.visualization.session import NETWORKS, Session

RING_UP_TO = 12  # agents; so few are clearest on a circle


def catalogue(model: Model) -> dict[str, Any]:
    """All that stays the same for one kind of model."""
    about = model.description
    groups = {
        group: {
            name: vars(each) | {"kind": getattr(each.kind, "__name__", ""), "allowed": each.allowed}
            for name, each in members.items()
        }
        for group, members in about.parameters.grouped().items()
    }
    return {
        "models": {name: cls.description.title for name, cls in MODELS.items()},
        "name": about.name,
        "sentence": about.sentence,
        "steps": about.steps,
        "look": asdict(about.look),
        "groups": groups,
        "presets": list(about.presets),
        "networks": NETWORKS,
        "lessons": [lesson.shown() for lesson in lessons.load()],
        "max_upload": limits.MAX_UPLOAD_BYTES,
    }


def set_up(session: Session) -> dict[str, Any]:
    return {
        "revision": session.revision,
        "seed": str(session.target.model.seed),  # JavaScript's numbers stop at 2**53
        "fork_step": session.fork_step,
        "last_step": session.last_step,
        "branches": [_branch(branch.model) for branch in session.branches],
    }


def _branch(model: Model) -> dict[str, Any]:
    network, about = model.network, model.description
    start = dict(model.initial_parameters)
    defaults = {name: each.default for name, each in about.parameters.declared().items()}
    if isinstance(start.get("network"), Network):
        start["network"] = None
    # Where the links are a step's visits, the ties that they follow are drawn faintly behind them.
    has_hidden_ties = (
        about.look.arrows and not network.is_complete and network.n_ties <= limits.MAX_DRAWN_LINKS
    )
    return {
        "names": [str(node) for node in network.nodes],
        "places": places(network),
        "complete": network.is_complete,
        "ties": network.pairs.astype(np.uint16) if has_hidden_ties else [],
        "note": network.note,
        "start": start,
        "preset": next(
            (title for title, values in about.presets.items() if {**defaults, **values} == start), None
        ),
        "marks": [
            {"step": each.step, "label": each.label(), "values": getattr(each, "values", {})}
            for each in model.interventions
        ],
    }


@lru_cache(maxsize=32)
def places(network: Network) -> np.ndarray:
    """Where to draw each agent, within the unit circle."""
    size, order = network.size, np.arange(network.size)
    if size <= RING_UP_TO or (network.is_complete and size <= 60):
        seats = np.exp(2j * np.pi * (order / size - 0.25)) * (size > 1)
    else:
        seats = np.sqrt((order + 0.5) / size) * np.exp(1j * order * np.pi * (3 - np.sqrt(5)))  # a sunflower's
    if size > RING_UP_TO and not network.is_complete:
        graph = nx.empty_graph(size)
        graph.add_edges_from(network.pairs.tolist())
        wishes = np.array(list(nx.spring_layout(graph, seed=0, method="force").values())) @ [1, 1j]
        # Springs bring neighbours together, and seats keep every agent in sight and clickable.
        seats = seats[linear_sum_assignment(abs(wishes[:, None] - seats) ** 2)[1]]
    return np.column_stack([seats.real, seats.imag]).astype(np.float32)


def frame(branch: Timeline, step: int, rows_held: int, asked: int | None) -> dict[str, Any]:
    """The state at `step`, the rows of history that the viewer lacks, and why agent number `asked` acted."""
    head, look = branch.model, branch.model.description.look
    why = None
    if asked is not None and asked < head.network.size and step > 0:
        explanation = branch.why(head.network.nodes[asked], step)
        why = {
            "step": explanation.step,
            "equations": explanation.equations,
            "beliefs": [vars(each) for each in explanation.beliefs],
            "choices": [vars(each) for each in explanation.choices],
        }
    shown = branch.peek(step)
    pairs, weights = shown.links()
    every = max(1, -(-len(pairs) // limits.MAX_DRAWN_LINKS))
    columns = [name for chart in look.charts.values() for name in chart]
    return {
        "colours": shown.column(look.colour).astype(np.float32),
        "gauges": shown.column(look.gauge[0]).astype(np.float32) if look.gauge else None,
        "badges": [shown.column(name).astype(np.uint8) for name in look.badges],
        "pairs": pairs[::every].astype(np.uint16),
        "weights": weights[::every].astype(np.float32),
        "every": every,
        "from": rows_held,
        "rows": head.history.rows,
        "series": {name: head.history.world(name)[rows_held:].astype(np.float32) for name in columns},
        "raster": _raster(head, range(rows_held, head.history.rows)),
        "why": why,
    }


def _raster(model: Model, steps: Sequence[int]) -> np.ndarray | None:
    """Each agent's colour at each of `steps`, as a place in the legend or in a scale from 0 to 255."""
    look = model.description.look
    if not model.record_agents or model.network.size > limits.MAX_RECORDED_AGENTS:
        return None
    values = np.array([model.history.agents(look.colour, step) for step in steps])
    return (values * 255 if look.graded else values).astype(np.uint8)
