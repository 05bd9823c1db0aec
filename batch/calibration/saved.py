"""Reading a saved calibration. A fit holds only beside the defaults that it was made with."""

import json
from os import PathLike
from typing import Any

from itinerant.batch.entries import CLASSES
from itinerant.files.content import read_bytes
from itinerant.model import MODELS, Model

FORMAT_VERSION = 2

type Values = dict[str, Any]

# Version 1 did not list the defaults. These are the ones that have changed since.
DEFAULTS_OF_VERSION_1 = {
    "workshop": {
        "initial_trust": 0.9,
        "trust_decay": 0.7,
        "trust_baseline": 0.09,
        "chat_trust_gain": 0.08,
        "initial_empowerment": 0.5,
        "empowerment_decay": 0.45,
        "self_expression_gain": 0.25,
        "vicarious_gain": 0.02,
        "cooperative_gain": 0.5,
        "empowerment_noise": 0.015,
        "rest_recovery": 0.032,
        "chat_cost": 0.006,
        "express_cost": 0.12,
        "cooperative_discount": 0.86,
        "stamina_hill_threshold": 0.45,
        "rest_variance": 0.022,
        "chat_variance": 0.006,
        "express_variance": 0.004,
        "preferred_trust": 2.2,
        "preferred_empowerment": 0.25,
        "preferred_stamina": 1.0,
        "trust_weight": 1.3,
        "empowerment_weight": 8.0,
        "stamina_weight": 38.0,
        "action_precision": 5.0,
    }
}


def defaults_of(model: type[Model]) -> Values:
    return {name: each.default for name, each in model.description.parameters.declared().items()}


def read_calibration(*paths: str | PathLike[str]) -> dict[str, Values]:
    """Saved calibrations' parameters, under their models' names. A later file's values win.

    They include any default that has changed since the fit.

    Args:
        *paths: Files that `itinerant calibrate --out` wrote.
    """
    files = [_read(path) for path in paths]
    found: dict[str, Values] = {}
    for model, defaults, _ in files:
        now = defaults_of(MODELS[model]) if model in MODELS else {}
        found.setdefault(model, {}).update({k: v for k, v in defaults.items() if v != now.get(k)})
    for model, _, given in files:
        found[model] |= given
        if any(":" in json.dumps(found[model].get(name)) for name in CLASSES):
            raise ValueError("A saved calibration gives a class's name alone, and never code to run.")
    return found


def _read(path: str | PathLike[str]) -> tuple[str, Values, Values]:
    """The model, its defaults at the time, and the values that were set or fitted."""
    content = read_bytes(path)
    try:
        saved = json.loads(content)
        version, model = saved["format_version"], str(saved["model"])
        if version in range(1, FORMAT_VERSION + 1):
            defaults = DEFAULTS_OF_VERSION_1.get(model, {}) if version == 1 else saved["defaults"]
            return model, {**defaults}, {**saved["set"], **saved["values"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(f"{path} is not a file that `itinerant calibrate --out` wrote.") from None
    raise ValueError(f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}.")
