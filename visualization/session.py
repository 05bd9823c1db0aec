"""What one tab holds: a run, perhaps a fork, and the step on show. A refused change leaves it as it was."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from itinerant.agents.declarations import GENERATED_NETWORKS, unknown_name
from itinerant.files.networks import parse_network
from itinerant.model import Model, model_named
from itinerant.model.interventions import SetParameters
from itinerant.model.network_files import NAMED_NETWORKS
from itinerant.model.networks import Network
from itinerant.model.scenario import Scenario
from itinerant.model.settings import MAX_STEPS, read_seed, whole_number
from itinerant.model.timeline import Timeline
from itinerant.model.user_code import classes_in
from itinerant.visualization import limits

NETWORKS = (*GENERATED_NETWORKS, *NAMED_NETWORKS)


class Session:
    """Changes go to the fork if there is one, so that the original stays to compare with.

    `options` are further arguments for every model of class `cls`, such as `agent_class`.
    """

    def __init__(self, cls: type[Model], options: Mapping[str, Any] | None = None) -> None:
        self.own_class, self.options = cls, dict(options or {})
        self.branches: list[Timeline] = []
        self.step = self.fork_step = 0
        self.revision = 0  # counts the changes after which what a viewer holds is out of date

    @property
    def target(self) -> Timeline:
        return self.branches[-1]

    @property
    def name(self) -> str:
        return self.target.model.description.name

    @property
    def last_step(self) -> int:
        return min(limits.last_step(branch.model.network.size) for branch in self.branches)

    def build(self, scenario: Scenario, **options: Any) -> Model:
        """The scenario's model at step 0, with the viewer's own classes."""
        cls = model_named(scenario.model)
        size = limits.population(cls, cls.read_parameters(scenario.parameters))
        limits.check("steps with so many agents", scenario.steps, limits.last_step(size))
        limits.check("interventions", len(scenario.interventions), limits.MAX_INTERVENTIONS)
        options = {"record_agents": size <= limits.MAX_RECORDED_AGENTS, **options}
        if scenario.model == self.own_class.description.name:
            cls, options = self.own_class, options | self.options
            options["record_agents"] |= "agent_reporters" in options
        return cls(rng=scenario.seed, interventions=scenario.interventions, **scenario.parameters, **options)

    def open(self, *scenarios: Scenario, step: int = 0, fork_step: int = 0) -> None:
        """Show one scenario, or two side by side."""
        self._show([self._timeline(each) for each in scenarios], step, fork_step)

    def open_model(self, name: str) -> None:
        self.open(Scenario(name, model_named(name).description.look.seed, 0, {}))

    def open_file(self, content: bytes) -> int:
        """Open a scenario file at its last step, which is returned."""
        limits.check("bytes in a file", len(content), limits.MAX_UPLOAD_BYTES)
        # Checking an intervention can cost as much as listing the agents, so count those first.
        asked = 0.0
        with suppress(ValueError, LookupError, TypeError, RecursionError, OverflowError):
            asked = float(json.loads(content)["parameters"]["n_agents"])
        limits.check("agents", asked, limits.MAX_AGENTS)
        scenario = Scenario.from_json(content, classes_in(self.own_class, self.options.get("agent_class")))
        self.open(scenario, step=scenario.steps)
        return scenario.steps

    def seek(self, step: int) -> None:
        """Show `step`, taking whatever steps lie before it."""
        step = whole_number("The step", step, 0, MAX_STEPS)
        limits.check("steps with so many agents", step, self.last_step)
        _reach(self.branches, step)
        self.step = step

    def reset(self, seed: Any = None) -> None:
        """Start again with the parameters now in force, and with no fork or interventions."""
        seed = self.target.model.seed if seed is None else read_seed(seed)
        self.open(Scenario(self.name, seed, 0, dict(self.target.peek(self.step).parameters)))

    def fork(self) -> None:
        self._show([self.branches[0], self.branches[0].fork(self.step)], self.step, self.step)

    def keep(self, branch: int) -> None:
        self._show([self.branches[branch]], self.step, 0)

    def set(self, values: Mapping[str, Any]) -> None:
        """Change parameters: in mid-run if they can, and otherwise from the start."""
        model = self.target.peek(self.step)
        wanted = overlaid(model.parameters, values)
        checked = type(model).read_parameters(wanted)
        declared = checked.declared()
        if self.target.steps > 0 and all(declared[name].live for name in values):
            self.intervene(SetParameters.kind, {"values": {name: getattr(checked, name) for name in values}})
        else:
            self._restart(wanted)

    def use_preset(self, title: str) -> None:
        self._restart(preset(self.target.model, title))

    def use_network(self, content: bytes, filename: str) -> str:
        """Start again on the network in a file. Returns an account of what was read."""
        limits.check("bytes in a file", len(content), limits.MAX_UPLOAD_BYTES)
        network = Network.from_graph(parse_network(content, filename))
        self.set({"network": network})
        return network.note

    def intervene(self, kind: str, details: Mapping[str, Any]) -> None:
        """Intervene at the step on show. In the past that forks the run, so that its future is not lost."""
        limits.check("interventions", len(self.target.model.interventions) + 1, limits.MAX_INTERVENTIONS)
        changed = self.target.fork(self.step)
        changed.model.intervene(kind, **details)
        if len(self.branches) == 2:
            self._show([self.branches[0], changed], self.step, min(self.fork_step, self.step))
        elif self.step < self.target.steps:
            self._show([self.target, changed], self.step, self.step)
        else:
            self._show([changed], self.step, 0)

    def keepsake(self) -> dict[str, Any]:
        """Plain data from which `restore` brings all this back."""
        scenarios = [Scenario.of(branch.model).to_json() for branch in self.branches]
        return {"scenarios": scenarios, "step": self.step, "fork_step": self.fork_step}

    def restore(self, scenarios: Iterable[str], step: int, fork_step: int) -> None:
        self.open(*map(Scenario.from_json, scenarios), step=step, fork_step=fork_step)

    def _restart(self, parameters: dict[str, Any]) -> None:
        model = self.target.model
        # A run that has not begun keeps its interventions, but for changes that are already in force.
        pending = tuple(
            each.as_data()
            for each in model.interventions
            if model.steps == 0 and (each.step > 0 or not isinstance(each, SetParameters))
        )
        fresh = self._timeline(Scenario(self.name, model.seed, 0, parameters, pending))
        self._show([*self.branches[:-1], fresh], 0, 0)

    def _timeline(self, scenario: Scenario) -> Timeline:
        timeline = Timeline(self.build(scenario))
        timeline.run_for(scenario.steps)
        return timeline

    def _show(self, branches: list[Timeline], step: int, fork_step: int) -> None:
        _reach(branches, step)
        self.branches, self.step, self.fork_step = branches, step, fork_step
        self.revision += 1


def overlaid(parameters: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """`parameters` with a viewer's `values`, which may name a network but never a file on the server."""
    wanted = {**dict(parameters), **values}
    if "network" in values:
        network = values["network"]
        if not isinstance(network, Network) and network not in NETWORKS:
            raise unknown_name(network, NETWORKS, "network")
        if "network" not in dict(parameters):
            raise ValueError("This model has no network to choose.")
        if network not in GENERATED_NETWORKS:
            del wanted["n_agents"]  # the network sets it
    return wanted


def preset(model: Model, title: str) -> dict[str, Any]:
    presets = model.description.presets
    if title not in presets:
        raise unknown_name(title, presets, "preset")
    return dict(presets[title])


def _reach(branches: list[Timeline], step: int) -> None:
    for branch in branches:
        if step > branch.steps:
            branch.run_for(step - branch.steps)
