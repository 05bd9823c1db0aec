"""Models and subclasses that users write, against the shipped model, plain Mesa, NDlib and SciPy.

    uv run --group benchmark python -m benchmarks.own_models

On one core. Nobody keeps the agents' history, and only the last line counts compile time.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import small_epidemic
from benchmarks.small_peers import NdlibEpidemic, PlainDebate, PlainEpidemic, PlainVoting, SparseEpidemic
from benchmarks.timing import interleaved, process, seconds, show, use_cores
from examples.gallery.bounded_confidence import Debate
from examples.gallery.voter import Voting
from itinerant.agents import WorkshopAgent, parameter
from itinerant.batch import sweep
from itinerant.model import WorkshopWorld

SEED = 2027
LARGE = {"n_agents": 10_000, "network": "erdos_renyi", "mean_degree": 6}
FIRST_STEP = """
import os, sys
os.environ["NUMBA_CACHE_DIR"] = sys.path[0] = sys.argv[1]
model = __import__(sys.argv[2]).{}(rng=1)
model.step()
assert model.is_compiled
"""


class Leader(WorkshopAgent):
    strength: float = parameter(0.2, low=0, high=10, meaning="Pull towards Express")
    bursts: int = 0

    def expected_free_energy(self, action: int) -> float:
        return super().expected_free_energy(action) - self.strength * (action == 2)


class Fickle(WorkshopWorld):
    def update_trust(self) -> None:
        super().update_trust()
        self.trust *= 0.9


def compare_subclasses(runs: int = 2000) -> None:
    """Without the paper's test, which would hide any difference. The first turn compiles."""

    def run(classes: dict[str, Any]) -> None:
        plan = {"model": "workshop", "seeds": runs, "diagnose": False, **classes}
        assert sweep(plan, workers=1, progress=False)["error"].isna().all()

    cases = {
        "one Leader": {"agent_class": {0: Leader}},
        "all Leaders": {"agent_class": Leader},
        "a Fickle world": {"world_class": Fickle},
    }
    shipped, *times = interleaved(*(partial(run, each) for each in ({}, *cases.values())), turns=4)
    for what, time in zip(cases, times, strict=True):
        detail = f"{1e3 * time / runs:.3f} / {1e3 * shipped / runs:.3f} ms a run"
        show(f"sweep with {what} / shipped", detail, time / shipped, 1.3, at_most=True)


def nanoseconds(size: int, *runs: tuple[Any, int]) -> np.ndarray:
    """For one agent's step, in each of the models, which take the given number of steps in a turn."""
    times = interleaved(*(partial(model.run_for, steps) for model, steps in runs))
    return 1e9 * np.divide(times, [steps for _, steps in runs]) / size


def compare_epidemic(settling: int = 60) -> None:
    """Each draws its own luck, so they are checked to settle at the same share of infected."""
    ours = small_epidemic.Epidemic(rng=SEED, record_agents=False, threads=1, **LARGE)
    graph = ours.network.graph()
    mesa, ndlib, sparse = peers = [cls(graph, SEED) for cls in (PlainEpidemic, NdlibEpidemic, SparseEpidemic)]
    for model in (ours, *peers):
        model.run_for(settling)
    mine, *times = nanoseconds(len(graph), (ours, 1000), (mesa, 10), (ndlib, 10), (sparse, 500))
    assert ours.is_compiled
    share = ours.history.world("mean_infected")[settling:].mean()
    names = {"plain Mesa": 100, "NDlib": 50, "SciPy": 2}
    for (name, target), peer, time in zip(names.items(), peers, times, strict=True):
        np.testing.assert_allclose(np.mean(peer.means[settling:]), share, atol=0.01)
        show(
            f"epidemic, N=10,000: {name} / ours", f"{time:,.1f} / {mine:.1f} ns an agent", time / mine, target
        )


def compare_one_by_one(cls: type, plain: type, **settings: Any) -> None:
    ours = cls(rng=SEED, record_agents=False, threads=1, **settings)
    size = ours.network.size
    theirs = plain(ours.network.graph(), SEED)
    mine, mesa = nanoseconds(size, (ours, 1_000_000 // size), (theirs, 50_000 // size))
    assert ours.is_compiled
    what = f"{cls.__name__}, N={size:,}: plain Mesa / ours"
    show(what, f"{mesa:,.0f} / {mine:.1f} ns an agent", mesa / mine, 50)


def time_first_step() -> None:
    """A new process, imports included, whose cache has only ever seen one other model."""
    with tempfile.TemporaryDirectory() as folder:

        def first_step(cls: type) -> None:
            file = Path(shutil.copy(sys.modules[cls.__module__].__file__, folder))
            process(sys.executable, "-c", FIRST_STEP.format(cls.__name__), folder, file.stem)

        first, later = (seconds(partial(first_step, cls)) for cls in (Voting, small_epidemic.Epidemic))
    show("from a new model's file to its first step", f"first ever: {first:.1f} s", later, 5, True, " s")


def main() -> None:
    use_cores(1)
    compare_subclasses()
    compare_epidemic()
    for cls, plain in ((Voting, PlainVoting), (Debate, PlainDebate)):
        compare_one_by_one(cls, plain)
        compare_one_by_one(cls, plain, **LARGE)
    time_first_step()


if __name__ == "__main__":
    main()
