"""Okabe and Ito's colours, which colour-blind viewers tell apart, and which of them each state gets."""

from collections.abc import Sequence
from itertools import cycle

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, YELLOW, BLACK = "#56B4E9", "#CC79A7", "#C4C9CF", "#F0E442", "#39434e"
UNLISTED = "#7a5c3e"  # for a state that the legend lacks
BY_NAME = {
    "grey": GREY,
    "blue": BLUE,
    "orange": ORANGE,
    "green": GREEN,
    "purple": PURPLE,
    "sky": SKY,
    "red": VERMILION,
    "yellow": YELLOW,
    "black": BLACK,
    "gray": GREY,
    "white": GREY,
}


def state_colours(legend: Sequence[str]) -> list[str]:
    """A state that is called "red" is red."""
    own = [BY_NAME.get(name.lower()) for name in legend]
    usual = dict.fromkeys(BY_NAME.values()) if len(legend) > 2 else (GREY, ORANGE)
    free = cycle([each for each in usual if each not in own] or [UNLISTED])
    return [each or next(free) for each in own]
