"""Who did what when: a row of coloured cells for each agent."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from itinerant.analysis.figures.colours import GREY, state_colours
from itinerant.analysis.figures.names import MAX_NAMED, drawable_names
from itinerant.analysis.figures.style import ABOVE, label
from itinerant.analysis.figures.thinning import spread_out

MOST_STEPS, MOST_AGENTS = 1200, 400
MOST_KEYS = 6  # with more actions than this, their colours form a scale


def draw_raster(
    axes: Axes,
    values: np.ndarray,
    colours: Callable[[np.ndarray], np.ndarray],
    names: Sequence[object],
    first_step: int = 0,
    size: float = 8,
) -> str:
    """Draw `values` (steps by agents). Returns what the title should add if that took a sample."""
    steps, count = values.shape
    sample = values[np.ix_(spread_out(steps, MOST_STEPS), spread_out(count, MOST_AGENTS))]
    extent = (first_step - 0.5, first_step + steps - 0.5, count - 0.5, -0.5)
    axes.imshow(colours(sample.T), aspect="auto", interpolation="none", extent=extent)
    if len(names) == count <= MAX_NAMED:
        labels, fonts = drawable_names(names)
        axes.set_yticks(range(count), labels, fontsize=size, fontfamily=fonts, parse_math=False)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return " (an even sample)" * (sample.shape != values.shape)


def draw_actions(
    axes: Axes,
    title: str,
    actions: np.ndarray,
    legend: Sequence[str],
    names: Sequence[object],
    size: float = 8,
) -> None:
    """`actions` start at step 1, and index `legend`. NaN is someone absent, and -1 someone not seen."""
    scale = colormaps["viridis"](np.linspace(0, 1, len(legend)))
    kinds: Any = state_colours(legend) if len(legend) <= MOST_KEYS else scale
    palette = to_rgba_array([*kinds, "white"])[:, :3]
    sampled = draw_raster(
        axes, actions, lambda a: palette[np.nan_to_num(a, nan=-1).astype(int)], names, 1, size
    )
    keys = [Patch(color=kinds[place], label=legend[place]) for place in spread_out(len(legend), MOST_KEYS)]
    keys += [Patch(facecolor="white", edgecolor=GREY, label="Not seen")] * bool((actions < 0).any())
    axes.legend(handles=keys, ncols=len(keys), handlelength=1, columnspacing=1, **ABOVE)
    label(axes, title + sampled)
