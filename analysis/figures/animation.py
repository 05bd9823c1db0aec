"""A run as an animated GIF: the agents and their links, above one chart."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from PIL import Image

from itinerant.analysis.figures.marks import Marks, draw_marks
from itinerant.analysis.figures.names import MAX_NAMED, name_agents
from itinerant.analysis.figures.run import People, draw_chart
from itinerant.analysis.figures.style import new_figure

MOST_FRAMES = 135
MILLISECONDS = 250  # a frame; a group that flips at every one then flashes twice a second


class Scene(NamedTuple):
    """Those present at one step, and their links."""

    names: Sequence[object]
    places: np.ndarray
    values: np.ndarray
    pairs: np.ndarray
    weights: np.ndarray


def shown_steps(last: int) -> list[int]:
    """An odd stride, since an even one would hide a group that flips at every step."""
    return sorted({*range(0, last, -(-last // (MOST_FRAMES - 1)) | 1), last})


def animation(
    title: str,
    people: People,
    scenes: Sequence[Scene],
    chart: tuple[str, Mapping[str, np.ndarray]],
    marks: Marks,
) -> bytes:
    """There is a scene for each of `shown_steps`, and `people` says how to colour it."""
    figure = new_figure(6, 6, title)
    canvas = FigureCanvasAgg(figure)
    group, series = figure.subplots(2, height_ratios=[4, 1])
    draw_chart(series, *chart, people, size=9)
    series.set_xlabel("Step", fontsize=9)
    draw_marks([series], marks, 8, 80)
    group.set(xlim=(-1.15, 1.15), ylim=(1.2, -1.15))
    group.set_axis_off()
    group.legend(
        handles=people.keys(), ncols=3, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9
    )
    lines = LineCollection([])
    group.add_collection(lines)
    dots = group.scatter([], [], edgecolors="white")
    moving = [lines, dots, cursor := series.axvline(0, color="black"), counter := group.text(-1.15, -1.2, "")]
    for artist in moving:
        artist.set_animated(True)
    canvas.draw()
    background, frames = canvas.copy_from_bbox(figure.bbox), []
    for step, scene in zip(shown_steps(len(next(iter(chart[1].values()))) - 1), scenes, strict=True):
        size, shades = min(7000 / len(scene.places), 600), 0.15 + 0.45 * scene.weights.clip(0, 1)
        lines.set(segments=scene.places[scene.pairs], color=[(0.3, 0.35, 0.4, each) for each in shades])
        dots.set(offsets=scene.places, sizes=[size], facecolor=people.colours(scene.values))
        names: list[Any] = []
        if len(scene.names) <= MAX_NAMED:
            names = name_agents(group, scene.names, scene.places, 2 + size**0.5 / 2)
        cursor.set_xdata([step])
        counter.set_text(f"Step {step}")
        canvas.restore_region(background)
        for artist in (*moving, *names):
            figure.draw_artist(artist)
        for name in names:
            name.remove()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        frames.append(picture.quantize(128, Image.Quantize.FASTOCTREE))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=MILLISECONDS, loop=0)
    return file.getvalue()
