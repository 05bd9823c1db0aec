"""How often 95% intervals cover the truth, on recordings that the model itself made.

python -m benchmarks.coverage [RECORDINGS]
"""

import sys
from typing import Any

import numpy as np

from itinerant.batch import fit, track
from itinerant.model import IsingModel, WorkshopModel
from tests.fitting.recorded import recorded

FIRST_SEED = 1000


def parameters(cls: Any, count: int, steps: int, size: int, free: dict[str, Any], **truth: float) -> None:
    found = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        actions = recorded(cls, steps, rng=seed, n_agents=size, **truth)[1]
        fitted = fit(
            cls,
            actions,
            free,
            rng=seed,
            lapse=0,
            progress=False,
            particles=512 if cls is WorkshopModel else None,
        )
        found.append([(fitted.values[name], *fitted.intervals[name]) for name in free])
    for name, (value, low, high) in zip(free, np.transpose(found, (1, 2, 0)), strict=True):
        covered = ((low <= truth[name]) & (truth[name] <= high)).sum()
        print(
            f"{cls.__name__}, {size} people, {steps} steps, {name} = {truth[name]}: {covered} of {count}; "
            f"estimates {value.mean():.3f} with sd {value.std():.3f}; "
            f"median width {np.median(high - low):.3f}",
            flush=True,
        )


def trust(count: int, steps: int, size: int) -> None:
    shares = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        model, actions = recorded(WorkshopModel, steps, rng=seed, n_agents=size)
        states = track(WorkshopModel, actions, rng=seed, lapse=0, repeats=1).states
        shares.append(
            np.mean(
                (states.trust_low <= (true := model.history.world("trust")[1:])) & (true <= states.trust_high)
            )
        )
    print(
        f"Tracked trust, {size} people, {steps} steps: {np.mean(shares):.1%} of steps in {count} recordings",
        flush=True,
    )


def main(count: int = 20) -> None:
    trust(count, 200, 4)
    parameters(WorkshopModel, count, 100, 4, {"action_precision": (0.5, 10)}, action_precision=4.28)
    free = {"conformity": (-1, 2), "field": (-1, 1)}
    parameters(IsingModel, 2 * count, 60, 6, free, conformity=0.5, field=-0.1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
