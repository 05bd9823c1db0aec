"""The live view as one widget, for the page and for notebooks.

The browser asks for each frame once it has painted the last, so there is no thread to stop and no backlog.
"""

from typing import Any, Self

import anywidget
import traitlets

from itinerant.model import Model, WorkshopModel
from itinerant.model.network_interventions import newcomer_classes
from itinerant.model.scenario import Scenario
from itinerant.model.settings import read_seed
from itinerant.model.timeline import Timeline
from itinerant.model.user_code import find_model
from itinerant.visualization import wire
from itinerant.visualization.commands import Commands
from itinerant.visualization.session import Session

FRAME = ("line", "history", "reading", "notices", "menus")
PANELS = ("lessons", "settings", "upload", "why", "intervene", "findings", "compare", "save")


class LiveView(anywidget.AnyWidget):
    """The whole page as a widget. End a notebook's cell with it, to show it.

    It takes a model's class and arguments, since Reset and the sliders build new models from them.

    Args:
        model: A model's class, its name, or "FILE.py".
        **arguments: What the model takes, such as `rng`, `agent_class`, `interventions` and any parameter.

    Examples:
        >>> view = LiveView(WorkshopModel, rng=1, n_agents=12)
        >>> view.run_for(50)
        >>> view.model.steps
        50
    """

    _esm = wire.script(*FRAME, *PANELS, "main")
    _css = wire.style()
    # As a whole page it keeps its run in the tab's storage, under this name, and follows links.
    stored_as = traitlets.Unicode("").tag(sync=True)

    def __init__(self, model: type[Model] | str = WorkshopModel, /, **arguments: Any) -> None:
        cls = find_model(model) if isinstance(model, str) else model
        if not (isinstance(cls, type) and issubclass(cls, Model)):
            raise ValueError("LiveView takes a model's class and arguments: LiveView(WorkshopModel, rng=1).")
        self._commands = Commands(Session(cls))
        self._last_replies: dict[str, tuple[dict[str, Any], list[bytes]]] = {}
        if arguments:
            self._open(arguments)
        super().__init__()
        self.on_msg(self._answer)

    def _open(self, arguments: dict[str, Any]) -> None:
        session = self._commands.session
        given = arguments.pop("interventions", ())
        session.shelf.newcomers = newcomer_classes(given)
        cls = session.shelf.own_class.with_classes(
            arguments.get("agent_class"), arguments.get("world_class"), given
        )
        about = cls.description
        seed = read_seed(arguments.pop("rng" if "rng" in arguments else "seed", about.look.seed))
        declared = about.parameters.declared()
        session.shelf.options = {
            name: arguments.pop(name) for name in list(arguments) if name not in declared
        }
        checked = cls.read_interventions(given, cls.read_parameters(arguments))
        session.open(Scenario(about.name, seed, 0, arguments, tuple(each.as_data() for each in checked)))

    @classmethod
    def filling_window(cls, model: type[Model] | str = WorkshopModel, /, **options: Any) -> Self:
        """The view as a whole page. `options`, such as `agent_class`, go to each model of this class."""
        view = cls(model)
        session = view._commands.session
        session.shelf.options, view.stored_as = (
            options,
            f"itinerant {session.shelf.own_class.description.name}",
        )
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
        """Move on from the step on show, as Play would.

        Args:
            steps: How many steps to take.
        """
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
        """A browser repeats a request until it hears the reply, so a repeat is only answered again."""
        if "do" not in request:
            return
        viewer, count = request["viewer"], request["count"]
        if viewer not in self._last_replies or self._last_replies[viewer][0]["count"] < count:
            reply = self._commands.answer(request, list(map(bytes, buffers)))
            try:
                text, arrays = wire.encode(reply)
            except ValueError:
                text, arrays = wire.encode({"error": "The model has produced a number that is not finite."})
            self._last_replies[viewer] = {"viewer": viewer, "count": count, "text": text}, arrays
        self.send(*self._last_replies[viewer])
