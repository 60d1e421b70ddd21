"""The variables that a statement reads, binds and updates."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

from graphdb.code.python.parsing.syntax import ADDING_METHODS, FunctionNode, parameters

# A part of a variable is one of its object's attributes, or one of these.
BINDING = ""  # Only which object it names.
WHOLE = "*"

Access = tuple[str, str]  # A variable, and a part of it.

_MUTATORS = ADDING_METHODS | {"clear", "discard", "pop", "popitem", "popleft", "remove"}
_MUTATORS |= {"reverse", "sort"}
_BLOCKS = frozenset({"body", "orelse", "finalbody", "handlers", "cases"})
_NONE: frozenset[str] = frozenset()


def header(node: ast.AST) -> list[Any]:
    """The children of a statement or clause, without its blocks."""
    found: list[Any] = []
    for name, value in ast.iter_fields(node):
        if name not in _BLOCKS:
            found += value if isinstance(value, list) else [value]
    return [each for each in found if isinstance(each, ast.AST)]


class Effects:
    """Of a statement, or of a compound one's header."""

    def __init__(self) -> None:
        self.reads: set[Access] = set()
        self.binds: set[str] = set()  # These hide the definitions before them.
        self.binds_if_true: set[str] = set()  # The targets of `for`, `except` and `case`.
        self.updates: set[Access] = set()  # These don't: they are partial, or may not happen.
        self.locals: set[str] = set()  # Those that its own scope binds, and no nested one.
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.deferred: Effects | None = None  # Those of the function that it binds to a name.
        # Each with the comprehension variables around it, and whether it is sure to be evaluated.
        self._pending: list[tuple[Any, frozenset[str], bool]] = []

    @classmethod
    def of(cls, node: ast.AST) -> Effects:
        own = cls()
        match node:
            case ast.For() | ast.AsyncFor():
                own._walk([node.target])
                own.binds_if_true, own.binds = own.binds, set()
                own._walk([node.iter], sure=False)  # Only before the first turn.
            case ast.match_case():
                own._walk([node.pattern])
                own.binds_if_true, own.binds = own.binds, set()
                compared, own.reads = own.reads, set()
                own._walk([node.guard], sure=False)
                own.reads = compared | {it for it in own.reads if it[0] not in own.binds_if_true}
                if node.guard:  # A guard that fails leaves the captures bound.
                    own.updates.update((name, BINDING) for name in own.binds_if_true)
            case ast.ExceptHandler():
                own._walk([node.type])
                own.binds_if_true = {node.name} if node.name else set()
                own.locals |= own.binds_if_true
            case ((ast.FunctionDef() | ast.AsyncFunctionDef()) as function) | ast.Assign(
                value=ast.Lambda() as function
            ):
                own._walk([node])
                own.deferred = _free(function)
                if not getattr(function, "decorator_list", None):  # Nothing can call it yet.
                    own.updates -= own.deferred.updates
            case ast.ClassDef():
                own._walk([node])
            case _:
                own._walk(header(node) if _BLOCKS.intersection(node._fields) else [node])
        return own

    def definitions(self) -> set[Access]:
        return self.updates | {(name, BINDING) for name in self.binds | self.binds_if_true}

    def _walk(self, nodes: Iterable[Any], *, sure: bool = True) -> Effects:
        """Without recursion, since a chain of operators can be very long."""
        self._later(nodes, _NONE, sure)
        while self._pending:
            self._visit(*self._pending.pop())
        return self

    def _later(self, nodes: Iterable[Any], hidden: frozenset[str], sure: bool) -> None:
        self._pending += [(node, hidden, sure) for node in nodes if node is not None]

    def _bind(self, name: str, sure: bool) -> None:
        self.locals.add(name)
        if sure:
            self.binds.add(name)
        else:
            self.updates.add((name, BINDING))

    def _read(self, name: str, part: str, hidden: frozenset[str]) -> None:
        if name not in hidden:
            self.reads.add((name, part))

    def _visit(self, node: Any, hidden: frozenset[str], sure: bool) -> None:
        later = self._later
        match node:
            case ast.Name(name, context):
                if not isinstance(context, ast.Store):
                    self._read(name, WHOLE if isinstance(context, ast.Load) else BINDING, hidden)
                if not isinstance(context, ast.Load) and name not in hidden:
                    self._bind(name, sure)
            case ast.Constant():
                pass
            case ast.Attribute(ast.Name(name), part, ast.Load()):
                self._read(name, part, hidden)
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                self._update(node, hidden)
                self._operand(node.value, hidden, sure)
                later([getattr(node, "slice", None)], hidden, sure)
            case ast.Expr(ast.Call(ast.Attribute(owner, method)) as call) if method in _MUTATORS:
                self._update(owner, hidden)
                self._operand(owner, hidden, sure)
                later([*call.args, *call.keywords], hidden, sure)
            case ast.Call(ast.Attribute(owner, method)):  # A method may read all of its object.
                if method in _MUTATORS:
                    self._update(owner, hidden)
                later([owner, *node.args, *node.keywords], hidden, sure)
            case ast.AugAssign(target, _, value):
                if isinstance(target, ast.Name):
                    self._read(target.id, WHOLE, hidden)
                elif root := _root(target):
                    self._read(*root, hidden)
                later([target, value], hidden, sure)
            case ast.AnnAssign(target, _, value):  # A function doesn't evaluate the annotation.
                if value or not isinstance(target, ast.Name):
                    later([target, value], hidden, sure)
                else:
                    self.locals.add(target.id)
            case ast.BoolOp(_, [first, *rest]):
                later([first], hidden, sure)
                later(rest, hidden, False)
            case ast.Assert(test, message):
                later([test], hidden, sure)
                later([message], hidden, False)
            case ast.Compare(left, _, [right, *others]):
                later([left, right], hidden, sure)
                later(others, hidden, False)
            case ast.IfExp(test, body, orelse):
                later([test], hidden, sure)
                later([body, orelse], hidden, False)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._comprehension(node, hidden, sure)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                self._definition(node, hidden, sure)
            case ast.alias(name, asname):
                self._bind(asname or name.partition(".")[0], sure)
            case ast.Global(names):
                self.globals.update(names)
            case ast.Nonlocal(names):
                self.nonlocals.update(names)
            case (
                ast.MatchAs(name=str(name))
                | ast.MatchStar(name=str(name))
                | ast.MatchMapping(rest=str(name))
                | ast.ExceptHandler(name=str(name))
            ):
                self._bind(name, sure)
                later(ast.iter_child_nodes(node), hidden, sure)
            case _:
                later(ast.iter_child_nodes(node), hidden, sure)

    def _operand(self, node: ast.expr, hidden: frozenset[str], sure: bool) -> None:
        """To write to an object is not to read what it holds."""
        if isinstance(node, ast.Name):
            self._read(node.id, BINDING, hidden)
        else:
            self._later([node], hidden, sure)

    def _update(self, node: ast.expr, hidden: frozenset[str]) -> None:
        if (root := _root(node)) and root[0] not in hidden:
            self.updates.add(root)

    def _comprehension(self, node: Any, hidden: frozenset[str], sure: bool) -> None:
        first = node.generators[0]
        self._later([first.iter], hidden, sure)
        own = Effects()._walk(each.target for each in node.generators).binds
        inside = [each for each in ast.iter_child_nodes(node) if each is not first]
        self._later([*inside, first.target, *first.ifs], hidden | own, False)

    def _definition(self, node: Any, hidden: frozenset[str], sure: bool) -> None:
        if not isinstance(node, ast.Lambda):
            self._bind(node.name, sure)
        self._later(header(node), hidden, sure)
        free = _free(node)
        self.reads.update(each for each in free.reads if each[0] not in hidden)
        self.updates.update(each for each in free.updates if each[0] not in hidden)


def _root(node: ast.expr) -> Access | None:
    """`("a", "b")` for `a.b[0].c`, and the whole of `a` for `a[0].b`."""
    part = WHOLE
    while isinstance(node, ast.Attribute | ast.Subscript):
        part, node = getattr(node, "attr", WHOLE), node.value
    return (node.id, part) if isinstance(node, ast.Name) else None


def _free(node: FunctionNode | ast.ClassDef | ast.Lambda) -> Effects:
    """What the body of a nested scope does to the variables around it."""
    inner = Effects()._walk(node.body if isinstance(node.body, list) else [node.body])
    free = Effects()
    if isinstance(node, ast.ClassDef):  # Its own names don't hide any from its methods.
        free.reads = inner.reads
        own = inner.locals - inner.nonlocals
    else:
        own = (inner.locals - inner.nonlocals) | inner.globals
        own.update(each.arg for each in parameters(node.args))
        free.reads = {each for each in inner.reads if each[0] not in own}
    free.updates = {each for each in inner.definitions() if each[0] not in own}
    return free
