"""Every feature at one size and at ten times that size, which should take about ten times as long.

python -m benchmarks.growth
"""

import copy
import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import mesa
import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.timing import COMMAND, interleaved, process, show
from itinerant.analysis import (
    alternation,
    basins,
    classifier,
    correlation,
    diagnosis,
    hysteresis,
    intervals,
    paper_test,
    ratchet,
    synchrony,
    transfer_entropy,
)
from itinerant.batch import fit, sweep, track
from itinerant.files import export
from itinerant.model import CultureModel, IsingModel, WorkshopModel, network_files, twins
from itinerant.model.contacts import contact_windows
from itinerant.model.scenario import Scenario
from itinerant.model.timeline import Timeline
from itinerant.model.user_code import find_model

MOST = 20  # sorting, trees and falling out of the processor's caches each cost a little over 10
WORKSHOP = partial(WorkshopModel, rng=77, mean_degree=7, trust_coupling=0.75, threads=1)
CULTURE = partial(CultureModel, rng=77, strong_bias_share=0.3, threads=1)
_names = count()

type Cases = Iterator[tuple[str, Callable[[], Any]]]


def after(model: Any, steps: int) -> Any:
    model.run_for(steps)
    return model


def from_gallery(cls: Any, size: int) -> None:
    after(cls(rng=77, n_agents=size, network="erdos_renyi", threads=1), 20)


def replaced(size: int) -> None:
    changes = [{"step": 5, "kind": "remove_agent", "node": node} for node in range(size // 10)]
    changes += [
        {"step": 9, "kind": "add_agent", "node": size + n, "ties": [size - 1 - n]} for n in range(size // 10)
    ]
    after(WORKSHOP(n_agents=size, interventions=changes), 20)


def on_contacts(path: Path, window: int) -> None:
    found = contact_windows(path, window=window)
    after(
        find_model("epidemic")(rng=77, network=found.network, interventions=found.interventions), found.steps
    )


def by_agents(scale: int, folder: Path) -> Cases:
    size = 1500 * scale
    for topology in ("erdos_renyi", "watts_strogatz", "barabasi_albert"):
        yield f"build, {topology}", partial(WORKSHOP, n_agents=size, network=topology)
    yield "build agents and grid", lambda: WORKSHOP(n_agents=size).grid
    yield "workshop, unrecorded", lambda: after(WORKSHOP(n_agents=size, record_agents=False), 50)
    yield "workshop, recorded", lambda: after(WORKSHOP(n_agents=size), 50)
    yield (
        "workshop, heterogeneous",
        lambda: after(WORKSHOP(n_agents=size, heterogeneity={"chat_cost": 0.2}), 50),
    )
    yield "culture, complete", lambda: after(CULTURE(n_agents=size), 30)
    yield "culture, sparse", lambda: after(CULTURE(n_agents=size, network="erdos_renyi"), 30)
    yield "culture, star", lambda: after(CULTURE(network=nx.star_graph(size)), 30)
    yield "ising", lambda: after(IsingModel(rng=77, n_agents=size, threads=1), 50)
    yield (
        "batch_run",
        lambda: mesa.batch_run(WorkshopModel, {"n_agents": size}, max_steps=50, display_progress=False),
    )
    for name in ("epidemic", "voter", "adaptive_voter", "shifting_ties", "facilitator"):
        yield f"gallery, {name}", partial(from_gallery, find_model(name), size)
    own = {"n_agents": size}
    yield (
        "gallery, batch_run",
        partial(mesa.batch_run, find_model("epidemic"), own, max_steps=50, display_progress=False),
    )
    yield "gallery, itinerant run", partial(process, *COMMAND, "run", "epidemic", "--set", f"n_agents={size}")
    yield "a tenth leave, and are replaced", partial(replaced, size)
    people = np.random.default_rng(0).integers(size, size=(2, 10 * size))
    contacts = pd.DataFrame({"time": np.arange(10 * size), "source": people[0], "target": people[1]})
    export.write_csv(contacts, listed := folder / f"contacts{scale}.csv")
    yield "contacts with times", partial(on_contacts, listed, size // 5)
    model = after(WORKSHOP(n_agents=size), 60)
    yield "agents' table", model.datacollector.get_agent_vars_dataframe
    table = model.datacollector.get_agent_vars_dataframe().reset_index()
    yield "CSV export", partial(export.csv_bytes, table)
    yield "deepcopy", partial(copy.deepcopy, model)
    yield "explain", partial(model.explain, 3)
    yield "figure", lambda: model.figure().savefig(io.BytesIO())
    yield "twin runs", partial(twins.nudged_twins, model, 20, 2)
    graph = model.network.graph()
    scenario = Scenario.of(WORKSHOP(network=graph))
    yield "scenario, there and back", lambda: Scenario.from_json(scenario.to_json())
    for suffix, write in (
        (".csv", partial(nx.write_edgelist, delimiter=",", data=False)),
        (".graphml", nx.write_graphml),
    ):
        write(graph, path := folder / f"ties{scale}{suffix}")
        yield f"read a network, {suffix}", partial(network_files.read_network, path)
    arguments = ("run", "workshop", "--steps", 60, "--set", f"n_agents={size}", "--out")
    yield "itinerant run --out", lambda: process(*COMMAND, *arguments, folder / f"run{next(_names)}")


def by_steps(scale: int, folder: Path) -> Cases:
    steps = 3000 * scale
    yield "run_for", lambda: after(WORKSHOP(n_agents=11), steps)
    yield (
        "step() in a loop",
        lambda: [model.step() for model in [WORKSHOP(n_agents=11)] for _ in range(steps)],
    )
    options = {"max_steps": steps // 10, "data_collection_period": 1, "display_progress": False}
    yield "batch_run, every row", lambda: mesa.batch_run(WorkshopModel, {}, **options)
    timeline = after(Timeline(WORKSHOP(n_agents=11, action_precision=2)), steps)
    yield "rewind", partial(timeline.at, steps // 2 - 1)
    model = timeline.model
    table = model.datacollector.get_model_vars_dataframe()[list(model.description.diagnosed_columns)]
    express, chat = (model.history.world(name) for name in ("expression_rate", "chat_rate"))
    actions, preferences = (model.history.agents(name) for name in ("action", "preferred_empowerment"))
    yield "the paper's test", partial(paper_test.paper_test, table)
    yield "classifier", partial(classifier.classify, table)
    yield "transfer entropy", partial(transfer_entropy.transfer_entropy, chat, express)
    yield "its p-value", partial(transfer_entropy.transfer_entropy_p_value, chat, express)
    yield "correlation", partial(correlation.lagged_correlation, chat, express)
    yield "synchrony of actions", partial(synchrony.action_synchrony, actions)
    yield "synchrony of states", partial(synchrony.state_synchrony, preferences)
    yield "ratchet", partial(ratchet.ratchet, preferences)
    yield "mood switches", partial(alternation.mood_switches, express)
    yield "basins", partial(basins.basins, express)
    yield "hysteresis", partial(hysteresis.hysteresis, express, chat)
    yield "intervals", partial(intervals.paired_interval, express, chat)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(steps, 3)), columns=list("abc"))
    export.write_csv(noise, path := folder / f"series{scale}.csv")
    yield "diagnose a file", partial(diagnosis.diagnose, path)
    yield "itinerant diagnose", partial(process, *COMMAND, "diagnose", path)


def by_recording(scale: int, folder: Path) -> Cases:
    actions = after(IsingModel(rng=77, n_agents=4), 100 * scale).history.agents("action")[1:]
    export.write_csv(
        pd.DataFrame(actions.astype(int), columns=list("abcd")), path := folder / f"group{scale}.csv"
    )
    yield "track", partial(track, WorkshopModel, path, rng=1, particles=128)
    yield "fit", partial(fit, IsingModel, [path], {"conformity": (-3, 3)}, rng=1, progress=False)
    yield "itinerant track", partial(process, *COMMAND, "track", "ising", path)


def by_scenarios(scale: int, folder: Path) -> Cases:
    (handed_in := folder / f"scenarios{scale}").mkdir()
    for seed in range(20 * scale):
        (handed_in / f"{seed}.json").write_text(Scenario("workshop", seed, 400, {}).to_json())
    yield "itinerant run FOLDER", partial(process, *COMMAND, "run", handed_in)


def by_runs(scale: int, folder: Path) -> Cases:
    """Both sizes are large enough to run side by side."""
    plan = {"model": "workshop", "seeds": 500 * scale, "diagnose": False, "vary": {"n_agents": [5, 13]}}
    yield "sweep, in memory", partial(sweep, plan, workers=1, progress=False)
    own = {"model": "epidemic", "seeds": 1000 * scale, "set": {"n_agents": 25}}
    yield "sweep, gallery", partial(sweep, own, workers=1, progress=False)
    yield "sweep, stored", lambda: sweep(plan, folder / f"sweep{next(_names)}", workers=1, progress=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for title, cases in (
            ("From 1,500 to 15,000 agents", by_agents),
            ("From 3,000 to 30,000 steps or rows", by_steps),
            ("From 100 to 1,000 steps of a recording", by_recording),
            ("From 20 to 200 scenarios", by_scenarios),
            ("From 1,000 to 10,000 runs", by_runs),
        ):
            print(f"{title}:")
            for (name, small), (_, large) in zip(
                cases(1, Path(folder)), cases(10, Path(folder)), strict=True
            ):
                short, long = interleaved(small, large, turns=3)
                show(
                    f"  {name}",
                    f"{1e3 * short:,.2f} → {1e3 * long:,.1f} ms",
                    long / short,
                    MOST,
                    at_most=True,
                )


if __name__ == "__main__":
    main()
