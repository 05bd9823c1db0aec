"""Replicate both papers, claim by claim: `replicate()` runs and judges, and `report` writes it up."""

from collections.abc import Callable, Iterable

import pandas as pd

from itinerant.agents.validation import unknown_name
from itinerant.batch.conditions import run_conditions
from itinerant.batch.replication import (
    chaos,
    criticality,
    culture,
    itinerancy,
    landscape,
    mechanisms,
    robustness,
    scan,
)
from itinerant.batch.replication.experiment import FIRST_SEED, Experiment, Result, Runs, Settings
from itinerant.model import model_named

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        *(chaos.CHAOS, itinerancy.SINGLE_RUN, scan.SCAN, landscape.BASINS, landscape.PULSE),
        *(mechanisms.INDUCTION, itinerancy.ABLATIONS, landscape.SENSITIVITY, itinerancy.MISMATCH),
        *(mechanisms.GATING, mechanisms.FREE_ENERGY, mechanisms.SYNCHRONY, criticality.CRITICALITY),
        *(robustness.TOPOLOGIES, robustness.HETEROGENEITY, robustness.ISING),
        *(culture.DYAD, culture.CULTURE, culture.PERSISTENCE),
    )
}
FEWEST_SEEDS, MOST_EFFORT = 3, 20


def chosen_experiments(names: Iterable[str]) -> list[Experiment]:
    """The named experiments, or all if none is named."""
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in EXPERIMENTS:
            raise unknown_name(name, EXPERIMENTS, "experiment")
    return [experiment for name, experiment in EXPERIMENTS.items() if name in wanted or not wanted]


def replicate(
    names: Iterable[str] = (),
    *,
    settings: Settings | None = None,
    effort: float = 1.0,
    first_seed: int = FIRST_SEED,
    workers: int | None = None,
    on_result: Callable[[Result], None] | None = None,
) -> list[Result]:
    """Run the named experiments, or all, and judge their claims.

    Args:
        names: As `itinerant replicate --list` gives them.
        settings: Parameters to use in place of the defaults, by model: `{"workshop": {"trust_decay": 0.5}}`.
        effort: Multiplies the number of seeds.
        first_seed: Every condition's seeds count up from it.
        workers: The number of processes. By default all cores are used.
        on_result: Is given each experiment's result as soon as there is one.
    """
    experiments, settings = chosen_experiments(names), settings or {}
    if not 0 < effort <= MOST_EFFORT:
        raise ValueError(f"effort must be above 0 and at most {MOST_EFFORT}, not {effort}.")
    for model, values in settings.items():
        model_named(model).read_parameters(values)
    results = []
    for experiment in experiments:
        runs = run_experiment(experiment, Runs(first_seed, effort, settings), workers)
        claims = pd.DataFrame(claim.judge(runs) for claim in experiment.claims)
        claims.insert(0, "experiment", experiment.name)
        claims["fitted"] |= experiment.fitted
        claims["source"] = "workshop" if experiment.batches[0].model == "workshop" else "culture"
        results.append(Result(experiment, runs, claims.astype({"study_size": "Int64"})))
        if on_result:
            on_result(results[-1])
    return results


def run_experiment(experiment: Experiment, runs: Runs, workers: int | None) -> Runs:
    for batch in experiment.batches:
        model, base = model_named(batch.model), runs.settings.get(batch.model, {})
        given = (
            batch.conditions(model.read_parameters(base)) if callable(batch.conditions) else batch.conditions
        )
        conditions = {name: {**base, **values} for name, values in given.items()}
        steps = batch.steps or model.description.steps
        seeds = range(runs.first_seed, runs.first_seed + max(round(batch.seeds * runs.effort), FEWEST_SEEDS))
        runs |= run_conditions(
            batch.model, conditions, steps, seeds, batch.diagnose, batch.measure, workers, batch.record_agents
        )
        runs.plans |= {name: (batch.model, steps, values) for name, values in conditions.items()}
    return runs


def claims_table(results: Iterable[Result]) -> pd.DataFrame:
    """Every claim with its verdict, as in `claims.csv`.

    Args:
        results: What `replicate` returned.
    """
    return pd.concat([result.claims for result in results], ignore_index=True)
