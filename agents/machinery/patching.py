"""Lets a patch to a module of equations reach the modules that import those by name."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


class _Equations(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self) and not name.startswith("_"):
            old = vars(self)[name]
            if getattr(old, "__module__", self.__name__) == self.__name__ or name in self._patched:
                self._patched.add(name)
                for title, module in list(sys.modules.items()):
                    if title.startswith("itinerant.") and vars(module).get(name, self) is old:
                        vars(module)[name] = value
        super().__setattr__(name, value)


def equation[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark one of a model's equations. Replacing it in its module then replaces it for all our callers."""
    module = sys.modules.get(function.__module__)
    if type(module) is ModuleType and function.__module__.startswith("itinerant."):
        vars(module)["_patched"] = set()
        module.__class__ = _Equations
    return function
