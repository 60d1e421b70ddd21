"""Finds the strings that may be SQL, and the symbols that they count for."""

from __future__ import annotations

import ast
from collections import deque

from graphdb.code.analysis import HOLE, Text, may_be_sql
from graphdb.code.facts import Key
from graphdb.code.python.ir import member_key
from graphdb.code.python.parsing.symbols import Symbols
from graphdb.code.python.parsing.syntax import (
    FunctionNode,
    dotted_name,
    last_name,
    parameters,
    storable,
    template,
    terms,
)

_LONGEST = 100_000  # Constants that are built from each other can double at every line.
_WRAPPERS = frozenset({"SQL", "cleandoc", "dedent", "text"})
_TEXT_NODES = (ast.Constant, ast.JoinedStr, ast.BinOp, ast.Call, ast.Name, ast.Attribute)


def sql_texts(tree: ast.Module, symbols: Symbols) -> list[Text]:
    return _Finder(symbols).find(tree)


class _Finder:
    """A string with a name counts where that name is used, and failing that where it is."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._owner = symbols.script
        self._named: dict[tuple[Key, str], list[Text]] = {}  # By scope and name, in order.
        self._used: set[int] = set()
        self._found: dict[tuple[Key, int, str], Text] = {}
        self._waiting: deque[tuple[Key, FunctionNode]] = deque()

    def find(self, tree: ast.Module) -> list[Text]:
        self._walk(tree.body)
        while self._waiting:
            self._owner, function = self._waiting.popleft()
            for parameter in parameters(function.args):
                self._named[self._owner, parameter.arg] = []
            self._walk([*function.args.defaults, *function.body])
        for texts in self._named.values():
            for text in texts:
                if id(text) not in self._used:
                    self._add(text.owner, text.line, text.text)
        return sorted(self._found.values(), key=lambda text: (text.line, text.owner, text.text))

    def _walk(self, nodes: list[ast.stmt] | list[ast.AST]) -> None:
        pending: list[ast.AST] = list(nodes[::-1])
        while pending:
            pending += self._visit(pending.pop())[::-1]

    def _visit(self, node: ast.AST) -> list[ast.AST]:
        """Returns the parts that are still to be looked at."""
        if isinstance(node, _TEXT_NODES):
            return self._expression(node)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._waiting.append((member_key(self._owner, node.name), node))
                return list(node.decorator_list)
            case ast.ClassDef():
                outer, self._owner = self._owner, member_key(self._owner, node.name)
                self._walk(node.body)
                self._owner = outer
                return []
            case ast.Expr(ast.Constant()):  # A docstring.
                return []
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                text = template(value, self._known)
                if text.strip(HOLE):
                    self._name(name, node.lineno, text)
                    return self._holes(value)
                self._named.setdefault((self._owner, name), [])
                return [value]
            case ast.AugAssign(ast.Name(name) as target, ast.Add(), value):
                if start := self._known(target):
                    text = start + template(value, self._known)
                    self._name(name, node.lineno, text, replace=True)
                    return self._holes(value)
        return list(ast.iter_child_nodes(node))

    def _expression(self, node: ast.expr) -> list[ast.AST]:
        if isinstance(node, ast.Name | ast.Attribute):
            for text in self._lookup(node) if isinstance(node.ctx, ast.Load) else ():
                self._used.add(id(text))
                # A local's text stays at its own line, where it can be read.
                line = text.line if text.owner == self._owner else node.lineno
                self._add(self._owner, line, text.text)
            return [node.value] if isinstance(node, ast.Attribute) else []
        if isinstance(node, ast.Call) and last_name(node) in _WRAPPERS:
            return list(ast.iter_child_nodes(node))
        if self._add(self._owner, node.lineno, template(node, self._known)):
            return self._holes(node)
        return list(terms(node) if len(terms(node)) > 1 else ast.iter_child_nodes(node))

    def _holes(self, node: ast.expr) -> list[ast.AST]:
        """The parts of a string expression that its template leaves out."""
        match node:
            case ast.Constant() | ast.Name() | ast.Attribute():
                return []
            case ast.BinOp(op=ast.Add()):
                return [hole for term in terms(node) for hole in self._holes(term)]
            case ast.JoinedStr(parts) | ast.List(parts) | ast.Tuple(parts):
                return [hole for part in parts for hole in self._holes(part)]
            case ast.FormattedValue(value):
                return self._holes(value)
            case ast.BinOp(_, ast.Mod(), values):
                return [values]
            case ast.Call(ast.Attribute(_, "format"), arguments, keywords):
                return [*arguments, *keywords]
        return [] if template(node, self._known).strip(HOLE) else [node]

    def _name(self, name: str, line: int, text: str, *, replace: bool = False) -> None:
        variable = self._symbols.entities.get(member_key(self._owner, name))
        owner = variable.key if variable and variable.cls == "Variable" else self._owner
        texts = self._named.setdefault((self._owner, name), [])
        if replace and texts:
            line = texts[-1].line
            self._used.discard(id(texts.pop()))
        texts.append(Text(owner, line, text[:_LONGEST]))

    def _known(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Call) and len(node.args) == 1 and last_name(node) in _WRAPPERS:
            return template(node.args[0], self._known)
        if texts := self._lookup(node):
            self._used.add(id(texts[-1]))
            return texts[-1].text
        return None

    def _lookup(self, node: ast.expr) -> list[Text]:
        if not isinstance(node, ast.Name | ast.Attribute) or not (dotted := dotted_name(node)):
            return []
        head, _, name = dotted.rpartition(".")
        entities, script = self._symbols.entities, self._symbols.script
        if head and head not in ("self", "cls"):
            return self._named.get((member_key(script, head), name), [])
        scope = self._owner
        while scope in entities:
            is_class = entities[scope].cls == "Class"
            visible = is_class if head else not is_class or scope == self._owner
            if visible and (scope, name) in self._named:
                return self._named[scope, name]
            scope = entities[scope].parent
        return [] if head else self._named.get((script, name), [])

    def _add(self, owner: Key, line: int, text: str) -> bool:
        if found := may_be_sql(text):
            self._found[owner, line, text] = Text(owner, line, storable(text))
        return found
