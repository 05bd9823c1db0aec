"""Systems of known kind, on which the classifier and the paper's test are judged.

The classifier's thresholds were set on TUNING. HELD_OUT has other families and other parameters.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from itinerant.analysis.classifier import classify
from itinerant.analysis.held_out_systems import HELD_OUT
from itinerant.analysis.paper_test import paper_test
from itinerant.analysis.rough_data import TRANSFORMS
from itinerant.analysis.textbook_systems import Source
from itinerant.analysis.tuning_systems import TUNING


@dataclass(frozen=True)
class KnownSystem:
    name: str
    kind: str  # the right verdict
    held_out: bool
    source: Source

    def series(self, n_rows: int, seed: int = 0) -> np.ndarray:
        return self.source(n_rows, np.random.default_rng(seed)).astype(float)


KNOWN_SYSTEMS = tuple(
    KnownSystem(name, kind, panel is HELD_OUT, source)
    for panel in (TUNING, HELD_OUT)
    for kind, sources in panel.items()
    for name, source in sources.items()
)


def judge_systems(
    n_rows: int,
    seeds: Iterable[int] = (0,),
    systems: Iterable[KnownSystem] = KNOWN_SYSTEMS,
    transforms: Iterable[str] = ("clean",),
) -> pd.DataFrame:
    """The classifier on each system, seed and transform. `outcome` is right, undecided or wrong.

    The paper's test is applied to the clean series only.
    """
    rows, transforms = [], list(transforms)
    for system, seed in product(systems, seeds):
        clean = system.series(n_rows, seed)
        for name in transforms:
            rng = np.random.default_rng([seed, *f"{system.name} {name}".encode()])
            verdict = classify(TRANSFORMS[name](clean, rng)).verdict
            rows.append(
                {
                    "system": system.name,
                    "kind": system.kind,
                    "held_out": system.held_out,
                    "seed": seed,
                    "transform": name,
                    "verdict": verdict,
                    "outcome": {system.kind: "right", "undecided": "undecided"}.get(verdict, "wrong"),
                    "passes_paper_test": name == "clean" and paper_test(clean).passes,
                }
            )
    return pd.DataFrame(rows)
