"""The model and classes that `itinerant app` was given. Solara passes the page no arguments."""

import json
import os
from pathlib import Path
from typing import Any

from itinerant.model import Model
from itinerant.model.user_code import find_classes, find_model, loading_once
from itinerant.visualization.shelf import examples

VARIABLE = "ITINERANT_PAGE"


def chosen() -> tuple[type[Model], dict[str, Any]]:
    """The model's class and its further arguments, from the user's files as they are now."""
    given = json.loads(os.environ.get(VARIABLE, "{}"))
    folder = Path(given.get("folder", ""))
    examples()  # first, since loading a file forgets the modules that earlier ones imported
    with loading_once():
        options = {
            name: find_classes(place, f"--{name.replace('_', '-')}", folder)
            for name, place in given.get("classes", {}).items()
            if place
        }
        return find_model(given.get("model", "workshop"), folder), options
