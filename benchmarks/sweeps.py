"""Sweeps against plain Mesa, two workers against one, and memory against the number of runs.

    python -m benchmarks.sweeps [--quick]

It takes a few minutes and needs two idle cores. `--quick` only shows that it works.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.timing import COMMAND, interleaved, peak_megabytes, show
from itinerant.batch import sweep
from itinerant.model import MODELS
from tests.plain.culture import PlainCulture
from tests.plain.workshop import PlainWorkshop

# The model, its plain twin, the diagnosis, the runs timed on each side, and the target.
AGAINST_PLAIN = (
    ("workshop", PlainWorkshop, 6, False, 3000, 8, 150),
    ("workshop", PlainWorkshop, 6, True, 1000, 8, 25),
    ("culture", PlainCulture, 50, False, 800, 4, 100),
)


def stored_sweep(plan: dict[str, Any], workers: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = sweep(plan, folder, workers=workers, progress=False)
    assert runs["error"].isna().all()


def per_run(name: str, plain: type, size: int, diagnose: bool, runs: int, plain_runs: int) -> list[float]:
    """Seconds for one run of plain Mesa and of a sweep stored on disk: the best of three turns each."""
    plan = {"model": name, "seeds": runs, "diagnose": diagnose, "set": {"n_agents": size}}

    def theirs() -> None:
        for seed in range(plain_runs):
            model = plain(rng=seed, n_agents=size, record_agents=False)  # a sweep keeps no agents' history
            for _ in range(MODELS[name].description.steps):
                model.step()
            model.summary(diagnose)

    stored_sweep(plan | {"diagnose": False}, 1)  # as many runs, since few are not compiled side by side
    plain_time, our_time = interleaved(theirs, lambda: stored_sweep(plan, 1), turns=3)
    return [plain_time / plain_runs, our_time / runs]


def command(runs: int, diagnose: bool, workers: int) -> tuple[float, float]:
    """The wall seconds and the peak MB of the whole command, start-up and report included."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.toml")
        plan.write_text(
            f'model = "workshop"\nseeds = {runs // 5}\ndiagnose = {str(diagnose).lower()}\n'
            "vary.action_precision = [1, 2, 3, 5, 8]\n"
        )
        start = time.perf_counter()
        peak, _ = peak_megabytes(*COMMAND, "sweep", plan, "--out", folder, "--workers", workers)
        return time.perf_counter() - start, peak


def main(quick: bool = False) -> None:
    scale = 20 if quick else 1
    for name, plain, size, diagnose, runs, plain_runs, target in AGAINST_PLAIN:
        theirs, ours = per_run(name, plain, size, diagnose, runs // scale, max(plain_runs // scale, 1))
        what = f"{name}, N={size}{', diagnosed' * diagnose}: plain Mesa / sweep"
        show(what, f"{1000 * theirs:.1f} / {1000 * ours:.2f} ms a run", theirs / ours, target)

    few, many = 10_000 // scale, 100_000 // scale
    (_, small), (one, large), (two, _) = (
        command(few, False, 1),
        command(many, False, 1),
        command(many, False, 2),
    )
    show(f"{many:,} runs, whole command: 1 / 2 workers", f"{one:.1f} / {two:.1f} s", one / two, 1.7)
    show(
        f"peak memory: {many:,} / {few:,} runs",
        f"{large:.0f} / {small:.0f} MB",
        large / small,
        1.15,
        at_most=True,
    )


if __name__ == "__main__":
    main("--quick" in sys.argv)
