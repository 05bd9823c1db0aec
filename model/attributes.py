"""Lets a model's parameters and columns be read as its attributes, as in any Mesa model."""

from typing import Any


def parameter_attribute(name: str) -> property:
    """Assigning is refused, since it would otherwise be accepted and have no effect."""

    def write(model: Any, value: Any) -> None:
        if "_parameters" not in vars(model) or value != getattr(model.parameters, name):
            raise ValueError(f"Give {name} to the constructor, or call model.set({name}=...).")

    return property(lambda model: getattr(model.parameters, name), write)


def world_attribute(name: str) -> property:
    return property(
        lambda model: getattr(model.world, name), lambda model, value: setattr(model.world, name, value)
    )
