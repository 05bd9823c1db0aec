"""Digests of code as it is in memory, where a patch shows and an edit that was never imported does not.

Comments, docstrings and layout do not count. Bytecode differs between versions of Python, so do these.
"""

import dis
import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache, partial, partialmethod
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib

from itinerant.model.engine.attributes import as_written
from itinerant.model.user_code import import_helper, is_own

SHIPPED = ("itinerant.agents", "itinerant.model", "itinerant.analysis", "mesa.agent", "mesa.model")
# Of these, only a function that the user has put there counts.
LIBRARIES = ("math", "random", "numpy", "numpy.random", "networkx")
SIMPLE = (type(None), bool, int, float, complex, str, bytes, range, type(...))


def digest(data: Any) -> str:
    return hashlib.sha256(data if isinstance(data, bytes) else ascii(data).encode()).hexdigest()[:16]


def shipped_modules() -> list[str]:
    """Those of ours and of libraries that a run may use, as far as this process has imported them."""
    names = [name for name in sys.modules.copy() if name.startswith(SHIPPED) or name in LIBRARIES]
    return sorted(name for name in names if ".figures" not in name)


def module_digests(names: Iterable[str]) -> dict[str, str]:
    """Of each module's functions, methods and constants. What it merely caches is left out."""
    return {
        name: digest(sorted((key, _shipped(value)) for key, value in _members(import_module(name))))
        for name in names
    }


def _members(module: ModuleType) -> Iterator[tuple[str, Any]]:
    for name, value in list(vars(module).items()):
        if module.__name__ in LIBRARIES:
            if isinstance(value, FunctionType) and is_own(value.__globals__):
                yield f"{module.__name__}.{name}", value
        elif isinstance(value, type) and value.__module__ == module.__name__:
            for key, member in as_written(value).items():
                if _functions(member) or (
                    not key.startswith("_") and (callable(member) or _is_plain(member))
                ):
                    yield f"{name}.{key}", member
        elif callable(value) or (name.isupper() and not name.startswith("_") and _is_plain(value)):
            yield name, value


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(map(_is_plain, value.items()))
    return isinstance(value, SIMPLE) or (isinstance(value, tuple | list) and all(map(_is_plain, value)))


def _shipped(value: Any) -> Any:
    if functions := _functions(value):
        return [(_code(each.__code__), list(filter(_is_plain, _captured(each)))) for each in functions]
    return value if _is_plain(value) else _name(value)


def _name(value: Any) -> str:
    return str(getattr(value, "__qualname__", type(value).__qualname__))


def _functions(value: Any) -> list[FunctionType]:
    """The Python functions behind a function, method, property or wrapper."""
    if isinstance(value, FunctionType):
        return [value, *_functions(value.__wrapped__)] if hasattr(value, "__wrapped__") else [value]
    if isinstance(value, SIMPLE):
        return []
    if isinstance(value, property):
        return [*_functions(value.fget), *_functions(value.fset)]
    if isinstance(value, classmethod | staticmethod | MethodType):
        return _functions(value.__func__)
    if isinstance(value, cached_property | partial | partialmethod):
        return _functions(value.func)
    if callable(value) and not isinstance(value, type):  # as `functools.cache` and numba make them
        return _functions(getattr(value, "__dict__", {}).get("__wrapped__"))
    return []


def _captured(function: FunctionType) -> Iterator[Any]:
    yield from (function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet filled
            yield cell.cell_contents


@lru_cache(maxsize=8192)
def _code(code: CodeType) -> str:
    """Constants are put in place of their numbers, which a docstring would shift."""
    constants = [_constant(each) for each in code.co_consts]
    steps = [
        (operation, constants[argument]) if operation in dis.hasconst else (operation, argument)
        for operation, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True)
        if operation
    ]
    return digest((steps, constants[256:], code.co_names, code.co_varnames[: code.co_argcount]))


def _constant(value: Any) -> Any:
    if isinstance(value, CodeType):
        return _code(value)
    return sorted(map(ascii, value)) if isinstance(value, frozenset) else ascii(value)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def is_own_class(cls: type) -> bool:
    module = sys.modules.get(cls.__module__)
    return module is None or is_own(vars(module))


class OwnCode:
    """All of the user's that `roots` lead to, and the user's patches to our code.

    `digests` has each class, function and value by its name, and `imports` the user's modules that a
    function imports as it runs.
    """

    def __init__(self, roots: Iterable[tuple[str, Any]]) -> None:
        self.imports: dict[str, ModuleType] = {}
        self._found: dict[str, set[str]] = defaultdict(set)
        self._seen: dict[tuple[str, int], Any] = {}
        self._open: set[int] = set()
        self._names: set[str] = set()  # that the user's functions use, as globals or attributes
        self._modules: set[ModuleType] = set()
        for name, value in roots:
            self._note(name, value)
        for module in shipped_modules():
            for name, value in _members(sys.modules[module]):
                for function in _functions(value):
                    if function.__globals__ is not vars(sys.modules[module]) and is_own(function.__globals__):
                        self._note(name, value)
        self._follow_modules()
        self.digests = {name: digest(sorted(found)) for name, found in self._found.items()}

    def _note(self, name: str, value: Any) -> None:
        if (name, id(value)) not in self._seen:
            self._seen[name, id(value)] = value
            outer, self._open = self._open, set()
            try:
                found = digest(self._value(value))
            except RecursionError:  # a long chain of objects, which repeated runs must vouch for
                found = "too deep"
            self._found[name].add(found)
            self._open = outer

    def _follow_modules(self) -> None:
        """A module counts for its constants, which `getattr` may reach, and for what is used by name."""
        count = -1
        while count < len(self._seen):
            count = len(self._seen)
            for module in list(self._modules):
                for name, value in list(vars(module).items()):
                    if not name.startswith("__") and (name in self._names or _is_plain(value)):
                        self._note(name, value)

    def _value(self, value: Any) -> Any:
        if isinstance(value, SIMPLE):
            return value
        if id(value) in self._open:
            return "itself"
        self._open.add(id(value))
        try:
            return self._compound(value)
        finally:
            self._open.discard(id(value))

    def _compound(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(self._value, value))
        if isinstance(value, Mapping):
            return list(map(self._value, value.items()))
        if isinstance(value, set | frozenset):
            return sorted(ascii(self._value(each)) for each in value)
        if isinstance(value, PurePath):
            return value.name  # a project may move, and what is read from the file is recorded apart
        if isinstance(value, ModuleType):
            self._modules |= {value} if is_own(vars(value)) else set()
            return value.__name__
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, Enum):
            return value.name, self._value(value.value)
        if functions := _functions(value):
            bound = [getattr(value, name, None) for name in ("args", "keywords", "__self__")]
            return list(map(self._function, functions)), self._value(bound)
        if is_own_class(type(value)) and hasattr(value, "__dict__"):
            return self._class(type(value)), self._value(vars(value))
        with suppress(Exception):  # a lock or an open file has no value to compare
            return joblib.hash(value)
        return _name(value)

    def _class(self, cls: type) -> Any:
        if is_own_class(cls):
            for name, member in as_written(cls).items():
                if not name.startswith(("__", "_abc_")) or name == "__annotations__" or _functions(member):
                    self._note(f"{cls.__name__}.{name}", member)
            self._note(f"the bases of {cls.__name__}", cls.__bases__)
        return cls.__name__

    def _function(self, function: FunctionType) -> Any:
        if is_own(namespace := function.__globals__):
            for code in _nested(function.__code__):
                self._names.update(code.co_names)
                for step in dis.get_instructions(code):
                    if step.opname == "LOAD_GLOBAL" and step.argval in namespace:
                        if not step.argval.startswith("__"):
                            self._note(step.argval, namespace[step.argval])
                    elif step.opname == "IMPORT_NAME":
                        self._import(step.argval)
            return _code(function.__code__), self._value(list(_captured(function)))
        # A library's wrapper may hold a function of the user's.
        held = [each for each in _captured(function) if isinstance(each, (*SIMPLE, FunctionType))]
        return function.__qualname__, self._value(held)

    def _import(self, name: str) -> None:
        with suppress(Exception):  # the run that gets there will report it
            spec = find_spec(name)
            if spec and is_own({"__name__": name, "__file__": spec.origin}):
                self.imports[name] = module = import_helper(name)
                self._modules.add(module)
