"""Python's syntax as a `Unit`."""

from __future__ import annotations

import ast
import warnings

from graphdb.code.application.routes.model import RETURN, UNKNOWN, Builder, Scope, Unit

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def read(data: bytes) -> Unit | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
    except (SyntaxError, ValueError, MemoryError):
        return None
    reader = _Reader()
    reader.term(tree)
    return reader.unit


class _Reader(Builder):
    def term(self, node: ast.AST | None) -> int:
        if node is None:
            return UNKNOWN
        outer = self.lines
        if isinstance(node, ast.expr | ast.stmt):
            self.lines = node.lineno, node.end_lineno or node.lineno
        found = self._expression(node) if isinstance(node, ast.expr) else self._statement(node)
        self.lines = outer
        return found

    def _expression(self, node: ast.expr) -> int:
        term = self.term
        match node:
            case ast.Name(name):
                return self.add("name", name)
            case ast.Constant(str(text)):
                return self.add("text", text.encode(errors="replace").decode())
            case ast.Constant(True):
                return self.add("typed", "True")
            case ast.Attribute(owner, name):
                return self.add("member", name, term(owner))
            case ast.Call(callee, args, keywords):
                of = term(callee)
                items = [("", term(one)) for one in args]
                items += [(one.arg or "**", term(one.value)) for one in keywords]
                return self.labelled("call", of, items)
            case ast.JoinedStr(parts):
                return self.add("join", args=map(term, parts))
            case ast.BinOp(left, ast.Add(), right):
                return self.add("join", args=(term(left), term(right)))
            case ast.BinOp(left, ast.Mod(), right):
                values = right.elts if isinstance(right, ast.Tuple) else [right]
                callee_term = self.add("member", "format", term(left))
                return self.labelled("call", callee_term, [("", term(one)) for one in values])
            case ast.FormattedValue(value) | ast.Await(value):
                return term(value)
            case ast.List(values) | ast.Tuple(values) | ast.Set(values):
                return self.labelled("group", UNKNOWN, [("", term(one)) for one in values])
            case ast.Dict(keys, values):
                labels = [
                    ascii(k.value).strip("'") if isinstance(k, ast.Constant) else "" for k in keys
                ]
                return self.add("group", args=map(term, values), labels=labels)
            case ast.Lambda():
                return self._function(node, "")
        return self._within(node)

    def _statement(self, node: ast.AST) -> int:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.bind(node.name, self._function(node, node.name))
            case ast.ClassDef():
                scope = Scope("class", node.name, 0, *self.lines)
                scope.decorators = [self.term(one) for one in node.decorator_list]
                scope.bases = [self.dotted(self.term(one)) for one in node.bases]
                with self.inside(scope) as made:
                    for one in node.body:
                        self.term(one)
                self.bind(node.name, made)
            case ast.Assign(targets, value):
                self._assign(targets, self.term(value))
            case ast.AnnAssign(target, annotation, given):
                self._assign([target], self.term(given) or self.add("typed", _type(annotation)))
            case ast.AugAssign(target, ast.Add(), value):
                self._assign([target], self.add("join", args=(self.term(target), self.term(value))))
            case ast.withitem(value, ast.expr() as target):
                self._assign([target], self.term(value))
            case ast.For(target) | ast.AsyncFor(target):
                self._assign([target], UNKNOWN)
                self._within(node)
            case ast.Return(given):
                self.bind(RETURN, self.term(given))
            case ast.Import(names):
                for alias in names:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.bind(alias.asname or module, self.add("import", module))
            case ast.ImportFrom(origin, names, level):
                source = self.add("import", "." * level + (origin or ""))
                for alias in names:
                    self.bind(alias.asname or alias.name, self.add("member", alias.name, source))
            case ast.Expr(ast.Constant()):
                pass
            case _:
                self._within(node)
        return UNKNOWN

    def _within(self, node: ast.AST) -> int:
        for one in ast.iter_child_nodes(node):
            self.term(one)
        return UNKNOWN

    def _assign(self, targets: list[ast.expr], value: int) -> None:
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List):
                self._assign(target.elts, UNKNOWN)
            elif name := self.dotted(self.term(target)):
                self.bind(name, value)

    def _function(self, node: _Function, name: str) -> int:
        scope, given = Scope("function", name, 0, *self.lines), node.args
        if not isinstance(node, ast.Lambda):
            scope.decorators = [self.term(one) for one in node.decorator_list]
        ordered = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(ordered) - len(given.defaults)), *given.defaults]
        parameters = [
            (one, self.term(default))
            for one, default in zip(
                ordered + given.kwonlyargs, defaults + given.kw_defaults, strict=True
            )
            if one.arg not in ("self", "cls")
        ]
        with self.inside(scope) as made:
            for place, (one, default) in enumerate(parameters):
                kind = _type(one.annotation)
                self.bind(one.arg, self.add("parameter", kind, place, [default], [one.arg]))
            if isinstance(node, ast.Lambda):
                self.bind(RETURN, self.term(node.body))
            else:
                for statement in node.body:
                    self.term(statement)
        return made


def _type(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation).strip("'") if annotation else ""
