"""Numbers as spreadsheets show them: with either decimal mark, thousands separators, and % or a currency."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from itinerant.files.messages import Unclear, quote

SIGNS = r"\s?[%$€£]\s?"
GROUPED = r"[-+]?[1-9]\d{0,2}((?:[ '’%s]\d{3})+|(?:,\d\d)+,\d{3})(?!\d)"


def to_float(cell: str, decimal: str) -> float:
    """NaN if `cell` is no number with this decimal mark."""
    other = "," if decimal == "." else "."
    text = re.sub(SIGNS, "", unicodedata.normalize("NFKC", cell)).replace("−", "-")
    if grouped := re.match(GROUPED % other, text):
        text = re.sub(r"[^-\d]", "", grouped[0]) + text[grouped.end() :]
    try:
        return np.nan if other in text or "_" in text else float(text.replace(",", "."))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower(), np.nan)


def is_value(cell: str) -> bool:
    return not (np.isnan(to_float(cell, ".")) and np.isnan(to_float(cell, ",")))


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark by which more cells are numbers; "?" if both give numbers that differ; None if they agree."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    point, comma = ([to_float(cell, mark) for cell in marked[:: len(marked) // 2000 + 1]] for mark in ".,")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    return "." if lead > 0 else "," if lead < 0 else None if np.isnan(point).all() else "?"


def read_numbers(
    columns: Mapping[str, Any], chosen: Sequence[str], separator: str, decimal: str | None, source: str
) -> dict[str, np.ndarray]:
    """Each column as numbers, with NaN where there is none. 1.008 is read as the rest of the file shows."""
    marks = {name: decimal or decimal_mark(c) for name, c in columns.items() if not isinstance(c, np.ndarray)}
    shown = set(marks.values()) - {None, "?"}
    for name in (name for name in marks if marks[name] == "?"):
        cell = next(cell for cell in columns[name] if "." in cell or "," in cell)
        usual = "," if separator == ";" else "."
        # With three decimals throughout, no cell would be a bare 999.
        plain = usual in cell and not any(re.fullmatch(r"-?[1-9]\d\d", cell) for cell in columns[name])
        if len(shown) != 1 and not plain and (name in chosen or not chosen):
            question = f"In {source}, column {quote(name)}, does {quote(cell)} have a decimal mark or a "
            raise Unclear(f"{question}thousands separator? Say which the decimal mark is.", decimal=",|.")
        marks[name] = next(iter(shown)) if len(shown) == 1 else usual
    return {name: to_floats(column, marks.get(name) or ".") for name, column in columns.items()}


def to_floats(column: Any, decimal: str) -> np.ndarray:
    try:
        if decimal == "." or isinstance(column, np.ndarray):
            return np.array(column, dtype=float)
    except ValueError:
        pass
    numbers = {cell: to_float(cell, decimal) for cell in set(column)}
    # 0.5 among percentages may be a half, or half of one per cent.
    percent = Counter("%" in cell for cell in column).most_common(1)[0][0]
    return np.array([numbers[c] if ("%" in c) == percent or not numbers[c] else np.nan for c in column])
