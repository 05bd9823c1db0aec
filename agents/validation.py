"""Checks data against a pydantic class, and says in plain words what is wrong with it."""

import difflib
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
import pydantic

KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    tuple: "a list",
    dict: "a table of names and values",
}
LIMITS = {"ge": "from", "gt": "above", "le": "to", "lt": "to below"}

brief = reprlib.Repr(maxstring=80, maxother=80).repr


class Checked(pydantic.BaseModel):
    """Data that a user wrote. Build it with `validated`."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


@dataclass(frozen=True)
class Allowed:
    """In `Annotated`, the words for what a field takes, where its type does not say enough."""

    allowed: str


def unknown_name(name: object, known: Iterable[str], what: str = "parameter") -> ValueError:
    """The error for a misspelt name, with the nearest known one."""
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1, cutoff=0.6)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
    return ValueError(f"Unknown {what} {name!r}. {hint}")


def validated[T: pydantic.BaseModel](
    cls: type[T], data: Any, what: str, allowed: Mapping[str, Any] | None = None
) -> T:
    """`data` as a `cls`, or a ValueError that names the first bad entry.

    `what` is the word for an entry, and `allowed` may give some fields an object like `Allowed`.
    """
    if not isinstance(data, Mapping):
        raise ValueError(f"Expected {KINDS[dict]}, not {brief(data)}.")
    data = {name: v.item() if isinstance(v, np.generic) else v for name, v in data.items()}
    try:
        return cls.model_validate(data)
    except pydantic.ValidationError as failure:
        # A misspelt name also shows as a missing one, and is the better thing to say.
        error = max(failure.errors(), key=lambda error: error["type"] == "extra_forbidden")
    if error["type"] == "value_error":
        raise ValueError(str(error["ctx"]["error"]))
    kind: Any = cls
    place, notes = "", []
    for key in error["loc"]:
        if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
            if key not in kind.model_fields:
                raise unknown_name(key, kind.model_fields, f"{what} in {place}," if place else what)
            field = kind.model_fields[str(key)]
            inner, notes = field.annotation, field.metadata
            notes = [allowed[str(key)]] if allowed and key in allowed and not place else notes
            place += (", " if place[-1:].isdigit() else "." * bool(place)) + str(key)
        elif any(hasattr(note, "allowed") for note in notes) or get_origin(kind) not in (dict, list):
            break
        elif "[key]" in error["loc"] and key == error["loc"][-2]:
            raise ValueError(f"The names in {place} must be text, not {key!r}.")
        else:
            inner, notes = get_args(kind)[-1], []
            place = f"{place}.{key}" if get_origin(kind) is dict else f"{place.capitalize()} {int(key) + 1}"
        kind, notes = _unwrapped(inner, notes)
        try:
            data = data[key]
        except (LookupError, TypeError):
            raise ValueError(f"The {what} {place} is missing. It must be {_words(kind, notes)}.") from None
    if error["type"] == "too_short" and not data:
        raise ValueError(f"{place} is empty.")
    raise ValueError(f"{place} must be {_words(kind, notes)}, not {brief(data)}.")


def _unwrapped(kind: Any, notes: list[Any]) -> tuple[Any, list[Any]]:
    """The type inside `Annotated` and `| None`, with all that is noted about it."""
    arguments = get_args(kind)
    if get_origin(kind) is Annotated:
        more = [note for each in arguments[1:] for note in getattr(each, "metadata", [each])]
        return _unwrapped(arguments[0], notes + more)
    if get_origin(kind) in (Union, UnionType) and arguments[1:] == (NoneType,):
        return _unwrapped(arguments[0], notes)
    return kind, notes


def _words(kind: Any, notes: list[Any]) -> str:
    for note in notes:
        if hasattr(note, "allowed"):
            return str(note.allowed)
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    ends = {name: getattr(note, name) for name in LIMITS for note in notes if hasattr(note, name)}
    words = LIMITS | ({} if "ge" in ends else {"le": "up to", "lt": "below"})
    table = isinstance(kind, type) and issubclass(kind, pydantic.BaseModel)
    noun = KINDS.get(dict if table else get_origin(kind) or kind, "something else")
    return " ".join([noun, *(f"{words[name]} {end:,.10g}" for name, end in ends.items())])
