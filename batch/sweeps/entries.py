"""Checks of the shape of a plan's entries, whose errors say where in the plan they are."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from itinerant.agents.declarations import unknown_name


@contextmanager
def blaming(entry: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise ValueError(f"In {entry}: {error}") from error


def as_table(entry: str, given: Any, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise ValueError(f"{entry} must be a table of names and values, not {given!r}.")
    for name in given:
        if known is not None and name not in known:
            raise unknown_name(name, known, f"entry of {entry}")
    return dict(given)


def as_list(entry: str, given: Any) -> Sequence[Any]:
    if isinstance(given, np.ndarray | pd.Series | pd.Index):
        given = given.tolist()
    if not isinstance(given, list | tuple | range):
        raise ValueError(f"{entry} must be a list, not {given!r}.")
    if not given:
        raise ValueError(f"{entry} is an empty list.")
    return given


def as_flag(entry: str, given: Any) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise ValueError(f"{entry} must be true or false, not {given!r}.")
    return bool(given)


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """`heterogeneity = {a = 1}` as `heterogeneity.a = 1`, so that each spread is set or varied by itself."""
    flat = dict(table)
    if isinstance(flat.get("heterogeneity"), Mapping):
        flat |= {f"heterogeneity.{name}": value for name, value in flat.pop("heterogeneity").items()}
    return flat


def nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `dotted`."""
    found = {name: value for name, value in settings.items() if not name.startswith("heterogeneity.")}
    if len(found) < len(settings):
        if "heterogeneity" in found:
            raise ValueError("heterogeneity is given both as a whole and by name.")
        found["heterogeneity"] = {n.partition(".")[2]: v for n, v in settings.items() if n not in found}
    return found
