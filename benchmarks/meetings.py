"""The held-out table of docs/recordings.md, from two folders of RTTM files.

python -m benchmarks.meetings TRAINING_FOLDER TEST_FOLDER [SEED]
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from examples.habit import Habitual
from itinerant.batch import fit, track
from itinerant.batch.fitting.baselines import MODEL
from itinerant.model import WorkshopModel

PRECISION, WEIGHT = {"action_precision": (0.01, 10)}, (0.01, 100)
HABIT = {"action_precision": (0.001, 10), "habit": (0.1, 1000)}
VARIANTS: dict[str, dict[str, Any]] = {
    "Workshop, fitted": {"free": PRECISION | {"empowerment_weight": WEIGHT, "stamina_weight": WEIGHT}},
    "Workshop with a habit, fitted": {"free": HABIT, "agent_class": Habitual},
}


def main(training: str, test: str, seed: str = "1") -> None:
    known, new = (sorted(Path(folder).glob("*.rttm")) for folder in (training, test))
    if not known or not new:
        sys.exit("Each of the two folders must hold .rttm files.")
    tracked = [
        track(WorkshopModel, each, rng=int(seed), particles=32, by_agent=True, repeats=1) for each in new
    ]
    total, decisions = (
        sum(getattr(each, name) for each in tracked) for name in ("log_likelihood", "decisions")
    )
    rows = {"Workshop, at its defaults": total / decisions}
    for name, variant in VARIANTS.items():
        fitted = fit(
            WorkshopModel, known, held_out=new, rng=int(seed), particles=32, intervals=False, **variant
        )
        print(f"{fitted}\n\n{fitted.comparison}\n", flush=True)
        rows |= fitted.comparison.per_decision.rename({MODEL: name}).to_dict()
    print(f"{decisions:,} held-out decisions\n\n| Predictor | Nats a decision |\n|---|---|")
    for name, value in pd.Series(rows).sort_values().items():
        print(f"| {name} | {value:.3f} |".replace(" -", " −"))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
