"""Getting memory, and knowing how much can be had."""

import gc
import math
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

COLLECT_EVERY = 200e6  # bytes
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
_uncollected = 0


def count_bytes(size: int) -> None:
    """Finished models and copies sit in reference cycles, and Python's collector cannot see their size."""
    global _uncollected
    _uncollected += size
    if _uncollected > COLLECT_EVERY:
        _uncollected = 0
        gc.collect()


def allocate(*shape: int) -> np.ndarray:
    """Zeroed 8-byte cells, which start on a cache line."""
    count_bytes(size := 8 * (count := math.prod(shape)))
    if size > COLLECT_EVERY and size > (free := free_memory()):
        raise ValueError(
            f"This model needs a further {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB can be had."
        )
    cells = np.zeros(count + 7, dtype=np.int64)
    skipped = -cells.__array_interface__["data"][0] % 64 // 8
    return cells[skipped : skipped + count].reshape(shape)


def free_memory() -> int:
    """The bytes that a model may take, which leaves some to the rest of the machine, container or job."""
    limits = [limit - psutil.Process().memory_info().rss for limit in _limits()]
    return max(int(0.8 * min(psutil.virtual_memory().available, *limits, math.inf)), 0)


def _limits() -> list[int]:
    """Those of this process's control groups, as Docker and Slurm set them, and Slurm's own."""
    megabytes = os.environ.get("SLURM_MEM_PER_NODE", "")
    found = [int(megabytes) * 2**20] if megabytes.isdecimal() and int(megabytes) else []
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            for each in (group, *group.parents):
                for file in (
                    CGROUPS / each / "memory.max",
                    CGROUPS / "memory" / each / "memory.limit_in_bytes",
                ):
                    with suppress(OSError, ValueError):
                        found.append(int(file.read_text()))
    return found
