"""A run that can be rewound, forked, and asked about its past.

Noise depends only on the seed, the step and the agent. So the past need not be stored: a few checkpoints
are, and any step is replayed from the last one before it.
"""

import copy
from collections.abc import Hashable
from dataclasses import replace
from enum import Enum
from typing import Any

from itinerant.model.base import Model
from itinerant.model.description import Change, Explanation
from itinerant.model.engine.names import AGENT
from itinerant.model.settings import MAX_STEPS, whole_number

FIRST_SPACING = 64  # steps between checkpoints; it doubles whenever they exceed either limit below
MAX_CHECKPOINTS = 32
MAX_BYTES = 64_000_000


class Timeline:
    """The run of `model`, from the step that it has now reached.

    Change the model with `set` and `intervene`, which are replayed. An assignment by hand is not.

    Examples:
        >>> from itinerant.model import WorkshopModel
        >>> run = Timeline(WorkshopModel(rng=1))
        >>> run.run_for(50)
        >>> run.fork(20).steps
        20
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.first_step, self.first_network = model.steps, model.network
        self._checkpoints = {model.steps: _without_history(model)}
        self._spacing = FIRST_SPACING
        self._replay: tuple[int, Model] | None = None  # with the checkpoint that it started from

    @property
    def steps(self) -> int:
        """The last step taken."""
        return int(self.model.steps)

    def run_for(self, steps: int) -> None:
        """Take `steps` more, unless the model stops `running`. If one fails, `model` is as before."""
        start, last = self.steps, self.steps + whole_number("steps", steps, 0, MAX_STEPS)
        self.model.history.check_fits(steps)
        try:
            while self.steps < last and self.model.running:
                # Kept on leaving a step, so that it includes whatever was done to the model there.
                if (self.steps - self.first_step) % self._spacing == 0:
                    self._keep_checkpoint()
                to_next = self._spacing - (self.steps - self.first_step) % self._spacing
                self.model.run_model(min(self.steps + to_next, last))
        except Exception:
            self._checkpoints = {step: kept for step, kept in self._checkpoints.items() if step <= start}
            self.model, self._replay = self._replayed(self._restored(max(self._checkpoints)), start), None
            raise

    def at(self, step: int) -> Model:
        """A model of its own, as the run stood at `step`. Later interventions are still to come."""
        if self._checked(step) == self.steps:
            return _with_history(_without_history(self.model), self.model)
        return self._verified(self._replayed(self._restored(self._checkpoint_for(step)), step))

    def peek(self, step: int) -> Model:
        """The run at `step`, only to be read, and only until the next call. Unlike `at`, it is no copy."""
        if self._checked(step) == self.steps:
            return self.model
        origin, last, self._replay = self._checkpoint_for(step), self._replay, None
        model = last[1] if last and last[0] == origin and last[1].steps <= step else self._restored(origin)
        self._replay = origin, self._verified(self._replayed(model, step))
        return model

    def fork(self, step: int) -> "Timeline":
        """A timeline that shares this one's past up to `step`, and its noise for ever."""
        fork = Timeline(self.at(step))
        fork.first_step, fork.first_network = self.first_step, self.first_network
        fork._spacing = self._spacing
        fork._checkpoints |= {early: kept for early, kept in self._checkpoints.items() if early < step}
        return fork

    def why(self, node: Hashable, step: int | None = None) -> Explanation:
        """How the agent on `node` weighed its options in `step`, by default the last."""
        if self.steps == self.first_step:
            raise ValueError("No step has been taken yet, so there is no choice to explain.")
        step = whole_number("step", self.steps if step is None else step, self.first_step + 1, self.steps)
        model = self.peek(step - 1)
        explanation, before = model.explain(node), _own_state(model, node)
        after = _own_state(self.peek(step), node) if before else {}
        changes = tuple(Change(name, value, after.get(name)) for name, value in before.items())
        return replace(explanation, changes=changes)

    def _checked(self, step: int) -> int:
        return whole_number("step", step, self.first_step, self.steps)

    def _checkpoint_for(self, step: int) -> int:
        return max(early for early in self._checkpoints if early <= step)

    def _keep_checkpoint(self) -> None:
        kept = self._checkpoints
        kept[self.steps] = _without_history(self.model)
        while len(kept) > 2 and (
            len(kept) > MAX_CHECKPOINTS or sum(each.memory.size for each in kept.values()) > MAX_BYTES
        ):
            self._spacing *= 2
            kept = {
                step: each for step, each in kept.items() if (step - self.first_step) % self._spacing == 0
            }
        self._checkpoints = kept

    def _restored(self, step: int) -> Model:
        model = _with_history(self._checkpoints[step], self.model)
        # Those made at this step after the checkpoint was kept.
        made = [each for each in self.model.interventions if each.step == step]
        for intervention in made[sum(each.step == step for each in model.interventions) :]:
            intervention.apply(model)
        return model

    def _replayed(self, model: Model, step: int) -> Model:
        model.interventions = list(self.model.interventions)
        if step > model.steps:
            model.run_for(step - model.steps)
        return model

    def _verified(self, replay: Model) -> Model:
        step = replay.steps
        for name in replay.description.columns:
            again, first = replay.history.world(name)[step], self.model.history.world(name)[step]
            if again != first and (again == again or first == first):  # NaN is no difference
                raise ValueError(
                    f"Step {step} cannot be replayed: {name} comes out differently. Change a model only with "
                    "set() and intervene(), and draw an agent's random numbers from self.noise."
                )
        return replay


def _own_state(model: Model, node: Hashable) -> dict[str, Any]:
    """What the user's classes declare of the agent on `node`, by its name in words."""
    declared = model.blueprint.own_state(AGENT)
    if not declared or node not in model.network:
        return {}
    agent = model.agent_at(node)
    return {words: _plain(getattr(agent, name)) for name, words in declared.items() if hasattr(agent, name)}


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name.lower().replace("_", " ")
    if isinstance(value, int | float | str):
        return value
    return "none" if value is None else f"agent {value.pos}" if hasattr(value, "pos") else str(value)


def _without_history(model: Model) -> Model:
    return copy.deepcopy(model, {id(model.history): object()})


def _with_history(checkpoint: Model, source: Model) -> Model:
    history = source.history.until(checkpoint.steps)
    model = copy.deepcopy(checkpoint, {id(checkpoint.history): history})
    history.memory = model.memory
    return model
