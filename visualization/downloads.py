"""What can be taken away from a run, on the page and from `itinerant run`."""

import io
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from itinerant.files.export import csv_file
from itinerant.model import Model, portrait
from itinerant.model.records import agent_table, model_table
from itinerant.model.scenario import Scenario
from itinerant.visualization import frames, limits, replay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

drawing = threading.Lock()  # Matplotlib is not safe to use from two tabs' threads at once


@dataclass(frozen=True)
class Export:
    """The files of a finished run. `build(scenario, **options)` makes its model anew, at step 0."""

    model: Model
    build: Callable[..., Model]

    def again(self, run: Model, **options: Any) -> Model:
        return self.build(Scenario.of(run), **options)

    def scenario(self) -> bytes:
        return Scenario.of(self.model).to_json().encode()

    def summary(self, summary: dict[str, Any]) -> bytes:
        columns = {"diagnosed_columns": self.model.description.diagnosed_columns}
        return json.dumps(summary | columns, indent=1).encode()

    def script(self) -> bytes:
        return Scenario.of(self.model).to_python().encode()

    def model_table(self) -> bytes:
        return csv_file(model_table(self.model))

    def agent_table(self, without: tuple[str, ...] = ()) -> bytes:
        return csv_file(agent_table(self._recorded()).drop(columns=list(without)))

    def panel(self) -> bytes:
        """The model's own figure, in the manner of its paper."""
        model = self._recorded() if self.has_few_rows else self.model
        return _saved(model.figure, "png")

    def figure(self, kind: str) -> bytes:
        """The page's charts as "png", "pdf" or "svg"."""
        model = self._recorded() if self.has_few_rows else self.model
        return _saved(lambda: portrait.run_figure_of(model), kind)

    def replay(self) -> bytes:
        return replay.replay([self.model], self.again)

    def animation(self) -> bytes:
        from itinerant.analysis.figures.animation import Scene, animation, shown_steps

        replay.check_size(self.model, 0)
        model, scenes = self.again(self.model, record_agents=False), []
        first = model.network
        for step in shown_steps(self.model.steps):
            model.run_model(step)
            shown = frames.picture(model, first)
            places = (shown.get("people") or frames.people(first, first))["places"]
            scenes.append(
                Scene(model.network.nodes, places, shown["colours"], shown["pairs"], shown["weights"])
            )
        people = portrait.people_of(
            model.description.look, [], np.concatenate([each.values for each in scenes])
        )
        chart = next(iter(portrait.charts_of(model).items()), ("", {"": np.full(model.steps + 1, np.nan)}))
        with drawing:
            return animation(portrait.title_of(model), people, scenes, chart, model.marks())

    @property
    def rows(self) -> int:
        """Of the agents' table."""
        return self.model.network.size * (self.model.steps + 1)

    @property
    def has_few_rows(self) -> bool:
        return self.rows <= limits.MAX_EXPORTED_AGENT_STEPS

    def _recorded(self) -> Model:
        if self.model.record_agents:
            return self.model
        model = self.again(self.model, record_agents=True)
        model.run_for(self.model.steps)
        return model


BY_ENDING: dict[str, Callable[[Export], bytes]] = {
    ".html": Export.replay,
    ".gif": Export.animation,
    ".png": lambda export: export.figure("png"),
    ".pdf": lambda export: export.figure("pdf"),
    ".svg": lambda export: export.figure("svg"),
}


def _saved(draw: Callable[[], "Figure"], kind: str) -> bytes:
    import matplotlib

    file = io.BytesIO()
    with drawing, matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        draw().savefig(file, format=kind)
    return file.getvalue()
