"""Compiles one pass: a function applied to a range of rows."""

import hashlib
import warnings
from functools import cache
from types import FunctionType
from typing import Any

from numba import cfunc, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic, overload, register_jitable

from itinerant.model.engine.hints import vectorising
from itinerant.model.engine.lowering import OPTIONS, Variant, for_each, make, run_type

_requests: dict[str, tuple[Variant, type, FunctionType]] = {}


@cache
def compile_pass(variant: Variant, cls: type, function: FunctionType, digest: str) -> Any | None:
    """A C function of (header, start, stop) that returns 1, or 0 if it raised.

    None if `function` has been edited beyond what numba understands; Python then runs it.
    """
    about = (digest, variant.layout.fingerprint(), cls.__name__, variant.personal, variant.constants)
    key = hashlib.sha256(repr(about).encode()).hexdigest()[:24]

    def entry(header: Any, start: int, stop: int) -> int:
        _apply(key, header, start, stop)
        return 1

    # The name picks the cache file, so no two versions share one, even when processes compile at once.
    entry.__qualname__ = f"{function.__name__}_{key}"
    signature = types.int64(types.CPointer(types.int64), types.int64, types.int64)
    try:
        with global_compiler_lock, vectorising():
            _requests[key] = (variant, cls, function)
            return cfunc(signature, cache=True, error_model="numpy")(entry)
    except (NumbaError, UnsupportedBytecodeError) as error:
        warnings.warn(
            f"{function.__qualname__} cannot be compiled, and runs slowly in Python.\n{error}", stacklevel=2
        )
        return None


def _apply(key: str, header: Any, start: int, stop: int) -> None:
    """Compiled code only: run the pass requested under `key`, which numba's cache can store as plain text."""


@overload(_apply, prefer_literal=True, jit_options=OPTIONS)
def _compile_apply(key: Any, header: Any, start: Any, stop: Any) -> Any:
    if not isinstance(key, types.StringLiteral):
        return None
    variant, cls, function = _requests[key.literal_value]
    body = register_jitable(**OPTIONS)(for_each(variant.layout, cls, function))

    @intrinsic
    def rows(typing_context: Any, header: Any, start: Any, stop: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return make(builder, *args)

        return run_type(variant, cls)(header, start, stop), emit

    def apply(key: Any, header: Any, start: Any, stop: Any) -> None:
        body(rows(header, start, stop))

    return apply
