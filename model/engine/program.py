"""The compiled form of a model's passes, kept for as long as all that it takes for granted holds."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from itinerant.agents.machinery import cache
from itinerant.model.engine.compiler import machine
from itinerant.model.engine.compiler.assumptions import Assumptions
from itinerant.model.engine.compiler.kernels import Translation, translate
from itinerant.model.engine.layout import Layout
from itinerant.model.engine.names import AGENT, WORLD
from itinerant.model.engine.passes import Pass
from itinerant.model.engine.source import Unsupported

KEPT = 24  # versions of one pass
CHECKS = 3  # times that new code must agree with Python

type Fact = Callable[..., Any]


class RunsInPython(UserWarning):
    """Some code could not be compiled. It gives the same results, more slowly."""


@dataclass(frozen=True)
class Note:
    """Why something runs in Python, and where."""

    text: str
    file: str
    line: int

    @classmethod
    def about(cls, row_class: type, name: str, why: str, place: tuple[str, int] | None = None) -> "Note":
        code = getattr(getattr(row_class, name, None), "__code__", None)
        file, line = place or ((code.co_filename, code.co_firstlineno) if code else ("<unknown>", 0))
        file = os.path.realpath(file) if os.path.exists(file) else file
        return cls(f"{row_class.__name__}.{name} runs in Python, more slowly, because {why}.", file, line)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}"

    def warn(self) -> None:
        if self not in _warned:
            warnings.warn_explicit(self.text, RunsInPython, self.file, self.line)
            _warned.add(self)


_warned: set[Note] = set()  # Python's own memory of warnings is wiped whenever a library sets a filter


class Kernel:
    def __init__(self, translation: Translation) -> None:
        self.key = machine.key_of(translation.text)
        self.address = machine.address_of(translation.text, self.key)
        self.written, self.is_independent = translation.written, translation.is_independent
        self.uses_lists, self.unshadowed = translation.uses_lists, translation.unshadowed
        self.checks_left = 0 if cache.load(f"{self.key}-checked") is not None else CHECKS

    def agreed(self, for_good: bool = False) -> None:
        self.checks_left = 0 if for_good else self.checks_left - 1
        if not self.checks_left:
            cache.save(f"{self.key}-checked", b"")


@dataclass(eq=False)
class Compiled:
    """One pass. Its kernel, if any, is for the rows of `classes`."""

    source: Pass
    facts: dict[tuple[str, ...], Any] = field(default_factory=dict)
    assumptions: Assumptions = field(default_factory=Assumptions)
    kernel: Kernel | None = None
    classes: tuple[type, ...] = ()
    notes: list[Note] = field(default_factory=list)


def fits(facts: dict[tuple[str, ...], Any], fact: Fact) -> bool:
    return all(fact(*question) == answer for question, answer in facts.items())


def compiled(layout: Layout, each: Pass, fact: Fact) -> Compiled:
    versions: list[Compiled] = layout.compiled.setdefault(each, [])
    for version in versions:
        if fits(version.facts, fact) and version.assumptions.hold():
            return version
    found = _compile(layout, each, fact)
    layout.compiled[each] = [found, *versions[: KEPT - 1]]
    return found


def _compile(layout: Layout, each: Pass, fact: Fact) -> Compiled:
    found, everyone = Compiled(each), layout.classes[each.table]

    def ask(*question: str) -> Any:
        return found.facts.setdefault(question, fact(*question))

    def attempt(classes: tuple[type, ...]) -> Translation:
        assumptions, is_sound = Assumptions(), False
        try:
            translation, is_sound = translate(layout, each, classes, ask, assumptions), True
        finally:  # a list that Python appends to is no reason to try again
            found.assumptions.absorb(assumptions, contents=is_sound)
        return translation

    with suppress(Unsupported):
        found.kernel, found.classes = Kernel(attempt(everyone)), everyone
        return found
    for cls in everyone:
        try:
            attempt((cls,))
            found.classes += (cls,)
        except Unsupported as reason:
            owner = cls if each.owner == AGENT else layout.classes[WORLD][0]
            if name := each.method_of(getattr(owner, "step", None)):
                found.notes.append(Note.about(owner, name, str(reason), reason.place))
    try:
        found.kernel = Kernel(attempt(found.classes)) if found.classes else None
    except Unsupported as reason:
        found.classes = ()
        found.notes.append(Note.about(everyone[0], each.name, str(reason), reason.place))
    return found


class Program:
    """Several passes, with one quick test for all that they take for granted."""

    def __init__(self, passes: Sequence[Compiled]) -> None:
        self.passes, self.assumptions = passes, Assumptions()
        self.facts: dict[tuple[str, ...], Any] = {}
        for each in passes:
            self.facts |= each.facts
            self.assumptions.absorb(each.assumptions)

    @cached_property
    def kernels(self) -> list[Kernel]:
        return [each.kernel for each in self.passes if each.kernel]

    @cached_property
    def written(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(column for kernel in self.kernels for column in kernel.written))

    @cached_property
    def unshadowed(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for (table, _), names in (item for kernel in self.kernels for item in kernel.unshadowed.items()):
            found[table] = found.get(table, frozenset()) | names
        return found


def program(layout: Layout, passes: tuple[Pass, ...], fact: Fact) -> Program:
    known: list[Program] = layout.compiled.setdefault((passes, fact("runs")), [])
    for each in known:
        if fits(each.facts, fact) and each.assumptions.hold():
            return each
    found = Program([compiled(layout, each, fact) for each in passes])
    known[:] = [found, *known[: KEPT - 1]]
    return found
