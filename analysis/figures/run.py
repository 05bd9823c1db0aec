"""A run as the page charts it, at the width of a journal's column."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from itinerant.analysis.figures.colours import BLACK, UNLISTED, state_colours
from itinerant.analysis.figures.marks import Marks, draw_marks
from itinerant.analysis.figures.names import MAX_NAMED, fonts_for
from itinerant.analysis.figures.raster import draw_raster
from itinerant.analysis.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, label
from itinerant.analysis.figures.thinning import envelope

COLUMN = 3.4  # inches
SIZE = 7  # points, the least that journals commonly ask for
LINES = ((VERMILION, 1.0), (BLACK, 0.6), (GREEN, 0.8), (SKY, 0.8), (PURPLE, 0.8))
GRADES = LinearSegmentedColormap.from_list("grades", [ORANGE, "#d3d6da", BLUE])

type Charts = Mapping[str, Mapping[str, np.ndarray]]  # by title, and then by each line's name


@dataclass(frozen=True)
class People:
    """What colours each agent at each step."""

    title: str
    names: Sequence[object]
    values: np.ndarray  # steps by agents: places in `legend` or, if `graded`, numbers. NaN is absent
    legend: Sequence[str]
    graded: bool
    scale: tuple[float, float] = (0.0, 1.0)

    def colours(self, values: np.ndarray) -> np.ndarray:
        """Red, green and blue for each of `values`, as on the page. The absent are white."""
        known, (low, high) = np.nan_to_num(values.astype(float)), self.scale
        if self.graded:
            colours = np.asarray(GRADES(((known - low) / (high - low)).clip(0, 1)))[..., :3]
        else:
            kinds = np.array([to_rgb(each) for each in (*state_colours(self.legend), UNLISTED)])
            colours = kinds[known.clip(0, len(self.legend)).astype(int)]
        return np.where(np.isnan(values)[..., None], 1.0, colours)

    def pens(self) -> dict[str, str]:
        """A line that counts a state has that state's colour."""
        colours = [] if self.graded else state_colours(self.legend)
        names = (name.lower().removesuffix(": yes") for name in self.legend)
        return {name: "#7d8791" if each == GREY else each for name, each in zip(names, colours, strict=False)}

    def keys(self) -> list[Patch]:
        colours = self.colours(np.array(self.scale) if self.graded else np.arange(len(self.legend)))
        return [Patch(color=colour, label=name) for colour, name in zip(colours, self.legend, strict=True)]


def run_figure(title: str, charts: Charts, people: People | None, marks: Marks) -> Figure:
    heights = [0.55] * len(charts)
    if people:
        count = len(people.names)
        heights.append(max(0.115 * count, 0.3) if count <= MAX_NAMED else 1.5)
    keys = [*(name for lines in charts.values() for name in lines), *(people.legend if people else ())]
    height = (
        sum(heights) + 0.003 * len("".join(keys)) + 0.36 * len(heights) + 0.6 + 0.13 * min(len(marks), 12)
    )
    figure = Figure(figsize=(COLUMN, height), dpi=300, layout="constrained")
    figure.suptitle(
        textwrap.fill(title, 48),
        fontsize=SIZE + 1,
        fontweight="bold",
        fontfamily=fonts_for(title),
        parse_math=False,
    )
    column = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, lines) in zip(column, charts.items(), strict=False):
        draw_chart(axes, name, lines, people)
    if people:
        sampled = draw_raster(column[-1], people.values, people.colours, people.names)
        _head(column[-1], people.title + sampled, people.keys(), SIZE)
    column[-1].set_xlabel("Step", fontsize=SIZE)
    draw_marks(list(column), marks, SIZE, 56)
    return figure


def draw_chart(
    axes: Axes, title: str, lines: Mapping[str, np.ndarray], people: People | None, size: float = SIZE
) -> None:
    pens = people.pens() if people else {}
    for place, (name, values) in enumerate(lines.items()):
        colour, width = (pens[name], 1.0) if name in pens else LINES[place % len(LINES)]
        axes.plot(*envelope(np.arange(len(values)), values), color=colour, lw=width, label=name)
        axes.set_xlim(0, max(len(values) - 1, 1))
    axes.yaxis.set_major_locator(MaxNLocator(3))
    _head(axes, title, axes.get_lines(), size)


def _head(axes: Axes, title: str, keys: Sequence[Any], size: float) -> None:
    """The title, with the legend on the lines below it."""
    label(axes)
    room = 15 * axes.figure.bbox.width / axes.figure.dpi * SIZE / size  # letters
    across = max(int(room / (max(len(each.get_label()) for each in keys) + 4)), 1)
    across = len(keys) if sum(len(each.get_label()) + 5 for each in keys) <= room + 5 else across
    pad = -(-len(keys) // across) * (size + 3) + 3
    axes.set_title(title, loc="left", fontsize=size, fontweight="bold", pad=pad, parse_math=False)
    spacing: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0.3, "handlelength": 1.2, "columnspacing": 1}
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": across}
    axes.legend(handles=keys, fontsize=size, frameon=False, handletextpad=0.4, **spacing, **place)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.tick_params(labelsize=size, length=2, pad=2)
