"""The look of every figure."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from itinerant.analysis.figures.colours import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from itinerant.analysis.figures.names import fonts_for

__all__ = ["BLUE", "GREEN", "GREY", "ORANGE", "PALETTE", "PURPLE", "SKY", "VERMILION", "label", "new_figure"]

PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches, made without pyplot so that servers and threads can use it."""
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def label(axes: Axes, title: str = "", x: str = "", y: str = "") -> None:
    """Title and label `axes`. Dollar signs in users' text stay dollar signs."""
    axes.set_title(title, loc="left", fontsize=11, fontfamily=fonts_for(title), parse_math=False)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
