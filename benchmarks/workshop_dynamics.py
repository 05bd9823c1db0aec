"""Print what the classifier, the paper's test and twin runs find in the workshop. Takes about a minute.

python benchmarks/workshop_dynamics.py
"""

from collections import Counter

import numpy as np

from itinerant.analysis.classifier import classify
from itinerant.model import WorkshopModel
from itinerant.model.twins import changed_action_twins, nudged_twins

SEEDS = range(1000, 1020)
SETTINGS: dict[str, dict[str, float]] = {"Defaults": {}, "Acting at random": {"action_precision": 0}}


def report(parameters: dict[str, float]) -> None:
    verdicts: dict[int, Counter[str]] = {5000: Counter(), 20_000: Counter()}
    passes, nudged, changed = 0, [], []
    for seed in SEEDS:
        model = WorkshopModel(rng=seed, record_agents=False, **parameters)
        model.run_for(400)
        passes += model.summary()["passes_paper_test"]
        nudged.append(nudged_twins(model, steps=400, pairs=5))
        changed.append(changed_action_twins(model, steps=400, pairs=5))
        for steps, counts in verdicts.items():
            model.run_for(steps - model.steps)
            table = model.datacollector.get_model_vars_dataframe()
            counts[classify(table[list(model.description.diagnosed_columns)][1:]).verdict] += 1

    print(f"  The paper's test, 400 steps: {passes} of {len(SEEDS)} pass")
    for steps, counts in verdicts.items():
        print(f"  Classifier, {steps:,} steps: {dict(counts)}")
    low, middle, high = np.quantile([twins.exponent for twins in nudged], [0, 0.5, 1], method="nearest")
    print(f"  Nudged twins: exponent {middle:.4f} a step ({low:.4f} to {high:.4f} over seeds)")
    for name, results in (("Nudged twins", nudged), ("One changed action", changed)):
        apart = np.mean([twins.share_apart for twins in results])
        shares = np.mean([twins.disagreement for twins in results], axis=(0, 1))
        course = ", ".join(f"{shares[step]:.1%} at step {step}" for step in (1, 10, 100, 400))
        print(f"  {name}: {apart:.0%} of pairs differ in steps 301-400; agents acting differently: {course}")


if __name__ == "__main__":
    for title, settings in SETTINGS.items():
        print(title)
        report(settings)
