"""A model held against recordings: what it makes of one, and what was fitted."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from itinerant.analysis.figures.raster import draw_actions
from itinerant.analysis.figures.style import (
    ABOVE,
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    label,
    new_figure,
)
from itinerant.analysis.figures.thinning import MAX_POINTS, spread_out

SCENARIOS = {"without": (GREEN, "forecast"), "with": (VERMILION, "with the intervention")}

type Estimate = tuple[float, tuple[float, float] | None, tuple[float, float], bool]


def tracking_figure(
    title: str,
    actions: pd.DataFrame,
    action_names: Sequence[str],
    states: pd.DataFrame,
    meanings: Mapping[str, str],
    forecast: pd.DataFrame | None,
    scores: pd.Series,
    verdict: str,
) -> Figure:
    """The columns of `states` that are in `meanings` are drawn. A forecast has its own column of charts."""
    heights = [min(0.3 + 0.17 * actions.shape[1], 3.0), *[1.1] * len(meanings)]
    top = sum(heights) + 0.4 * len(heights) + 0.4
    figure = new_figure(9.5, top + 2.6, title)
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[top, 2.4])[:, 0]
    widths = [1] if forecast is None else [3, 1]
    grid = above.subplots(
        len(heights), len(widths), sharex="col", squeeze=False, height_ratios=heights, width_ratios=widths
    )
    size = 9 if actions.shape[1] < 18 else 5
    draw_actions(grid[0, 0], "Recorded actions", actions.to_numpy(), action_names, list(actions), size)
    for row, (name, meaning) in zip(grid[1:], meanings.items(), strict=True):
        _draw_band(row[0], states, name, BLUE, "mean and 95% band")
        label(row[0], meaning)
        if forecast is not None:
            _draw_forecast(row[1], states, forecast, name)
            row[1].sharey(row[0])
    if meanings:
        grid[1, 0].legend(**ABOVE)
    if forecast is not None:
        grid[0, 1].axis("off")
        grid[0, 1].legend(
            *grid[-1, 1].get_legend_handles_labels(), loc="lower left", frameon=False, fontsize=9
        )
    for axes in grid[-1]:
        axes.set_xlabel("Step")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _draw_scores(below, scores, verdict)
    return figure


def fit_figure(title: str, estimates: Mapping[str, Estimate], scores: pd.Series, verdict: str) -> Figure:
    """An estimate is a value, its interval, the range searched, and whether it is undetermined."""
    top = 0.8 * len(estimates) + 0.3
    figure = new_figure(9.5, top + 2.7, title)
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[top, 2.4])[:, 0]
    column = above.subplots(len(estimates), squeeze=False)[:, 0]
    for axes, (name, (value, interval, bounds, is_loose)) in zip(column, estimates.items(), strict=True):
        colour, words = VERMILION if is_loose else BLUE, f"{name} = {value:.3g}"
        axes.plot([value], [0], "o", color=colour, clip_on=False)
        if interval:
            axes.plot(interval, [0, 0], color=colour, lw=3, solid_capstyle="butt")
            words += ", 95% from {:.3g} to {:.3g}".format(*interval)
        label(axes, words + " (not determined)" * is_loose)
        axes.set(xlim=bounds, yticks=[], xscale="log" if 0 < 30 * bounds[0] <= bounds[1] else "linear")
        axes.spines["left"].set_visible(False)
    column[-1].set_xlabel("The range that was searched")
    _draw_scores(below, scores, verdict)
    return figure


def _draw_band(axes: Axes, table: pd.DataFrame, name: str, colour: str, words: str) -> None:
    table = table.iloc[spread_out(len(table), MAX_POINTS)]
    axes.fill_between(
        table.index, table[f"{name}_low"], table[f"{name}_high"], color=colour, alpha=0.25, lw=0
    )
    axes.plot(table.index, table[name], color=colour, lw=1, label=words)


def _draw_forecast(axes: Axes, states: pd.DataFrame, forecast: pd.DataFrame, name: str) -> None:
    for scenario, (colour, words) in SCENARIOS.items():
        if scenario in forecast.index:
            _draw_band(axes, pd.concat([states.tail(1), forecast.loc[scenario]]), name, colour, words)
    axes.margins(x=0)
    axes.tick_params(labelleft=False)
    label(axes)


def _draw_scores(part: Any, scores: pd.Series, verdict: str) -> None:
    """The model's row is the one that is called so."""
    axes = part.subplots()
    colours = [VERMILION if name == "The model" else GREY for name in scores.index]
    bars = axes.barh(list(scores.index), -scores.to_numpy(), color=colours)
    axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=9)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    label(axes, x="Surprise at each decision, in nats (shorter is better)")
    part.suptitle(textwrap.fill(verdict, 115), x=0.01, ha="left", fontsize=10)
