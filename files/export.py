"""Tables as CSV files that are safe to open in a spreadsheet."""

import codecs
import io
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv


def defused(value: Any) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    text = str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if isinstance(value, str) and is_formula else text


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The columns of `table`, without its index. Numbers keep every digit; a missing value is empty."""
    columns = []
    for _, values in table.items():
        if not pd.api.types.is_numeric_dtype(values):
            values = values.astype(object).map(defused, na_action="ignore")
        columns.append(pa.array(values, from_pandas=True))
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns, names=[defused(name) for name in table.columns]), buffer)
    return buffer.getvalue()


def csv_file(table: pd.DataFrame) -> bytes:
    """A whole file. With accents it starts with a byte order mark, without which Excel garbles them."""
    content = csv_bytes(table)
    return content if content.isascii() else codecs.BOM_UTF8 + content


def write_csv(table: pd.DataFrame, target: Path | BinaryIO) -> None:
    if isinstance(target, Path):
        target.write_bytes(csv_file(table))
    else:
        target.write(csv_file(table))
