"""Rewrites the parts of the docs that come from the source: `uv run python docs/generate.py`.

Each lies between `<!-- generated: WHAT -->` and `<!-- end -->`. A test fails while any is out of date.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from itinerant.model import MODELS

DOCS = Path(__file__).parent
BLOCK = re.compile(r"(<!-- generated: (\w+) ([^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)
CITATION = re.compile(r"\beqs? (\d+(?:(?:-|, | and )\d+)*)")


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
                facts = (each.symbol, each.shown_default, allowed, each.equation, each.source, marks)
                rows.append((f"`{name}`", *facts, each.meaning))
    return table(("Name", "Symbol", "Default", "Range", "Eq", "Source", "Use", "Meaning"), rows)


def columns(model: str) -> str:
    about = MODELS[model].description
    kinds = (("model", about.columns), ("agent", about.agent_columns))
    rows = [(f"`{name}`", kind, meaning) for kind, meanings in kinds for name, meaning in meanings.items()]
    return table(("Column", "Table", "Meaning"), rows)


def equations(*patterns: str) -> str:
    """Every function whose docstring cites an equation, by the equation's number."""
    found = defaultdict(list)
    for path in (path for pattern in patterns for path in sorted(DOCS.parent.glob(pattern))):
        place = path.relative_to(DOCS.parent).as_posix()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef):
                cited = " ".join(CITATION.findall((ast.get_docstring(node) or "").replace("Eq ", "eq ")))
                spans = re.findall(r"(\d+)(?:-(\d+))?", cited)
                for number in {n for first, last in spans for n in range(int(first), int(last or first) + 1)}:
                    found[number].append(f"[`{node.name}`](../{place})")
    return table(("Eq", "Functions"), [(str(number), ", ".join(found[number])) for number in sorted(found)])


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
    }
    return BLOCK.sub(lambda match: match[1] + makers[match[2]](*match[3].split()) + match[4], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        if (new := refreshed(old := page.read_text(encoding="utf-8"))) != old:
            page.write_text(new, encoding="utf-8")
