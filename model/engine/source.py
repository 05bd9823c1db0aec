"""A function's syntax tree, accepted only if it gives the very code that Python would run."""

import __future__

import ast
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

type Definition = ast.FunctionDef | ast.Lambda

CHANGES = ("extend", "pop", "remove", "reverse", "sort")  # of a list
SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)


class Unsupported(Exception):
    """Why some code stays in Python. `place` is its file and line."""

    place: tuple[str, int] | None = None


def definition(function: FunctionType) -> Definition:
    code = function.__code__
    found = _definition(code, code.co_filename)
    if found is None:
        raise Unsupported(
            f"the source of {function.__qualname__} is not at hand, or has changed since its import"
        )
    return found


@lru_cache(4096)
def _definition(code: CodeType, file: str) -> Definition | None:
    flags = code.co_flags & __future__.annotations.compiler_flag
    for text in _texts(file):
        for whole in (True, False):  # a notebook compiles a cell's statements one by one
            for node, compiled in _functions(text, flags, whole).get((code.co_name, code.co_firstlineno), ()):
                if _meaning(compiled) == _meaning(code):
                    return node
    return None


def _texts(file: str) -> Iterator[str]:
    yield "".join(linecache.getlines(file))
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file))
    if "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]


@lru_cache(256)
def _functions(
    text: str, flags: int, whole: bool
) -> dict[tuple[str, int], list[tuple[Definition, CodeType]]]:
    """By name and first line. Two lambdas on one line cannot be told apart, and are left out."""
    nodes: dict[tuple[str, int], list[Definition]] = {}
    found: dict[tuple[str, int], list[tuple[Definition, CodeType]]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            modules = [tree] if whole else [ast.Module([statement], []) for statement in tree.body]
            codes = [compile(module, "", "exec", flags, dont_inherit=True) for module in modules]
    except (SyntaxError, ValueError):
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            nodes.setdefault(
                (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])), []
            ).append(node)
        elif isinstance(node, ast.Lambda):
            nodes.setdefault(("<lambda>", node.lineno), []).append(node)
    for code in (inner for outer in codes for inner in nested(outer)):
        if len(candidates := nodes.get(key := (code.co_name, code.co_firstlineno), [])) == 1:
            found.setdefault(key, []).append((candidates[0], code))
    return found


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _meaning(code: CodeType) -> tuple[Any, ...]:
    constants = [
        _meaning(each)
        if isinstance(each, CodeType)
        else (repr(type(each)), each if isinstance(each, frozenset) else repr(each))
        for each in code.co_consts
    ]
    arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags & 0x2C
    return code.co_code, constants, code.co_names, code.co_varnames, code.co_freevars, arguments


@lru_cache(4096)
def local_names(node: Any) -> frozenset[str]:
    """The variables of a function or a comprehension."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        names = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        waiting: list[Any] = list(node.body) if isinstance(node.body, list) else [node.body]
    else:
        names, waiting = set(), [clause.target for clause in node.generators]
    while waiting:
        each = waiting.pop()
        if isinstance(
            each, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom
        ):
            raise Unsupported(f"`{type(each).__name__.lower().removesuffix('from')}` is not compiled")
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            names.add(each.id)
        elif isinstance(each, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler | ast.MatchAs) and each.name:
            names.add(each.name)
        if not isinstance(each, SCOPES):
            waiting += ast.iter_child_nodes(each)
    return frozenset(names)


@lru_cache(4096)
def changed_lists(node: Any) -> frozenset[ast.expr]:
    """The expressions that make a new list for a variable which the function changes in place."""
    changed, made = set(), []
    for each in ast.walk(node):
        match each:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.AugAssign(ast.Name(name)):
                changed.add(name)
            case ast.Attribute(ast.Name(name), method) if method in ("append", *CHANGES):
                changed.add(name)
            case ast.Call(ast.Attribute(_, "shuffle"), [ast.Name(name)]):
                changed.add(name)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                made.append((name, value))
    return frozenset(
        value
        for name, value in made
        if name in changed and isinstance(value, ast.List | ast.ListComp | ast.BinOp)
    )
