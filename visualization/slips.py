"""What to tell someone whose code has failed. It imports none of itinerant, which may be at fault."""

import linecache
import re
import sysconfig
import traceback
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
NOT_TO_BLAME = (
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")),
    PACKAGE / "visualization",
    PACKAGE / "model" / "engine",
)
QUOTED_PLACE = re.compile(r'File "([^"<]+)", line (\d+)')  # as the compiler's messages have it


def account(error: BaseException) -> str:
    """The cause in a line, and then the file, number and text of the line at fault."""
    said = str(traceback.TracebackException.from_exception(error, lookup_lines=False))  # with "Did you mean"
    lines = [line for line in said.splitlines() if line.strip() and not line.startswith("Failed in ")]
    cause = error.msg if isinstance(error, SyntaxError) else lines[0] if lines else ""
    text = f"{type(error).__name__}: {cause}"
    if "NoneType" in cause:
        text += "\nA value here is None. Has the function that gave it lost its `return`?"
    for name, number in _places(error):
        path = Path(name).resolve()  # an editable install runs links to the files
        if path.is_file() and not any(map(path.is_relative_to, NOT_TO_BLAME)):
            linecache.checkcache(str(path))
            return f"{text}\n{path}, line {number}:\n    {linecache.getline(str(path), number).strip()}"
    return text


def _places(error: BaseException) -> list[tuple[str, int]]:
    """Where the error may lie, the likeliest first."""
    if isinstance(error, SyntaxError) and error.filename:
        return [(error.filename, error.lineno or 1)]
    quoted = [(name, int(number)) for name, number in QUOTED_PLACE.findall(str(error))]
    frames = traceback.extract_tb(error.__traceback__)
    return quoted + [(frame.filename, frame.lineno or 1) for frame in reversed(frames)]
