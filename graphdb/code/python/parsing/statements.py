"""Lowers statements, keeping track of which definitions reach which point."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from graphdb.code.python import ir
from graphdb.code.python.ir import ANY_KEY, LITERAL, NO_REFERENCE, UNKNOWN, Register
from graphdb.code.python.parsing.calls import Calls
from graphdb.code.python.parsing.expressions import OPERATORS
from graphdb.code.python.parsing.scopes import Assigned, Carry, File, Reaching, Scope, merge
from graphdb.code.python.parsing.syntax import changed_names, dotted_name, last_name, literal_key


class Statements(Calls):
    def __init__(self, file: File, scope: Scope) -> None:
        super().__init__(file, scope)
        self.left = False  # By `return`, `raise`, `break` or `continue`.
        self.branches = 0  # How many the current statement is inside.
        self._jumps: list[list[Reaching]] = []  # For each loop, from its `break`s and `continue`s.

    def block(self, body: list[ast.stmt]) -> None:
        for node in body:
            if method := self._methods.get(type(node)):
                method(self, node)

    def _branch(self, start: Reaching, body: list[ast.stmt], ends: list[Reaching]) -> None:
        self.scope.reaching, self.left = start, False
        self.branches += 1
        self.block(body)
        self.branches -= 1
        if not self.left:
            ends.append(self.scope.reaching)

    def _meet(self, ends: list[Reaching]) -> None:
        self.left = not ends
        if ends:
            self.scope.reaching = merge(ends)

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.value(node.value)

    def _Assign(self, node: ast.Assign) -> None:
        match node.targets, node.value:
            case [ast.Tuple(targets)], ast.Tuple(sources) if len(targets) == len(sources):
                if not any(isinstance(part, ast.Starred) for part in (*targets, *sources)):
                    for target, each in zip(targets, list(map(self.value, sources)), strict=True):
                        self.store(target, each)
                    return
        value = self.value(node.value)
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._assign_name(target.id, node.value, value, node)
            else:
                self.store(target, value)

    def _assign_name(self, name: str, source: ast.expr, value: Register, node: ast.stmt) -> None:
        scope = self.scope
        self.assigned_once[name] = None if name in self.assigned_once else source
        if scope.kind == "function":
            alias = self.reference(source) if name[0].isupper() else NO_REFERENCE
            if isinstance(alias, ir.Defined | ir.Global | ir.Imported):
                return self.define(name, alias)  # It may be used as a base class.
            return self.assign(name, value, node)
        if scope.kind == "module":
            self.file.orm.variable(ir.member_key(scope.symbol, name), source, self.reference)
        if scope.kind == "class" and self._property(name, source, node):
            return None
        # `f = wrap(f)` is a decorator written out.
        wrapped = [d for d in scope.reaching.get(name, ()) if isinstance(d, ir.Defined)]
        match source:
            case ast.Call(function, [ast.Name(first), *_]) if wrapped and first == name:
                return self.rewrap(wrapped, last_name(function), value)
        is_type = isinstance(node, ast.AnnAssign) and last_name(node.annotation) == "TypeAlias"
        alias = self.reference(source, is_annotation=is_type)
        return self.assign(name, value, node, None if alias == NO_REFERENCE else alias)

    def _property(self, name: str, source: ast.expr, node: ast.stmt) -> bool:
        """`name = property(getter, setter)`."""
        if not isinstance(source, ast.Call) or self.library_name(source.func) != "property":
            return False
        given = dict(zip(("fget", "fset", "fdel"), source.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in source.keywords if keyword.arg}
        accessors = [
            (role, self.callee(given[role])[0]) for role in ("fget", "fset") if role in given
        ]
        self.assign(name, self.unit.collect(accessors), node)
        return True

    def rewrap(self, definitions: list[ir.Defined], decorator: str, value: Register) -> None:
        for definition in definitions:
            if function := self.file.interface.functions.get(definition.key):
                if decorator in ("staticmethod", "classmethod", "property"):
                    function.binding = decorator.removesuffix("method")
                else:
                    function.decorated = True
                    self.unit.write((ir.DECORATED, definition.key, ""), value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        given = self.value(node.value) if node.value else UNKNOWN
        declared = self.unit.pure(ir.Declared, self.annotation(node.annotation), UNKNOWN)
        told = declared
        if self.scope.kind == "function":
            match node.target, node.value:
                case ast.Name(), ast.Call(maker) if dotted_name(maker):
                    told = self.unit.pure(ir.Unless, declared, self.callee(maker)[0])
        value = self.unit.join((given, told))
        if not isinstance(node.target, ast.Name):
            self.store(node.target, value)
        elif node.value:
            self._assign_name(node.target.id, node.value, value, node)
        else:
            self.assign(node.target.id, value, node)
        if isinstance(node.target, ast.Name) and self.scope.kind == "function":
            self.scope.declared[node.target.id] = declared

    def _AugAssign(self, node: ast.AugAssign) -> None:
        left, right = self.value(node.target), self.value(node.value)
        method = f"__i{OPERATORS[type(node.op)]}__"
        if left > LITERAL:
            result = self.unit.special(left, method, node.lineno, right)
        else:
            result = self.operate(left, node.op, right, node.lineno)
        if isinstance(node.target, ast.Name):
            self.assigned_once[node.target.id] = None
        self.store(node.target, result)

    def _TypeAlias(self, node: Any) -> None:
        self.assign(node.name.id, UNKNOWN, node, self.annotation(node.value))

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                of, index = self.value(target.value), self.value(target.slice)
                self.unit.special(of, "__delitem__", node.lineno, index)
            elif not isinstance(target, ast.Name):
                self.value(target)
            elif self.scope.kind != "function":
                self.scope.reaching.pop(target.id, None)

    def _Global(self, node: ast.Global) -> None:
        if self.scope.kind != "module":
            self.scope.globals.update(node.names)

    def _Nonlocal(self, node: ast.Nonlocal) -> None:
        self.scope.nonlocals.update(node.names)

    def _Return(self, node: ast.Return) -> None:
        if node.value:
            self.returned.append(self.value(node.value))
        self.left = True

    def _Raise(self, node: ast.Raise) -> None:
        for part in filter(None, (node.exc, node.cause)):
            name = last_name(part)
            if dotted_name(part) and name[0].isupper() and not name.isupper():  # A class is called.
                self.value(ast.copy_location(ast.Call(part, [], []), part))
            else:
                self.value(part)
        self.left = True

    def _Break(self, node: ast.Break | ast.Continue) -> None:
        if self._jumps:
            self._jumps[-1].append(dict(self.scope.reaching))
        self.left = True

    _Continue = _Break

    def _Assert(self, node: ast.Assert) -> None:
        holds, self.scope.reaching = self.test(node.test)
        if node.msg:
            self.value(node.msg)
        self.scope.reaching = holds

    def _If(self, node: ast.If) -> None:
        ends: list[Reaching] = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(clause := rest[0], ast.If):  # `elif`s can be many.
            holds, fails = self.test(clause.test)
            self._branch(holds, clause.body, ends)
            self.scope.reaching, rest = fails, clause.orelse
        self._branch(self.scope.reaching, rest, ends)
        self._meet(ends)

    def _For(self, node: ast.For | ast.AsyncFor) -> None:
        element = self.iterate(node.iter, is_async=isinstance(node, ast.AsyncFor))
        if isinstance(node.target, ast.Name):
            self.assigned_once[node.target.id] = ast.Starred(node.iter)
        self._loop(node, lambda: self.store(node.target, element))

    _AsyncFor = _For

    def _While(self, node: ast.While) -> None:
        def start() -> None:
            self.scope.reaching = self.test(node.test)[0]

        self._loop(node, start)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, start: Callable[[], None]) -> None:
        scope = self.scope
        before = dict(scope.reaching)
        assigned, filled = changed_names(node.body)
        names = (assigned | filled) & before.keys()
        if scope.kind == "function":  # There a name is local even before it is assigned.
            names |= assigned
        carries = {name: Carry() for name in sorted(names - scope.globals - scope.nonlocals)}
        for name, carry in carries.items():
            scope.reaching[name] = (*before.get(name, ()), carry)
        start()
        ends: list[Reaching] = []
        self._jumps.append(ends)
        self._branch(scope.reaching, node.body, ends)
        self._jumps.pop()
        after = merge([before, *ends])
        for name, carry in carries.items():
            after[name] = tuple(found for found in after.get(name, ()) if found is not carry)
            if carry.cell:
                new = [found for found in after[name] if found not in before.get(name, ())]
                self.unit.write(carry.cell, self.unit.join(map(self.register, new)))
        scope.reaching, self.left = after, False
        if node.orelse:
            self._branch(dict(after), node.orelse, ends := [after])
            self._meet(ends)

    def _With(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            manager, line = self.value(item.context_expr), item.context_expr.lineno
            entered = self.unit.emit(ir.Enter(manager, isinstance(node, ast.AsyncWith), line))
            if item.optional_vars:
                self.store(item.optional_vars, entered)
        self.block(node.body)
        self.left = False  # The manager may swallow an exception.

    _AsyncWith = _With

    def _Try(self, node: ast.Try | ast.TryStar) -> None:
        scope = self.scope
        anywhere, start = dict(scope.reaching), len(scope.history)
        passed: list[Reaching] = []
        ends: list[Reaching] = []
        self._branch(scope.reaching, node.body, passed)
        for name, definition in scope.history[start:]:
            anywhere[name] = (*anywhere.get(name, ()), definition)
        self._branch(scope.reaching, node.orelse, ends if passed else [])
        for handler in node.handlers:
            scope.reaching = dict(anywhere)
            classes = self.value(handler.type) if handler.type else UNKNOWN
            if handler.name:
                scope.bind(handler.name, Assigned(self.unit.pure(ir.Instance, classes)))
            self._branch(scope.reaching, handler.body, ends)
        self._meet(ends)
        if node.finalbody:
            self._finally(node.finalbody, anywhere)

    def _finally(self, body: list[ast.stmt], anywhere: Reaching) -> None:
        """It sees all that the `try` may have left, but what follows it only a normal end."""
        normal = self.scope.reaching
        start = merge([normal, anywhere])
        self.scope.reaching = dict(start)
        self.block(body)
        after = self.scope.reaching
        after |= {n: normal[n] for n in normal if after.get(n) is start.get(n)}

    _TryStar = _Try

    def _Match(self, node: ast.Match) -> None:
        subject = self.value(node.subject)
        rest = self.scope.reaching
        ends: list[Reaching] = []
        for case in node.cases:
            self.scope.reaching = dict(rest)
            pattern = getattr(case.pattern, "pattern", None) or case.pattern
            if isinstance(pattern, ast.MatchClass):
                self.narrow(node.subject, self.value(pattern.cls), self.scope.reaching, {})
            self._pattern(case.pattern, subject)
            start = self.test(case.guard)[0] if case.guard else self.scope.reaching
            self._branch(start, case.body, ends)
        self._meet([*ends, rest])

    def _pattern(self, node: ast.pattern, value: Register) -> Register:
        """Binds a pattern's names, and returns the value as the pattern narrows it."""
        line = node.lineno
        match node:
            case ast.MatchValue(expected):
                self.value(expected)
            case ast.MatchAs(inner, name):
                value = self._pattern(inner, value) if inner else value
                if name:
                    self.assign(name, value, node)
            case ast.MatchStar(str(name)):
                self.assign(name, self.unit.collect([(ANY_KEY, value)]), node)
            case ast.MatchOr(options):
                return self.unit.join([self._pattern(option, value) for option in options])
            case ast.MatchSequence(parts):
                indexed = not any(isinstance(part, ast.MatchStar) for part in parts)
                for index, part in enumerate(parts):
                    key = str(index) if indexed else ANY_KEY
                    self._pattern(part, self.unit.element(value, line, key))
            case ast.MatchMapping(keys, parts, name):
                for index_, part in zip(keys, parts, strict=True):
                    item = self.unit.at(line, ir.Item, value, literal_key(index_), UNKNOWN)
                    self._pattern(part, item)
                if name:
                    self.assign(name, value, node)
            case ast.MatchClass(cls, positional, names, parts):
                value = self.unit.pure(ir.Narrow, value, self.value(cls), True)
                for index, part in enumerate(positional):
                    self._pattern(part, self.unit.element(value, 0, str(index)))
                for name, part in zip(names, parts, strict=True):
                    self._pattern(part, self.unit.attribute(value, name, line))
        return value
