"""The expressions that are understood."""

import ast
import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import FunctionType
from typing import Any

from itinerant.model.engine.compiler import library_of_containers as spelt
from itinerant.model.engine.compiler.assumptions import MISSING
from itinerant.model.engine.compiler.code import FALSE, ONE, Num, literal
from itinerant.model.engine.compiler.foreign import ForeignNumbers
from itinerant.model.engine.compiler.values import (
    NONE,
    UNBOUND,
    Deferred,
    Foreign,
    Maybe,
    Tuple,
    Value,
    described,
    kind_of,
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


class Expressions(ForeignNumbers):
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
                return self.operate(op, *self.parts_of(node, frame, left, right))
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
                self.number(value := self.evaluate(operand, frame))
                return self.binary("mul", value, ONE)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = tuple if isinstance(node, ast.Tuple) else list if isinstance(node, ast.List) else set
                return self._display(kind, items, frame)
            case ast.Dict(keys, values) if all(keys):
                self.parts_of(node, frame)
                made = self.new_dict()
                for key, item in zip(keys, values, strict=True):
                    self.replace_item(made, *self.parts_of(item, frame, key, item))
                return made
            case ast.Subscript(subject, ast.Slice(start, stop, None)):
                return self._slice(*self.parts_of(node, frame, subject, start, stop))
            case ast.Subscript(subject, key):
                return self.subscript(*self.parts_of(node, frame, subject, key))
            case ast.Lambda(arguments) if not arguments.defaults and not arguments.kwonlyargs:
                return Deferred(node, frame)
            case ast.ListComp():
                return self._list(Deferred(node, frame))
            case ast.DictComp():
                return self._dict(Deferred(node, frame))
            case ast.NamedExpr(target, inner) if target.id in local_names(frame.node):
                self.assign(target, value := self.evaluate(inner, frame), frame)
                return value
        raise Unsupported(f"`{ast.unparse(node)[:40]}` is not compiled")

    def parts_of(self, node: ast.AST, frame: Frame, *parts: ast.expr | None) -> list[Value]:
        """Their values. A list that is made next belongs to `node`."""
        found = [self.evaluate(each, frame) if each else NONE for each in parts]
        self.site = (*frame.site, node)
        return found

    def operate(self, op: ast.operator, left: Value, right: Value) -> Value:
        if not (kind := kind_of(left)):
            return self.binary(OPERATORS[type(op)], left, right)
        if isinstance(op, ast.Add) and kind_of(right) is kind:
            return self._followed_by(left, right, kind)
        if not isinstance(op, ast.Mult):
            raise Unsupported(f"this operator is not for {described(left)} and {described(right)}")
        if isinstance(left, Tuple) and (times := self.whole(right).known) in range(65):
            return Tuple(left.items * times, kind)
        return self.derived(spelt.repeat, left, right)

    def _followed_by(self, first: Value, second: Value, kind: type) -> Value:
        if isinstance(first, Tuple) and isinstance(second, Tuple) and second.kind is not set:
            return Tuple(first.items + second.items, kind)
        return self.sequence_of(kind, first, second)

    def _display(self, kind: type, nodes: Sequence[ast.expr], frame: Frame) -> Value:
        made: Value = Tuple((), kind)
        for node in nodes:
            (value,) = self.parts_of(node, frame, node.value if isinstance(node, ast.Starred) else node)
            made = self._followed_by(made, value if isinstance(node, ast.Starred) else Tuple((value,)), kind)
        return made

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

    def _slice(self, value: Value, start: Value, stop: Value) -> Value:
        ends = [end for end in (start, stop) if end != NONE]
        if (
            isinstance(value, Tuple)
            and kind_of(value)
            and all(self.whole(end).known is not None for end in ends)
        ):
            part = slice(*(None if end == NONE else self.whole(end).known for end in (start, stop)))
            return Tuple(value.items[part], value.kind)
        return self.derived(spelt.part, self.certain(value), start, stop)

    def _chain(
        self, left: Value, ops: Sequence[ast.cmpop], rights: Sequence[ast.expr], frame: Frame
    ) -> Value:
        op, right = ops[0], self.evaluate(rights[0], frame)
        if isinstance(op, ast.Is | ast.IsNot):
            found: Value = self.equal(left, right, identical=True)
        elif isinstance(op, ast.In | ast.NotIn):
            found = self.contains(right, left)
        else:
            found = self.ordered(OPERATORS[type(op)], left, right)
        if isinstance(op, ast.IsNot | ast.NotIn):
            found = self.code.negate(found)
        if len(ops) == 1:
            return found
        failed = Foreign(FALSE, found.is_numpy) if isinstance(found, Foreign) else FALSE
        return self.branch(
            self.truth(found), lambda: self._chain(right, ops[1:], rights[1:], frame), lambda: failed
        )

    def _list(self, comprehension: Deferred) -> Value:
        """A tuple will do for a comprehension over a few known items, and needs no memory."""
        node, outer = comprehension.node, comprehension.frame
        (clause, *more), source = node.generators, self.evaluate(node.generators[0].iter, outer)
        length = self.length(source := self.walkable(source), walking=True)
        if not more and not clause.ifs and length.known is not None and length.known <= 4:
            items: list[Value] = []
            copies, self.copies = self.copies, 1
            self._generate(comprehension, source, items.append, lambda: FALSE)
            self.copies = copies
            return Tuple(tuple(items), list)
        made = self.new_list((*outer.site, node))
        self._generate(comprehension, source, lambda item: self.append(made, item), lambda: FALSE)
        return made

    def _dict(self, comprehension: Deferred) -> Value:
        node = comprehension.node
        (source,) = self.parts_of(node, comprehension.frame, node.generators[0].iter)
        made = self.new_dict()
        self._generate(
            comprehension, source, lambda pair: self.replace_item(made, *pair.items), lambda: FALSE
        )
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
                elif isinstance(node, ast.DictComp):
                    body(Tuple(tuple(self.spread([node.key, node.value], frame))))
                else:
                    body(self.evaluate(node.elt, frame))

            def take(item: Value) -> None:
                self.assign(clause.target, item, frame)
                wanted = self.test(ast.BoolOp(ast.And(), clause.ifs), frame) if clause.ifs else literal(True)
                self.branch(wanted, inner)

            self.each(items, take, stopped)

        through(0, source)
        self.forget(frame)
