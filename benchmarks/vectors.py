"""Whether the passes are vectorised: a step as it is compiled, against the same taking one row at a time.

python -m benchmarks.vectors
"""

from typing import Any
from unittest.mock import patch

import llvmlite.binding as llvm

from benchmarks.timing import interleaved, show
from itinerant.agents import WorkshopAgent
from itinerant.model import WorkshopModel
from itinerant.model.engine.compiler import machine
from itinerant.model.engine.compiler.kernels import Writer

SETTINGS = {"rng": 1, "n_agents": 1000, "record_agents": False}
usual_options, usual_module = llvm.create_pipeline_tuning_options, machine.MODULE


class RowByRow(WorkshopAgent):
    """A class of its own, so that it is compiled anew."""


def one_row(writer: Writer, table: str, classes: tuple[type, ...], stage: object, *ends: object) -> None:
    writer.widens = False
    writer._rows(table, classes, [stage], *ends, 1)


def without_vectors(**settings: Any) -> Any:
    options = usual_options(**settings)
    options.loop_vectorization = False
    return options


def main() -> None:
    with (
        patch.object(Writer, "_best_way", one_row),
        patch.object(llvm, "create_pipeline_tuning_options", without_vectors),
        patch.object(machine, "MODULE", f"; kept apart in the cache\n{usual_module}"),
    ):
        (narrow := WorkshopModel(agent_class=RowByRow, **SETTINGS)).step()
    (wide := WorkshopModel(**SETTINGS)).step()
    slow, fast = (
        1e9 * time / 200_000 for time in interleaved(lambda: narrow.run_for(200), lambda: wide.run_for(200))
    )
    assert narrow.trust == wide.trust
    show("step, N=1,000: row by row / in vectors", f"{slow:.0f} / {fast:.0f} ns an agent", slow / fast, 2)


if __name__ == "__main__":
    main()
