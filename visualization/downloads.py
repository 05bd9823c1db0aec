"""What can be taken away from a run, on the page and from `itinerant run`."""

import io
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from itinerant.files.export import csv_file
from itinerant.model import Model
from itinerant.model.records import agent_table, model_table
from itinerant.model.scenario import Scenario
from itinerant.visualization import frames, limits, replay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from itinerant.analysis.figures.run import People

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
        from itinerant.analysis.figures.run import run_figure

        model, people = self.model, None
        if model.record_agents or self.has_few_rows:
            look = model.description.look
            people = self._people(frames.shades(look, self._recorded().history.agents(look.colour)))
        return _saved(lambda: run_figure(self._title, self._charts, people, model.marks()), kind)

    def replay(self) -> bytes:
        return replay.replay([self.model], self.again)

    def animation(self) -> bytes:
        from itinerant.analysis.figures.animation import animation, shown_steps

        replay.check_size(self.model, 0)
        model, pictures = self.again(self.model, record_agents=False), []
        for step in shown_steps(self.model.steps):
            if step:
                model.run_for(step - model.steps)
            pictures.append(frames.picture(model))
        people = self._people(np.array([each["colours"] for each in pictures]))
        links = [(each["pairs"], each["weights"]) for each in pictures]
        chart = next(iter(self._charts.items()))
        with drawing:
            return animation(self._title, frames.places(model.network), people, links, chart, model.marks())

    @property
    def rows(self) -> int:
        """Of the agents' table."""
        return self.model.network.size * (self.model.steps + 1)

    @property
    def has_few_rows(self) -> bool:
        return self.rows <= limits.MAX_EXPORTED_AGENT_STEPS

    @property
    def _title(self) -> str:
        return f"{self.model.description.title}, seed {self.model.seed}"

    @property
    def _charts(self) -> dict[str, dict[str, np.ndarray]]:
        return {
            title: {label: self.model.history.world(name) for name, label in lines.items()}
            for title, lines in self.model.description.look.charts.items()
        }

    def _people(self, values: np.ndarray) -> "People":
        from itinerant.analysis.figures.run import People

        look = self.model.description.look
        title = f"Each agent's {look.colour.replace('_', ' ')}"
        return People(title, self.model.network.nodes, values, look.legend, look.graded)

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
