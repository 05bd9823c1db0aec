"""Interventions on a time axis: a dashed line and a letter for each, and a key under the last chart."""

import textwrap
from collections.abc import Sequence
from string import ascii_lowercase

from matplotlib.axes import Axes

from itinerant.analysis.figures.names import fonts_for

COLOUR = "#8b3f6b"
MOST_LISTED = 12
NEAREST = 0.04  # of the axis; marks that are closer share a letter

type Marks = Sequence[tuple[int, str]]  # each one's step and label


def draw_marks(timelines: Sequence[Axes], marks: Marks, size: float = 9, letters_a_line: int = 130) -> None:
    first, last = timelines[-1].get_xlim()
    groups: list[list[tuple[int, str]]] = []
    for step, text in (mark for mark in marks if mark[0] <= last):
        if not groups or step - groups[-1][0][0] > NEAREST * (last - first):
            groups.append([])
        groups[-1].append((step, text))
    key = []
    for letter, group in zip(ascii_lowercase, groups, strict=False):
        for axes in timelines:
            for at in {max(step, first) for step, _ in group}:
                axes.axvline(at, color=COLOUR, lw=0.8, ls="--", clip_on=False)
        top = timelines[0].get_xaxis_transform()
        style = {"color": "white", "fontsize": size, "fontweight": "bold", "ha": "center", "va": "top"}
        box = {"boxstyle": "square,pad=0.15", "color": COLOUR}
        timelines[0].text(max(group[0][0], first), 0.97, letter, transform=top, bbox=box, **style)  # type: ignore[arg-type]
        key += [f"{letter}, step {step}: {text}" for step, text in group]
    if len(key) > MOST_LISTED:
        key[MOST_LISTED - 1 :] = [f"and {len(key) - MOST_LISTED + 1} more"]
    if key:
        text = "\n".join(textwrap.fill(line, letters_a_line) for line in key)
        text = "".join(letter if fonts_for(letter) else "?" for letter in text)
        below = {"xycoords": ("axes fraction", timelines[-1].xaxis.label), "textcoords": "offset points"}
        style = {"color": COLOUR, "fontsize": size, "va": "top", "fontfamily": fonts_for(text)}
        timelines[-1].annotate(text, (0, 0), (0, -3), parse_math=False, **below, **style)  # type: ignore[arg-type]
