"""`itinerant app`: serve the page."""

import json
import os
import socket
from importlib.util import find_spec

import click


@click.command("app", short_help="Watch the models in a browser.")
@click.argument("model", default="workshop")
@click.option("--agent-class", metavar="FILE.py:Class", help="Your own class of agent.")
@click.option("--world-class", metavar="FILE.py:Class", help="Your own class of world.")
@click.option("--host", default="localhost", show_default=True, help="0.0.0.0 serves your whole network.")
@click.option("--port", type=click.IntRange(1, 65535), default=8765, show_default=True)
@click.option("--open/--no-open", "opens", default=True, help="Whether to open a browser.")
@click.option("--reload", is_flag=True, help="Use an edit to a checkout's source as soon as it is saved.")
def command(model: str, host: str, port: int, opens: bool, reload: bool, **classes: str | None) -> None:
    """Serve the page, on MODEL: a name, FILE.py or FILE.py:Class. Ctrl-C stops it.

    Each tab has a run of its own, which is replayed whenever a file of yours is saved.
    """
    from itinerant.visualization.choice import VARIABLE, chosen

    if model.lower().endswith(".json"):
        raise ValueError("To see a scenario, start the page without it, and open it under Save.")
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise OSError(f"Cannot serve on {host}:{port} ({error}). Try another --port or --host.") from None
    os.environ[VARIABLE] = json.dumps({"model": model, "classes": classes, "folder": os.getcwd()})
    os.environ["ITINERANT_SOURCE_IS_FIXED"] = "" if reload else "yes"
    cls, options = chosen()  # now, so that a wrong name is one message here
    watches = reload or bool(options) or not cls.__module__.startswith("itinerant.")
    page = find_spec("itinerant.visualization.app")
    assert page and page.origin
    arguments = [page.origin, "--host", host, "--port", str(port), "--no-check-version"]
    arguments += ["--open" if opens else "--no-open", *([] if watches else ["--production"])]

    from solara.__main__ import run

    run.main(arguments, "itinerant app")
