"""The few kinds of chart that the replication's figures are made of."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from itinerant.analysis.figures.style import BLUE, VERMILION, new_figure
from itinerant.batch.replication.experiment import Runs
from itinerant.batch.replication.rule import Statistic, Studies, central_range, estimate, evaluate, value_of

PASS_RATE = "Pass the paper's test\nas we read it\n(not evidence of chaos)"


def row_of(count: int, height: float = 3.3, **sharing: Any) -> tuple[Figure, Any]:
    figure = new_figure(10, height)
    return figure, figure.subplots(1, count, **sharing)


def draw_estimates(
    axes: Axes,
    runs: Runs,
    places: Sequence[Any],
    statistics: Iterable[Statistic],
    name: str = "Ours",
    colour: str = BLUE,
    joined: bool = True,
) -> None:
    """Each statistic over all our runs, with its 95% confidence interval."""
    each = list(statistics)
    low, high = np.transpose([central_range(evaluate(statistic, Studies(runs))) for statistic in each])
    values = [estimate(statistic, runs) for statistic in each]
    axes.plot(places, values, "o-" if joined else "o", color=colour, ms=4, label=name)
    axes.vlines(places, low, high, color=colour, lw=1.2)


def draw_paper(axes: Axes, places: Sequence[Any], printed: Iterable[str]) -> None:
    values = list(map(value_of, printed))
    axes.plot(places, values, "D", color=VERMILION, mfc="none", ms=7, label="Paper")


def as_shares(axes: Axes) -> None:
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def add_legend(figure: Figure) -> Figure:
    """One legend above all the axes, with each name once."""
    keys = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.get_layout_engine().set(h_pad=0.08)  # type: ignore[union-attr,call-arg]
    figure.legend(keys.values(), keys, loc="outside upper right", ncols=len(keys), frameon=False)
    return figure


def mean_course(runs: Runs, condition: str, columns: Sequence[str], seeds: int) -> np.ndarray:
    """The mean of each column at each step, over the first seeds."""
    models = (runs.example(condition, index) for index in range(min(seeds, len(runs[condition]))))
    return np.mean([[model.history.world(name) for name in columns] for model in models], axis=0)
