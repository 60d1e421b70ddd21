"""The entities of a file."""

from __future__ import annotations

import ast
from typing import Any

from graphdb.code.facts import Entity, Key, file_key, symbol_key
from graphdb.code.python.ir import member_key
from graphdb.code.python.parsing.syntax import FunctionNode, last_name, parameters, storable


class Symbols:
    """Definitions of one name in one scope share an entity. The last `def` or `class` shapes it."""

    def __init__(self, path: str, module: str, tree: ast.Module, line_count: int) -> None:
        self.path = path
        self.script = symbol_key(path, module)
        values = {"line": 1, "end_line": max(line_count, 1), **_docstring(tree)}
        name = module.rpartition(".")[2]
        self.entities = {
            self.script: Entity(self.script, "Script", name, module, file_key(path), values)
        }

    def function(self, owner: Key, node: FunctionNode, *, is_accessor: bool) -> Key:
        key = member_key(owner, node.name)
        if is_accessor and key in self.entities:
            self.entities[key].values["end_line"] = node.end_lineno
        else:
            cls = "Method" if self.entities[owner].cls == "Class" else "Function"
            values = {"signature": _signature(node), **_docstring(node)}
            self._add(key, cls, owner, node.name, node, values)
        for parameter in parameters(node.args):
            self.variable(key, parameter.arg, parameter, "Parameter")
        return key

    def cls(self, owner: Key, node: ast.ClassDef) -> Key:
        key = member_key(owner, node.name)
        bases = ", ".join(map(_source, [*node.bases, *node.keywords]))
        signature = f"{node.name}({bases})" if bases else node.name
        self._add(key, "Class", owner, node.name, node, {"signature": signature} | _docstring(node))
        return key

    def variable(self, owner: Key, name: str, node: ast.AST, cls: str = "Variable") -> Key:
        key = member_key(owner, name)
        if key not in self.entities:
            self._add(key, cls, owner, name, node, {})
        return key

    def _add(
        self, key: Key, cls: str, owner: Key, name: str, node: Any, values: dict[str, Any]
    ) -> None:
        values["line"], values["end_line"] = node.lineno, node.end_lineno
        if decorators := getattr(node, "decorator_list", None):
            values["decorators"] = [last_name(each) for each in decorators]
        parent = file_key(self.path) if owner == self.script else owner
        qualified_name = f"{self.entities[owner].qualified_name}.{name}"
        self.entities[key] = Entity(key, cls, name, qualified_name, parent, values)


def _docstring(node: ast.Module | ast.ClassDef | FunctionNode) -> dict[str, str]:
    text = ast.get_docstring(node)
    return {"docstring": storable(text)} if text else {}


def _signature(node: FunctionNode) -> str:
    given = node.args
    every = parameters(given)
    if given.defaults or len(every) > len(given.args) or any(p.annotation for p in every):
        inside = _source(given)
    else:  # Most are this simple, and `unparse` is slow.
        inside = ", ".join([parameter.arg for parameter in every])
    returns = f" -> {_source(node.returns)}" if node.returns else ""
    return f"{node.name}({inside}){returns}"


def _source(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return node.id
    try:
        return storable(ast.unparse(node))
    except (ValueError, RecursionError):  # Such as an integer with too many digits to print.
        return "..."
