"""States that have names, as numbers: an enum's member by its place, and text by a hash."""

import hashlib
from enum import Enum
from functools import cache
from typing import Any

known_texts: dict[int, str] = {0: ""}  # it grows, and a sweep would take a changed constant for a patch


@cache
def _hashed(text: str) -> int:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    known_texts[code := int.from_bytes(digest[:8]) >> 1 if text else 0] = text
    return code


@cache
def _members(kind: type[Enum]) -> tuple[Enum, ...]:
    return tuple(kind)


def is_symbol(thing: Any) -> bool:
    """A combination of flags is no member of its enum."""
    return type(thing) is str or (isinstance(thing, Enum) and thing in _members(type(thing)))


def code_of(symbol: str | Enum) -> int:
    return _members(type(symbol)).index(symbol) if isinstance(symbol, Enum) else _hashed(symbol)


def symbol_of(kind: Any, code: int) -> Any:
    return known_texts[code] if kind is str else _members(kind)[code]
