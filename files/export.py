"""Tables as CSV files that are safe to open in a spreadsheet."""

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


def write_csv(table: pd.DataFrame, target: Path | BinaryIO) -> None:
    """Write the columns of `table`, without its index. Numbers keep every digit; a missing value is empty."""
    columns = []
    for _, values in table.items():
        if not pd.api.types.is_numeric_dtype(values):
            values = values.astype(object).map(defused, na_action="ignore")
        columns.append(pa.array(values, from_pandas=True))
    pyarrow.csv.write_csv(pa.table(columns, names=[defused(name) for name in table.columns]), target)


def csv_bytes(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    write_csv(table, buffer)
    return buffer.getvalue()
