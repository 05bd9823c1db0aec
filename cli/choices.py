"""What a command's MODEL and its options for classes come to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from itinerant.model.scenario import Scenario


def choose_scenario(
    name: str, model_class: str | None, agent_classes: Sequence[str], world_class: str | None
) -> "Scenario":
    """A scenario file with the classes that it names, or a model's defaults. Other classes are put to use."""
    from itinerant.files.content import read_bytes
    from itinerant.model import MODELS
    from itinerant.model.scenario import Scenario
    from itinerant.model.settings import read_seed
    from itinerant.model.user_code import classes_in, find_classes, find_model, loading_once, names_a_file

    is_code = names_a_file(name) or (name.rpartition(":")[2].isidentifier() and not Path(name).is_file())
    is_file = name not in MODELS and not is_code and (Path(name).exists() or Path(name).suffix)
    if model_class and not is_file:
        raise ValueError("--model-class is for a scenario file. Otherwise, give your model as MODEL.")
    with loading_once():
        agents = [find_classes(each, "--agent-class") for each in agent_classes]
        world = find_classes(world_class, "--world-class")
        model = find_model(model_class or name) if model_class or not is_file else None
    if model and not is_file:
        scenario = Scenario(model.description.name, read_seed(None), model.description.steps, {})
    else:
        scenario = Scenario.from_json(read_bytes(name), classes_in(model, world, *agents))
    own = [] if model is None or (model in MODELS.values() and not is_file) else [model]
    for entry, given in {"model_class": own, "agent_class": agents, "world_class": classes_in(world)}.items():
        if spare := [cls for cls in given if cls not in scenario.classes]:
            if getattr(scenario, entry) or len(given) > 1:
                raise ValueError(
                    f"--{entry.replace('_', '-')} {spare[-1].__name__} has no place in this run. "
                    "Give one class, or just those that the scenario names."
                )
            scenario = replace(scenario, **{entry: spare[0]})  # type: ignore[arg-type]
    return scenario


def names_a_folder(name: str) -> bool:
    """A model's name is the model, even beside a folder of that name; ./NAME is then the folder."""
    from itinerant.model import MODELS
    from itinerant.model.user_code import gallery

    return bool(name) and Path(name).is_dir() and name not in MODELS and name not in gallery()


def offered_classes(models: Sequence[str], agents: Sequence[str], worlds: Sequence[str]) -> list[type]:
    """The classes that the scenarios in a folder may name."""
    from itinerant.model.user_code import classes_in, find_classes, find_model, loading_once

    with loading_once():
        classes = classes_in(
            *map(find_model, models),
            *(find_classes(each, "--agent-class") for each in agents),
            *(find_classes(each, "--world-class") for each in worlds),
        )
    if len({cls.__name__ for cls in classes}) < len(classes):
        raise ValueError("Two of these classes have the same name, so a scenario cannot tell them apart.")
    return classes


def read_settings(settings: tuple[str, ...]) -> dict[str, Any]:
    """Values stay text, which the declarations convert. `heterogeneity.NAME=VALUE` fills a table."""
    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {setting!r}.")
        table, dot, entry = name.partition(".")
        if dot and isinstance(values.setdefault(table, {}), dict):
            values[table][entry] = value
        else:
            values[name] = value
    return values
