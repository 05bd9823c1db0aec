"""`itinerant new`: a model file to start from."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from itinerant.cli.folders import refuse_existing
from itinerant.gallery import FILES

MODEL_CLASS = re.compile(r"^class \w+(?=\(\w+Model\))", re.MULTILINE)


@click.command("new", short_help="Write a model to start from.")
@click.argument("name")
@click.option("--like", metavar="MODEL", help="Copy this model of the gallery, in place of the starter.")
def command(name: str, like: str | None) -> None:
    """Write NAME.py: a short, commented model that runs."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    title = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", path.stem))
    if not title.isidentifier():
        raise ValueError(f"A model's name must begin with a letter, and {path.stem!r} does not.")
    refuse_existing(path)
    if _is_a_library(path.stem):
        raise ValueError(f"{path.name} would hide the module {path.stem} from scripts. Try my_{path.stem}.")
    text = _example(like or "starter").replace("starter.py", re.sub(r"[^\w.-]", "_", path.name))
    # A name of its own, so that its scenarios are not taken for the gallery's
    if keyword.iskeyword(title) or title in compile(text, path.name, "exec").co_names:
        title = f"My{title}"
    path.write_text(MODEL_CLASS.sub(f"class {title}", text), "utf-8")
    click.echo(f"Wrote {path}. Watch it with: itinerant app {path}")


def _is_a_library(name: str) -> bool:
    found = find_spec(name) if name.isidentifier() else None
    return name in sys.stdlib_module_names or bool(found and "site-packages" in str(found.origin))


def _example(name: str) -> str:
    if name not in FILES:
        raise ValueError(
            f"The gallery has no {name!r}. It has {', '.join(sorted(FILES.keys() - {'starter'}))}."
        )
    return FILES[name].read_text("utf-8")
