"""What a finished run comes to, beyond its summary."""

from typing import Any

import numpy as np

from itinerant.model.base import Model

Outcomes = dict[str, Any]


def series(model: Model, name: str) -> np.ndarray:
    """A model column without row 0, which no measure includes."""
    return model.history.world(name)[1:]
