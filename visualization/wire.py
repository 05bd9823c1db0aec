"""What goes to a browser: the page's own code, and replies as JSON with their arrays beside it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

STATIC = Path(__file__).resolve().parent / "static"
DRAWING = ("common", "network", "charts", "stage", "player")  # what the page and a saved replay share


def script(*names: str) -> str:
    """A widget is one ES module, so the files are joined in order and share their top-level names."""
    return "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in (*DRAWING, *names))


def style() -> str:
    return "\n".join((STATIC / f"{name}.css").read_text("utf-8") for name in ("page", "panels"))


def encode(reply: dict[str, Any]) -> tuple[str, list[bytes]]:
    """JSON in which each array is only a reference to one of the buffers that go with it."""
    buffers: list[bytes] = []

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        buffers.append(array.tobytes())
        return {"$buffer": len(buffers) - 1, "type": array.dtype.name}

    return json.dumps(reply, default=stand_in, allow_nan=False), buffers
