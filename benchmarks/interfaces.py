"""Mesa's own interfaces and overrides against plain Mesa; then memory and start-up.

python -m benchmarks.interfaces
"""

import sys
from typing import Any

import mesa

from benchmarks.timing import COMMAND, interleaved, peak_megabytes, process, show
from itinerant.agents import WorkshopAgent
from itinerant.model import CultureModel, WorkshopModel
from tests.plain.culture import PlainCulture
from tests.plain.workshop import PlainWorkshop

SEEDS = range(100, 105)
LARGE_RUN = """
import time
from itinerant.model import {0}
{0}().step()
start = time.perf_counter()
model = {0}(rng=5, record_agents=False, {1})
print(time.perf_counter() - start)
model.run_for({2})
model.summary()
print(time.perf_counter() - start)
"""


class Pasted(WorkshopAgent):
    def perceive(self) -> None:
        super().perceive()

    def plan(self) -> None:
        super().plan()

    def act(self) -> None:
        super().act()


class Logging(WorkshopAgent):
    """It keeps a list, so its plan cannot be compiled."""

    def expected_free_energy(self, action: int) -> float:
        vars(self).setdefault("log", []).append(action)
        return super().expected_free_energy(action)


def against_plain(what: str, plain: Any, ours: Any, count: int, target: float) -> None:
    ours()
    theirs, mine = (1e3 * time / count for time in interleaved(plain, ours))
    show(f"{what}: plain Mesa / ours", f"{theirs:.1f} / {mine:.2f} ms", theirs / mine, target)


def batch(cls: type, **parameters: Any) -> Any:
    return lambda: mesa.batch_run(cls, parameters, rng=SEEDS, max_steps=400, display_progress=False)


def runs(cls: Any) -> Any:
    return lambda: [cls(rng=seed).run_for(100) for seed in SEEDS]


def main() -> None:
    against_plain("batch_run, N=6, T=400", batch(PlainWorkshop), batch(WorkshopModel), len(SEEDS), 20)
    plain, ours = PlainWorkshop(rng=5, n_agents=10_000), WorkshopModel(rng=5, n_agents=10_000, threads=1)
    against_plain("step(), N=10,000", plain.step, ours.step, 1, 100)
    for what, arguments, target in (
        ("every phase overridden", {"agent_class": Pasted}, 20),
        ("a free energy that stays in Python", {"agent_class": Logging}, 1),
        ("interpreted=True", {"interpreted": True}, 0.5),
    ):
        against_plain(what, batch(PlainWorkshop), batch(WorkshopModel, **arguments), len(SEEDS), target)
    against_plain("culture, N=50, 100 days", runs(PlainCulture), runs(CultureModel), len(SEEDS), 30)

    for what, *run in (
        ("culture, N=10,000, 100 days", "CultureModel", "n_agents=10_000, n_rogues=200", 100),
        ("workshop, a million agents, 100 steps", "WorkshopModel", "n_agents=1_000_000", 100),
    ):
        peak, printed = peak_megabytes(sys.executable, "-c", LARGE_RUN.format(*run))
        built, done = map(float, printed.split())
        show(f"{what}: peak memory", f"run in {done:.1f} s", peak, 1000, at_most=True, unit=" MB")
    show("workshop, a million agents: building", "", built, 2, at_most=True, unit=" s")

    imports, run, listing = interleaved(
        lambda: process(sys.executable, "-c", "import mesa, hdbscan"),
        lambda: process(*COMMAND, "run", "workshop"),
        lambda: process(*COMMAND, "--help"),
    )
    show(
        "itinerant run workshop / importing Mesa and hdbscan",
        f"{run:.2f} / {imports:.2f} s",
        run / imports,
        2,
        True,
    )
    show("itinerant --help / the same", f"{listing:.2f} / {imports:.2f} s", listing / imports, 0.2, True)


if __name__ == "__main__":
    main()
