"""Whether a stored sweep may go on: its record must match, and if in doubt some of its runs must repeat."""

import math
import time
from typing import Any

import numpy as np

from itinerant.batch.sweeps import provenance
from itinerant.batch.sweeps.jobs import Job, runs_table
from itinerant.batch.sweeps.plan import Plan
from itinerant.batch.sweeps.store import StoredSweep

REPLAYED_RUNS, REPLAY_SECONDS = 200, 3.0


def continued(plan: Plan, stored: StoredSweep, record: dict[str, Any]) -> dict[str, Any]:
    """The manifest with which to go on. Raises if going on could mix two different things."""
    provenance.check_plan(stored.manifest, record, plan, stored.folder)
    if len(dropped := np.setdiff1d(stored.seeds, plan.seeds)):
        raise ValueError(
            f"The sweep in {stored.folder} has {len(stored.seeds):,} seeds, and this plan leaves "
            f"some out, such as {dropped[0]}. Seeds can only be added. {provenance.ANOTHER_FOLDER}"
        )
    if not stored.succeeded("runs").any():  # nothing to mix with, so a mended class may take over
        return record
    provenance.check_code(stored.manifest, record, stored.folder)
    known, (now,) = stored.manifest["environments"], record["environments"]
    if now != known[-1] or record["own_code"] or record["plan"] != stored.manifest["plan"]:
        _replay(plan, stored)
    changing = {k: v for k, v in stored.manifest.get("own_code", {}).items() if v == provenance.CHANGING}
    return record | {
        "own_code": record["own_code"] | changing,
        "files": stored.manifest.get("files", {}),
        "environments": known + [now] * (now != known[-1]),
    }


def _replay(plan: Plan, stored: StoredSweep) -> None:
    """Repeat one stored run of each condition, then of other cells for a few seconds, and compare."""
    numbers = np.flatnonzero(stored.succeeded("runs"))
    conditions = numbers % plan.n_cells // (plan.n_cells // len(plan.conditions))
    firsts = numbers[np.unique(conditions, return_index=True)[1]]
    shuffled = np.random.default_rng(0).choice(numbers, min(10**5, len(numbers)), replace=False)
    by_cell = shuffled[np.sort(np.unique(shuffled % plan.n_cells, return_index=True)[1])]
    others = [*by_cell[:REPLAYED_RUNS].tolist(), *shuffled[:REPLAYED_RUNS].tolist()]
    chosen: dict[int, Any] = dict.fromkeys([*firsts.tolist(), *others])
    for table in stored.windows():
        table = table.filter(np.isin(stored.numbers(table), list(chosen)))
        chosen |= zip(stored.numbers(table).tolist(), table.to_pylist(), strict=True)
    deadline = time.monotonic() + REPLAY_SECONDS
    for place, before in enumerate(chosen.values()):
        if place >= len(firsts) and time.monotonic() > deadline:
            break
        number = np.array([np.searchsorted(plan.seeds, before["seed"]) * plan.n_cells + before["cell"]])
        result = Job.of(plan, number).run()
        plan.reads |= result.reads
        (after,) = runs_table(plan, number, result.rows).to_pylist()
        # A later release may add outcomes, but a measure must keep its columns.
        for name in ("error", *before, *(after if plan.measure else ())):
            if not _agree(before.get(name), after.get(name)):
                raise ValueError(
                    f"The code no longer gives the results stored in {stored.folder}: with seed "
                    f"{before['seed']} in cell {before['cell']}, {name} was {before.get(name)!r} and "
                    f"is now {after.get(name)!r}. Either code has been edited, or yours draws random "
                    f"numbers without the model's seed. {provenance.ANOTHER_FOLDER}"
                )


def _agree(before: Any, after: Any) -> bool:
    """Another processor may round a library's last digits differently."""
    if isinstance(before, dict) and isinstance(after, dict):  # stored with the keys of all runs
        return all(_agree(before.get(key), after.get(key)) for key in {**before, **after})
    if isinstance(before, float) and isinstance(after, float):
        return math.isclose(before, after, rel_tol=1e-9, abs_tol=1e-12) or repr(before) == repr(after)
    return before == after or repr(before) == repr(after)
