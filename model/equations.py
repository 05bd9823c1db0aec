"""A model's equations, gathered from the docstrings of the functions that compute them.

A docstring opens with one plain sentence. Each formula is a line such as `eq 6: y = x^n / (x^n + K^n)`,
which an indented line continues. Whatever else follows explains the symbols.
"""

import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from itinerant.model.base import Model

NUMBERS = r"\d+(?:(?:-|, | and )\d+)*"
FORMULA = re.compile(rf"^eqs? ({NUMBERS}): (.*(?:\n +.*)*)\n?", re.MULTILINE)
CITATION = re.compile(rf" \(eqs? {NUMBERS}\)")


@dataclass(frozen=True)
class Equation:
    """What one function has to say of the equations `numbers`."""

    numbers: tuple[int, ...]
    sentence: str
    formulas: tuple[str, ...]  # plain text, a line each
    symbols: str
    function: FunctionType
    overrides: tuple[FunctionType, ...]  # the methods that take its place in the model's subclasses

    @property
    def source(self) -> str:
        return source_of(self.function)


def source_of(function: FunctionType) -> str:
    """The function as it is written, less the docstring."""
    return re.sub(r' *""".*?"""\n', "", inspect.getsource(function), count=1, flags=re.DOTALL)


def numbers_in(citation: str) -> list[int]:
    """The numbers that "21-23 and 30" stands for."""
    spans = re.findall(r"(\d{1,3})(?:-(\d{1,3}))?", citation)
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]


def equations(model: Model, citation: str | None = None) -> list[Equation]:
    """The equations of `model`'s agents and world, by number: all, or those in a `citation` like "21-25".

    Examples:
        >>> from itinerant.model import WorkshopModel
        >>> [each.function.__name__ for each in equations(WorkshopModel(rng=1), "57")]
        ['softmax']
    """
    classes = [*model.agent_classes, type(model.world)]
    wanted, found = citation and set(numbers_in(citation)), []
    for function in _functions(classes):
        sentence, _, rest = inspect.cleandoc(function.__doc__ or "").partition("\n\n")
        cited = [(set(numbers_in(numbers)), text) for numbers, text in FORMULA.findall(rest)]
        cited = [(numbers & wanted if wanted else numbers, text) for numbers, text in cited]
        if numbers := sorted({number for numbers, _ in cited for number in numbers}):
            formulas = [line.strip() for numbers, text in cited if numbers for line in text.splitlines()]
            symbols = " ".join(FORMULA.sub("", rest).split())
            described = CITATION.sub("", sentence), tuple(formulas), symbols
            found.append(Equation(tuple(numbers), *described, function, _overrides(function, classes)))
    return sorted(found, key=lambda each: (each.numbers[0], each.function.__module__, each.function.__name__))


def _functions(classes: Iterable[type]) -> set[FunctionType]:
    """All that is written in these classes' modules, and whatever that calls by name."""
    bases = {base for cls in classes for base in cls.__mro__}
    modules = {sys.modules.get(base.__module__) for base in bases} - {None}
    written = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type | FunctionType) and value.__module__ == getattr(module, "__name__", "")
    ]
    waiting, found = [*bases, *written], set[FunctionType]()
    while waiting:
        value = waiting.pop()
        if isinstance(value, type):
            waiting += [each for each in vars(value).values() if isinstance(each, FunctionType)]
        elif (value := inspect.unwrap(value)) not in found:
            found.add(value)
            waiting += [each for each in _named_by(value) if isinstance(each, FunctionType)]
    return found


def _named_by(function: FunctionType) -> Iterator[Any]:
    names = function.__code__.co_names
    for value in map(function.__globals__.get, names):
        yield from map(vars(value).get, names) if inspect.ismodule(value) else [value]


def _overrides(function: FunctionType, classes: Iterable[type]) -> tuple[FunctionType, ...]:
    found = []
    for cls in classes:
        methods = [inspect.unwrap(vars(base).get(function.__name__, object)) for base in cls.__mro__]
        if function in methods:
            found += [each for each in methods[: methods.index(function)] if isinstance(each, FunctionType)]
    return tuple(dict.fromkeys(found))
