"""A run as one HTML file, which plays and scrubs with no server and no Python."""

import base64
import gzip
import html
import json
from collections.abc import Callable, Sequence

from itinerant.model import Model
from itinerant.visualization import frames, limits, wire

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,"><style>{style}</style>
<body><script type="module">{script}
replay({packed});</script></body></html>
"""


def check_size(model: Model, steps: int) -> None:
    """Refuse a replay of `steps` steps that a browser could not hold."""
    drawn = model.network.size + min(max(len(model.links()[0]), 1), limits.MAX_DRAWN_LINKS)
    most = min(limits.MAX_REPLAYED_MARKS // drawn, limits.MAX_STEPS)
    if model.network.size > limits.MAX_AGENTS:
        raise ValueError(f"A replay or a GIF shows at most {limits.MAX_AGENTS:,} agents.")
    if steps > most:
        raise ValueError(f"A replay of so many agents and links holds at most {most:,} steps, not {steps:,}.")


def _first_size(run: Model) -> int:
    return getattr(run.initial_parameters, "n_agents", run.network.size)


def replay(runs: Sequence[Model], again: Callable[..., Model], fork_step: int = 0) -> bytes:
    """One run, or two side by side. `again(run)` builds a run anew, at step 0."""
    about, steps = runs[0].description, max(run.steps for run in runs)
    title = f"{about.title}, seed {runs[0].seed}"
    for run in runs:
        check_size(run, steps)
    models = [again(run, record_agents=_first_size(run) <= limits.MAX_RECORDED_AGENTS) for run in runs]
    pictures, firsts = [], [model.network for model in models]
    for now in range(steps + 1):
        for model in models if now else ():
            model.run_model(now)
        pictures.append(list(map(frames.picture, models, firsts)))
    text, buffers = wire.encode(
        {
            "title": title,
            "catalogue": {
                "sentence": about.sentence,
                "steps": max(steps, 1),
                "look": frames.appearance(about.look),
            },
            "setup": {
                "fork_step": fork_step,
                "last_step": steps,
                "branches": list(map(frames.branch, models, firsts)),
            },
            "histories": [frames.history(model, 0) for model in models],
            "pictures": pictures,
        }
    )
    parts = [text, list(map(len, buffers)), base64.b64encode(b"".join(buffers)).decode()]
    packed = json.dumps(base64.b64encode(gzip.compress(json.dumps(parts).encode(), 6, mtime=0)).decode())
    return PAGE.format(
        title=html.escape(title), style=wire.style(), script=wire.script("replay"), packed=packed
    ).encode()
