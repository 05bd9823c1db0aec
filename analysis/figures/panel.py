"""The diagnostic panel: a series and the paper's three indicators, on one figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from itinerant.analysis import paper_test as paper
from itinerant.analysis.figures.marks import Marks, draw_marks
from itinerant.analysis.figures.names import MAX_NAMED, drawable_names, fonts_for
from itinerant.analysis.figures.style import BLUE, GREY, PALETTE, VERMILION, label, new_figure
from itinerant.analysis.paper_test import PaperTest
from itinerant.files.messages import shorten

MAX_SERIES = 6
MAX_POINTS = 4000  # more than a panel has pixels across
MAX_RASTER = (400, 1200)  # agents, steps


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

    `actions` has a row for each step and a column for each agent, and indexes `action_names`.
    """
    steps = np.asarray(series.index)
    shown = series.columns[:MAX_SERIES]
    rows = [[f"series {i}"] * 3 for i in range(len(shown))]
    heights = [0.8] * len(shown)
    if actions is not None:
        rows.append(["actions"] * 3)
        heights.append(max(2.2, 0.14 * len(agent_names) * (len(agent_names) <= MAX_NAMED)))
    rows.append(["ruins", "residence", "exponent"])
    heights.append(2.7)
    figure = new_figure(12, sum(heights) + 0.3 * len(rows) + 1.6)
    axes = figure.subplot_mosaic(rows, height_ratios=heights)  # type: ignore[arg-type]
    figure.suptitle(title, fontsize=13, fontweight="bold", fontfamily=fonts_for(title), parse_math=False)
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
        draw_actions(axes["actions"], steps, actions, action_names, agent_names)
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


def envelope(steps: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thin a long line to the lowest and highest value of each stretch, so that no spike is lost."""
    if len(values) <= MAX_POINTS:
        return steps, values
    starts = np.linspace(0, len(values), MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return steps[starts].repeat(2), extremes.ravel()


def spread_out(length: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions in a sequence of this length."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def draw_actions(
    axes: Axes, steps: np.ndarray, actions: np.ndarray, names: Sequence[str], agents: Sequence[str]
) -> None:
    n_steps, n_agents = actions.shape
    n_actions = len(names) or int(np.nanmax(actions)) + 1
    colours = {2: (GREY, VERMILION), 3: (GREY, BLUE, VERMILION)}.get(n_actions, (GREY, *PALETTE))
    sample = actions[np.ix_(spread_out(n_steps, MAX_RASTER[1]), spread_out(n_agents, MAX_RASTER[0]))]
    # A negative action means none yet, as in the initial state, and NaN that the agent is absent.
    sample = np.nan_to_num(sample, nan=-1)
    pixels = np.where(
        sample.T[..., None] < 0, 1.0, np.array([to_rgb(c) for c in colours])[sample.T.astype(int)]
    )
    first = steps[max(len(steps) - n_steps, 0)]
    axes.imshow(
        pixels,
        aspect="auto",
        interpolation="nearest",
        extent=(first - 0.5, steps[-1] + 0.5, n_agents - 0.5, -0.5),
    )
    sampled = " (an even sample)" if sample.shape != actions.shape else ""
    label(axes, f"Who did what, when{sampled}", y="agent")
    if len(agents) == n_agents <= MAX_NAMED:
        labels, fonts = drawable_names(agents)
        axes.set_yticks(range(n_agents), labels, fontsize=8, fontfamily=fonts, parse_math=False)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if len(names):
        keys = [Patch(color=colour, label=name) for colour, name in zip(colours, names, strict=False)]
        axes.legend(
            handles=keys,
            ncols=len(keys),
            loc="lower right",
            bbox_to_anchor=(1, 1),
            frameon=False,
            borderpad=0,
        )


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
    tested = steps[-len(test.features) :]
    if len(tested) < len(test.exponent):
        tested = np.arange(len(test.exponent))
    axes.plot(*envelope(tested[: len(test.exponent)], test.exponent), color=BLUE, lw=0.5)
    axes.axhline(0, color="black", lw=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    measured = (
        f"|mean| {abs(test.exponent_mean):.3f} (needs < {paper.MAX_EXPONENT_MEAN})\n"
        f"sd {test.exponent_sd:.3f} (needs > {paper.MIN_EXPONENT_SD})\n"
        f"sign changes {test.exponent_sign_changes:.1%} (needs > {paper.MIN_SIGN_CHANGES:.0%})"
    )
    label(axes, heading("Local exponent", test.indicators["exponent"], measured), y="exponent")
