"""Calls, each of which is written out in place."""

import ast
import inspect
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from types import FunctionType
from typing import Any

from itinerant.model.engine.compiler import library
from itinerant.model.engine.compiler.code import FALSE, TRUE, ZERO, Num
from itinerant.model.engine.compiler.expressions import Expressions, Frame
from itinerant.model.engine.compiler.foreign import bare
from itinerant.model.engine.compiler.values import (
    Const,
    Deferred,
    Foreign,
    Maybe,
    Method,
    Mixed,
    Row,
    Symbol,
    Tuple,
    Unusable,
    Value,
    Walk,
    described,
    plain,
)
from itinerant.model.engine.source import Unsupported, definition

LEFT, STOPPED, RETURNED, VALUE = "#left", "#stopped", "#returned", "#value"  # a frame's flags, and its result
DEEPEST = 30
# Each goes through a generator once, and at once.
CONSUMERS = (sum, any, all, min, max, list, tuple, next, sorted, math.prod, Counter)
END = ast.Return(None, lineno=0)
NO_NAMES = Const({})  # what a wrapper's **kwargs holds
FOREIGN = ("numpy", "scipy", "pandas", "networkx", "statistics", "mesa", "copy", "collections")


class Calls(Expressions):
    depth = 0

    def block(self, statements: Sequence[ast.stmt], frame: Frame) -> None:
        raise NotImplementedError

    def calling(self, node: ast.Call, frame: Frame) -> Value:
        def complete(function: Value) -> Value:
            first = node.args[0] if node.args else None
            if isinstance(first, ast.GeneratorExp):
                if not _consumes(function):
                    raise Unsupported(f"this call of {ast.unparse(node.func)} is not compiled")
                arguments = [Deferred(first, frame), *self.spread(node.args[1:], frame)]
            else:
                arguments = self.spread(node.args, frame)
            named = {each.arg: self.evaluate(each.value, frame) for each in node.keywords}
            if named.pop(None, NO_NAMES) is not NO_NAMES:
                raise Unsupported("** in a call is not compiled")
            self.site = (*frame.site, node)
            return self.call(function, arguments, named)  # type: ignore[arg-type]

        match node.func:
            case ast.Attribute(ast.Call(ast.Name("super"), []), name) if self.variable(
                "super", frame
            ) == Const(super):
                subject, after = self.parent(frame)
                return self.member(subject, name, after, complete)
            case ast.Attribute(subject, name):
                return self.member(self.evaluate(subject, frame), name, then=complete)
        return complete(self.evaluate(node.func, frame))

    def parent(self, frame: Frame) -> tuple[Row, type]:
        """What `super()` stands for."""
        if (
            isinstance(frame.node, ast.FunctionDef)
            and not frame.outer
            and frame.function.__code__.co_argcount
        ):
            subject = self.variable(frame.function.__code__.co_varnames[0], frame)
            cls = self.variable("__class__", frame).thing
            if isinstance(subject, Row) and all(issubclass(each, cls) for each in subject.classes):
                return subject, cls
        raise Unsupported("super() is compiled only directly in a method of an agent or a world")

    def call(self, function: Value, arguments: list[Value], named: dict[str, Value]) -> Value:
        match function:
            case Method(str(name), subject):
                return self.built_in_method(subject, name, arguments, named)
            case Method(Const() as inner, subject):
                return self.call(inner, [subject, *arguments], named)
            case Deferred(ast.Lambda() | ast.FunctionDef() as node, outer):
                return self._enter(Frame(outer.function, node, outer, self.site), arguments, named)
            case Const(thing):
                return self._call_object(thing, arguments, named)
        raise Unsupported(f"it calls {described(function)}")

    def _call_object(self, thing: Any, arguments: list[Value], named: dict[str, Value]) -> Value:
        if getattr(thing, "in_python", False) is True:
            self.fail_if(TRUE)
            return ZERO  # nothing that follows counts
        if stand_in := getattr(thing, "compiled_as", None):
            return self.call(Const(stand_in), arguments, named)
        if source := getattr(thing, "native_source", None):
            checked, self.checked = self.checked, False
            try:
                return self.call(Const(source), [bare(self.certain(each)) for each in arguments], named)
            finally:
                self.checked = checked
        if isinstance(thing, Hashable) and (found := self.built_in(thing, arguments, named)) is not None:
            return found
        if (
            isinstance(thing, FunctionType)
            and (thing.__globals__.get("__name__") or "").partition(".")[0] not in FOREIGN
        ):
            self.assumptions.function(thing)
            return self._enter(Frame(thing, definition(thing), None, self.site), arguments, named)
        if isinstance(thing, type) and thing.__bases__ == (tuple,) and hasattr(thing, "_fields"):
            return Tuple(tuple(_bind(thing, _signature(thing), arguments, named).values()), thing)
        name = getattr(thing, "__name__", type(thing).__name__)
        if (module := getattr(thing, "__module__", None)) in (*FOREIGN, "math"):
            name = f"{module}.{name}"
        raise Unsupported(f"this call of {name} is not compiled")

    def _enter(self, frame: Frame, arguments: list[Value], named: dict[str, Value]) -> Value:
        node, function = frame.node, frame.function
        if self.depth >= DEEPEST:
            raise Unsupported("a function that calls itself is not compiled")
        if not named and len(names := _plain_names(node)) == len(arguments) > 0:
            given = dict(zip(names, arguments, strict=True))
        else:
            defaults = (None, None) if frame.outer else (function.__defaults__, function.__kwdefaults__)
            given = _bind(function, _signature_of(node, *defaults), arguments, named)
        self.open(frame, given)
        free, lists, gap = Num(int, self.code.name()), self.lists_made, self.code.gap()
        self.depth += 1
        try:
            body = (
                [*node.body, END]
                if isinstance(node, ast.FunctionDef)
                else [ast.Return(node.body, lineno=node.lineno)]
            )
            self.block(body, frame)
        finally:
            self.depth -= 1
        result = self.variables.get((frame.number, VALUE), Unusable("it always raises an error"))
        if (
            self.lists_made > lists
            and not frame.outer
            and not any(map(_may_hold_list, (result, *given.values())))
        ):
            gap.append(f"{free.text} = load i64, {self.free}")  # the call's lists are done with
            self.code.store(free, self.free)
        self.forget(frame)
        return result

    def open(self, frame: Frame, given: dict[str, Value]) -> None:
        is_spelt_out = (frame.function.__module__ or "").startswith(library.__name__)
        if not is_spelt_out and any(isinstance(each, Walk) for each in given.values()):
            raise Unsupported("zip, enumerate, reversed and a dict's views are compiled only in a loop")
        for name, value in (given | dict.fromkeys((LEFT, STOPPED, RETURNED), FALSE)).items():
            self.variables[frame.number, name] = value


def _consumes(function: Value) -> bool:
    if isinstance(function, Method):
        return function.function == "extend"
    return isinstance(function, Const) and any(function.thing is each for each in CONSUMERS)


def _may_hold_list(value: Value) -> bool:
    if isinstance(value, Tuple | Maybe):
        return any(map(_may_hold_list, value.items if isinstance(value, Tuple) else [value.value]))
    return not isinstance(value, Num | Mixed | Foreign | Row | Const | Symbol)


@lru_cache(4096)
def _plain_names(node: Any) -> list[str]:
    found = node.args
    return (
        []
        if found.vararg or found.kwarg or found.kwonlyargs
        else [each.arg for each in found.posonlyargs + found.args]
    )


_signature = lru_cache(256)(inspect.signature)


def _signature_of(node: Any, defaults: Any, named_defaults: Any) -> inspect.Signature:
    found, each = node.args, inspect.Parameter
    groups = {
        each.POSITIONAL_ONLY: found.posonlyargs,
        each.POSITIONAL_OR_KEYWORD: found.args,
        each.VAR_POSITIONAL: [found.vararg],
        each.KEYWORD_ONLY: found.kwonlyargs,
        each.VAR_KEYWORD: [found.kwarg],
    }
    names = [argument.arg for argument in found.posonlyargs + found.args]
    given = dict(zip(names[::-1], (defaults or ())[::-1], strict=False)) | (named_defaults or {})
    listed = [(argument.arg, kind) for kind, group in groups.items() for argument in group if argument]
    return inspect.Signature([each(name, kind, default=given.get(name, each.empty)) for name, kind in listed])


def _bind(
    function: Any, signature: inspect.Signature, arguments: list[Value], named: dict[str, Value]
) -> dict[str, Value]:
    try:
        given = signature.bind(*arguments, **named).arguments
    except TypeError as error:
        raise Unsupported(f"the call of {function.__name__} does not fit: {error}") from None
    found = {}
    for name, each in signature.parameters.items():
        if each.kind is each.VAR_KEYWORD and given.get(name):
            raise Unsupported("**kwargs are not compiled")
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found[name] = NO_NAMES if each.kind is each.VAR_KEYWORD else Tuple(given.get(name, ()))
        else:
            found[name] = given[name] if name in given else plain(each.default)
    return found
