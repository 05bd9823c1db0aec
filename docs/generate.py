"""Rewrites the parts of the docs that come from the source: `uv run python docs/generate.py`.

Each lies between `<!-- generated: WHAT -->` and `<!-- end -->`. A test fails while any is out of date.
"""

import html
import json
import re
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from itinerant.model import MODELS
from itinerant.model.equations import equations as equations_of
from itinerant.visualization.lessons import terms
from itinerant.visualization.typeset import picture

DOCS = Path(__file__).parent
BLOCK = re.compile(r"(<!-- generated: (\w+)([^>]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def parameters(model: str, *known: str) -> str:
    """Leaves out those that the models `known` declare alike."""
    shown = [item for other in known for item in MODELS[other].description.parameters.declared().items()]
    rows = []
    for declarations in MODELS[model].description.parameters.grouped().values():
        for name, each in declarations.items():
            if (name, each) not in shown:
                allowed = re.sub(r"^a (whole )?number from |^one of ", "", each.allowed)
                marks = "L" * each.live + "A" * each.personal
                facts = (
                    in_markdown(each.symbol),
                    each.shown_default,
                    allowed,
                    each.equation,
                    each.source,
                    marks,
                )
                rows.append((f"`{name}`", *facts, each.meaning))
    return table(("Name", "Symbol", "Default", "Range", "Eq", "Source", "Use", "Meaning"), rows)


def columns(model: str) -> str:
    about = MODELS[model].description
    kinds = (("model", about.columns), ("agent", about.agent_columns))
    rows = [(f"`{name}`", kind, meaning) for kind, meanings in kinds for name, meaning in meanings.items()]
    return table(("Column", "Table", "Meaning"), rows)


def equations(model: str) -> str:
    """Each function's sentence, formulas and symbols, under the numbers that its paper gives them."""
    parts = []
    for each in equations_of(MODELS[model](rng=0, interpreted=True)):
        numbers = ", ".join(map(str, each.numbers))
        file = each.function.__module__.removeprefix("itinerant.").replace(".", "/")
        parts += [
            f"**Eq{'s' * (len(each.numbers) > 1)} {numbers}.** {in_markdown(each.sentence)}",
            "\n".join(("```formula", *each.formulas, "```")),
            f"{in_markdown(each.symbols)} In `{file}.py`: `{each.function.__name__}`.".strip(),
        ]
    return "\n\n".join(parts) + "\n"


def in_markdown(text: str) -> str:
    """Symbols such as μ_U get their subscripts, and [Express] is no link. Code stays as it is."""
    text = re.sub(r"(`[^`]*`)|(?<=\w)_(\w+)", lambda match: match[1] or f"<sub>{match[2]}</sub>", text)
    text = re.sub(r"\^(\w+)", r"<sup>\1</sup>", text)
    return text.replace("[", "\\[").replace("]", "\\]")


def typeset(source: str, *_: object, **__: object) -> str:
    """A `formula` block for the site, drawn as the page draws it."""
    images = [f'<img src="{picture(line)}" alt="{html.escape(line)}">' for line in source.splitlines()]
    return f'<div class="formula">{"".join(images)}</div>'


def glossary() -> str:
    """The meanings that the page gives."""
    return table(("Term", "Meaning"), terms().items())


def names() -> str:
    """The entries of the reference, each with the shortest module that has it and its first sentence."""
    rows = []
    for path in re.findall(r"^::: (\S+)", (DOCS / "reference.md").read_text(encoding="utf-8"), re.MULTILINE):
        *parts, name = path.split(".")
        modules = (".".join(parts[:count]) for count in range(2, len(parts) + 1))
        module = next(
            each for each in modules if getattr(import_module(each), name, None) is resolve_name(path)
        )
        sentence = re.split(r"(?<=[.])\s+(?=[A-Z`])", (resolve_name(path).__doc__ or "").strip())[0]
        rows.append((f"`{name}`", f"`{module.removeprefix('itinerant.')}`", " ".join(sentence.split())))
    return table(("Name", "In `itinerant.`", "What it is"), rows)


def calibration(name: str) -> str:
    """The targets of a saved result in examples/calibration, with a column for the fit if there was one."""
    saved = json.loads((DOCS.parent / "examples" / "calibration" / name).read_text(encoding="utf-8"))
    stages = {"before": "Defaults"} | ({"after": "Fit"} if saved["values"] != saved["start"] else {})
    rows = []
    for target in saved["targets"]:
        wanted = " to ".join(dict.fromkeys(f"{target[end]:g}" for end in ("wanted_low", "wanted_high")))
        found = [f"{round(target[stage], 3):.3g}" for stage in stages]
        met = "yes" if target["met"] else "**no**"
        rows.append((f"`{target['target']}`", wanted, f"{target['tolerance']:g}", *found, met))
    first, last = saved["fresh_seeds"]
    fitted = ", ".join(f"`{name}` = {value:g}" for name, value in saved["values"].items())
    return (
        f"The fit has {fitted}.\n\n" * ("after" in stages)
        + f"On {last - first + 1} fresh seeds:\n\n"
        + table(("Target", "Wanted", "Tolerance", *stages.values(), "Met"), rows)
    )


def refreshed(text: str) -> str:
    makers = {
        "parameters": parameters,
        "columns": columns,
        "equations": equations,
        "calibration": calibration,
        "glossary": glossary,
        "names": names,
    }
    return BLOCK.sub(lambda match: f"{match[1]}\n{makers[match[2]](*match[3].split())}\n{match[4]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        if (new := refreshed(old := page.read_text(encoding="utf-8"))) != old:
            page.write_text(new, encoding="utf-8")
