"""Notes the data files that the user's code opens, since they are part of the model too."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from types import FrameType
from typing import Any

from itinerant.model.user_code import LIBRARIES, is_own

NOT_DATA = (*LIBRARIES, "/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/")
NOT_READERS = (
    *("itinerant.batch", "itinerant.model.engine", "itinerant.model.user_code"),
    *("importlib", "_frozen_importlib", "linecache", "numba", "matplotlib"),
)

type Reads = set[tuple[str, str | None]]  # each file's path, with each digest that it has had

_watched: ContextVar[tuple[Reads, set[str]] | None] = ContextVar("watched", default=None)


def file_digest(path: str) -> str | None:
    """None if there is no such file."""
    try:
        status = os.stat(path)
        return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _digest(path: str, *version: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@contextmanager
def watching(reads: Reads) -> Iterator[None]:
    """Add to `reads` what the user's code reads in this block, unless it wrote the file there itself."""
    _install()
    token = _watched.set((reads, set()))
    try:
        yield
    finally:
        _watched.reset(token)


def add_reads(known: dict[str, Any], reads: Reads) -> None:
    """Raises if a file has been read in two versions."""
    for path, found in reads:
        if known.setdefault(path, found) != found:
            raise ValueError(
                f"{path}, which your code reads, changed during the sweep or differs between workers. No run "
                "that read the other version was kept."
            )


@cache
def _install() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (watched := _watched.get()) is None or isinstance(arguments[0], int):
        return
    reads, written = watched
    path = os.path.abspath(os.fsdecode(arguments[0]))
    if arguments[2] & (os.O_WRONLY | os.O_RDWR):
        written.add(path)
    is_data = path not in written and not path.startswith(NOT_DATA) and os.path.isfile(path)
    if is_data and _is_for_user(sys._getframe(1)):
        reads.add((path, file_digest(path)))


def _is_for_user(frame: FrameType | None) -> bool:
    """Whether the nearest caller that is no library is the user's. Imports and caches do not count."""
    while frame is not None:
        name = str(frame.f_globals.get("__name__"))
        if is_own(frame.f_globals):
            return True
        if name == __name__ or name.startswith(NOT_READERS):
            return False
        frame = frame.f_back
    return False
