"""Compile a free-standing function, with a cache on disk that cannot go stale."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from numba import njit

from itinerant.model.engine.reach import Reach


def native[Function: Callable[..., Any]](function: Function) -> Function:
    """numba's `njit`. Its own cache misses edits to callees in other files, so the name carries a digest."""
    function.__qualname__ += "_" + Reach([cast(FunctionType, function)]).digest[:16]
    return njit(cache=True, nogil=True, forceinline=True, error_model="numpy")(function)
