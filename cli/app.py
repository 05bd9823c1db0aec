"""`itinerant app`: serve the page."""

import socket
from importlib.util import find_spec

import click


@click.command("app", short_help="Watch the models in a browser.")
@click.option("--host", default="localhost", show_default=True, help="0.0.0.0 serves your whole network.")
@click.option("--port", type=click.IntRange(1, 65535), default=8765, show_default=True)
@click.option("--open/--no-open", "opens", default=True, help="Whether to open a browser.")
@click.option("--reload", is_flag=True, help="Use an edit to a checkout's source as soon as it is saved.")
def command(host: str, port: int, opens: bool, reload: bool) -> None:
    """Serve the page, in which each tab has a model of its own. Ctrl-C stops it."""
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise OSError(f"Cannot serve on {host}:{port} ({error}). Try another --port or --host.") from None
    page = find_spec("itinerant.visualization.app")
    assert page and page.origin
    arguments = [page.origin, "--host", host, "--port", str(port), "--no-check-version"]
    arguments += ["--open" if opens else "--no-open", *([] if reload else ["--production"])]

    from solara.__main__ import run

    run.main(arguments, "itinerant app")
