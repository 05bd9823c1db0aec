"""The figures of the culture paper's experiments."""

import numpy as np
from matplotlib.figure import Figure

from itinerant.analysis.figures.beliefs import draw_beliefs, draw_dyad, draw_square
from itinerant.analysis.figures.style import BLUE, PALETTE, label, new_figure
from itinerant.batch.replication.charts import add_legend, as_shares, mean_course, row_of
from itinerant.batch.replication.experiment import Runs


def dialogues(runs: Runs) -> Figure:
    figure, row = row_of(2, 3)
    first, *_, last = runs
    for axes, condition in zip(row, (first, last), strict=True):
        world = runs.example(condition).history.world
        draw_dyad(axes, world("belief_1"), world("belief_2"), condition.capitalize())
    return figure


def squares(runs: Runs) -> Figure:
    figure, row = row_of(2, 4)
    beliefs, rogues, hosts = map(runs.example("50% biased").history.agents, ("belief", "is_rogue", "host"))
    draw_square(row[0], beliefs[0], rogues[0], hosts[0], "Day 0: red is the old idea, and the star the rogue")
    draw_square(row[1], beliefs[-1], rogues[-1], hosts[-1], "Day 100, with its visits")
    return figure


def populations(runs: Runs) -> Figure:
    titles = {"50% biased": "A: ", "15% biased": "B: ", "85% biased": "C: ", "no rogue": "Control: "}
    figure = new_figure(10, 5)
    grid = figure.subplots(2, len(titles), sharey="row", height_ratios=(2, 1))
    for (course, outcomes), (condition, panel) in zip(grid.T, titles.items(), strict=True):
        agents = runs.example(condition).history.agents
        draw_beliefs(course, agents("belief"), agents("is_rogue"), panel + condition)
        course.set_ylabel(course.get_ylabel() * (panel == "A: "))
        outcomes.hist(runs[condition]["final_novel_share"], np.linspace(0, 1, 21).tolist(), color=BLUE)
        label(outcomes, x="Final share for the new idea", y="Seeds" * (panel == "A: "))
    return figure


def long_run(runs: Runs) -> Figure:
    figure, (long, short) = row_of(2, sharey=True)
    for condition, colour in zip(("15% biased", "50% biased", "85% biased"), PALETTE, strict=False):
        course = mean_course(runs, f"{condition}, day 1,000", ["novel_share"], 20)[0]
        long.plot(course, color=colour, label=condition)
        if colour == BLUE:
            short.plot(course[:101], color=colour)
    released = mean_course(runs, "released", ["novel_share"], 20)[0]
    short.plot(released, "--", color=BLUE, label="15%, and the rogue yields after day 30")
    as_shares(long)
    label(long, x="Day", y="Share holding the new idea")
    label(short, x="Day")
    return add_legend(figure)
