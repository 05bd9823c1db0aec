"""Write the sample sweep of the present format version: `python tests/stored/refresh_sweep.py`.

A released version's sample must never change. For a new version, this adds a sample beside the old ones.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from itinerant.batch import load_sweep, sweep
from itinerant.batch.sweeps.store import FORMAT_VERSION, LOCK

PLAN = {
    "model": "workshop",
    "steps": 5,
    "diagnose": False,
    "trajectories": "agents",
    "conditions": {"full": {}, "pulse": {"interventions": [{"step": 2, "kind": "pulse_trust", "value": -1}]}},
    "vary": {"n_agents": [3, 4]},
}


def interrupt_the_last_seed(model):
    if model.seed == 2 and model.interventions:
        raise KeyboardInterrupt
    return {"final_trust": model.world.trust}


def main():
    folder = Path(__file__).with_name(f"sweep_v{FORMAT_VERSION}")
    shutil.rmtree(folder, ignore_errors=True)
    sweep(PLAN | {"seeds": 2}, folder, workers=1, measure=interrupt_the_last_seed)
    with suppress(KeyboardInterrupt):
        sweep(PLAN | {"seeds": 3}, folder, workers=1, measure=interrupt_the_last_seed)
    (folder / LOCK).unlink(missing_ok=True)
    load_sweep(folder).drop(columns="error").to_csv(folder.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
