"""`itinerant new`: a model file to start from."""

import re
from importlib.resources import files
from pathlib import Path

import click


@click.command("new", short_help="Write a model to start from.")
@click.argument("name")
@click.option("--like", metavar="MODEL", help="Copy this model of the gallery, in place of the starter.")
def command(name: str, like: str | None) -> None:
    """Write NAME.py: a short, commented model that runs."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    title = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", path.stem))
    if not title.isidentifier():
        raise ValueError(f"A model's name must begin with a letter, and {path.stem!r} does not.")
    if path.exists():
        raise ValueError(f"{path} exists, and would be overwritten. Choose another name.")
    texts = {
        Path(each.name).stem: each
        for each in files("itinerant.gallery").iterdir()
        if each.name.endswith(".py")
    }
    if (like or "starter") not in texts:
        raise ValueError(
            f"The gallery has no {like!r}. It has {', '.join(sorted(texts.keys() - {'starter'}))}."
        )
    text = texts[like or "starter"].read_text("utf-8")
    title += "Model" * (title in ("Person", "None", "True", "False", "NetworkAgent", "NetworkModel"))
    shown = re.sub(r"[^\w.-]", "_", path.name)
    path.write_text(text if like else text.replace("starter.py", shown).replace("Starter", title), "utf-8")
    click.echo(f"Wrote {path}. Watch it with: itinerant app {path}")
