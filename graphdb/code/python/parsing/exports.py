"""Reads a module's `__all__`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from graphdb.code.python import ir
from graphdb.code.python.parsing.syntax import statements


def exports(tree: ast.Module, reference: Callable[[ast.expr], ir.Reference]) -> ir.Exports | None:
    """None if it is computed in a way that can't be followed. Then every public name counts."""
    parts: list[ast.expr] = []
    for node in statements(tree.body):
        match node:
            case (
                ast.Assign([ast.Name("__all__")], value)
                | ast.AugAssign(ast.Name("__all__"), ast.Add(), value)
                | ast.AnnAssign(ast.Name("__all__"), _, ast.expr() as value)
                | ast.Expr(
                    ast.Call(ast.Attribute(ast.Name("__all__"), "extend" | "append"), [value])
                )
            ):
                parts.append(value)
    found = ir.Exports()
    if not parts:
        return None
    while parts:
        match parts.pop():
            case ast.Constant(str(name)) if name.isidentifier():
                found.names.append(name)
            case ast.List(elements) | ast.Tuple(elements):
                parts += elements
            case ast.BinOp(left, ast.Add(), right):
                parts += left, right
            case ast.Starred(inner) | ast.Call(ast.Name("list" | "tuple" | "sorted"), [inner]):
                parts.append(inner)
            case ast.Attribute(module, "__all__"):
                found.modules.append(reference(module))
            case ast.Name("__all__"):
                pass
            case _:
                return None
    found.names.sort()
    return found
