"""What the browser can ask for. Each request gets one reply: a result or a message, and the frame on show."""

import logging
from dataclasses import replace
from typing import Any

from itinerant.model.scenario import Scenario
from itinerant.model.settings import whole_number
from itinerant.visualization import downloads, findings, frames, lessons, limits
from itinerant.visualization.comparison import Comparison
from itinerant.visualization.session import Session, overlaid, preset

logger = logging.getLogger(__name__)


class Commands:
    """A request's `do` names one of the methods that start with `do_`, and its `with` holds the arguments."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.comparison: Comparison | None = None
        self.keepsake: dict[str, Any] = {}
        self._undo: dict[str, Any] | None = None

    def answer(self, request: dict[str, Any], files: list[bytes]) -> dict[str, Any]:
        session, reply = self.session, {}
        try:
            self.start()
            revision, command = session.revision, getattr(self, f"do_{request['do']}")
            before = self.keepsake | {"step": session.step}
            before["heads"] = [branch.steps for branch in session.branches]
            reply["result"] = command(*files, **request.get("with", {}))
            if session.revision != revision:
                self._undo = before
        except Exception as error:
            reply["error"] = _message(error)
        try:
            reply |= self._picture(request) if session.branches else {}
        except Exception as error:
            reply["error"] = _message(error)
        return reply

    def start(self) -> None:
        """Build the first model. That is left until now, so that the page can say that it is compiling."""
        if not self.session.branches and self.keepsake:
            self.session.restore(**self.keepsake)
        elif not self.session.branches:
            self.session.open_model(self.session.own_class.description.name)

    def _picture(self, request: dict[str, Any]) -> dict[str, Any]:
        session, picture = self.session, dict[str, Any]()
        held = request.get("rows", [])
        if request.get("model") != session.name:
            picture["catalogue"] = frames.catalogue(session.target.model)
        if request.get("revision") != session.revision:
            picture["setup"], held = frames.set_up(session), [0, 0]
            self.keepsake.update(session.keepsake())
        self.keepsake["step"] = session.step
        picture["frames"] = [
            frames.frame(branch, session.step, rows, request.get("asked"))
            for branch, rows in zip(session.branches, held, strict=False)
        ]
        return picture | {"step": session.step}

    def close(self) -> None:
        self.do_stop_comparing()

    # Time

    def do_show(self) -> None:
        """Only the frame is wanted."""

    def do_advance(self, steps: int) -> None:
        session = self.session
        session.seek(max(session.step + 1, min(session.step + steps, session.last_step)))

    def do_seek(self, step: int) -> None:
        self.session.seek(step)

    def do_reset(self, seed: str | None = None) -> None:
        self.session.reset(seed)

    def do_fork(self) -> None:
        self.session.fork()

    def do_keep(self, branch: int) -> None:
        self.session.keep(branch)

    def do_undo(self) -> None:
        if self._undo is None:
            raise ValueError("There is nothing to undo.")
        before = dict(self._undo)
        heads = before.pop("heads")
        self.session.restore(**before)
        for branch, head in zip(self.session.branches, heads, strict=True):
            branch.run_for(max(head - branch.steps, 0))

    # Settings

    def do_model(self, name: str) -> None:
        self.session.open_model(name)
        self.do_stop_comparing()

    def do_set(self, values: dict[str, Any]) -> None:
        self.session.set(values)

    def do_preset(self, title: str) -> None:
        self.session.use_preset(title)

    def do_network(self, content: bytes, filename: str) -> str:
        return self.session.use_network(content, filename)

    def do_scenario(self, content: bytes, filename: str) -> str:
        return f"Opened {filename} at its last step, {self.session.open_file(content):,}."

    def do_intervene(self, kind: str, details: dict[str, Any], agent: int | None = None) -> None:
        if agent is not None:
            details["node"] = self.session.target.model.network.nodes[agent]
        self.session.intervene(kind, details)

    def do_try(self, lesson: int, trial: int) -> int:
        """Load one of a lesson's things to try. Returns the step to play to."""
        scenarios = lessons.load()[lesson].scenarios(trial)
        self.session.open(*(replace(each, steps=0) for each in scenarios))
        return scenarios[0].steps

    # Results

    def do_analyse(self) -> list[dict[str, Any]]:
        return [findings.findings(branch.peek(self.session.step)) for branch in self.session.branches]

    def do_classify(self, branch: int) -> dict[str, Any]:
        return findings.sound_verdict(self.session.branches[branch].peek(self.session.step))

    def do_compare(self, steps: int, title: str | None = None, values: dict[str, Any] | None = None) -> None:
        """Compare the present settings with a preset, or with other `values`, or else the two branches."""
        session, model = self.session, self.session.target.model
        steps = whole_number("The number of steps", steps, 1, limits.MAX_STEPS)
        present = Scenario.of(model)
        if title is not None:
            sides = {"Present settings": present, title: Scenario(session.name, 0, 0, preset(model, title))}
        elif values is not None:
            other = replace(
                present,
                parameters=overlaid(model.initial_parameters, values),
                interventions=_without(present.interventions, values),
            )
            sides = {"Present settings": present, ", ".join(f"{n} = {v}" for n, v in values.items()): other}
        else:
            sides = {"Original": Scenario.of(session.branches[0].model), "Fork": present}
        sides = {label: replace(scenario, steps=steps) for label, scenario in sides.items()}
        for scenario in sides.values():
            size = session.build(scenario, record_agents=False).network.size
            limits.check("agents × steps in each compared run", size * steps, limits.MAX_COMPARED_AGENT_STEPS)
        self.do_stop_comparing()
        self.comparison = Comparison(sides, session.build)

    def do_progress(self) -> dict[str, Any] | None:
        return self.comparison.report() if self.comparison else None

    def do_stop_comparing(self) -> None:
        if self.comparison:
            self.comparison.stop()

    def do_download(self, name: str, branch: int) -> dict[str, Any]:
        session, model = self.session, self.session.branches[branch].model
        stem = f"{session.name}-seed{model.seed}{'-fork' * branch}"
        return {"name": f"{stem}-{name}", "content": downloads.FILES[name](session, model)}


def _without(interventions: tuple[dict[str, Any], ...], names: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """`interventions`, less their changes to the named parameters, which would undo a comparison."""
    return tuple(
        each | {"values": {n: v for n, v in each["values"].items() if n not in names}}
        if "values" in each
        else each
        for each in interventions
    )


def _message(error: Exception) -> str:
    if isinstance(error, ValueError):
        return str(error)
    logger.exception("A request failed")  # most often a slip in an edited equation or a subclass
    return f"{type(error).__name__}: {error}"
