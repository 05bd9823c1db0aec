"""Figures in the manner of the culture paper's 6, 8 and 9: red is the old idea, blue the new."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from itinerant.analysis.figures.marks import Marks, draw_marks
from itinerant.analysis.figures.names import MAX_NAMED, name_agents
from itinerant.analysis.figures.places import spiral
from itinerant.analysis.figures.style import BLUE, GREY, PURPLE, VERMILION, label, new_figure

IDEAS = LinearSegmentedColormap.from_list("ideas", [VERMILION, "#E3DED8", BLUE])
MOST_AGENTS, MOST_DAYS = 400, 300  # more than these are drawn as an even sample


def culture_figure(
    beliefs: np.ndarray,
    rogues: np.ndarray,
    hosts: np.ndarray,
    title: str,
    marks: Marks = (),
    names: Sequence[object] = (),
) -> Figure:
    """The square on the first and last day, and every belief between.

    Each array is days by agents, with NaN for the absent.
    """
    width, height = (13, 10) if 20 < len(names) <= MAX_NAMED else (11, 8)
    figure = new_figure(width, height, title)
    axes = figure.subplot_mosaic([["first", "last"], ["time", "time"]])
    titles = "The square on day 0 (a star is a rogue)", f"Day {len(beliefs) - 1}, with its visits"
    for square, day, heading in zip(("first", "last"), (0, -1), titles, strict=True):
        draw_square(axes[square], beliefs[day], rogues[day], hosts[day], heading)
        if 0 < len(names) <= MAX_NAMED:
            present = np.flatnonzero(~np.isnan(beliefs[day])).tolist()
            name_agents(axes[square], [names[each] for each in present], spiral(len(names))[present], 8)
            axes[square].set_aspect("auto")
            axes[square].margins(0.2, 0.1)  # or else the two squares read as one
    draw_beliefs(
        axes["time"], beliefs, rogues, "Each ordinary agent's belief, and their mean", old_idea=False
    )
    draw_marks([axes["time"]], marks)
    figure.colorbar(axes["first"].collections[1], ax=axes["last"], label="Belief in the new idea", shrink=0.8)
    return figure


def draw_square(axes: Axes, beliefs: np.ndarray, rogues: np.ndarray, hosts: np.ndarray, title: str) -> None:
    """Agents on a spiral, coloured by belief, with a line for each visit (Figure 6)."""
    count = min(len(beliefs), MOST_AGENTS)
    places = spiral(count)
    visits = [places[[visitor, int(host)]] for visitor, host in enumerate(hosts[:count]) if host < count]
    axes.add_collection(LineCollection(visits, colors=GREY, linewidths=0.8, zorder=0))
    size = min(9000 / count, 200)
    for shown, marker, scale in ((rogues[:count] == 0, "o", 1), (rogues[:count] == 1, "*", 2.5)):
        colours = beliefs[:count][shown]
        style = {"cmap": IDEAS, "vmin": 0, "vmax": 1, "edgecolors": "#444444", "linewidths": 0.5}
        axes.scatter(*places[shown].T, s=size * scale, c=colours, marker=marker, **style)  # type: ignore[arg-type,misc]
    label(axes, title if count == len(beliefs) else f"{title}; first {count} agents")
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def draw_beliefs(
    axes: Axes, beliefs: np.ndarray, rogues: np.ndarray, title: str, old_idea: bool = True
) -> None:
    """Support over the days for the old idea, as the paper plots it (Figure 9), or else for the new."""
    support = np.ma.masked_array(1 - beliefs if old_idea else beliefs, rogues != 0)
    days = np.arange(len(beliefs))
    sample = np.s_[:: 1 + len(days) // MOST_DAYS, :: 1 + beliefs.shape[1] // MOST_AGENTS]
    dots = support[sample]
    when = np.broadcast_to(days[sample[0], None], dots.shape)
    axes.scatter(
        when, dots, c=beliefs[sample], s=7, cmap=IDEAS, vmin=0, vmax=1, linewidths=0, rasterized=True
    )
    axes.plot(days, support.mean(axis=1), color="black", lw=2)
    axes.set_ylim(0, 1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    label(axes, title, "Day", "Support for the old idea" if old_idea else "Belief in the new idea")


def dyad_figure(first: np.ndarray, second: np.ndarray, title: str, marks: Marks = ()) -> Figure:
    figure = new_figure(7, 4.2)
    draw_dyad(figure.subplots(), first, second, title)
    draw_marks(figure.axes, marks, letters_a_line=90)
    return figure


def draw_dyad(axes: Axes, first: np.ndarray, second: np.ndarray, title: str) -> None:
    """Two agents' beliefs over their dialogue (Figure 8)."""
    axes.axhline(0.5, color=GREY, lw=0.8)
    axes.plot(first, "o-", color=BLUE, ms=4, label="First agent")
    axes.plot(second, "s--", color=PURPLE, ms=4, label="Second agent")
    axes.set_ylim(-0.03, 1.03)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(edgecolor="none", framealpha=1, loc="center right")
    label(axes, title, "Conversation", "Belief in the new idea")


def series_figure(table: pd.DataFrame, meanings: Mapping[str, str], title: str, marks: Marks = ()) -> Figure:
    """One plain chart for each column named in `meanings`."""
    figure = new_figure(9, 1 + 1.4 * len(meanings), title)
    column = figure.subplots(len(meanings), sharex=True, squeeze=False)[:, 0]
    for axes, (name, meaning) in zip(column, meanings.items(), strict=True):
        axes.plot(table[name], color=BLUE)
        label(axes, meaning, "Step" if axes is column[-1] else "")
    column[-1].xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    draw_marks(list(column), marks, letters_a_line=110)
    return figure
