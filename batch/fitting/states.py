"""Hidden states with their bands, while a recording lasts and after it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from itinerant.batch.fitting.cases import Case
from itinerant.batch.fitting.particle_filter import Filtered, drawn, lapsed
from itinerant.files.recordings import GAP
from itinerant.model import Model
from itinerant.model.particles import Particles

ENDINGS = ("", "_low", "_high")
TAIL = 0.025
WITHOUT, WITH, EFFECT = "without", "with", "effect"


def bands(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From quantities by particles, to quantities by the mean and the two ends of the central 95%."""
    count = len(weights)
    ordered, beyond = np.sort(values[:, drawn(weights, count, 0.5)]), max(int(TAIL * (count + 1)) - 1, 0)
    low, high = ordered[:, beyond], ordered[:, -1 - beyond]
    return np.column_stack(
        [np.where(low == high, low, (values * weights).sum(axis=1) / weights.sum()), low, high]
    )


def table_of(found: np.ndarray, names: Sequence[str], index: pd.Index) -> pd.DataFrame:
    columns = [name + ending for name in names for ending in ENDINGS]
    return pd.DataFrame(found.reshape(len(index), len(columns)), index, columns)


def numeric_columns(model: Model) -> tuple[list[str], list[str]]:
    """Those of the world, and those of the agents."""
    about, one = model.description, Particles([model])
    return (
        [name for name in about.columns if _is_number(one.world, name)],
        [name for name in about.agent_columns if _is_number(one.agents, name)],
    )


def _is_number(read: Any, name: str) -> bool:
    return bool(read(name).dtype.kind in "bif")


class StateLog:
    """Watches a filter, and keeps the bands of every number that the model records."""

    def __init__(self, case: Case, model: Model) -> None:
        self.people, (self.world, self.agents) = case.people, numeric_columns(model)
        self.found = np.empty((len(case.actions), len(self.world) + len(self.agents) * len(self.people), 3))

    def __call__(self, step: int, swarm: Particles, weights: np.ndarray) -> None:
        """Where each agent has its own weights, the world's particles all count alike."""
        split, size, is_joint = len(self.world), len(self.people), len(weights) == 1
        if self.world:
            world = np.array([swarm.world(name) for name in self.world], float)
            self.found[step, :split] = bands(world, weights[0] if is_joint else np.ones(swarm.count))
        agents = np.array([swarm.agents(name).T for name in self.agents], float).reshape(
            -1, size, swarm.count
        )
        if is_joint:
            self.found[step, split:] = bands(agents.reshape(-1, swarm.count), weights[0])
        for agent in range(0 if is_joint else size):
            self.found[step, split + agent :: size] = bands(agents[:, agent], weights[agent])

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        steps, split = pd.RangeIndex(1, len(self.found) + 1, name="step"), len(self.world)
        each = self.found[:, split:].reshape(len(steps), len(self.agents), len(self.people), 3).swapaxes(1, 2)
        index = pd.MultiIndex.from_product(
            [steps, pd.Index(self.people, tupleize_cols=False)], names=["step", "person"]
        )
        return table_of(self.found[:, :split], self.world, steps), table_of(each, self.agents, index)


def forecast(
    case: Case, filtered: Filtered, names: Sequence[str], steps: int, interventions: Any, runs: int, seed: int
) -> pd.DataFrame:
    """Each run goes on from a particle. With and without the interventions, it has the same luck."""
    now, chosen = len(case.actions), drawn(np.ones(filtered.particles.count), runs, 0.5)
    plans = {WITH: _dated(interventions, now, steps)} if interventions else {}
    paths = {}
    for scenario, plan in {**plans, WITHOUT: list[Any]()}.items():
        luck = np.random.default_rng([2, seed]).spawn(runs)
        models = (filtered.particles.as_models(chosen[run : run + 1])[0] for run in range(runs))
        paths[scenario] = np.array(
            [_go_on(case, model, plan, names, steps, own) for model, own in zip(models, luck, strict=True)]
        )
    if plans:
        paths = {WITHOUT: paths[WITHOUT], WITH: paths[WITH], EFFECT: paths[WITH] - paths[WITHOUT]}
    index = pd.RangeIndex(now + 1, now + steps + 1, name="step")
    tables = {
        name: table_of(bands(each.reshape(runs, -1).T, np.ones(runs)), names, index)
        for name, each in paths.items()
    }
    return pd.concat(tables, names=["scenario"])


def _dated(given: Any, now: int, steps: int) -> list[dict[str, Any]]:
    """One with no step comes as the recording ends."""
    plan: list[dict[str, Any]] = []
    for each in given if isinstance(given, list | tuple) else [given]:
        data = each.as_data() if hasattr(each, "as_data") else each
        if not isinstance(data, Mapping) or "kind" not in data:
            raise ValueError(
                f'An intervention is a dict with a "kind" and its settings, and {each!r} is none.'
            )
        plan.append({"step": now, **data})
        if plan[-1]["step"] not in range(now, now + steps):
            raise ValueError(
                f"An intervention at step {plan[-1]['step']!r} would not show in this forecast. Give a step "
                f"from {now}, where the recording ends, to {now + steps - 1}, or none."
            )
    return sorted(plan, key=lambda each: each["step"])


def _go_on(
    case: Case,
    model: Model,
    plan: Iterable[dict[str, Any]],
    names: Sequence[str],
    steps: int,
    luck: np.random.Generator,
) -> list[list[float]]:
    model.adopt_seed(int(luck.integers(2**62)))
    for each in plan:
        model.intervene(**each)
    one, path = Particles([model]), []
    for _ in range(steps):
        model.changes.carry_out()
        one.step(lapsed(case, np.full(model.network.size, GAP), 1, luck))
        path.append([float(model.history.world(name)[-1]) for name in names])
    return path
