"""People's names, short enough to draw and still told apart."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

MAX_NAMED = 40  # people; a larger group's names would not be legible
LONGEST = 15


def short_names(nodes: Iterable[object], most: int = LONGEST) -> list[str]:
    """Distinct names of at most `most` letters: "Christopher Adams" becomes "Christopher A."."""
    ways = [_ways_to_write(str(node), place, most) for place, node in enumerate(nodes)]
    names = [next(each) for each in ways]
    while clashes := {name for name, count in Counter(names).items() if count > 1}:
        names = [next(each) if name in clashes else name for name, each in zip(names, ways, strict=True)]
    return names


def _ways_to_write(name: str, place: int, most: int) -> Iterator[str]:
    first, _, rest = name.partition(" ")
    last = rest.rpartition(" ")[2]
    if len(name) <= most:
        yield name
    else:
        for letters in range(1, min(len(last), most - 5) + 1):
            tail = f" {last[:letters]}{'.' * (letters < len(last))}"
            room = most - len(tail)
            yield (first if len(first) <= room else first[: room - 1] + "…") + tail
        yield from (f"{name[: most - 1 - end]}…{name[len(name) - end :]}" for end in range(most - 3))
    while True:
        yield (name := f"{name[: most - 2 - len(str(place))]} #{place}")


def fonts_for(text: str) -> list[str] | None:
    """Families that between them have every letter of `text`, or None if this computer has none such."""
    families = [_family_with(letter) for letter in text if not letter.isascii()]
    return None if None in families else list(dict.fromkeys(["DejaVu Sans", *filter(None, families)]))


@cache
def _family_with(letter: str) -> str | None:
    from matplotlib import font_manager

    fonts = [each for each in font_manager.fontManager.ttflist if "Last Resort" not in each.name]
    for font in sorted(fonts, key=lambda each: (each.name != "DejaVu Sans", "Sans" not in each.name)):
        if font_manager.get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None


def drawable_names(nodes: Iterable[object]) -> tuple[list[str], list[str]]:
    """Short names, and the fonts to draw them in. One that no font can draw becomes its place, as "#3"."""
    names = [name if fonts_for(name) else f"#{place}" for place, name in enumerate(short_names(nodes))]
    return names, fonts_for("".join(names)) or []


def name_agents(axes: "Axes", nodes: Iterable[object], places: Any, below: float) -> list["Annotation"]:
    """Write each name so many points below its place, on two lines if it is long."""
    names, fonts = drawable_names(nodes)
    style: dict[str, Any] = {
        "ha": "center",
        "va": "top",
        "fontsize": 7,
        "fontfamily": fonts,
        "parse_math": False,
    }
    texts = (name.replace(" ", "\n", len(name) > 11) for name in names)
    return [
        axes.annotate(text, place, (0, -below), textcoords="offset points", **style)
        for text, place in zip(texts, places, strict=True)
    ]
