"""All that a function can call or read, which tells when compiled code no longer matches the source."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter, call, itemgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_code_of = attrgetter("__code__")
# Compiled code also depends on how the engine lays out and translates it.
_ENGINE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_ENGINE_DIGEST = hashlib.sha256(_ENGINE).digest()


class Reach:
    """The methods of `classes` and the global names that `roots` lead to, as they are now.

    The digest comes from bytecode in memory. A file's text may already be newer than what was imported.
    """

    def __init__(self, roots: Sequence[FunctionType], classes: Sequence[type] = ()) -> None:
        self.names: set[str] = set()
        self._classes = [vars(cls) for cls in classes]
        self._functions: list[FunctionType] = []
        self._bindings: dict[int, tuple[Mapping[str, Any], set[str]]] = {}
        self._hash = hashlib.sha256(_ENGINE_DIGEST)
        for root in roots:
            for namespace in self._classes:
                if root in (found := namespace.get(root.__name__), getattr(found, "py_func", None)):
                    self._bind(namespace, root.__name__)
            self._follow(root)
        self.digest = self._hash.hexdigest()
        getters = [(itemgetter(*names), namespace) for namespace, names in self._bindings.values()]
        self._getters, self._namespaces = [pair[0] for pair in getters], [pair[1] for pair in getters]
        self._snapshot = self._look()
        del self._hash, self._bindings

    def intact(self) -> bool:
        """False once anything reached has been replaced, as a monkeypatch or a notebook's reload does."""
        try:
            return self._look() == self._snapshot
        except (KeyError, ValueError):  # a name was deleted, or an array replaced
            return False

    def _look(self) -> tuple[list[Any], list[CodeType]]:
        return list(map(call, self._getters, self._namespaces)), list(map(_code_of, self._functions))

    def _follow(self, function: FunctionType) -> None:
        if function in self._functions:
            return
        self._functions.append(function)
        self._hash.update(repr(function.__defaults__).encode())
        for code in _nested(function.__code__):
            constants = [item for item in code.co_consts if not isinstance(item, CodeType)]
            self._hash.update(code.co_code + repr((constants, code.co_names)).encode())
            self.names.update(code.co_names)
            modules = [function.__globals__.get(name) for name in code.co_names]
            namespaces: list[Mapping[str, Any]] = [
                function.__globals__,
                *(vars(m) for m in modules if _is_editable(m)),
            ]
            for name in code.co_names:
                for namespace in namespaces:
                    if name in namespace:
                        self._bind(namespace, name)
                for namespace in self._classes:
                    if isinstance(namespace.get(name), FunctionType):
                        self._bind(namespace, name)

    def _bind(self, namespace: Mapping[str, Any], name: str) -> None:
        value = namespace[name]
        self._bindings.setdefault(id(namespace), (namespace, set()))[1].add(name)
        inner = getattr(value, "py_func", value)  # the source of something that numba has wrapped
        if isinstance(inner, FunctionType):
            self._follow(inner)
        elif isinstance(value, ModuleType):
            self._hash.update(value.__name__.encode())
        elif callable(value):
            self._hash.update(repr((getattr(value, "__name__", ""), getattr(value, "_fields", ""))).encode())
        else:
            self._hash.update(value.tobytes() if hasattr(value, "tobytes") else repr(value).encode())


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_editable(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in (
        "math",
        "numpy",
        "numba",
    )
