"""What the wandering is. Chance averages out as a group grows, and chaos does not."""

import copy

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from itinerant.analysis.alternation import burst_intervals, flipping_share
from itinerant.analysis.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, label, new_figure
from itinerant.batch.replication.charts import draw_estimates
from itinerant.batch.replication.experiment import Batch, Runs
from itinerant.batch.replication.report import markdown_table
from itinerant.batch.replication.statistics import mean
from itinerant.model import Model
from itinerant.model.outcomes import Outcomes, series

SIZES, DRAWN = (6, 20, 60, 200, 600, 2000), (6, 60, 2000)
NO_NOISE = {"trust_noise": 0.0, "preference_noise": 0.0}
USUAL, CALM, DENSE = "Defaults", "Calm", "Calm and dense"
GROUPS = {USUAL: SIZES, CALM: SIZES, DENSE: SIZES[:4]}  # the cost of dense ties grows with the square
STEPS, STRETCH, STRETCHES = 3000, 40, 10
PUSH = 0.001  # of stamina; enough to change some choices, which a nudge of 1e-9 never does

METHOD = (
    "**Group size.** A nudge of 10⁻⁹ is too small to change a choice, so it could miss chaos in the group as "
    "a whole. But chance averages out as a group grows, and chaos does not. *Calm* groups have no noise in "
    "trust or preference, and four neighbours each on average, like the defaults. In *dense* ones 80% of "
    "pairs are tied, as among the default six; they start with μ_U = 1.3, since large ones otherwise fall "
    "quiet after the opening burst.\n\n"
    "Steps 1,501 to 3,000 count. The *period* is the median time between "
    "the starts of bursts, and the *jitter* is the sd of that time over its mean. A step is *flipping* if "
    "the expression rate has jumped by over a half, and next jumps as far back. Then a twin gets a *push*: "
    "every agent loses 0.001 of its stamina. The *gap* is the root mean square difference between the two "
    "expression rates. In chaos it would grow exponentially, to the same size in every group. On a cycle, "
    "the twins only drift out of step, and more slowly in a larger group."
)


def condition(size: int, group: str) -> str:
    return f"{size} agents, {group}"


def settings(size: int, group: str) -> dict[str, float]:
    dense = {"mean_degree": 0.8 * (size - 1), "preferred_empowerment": 1.3}
    return {"n_agents": size} | {USUAL: {}, CALM: NO_NOISE, DENSE: NO_NOISE | dense}[group]


def gaps_after_push(model: Model) -> np.ndarray:
    """The gap between the expression rates of a run and its pushed twin, in each stretch of steps."""
    run, twin = copy.deepcopy(model), copy.deepcopy(model)
    twin.column("stamina")[:] = np.maximum(twin.column("stamina") - PUSH, 0)
    for each in (run, twin):
        each.run_for(STRETCH * STRETCHES)
    apart = (series(twin, "expression_rate") - series(run, "expression_rate"))[model.steps :]
    return np.sqrt(np.mean(apart.reshape(STRETCHES, STRETCH) ** 2, axis=1))


def regularity(model: Model) -> Outcomes:
    rates = series(model, "expression_rate")[model.steps // 2 :]
    intervals = burst_intervals(rates)
    bursts = len(intervals) > 2
    return {
        "period": float(np.median(intervals)) if bursts else np.nan,
        "jitter": float(intervals.std() / intervals.mean()) if bursts else np.nan,
        "flipping": flipping_share(rates),
    } | {f"gap {index}": float(gap) for index, gap in enumerate(gaps_after_push(model))}


BATCH = Batch(
    {condition(size, group): settings(size, group) for group, sizes in GROUPS.items() for size in sizes},
    seeds=20,
    steps=STEPS,
    diagnose=False,
    measure=regularity,
    record_agents=False,
)
COLUMNS = {
    "period": ("Period, steps", "{:.1f}"),
    "jitter": ("Jitter", "{:.1%}"),
    "flipping": ("Flipping", "{:.1%}"),
    "gap 0": ("Gap, steps 1 to 40", "{:.3f}"),
    f"gap {STRETCHES - 1}": ("Gap, steps 361 to 400", "{:.3f}"),
}


def findings(runs: Runs) -> str:
    rows = []
    for group, sizes in GROUPS.items():
        for size in sizes:
            means = runs[condition(size, group)][list(COLUMNS)].astype(float).mean()
            cells = {
                title: "no bursts" if np.isnan(means[name]) else form.format(means[name])
                for name, (title, form) in COLUMNS.items()
            }
            rows.append({"Group": group, "Agents": f"{size:,}", **cells})
    return f"{METHOD}\n\n{markdown_table(pd.DataFrame(rows))}"


def figure(runs: Runs) -> Figure:
    whole = new_figure(10, 6.6)
    axes = whole.subplot_mosaic(
        [*([f"{size}"] * 3 for size in DRAWN), ["jitter", "flipping", "gap"]],  # type: ignore[list-item]
        height_ratios=(1, 1, 1, 2.6),
    )
    steps, ends = np.arange(STEPS - 600, STEPS) + 1, STRETCH * np.arange(1, STRETCHES + 1)
    for size, colour in zip(DRAWN, (ORANGE, GREEN, BLUE), strict=True):
        name, course = condition(size, CALM), axes[f"{size}"]
        course.plot(steps, series(runs.example(name), "expression_rate")[steps - 1], color=colour, lw=0.7)
        course.set(ylim=(-0.04, 1.04), xlim=steps[[0, -1]])
        label(course, f"Expression rate of {size:,} agents", "Step" * (size == DRAWN[-1]))
        gaps = runs[name].filter(like="gap ").mean()
        axes["gap"].plot(ends, gaps, "o-", color=colour, ms=3)
        axes["gap"].annotate(f"{size:,}", (ends[-1], gaps.iloc[-1]), (5, -3), textcoords="offset points")
    axes["gap"].set_ylim(bottom=0)
    label(axes["gap"], "Gap between twins, by size", "Steps since the push")
    _against_size(axes["jitter"], runs, "jitter", "Jitter of the period")
    _against_size(axes["flipping"], runs, "flipping", "Steps spent flipping")
    last = runs[condition(SIZES[-1], CALM)]["jitter"].astype(float).mean()
    guide = last * np.sqrt(SIZES[-1] / np.array(SIZES))
    axes["jitter"].plot(SIZES, guide, "--", color=GREY, zorder=0, label="Falling as 1/√N")
    if np.isfinite(last):
        axes["jitter"].set_yscale("log")
    for name in ("jitter", "flipping"):
        axes[name].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    whole.legend(
        *axes["jitter"].get_legend_handles_labels(), loc="outside lower left", ncols=4, frameon=False
    )
    return whole


def _against_size(axes: Axes, runs: Runs, outcome: str, title: str) -> None:
    for (group, sizes), colour in zip(GROUPS.items(), (VERMILION, "black", PURPLE), strict=True):
        statistics = (mean(condition(size, group), outcome) for size in sizes)
        draw_estimates(axes, runs, sizes, statistics, group, colour)
    axes.set_xscale("log")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.minorticks_off()
    label(axes, title, "Agents")
