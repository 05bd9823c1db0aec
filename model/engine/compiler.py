"""Compiles one pass: a function applied to a range of rows."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba import cfunc, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic, overload, register_jitable

from itinerant.model.engine.lowering import OPTIONS, WHOLE, Variant, for_each, make, run_type

# (while compiling, afterwards). Only innermost loops are vectorised, so a short horizon must be unrolled.
# Masks in place of a scalar remainder make six agents as cheap as eight.
LLVM_OPTIONS = {
    "unroll-threshold": (20_000, 300),
    "unroll-runtime": ("false", "true"),
    "force-vector-interleave": (1, 0),
    "prefer-predicate-over-epilogue": ("predicate-else-scalar-epilogue", "scalar-epilogue"),
}
_requests: dict[str, tuple[Variant, type, FunctionType]] = {}


@cache
def compile_pass(variant: Variant, cls: type, function: FunctionType, digest: str) -> Any | None:
    """A C function of (address of the header's address, start, stop) that returns 1, or 0 if it raised.

    None if `function` has been edited beyond what numba understands; Python then runs it.
    """
    about = (digest, variant.layout.fingerprint(), cls.__name__, variant.personal, variant.constants)
    key = hashlib.sha256(repr(about).encode()).hexdigest()[:24]

    def entry(header: Any, start: int, stop: int) -> int:
        _apply(key, header, start, stop)
        return 1

    # The name picks the cache file, so no two versions share one, even when processes compile at once.
    entry.__qualname__ = f"{function.__name__}_{key}"
    signature = types.int64(types.CPointer(types.CPointer(types.int64)), types.int64, types.int64)
    try:
        with global_compiler_lock, _vectorising():
            _requests[key] = (variant, cls, function)
            return cfunc(signature, cache=True, error_model="numpy")(entry)
    except (NumbaError, UnsupportedBytecodeError) as error:
        warnings.warn(
            f"{function.__qualname__} cannot be compiled, and runs slowly in Python.\n{error}", stacklevel=2
        )
        return None


@contextmanager
def _vectorising() -> Iterator[None]:
    def choose(which: int) -> None:
        for name, values in LLVM_OPTIONS.items():
            llvm.set_option("itinerant", f"--{name}={values[which]}")

    choose(0)
    try:
        yield
    finally:
        choose(1)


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
            address = builder.load(args[0])
            # Known to be readable, a parameter can be loaded once even if only one branch needs it.
            address.set_metadata(
                "dereferenceable", builder.module.add_metadata([WHOLE(8 * variant.layout.size)])
            )
            address.set_metadata("align", builder.module.add_metadata([WHOLE(8)]))
            address.set_metadata("noundef", builder.module.add_metadata([]))
            return make(builder, address, args[1], args[2])

        return run_type(variant, cls)(header, start, stop), emit

    def apply(key: Any, header: Any, start: Any, stop: Any) -> None:
        body(rows(header, start, stop))

    return apply
