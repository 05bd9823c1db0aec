"""Counts changes to the namespaces and functions that compiled code rests on, through CPython's watchers.

While the count stands still, nothing needs to be looked up again before a step.
"""

import atexit
import ctypes
import gc
from functools import cache
from types import MappingProxyType
from typing import Any

from itinerant.model.engine.compiler.machine import address_of, key_of, target

# `kernel` gives the address of the count, or of a callback.
# A function's events 0 and 1 are its making and its end, which change nothing.
COUNTER = """
@count = internal global i64 0
define internal i32 @any(i32 %event, ptr %a, ptr %b, ptr %c) {
  %old = atomicrmw add ptr @count, i64 1 monotonic
  ret i32 0
}
define internal i32 @edit(i32 %event, ptr %a, ptr %b) {
  %is_edit = icmp ugt i32 %event, 1
  %step = zext i1 %is_edit to i64
  %old = atomicrmw add ptr @count, i64 %step monotonic
  ret i32 0
}
define ptr @kernel(i64 %which) {
  %is_first = icmp eq i64 %which, 0
  %is_second = icmp eq i64 %which, 1
  %callback = select i1 %is_second, ptr @any, ptr @edit
  %found = select i1 %is_first, ptr @count, ptr %callback
  ret ptr %found
}
"""


@cache
def _watchers() -> tuple[Any, int] | None:
    """The count, and the number of the dicts' watcher. None if CPython has no watcher left to give."""
    part = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64)(address_of(COUNTER, key_of(COUNTER)))
    numbers = []
    for which, kind in ((1, "PyDict"), (2, "PyFunction")):
        try:
            numbers.append(ctypes.pythonapi[f"{kind}_AddWatcher"](ctypes.c_void_p(part(which))))
        except RuntimeError:
            return None
        atexit.register(_stop, kind, numbers[-1], target())
    return ctypes.c_int64.from_address(part(0)), numbers[0]


def _stop(kind: str, number: int, code: Any) -> None:
    """Until now, this call has kept the callbacks' `code` alive, even if our modules were imported afresh."""
    ctypes.pythonapi[f"{kind}_ClearWatcher"](number)


def watch(spaces: list[Any]) -> Any:
    """A count whose `value` rises when one of `spaces`, or any function, is changed; or None."""
    if not (found := _watchers()):
        return None
    for space in spaces:
        (inner,) = gc.get_referents(space) if isinstance(space, MappingProxyType) else (space,)
        ctypes.pythonapi.PyDict_Watch(found[1], ctypes.py_object(inner))
    return found[0]
