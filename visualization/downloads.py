"""What can be taken away from a run: the same files that `itinerant run --out` writes, and a script."""

import io
import threading
from collections.abc import Callable

from itinerant.files.export import csv_bytes
from itinerant.model import Model
from itinerant.model.scenario import Scenario
from itinerant.visualization import limits
from itinerant.visualization.session import Session

_drawing = threading.Lock()  # Matplotlib is not safe to use from two tabs' threads at once


def model_table(session: Session, model: Model) -> bytes:
    return csv_bytes(model.datacollector.get_model_vars_dataframe().reset_index(names="Step"))


def agent_table(session: Session, model: Model) -> bytes:
    limits.check("rows in the agents' table", _agent_steps(model), limits.MAX_EXPORTED_AGENT_STEPS)
    return csv_bytes(_recorded(session, model).datacollector.get_agent_vars_dataframe().reset_index())


def figure(session: Session, model: Model) -> bytes:
    if _agent_steps(model) <= limits.MAX_EXPORTED_AGENT_STEPS:
        model = _recorded(session, model)
    picture = io.BytesIO()
    with _drawing:
        model.figure().savefig(picture, format="png")
    return picture.getvalue()


def scenario(session: Session, model: Model) -> bytes:
    return Scenario.of(model).to_json().encode()


def script(session: Session, model: Model) -> bytes:
    return Scenario.of(model).to_python().encode()


FILES: dict[str, Callable[[Session, Model], bytes]] = {
    "model.csv": model_table,
    "agents.csv": agent_table,
    "figure.png": figure,
    "scenario.json": scenario,
    "run.py": script,
}


def _agent_steps(model: Model) -> int:
    return model.network.size * model.history.rows


def _recorded(session: Session, model: Model) -> Model:
    if model.record_agents:
        return model
    replay = session.build(Scenario.of(model), record_agents=True)
    replay.run_for(model.steps)
    return replay
