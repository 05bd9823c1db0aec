"""A file's bytes and text, within a limit of size."""

import gzip
import io
import re
import zlib
from os import PathLike
from pathlib import Path

from charset_normalizer import from_bytes

MAX_BYTES = 200_000_000
PARQUET, WORKBOOK, OLD_WORKBOOK, GZIP = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def read_bytes(path: str | PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(f"There is no file {file}.")
    if file.is_dir():
        raise IsADirectoryError(f"{file} is a folder, not a file.")
    check_size(file.stat().st_size, file.name)
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)  # a pipe has no size until it is read
    check_size(len(content), file.name)
    return content


def check_size(size: int, filename: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise ValueError(f"{filename} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB.")


def unpack(content: bytes, filename: str) -> bytes:
    """`content`, or what it holds if it is gzipped."""
    try:
        if content.startswith(GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{filename} is a damaged gzip file: {error}") from None
    check_size(len(content), filename)
    return content


def decode(content: bytes, filename: str) -> tuple[str, list[str]]:
    """The text, with every kind of line end as a newline, and a remark if it is not UTF-8."""
    if content.startswith(OLD_WORKBOOK):
        raise ValueError(f"{filename} is an old or password-protected workbook. Save it as .xlsx or CSV.")
    # With a sample of one character, it takes the first encoding that fits. With more it goes by looks,
    # and takes some valid UTF-8 for cp1252.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(content, steps=1, chunk_size=1, threshold=10, cp_isolation=encodings).best()
    if best is None:
        raise ValueError(f"{filename} is not text in UTF-8, UTF-16 or cp1252. Save it as UTF-8.")
    name = best.encoding.replace("utf_", "UTF-")
    return re.sub(r"\r\n?", "\n", str(best)), [f"read the text as {name}"] * (name != "UTF-8")
