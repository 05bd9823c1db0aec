"""The look of every figure."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from itinerant.analysis.figures.colours import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from itinerant.analysis.figures.names import fonts_for

__all__ = ["BLUE", "GREEN", "GREY", "ORANGE", "PALETTE", "PURPLE", "SKY", "VERMILION", "label", "new_figure"]

PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
ABOVE: dict[str, Any] = {  # a legend's place, opposite the title
    "loc": "lower right",
    "bbox_to_anchor": (1, 1),
    "borderaxespad": 0,
    "frameon": False,
    "fontsize": 9,
}


def new_figure(width: float, height: float, title: str = "") -> Figure:
    """A figure of this size in inches, made without pyplot so that servers and threads can use it."""
    figure = Figure(figsize=(width, height), dpi=110, layout="constrained")
    if title:
        lines = "\n".join(textwrap.fill(line, int(9 * width)) for line in title.splitlines())
        figure.suptitle(lines, fontweight="bold", fontfamily=fonts_for(title), parse_math=False)
    return figure


def label(axes: Axes, title: str = "", x: str = "", y: str = "") -> None:
    """Title and label `axes`. Dollar signs in users' text stay dollar signs."""
    axes.set_title(title, loc="left", fontsize=11, fontfamily=fonts_for(title), parse_math=False)
    axes.set_xlabel(x, fontfamily=fonts_for(x), parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
