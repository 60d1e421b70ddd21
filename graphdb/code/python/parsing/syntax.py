"""Questions that a piece of syntax answers by itself."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from graphdb.code.analysis import HOLE
from graphdb.code.python.ir import ANY_KEY

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
ADDING_METHODS = frozenset(
    {"add", "append", "appendleft", "extend", "insert", "put", "put_nowait", "setdefault", "update"}
)
_CHAINED = (ast.Call, ast.Subscript)
_PERCENT_FIELD = re.compile(r"%(?:\([^)]*\))?[-#0 +]*[\d*]*(?:\.[\d*]+)?[a-zA-Z%]")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")


def parameters(given: ast.arguments) -> list[ast.arg]:
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return [parameter for parameter in every if parameter]


def storable(text: str) -> str:
    """An escape can put half a surrogate pair in a string, which UTF-8 can't hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.c()` and `c[0]`."""
    while isinstance(node, _CHAINED):
        node = node.func if isinstance(node, ast.Call) else node.value
    name: str = getattr(node, "attr", None) or getattr(node, "id", "")
    return name


def dotted_name(node: ast.expr) -> str | None:
    tail = ""
    while isinstance(node, ast.Attribute):
        tail = f".{node.attr}{tail}"
        node = node.value
    return node.id + tail if isinstance(node, ast.Name) else None


def literal_key(node: ast.expr | None) -> str:
    """How a key or an index is told apart: `'name` for a string, digits for a number."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str):
            return f"'{storable(node.value[:80])}"
        if isinstance(node.value, int) and node.value < 2**63:
            return str(int(node.value))
    return ANY_KEY


def template(node: ast.expr, known: Callable[[ast.expr], str | None] = lambda _: None) -> str:
    """A string expression's text, with `HOLE` for each part that is neither literal nor `known`."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(values):
            return "".join(template(value, known) for value in values)
        case ast.FormattedValue(value):
            return template(value, known)
        case ast.BinOp(op=ast.Add()):
            return "".join(template(term, known) for term in terms(node))
        case ast.BinOp(ast.BinOp(op=ast.Mod()), ast.Mod()):
            return HOLE
        case ast.BinOp(left, ast.Mod()):
            return _PERCENT_FIELD.sub(_fill, template(left, known))
        case ast.Call(ast.Attribute(text, "format" | "format_map")):
            return _BRACE_FIELD.sub(_fill, template(text, known))
        case ast.Call(ast.Attribute(text, "strip" | "lstrip" | "rstrip"), []):
            return template(text, known)
        case ast.Call(ast.Attribute(ast.Constant(str(glue)), "join"), [ast.List() | ast.Tuple()]):
            parts: list[ast.expr] = node.args[0].elts  # type: ignore[attr-defined]
            return glue.join(template(part, known) for part in parts)
    return known(node) or HOLE


def terms(node: ast.expr) -> list[ast.expr]:
    """The operands of `a + b + c`, without recursion: such chains can be very long."""
    found = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        found.append(node.right)
        node = node.left
    return [node, *reversed(found)]


def _fill(field: re.Match[str]) -> str:
    return field[0][0] if field[0] in ("%%", "{{", "}}") else HOLE


def statements(body: Sequence[ast.AST], *, nested: bool = False) -> Iterator[ast.AST]:
    """The statements of a block at any depth. With `nested`, those in definitions too."""
    pending = list(body)
    while pending:
        yield (node := pending.pop())
        if nested or not isinstance(node, FunctionNode | ast.ClassDef):
            for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, part, ())


def changed_names(body: list[ast.stmt]) -> tuple[set[str], set[str]]:
    """The names that a block assigns, and those that it adds elements to."""
    targets: list[ast.expr] = []
    containers: list[ast.expr] = []
    for node in statements(body):
        if isinstance(node, ast.Assign):
            targets += node.targets
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.For):
            targets.append(node.target)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            method = node.value.func
            if isinstance(method, ast.Attribute) and method.attr in ADDING_METHODS:
                containers.append(method.value)
    names = set()
    while targets:
        target = targets.pop()
        if isinstance(target, ast.Name):
            names.add(target.id)
        elif isinstance(target, ast.Tuple | ast.List):
            targets += target.elts
        elif isinstance(target, ast.Starred):
            targets.append(target.value)
        elif isinstance(target, ast.Subscript):
            containers.append(target.value)
    filled = set()
    for container in containers:
        while isinstance(container, ast.Subscript):
            container = container.value
        if isinstance(container, ast.Name):
            filled.add(container.id)
    return names, filled
