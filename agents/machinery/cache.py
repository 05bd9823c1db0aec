"""Machine code on disk. An entry that is damaged, missing or cannot be written only costs a compile."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

import llvmlite.binding as llvm
import platformdirs

CHECKSUM = 32  # bytes


@cache
def processor() -> tuple[str, str]:
    """Its name and its features. numba's variables override them."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = "" if name else llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), os.environ.get("NUMBA_CPU_FEATURES", features)


def key(*parts: object) -> str:
    """Machines may share a disk, so the processor is part of every key."""
    about = llvm.get_process_triple(), processor(), sys.implementation.cache_tag
    return hashlib.sha256(repr((about, parts)).encode()).hexdigest()[:32]


def _folder() -> Path:
    given = os.environ.get("NUMBA_CACHE_DIR")
    return Path(given, "itinerant") if given else platformdirs.user_cache_path("itinerant")


def load(key: str) -> bytes | None:
    with suppress(OSError):
        stored = (_folder() / key).read_bytes()
        if stored[:CHECKSUM] == hashlib.sha256(key.encode() + stored[CHECKSUM:]).digest():
            return stored[CHECKSUM:]
    return None


def save(key: str, content: bytes) -> None:
    with suppress(OSError):
        (folder := _folder()).mkdir(parents=True, exist_ok=True)
        draft = folder / uuid4().hex
        try:
            draft.write_bytes(hashlib.sha256(key.encode() + content).digest() + content)
            draft.replace(folder / key)
        finally:
            draft.unlink(missing_ok=True)
