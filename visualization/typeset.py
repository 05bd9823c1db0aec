"""Plain-text formulas as SVG pictures, drawn by Matplotlib, so that a browser needs no script or font."""

import base64
import io
import re
from functools import lru_cache
from typing import Any

from itinerant.model import Model
from itinerant.model.equations import Equation, equations, source_of
from itinerant.visualization.downloads import drawing

GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"  # brackets, nested up to three deep
OPERAND = rf"(?:[\w^]*{GROUP}|[\w^]+)"
FRACTION = re.compile(rf"({OPERAND}) / ({OPERAND})")
WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
SCRIPT = re.compile(r"([_^])((?:[^\W_]|,(?=\w))+)")
SIGNS = {"½": r"\frac{1}{2}", "−": "-", "Σ": r"\sum", "⁺": "^+", "⁻": "^-", "·": r"\cdot", "←": r"\leftarrow"}
SIGNS |= {"∈": r"\in", "∼": r"\sim", "∝": r"\propto"}


def tex(formula: str) -> str:
    """`a / b` is a fraction, `_` and `^` take the letters that follow, and a word stands upright."""
    text = formula.replace("{", r"\{").replace("}", r"\}")
    text = re.sub(r"^\+", r"\\;\\;\\;+\\;", text)  # a line that goes on from the last
    text = FRACTION.sub(lambda match: rf"\dfrac{{{_bare(match[1])}}}{{{_bare(match[2])}}}", text)
    text = WORD.sub(r"\\mathrm{\g<0>}", SCRIPT.sub(r"\1{\2}", text))
    text = re.sub(r"(?<=[\w})½]) (?=[\w\\(\[])", r"\\;", text)  # a product
    text = text.replace("(", r"\left(").replace(")", r"\right)") if "dfrac" in text else text
    text = text.replace("}: ", r"{:}}\;\;")
    text = re.sub(r"√(\w)", r"\\sqrt{\1}", text)
    return "".join(f"{SIGNS[letter]} " if letter in SIGNS else letter for letter in text)


def _bare(operand: str) -> str:
    return operand[1:-1] if operand.startswith("(") else operand


@lru_cache(maxsize=256)
def picture(formula: str) -> str | None:
    """The formula as an address that holds its picture, or None if it is beyond this notation."""
    from matplotlib.figure import Figure

    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0, f"${tex(formula)}$", fontsize=15, math_fontfamily="stix", color="#1c2733")
    try:
        with drawing:
            figure.savefig(file, format="svg", bbox_inches="tight", pad_inches=0.03, transparent=True)
    except ValueError:
        return None
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()


def cited(model: Model, citation: str) -> list[dict[str, Any]]:
    """What the page shows of the equations in a citation such as "21-25"."""
    return [_shown(each, model) for each in equations(model, citation)]


def _shown(equation: Equation, model: Model) -> dict[str, Any]:
    words = set(re.findall(r"(?:[\w^⁺⁻]|,(?=\w))+", " ".join(equation.formulas)))
    words |= {part for word in words for part in (word.removesuffix("^2"), word.rpartition("^")[2])}
    declared = model.initial_parameters.declared()
    return {
        "numbers": equation.numbers,
        "sentence": equation.sentence,
        "formulas": [{"text": text, "picture": picture(text)} for text in equation.formulas],
        "symbols": equation.symbols,
        "parameters": [
            {"name": name, "symbol": each.symbol, "meaning": each.meaning}
            for name, each in declared.items()
            if each.symbol in words and each.equation and f"{each.symbol} is" not in equation.symbols
        ],
        "sources": [
            {"place": f"{each.__module__}.{each.__qualname__}", "text": source_of(each)}
            for each in (*equation.overrides, equation.function)
        ],
    }
