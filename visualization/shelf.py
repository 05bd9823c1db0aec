"""The gallery's models, as a viewer is offered them."""

from functools import cache

from itinerant.model import Model
from itinerant.model.user_code import find_model, gallery


@cache
def examples() -> dict[str, type[Model]]:
    """Loaded once, so that every tab and every scenario means the same classes."""
    return {name: find_model(name) for name in gallery()}


def examples_beside(name: str, classes: list[type]) -> dict[str, type[Model]]:
    """Those that cannot be mistaken for the viewer's own model and classes, which scenarios only name."""
    taken = {cls.__name__ for cls in classes}
    return {each: cls for each, cls in examples().items() if each != name and cls.__name__ not in taken}
