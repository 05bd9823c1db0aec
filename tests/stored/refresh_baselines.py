"""Rewrites the stored runs, after a change that was meant: `python -m tests.stored.refresh_baselines`.

The scenario of each format version is written once, since users' files will not change either.
"""

import json
from pathlib import Path

import networkx as nx

from itinerant.model import MODELS, WorkshopModel
from itinerant.model.scenario import FORMAT_VERSION, Scenario

FOLDER = Path(__file__).parent


def snapshot(model):
    """Every tenth row of the model's table, the agents' last, and the summary short of the clustering."""
    agents = model.datacollector.get_agent_vars_dataframe().loc[model.steps].select_dtypes("number")
    steps = model.datacollector.get_model_vars_dataframe()[::10]
    return {
        "steps": steps.to_dict("list"),
        "agents": agents.to_dict("list"),
        "summary": model.summary(diagnose=False),
    }


def baseline(name):
    model = MODELS[name](rng=2027)
    model.run_for(model.description.steps)
    return snapshot(model)


def replayed(path):
    scenario = Scenario.from_json(path.read_bytes())
    model = scenario.build()
    model.run_for(scenario.steps)
    return snapshot(model)


def main():
    if not (sample := FOLDER / f"scenario-{FORMAT_VERSION}.json").exists():
        network = nx.Graph([("Ada", "Zoë"), ("Zoë", (1, 2)), ((1, 2), 7), (7, "Ada")])
        model = WorkshopModel(rng=11, network=network, gating="single", heterogeneity={"chat_cost": 0.2})
        model.intervene("pulse_trust", value=0.9, step=50)
        model.intervene("set", values={"trust_coupling": 0.8}, step=70)
        model.run_for(100)
        sample.write_text(Scenario.of(model).to_json())
    runs = {name: baseline(name) for name in MODELS}
    runs |= {path.name: replayed(path) for path in sorted(FOLDER.glob("scenario-*.json"))}
    lines = [f"{json.dumps(name)}: {json.dumps(run)}" for name, run in runs.items()]
    (FOLDER / "baselines.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
