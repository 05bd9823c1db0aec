"""The figures of the workshop paper's experiments."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from itinerant.analysis.figures.colours import state_colours
from itinerant.analysis.figures.style import BLUE, GREEN, GREY, ORANGE, PALETTE, VERMILION, label, new_figure
from itinerant.analysis.synchrony import action_synchrony, state_synchrony
from itinerant.batch.replication.charts import (
    PASS_RATE,
    add_legend,
    as_shares,
    draw_estimates,
    draw_paper,
    mean_course,
    row_of,
)
from itinerant.batch.replication.experiment import Runs
from itinerant.batch.replication.rule import Statistic
from itinerant.batch.replication.statistics import PASSES, mean
from itinerant.model.outcomes import series
from itinerant.model.workshop.outcomes import SYNCHRONISED

type Basin = Callable[[str, str], Statistic]

IN_WORDS = {
    "β": "Action precision, β",
    "n": "Hill coefficient, n",
    "σ_S": "Noise in trust",
    "μ_U": "Preferred empowerment",
    "η_self": "Gain from expressing",
}


def long_runs(runs: Runs) -> Figure:
    figure = new_figure(10, 4.6)
    axes = figure.subplot_mosaic([[str(i), "actions"] for i in range(3)], width_ratios=(4, 1))  # type: ignore[arg-type]
    for index in range(3):
        rates = series(runs.example("long", index), "expression_rate")
        axes[str(index)].plot(np.convolve(rates, np.ones(5) / 5, "valid"), color=BLUE, lw=0.5)
        axes[str(index)].set_ylim(-0.04, 1.04)
        label(axes[str(index)], "Expression rate, mean of 5 steps" * (index == 0), "Step" * (index == 2))
    shares = runs["default"][["mean_rest", "mean_chat", "mean_expression"]].mean()
    actions = ["Rest", "Chat", "Express"]
    axes["actions"].bar(actions, shares, color=state_colours(actions))
    label(axes["actions"], "Actions in 400 steps", y="Share, over all seeds")
    return figure


def scan(
    runs: Runs,
    table: Mapping[str, Mapping[float, tuple[str, str]]],
    share_at: Callable[[str, float], Statistic],
) -> Figure:
    figure, row = row_of(len(table), 3.6, sharey=True)
    for axes, (symbol, cells) in zip(row, table.items(), strict=True):
        draw_estimates(axes, runs, list(cells), (share_at(symbol, value) for value in cells))
        draw_paper(axes, list(cells), (share for share, _ in cells.values()))
        as_shares(axes)
        label(axes, x=IN_WORDS[symbol], y=PASS_RATE * (axes is row[0]))
    return add_legend(figure)


def examples(runs: Runs, conditions: Sequence[str]) -> Figure:
    figure, row = row_of(len(conditions), 2.8, sharey=True)
    for axes, condition in zip(row, conditions, strict=True):
        model = runs.example(condition)
        axes.plot(series(model, "expression_rate"), color=VERMILION, lw=0.7, label="Expression rate")
        axes.plot(series(model, "trust"), color=BLUE, lw=0.9, label="Collective trust")
        label(axes, condition[0].upper() + condition[1:], "Step")
    return add_legend(figure)


def basin_map(runs: Runs, thresholds: np.ndarray, basin: Basin) -> Figure:
    figure, (grid, shares, gaps) = row_of(3)
    levels = [runs[f"default, start {index}"]["late_expression"].mean() for index in range(16)]
    image = grid.imshow(np.reshape(levels, (4, 4)).T, origin="lower", cmap="Blues", vmin=0, aspect="auto")
    for axis in (grid.xaxis, grid.yaxis):
        axis.set_ticks(range(4), ["0", "⅓", "⅔", "1"])
    figure.colorbar(image, ax=grid)
    label(grid, "Late expression rate", "Initial trust", "Initial empowerment")
    for axes, measure, name, colour in (
        (shares, "high_share", "Starts that end high", BLUE),
        (shares, "bistable", "Bistable seeds", GREEN),
        (gaps, "separation", "Separation", ORANGE),
    ):
        draw_estimates(
            axes, runs, list(thresholds), (basin(f"K = {k:g}", measure) for k in thresholds), name, colour
        )
    for axes in (shares, gaps):
        axes.axvspan(0.27, 0.7, color="#EEF0F2", zorder=0, label="The paper's window")
        label(axes, x="K")
    as_shares(shares)
    return add_legend(figure)


def pulses(runs: Runs) -> Figure:
    titles = {"expression_rate": "Expression rate", "mean_preferred_empowerment": "Preferred empowerment"}
    figure, row = row_of(2, 3)
    for condition, colour in zip(runs, PALETTE, strict=False):
        for axes, course in zip(row, mean_course(runs, condition, list(titles), 50), strict=True):
            axes.plot(course, color=colour, lw=1, label=condition.capitalize())
    for axes, title in zip(row, titles.values(), strict=True):
        axes.axvline(50, color=GREY, zorder=0)
        label(axes, title, "Step")
    return add_legend(figure)


def sensitivity(runs: Runs, ranges: Mapping[str, tuple[str, Sequence[float]]], basin: Basin) -> Figure:
    figure, row = row_of(len(ranges), sharey=True)
    for axes, (symbol, (_, values)) in zip(row, ranges.items(), strict=True):
        names = [f"{symbol} = {value:g}" for value in values]
        draw_estimates(axes, runs, values, map(mean, names), PASS_RATE.replace("\n", " "))
        draw_estimates(axes, runs, values, (basin(name, "bistable") for name in names), "Bistable", GREEN)
        as_shares(axes)
        label(axes, x=symbol, y="Share of seeds" * (axes is row[0]))
    return add_legend(figure)


def criticality(runs: Runs, offsets: np.ndarray) -> Figure:
    figure, (loop, *row) = row_of(4, sharex=True)
    x = "Change in trust's baseline"
    for condition, colour in (("learning", VERMILION), ("no learning", GREEN)):
        rising, falling = np.split(runs[condition].filter(like="stage").mean().to_numpy(), 2)
        loop.plot(offsets, rising, color=colour, label=f"Rising, {condition}")
        loop.plot(offsets, falling[::-1], "--", color=colour, label="Falling" if colour == GREEN else None)
    label(loop, "Expression, moving field", x)
    titles = {
        "late_expression": "Expression, fixed field",
        "trust_autocorrelation": "Autocorrelation of trust",
        "trust_sd": "Sd of trust",
    }
    for axes, (outcome, title) in zip(row, titles.items(), strict=True):
        draw_estimates(axes, runs, list(offsets), (mean(f"field {o:g}", outcome) for o in offsets), "")
        label(axes, title, x)
    return add_legend(figure)


def induction(runs: Runs, shares: Sequence[float]) -> Figure:
    figure, (chat, moves, flow) = row_of(3)
    for axes, title, outcome, name, colour in (
        (chat, "Chat rate", "mean_chat", "", GREEN),
        (moves, "Changes of action in a run", "chat_to_express", "Chat → Express", BLUE),
        (moves, "Changes of action in a run", "express_to_chat", "Express → Chat", ORANGE),
        (flow, "Transfer entropy, bits", "entropy_to_express", "", BLUE),
        (flow, "Transfer entropy, bits", "entropy_to_chat", "", ORANGE),
    ):
        draw_estimates(axes, runs, shares, (mean(f"share {s:g}", outcome) for s in shares), name, colour)
        label(axes, title, "Express's share of the information")
    return add_legend(figure)


def gating(runs: Runs) -> Figure:
    figure, row = row_of(len(runs), 2.6, sharey=True)
    for axes, gate in zip(row, runs, strict=True):
        axes.plot(runs.example(gate).history.agents("preferred_empowerment"), color=BLUE, lw=0.7)
        label(axes, f"Gating: {gate}", "Step", "Preferred empowerment" * (axes is row[0]))
    return figure


def free_energy(runs: Runs) -> Figure:
    figure, row = row_of(2, 3, sharey=True, width_ratios=(2, 1))
    for axes, kind, terms, paper in (
        (row[0], "risk", ("trust", "empowerment", "stamina", "tie"), ("trust", "62%")),
        (row[1], "information", ("trust", "tie"), ("tie", "44%")),
    ):
        draw_estimates(axes, runs, terms, (mean("default", f"{t}_{kind}_share") for t in terms), joined=False)
        draw_paper(axes, paper[:1], paper[1:])
        as_shares(axes)
        axes.margins(x=0.2)
        label(axes, f"Share of the {kind}")
    return add_legend(figure)


def synchrony(runs: Runs) -> Figure:
    figure, axes = row_of(1, 2.8)
    agents = runs.example("default").history.agents
    axes.plot(action_synchrony(agents("action")[1:]), color=BLUE, lw=0.7, label="Actions")
    axes.plot(state_synchrony(agents("empowerment")[1:]), color=VERMILION, lw=1, label="Empowerment")
    axes.plot(state_synchrony(agents("trust_mean")[1:]), color=GREEN, lw=1, label="Beliefs about trust")
    axes.axhline(SYNCHRONISED, color=GREY, zorder=0)
    label(axes, x="Step", y="Synchrony, R")
    return add_legend(figure)


def topologies(runs: Runs, table: Mapping[str, tuple[str, Sequence[str], Any]]) -> Figure:
    figure, row = row_of(len(table), 3)
    for axes, (outcome, (title, printed, _)) in zip(row, table.items(), strict=True):
        draw_estimates(axes, runs, list(runs), (mean(name, outcome) for name in runs), joined=False)
        draw_paper(axes, list(runs), printed)
        axes.margins(0.2)
        axes.set_ylim(bottom=0)
        label(axes, title, y=PASS_RATE * (outcome == PASSES))
        if outcome == PASSES:
            as_shares(axes)
    return add_legend(figure)


def heterogeneity(runs: Runs, table: Mapping[str, Sequence[str]], spreads: Sequence[float]) -> Figure:
    figure, row = row_of(len(table), 3.6, sharey=True)
    for axes, (symbol, (_, spread, rate, _)) in zip(row, table.items(), strict=True):
        draw_estimates(
            axes, runs, (0, *spreads), map(mean, ["alike", *(f"{symbol} CV {s:g}" for s in spreads)])
        )
        draw_paper(axes, [float(spread)], [rate])
        as_shares(axes)
        label(axes, IN_WORDS[symbol], "Spread among agents (CV)", PASS_RATE * (axes is row[0]))
    return add_legend(figure)


def ising(runs: Runs, conformities: Sequence[float]) -> Figure:
    figure, (course, passes, entropy) = row_of(3, width_ratios=(1.5, 1, 1))
    course.plot(series(runs.example("baseline"), "expression_rate"), color=BLUE, lw=0.6)
    label(course, "Expression rate", "Step")
    for axes, outcome, title, paper in (
        (passes, PASSES, PASS_RATE, 0),
        (entropy, "action_entropy", "Action entropy", 0.82),
    ):
        draw_estimates(axes, runs, conformities, (mean(f"βJ = {j:g}", outcome) for j in conformities))
        axes.axhline(paper, color=VERMILION, ls="--", label="Paper")
        label(axes, title, "βJ")
    as_shares(passes)
    return add_legend(figure)
