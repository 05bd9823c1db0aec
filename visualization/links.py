"""A run in the part of an address that follows `#`.

The page writes `run=PACKED&step=120`, where PACKED is a line of JSON for each scenario, deflated and in
base64. By hand one can write `model=culture&seed=3&n_rogues=2&step=50`. Either may add `lesson=4`.
"""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from itinerant.model.scenario import Scenario
from itinerant.model.settings import MAX_STEPS, read_seed, whole_number
from itinerant.visualization import lessons, limits
from itinerant.visualization.session import Session, compact
from itinerant.visualization.settings import overlaid


def link(session: Session, lesson: int | None) -> str:
    """It lists every parameter, so that it outlasts a change of defaults. Lessons count from 1."""
    text = "\n".join(compact(Scenario.of(branch.model)) for branch in session.branches)
    entries = {"step": session.step, "fork": session.fork_step, "lesson": lesson}
    packed = urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")
    return urlencode({name: value for name, value in entries.items() if value} | {"run": packed})


def follow(session: Session, address: str) -> int | None:
    """Open what `address` describes. Returns the number of its lesson, if it has one."""
    entries: dict[str, Any] = dict(parse_qsl(address, keep_blank_values=True))
    step, fork = (_number(name, entries.pop(name, "0"), 0, MAX_STEPS) for name in ("step", "fork"))
    lesson = None
    if "lesson" in entries:
        lesson = _number("lesson", entries.pop("lesson"), 1, len(lessons.load()))
    if "run" in entries:
        scenarios = [session.shelf.read(line) for line in _unpacked(entries.pop("run")).splitlines()[:3]]
        if entries:
            raise ValueError(f"A link with run= has its settings inside, and cannot also set {min(entries)}.")
    else:
        usual = lessons.load()[lesson - 1].model if lesson else session.shelf.own_class.description.name
        scenarios = [_written(session, entries.pop("model", usual), entries)]
    session.open(*scenarios, step=step, fork_step=fork)
    return lesson


def _written(session: Session, model: str, entries: dict[str, Any]) -> Scenario:
    first = session.shelf.first_run(model)
    seed = read_seed(entries.pop("seed", first.seed))
    declared = session.shelf.class_for(model).description.parameters.declared()
    network = {"network": declared["network"].default} if "network" in declared else {}
    return replace(first, seed=seed, parameters=overlaid(network, entries))


def _number(name: str, text: str, low: int, high: int) -> int:
    return whole_number(f"The link's {name}", int(text) if text.isdecimal() else text, low, high)


def _unpacked(packed: str) -> bytes:
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(urlsafe_b64decode(packed + "=="), 2 * limits.MAX_UPLOAD_BYTES)
    except (ValueError, zlib.error):
        text = b""
    if not inflater.eof:
        raise ValueError("This link is cut short or garbled. Copy the whole of it.")
    return text
