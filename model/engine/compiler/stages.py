"""Splits a method that only calls others into stages, each of which can then take the rows its own way."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from itinerant.model.engine.attributes import Run
from itinerant.model.engine.compiler.code import ONE
from itinerant.model.engine.compiler.expressions import Frame
from itinerant.model.engine.compiler.statements import Statements
from itinerant.model.engine.compiler.values import Row, Value
from itinerant.model.engine.names import AGENT, TIE
from itinerant.model.engine.source import Unsupported, definition, local_names


@dataclass
class Stage:
    classes: tuple[type, ...]
    body: Callable[["Stages", Row], Any]
    is_by_tie: bool = False  # it is one loop over the agent's ties, and no more


class Stages(Statements):
    def send(self, row: Row, name: str, *arguments: Value, after: type | None = None) -> None:
        self.site = (name,)
        self.member(row, name, after, lambda method: self.call(method, list(arguments), {}))

    def stages_of(
        self, classes: tuple[type, ...], name: str, after: type | None, whole: bool, depth: int = 0
    ) -> list[Stage]:
        found = {id(method := self.assumptions.attribute(cls, name, after)) for cls in classes}
        one = [Stage(classes, lambda writer, row: writer.send(row, name, after=after))]
        if whole or len(found) > 1 or not isinstance(method, FunctionType) or depth > 5:
            return one
        try:
            node = definition(method)
            is_simple = len(local_names(node)) == len(node.args.args) == 1 and isinstance(
                node, ast.FunctionDef
            )
        except Unsupported:
            return one
        if any(isinstance(each, ast.Return | ast.Raise | ast.Break) for each in ast.walk(node)):
            return one
        match node:
            case ast.FunctionDef(
                args=ast.arguments([], [ast.arg(me)]),
                body=[ast.For() as loop] | [ast.Expr(ast.Constant()), ast.For() as loop],
            ):
                if (
                    ast.unparse(loop.iter) == f"{me}.ties"
                    and "owner" in self.layout.columns[TIE]
                    and len(local_names(node)) == 2
                ):
                    one[0].is_by_tie = all(
                        isinstance(self.assumptions.attribute(cls, "ties"), Run) for cls in classes
                    )
        if not is_simple:
            return one
        self.assumptions.function(method)
        self.member(Row(AGENT, ONE, classes, "own"), name, after)  # notes what this takes for granted
        return list(self._split(classes, method, node, node.body, depth))  # type: ignore[arg-type]

    def _split(
        self,
        classes: tuple[type, ...],
        method: FunctionType,
        node: Any,
        statements: list[ast.stmt],
        depth: int,
    ) -> Iterator[Stage]:
        me = node.args.args[0].arg

        def inside(act: Callable[[Stages, Frame, Row], Any]) -> Callable[[Stages, Row], None]:
            def body(writer: Stages, row: Row) -> None:
                writer.open(frame := Frame(method, node), {me: row})
                act(writer, frame, row)
                writer.forget(frame)

            return body

        def under(test: ast.expr, stage: Stage) -> Stage:
            return Stage(
                classes,
                inside(lambda w, frame, row: w.branch(w.test(test, frame), lambda: stage.body(w, row))),
                stage.is_by_tie,
            )

        rest: list[ast.stmt] = []
        for statement in [*statements, None]:
            parts: Any = None
            match statement:
                case ast.Expr(ast.Constant()):
                    continue
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(subject), name), [], [])) if subject == me:
                    parts = self.stages_of(classes, name, None, False, depth + 1)
                case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("super"), [], []), name), [], [])):
                    self.open(frame := Frame(method, node), {me: Row(AGENT, ONE, classes)})
                    if self.variable("super", frame).thing is super:
                        parts = self.stages_of(classes, name, self.parent(frame)[1], False, depth + 1)
                    self.forget(frame)
                case ast.If(
                    ast.Compare(
                        ast.Attribute(ast.Attribute(ast.Name(subject), "world"), "step"), _, [ast.Constant()]
                    ) as test,
                    body,
                    [],
                ) if subject == me:
                    parts = [under(test, stage) for stage in self._split(classes, method, node, body, depth)]
            if rest and (parts is not None or statement is None):
                yield Stage(classes, inside(lambda writer, frame, row, rest=rest: writer.block(rest, frame)))  # type: ignore[misc]
                rest = []
            if parts is not None:
                yield from parts
            elif statement:
                rest = [*rest, statement]
