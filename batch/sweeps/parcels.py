"""Sends the user's code whole, as it is in memory and with its text, to workers that may lack its files."""

import io
import linecache
import marshal
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from itinerant.batch.sweeps.fingerprints import is_own_class, module_digests, shipped_modules
from itinerant.model.user_code import own_modules, remember_source


class OtherCode(ValueError):
    """A worker would not run what the sweep's own process would."""


@dataclass(frozen=True)
class Parcel:
    """A sweep's classes and functions, pickled once, with what a worker must have to run them."""

    content: bytes
    sources: tuple[tuple[str, tuple[str, ...]], ...]  # each file's name and lines
    modules: tuple[tuple[str, str], ...]  # the name and file of each of the user's that defines a class
    shipped: tuple[tuple[str, str], ...]  # the name and digest of each of ours
    sweep: bytes  # new for each sweep, so that none inherits what another left in a warm worker


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.files: set[str] = set()
        self.classes: dict[type, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would drop the file's name, which leads to the text
            self.files.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, type) and is_own_class(value):
            self.classes[value] = list(vars(value))
        return super().reducer_override(value)


def pack(things: list[Any], imports: Mapping[str, ModuleType]) -> Parcel:
    """`imports` are the user's modules that their functions import as they run."""
    packer = _Packer(stream := io.BytesIO())
    try:
        with _by_value():
            packer.dump((things, imports))
            packer.dump(dict(packer.classes))
    except Exception as error:
        raise ValueError(f"Your classes or measure cannot be sent to other processes ({error}).") from error
    homes = {cls.__module__: sys.modules.get(cls.__module__) for cls in packer.classes}
    modules = {name: file for name, home in homes.items() if (file := getattr(home, "__file__", None))}
    sources = {file: tuple(linecache.getlines(file)) for file in {*packer.files, *modules.values()}}
    shipped = module_digests(shipped_modules())
    return Parcel(
        stream.getvalue(),
        tuple(sources.items()),
        tuple(modules.items()),
        tuple(shipped.items()),
        os.urandom(8),
    )


@lru_cache(maxsize=1)
def unpack(parcel: Parcel) -> list[Any]:
    """What was packed. Raises OtherCode unless our own code is the same here as where it came from."""
    for name, expected in parcel.shipped:
        try:
            is_same = module_digests([name])[name] == expected
        except ImportError:
            is_same = False
        if not is_same:
            raise OtherCode(f"A worker has other code than this process, in {name}.")
    for file, lines in parcel.sources:
        if lines:
            remember_source(file, list(lines))
    for name, file in parcel.modules:  # `inspect` finds a class's text through its module
        if name not in sys.modules:
            sys.modules[name] = ModuleType(name)
            sys.modules[name].__file__ = file
    unpickler = pickle.Unpickler(io.BytesIO(parcel.content))
    things, imports = unpickler.load()
    sys.modules.update(imports)
    # cloudpickle reuses a class that it has sent before, with any methods that have since been deleted.
    for cls, names in unpickler.load().items():
        for name in [name for name in vars(cls) if name not in names and not name.startswith("__")]:
            delattr(cls, name)
    return list(things)


@contextmanager
def _by_value() -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [each for name, each in own_modules().items() if name == each.__name__ and name not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def dumps(value: Any, things: list[Any]) -> bytes:
    """Pickle `value`, with mere numbers for the `things` that a parcel holds."""
    places = {id(thing): place for place, thing in enumerate(things) if thing is not None}

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, each: Any) -> int | None:
            return places.get(id(each))

    Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def loads(content: bytes, parcel: Parcel) -> Any:
    things = unpack(parcel)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Any:
            return things[place]

    return Unpickler(io.BytesIO(content)).load()
