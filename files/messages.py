"""How the readers quote a file, and ask about it."""

import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import islice


class Unclear(ValueError):
    """A file can be read in several ways. `settings` holds each option that may settle it, and examples."""

    offers: Sequence[str] = ()  # the sheets or networks, if the question is which

    def __init__(self, question: str, **settings: str) -> None:
        super().__init__(question)
        self.settings = settings

    def explained(self, rows: Iterable[Sequence[str]], prefix: str = "") -> str:
        """The question, the first of `rows`, and what to type. `prefix` opens the options' names."""
        shown = ["    " + " | ".join(shorten(cell, 24) for cell in row[:8]) for row in islice(rows, 5)]
        examples = [(name, each) for name, value in self.settings.items() for each in value.split("|")]
        flags = [f"--{prefix}{name} {shlex.quote(value)}" for name, value in examples]
        advice = f"Settle it with {' or '.join(flags)} (in Python: {'=, '.join(self.settings)}=)."
        lines = [str(self), *["The first rows are:"] * bool(shown), *shown, advice]
        return re.sub(r"[\x00-\x09\x0b-\x1f]", "", "\n".join(lines))


def find(wanted: str | int, names: Sequence[str], source: str, noun: str = "column") -> int:
    """The place of a name, in any case, or of a position counted from 1."""
    text = str(wanted).strip()
    places = [i for i, name in enumerate(names) if name == wanted]
    places = places or [i for i, name in enumerate(names) if name.casefold() == str(wanted).casefold()]
    if len(places) == 1 and isinstance(wanted, str):
        return places[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    fault = f"more than one {noun} {quote(text)}: give its position" if places else f"no {noun} {quote(text)}"
    raise ValueError(f"{source} has {fault}. It has {listed(names, 30)}.")


def shorten(name: object, most: int = 20) -> str:
    text = str(name)
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(cell: str) -> str:
    """A cell as a message shows it."""
    return repr(shorten(cell, 40))


def listed(cells: Iterable[object], most: int = 6) -> str:
    shown = [quote(str(cell)) for cell in islice(cells, most + 1)]
    return ", ".join(shown[:most]) + ", ..." * (len(shown) > most)
