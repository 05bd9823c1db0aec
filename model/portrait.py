"""A run as its `Look` shows it: what the page, the saved figures and a default `figure` share."""

from typing import TYPE_CHECKING

import numpy as np

from itinerant.model.base import Model
from itinerant.model.description import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from itinerant.analysis.figures.run import Charts, People


def shades(look: Look, values: np.ndarray) -> np.ndarray:
    """Each agent's place in the legend, or if that is graded its number. NaN stays, for the absent."""
    if not look.states:
        return values.astype(np.float32)
    places = np.where(values != values, np.nan, len(look.states)).astype(np.float32)
    for place, state in enumerate(look.states):
        places[values == state] = place
    return places


def present_shades(model: Model) -> np.ndarray:
    look = model.description.look
    return shades(look, model.column(look.colour)) if look.colour else np.zeros(model.network.size, "float32")


def scale_of(look: Look, values: np.ndarray) -> tuple[float, float]:
    """The numbers at the two ends of a graded legend."""
    known = values[np.isfinite(values)]
    if look.scale or not known.size or 0 <= known.min() <= known.max() <= 1:
        return look.scale or (0.0, 1.0)
    low, high = float(known.min()), float(known.max())
    return (low, high) if low < high else (low - abs(low), high + abs(high))


def title_of(model: Model) -> str:
    return f"{model.description.title}, seed {model.seed}"


def charts_of(model: Model) -> "Charts":
    return {
        title: {label: model.history.world(name) for name, label in lines.items()}
        for title, lines in model.description.look.charts.items()
    }


def people_of(look: Look, names: list[object], values: np.ndarray) -> "People":
    from itinerant.analysis.figures.run import People

    scale, legend = scale_of(look, values), look.legend
    if look.graded and not look.camps:
        legend = tuple(f"{name} ({end:.4g})" for name, end in zip(legend, scale, strict=True))
    return People(look.rows_title, names, values, legend, look.graded, scale)


def run_figure_of(model: Model) -> "Figure":
    """The page's charts and, if the agents were recorded, a row for each."""
    from itinerant.analysis.figures.run import run_figure

    look, history, people = model.description.look, model.history, None
    if look.colour in history.agent_columns:
        people = people_of(look, list(history.nodes), shades(look, history.agents(look.colour)))
    return run_figure(title_of(model), charts_of(model), people, model.marks())
