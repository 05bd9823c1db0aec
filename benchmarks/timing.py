"""How every benchmark times and reports."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

COMMAND = (sys.executable, "-c", "from itinerant.cli import main; main()")
# Started from a small process, because a child's peak includes its parent's size at the fork.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(*works: Callable[[], Any], turns: int = 5) -> list[float]:
    """The least time that each takes, over turns in which all run one after the other."""
    return [
        min(times) for times in zip(*([seconds(work) for work in works] for _ in range(turns)), strict=True)
    ]


def process(*arguments: Any) -> str:
    return subprocess.run(list(map(str, arguments)), check=True, capture_output=True, text=True).stdout


def peak_megabytes(*arguments: Any) -> tuple[float, str]:
    """The most memory that a command takes, and what it prints."""
    *printed, peak = process(sys.executable, "-c", _PEAK, *arguments).splitlines()
    return int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6, "\n".join(printed)


def use_cores(count: int) -> None:
    """Confine this process, and the threads that it starts from now on. Only Linux can."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def show(what: str, detail: str, value: float, target: float, at_most: bool = False, unit: str = "x") -> None:
    verdict = "met" if (value <= target if at_most else value >= target) else "MISSED"
    goal = f"target {'≤' if at_most else '≥'} {target:g}{unit}"
    print(f"{what:<58}{detail:<28}{value:8.2f}{unit:<3} {goal}, {verdict}", flush=True)
