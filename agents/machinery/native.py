"""Functions that numba compiles, with a machine's arithmetic: no errors, and words that wrap."""

import math
import pickle
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import wraps
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.extending import intrinsic, overload, register_jitable

from itinerant.agents.machinery import cache

OPTIONS = {"forceinline": True, "error_model": "numpy"}
MACHINE: dict[type, Any] = {float: np.float64, int: np.int64}
IS_COMPILING = not numba.config.DISABLE_JIT


def native[Function: Callable[..., Any]](function: Function, nogil: bool = False) -> Function:
    compiled: Any = numba.njit(nogil=nogil, **OPTIONS)(function) if IS_COMPILING else _uncompiled(function)
    compiled._cache, compiled.native_source = _Cache(function), function
    return compiled


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Let a native function call `function`."""
    return register_jitable(**OPTIONS)(function)


def multiply_add(a: float, b: float, c: float) -> float:
    """a times b plus c, rounded once."""
    if not math.isfinite(rough := a * b + c):
        return rough
    return np.float64(Fraction(a) * Fraction(b) + Fraction(c) or rough)


@intrinsic
def _fused(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    return numba.float64(*[numba.float64] * 3), lambda context, builder, signature, args: builder.fma(*args)


overload(multiply_add, jit_options=OPTIONS, strict=False)(lambda a, b, c: lambda a, b, c: _fused(a, b, c))


def _uncompiled(function: Callable[..., Any]) -> Any:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            result = function(*(MACHINE.get(type(each), lambda same: same)(each) for each in arguments))
        return result.item() if isinstance(result, np.generic) else result

    return call


class _Cache(NullCache):
    """numba's own misses an edit to a callee in another file, and fails on a damaged or unwritable folder."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def _key(self, signature: Any) -> str:
        return cache.key(numba.__version__, str(signature), list(_reached(self.function, [])))

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := cache.load(self._key(signature))) is None:
            return None
        rtsys.initialize(context)  # loading needs none of the compiler, which is slow to import
        return CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        cache.save(self._key(signature), dumps(result._reduce()))


def _reached(thing: Any, seen: list[Any], names: dict[str, Any] | None = None) -> Iterator[Any]:
    """The bytecode and constants that a function is made of, with those of its callees."""
    thing = getattr(thing, "py_func", getattr(thing, "_defn", thing))
    if isinstance(thing, FunctionType):
        if thing not in seen:
            seen.append(thing)
            yield from _reached(thing.__code__, seen, thing.__globals__)
    elif isinstance(thing, CodeType) and names is not None:
        yield thing.co_qualname, thing.co_code, thing.co_names
        for each in (*thing.co_consts, *(names[name] for name in thing.co_names if name in names)):
            yield from _reached(each, seen, names)
    else:
        yield thing.__name__ if isinstance(thing, ModuleType) else repr(thing)
