"""Lets compiled code call the very loops that NumPy's and SciPy's ufuncs do, and so get the same bits."""

import ctypes
from typing import Any

import llvmlite.binding as llvm
import numpy as np

CAPSULE = b"numpy_1.24_ufunc_call_info"  # NumPy renames it when what it holds changes
FLOAT = np.dtype(float)


class _Call(ctypes.Structure):
    _fields_ = [("addresses", ctypes.c_void_p * 3), ("needs_python", ctypes.c_bool)]


_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_known: dict[Any, tuple[str, Any]] = {}  # each symbol, and the capsule that keeps its loop alive


def symbol_for(ufunc: Any) -> str | None:
    """The name of three addresses: the loop for floats, its context and its data. None if there is none."""
    if ufunc not in _known:
        try:
            kinds, capsule = ufunc._resolve_dtypes_and_context((FLOAT,) * ufunc.nin + (None,))
            ufunc._get_strided_loop(capsule)
            address = _pointer_in(capsule, CAPSULE)
        except (AttributeError, TypeError, ValueError):
            return None
        if set(kinds) != {FLOAT} or ufunc.signature or _Call.from_address(address).needs_python:
            return None
        namesakes = sum(each.__name__ == ufunc.__name__ for each in _known)
        _known[ufunc] = f"loop of {ufunc.__name__} {namesakes}", capsule
        llvm.add_symbol(_known[ufunc][0], address)
    return f'@"{_known[ufunc][0]}"'


def keeps_wholes(ufunc: Any) -> bool:
    """Whether whole numbers give anything but a float."""
    return ufunc.resolve_dtypes((np.dtype(int),) * ufunc.nin + (None,))[-1] != FLOAT
