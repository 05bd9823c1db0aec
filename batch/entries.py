"""What plans and target files share: how they are read, and how they name models, classes and networks."""

import io
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from itinerant.agents.declarations import GENERATED_NETWORKS
from itinerant.agents.validation import Allowed, Checked, brief
from itinerant.files.content import check_size, read_bytes
from itinerant.model import MODELS, Model
from itinerant.model.networks import Network
from itinerant.model.settings import MAX_STEPS
from itinerant.model.user_code import find

MAX_BYTES = 20_000_000
CLASSES = ("agent_class", "world_class")
OPTIONS = ("interventions", *CLASSES)

type Source = Mapping[str, Any] | str | os.PathLike[str]

# Python would take true for 1.
Whole = Annotated[int, BeforeValidator(lambda value: None if isinstance(value, bool) else value)]
Steps = Annotated[Whole, Field(ge=1, le=MAX_STEPS)]


class Study(Checked):
    """The entries that say what is run."""

    model: Annotated[Any, Allowed(f'one of {", ".join(MODELS)}, or "FILE.py:Class"')]
    agent_class: Any = None
    world_class: Any = None
    measure: Any = None
    steps: Steps | None = None
    set: dict[str, Any] = Field(default_factory=dict)


def read_source(source: Source) -> tuple[Any, Path]:
    """The entries of a TOML file or a dict, and the folder that their paths start from."""
    if not isinstance(source, str | os.PathLike):
        return source, Path()
    path = Path(source).expanduser()
    if path.is_file():
        check_size(path.stat().st_size, path.name, MAX_BYTES)
    try:
        return tomllib.loads(io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()), path.parent
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None


def read_measure(study: Study, given: Any, folder: Path) -> Any:
    """The function that the file names or the caller has `given`, if any."""
    if given is not None and study.measure is not None:
        raise ValueError("measure is given both as an entry and as an argument. Keep one.")
    measure = find(study.measure if given is None else given, "measure", folder)
    if measure is not None and not callable(measure):
        raise ValueError(f"measure must be a function of the finished model, not {brief(measure)}.")
    return measure


def network_from(folder: Path, given: Any) -> Any:
    """`given`, as a path from `folder` if it names a file."""
    if not isinstance(given, str | os.PathLike) or given in GENERATED_NETWORKS:
        return given
    path = folder / Path(given).expanduser()
    return str(path) if path.suffix or path.is_file() else given


def read_settings(model: type[Model], settings: Mapping[str, Any]) -> tuple[Any, list[Any]]:
    """The checked parameters and interventions among a model's arguments.

    Classes by node are checked against the network, and their keys are made its nodes.
    """
    model = model.with_classes(*map(settings.get, (*CLASSES, "interventions")))
    parameters = model.read_parameters({k: v for k, v in settings.items() if k not in OPTIONS})
    if isinstance(classes := settings.get("agent_class"), dict):
        _number_nodes(classes, parameters)
    given = settings.get("interventions", ())
    return parameters, model.read_interventions(given, parameters) if given else []


def _number_nodes(classes: dict[Any, type], parameters: Any) -> None:
    """TOML's keys are always text, though most networks' nodes are numbers."""
    network = getattr(parameters, "network", None)
    if isinstance(network, str):
        network = Network(range(parameters.n_agents), None)
    for node in list(classes):
        if isinstance(node, str) and node.isdecimal() and not (network and node in network.nodes):
            classes[int(node)] = classes.pop(node)
    if network:
        for node in classes:
            network.index(node)


@contextmanager
def blaming(entry: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise ValueError(f"In {entry}: {error}") from error


def as_list(entry: str, given: Any) -> Sequence[Any]:
    if isinstance(given, np.ndarray | pd.Series | pd.Index):
        given = given.tolist()
    if not isinstance(given, list | tuple | range):
        raise ValueError(f"{entry} must be a list, not {brief(given)}.")
    if not given:
        raise ValueError(f"{entry} is an empty list.")
    return given


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """`heterogeneity = {a = 1}` as `heterogeneity.a = 1`, so that each spread is set or varied by itself."""
    flat = dict(table)
    if isinstance(flat.get("heterogeneity"), Mapping):
        flat |= {f"heterogeneity.{name}": value for name, value in flat.pop("heterogeneity").items()}
    return flat


def nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `dotted`."""
    found = {name: value for name, value in settings.items() if not name.startswith("heterogeneity.")}
    if len(found) < len(settings):
        if "heterogeneity" in found:
            raise ValueError("heterogeneity is given both as a whole and by name.")
        found["heterogeneity"] = {n.partition(".")[2]: v for n, v in settings.items() if n not in found}
    return found
