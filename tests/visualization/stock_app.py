"""Each model in Mesa's stock SolaraViz, at /NAME, and the manual's own example at /."""

import os
import re
from pathlib import Path

import solara
from mesa.visualization import SolaraViz, SpaceRenderer, make_plot_component
from mesa.visualization.components import AgentPortrayalStyle

from itinerant.model import MODELS


def page_for(cls):
    look = cls.description.look
    settings = {"n_agents": int(os.environ["N_AGENTS"])} if "N_AGENTS" in os.environ else {}
    charts = list(look.charts.values())[: int(os.environ.get("N_CHARTS", 1))]

    def portray(agent):
        return AgentPortrayalStyle(color="tab:orange" if getattr(agent, look.colour) > 0.5 else "tab:blue")

    @solara.component
    def Page():
        model = solara.use_memo(lambda: cls(rng=1, **settings), [])
        renderer = solara.use_memo(
            lambda: SpaceRenderer(model, "matplotlib").setup_agents(portray).render(), []
        )
        plots = [make_plot_component(list(columns)) for columns in charts]
        SolaraViz(model, renderer, plots, model_params={"rng": 1, **settings}, play_interval=1)

    return Page


manual = (Path(__file__).parents[2] / "docs" / "page.md").read_text("utf-8")
(example,) = [block for block in re.findall(r"```python\n(.*?)```", manual, re.S) if "SolaraViz" in block]
documented = {}
exec(example, documented)
routes = [solara.Route("/", component=documented["Page"])]
routes += [solara.Route(name, component=page_for(cls)) for name, cls in MODELS.items()]
