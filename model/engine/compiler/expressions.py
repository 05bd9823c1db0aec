"""The expressions that are understood."""

import ast
import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import FunctionType
from typing import Any

from itinerant.model.engine.compiler.assumptions import MISSING
from itinerant.model.engine.compiler.code import FALSE, ONE, Num, literal
from itinerant.model.engine.compiler.functions import Functions
from itinerant.model.engine.compiler.values import (
    UNBOUND,
    Const,
    Deferred,
    Maybe,
    Tuple,
    Value,
    described,
    plain,
)
from itinerant.model.engine.source import Unsupported, local_names

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.MatMult: "matmul",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


@dataclass
class Frame:
    """One call of a function, or one comprehension. `outer` is the frame that it was written in."""

    function: FunctionType
    node: Any
    outer: "Frame | None" = None
    site: tuple[Any, ...] = ()  # the calls that led here
    number: int = field(default_factory=count(1).__next__)


class Expressions(Functions):
    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        raise NotImplementedError

    def calling(self, node: ast.Call, frame: Frame) -> Value:
        raise NotImplementedError

    def forget(self, frame: Frame) -> None:
        self.variables = {key: value for key, value in self.variables.items() if key[0] != frame.number}

    def variable(self, name: str, frame: Frame) -> Value:
        scope: Frame | None = frame
        while scope and name not in local_names(scope.node):
            scope = scope.outer
        if scope:
            value = self.variables.get((scope.number, name), UNBOUND)
            return self.certain(value) if type(value) is Maybe and value.unbound else value
        function = frame.function
        if name in (free := function.__code__.co_freevars) and function.__closure__:
            try:
                cell = function.__closure__[free.index(name)]
                return plain(cell.cell_contents if name == "__class__" else self.assumptions.cell(cell))
            except ValueError:
                raise Unsupported(f"{name} has no value yet") from None
        for space in (function.__globals__, builtins):
            if (found := self.assumptions.name(space, name)) is not MISSING:
                return plain(found)
        raise Unsupported(f"the name {name} is not defined")

    def test(self, node: ast.expr, frame: Frame) -> Num:
        """The truth of an expression, whose parts then need not be of one kind."""
        if isinstance(node, ast.BoolOp):
            return self._lazily(node.op, [lambda each=each: self.test(each, frame) for each in node.values])  # type: ignore[misc]
        return self.truth(self.evaluate(node, frame))

    def _lazily(self, op: ast.boolop, parts: Sequence[Callable[[], Value]]) -> Value:
        first = parts[0]()
        if len(parts) == 1:
            return first
        arms = [lambda: self._lazily(op, parts[1:]), lambda: first]
        return self.branch(self.truth(first), *(arms if isinstance(op, ast.And) else arms[::-1]))

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        match node:
            case ast.Name(name):
                return self.variable(name, frame)
            case ast.Constant(thing):
                return plain(thing)
            case ast.Attribute(subject, name):
                return self.member(self.evaluate(subject, frame), name)
            case ast.BinOp(left, op, right):
                return self.operate(op, self.evaluate(left, frame), self.evaluate(right, frame))
            case ast.Call():
                return self.calling(node, frame)
            case ast.Compare(left, ops, rights):
                return self._chain(self.evaluate(left, frame), ops, rights, frame)
            case ast.IfExp(test, one, other):
                return self.branch(
                    self.test(test, frame),
                    lambda: self.evaluate(one, frame),
                    lambda: self.evaluate(other, frame),
                )
            case ast.BoolOp(op, parts):
                return self._lazily(op, [lambda each=each: self.evaluate(each, frame) for each in parts])  # type: ignore[misc]
            case ast.UnaryOp(ast.Not(), operand):
                return self.code.negate(self.test(operand, frame))
            case ast.UnaryOp(ast.USub(), operand):
                return self.negative(self.evaluate(operand, frame))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.binary("mul", self.evaluate(operand, frame), ONE)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = tuple if isinstance(node, ast.Tuple) else list if isinstance(node, ast.List) else set
                return Tuple(tuple(self.spread(items, frame)), kind)
            case ast.Subscript(subject, ast.Slice() as part):
                return self._slice(self.evaluate(subject, frame), part, frame)
            case ast.Subscript(subject, key):
                return self.subscript(self.evaluate(subject, frame), self.evaluate(key, frame))
            case ast.Lambda(arguments) if not arguments.defaults and not arguments.kwonlyargs:
                return Deferred(node, frame)
            case ast.ListComp():
                return self._list(Deferred(node, frame))
            case ast.NamedExpr(target, inner) if target.id in local_names(frame.node):
                self.assign(target, value := self.evaluate(inner, frame), frame)
                return value
        raise Unsupported(f"`{ast.unparse(node)[:40]}` is not compiled")

    def operate(self, op: ast.operator, left: Value, right: Value) -> Value:
        if isinstance(left, Tuple) and left.kind in (tuple, list):
            if (
                isinstance(op, ast.Mult)
                and isinstance(right, Num)
                and right.kind is int
                and right.known in range(65)
            ):
                return Tuple(left.items * right.known, left.kind)
            if isinstance(op, ast.Add) and isinstance(right, Tuple) and right.kind is left.kind:
                return Tuple(left.items + right.items, left.kind)
        return self.binary(OPERATORS[type(op)], left, right)

    def spread(self, nodes: Sequence[ast.expr], frame: Frame) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                found.append(self.evaluate(node, frame))
            elif isinstance(value := self.evaluate(node.value, frame), Tuple) and value.kind is not set:
                found += value.items
            else:
                raise Unsupported(f"it unpacks {described(value)}")
        return found

    def _slice(self, value: Value, part: ast.Slice, frame: Frame) -> Value:
        ends: list[Any] = [
            end and self.whole(self.evaluate(end, frame)) for end in (part.lower, part.upper, part.step)
        ]
        if (
            not (isinstance(value, Tuple) and value.kind in (tuple, list))
            or any(end and end.known is None for end in ends)
            or ends[2]
        ):
            raise Unsupported("only a tuple can be sliced, between constants")
        return Tuple(value.items[slice(*(end and end.known for end in ends))], value.kind)

    def _chain(
        self, left: Value, ops: Sequence[ast.cmpop], rights: Sequence[ast.expr], frame: Frame
    ) -> Value:
        op, right = ops[0], self.evaluate(rights[0], frame)
        if isinstance(op, ast.Is | ast.IsNot):
            found = self.equal(left, right, identical=True)
        elif isinstance(op, ast.In | ast.NotIn):
            found = self.contains(right, left)
        else:
            found = self.compare(OPERATORS[type(op)], left, right)
        if isinstance(op, ast.IsNot | ast.NotIn):
            found = self.code.negate(found)
        if len(ops) == 1:
            return found
        return self.branch(found, lambda: self._chain(right, ops[1:], rights[1:], frame), lambda: FALSE)

    def _list(self, comprehension: Deferred) -> Value:
        """A tuple will do for a comprehension over a few known items, and needs no memory."""
        node, outer = comprehension.node, comprehension.frame
        (clause, *more), source = node.generators, self.evaluate(node.generators[0].iter, outer)
        length = self.length(source, walking=True) if not isinstance(source, Const) else Num(int)
        if not more and not clause.ifs and length.known is not None and length.known <= 4:
            items: list[Value] = []
            copies, self.copies = self.copies, 1
            self._generate(comprehension, source, items.append, lambda: FALSE)
            self.copies = copies
            return Tuple(tuple(items), list)
        made = self.new_list((*outer.site, node))
        self._generate(comprehension, source, lambda item: self.append(made, item), lambda: FALSE)
        return made

    def each_of(
        self, value: Value, body: Callable[[Value], Any], stopped: Callable[[], Num] = lambda: FALSE
    ) -> None:
        """As `each`, but also for a generator expression."""
        if isinstance(value, Deferred) and isinstance(value.node, ast.GeneratorExp):
            self._generate(value, self.evaluate(value.node.generators[0].iter, value.frame), body, stopped)
        else:
            self.each(value, body, stopped)

    def _generate(
        self, generator: Deferred, source: Value, body: Callable[[Value], Any], stopped: Callable[[], Num]
    ) -> None:
        node, outer = generator.node, generator.frame
        frame = Frame(outer.function, node, outer, outer.site)

        def through(depth: int, items: Value) -> None:
            clause = node.generators[depth]

            def inner() -> None:
                if depth + 1 < len(node.generators):
                    through(depth + 1, self.evaluate(node.generators[depth + 1].iter, frame))
                else:
                    body(self.evaluate(node.elt, frame))

            def take(item: Value) -> None:
                self.assign(clause.target, item, frame)
                wanted = self.test(ast.BoolOp(ast.And(), clause.ifs), frame) if clause.ifs else literal(True)
                self.branch(wanted, inner)

            self.each(items, take, stopped)

        through(0, source)
        self.forget(frame)
