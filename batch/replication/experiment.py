"""An experiment: which runs it needs, what the paper claims of them, and how they are drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from itinerant.batch.replication.rule import Claim
from itinerant.model import Model, model_named
from itinerant.model.outcomes import Outcomes

FIRST_SEED = 1_000_000  # far above any seed used in fitting or in choosing between fits

type Settings = Mapping[str, Mapping[str, Any]]  # parameters, by model or by condition


@dataclass(frozen=True)
class Batch:
    """One sweep. `conditions` may be a function of the parameters in force, if it is relative to them."""

    conditions: Settings | Callable[[Any], Settings]
    seeds: int = 300
    model: str = "workshop"
    steps: int | None = None  # by default, the paper's
    diagnose: bool = True
    measure: Callable[[Model], Outcomes] | None = None
    record_agents: bool = True  # if there is a measure to read them


@dataclass
class Runs(dict[str, pd.DataFrame]):
    """Each condition's table, with a row for each seed."""

    first_seed: int
    effort: float
    settings: Settings  # what replaces the defaults, by model
    plans: dict[str, tuple[str, int, dict[str, Any]]] = field(default_factory=dict)

    def example(self, condition: str, index: int = 0) -> Any:
        """The finished model of a condition's first seed, or of a later one. No figure picks its seed."""
        model, steps, parameters = self.plans[condition]
        run = model_named(model)(rng=self.first_seed + index, **parameters)
        run.run_for(steps)
        return run


@dataclass(frozen=True)
class Experiment:
    name: str  # as typed on the command line
    title: str
    method: str  # Markdown, with every definition that the paper leaves open
    batches: Sequence[Batch]
    claims: Sequence[Claim]
    figures: Mapping[str, Callable[[Runs], Figure]]  # by caption
    table: Callable[[Runs], str] | None = None  # further findings, as Markdown
    fitted: bool = False  # all of its claims; otherwise, those that say so


@dataclass(frozen=True, eq=False)
class Result:
    experiment: Experiment
    runs: Runs
    claims: pd.DataFrame  # one row for each, with its verdict
