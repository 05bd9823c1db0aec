"""The live view as one widget, for the page and for notebooks.

The browser asks for each frame once it has painted the last, so there is no thread to stop and no backlog.
"""

import json
from pathlib import Path
from typing import Any, Self

import anywidget
import numpy as np
import traitlets

from itinerant.model import Model, WorkshopModel, model_named
from itinerant.model.scenario import Scenario
from itinerant.model.settings import read_seed
from itinerant.model.timeline import Timeline
from itinerant.visualization.commands import Commands
from itinerant.visualization.session import Session

STATIC = Path(__file__).resolve().parent / "static"
# A widget is one ES module, so these are joined in order and share their top-level names.
SCRIPTS = ("common", "network", "charts", "settings", "why", "findings", "panels", "player", "main")


class LiveView(anywidget.AnyWidget):
    """Shows a model live: `LiveView(WorkshopModel, rng=1, agent_class={0: Facilitator}, n_agents=12)`.

    It takes the model's class and arguments, since Reset and the sliders build new models from them.
    """

    _esm = "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    _css = (STATIC / "page.css").read_text("utf-8")
    fills_window = traitlets.Bool(False).tag(sync=True)

    def __init__(self, model: type[Model] | str = WorkshopModel, /, **arguments: Any) -> None:
        cls = model_named(model) if isinstance(model, str) else model
        if not (isinstance(cls, type) and issubclass(cls, Model)):
            raise ValueError("LiveView takes a model's class and arguments: LiveView(WorkshopModel, rng=1).")
        self._commands = Commands(Session(cls))
        if arguments:
            seed = read_seed(
                arguments.pop("rng" if "rng" in arguments else "seed", cls.description.look.seed)
            )
            given = arguments.pop("interventions", ())
            session = self._commands.session
            declared = cls.description.parameters.declared()
            session.options = {name: arguments.pop(name) for name in list(arguments) if name not in declared}
            checked = cls.read_interventions(given, cls.read_parameters(arguments))
            session.open(
                Scenario(cls.description.name, seed, 0, arguments, tuple(i.as_data() for i in checked))
            )
        super().__init__()
        self.on_msg(self._answer)

    @classmethod
    def filling_window(cls, keepsake: dict[str, Any]) -> Self:
        """The view as a whole page. It opens the run in `keepsake`, if any, and keeps that up to date."""
        view = cls()
        view.fills_window, view._commands.keepsake = True, keepsake
        return view

    @property
    def timelines(self) -> list[Timeline]:
        """The run on show and, if there is one, its fork."""
        self._commands.start()
        return list(self._commands.session.branches)

    @property
    def model(self) -> Model:
        """The model of the run on show (the fork, if there is one), at the last step taken."""
        return self.timelines[-1].model

    def run_for(self, steps: int) -> None:
        """Move on from the step on show, as Play would."""
        self._commands.start()
        session = self._commands.session
        session.seek(session.step + steps)
        session.revision += 1  # the model may have been changed from Python meanwhile
        self.send({"refresh": True})

    def close(self) -> None:
        if hasattr(self, "_commands"):  # also called for a view whose arguments were refused
            self._commands.close()
        super().close()

    def _answer(self, widget: Any, request: dict[str, Any], buffers: list[Any]) -> None:
        if "do" not in request:
            return
        reply = self._commands.answer(request, list(map(bytes, buffers)))
        try:
            text, arrays = encode(reply)
        except ValueError:
            text, arrays = encode({"error": "The model has produced a number that is not finite."})
        self.send({"id": request.get("id"), "text": text}, arrays)


def encode(reply: dict[str, Any]) -> tuple[str, list[bytes]]:
    """JSON in which each array is only a reference to one of the buffers that go with it."""
    buffers: list[bytes] = []

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        buffers.append(array.tobytes())
        return {"$buffer": len(buffers) - 1, "type": array.dtype.name}

    return json.dumps(reply, default=stand_in, allow_nan=False), buffers
