"""What one tab shows: a run, perhaps a fork, and the step. A refused change leaves it as it was."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from itinerant.model import Model
from itinerant.model.interventions import Intervention, SetParameters, read_interventions
from itinerant.model.network_interventions import NETWORK_CHANGES
from itinerant.model.scenario import Scenario
from itinerant.model.settings import MAX_STEPS, read_seed, whole_number
from itinerant.model.timeline import Timeline
from itinerant.visualization import limits
from itinerant.visualization.settings import departures, overlaid, preset
from itinerant.visualization.shelf import Shelf


class Session:
    """Changes go to the fork if there is one, so that the original stays to compare with."""

    def __init__(self, cls: type[Model], options: Mapping[str, Any] | None = None) -> None:
        self.shelf = Shelf(cls, options)
        self.branches: list[Timeline] = []
        self.step = self.fork_step = 0
        self.revision = 0  # counts the changes after which what a viewer holds is out of date

    @property
    def target(self) -> Timeline:
        return self.branches[-1]

    @property
    def name(self) -> str:
        """Of the model on show, as a viewer chooses it."""
        return self.shelf.example_name(type(self.target.model)) or self.target.model.description.name

    @property
    def last_step(self) -> int:
        """The furthest that the page will go."""
        return min(limits.last_step(branch.first_network.size) for branch in self.branches)

    @property
    def has_ended(self) -> bool:
        """Whether the step on show is the last, since no model is `running` any more."""
        return all(self._is_over(branch) for branch in self.branches)

    def _is_over(self, branch: Timeline) -> bool:
        return self.step >= branch.steps and not branch.model.running

    def shown(self, branch: int = -1) -> Model:
        """A branch at the step on show, or at its end if that came first. Only to be read."""
        return self.branches[branch].peek(min(self.step, self.branches[branch].steps))

    # Whole runs

    def open(self, *scenarios: Scenario, step: int = 0, fork_step: int = 0) -> None:
        """Show one scenario, or two side by side."""
        names = {self.shelf.name_of(each) for each in scenarios}
        if len(scenarios) not in (1, 2) or len(names) > 1:
            raise ValueError("The page shows one run, or two of the same model.")
        step = whole_number("The step", step, 0, MAX_STEPS)
        fork_step = whole_number("The step of the fork", fork_step, 0, MAX_STEPS)
        reaching = [replace(each, steps=max(each.steps, step)) for each in scenarios]
        self._show(list(map(self._timeline, reaching)), step, fork_step)

    def keepsake(self) -> dict[str, Any]:
        """What a browser keeps, beside the steps. It leaves out defaults, so that an edited one is taken."""
        scenarios = []
        for model in (branch.model for branch in self.branches):
            whole = Scenario.of(model)
            scenarios.append(compact(replace(whole, steps=0, parameters=departures(model))))
        notes = [branch.model.network.note for branch in self.branches]
        return {"scenarios": scenarios, "notes": notes, "fork_step": self.fork_step}

    def restore(
        self, scenarios: Sequence[str], notes: Sequence[str], fork_step: int, heads: Sequence[int], step: int
    ) -> None:
        """Bring back a `keepsake`, with each branch run to its head."""
        runs = [
            replace(self.shelf.read(text, note), steps=whole_number("The step", head, 0, MAX_STEPS))
            for text, note, head in zip(scenarios, notes, heads, strict=True)
        ]
        self.open(*runs, step=step, fork_step=fork_step)

    def seek(self, step: int) -> None:
        """Show `step`, taking whatever steps lie before it."""
        step = whole_number("The step", step, 0, MAX_STEPS)
        limits.check("steps with so many agents", step, self.last_step)
        _reach(self.branches, step)
        self.step = min(step, max(branch.steps for branch in self.branches))

    def reset(self, seed: Any = None) -> None:
        """Start again with the parameters now in force, and with no fork or interventions."""
        seed = self.target.model.seed if seed is None else read_seed(seed)
        self.open(Scenario(self.name, seed, 0, self._declared(self.shown().parameters)))

    def _declared(self, parameters: Any) -> dict[str, Any]:
        """Without those that only a newcomer's class has."""
        declared = self.shelf.class_for(self.name).description.parameters.declared()
        return {name: value for name, value in dict(parameters).items() if name in declared}

    def fork(self) -> None:
        if len(self.branches) == 1:
            self._show([self.target, self.target.fork(self.step)], self.step, self.step)

    def keep(self, branch: int) -> None:
        if len(self.branches) == 2:
            self._show([self.branches[branch]], self.step, 0)

    # Changes

    def set(self, values: Mapping[str, Any]) -> None:
        """Change parameters: in mid-run if they can, and otherwise from the start."""
        model, present = self.target.model, self.shown().parameters
        cls = type(model).with_classes(model.agent_class, model.world_class, model.interventions)
        wanted = overlaid(present, values)
        limits.population(cls, wanted)
        checked = cls.read_parameters(wanted)
        changes = {name: getattr(checked, name) for name in values}
        if all(value == getattr(present, name) for name, value in changes.items()):
            return
        is_under_way = self.target.steps > 0 and not self._is_over(self.target)
        if is_under_way and all(checked.declared()[name].live for name in values):
            self._set_live(changes)
        else:
            self._restart(wanted if model.steps == 0 else self._declared(wanted))

    def use_preset(self, title: str) -> None:
        self._restart(preset(self.target.model, title))

    def intervene(self, kind: str, details: Mapping[str, Any]) -> None:
        """Intervene at the step on show. In the past that forks the run, so that its future is not lost."""
        limits.check_interventions([*(each.kind for each in self.target.model.interventions), kind])
        if self._is_over(self.target):
            raise ValueError(f"This run ended at step {self.target.steps:,}. Rewind to intervene in it.")
        changed = self.target.fork(self.step)
        model, data = changed.model, {**details, "step": self.step, "kind": kind}
        (asked,) = read_interventions([data], model.description.interventions, model.initial_parameters)
        model.intervene(**asked.settled(model).as_data())
        limits.check_size(model)
        if isinstance(asked, NETWORK_CHANGES):
            _check_future(changed)
        self._branch_off(changed)

    def remove(self, branch: int, place: int) -> None:
        """Replay a branch as if one of its interventions had never been made."""
        branches, old = list(self.branches), self.branches[branch]
        kept = list(old.model.interventions)
        since = kept.pop(whole_number("The intervention", place, 0, len(kept) - 1)).step
        try:
            branches[branch] = self._revised(old, kept, since, old.steps)
            _check_future(branches[branch])
        except ValueError as error:
            raise ValueError(f"The rest of the run needs that one. {error.__cause__ or error}") from None
        self._show(branches, self.step, min(self.fork_step, since))

    def _set_live(self, values: dict[str, Any]) -> None:
        """One parameter changed again and again at one step is one intervention, or none if put back."""
        made = self.target.model.interventions
        kept = [each for each in made if each.step != self.step or set_by(each).keys() != values.keys()]
        if len(kept) == len(made):
            return self.intervene(SetParameters.kind, {"values": values})
        changed = self._revised(self.target, kept, self.step, self.step)
        if any(value != getattr(changed.model.parameters, name) for name, value in values.items()):
            changed.model.set(**values)
        return self._branch_off(changed)

    def _branch_off(self, changed: Timeline) -> None:
        if len(self.branches) == 2:
            self._show([self.branches[0], changed], self.step, min(self.fork_step, self.step))
        elif self.step < self.target.steps:
            self._show([self.target, changed], self.step, self.step)
        else:
            self._show([changed], self.step, 0)

    def _revised(
        self, branch: Timeline, interventions: list[Intervention], since: int, steps: int
    ) -> Timeline:
        """`branch` up to `steps`, with other interventions from step `since` on."""
        if since == 0:
            data = tuple(each.as_data() for each in interventions)
            return self._timeline(replace(Scenario.of(branch.model), steps=steps, interventions=data))
        revised = branch.fork(min(since - 1, steps))
        revised.model.interventions = interventions
        _reach([revised], steps)
        return revised

    def _restart(self, parameters: dict[str, Any]) -> None:
        model = self.target.model
        # A run that has not begun keeps its interventions, but for changes that are already in force.
        pending = tuple(
            each.as_data()
            for each in model.interventions
            if model.steps == 0 and (each.step > 0 or not set_by(each))
        )
        fresh = self._timeline(Scenario(self.name, model.seed, 0, parameters, pending))
        self._show([*self.branches[:-1], fresh], 0, 0)

    def _timeline(self, scenario: Scenario) -> Timeline:
        timeline = Timeline(self.shelf.build(scenario))
        _reach([timeline], scenario.steps)
        return timeline

    def _show(self, branches: list[Timeline], step: int, fork_step: int) -> None:
        _reach(branches, step)
        self.branches, self.fork_step = branches, fork_step
        self.step = min(step, max(branch.steps for branch in branches))
        self.revision += 1


def set_by(intervention: Intervention) -> dict[str, Any]:
    """The parameters that an intervention changes."""
    return intervention.values if isinstance(intervention, SetParameters) else {}


def compact(scenario: Scenario) -> str:
    return json.dumps(json.loads(scenario.to_json()), separators=(",", ":"))


def node_named(model: Model, name: str) -> Hashable:
    """A browser knows an agent only by its node as text."""
    for node in model.network.nodes:
        if str(node) == str(name):
            return node
    raise ValueError(f"Agent {name} is not here at step {model.steps:,}.")


def _reach(branches: list[Timeline], step: int) -> None:
    for branch in branches:
        stride = 1  # which stays short while the population grows, so that it cannot far outgrow the limit
        while step > branch.steps and branch.model.running:
            size = limits.check_size(branch.model)
            branch.run_for(min(stride, step - branch.steps))
            stride = 1 if branch.model.network.size > size else 4 * stride


def _check_future(branch: Timeline) -> None:
    """Refuse now what would stop the run later, such as sending home someone who is to get a tie."""
    later = [each for each in branch.model.interventions if each.step > branch.steps and each.people()]
    if later:
        trial = branch.fork(branch.steps)
        for each in later:
            try:
                _reach([trial], min(each.step, limits.last_step(branch.first_network.size)))
            except ValueError as error:
                what = f"“{each.label()}”" if each.label() else "the list of contacts"
                raise ValueError(
                    f"That would get in the way of {what} at step {each.step:,}. {error}"
                ) from error
