"""What the browser can ask for. Each request gets one reply: a result or a message, and the frame on show."""

import logging
from collections.abc import Hashable
from dataclasses import replace
from itertools import chain, count
from pathlib import PurePath
from typing import Any

from itinerant.agents.validation import unknown_name
from itinerant.model.description import Offer
from itinerant.model.scenario import Scenario
from itinerant.model.settings import whole_number
from itinerant.model.user_code import slip
from itinerant.visualization import findings, frames, lessons, limits, links, slips, typeset, uploads
from itinerant.visualization.comparison import Comparison, sides
from itinerant.visualization.downloads import BY_ENDING, Export
from itinerant.visualization.replay import replay
from itinerant.visualization.session import Session, node_named
from itinerant.visualization.why import why

logger = logging.getLogger(__name__)
OPENING = ("restore", "follow")  # these need no run to start from


class Commands:
    """A request's `do` names one of the methods that start with `do_`, and its `with` holds the arguments."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.comparison: Comparison | None = None

    def answer(self, request: dict[str, Any], files: list[bytes]) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        try:
            if request["do"] not in OPENING:
                self.start()
            reply["result"] = getattr(self, f"do_{request['do']}")(*files, **request.get("with", {}))
        except Exception as error:
            reply["error"] = _message(error)
        try:
            if self.session.branches:
                reply |= self._picture(request)
        except Exception as error:
            reply["error"] = _message(error)
        return reply

    def start(self) -> None:
        """Build the first model. That is left until now, so that the page can say that it is compiling."""
        if not self.session.branches:
            self.do_model(self.session.shelf.own_class.description.name)

    def _picture(self, request: dict[str, Any]) -> dict[str, Any]:
        session, held = self.session, request.get("rows", [])
        picture: dict[str, Any] = {"step": session.step}
        if request.get("model") != session.name:
            picture["catalogue"] = frames.catalogue(session)
            self.close()  # the page drops the panel of another model's comparison
        if request.get("revision") != session.revision:
            picture["setup"], held = frames.set_up(session), [0, 0]
        if request.get("asked"):
            try:
                picture["why"] = why(session, **request["asked"])
            except Exception as error:  # the run can still be shown
                picture["why"] = request["asked"] | {"step": session.step, "error": _message(error)}
        if request.get("chosen") is not None:
            picture["partners"] = frames.partners(session.shown(), request["chosen"])
        picture["frames"] = [
            frames.picture(session.shown(place), branch.first_network) | frames.history(branch.model, rows)
            for place, (branch, rows) in enumerate(zip(session.branches, held, strict=False))
        ]
        if session.target.steps:  # until then nothing has been compiled
            picture["interpreted"] = session.target.model.why_interpreted()
        return picture

    def close(self) -> None:
        self.do_stop_comparing()

    # Time

    def do_show(self) -> None:
        """Only the frame is wanted."""

    def do_advance(self, steps: int) -> str | None:
        """Returns a sentence if there are no more steps to take."""
        session = self.session
        session.seek(max(session.step + 1, min(session.step + steps, session.last_step)))
        return f"The model has ended its run, at step {session.step:,}." if session.has_ended else None

    def do_seek(self, step: int) -> None:
        self.session.seek(step)

    def do_reset(self, seed: str | None = None) -> None:
        self.session.reset(seed)

    def do_fork(self) -> None:
        self.session.fork()

    def do_keep(self, branch: int) -> None:
        self.session.keep(branch)

    # Whole runs

    def do_restore(self, **state: Any) -> None:
        self.session.restore(**state)

    def do_follow(self, address: str) -> int | None:
        return links.follow(self.session, address)

    def do_link(self, lesson: int | None = None) -> str:
        return links.link(self.session, lesson)

    def do_model(self, name: str) -> None:
        self.session.open(self.session.shelf.first_run(name))

    def do_scenario(self, content: bytes, filename: str) -> str:
        scenario = self.session.shelf.read(content)
        self.session.open(scenario, step=scenario.steps)
        own = [
            cls.__name__
            for cls in Scenario.of(self.session.target.model).classes
            if cls not in scenario.classes
        ]
        added = f" It runs with this page's {' and '.join(own)}, which it does not name." if own else ""
        return f"Opened {filename} at its last step, {scenario.steps:,}.{added}"

    def do_try(self, lesson: int, trial: int) -> int:
        """Load one of a lesson's things to try. Returns the step to play to."""
        scenarios = lessons.load()[lesson].scenarios(trial)
        self.session.open(*(replace(each, steps=0) for each in scenarios))
        return scenarios[0].steps

    # Changes

    def do_set(self, values: dict[str, Any]) -> None:
        self.session.set(values)

    def do_preset(self, title: str) -> None:
        self.session.use_preset(title)

    def do_preview(self, content: bytes, filename: str, **choices: Any) -> dict[str, Any]:
        return uploads.preview(content, filename, **choices)

    def do_network(self, content: bytes, filename: str, **choices: Any) -> str:
        network = uploads.network(content, filename, **choices)
        self.session.set({"network": network})
        return network.note

    def do_intervene(self, kind: str, details: dict[str, Any], agents: dict[str, Any] | None = None) -> None:
        """`agents` has the details that name an agent, or a list of them."""
        model = self.session.shown()
        offer = next((each for each in model.description.look.offers if each.kind == kind), None)
        nodes = {
            name: [node_named(model, each) for each in who]
            if isinstance(who, list)
            else node_named(model, who)
            for name, who in (agents or {}).items()
        }
        self.session.intervene(kind, _as_numbers(details, offer) | nodes)

    def do_admit(
        self, name: str, ties: list[str] | None, values: dict[str, Any], offer: int | None = None
    ) -> None:
        """Bring in a newcomer, perhaps as one of the look's offers. Without `ties` it is tied to everyone."""
        model = self.session.shown()
        offered = None if offer is None else model.description.look.offers[offer]
        known = list(model.network.nodes) if ties is None else [node_named(model, each) for each in ties]
        node = _newcomer(self.session, name.strip(), offered.newcomer if offered else "")
        self.session.intervene(
            "add_agent", {"node": node, "ties": known, "values": _as_numbers(values, offered)}
        )

    def do_remove(self, branch: int, place: int, revision: int) -> None:
        if revision == self.session.revision:  # or else the list that was clicked is out of date
            self.session.remove(branch, place)

    # Results

    def do_equation(self, citation: str, lesson: int | None = None) -> list[dict[str, Any]]:
        """A lesson cites its own model's paper, whichever model is on show."""
        session, model = self.session, self.session.target.model
        if lesson and (name := lessons.load()[lesson - 1].model) != session.name:
            model = session.shelf.build(session.shelf.first_run(name))
        return typeset.cited(model, citation)

    def do_analyse(self, branch: int) -> dict[str, Any]:
        return findings.findings(self.session.shown(branch))

    def do_classify(self, branch: int) -> dict[str, Any]:
        session = self.session
        return findings.sound_verdict(session.shown(branch), session.last_step)

    def do_compare(self, steps: int, title: str | None = None, values: dict[str, Any] | None = None) -> None:
        steps = whole_number("The number of steps", steps, 1, limits.MAX_STEPS)
        scenarios = sides(self.session, steps, title, values)
        self.do_stop_comparing()
        self.comparison = Comparison(scenarios, self.session)

    def do_progress(self) -> dict[str, Any] | None:
        return self.comparison.report() if self.comparison else None

    def do_stop_comparing(self) -> None:
        if self.comparison:
            self.comparison.stop()

    def do_download(self, name: str, branch: int) -> dict[str, Any]:
        session = self.session
        export = Export(session.branches[branch].model, session.shelf.build)
        stem = f"{session.name}-seed{export.model.seed}{'-fork' * (branch and name != 'replay.html')}"
        return {"name": f"{stem}-{name}", "content": self._file(export, name)}

    def _file(self, export: Export, name: str) -> bytes:
        session = self.session
        if name == "replay.html":
            return replay([each.model for each in session.branches], export.again, session.fork_step)
        if name == "agents.csv":
            limits.check("rows in the agents' table", export.rows, limits.MAX_EXPORTED_AGENT_STEPS)
            return export.agent_table(without=("AgentID",))  # Mesa's count from 1, where the page has `node`
        files = {
            "model.csv": Export.model_table,
            "panel.png": Export.panel,
            "scenario.json": Export.scenario,
            "run.py": Export.script,
        }
        if not (write := files.get(name) or BY_ENDING.get(PurePath(name).suffix)):
            raise unknown_name(name, files, "file")
        return write(export)


def _as_numbers(typed: dict[str, Any], offer: Offer | None) -> dict[str, Any]:
    fields = offer.fields if offer else {}
    numbers = {name: label for name, (label, first) in fields.items() if isinstance(first, float)}
    return {name: limits.number(numbers[name], v) if name in numbers else v for name, v in typed.items()}


def _newcomer(session: Session, typed: str, role: str) -> Hashable:
    """The name that was typed, or else the role or the number that comes next."""
    taken = set(map(str, session.shown().network.nodes))
    if typed in taken:
        raise ValueError(f"There is an agent {typed} already. Give the newcomer another name.")
    limits.check("letters in a name", len(typed), limits.MAX_NAME)
    if typed:
        return int(typed) if typed.isdecimal() and str(int(typed)) == typed else typed
    taken |= {str(getattr(each, "newcomer", "")) for each in session.target.model.interventions}
    numbers = count(session.target.first_network.size)
    names = chain([role], (f"{role} {number}" for number in count(2))) if role else numbers
    return next(name for name in names if str(name) not in taken)


def _message(error: Exception) -> str:
    if type(error) is ValueError:
        return slip(error) or str(error)
    logger.exception("A request failed")  # most often a slip in an edited equation or a subclass
    return slips.account(error)
