"""Compiles a function of a row: for a range of rows (a pass), or for one agent (a shortcut)."""

import hashlib
import warnings
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import cfunc, njit, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic, overload, register_jitable

from itinerant.model.engine.hints import WHOLE, vectorising
from itinerant.model.engine.lowering import (
    NUMBA_TYPES,
    OPTIONS,
    Handle,
    Variant,
    for_each,
    make,
    row_type,
    run_type,
)

BEYOND_NUMBA = (NumbaError, UnsupportedBytecodeError)
_requests: dict[str, Callable[[], tuple[Handle, Any]]] = {}  # each gives the type of `self`, and the body


@cache
def compile_pass(variant: Variant, cls: type, function: FunctionType, digest: str) -> Any | None:
    """A C function of (header, start, stop) that returns 1, or 0 if it raised.

    None if `function` has been edited beyond what numba understands; Python then runs it.
    """
    key = _key(variant, function, digest, cls.__name__)
    _requests[key] = lambda: (run_type(variant, cls), for_each(variant.layout, cls, function))

    def entry(header: Any, start: int, stop: int) -> int:
        _apply(key, header, start, stop, ())
        return 1

    entry.__qualname__ = key
    signature = types.int64(types.CPointer(types.int64), types.int64, types.int64)
    try:
        with global_compiler_lock, vectorising():
            return cfunc(signature, cache=True, error_model="numpy")(entry)
    except BEYOND_NUMBA as error:
        warnings.warn(
            f"{function.__qualname__} cannot be compiled, and runs slowly in Python.\n{error}", stacklevel=2
        )
        return None


@cache
def compile_shortcut(
    variant: Variant, method: FunctionType, digest: str, kinds: tuple[type, ...]
) -> Any | None:
    """A function of (header, index, *arguments) for arguments of these `kinds`, or None as above."""
    key = _key(variant, method, digest, kinds)
    _requests[key] = lambda: (row_type(variant, variant.layout.agent), method)

    def entry(header: Any, index: int, arguments: tuple[Any, ...]) -> Any:
        return _apply(key, header.ctypes.data, index, index, arguments)

    entry.__qualname__ = key
    arguments = types.Tuple([NUMBA_TYPES[kind] for kind in kinds])
    try:
        return njit((types.int64[::1], types.int64, arguments), cache=True, error_model="numpy")(entry)
    except BEYOND_NUMBA:
        return None


def _key(variant: Variant, function: FunctionType, *more: Any) -> str:
    """Names the cache file, so no two versions share one, even when processes compile at once."""
    about = (variant.layout.fingerprint(), variant.personal, variant.constants, more)
    return f"{function.__name__}_{hashlib.sha256(repr(about).encode()).hexdigest()[:24]}"


def _apply(key: str, header: Any, start: int, stop: int, arguments: tuple[Any, ...]) -> Any:
    """Compiled code only: call what was requested under `key`, which numba's cache can store as text."""


@overload(_apply, prefer_literal=True, jit_options=OPTIONS, strict=False)
def _compile_apply(key: Any, header: Any, start: Any, stop: Any, arguments: Any) -> Any:
    if not isinstance(key, types.StringLiteral):
        return None
    handle, function = _requests[key.literal_value]()
    body: Any = register_jitable(**OPTIONS)(function)

    @intrinsic
    def rows(typing_context: Any, header: Any, start: Any, stop: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            is_address = isinstance(signature.args[0], types.Integer)
            return make(
                builder, builder.inttoptr(args[0], WHOLE.as_pointer()) if is_address else args[0], *args[1:]
            )

        return handle(header, start, stop), emit

    return lambda key, header, start, stop, arguments: body(rows(header, start, stop), *arguments)
