"""What `self` is in compiled code: the address of a model's header, and a row's index.

Reading an attribute loads from its column. Each column is marked as overlapping no other, which is what lets
LLVM run the unchanged methods on several agents at once.
"""

import operator
from dataclasses import dataclass
from functools import cache, wraps
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
)

from itinerant.model.engine.hints import WHOLE, independent_loop, touching
from itinerant.model.engine.layout import Column, Layout
from itinerant.model.engine.noise import Dice

OPTIONS = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
FLOAT = ir.DoubleType()
NUMBA_TYPES: dict[type, Any] = {float: types.float64, int: types.int64, bool: types.boolean}


@dataclass(frozen=True)
class Variant:
    """What compiled code takes for granted."""

    layout: Layout
    personal: bool  # agents have parameters of their own
    constants: tuple[tuple[str, Any], ...]  # parameters whose values are built in


class Handle(types.Type):
    """A header and a range of rows of `cls`. Each class gets subclasses of its own, to carry its methods."""

    def __init__(self, variant: Variant, cls: type, owner: type | None = None) -> None:
        self.variant, self.cls, self.owner = variant, cls, owner  # `owner` is whose parameters these are
        about = (id(variant.layout), variant.personal, variant.constants, getattr(owner, "__name__", ""))
        super().__init__(f"{type(self).__name__}{about}")


class Row(Handle):
    """One row: the start of the range."""


class Run(Handle, types.IterableType):
    """Consecutive rows. Calling a method on it calls that method on each."""

    @property
    def iterator_type(self) -> "Cursor":
        return Cursor(self)


class Cursor(types.SimpleIteratorType):
    def __init__(self, run: Run) -> None:
        super().__init__(f"iter({run})", row_type(run.variant, run.cls))


def row_type(variant: Variant, cls: type, owner: type | None = None) -> Row:
    return _classes(variant.layout, cls)[0](variant, cls, owner)


def run_type(variant: Variant, cls: type) -> Run:
    return _classes(variant.layout, cls)[1](variant, cls)


class HandleModel(models.StructModel):
    def __init__(self, manager: Any, handle: Any) -> None:
        members = [("header", types.CPointer(types.int64)), ("start", types.int64), ("stop", types.int64)]
        super().__init__(manager, handle, members)


@register_model(Cursor)
class CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: Any) -> None:
        pointer = types.CPointer(types.int64)
        members = [("header", pointer), ("next", types.EphemeralPointer(types.int64)), ("stop", types.int64)]
        super().__init__(manager, cursor, members)


@cache
def _classes(layout: Layout, cls: type) -> tuple[type[Row], type[Run]]:
    row, run = type(cls.__name__, (Row,), {}), type(f"{cls.__name__}s", (Run,), {})
    for handle in (row, run):
        register_model(handle)(HandleModel)
    for name, method in layout.methods.get(cls, {}).items():
        _add_method(row, name, method)
        if is_command(method):
            _add_method(run, name, for_each(layout, cls, method))
    return row, run


def _add_method(handle: type, name: str, method: Any) -> None:
    overload_method(handle, name, jit_options=OPTIONS)(wraps(method)(lambda *args, **kwargs: method))


def is_command(method: FunctionType) -> bool:
    return method.__code__.co_argcount == 1 and method.__annotations__.get("return") in (None, "None")


@cache
def for_each(layout: Layout, cls: type, function: FunctionType) -> Any:
    """`function` applied to a run of rows.

    One that only calls other methods, of the row or of the rows that it owns, is applied to the run as a
    whole. Each of those methods then gets one flat loop of its own, which can be vectorised.
    """
    code, names = function.__code__, set(function.__code__.co_names)
    if code.co_code == _one_by_one.__code__.co_code and code.co_names[0] in layout.owned(cls):
        return FunctionType(_all_at_once.__code__.replace(co_names=code.co_names), globals())
    commands = {name for name, method in layout.methods[cls].items() if is_command(method)}
    common = {"world", *layout.columns[layout.world]} - layout.columns[cls].keys()
    if names & commands and names <= commands | common:
        return function
    each = register_jitable(**OPTIONS)(function)

    @intrinsic
    def apply(typing_context: Any, run: Any) -> Any:
        callee = typing_context.resolve_value_type(each)
        call = callee.get_call_type(typing_context, (row_type(run.variant, cls),), {})

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            header, start, stop = _parts(builder, args[0])
            _vouch_for_headers(context, builder)
            # Four vectors at a time hide each other's latency, but would be wasted on a few rows.
            middle = builder.sub(stop, builder.urem(builder.sub(stop, start), WHOLE(32)))
            parts = [(start, stop, 1)] if cls is layout.world else [(start, middle, 4), (middle, stop, 1)]
            for part in parts:
                with independent_loop(builder, *part) as index:
                    context.get_function(callee, call)(builder, [make(builder, header, index, index)])
            return context.get_dummy_value()

        return types.none(run), emit

    def loop(self: Any) -> None:
        apply(self)

    return loop


def _one_by_one(self: Any) -> None:
    """The shape of a method that only passes a command on to its rows."""
    for row in self.rows:
        row.command()


def _all_at_once(self: Any) -> None:
    self.rows.command()


def attribute_type(handle: Handle, name: str) -> Any:
    variant, layout, cls = handle.variant, handle.variant.layout, handle.cls
    if cls is layout.parameters:
        return NUMBA_TYPES[layout.shared[name].kind] if name in layout.shared else None
    if name == "world":
        return row_type(variant, layout.world)
    if isinstance(handle, Run):
        return run_type(variant, target) if (target := layout.owned(cls).get(name)) else None
    if name in ("p", "noise"):
        return row_type(variant, layout.parameters, cls) if name == "p" else row_type(variant, Dice)
    if column := layout.columns.get(cls, {}).get(name):
        return row_type(variant, column.target) if column.target else NUMBA_TYPES[column.kind]
    if target := layout.spans.get(cls, {}).get(name):
        return run_type(variant, target)
    return types.int64 if name == "index" else None


@infer_getattr
class Attributes(AttributeTemplate):
    key = Handle

    def generic_resolve(self, handle: Handle, name: str) -> Any:
        return attribute_type(handle, name)


def make(builder: Any, header: Any, start: Any, stop: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [header, start, stop])


def _parts(builder: Any, handle: Any) -> list[Any]:
    return [builder.extract_value(handle, part) for part in range(3)]


def _cell(builder: Any, column: Column, header: Any, index: Any | None) -> Any:
    """The address of a value, which is in the header itself if `index` is None."""
    pointer = (FLOAT if column.kind is float else WHOLE).as_pointer()
    slot = builder.gep(header, [WHOLE(column.slot)], inbounds=True)
    if index is None:
        return builder.bitcast(slot, pointer)
    first = touching(builder, builder.load(builder.bitcast(slot, pointer.as_pointer())), "addresses")
    return builder.gep(first, [index], inbounds=True)


def _load(builder: Any, column: Column, header: Any, index: Any | None) -> Any:
    value = touching(builder, builder.load(_cell(builder, column, header, index)), f"column {column.slot}")
    return builder.icmp_signed("!=", value, WHOLE(0)) if column.kind is bool else value


def _vouch_for_headers(context: Any, builder: Any) -> None:
    """Headers are always readable, so what only one branch of a loop needs can be loaded before the loop."""
    arguments = {argument.name: argument for argument in builder.function.args}
    for name, kind in zip(context.fndesc.args, context.fndesc.argtypes, strict=True):
        if isinstance(kind, Handle):
            attributes = arguments[f"arg.{name}.0"].attributes
            attributes.dereferenceable, attributes.align = 8 * kind.variant.layout.size, 8


@lower_getattr_generic(Handle)
def _get(context: Any, builder: Any, handle: Handle, value: Any, name: str) -> Any:
    variant, layout, cls = handle.variant, handle.variant.layout, handle.cls
    header, index, stop = _parts(builder, value)
    if cls is layout.parameters:
        if name in (constants := dict(variant.constants)):
            return context.get_constant(attribute_type(handle, name), constants[name])
        if variant.personal and handle.owner is layout.agent and name in layout.personal:
            return _load(builder, layout.personal[name], header, index)
        return _load(builder, layout.shared[name], header, None)
    if name in ("p", "noise", "index"):
        return index if name == "index" else value
    if name == "world":
        return make(builder, header, WHOLE(0), WHOLE(0))
    columns, place = layout.columns[cls], None if cls is layout.world else index
    if name in layout.spans[cls]:
        last = builder.sub(stop, WHOLE(1)) if isinstance(handle, Run) else place
        start = _load(builder, columns[f"{name}_start"], header, place)
        return make(builder, header, start, _load(builder, columns[f"{name}_stop"], header, last))
    found = _load(builder, columns[name], header, place)
    return make(builder, header, found, found) if columns[name].target else found


@lower_setattr_generic(Row)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    handle, given = signature.args
    layout = handle.variant.layout
    if name not in layout.columns.get(handle.cls, {}):
        raise TypingError(f"{name} cannot be assigned to in compiled code")
    column = layout.columns[handle.cls][name]
    header, index, _ = _parts(builder, args[0])
    if column.target:
        value = _parts(builder, args[1])[1]
    else:
        value = context.cast(builder, args[1], given, NUMBA_TYPES[column.kind])
        value = builder.zext(value, WHOLE) if column.kind is bool else value
    cell = _cell(builder, column, header, None if handle.cls is layout.world else index)
    touching(builder, builder.store(value, cell), f"column {column.slot}")


@lower_builtin("getiter", Run)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    header, start, stop = _parts(builder, args[0])
    _vouch_for_headers(context, builder)
    return make(builder, header, cgutils.alloca_once_value(builder, start), stop)


@lower_builtin("iternext", Cursor)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    header, counter, stop = _parts(builder, args[0])
    index = builder.load(counter)
    result.set_valid(builder.icmp_signed("<", index, stop))
    result.yield_(make(builder, header, index, index))
    builder.store(builder.add(index, WHOLE(1), flags=["nsw"]), counter)


@intrinsic
def _length(typing_context: Any, run: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, start, stop = _parts(builder, args[0])
        return builder.sub(stop, start)

    return types.int64(run), emit


@intrinsic
def _item(typing_context: Any, run: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        header, start, stop = _parts(builder, args[0])
        origin = builder.select(builder.icmp_signed("<", args[1], WHOLE(0)), stop, start)
        return make(builder, header, builder.add(origin, args[1]), stop)

    return row_type(run.variant, run.cls)(run, types.int64), emit


@overload(len, jit_options=OPTIONS, strict=False)
def _len(run: Any) -> Any:
    return (lambda run: _length(run)) if isinstance(run, Run) else None


@overload(operator.getitem, jit_options=OPTIONS, strict=False)
def _getitem(run: Any, place: Any) -> Any:
    fits = isinstance(run, Run) and isinstance(place, types.Integer)
    return (lambda run, place: _item(run, place)) if fits else None


@overload(operator.eq, jit_options=OPTIONS, strict=False)
def _same(one: Any, other: Any) -> Any:
    return (lambda one, other: one.index == other.index) if isinstance(one, Row) and one == other else None


@overload(operator.ne, jit_options=OPTIONS, strict=False)
def _different(one: Any, other: Any) -> Any:
    return (lambda one, other: one.index != other.index) if isinstance(one, Row) and one == other else None
