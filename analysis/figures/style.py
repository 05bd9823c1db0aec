"""The look of every figure. The colours are Okabe and Ito's, which colour-blind viewers tell apart."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from itinerant.analysis.figures.names import fonts_for

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY = "#56B4E9", "#CC79A7", "#C4C9CF"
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
