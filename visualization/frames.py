"""What the browser is sent: a catalogue per model, a set-up per change, and a frame per step."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment

from itinerant.analysis.figures.names import MAX_NAMED, short_names
from itinerant.analysis.figures.places import spiral
from itinerant.model import Model
from itinerant.model.description import Look
from itinerant.model.networks import Network
from itinerant.visualization import lessons, limits
from itinerant.visualization.session import NETWORKS, Session, departures, preset, set_by

RING_UP_TO = 12  # agents; so few are clearest on a circle


def catalogue(session: Session) -> dict[str, Any]:
    """All that stays the same for one kind of model."""
    about = session.target.model.description
    groups = {
        group: {
            name: vars(each)
            | {"kind": getattr(each.kind, "__name__", "")}
            | {"allowed": limits.AGENTS_ALLOWED if name == "n_agents" else each.allowed}
            for name, each in members.items()
        }
        for group, members in about.parameters.grouped().items()
    }
    return {
        "models": {name: cls.description.title for name, cls in session.models.items()},
        "name": about.name,
        "sentence": about.sentence,
        "steps": about.steps,
        "look": appearance(about.look),
        "groups": groups,
        "presets": list(about.presets),
        "networks": NETWORKS,
        "lessons": lessons.shown(),
        "terms": lessons.terms(),
        "max_upload": limits.MAX_UPLOAD_BYTES,
    }


def set_up(session: Session) -> dict[str, Any]:
    return {
        "revision": session.revision,
        "keepsake": session.keepsake(),
        "seed": str(session.target.model.seed),  # JavaScript's numbers stop at 2**53
        "fork_step": session.fork_step,
        "last_step": session.last_step,
        "branches": [branch(each.model) for each in session.branches],
    }


def branch(model: Model) -> dict[str, Any]:
    network, about = model.network, model.description
    start = dict(model.initial_parameters)
    if isinstance(start.get("network"), Network):
        start["network"] = None
    # Where the links are a step's visits, the ties that they follow are drawn behind them.
    has_hidden_ties = (
        about.look.arrows and not network.is_complete and network.n_ties <= limits.MAX_DRAWN_LINKS
    )
    return people(network) | {
        "ties": network.pairs.astype(np.uint16) if has_hidden_ties else [],
        "start": start,
        "preset": next((title for title in about.presets if _started_as(model, title)), None),
        "marks": [
            {"step": each.step, "label": each.label(), "values": set_by(each)} for each in model.interventions
        ],
    }


def people(network: Network) -> dict[str, Any]:
    return {
        "names": [str(node) for node in network.nodes],
        "labels": short_names(network.nodes) if network.size <= MAX_NAMED else None,
        "places": places(network),
        "complete": network.is_complete,
        "note": network.note,
    }


def _started_as(model: Model, title: str) -> bool:
    values = preset(model, title)
    return all(
        name in values and values[name] == getattr(model.initial_parameters, name, None)
        for name in values.keys() | departures(model).keys()
    )


@lru_cache(maxsize=32)
def places(network: Network) -> np.ndarray:
    """Where to draw each agent, within the unit circle."""
    size, order = network.size, np.arange(network.size)
    if size <= RING_UP_TO or (network.is_complete and size <= 60):
        seats = np.exp(2j * np.pi * (order / size - 0.25)) * (size > 1)
    else:
        seats = spiral(size) @ [1, 1j]
    if size > RING_UP_TO and not network.is_complete:
        graph = nx.empty_graph(size)
        graph.add_edges_from(network.pairs.tolist())
        wishes = np.array(list(nx.spring_layout(graph, seed=0, method="force").values())) @ [1, 1j]
        # Springs bring neighbours together, and seats keep every agent in sight and clickable.
        seats = seats[linear_sum_assignment(abs(wishes[:, None] - seats) ** 2)[1]]
    return np.column_stack([seats.real, seats.imag]).astype(np.float32)


def why(session: Session, agent: int, branch: int) -> dict[str, Any]:
    """Why an agent acted at the step on show. It repeats the question, so that it passes for no other."""
    found: dict[str, Any] = {"agent": agent, "branch": branch, "step": session.step}
    timeline = session.branches[min(branch, len(session.branches) - 1)]
    if agent < timeline.model.network.size and session.step > 0:
        explanation = timeline.why(timeline.model.network.nodes[agent], session.step)
        found |= {
            "equations": explanation.equations,
            "rule": explanation.rule,
            "beliefs": list(map(_finite, explanation.beliefs)),
            "choices": list(map(_finite, explanation.choices)),
        }
    return found


def _finite(entry: Any) -> dict[str, Any]:
    """JSON has no NaN, which a choice made without a free energy has."""
    return {
        name: None if isinstance(v, float) and not np.isfinite(v) else v for name, v in vars(entry).items()
    }


def picture(model: Model) -> dict[str, Any]:
    """The agents and their links, as they are now."""
    look = model.description.look
    pairs, weights = model.links()
    every = max(1, -(-len(pairs) // limits.MAX_DRAWN_LINKS))
    return {
        "colours": shades(look, model.column(look.colour)),
        "gauges": _coarse(model.column(look.gauge[0])) if look.gauge else None,
        "badges": [model.column(name).astype(np.uint8) for name in look.badges],
        "pairs": pairs[::every].astype(np.uint16),
        "weights": _coarse(weights[::every]),
        "every": every,
    }


def history(model: Model, rows_held: int) -> dict[str, Any]:
    """The rows of the charts that a viewer lacks."""
    columns = [name for chart in model.description.look.charts.values() for name in chart]
    return {
        "from": rows_held,
        "rows": model.history.rows,
        "series": {name: model.history.world(name)[rows_held:].astype(np.float32) for name in columns},
        "raster": _raster(model, range(rows_held, model.history.rows)),
    }


def shades(look: Look, values: np.ndarray) -> np.ndarray:
    """What colours the agents: each one's place in the legend or, if that is graded, a share from 0 to 1."""
    if look.states:
        values = sum((values == state) * place for place, state in enumerate(look.states)) * np.ones(
            values.shape
        )
    shown = np.nan_to_num(values.astype(np.float32))
    return shown.clip(0, 1) if look.graded else shown


def appearance(look: Look) -> dict[str, Any]:
    """`look` without the states themselves, which need not be plain data."""
    return asdict(replace(look, states=()))


def _coarse(shares: np.ndarray) -> np.ndarray:
    """As fine as can be seen, which keeps a saved replay small."""
    return (np.round(shares * 64) / 64).astype(np.float32)


def _raster(model: Model, steps: Sequence[int]) -> np.ndarray | None:
    """Each agent's colour at each of `steps`, as a place in the legend or in a scale from 0 to 255."""
    look = model.description.look
    if not model.record_agents or model.network.size > limits.MAX_RECORDED_AGENTS:
        return None
    values = shades(look, np.array([model.history.agents(look.colour, step) for step in steps]))
    return (values * 255 if look.graded else values).astype(np.uint8)
