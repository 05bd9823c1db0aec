"""What the browser is sent: a catalogue per model, a set-up per change, and a frame per step."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from itinerant.analysis.figures.colours import UNLISTED, state_colours
from itinerant.analysis.figures.names import MAX_NAMED, short_names
from itinerant.model import Model
from itinerant.model.blueprint import in_words
from itinerant.model.description import Look
from itinerant.model.engine.history import values_of
from itinerant.model.network_interventions import SetTies
from itinerant.model.networks import Network
from itinerant.model.portrait import present_shades, shades
from itinerant.visualization import lessons, limits
from itinerant.visualization.seats import RING_UP_TO, places
from itinerant.visualization.session import Session, set_by
from itinerant.visualization.settings import NETWORKS, departures, preset

ABSENT = 255  # in a raster of bytes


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
        "models": {name: cls.description.title for name, cls in session.shelf.models.items()},
        "examples": {name: in_words(name) for name in session.shelf.examples},
        "name": session.name,
        "has_paper": any(each.source == "paper" for each in about.parameters.declared().values()),
        "kinds": [each.kind for each in about.interventions],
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
        "branches": [branch(each.model, each.first_network) for each in session.branches],
    }


def branch(model: Model, first: Network) -> dict[str, Any]:
    about = model.description
    start = dict(model.initial_parameters)
    if isinstance(start.get("network"), Network):
        start["network"] = None
    return {
        "people": people(first, first) | {"ties": _hidden_ties(about.look, first)},
        "note": first.note,
        "start": start,
        "preset": next((title for title in about.presets if _started_as(model, title)), None),
        "marks": [
            {"step": each.step, "label": each.label(), "values": set_by(each), "place": place}
            for place, each in enumerate(model.interventions)
            if each.label()
        ],
    }


def people(first: Network, present: Network, follows_ties: bool = False) -> dict[str, Any]:
    return _named(present.nodes) | {
        "places": places(first, present, follows_ties),
        "complete": first.is_complete,
    }


def _named(nodes: Any) -> dict[str, Any]:
    return {"names": list(map(str, nodes)), "labels": short_names(nodes) if len(nodes) <= MAX_NAMED else None}


def _hidden_ties(look: Look, network: Network) -> Any:
    """Where the links are a step's visits, the ties that they follow are drawn behind them."""
    is_drawn = look.arrows and not network.is_complete and network.n_ties <= limits.MAX_DRAWN_LINKS
    return network.pairs.astype(np.uint16) if is_drawn and not _is_crowded(network) else []


def _is_crowded(network: Network) -> bool:
    """Whether nearly all of many people are tied."""
    return network.size > RING_UP_TO and network.n_ties > 0.45 * network.size * (network.size - 1)


def _started_as(model: Model, title: str) -> bool:
    values = preset(model, title)
    return all(
        name in values and values[name] == getattr(model.initial_parameters, name, None)
        for name in values.keys() | departures(model).keys()
    )


def picture(model: Model, first: Network) -> dict[str, Any]:
    """The agents and their links, as they are now. It has `people` once the network is not the `first`."""
    look, network = model.description.look, model.network
    is_plain = network.is_complete and network.size > RING_UP_TO and type(model).links is Model.links
    pairs, weights = (np.empty((0, 2)), np.empty(0)) if is_plain else model.links()
    every = max(1, -(-len(pairs) // limits.MAX_DRAWN_LINKS))
    found: dict[str, Any] = {
        "colours": present_shades(model),
        "gauges": _coarse(model.column(look.gauge[0])) if look.gauge else None,
        "badges": [model.column(name).astype(np.uint8) for name in look.badges],
        "pairs": pairs[::every].astype(np.uint16),
        "weights": _coarse(weights[::every]),
        "aside": "Everyone is tied to everyone"
        if is_plain
        else f"One link in {every} is drawn" * (every > 1),
    }
    if network is not first:
        # Contacts come and go at every step, and people who followed them would never stand still.
        follows_ties = not first.is_complete and not any(type(one) is SetTies for one in model.interventions)
        found["people"] = people(first, network, follows_ties) | {"ties": _hidden_ties(look, network)}
    return found


def partners(model: Model, name: str) -> dict[str, Any]:
    """Those to whom the agent of this name is tied."""
    network, names = model.network, list(map(str, model.network.nodes))
    if name not in names or network.is_complete:
        return {"agent": name, "names": names if name in names else []}
    pairs = network.pairs[(network.pairs == names.index(name)).any(axis=1)]
    return {"agent": name, "names": [names[each] for each in np.unique(pairs)]}


def history(model: Model, rows_held: int) -> dict[str, Any]:
    """The rows of the charts that a viewer lacks."""
    columns = [name for chart in model.description.look.charts.values() for name in chart]
    return {
        "from": rows_held,
        "rows": model.history.rows,
        "has_ended": not model.running,
        "series": {name: model.history.world(name)[rows_held:].astype(np.float32) for name in columns},
    } | _raster(model, rows_held)


def appearance(look: Look) -> dict[str, Any]:
    """`look` with its colours, and without the states themselves, which need not be plain data."""
    colours = {"colours": [*state_colours(look.legend), UNLISTED], "rows_title": look.rows_title}
    return asdict(replace(look, states=())) | colours


def _coarse(shares: np.ndarray) -> np.ndarray:
    """As fine as can be seen, which keeps a saved replay small."""
    return (np.round(shares * 64) / 64).astype(np.float32)


def _raster(model: Model, start: int) -> dict[str, Any]:
    """From step `start` on, the colour of all who were ever present, whose names are sent when they change.

    It is a byte, for a place in the legend or in its scale. If the scale is open, it is the number itself.
    """
    look, past = model.description.look, model.history
    if look.colour not in past.agent_columns or model.agent_id_counter - 1 > limits.MAX_ROWS:
        return {"raster": None}
    parts = list(past.parts())
    everyone = np.unique(np.concatenate([each.ids for each in {part.roster for part in parts}]))
    values = np.full((max(past.rows - start, 0), len(everyone)), np.nan, np.float32)
    for part in (each for each in parts if each.first + len(each.cells) > start):
        skipped = max(start - part.first, 0)
        found = shades(look, values_of(part._replace(cells=part.cells[skipped:]), look.colour))
        top = part.first + skipped - start
        values[top : top + len(found), everyone.searchsorted(part.roster.ids)] = found
    if look.graded and look.scale:
        values = ((values - look.scale[0]) / (look.scale[1] - look.scale[0])).clip(0, 1) * (ABSENT - 1)
    if look.scale or not look.graded:
        values = np.where(np.isnan(values), ABSENT, values.clip(0, ABSENT - 1)).astype(np.uint8)
    has_news = start == 0 or any(part.first >= start for part in parts)
    return {"raster": values, "everyone": _named(past.nodes) if has_news else None}
