"""The statements that are understood.

`return`, `break` and `continue` set flags, under which the statements after them become a branch.
"""

import ast
from collections.abc import Sequence

from itinerant.model.engine.compiler.calls import LEFT, RETURNED, STOPPED, VALUE, Calls
from itinerant.model.engine.compiler.code import FALSE, TRUE, Num
from itinerant.model.engine.compiler.expressions import Frame
from itinerant.model.engine.compiler.values import (
    NONE,
    Deferred,
    Tuple,
    Unusable,
    Value,
    Walk,
    as_one_of,
    described,
)
from itinerant.model.engine.source import Unsupported, changed_lists

ENGINE = __name__.rpartition(".compiler")[0]


class Statements(Calls):
    def block(self, statements: Sequence[ast.stmt], frame: Frame) -> None:
        left = frame.number, LEFT
        if (
            statements
            and isinstance(statements[-1], ast.Raise)
            and all(isinstance(each, ast.Assign | ast.Expr) for each in statements[:-1])
        ):
            statements = statements[-1:]  # Python will work out the message
        for place, statement in enumerate(statements):
            if (has_left := self.variables[left]).known is not False:
                return self._unless(has_left, statements[place:], frame)
            try:
                self._execute(statement, frame)
            except Unsupported as reason:
                if not reason.place and not (frame.function.__module__ or "").startswith((ENGINE, "random")):
                    reason.place = frame.function.__code__.co_filename, statement.lineno
                raise
        return None

    def _unless(self, has_left: Num, rest: Sequence[ast.stmt], frame: Frame) -> None:
        def go_on() -> None:
            self._flag(frame, FALSE, LEFT, STOPPED, RETURNED)
            self.block(rest, frame)

        self.branch(has_left, lambda: self._flag(frame, TRUE, LEFT), go_on)

    def _flag(self, frame: Frame, value: Num, *names: str) -> None:
        for name in names:
            self.variables[frame.number, name] = value

    def _execute(self, node: ast.stmt, frame: Frame) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.evaluate(source, frame)
                for target in targets:
                    self.assign(target, value, frame)
            case ast.Expr(ast.Constant()) | ast.Pass() | ast.AnnAssign(ast.Name(), _, None):
                pass
            case ast.Expr(value):
                if isinstance(found := self.evaluate(value, frame), Unusable) and not isinstance(
                    value, ast.Call
                ):
                    described(found)
            case ast.Return(value):
                self.variables[frame.number, VALUE] = self.evaluate(value, frame) if value else NONE
                self._flag(frame, TRUE, LEFT, STOPPED, RETURNED)
            case ast.If(test, body, rest):
                self.branch(
                    self.test(test, frame), lambda: self.block(body, frame), lambda: self.block(rest, frame)
                )
            case ast.AugAssign(target, op, source):
                self._update(target, op, source, frame)
            case ast.AnnAssign(target, _, source) if source:
                self.assign(target, self.evaluate(source, frame), frame)
            case ast.For() | ast.While():
                self._repeat(node, frame)
            case ast.Break():
                self._flag(frame, TRUE, LEFT, STOPPED)
            case ast.Continue():
                self._flag(frame, TRUE, LEFT)
            case ast.Raise():
                self.fail_if(TRUE)
                self._flag(frame, TRUE, LEFT, STOPPED, RETURNED)
            case ast.Assert(test) if __debug__:
                self.fail_if(self.code.negate(self.test(test, frame)))
            case ast.Match(subject, cases):
                self._match(self.evaluate(subject, frame), cases, frame)
            case ast.FunctionDef(name, arguments, _, []) if (
                not arguments.defaults and not arguments.kwonlyargs
            ):
                self.variables[frame.number, name] = Deferred(node, frame)
            case _:
                raise Unsupported(f"`{ast.unparse(node).split()[0].rstrip(':')}` is not compiled")

    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        match target:
            case ast.Name(name) if not isinstance(value, Walk):
                self.variables[frame.number, name] = value
            case ast.Attribute(subject, name):
                self.set_member(self.evaluate(subject, frame), name, value)
            case ast.Subscript(subject, key):
                self.replace_item(self.evaluate(subject, frame), self.evaluate(key, frame), value)
            case ast.Tuple(parts) | ast.List(parts) if (
                isinstance(value := self.certain(value), Tuple)
                and value.kind is not set
                and len(parts) == len(value.items)
            ):
                for part, item in zip(parts, value.items, strict=True):
                    self.assign(part, item, frame)
            case _:
                raise Unsupported(f"it cannot assign {described(value)} to `{ast.unparse(target)}`")

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        value = super().evaluate(node, frame)
        if type(value) is Tuple and value.kind is list and node in changed_lists(frame.node):
            items, value = value.items, self.new_list((*frame.site, node))
            for item in items:
                self.append(value, item)
        return value

    def _update(self, target: ast.expr, op: ast.operator, source: ast.expr, frame: Frame) -> None:
        def changed(old: Value) -> Value:
            (value,) = self.parts_of(target, frame, source)
            if not as_one_of(old):
                return self.operate(op, old, value)
            if not isinstance(op, ast.Add):
                raise Unsupported("a list or tuple is changed with an operator")
            self.built_in_method(old, "extend", [value], {})
            return old

        if isinstance(target, ast.Attribute):
            subject = self.evaluate(target.value, frame)
            self.set_member(subject, target.attr, changed(self.member(subject, target.attr)))
        elif isinstance(target, ast.Subscript):
            subject, key = self.evaluate(target.value, frame), self.evaluate(target.slice, frame)
            self.replace_item(subject, key, changed(self.subscript(subject, key)))
        else:
            self.assign(target, changed(self.evaluate(target, frame)), frame)

    def _repeat(self, node: ast.For | ast.While, frame: Frame) -> None:
        def stopped() -> Num:
            return self.variables[frame.number, STOPPED]

        def turn(item: Value) -> None:
            self._flag(frame, FALSE, LEFT, STOPPED, RETURNED)
            if isinstance(node, ast.For):
                self.assign(node.target, item, frame)
                self.block(node.body, frame)
            else:
                self.block([ast.If(node.test, node.body, [ast.Break(lineno=0)], lineno=node.lineno)], frame)
            self._flag(frame, FALSE, LEFT)

        if node.orelse:
            raise Unsupported("a loop's `else` is not compiled")
        if isinstance(node, ast.For):
            self.each_of(self.evaluate(node.iter, frame), turn, stopped)
        else:
            self.loop(lambda _: self.code.negate(stopped()), turn)
        self._flag(frame, self.variables[frame.number, RETURNED], LEFT, STOPPED)

    def _match(self, subject: Value, cases: Sequence[ast.match_case], frame: Frame) -> None:
        def fits(pattern: ast.pattern) -> Num:
            match pattern:
                case ast.MatchValue(value):
                    return self.equal(subject, self.evaluate(value, frame))
                case ast.MatchOr([first, *rest]):
                    return self.code.either(fits(first), fits(ast.MatchOr(rest))) if rest else fits(first)
                case ast.MatchAs(None, None):
                    return TRUE
            raise Unsupported("only constants and _ are compiled as cases")

        if cases:
            case, guard = cases[0], cases[0].guard
            found = self.branch(
                fits(case.pattern), lambda: self.test(guard, frame) if guard else TRUE, lambda: FALSE
            )
            self.branch(
                found, lambda: self.block(case.body, frame), lambda: self._match(subject, cases[1:], frame)
            )
