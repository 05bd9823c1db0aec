"""Is the workshop chaotic? What a classifier and twin runs find, and how both tests do on known systems."""

import numpy as np

from itinerant.analysis.classifier import classify
from itinerant.batch.measures import Outcomes, series
from itinerant.batch.replication.experiment import Batch, Experiment
from itinerant.batch.replication.rule import Bound, Statement
from itinerant.batch.replication.statistics import mean
from itinerant.model import Model


def classified(model: Model) -> Outcomes:
    columns = model.description.diagnosed_columns
    verdict = classify(np.column_stack([series(model, name) for name in columns]), columns).verdict
    return {"verdict": verdict, "itinerant": verdict == "chaotic_itinerancy"}


CHAOS = Experiment(
    "chaos",
    "Is it chaos?",
    "",
    [Batch({"long": {}}, seeds=20, steps=20_000, diagnose=False, measure=classified)],
    [
        Statement("The workshop's dynamics is chaotic itinerancy", "Title, §5.1",
                  Bound("Share of long runs that the classifier calls so", mean("long", "itinerant"), above=0.5)),
    ],
    {},
)  # fmt: skip
