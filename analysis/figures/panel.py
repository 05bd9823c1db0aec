"""The diagnostic panel: a series and the paper's three indicators, on one figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from itinerant.analysis import paper_test as paper
from itinerant.analysis.figures.marks import Marks, draw_marks
from itinerant.analysis.figures.names import MAX_NAMED
from itinerant.analysis.figures.raster import draw_actions
from itinerant.analysis.figures.style import BLUE, GREY, PALETTE, label, new_figure
from itinerant.analysis.figures.thinning import MAX_POINTS, envelope, spread_out
from itinerant.analysis.paper_test import PaperTest
from itinerant.files.messages import shorten

MAX_SERIES = 6


def diagnostic_panel(
    series: pd.DataFrame,
    test: PaperTest,
    title: str,
    actions: np.ndarray | None = None,
    action_names: Sequence[str] = (),
    agent_names: Sequence[str] = (),
    marks: Marks = (),
) -> Figure:
    """Draw `series` (indexed by step) with its `test`, and who did what when if `actions` is given.

    `actions` has a row for each step from 1 and a column for each agent, and indexes `action_names`.
    """
    steps = np.asarray(series.index)
    shown = series.columns[:MAX_SERIES]
    rows = [[f"series {i}"] * 3 for i in range(len(shown))]
    heights = [max(0.8, 1.8 / len(shown))] * len(shown)
    if actions is not None:
        rows.append(["actions"] * 3)
        heights.append(max(2.2, 0.14 * len(agent_names) * (len(agent_names) <= MAX_NAMED)))
    rows.append(["ruins", "residence", "exponent"])
    heights.append(2.7)
    figure = new_figure(12, sum(heights) + 0.3 * len(rows) + 1.6, title)
    axes = figure.subplot_mosaic(rows, height_ratios=heights)  # type: ignore[arg-type]
    outcome = f"The paper's test {'passes' if test.passes else 'fails'}"
    figure.supxlabel(
        f"{outcome} ({sum(test.indicators.values())} of 3 indicators).\n{paper.CAVEAT}", fontsize=10
    )

    timelines = [axes[row[0]] for row in rows[:-1]]
    for i, name in enumerate(shown):
        timelines[i].plot(*envelope(steps, series.iloc[:, i].to_numpy(float)), color=PALETTE[i], lw=0.8)
        more = i == 0 and len(series.columns) > len(shown)
        label(
            timelines[i], shorten(name, 60) + more * f" (the first {len(shown)} of {series.shape[1]} columns)"
        )
    if actions is not None:
        draw_actions(axes["actions"], "Who did what, when", actions, action_names, agent_names)
    for timeline in timelines:
        timeline.set_xlim(steps[0], steps[-1])
        timeline.tick_params(labelbottom=timeline is timelines[-1])
    timelines[-1].set_xlabel(str(series.index.name or "step"), parse_math=False)
    draw_marks(timelines, marks)

    draw_ruins(axes["ruins"], test)
    draw_residence(axes["residence"], test)
    draw_exponent(axes["exponent"], steps, test)
    axes["exponent"].set_xlabel(timelines[-1].get_xlabel(), parse_math=False)
    return figure


def heading(name: str, passes: bool, measured: str) -> str:
    return f"{name}: {'passes' if passes else 'fails'}\n{measured}"


def draw_ruins(axes: Axes, test: PaperTest) -> None:
    rows = spread_out(len(test.features), MAX_POINTS)
    features, labels = test.features[rows], test.labels[rows]
    if features.shape[1] == 1:
        plane = np.column_stack([features[:, 0], test.features[np.minimum(rows + 1, rows[-1]), 0]])
        names = ("value (standardised)", "next value")
    else:
        plane = features @ np.linalg.svd(features, full_matrices=False)[2][:2].T
        names = ("first principal component", "second principal component")
    if len(rows) <= 1000:
        axes.plot(*plane.T, color=GREY, lw=0.4, zorder=0)
    between = labels == paper.NOISE
    size = 10 if len(rows) <= 1000 else 3
    axes.scatter(plane[between, 0], plane[between, 1], s=size, color=GREY, lw=0)
    axes.scatter(
        plane[~between, 0],
        plane[~between, 1],
        s=size,
        c=to_rgba_array(PALETTE)[labels[~between] % len(PALETTE)],
        lw=0,
    )
    measured = f"{test.n_ruins:,} found (needs {paper.MIN_RUINS}); grey is between ruins"
    label(axes, heading("Attractor ruins", test.indicators["ruins"], measured), *names)


def draw_residence(axes: Axes, test: PaperTest) -> None:
    stays = test.residence_times
    if len(stays):
        width = -(-stays.max() // 30)
        axes.hist(
            stays, np.arange(0.5, stays.max() + width, width).tolist(), color=BLUE, log=len(stays) > 500
        )
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if len(stays) <= 500:
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    measured = f"skewness {test.residence_skewness:.2f} (needs > {paper.MIN_SKEWNESS})"
    label(axes, heading("Residence times", test.indicators["residence"], measured), "length of stay", "stays")


def draw_exponent(axes: Axes, steps: np.ndarray, test: PaperTest) -> None:
    axes.plot(*envelope(steps[: len(test.exponent)], test.exponent), color=BLUE, lw=0.5)
    axes.axhline(0, color="black", lw=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    measured = (
        f"|mean| {abs(test.exponent_mean):.3f} (needs < {paper.MAX_EXPONENT_MEAN})\n"
        f"sd {test.exponent_sd:.3f} (needs > {paper.MIN_EXPONENT_SD})\n"
        f"sign changes {test.exponent_sign_changes:.1%} (needs > {paper.MIN_SIGN_CHANGES:.0%})"
    )
    label(axes, heading("Local exponent", test.indicators["exponent"], measured), y="exponent")
