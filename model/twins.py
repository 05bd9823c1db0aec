"""Twin runs of a model: the same noise, and either a small nudge to the state or one changed action."""

import copy
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from itinerant.analysis.divergence import NUDGE, Divergence
from itinerant.model.base import Model
from itinerant.model.engine.program import RunsInPython
from itinerant.model.settings import MAX_STEPS, whole_number


@dataclass(frozen=True, eq=False)
class Twins(Divergence):
    """A gap is the root mean square difference over the agents' recorded columns and any nudged ones."""

    disagreement: np.ndarray  # the share of agents who act differently, by pair and step

    @property
    def share_apart(self) -> float:
        """The share of pairs in which anyone still acts differently in the last quarter of the steps."""
        return float(self.disagreement[:, -max(self.disagreement.shape[1] // 4, 1) :].any(axis=1).mean())


def nudged_twins(
    model: Model, steps: int = 200, pairs: int = 20, nudge: float = NUDGE, attributes: Sequence[str] = ()
) -> Twins:
    """Move `attributes` of every agent by about `nudge`: by default, the continuous columns it records.

    Args:
        model: The run to start from, which is left as it is.
        steps: How long each pair of twins is followed.
        pairs: The number of pairs.
        nudge: The size of the difference.
        attributes: The names of those to move.
    """
    names = [attributes] if isinstance(attributes, str) else list(attributes)
    names = names or [name for name in model.description.agent_columns if is_continuous(model, name)]
    if not names or not all(is_continuous(model, name) for name in names):
        raise ValueError("Only continuous attributes can be nudged. For actions, use changed_action_twins.")
    if not 0 < nudge < np.inf:
        raise ValueError(f"nudge must be above 0, not {nudge!r}.")

    def disturb(twin: Model, rng: np.random.Generator) -> None:
        for name in names:
            values = twin.column(name)  # moved towards a half, so that a probability stays one
            values += np.copysign(nudge * rng.uniform(0, 2, len(values)), 0.5 - values)

    return follow_twins(model, disturb, steps, pairs, names)


def changed_action_twins(model: Model, steps: int = 200, pairs: int = 20) -> Twins:
    """Make one agent, drawn at random, take another action than it chose in the first step.

    Args:
        model: The run to start from, which is left as it is.
        steps: How long each pair of twins is followed.
        pairs: The number of pairs.
    """
    n_actions = len(getattr(model, "action_names", ()))
    if not n_actions:
        raise ValueError(f"The {model.description.name} model has no fixed set of actions. Use nudged_twins.")

    def disturb(twin: Model, rng: np.random.Generator) -> None:
        agent, shift = twin.population[int(rng.integers(twin.network.size))], int(rng.integers(1, n_actions))
        own_act = vars(agent).get("act")

        def act_otherwise() -> None:
            del agent.act
            if own_act:
                agent.act = own_act
            agent.act()
            agent.action = (agent.action + shift) % n_actions

        agent.act = act_otherwise

    with warnings.catch_warnings(action="ignore", category=RunsInPython):  # as `act_otherwise` must
        return follow_twins(model, disturb, steps, pairs)


def is_continuous(model: Model, name: str) -> bool:
    return model.column(name).dtype.kind == "f"


def follow_twins(
    model: Model,
    disturb: Callable[[Model, np.random.Generator], None],
    steps: int,
    pairs: int,
    also_compare: Sequence[str] = (),
) -> Twins:
    """Start a disturbed twin every `steps` steps along the run's future. `model` is left as it is."""
    steps, pairs = whole_number("steps", steps, 1, MAX_STEPS), whole_number("pairs", pairs, 1, 100_000)
    model.history.check_fits(2 * steps * pairs)
    names = list(dict.fromkeys([*model.description.agent_columns, *also_compare]))
    continuous = np.array([is_continuous(model, name) for name in names])
    rng = np.random.default_rng(model.seed)
    gaps, disagreement = np.zeros((2, pairs, steps + 1))
    run = copy.deepcopy(model)
    for pair in range(pairs):
        twin = copy.deepcopy(run)
        disturb(twin, rng)
        for step in range(steps + 1):
            if step:
                run.step()
                twin.step()
            if twin.network.nodes != run.network.nodes:
                raise ValueError("Twins whose members have come to differ cannot be compared.")
            # A choice is the same or it is not.
            both = [(twin.column(name), run.column(name)) for name in names]
            apart = np.array([a - b if a.dtype.kind == "f" else a != b for a, b in both], dtype=float)
            gaps[pair, step] = np.sqrt(np.mean(apart**2))
            disagreement[pair, step] = apart[~continuous].any(axis=0).mean()
    return Twins(gaps, disagreement)
