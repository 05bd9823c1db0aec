"""Pictures of a sweep, with a column of panels for each outcome. The design chooses the kind."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from itinerant.analysis.figures.style import BLUE, GREY, PALETTE, label, new_figure
from itinerant.analysis.sweep_tables import groups
from itinerant.files.messages import shorten

MOST_ROWS, MOST_LINES, MOST_TICKS = 6, 40, 8
WIDTH, HEIGHT = 3.7, 2.9  # of a panel, in inches
RING: dict[str, Any] = {"s": 28, "facecolors": "none", "linewidths": 1.1}
INDEX_NAMES = {
    "first_order": "alone",
    "total": "with interactions",
    "mu_star": "μ*: the effect's mean size",
    "sigma": "σ: how much it varies",
}

type Part = tuple[str, pd.DataFrame]


def grid_figure(summary: pd.DataFrame, by: Sequence[str], outcomes: Mapping[str, str], title: str) -> Figure:
    """From `summarise`'s table: heat maps over two numbers, curves over one, otherwise a point a cell."""
    counts = {name: count for name in by if (count := summary[name].nunique()) > 1}
    numbers = sorted((n for n in counts if summary[n].dtype.kind in "if"), key=lambda name: -counts[name])
    if len(numbers) > 1 and counts[numbers[1]] > 2:
        rest = [name for name in counts if name not in numbers[:2]]
        return _heat_maps(summary, numbers[0], numbers[1], rest, outcomes, title)
    if numbers:
        return _curves(summary, numbers[0], [name for name in counts if name != numbers[0]], outcomes, title)
    return _points(summary, list(counts) or by, outcomes, title)


def sensitivity_figure(
    indices: pd.DataFrame, by: Sequence[str], outcomes: Mapping[str, str], title: str
) -> Figure:
    parts, names = _parts(indices, by), list(indices["parameter"].unique())
    kinds = list(indices["index"].unique())
    meaning = "Share of variance" if "total" in kinds else "Effect of the whole range"
    method = "Sobol indices" if "total" in kinds else "Morris's elementary effects"
    title += f": {method}, with 95% intervals"
    figure, panels = _panels(len(parts), outcomes, title, 1.3 + 0.36 * len(names), sharey=True)
    for (heading, part), row in zip(parts, panels, strict=False):
        for name, axes in zip(outcomes, row, strict=True):
            for place, kind in enumerate(kinds):
                rows = part[(part["outcome"] == name) & (part["index"] == kind)]
                places = np.arange(len(names)) + 0.36 * (place - 0.5)
                axes.barh(places, rows["estimate"], 0.34, color=PALETTE[place], label=INDEX_NAMES[kind])
                axes.hlines(places, rows["low"], rows["high"], color="black", linewidth=0.9)
            axes.axvline(0, color=GREY, linewidth=0.8)
            axes.set_yticks(range(len(names)), names)
            axes.set_ylim(len(names) - 0.5, -0.5)
            label(axes, _heading(outcomes[name], heading), meaning)
            _note_if_empty(axes, rows["estimate"], "constant or undefined")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return figure


def scatter_figure(
    points: pd.DataFrame,
    parameters: Sequence[str],
    by: Sequence[str],
    outcomes: Mapping[str, str],
    title: str,
) -> Figure:
    """Each outcome against each of `parameters`, of which the first few are shown."""
    figure, panels = _panels(len(parameters), outcomes, f"{title}: each dot is one sampled point")
    parts = _parts(points, by)[: len(PALETTE)]
    for parameter, row in zip(parameters, panels, strict=False):
        for name, axes in zip(outcomes, row, strict=True):
            for (_, part), colour in zip(parts, PALETTE, strict=False):
                axes.plot(
                    part[parameter], part[name], ".", color=colour, alpha=0.6, markeredgewidth=0, markersize=8
                )
            label(axes, _heading(outcomes[name], ""), parameter)
            _note_if_empty(axes, points[name])
    if len(parts) > 1:
        _legend(panels[0, -1], [heading for heading, _ in parts], len(_parts(points, by)))
    return figure


def _curves(
    summary: pd.DataFrame, x: str, rest: Sequence[str], outcomes: Mapping[str, str], title: str
) -> Figure:
    parts, size = _parts(summary, rest), len(PALETTE)
    figure, panels = _panels(-(-len(parts) // size), outcomes, f"{title}: {_shown(summary)}", HEIGHT + 0.5)
    values = np.sort(summary[x].unique())
    for place, row in enumerate(panels):
        lines = parts[place * size : (place + 1) * size]
        for name, axes in zip(outcomes, row, strict=True):
            for (_, part), colour in zip(lines, PALETTE, strict=False):
                rows = part[part["outcome"] == name].sort_values(x)
                axes.plot(
                    rows[x], rows["estimate"], "o-" if len(rows) < 30 else "-", color=colour, markersize=4
                )
                axes.fill_between(rows[x], rows["low"], rows["high"], color=colour, alpha=0.18, linewidth=0)
                for side in _sides(rows):
                    axes.scatter(rows[x], rows[side], edgecolors=colour, **RING)
            if values[0] > 0 and values[-1] > 30 * values[0] and np.median(values) < values[-1] / 5:
                axes.set_xlim(values[0] / 1.3, values[-1] * 1.3)  # an undefined outcome gives no limits
                axes.set_xscale("log")
            elif values.dtype.kind == "i":
                axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            label(axes, _heading(outcomes[name], ""), x)
            _note_if_empty(axes, summary["estimate"][summary["outcome"] == name])
        if rest:
            _legend(row[-1], [heading for heading, _ in lines], len(lines))
    return figure


def _heat_maps(
    summary: pd.DataFrame, x: str, y: str, rest: Sequence[str], outcomes: Mapping[str, str], title: str
) -> Figure:
    parts = _parts(summary, rest)
    figure, panels = _panels(len(parts), outcomes, f"{title}: means", HEIGHT + 0.4)
    figure.set_layout_engine("constrained", wspace=0.08)  # keeps a colour bar from the next map's ticks
    for (heading, part), row in zip(parts, panels, strict=False):
        for name, axes in zip(outcomes, row, strict=True):
            everywhere = summary["estimate"][summary["outcome"] == name]
            cells = part[part["outcome"] == name].pivot(index=y, columns=x, values="estimate")
            if not _note_if_empty(axes, everywhere):
                limits: dict[str, Any] = {"vmin": everywhere.min(), "vmax": everywhere.max()}
                figure.colorbar(axes.imshow(cells, origin="lower", aspect="auto", **limits), ax=axes)
                for axis, values in ((axes.xaxis, cells.columns), (axes.yaxis, cells.index)):
                    ticks = range(0, len(values), -(-len(values) // MOST_TICKS))
                    axis.set_ticks(ticks, [f"{values[tick]:.3g}" for tick in ticks], fontsize=9)
            label(axes, _heading(outcomes[name], heading), x, y if axes is row[0] else "")
    return figure


def _points(summary: pd.DataFrame, by: Sequence[str], outcomes: Mapping[str, str], title: str) -> Figure:
    headings = [heading or "all runs" for heading, _ in _parts(summary, by)]
    cut = f" (first {MOST_LINES} of {len(headings)} cells)" * (len(headings) > MOST_LINES)
    title += f": {_shown(summary)}{cut}"
    headings = headings[:MOST_LINES]
    figure, panels = _panels(1, outcomes, title, 1.5 + 0.32 * len(headings), sharey=True)
    for name, axes in zip(outcomes, panels[0], strict=True):
        rows, places = summary[summary["outcome"] == name][:MOST_LINES], range(len(headings))
        if "condition" in by:
            axes.axvline(rows["estimate"].iloc[0], color=GREY, linewidth=0.8)
        axes.hlines(places, rows["low"], rows["high"], color=BLUE)
        axes.plot(rows["estimate"], places, "o", color=BLUE)
        for side in _sides(rows):
            axes.scatter(rows[side], places, edgecolors=BLUE, **RING)
        axes.set_yticks(places, headings, parse_math=False)
        axes.set_ylim(len(headings) - 0.5, -0.5)
        label(axes, _heading(outcomes[name], ""))
        _note_if_empty(axes, rows["estimate"])
    return figure


def _shown(summary: pd.DataFrame) -> str:
    return "means with 95% intervals" + "\nRings mark two groups of runs" * bool(_sides(summary))


def _sides(table: pd.DataFrame) -> list[str]:
    """The columns with the means of a cell's two groups, if any cell has such."""
    return [name for name in ("lower_mean", "upper_mean") if name in table]


def _panels(
    rows: int, outcomes: Mapping[str, str], title: str, height: float = HEIGHT, sharey: bool = False
) -> tuple[Figure, np.ndarray]:
    if rows > MOST_ROWS:
        title, rows = f"{title} (first {MOST_ROWS} of {rows} rows)", MOST_ROWS
    figure = new_figure(WIDTH * len(outcomes) + 1.5, height * rows + 0.5)
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold", parse_math=False)
    return figure, figure.subplots(rows, len(outcomes), squeeze=False, sharey=sharey)


def _parts(table: pd.DataFrame, by: Sequence[str]) -> list[Part]:
    def heading(key: Sequence[Any]) -> str:
        words = [
            str(value) if name == "condition" else f"{name} = {value}"
            for name, value in zip(by, key, strict=True)
        ]
        return ", ".join(shorten(word, 45) for word in words)

    return [(heading(key), table.iloc[rows]) for key, rows in groups(table, by)]


def _heading(meaning: str, part: str) -> str:
    return "\n".join(textwrap.wrap(meaning, 36) + textwrap.wrap(part and f"({part})", 36))


def _legend(axes: Axes, names: Sequence[str], total: int) -> None:
    title = f"first {len(names)} of {total}" if total > len(names) else None
    legend = axes.legend(
        axes.lines,
        [textwrap.fill(n, 28) for n in names],
        title=title,
        fontsize=9,
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _note_if_empty(axes: Axes, values: pd.Series, note: str = "undefined") -> bool:
    if is_empty := bool(values.isna().all()):
        axes.text(0.5, 0.5, note, transform=axes.transAxes, ha="center", va="center", color="grey")
    return is_empty
