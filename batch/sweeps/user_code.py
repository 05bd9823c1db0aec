"""A user's own agent classes: found by name, and sent whole to workers that may not have their files."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from itinerant.agents.declarations import unknown_name

LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
FROM_FILE = "_plan_"


def find_classes(given: Any, folder: Path) -> Any:
    """`given`, with classes in place of names like "shy.py:Shy" or "package.module:Shy"."""
    if isinstance(given, Mapping):
        return {node: find_classes(each, folder) for node, each in given.items()}
    if not isinstance(given, str):
        return given
    place, _, name = given.rpartition(":")
    if not place:
        raise ValueError(f'agent_class must name a file and a class, as in "shy.py:Shy", not {given!r}.')
    path = folder / (place if place.endswith(".py") else place.replace(".", "/") + ".py")
    try:
        module = _import_file(path) if place.endswith(".py") or path.is_file() else import_module(place)
    except Exception as error:
        raise ValueError(
            f"agent_class: {place} cannot be imported. {type(error).__name__}: {error}"
        ) from error
    classes = [each for each, value in vars(module).items() if isinstance(value, type)]
    if name not in classes:
        raise unknown_name(name, classes, f"class in {place},")
    return getattr(module, name)


def _import_file(path: Path) -> ModuleType:
    """Run the file once for each version of its text, under a name that hides no other module."""
    source = decode_source(path.read_bytes())
    name = FROM_FILE + hashlib.sha256(f"{path.resolve()}{source}".encode()).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path.resolve())
        sys.path.append(beside := str(path.resolve().parent))
        try:
            exec(compile(source, module.__file__, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            sys.path.remove(beside)
    return sys.modules[name]


def is_from_file(cls: type) -> bool:
    """Whether the plan named this class's file, whose text then says all that there is to say about it."""
    return cls.__module__.startswith(FROM_FILE)


def own_modules(things: Iterable[Any]) -> list[ModuleType]:
    """The user's modules that define these classes or functions, and those of theirs that they import."""
    found: list[ModuleType] = []
    waiting = list(things)
    while waiting:
        thing = waiting.pop()
        name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
        module = sys.modules.get(str(name))
        file = getattr(module, "__file__", None) or ""
        is_library = (
            file.startswith(LIBRARIES) or "site-packages" in file or str(name).startswith("itinerant")
        )
        if module and module not in found and file.endswith(".py") and not is_library:
            found.append(module)
            if name != "__main__":  # a script's other imports have no bearing on its classes
                waiting += [
                    each for each in vars(module).values() if callable(each) or isinstance(each, ModuleType)
                ]
    return found


def packed(job: Any, modules: Iterable[ModuleType]) -> bytes:
    """`job`, pickled with the code that it uses from `modules`."""
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in modules if module.__name__ not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(job)
    except Exception as error:
        raise ValueError(
            f"Your agent class or measure cannot be sent to other processes ({error})."
        ) from error
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
