"""The control-flow graph of a function, built in one pass over its statements."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from graphdb.code.python.parsing.syntax import FunctionNode

ENTRY, EXIT = 0, 1
TRUE, FALSE, EXCEPTION = "true", "false", "exception"

_SAFE = (ast.Pass, ast.Break, ast.Continue, ast.Global, ast.Nonlocal, ast.Try, ast.TryStar)
_MOST_COPIED = 2  # Copies of a `finally` within a `finally` multiply, so deeper ones get none.


class Edge(NamedTuple):
    """The way out of a node. An `implicit` one rests on an exception that no code here raises."""

    source: int
    branch: str = ""
    implicit: bool = False


Frontier = list[Edge]  # The edges that lead to whatever comes next.
Jumps = defaultdict[str, Frontier]  # Those that still seek their target, by the kind of jump.


class Graph:
    """A node is an index into `statements`, and `into` has the edges that lead to it.

    A `finally` block has nodes for each way through it, so that the ways don't mix. A statement
    that can't be reached has a node, and no edges.
    """

    def __init__(self, function: FunctionNode) -> None:
        self.statements: list[ast.AST] = [function, function]
        self.into: list[Frontier] = [[], []]
        self.subjects: list[tuple[int, int]] = []  # Each `match` with each of its cases.
        self._jumps: Jumps = defaultdict(list)
        self._finally_depth = 0
        has_docstring = ast.get_docstring(function, clean=False) is not None
        end = self._block(function.body[has_docstring:], [Edge(ENTRY)])
        raised = [e for e in self._jumps["raise"] if not (e.implicit and e.branch == EXCEPTION)]
        self.into[EXIT] = [*end, *self._jumps["return"], *raised]

    def _node(self, statement: ast.AST, frontier: Frontier) -> int:
        node = len(self.statements)
        self.statements.append(statement)
        self.into.append(list(dict.fromkeys(frontier)))
        is_bare = isinstance(statement, ast.ExceptHandler) and statement.type is None
        if not (is_bare or isinstance(statement, _SAFE)):
            self._jumps["raise"] += _failing(self._out(node))
        return node

    def _out(self, node: int, branch: str = "") -> Frontier:
        return [Edge(node, branch)] if self.into[node] else []

    @contextmanager
    def _catching(self) -> Iterator[Jumps]:
        """Holds back the jumps that leave the block."""
        outer, self._jumps = self._jumps, defaultdict(list)
        yield self._jumps
        self._jumps = outer

    def _pass_on(self, jumps: Jumps) -> None:
        for kind, frontier in jumps.items():
            self._jumps[kind] += frontier

    def _block(self, body: Sequence[ast.stmt], frontier: Frontier) -> Frontier:
        for statement in body:
            frontier = self._statement(statement, self._node(statement, frontier))
        return frontier

    def _statement(self, statement: ast.stmt, node: int) -> Frontier:
        match statement:
            case ast.If():
                return self._if(statement, node)
            case ast.While() | ast.For() | ast.AsyncFor():
                return self._loop(statement, node)
            case ast.Try() | ast.TryStar():
                return self._try(statement, node)
            case ast.With() | ast.AsyncWith():
                return self._with(statement, node)
            case ast.Match():
                return self._match(statement, node)
            case ast.Assert():
                self._jumps["raise"] += self._out(node, FALSE)
                return self._out(node, TRUE)
            case ast.Raise():
                self._jumps["raise"] += self._out(node, EXCEPTION)
                return []
            case ast.Return() | ast.Break() | ast.Continue():
                self._jumps[type(statement).__name__.lower()] += self._out(node)
                return []
        return self._out(node)

    def _if(self, statement: ast.If, node: int) -> Frontier:
        ends = self._block(statement.body, self._out(node, TRUE))
        # A chain of `elif` can be too long for recursion.
        while len(statement.orelse) == 1 and isinstance(statement.orelse[0], ast.If):
            statement = statement.orelse[0]
            node = self._node(statement, self._out(node, FALSE))
            ends += self._block(statement.body, self._out(node, TRUE))
        return ends + self._block(statement.orelse, self._out(node, FALSE))

    def _loop(self, statement: ast.While | ast.For | ast.AsyncFor, node: int) -> Frontier:
        with self._catching() as jumps:
            end = self._block(statement.body, self._out(node, TRUE))
        self.into[node] += end + jumps.pop("continue", [])
        broken = jumps.pop("break", [])
        self._pass_on(jumps)
        done = [] if is_endless(statement) else self._out(node, FALSE)
        return broken + self._block(statement.orelse, done)

    def _match(self, statement: ast.Match, node: int) -> Frontier:
        ends, unmatched = [], self._out(node)
        for case in statement.cases:
            test = self._node(case, unmatched)
            if unmatched:
                self.subjects.append((node, test))
            ends += self._block(case.body, self._out(test, TRUE))
            is_sure = case.guard is None and _is_irrefutable(case.pattern)
            unmatched = [] if is_sure else self._out(test, FALSE)
        return ends + unmatched

    def _with(self, statement: ast.With | ast.AsyncWith, node: int) -> Frontier:
        with self._catching() as jumps:
            end = self._block(statement.body, self._out(node))
        swallowed = [edge._replace(implicit=True) for edge in jumps["raise"]]
        # However the block is left, `__exit__` may raise.
        failed = _failing([*end, *(edge for kind in jumps for edge in jumps[kind])])
        if len(statement.items) > 1:  # The first manager guards the others.
            swallowed += failed + _failing(self._out(node))
        elif not isinstance(statement.items[0].optional_vars, ast.Name | None):
            swallowed += _failing(self._out(node))
        jumps["raise"] = list(dict.fromkeys(jumps["raise"] + failed))
        self._pass_on(jumps)
        return list(dict.fromkeys(end + swallowed))

    def _try(self, statement: ast.Try | ast.TryStar, node: int) -> Frontier:
        if not statement.finalbody:
            return self._handled(statement, node)
        with self._catching() as ways:
            ways["next"] = self._handled(statement, node)
        kinds = [kind for kind in ways if ways[kind]]
        is_copied = kinds and self._finally_depth < _MOST_COPIED
        after: Frontier = []
        self._finally_depth += 1
        for group in [[kind] for kind in kinds] if is_copied else [kinds]:
            end = self._block(statement.finalbody, [edge for kind in group for edge in ways[kind]])
            for kind in group:
                (after if kind == "next" else self._jumps[kind]).extend(end)
        self._finally_depth -= 1
        return after

    def _handled(self, statement: ast.Try | ast.TryStar, node: int) -> Frontier:
        with self._catching() as jumps:
            end = self._block(statement.body, self._out(node))
        raised = jumps.pop("raise", [])
        self._pass_on(jumps)
        end = self._block(statement.orelse, end)
        if isinstance(statement, ast.TryStar):
            return end + self._group_handlers(statement.handlers, raised)
        for handler in statement.handlers:
            test = self._node(handler, raised)
            end = end + self._block(handler.body, self._out(test, TRUE))
            raised = self._out(test, FALSE) if handler.type else []
        self._jumps["raise"] += raised
        return end

    def _group_handlers(self, handlers: list[ast.ExceptHandler], raised: Frontier) -> Frontier:
        """Each `except*` has its turn, whatever the one before did. What is left is raised."""
        end: Frontier = []
        for handler in handlers:
            test = self._node(handler, raised)
            with self._catching() as jumps:
                handled = self._block(handler.body, self._out(test, TRUE))
            unmatched = self._out(test, FALSE)
            end = handled if handler is handlers[0] else handled + unmatched
            raised = unmatched + handled + jumps.pop("raise", [])
            self._pass_on(jumps)
        self._jumps["raise"] += raised
        return end


def is_endless(statement: ast.AST) -> bool:
    match statement:
        case ast.While(ast.Constant(value)):
            return bool(value)
    return False


def _failing(frontier: Frontier) -> Frontier:
    return [Edge(edge.source, EXCEPTION, True) for edge in frontier]


def _is_irrefutable(pattern: ast.pattern) -> bool:
    match pattern:
        case ast.MatchAs(inner):
            return inner is None or _is_irrefutable(inner)
        case ast.MatchOr(patterns):
            return _is_irrefutable(patterns[-1])
    return False
