"""Follows an expression to where its value is made: through variables, imports and calls."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property

from msgspec import msgpack

from graphdb.code.application.registry import ROUTE_CODE
from graphdb.code.application.routes.files import Expr, File, Frame, spans
from graphdb.code.application.routes.model import RETURN, SELF, Unit
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, file_key

READER = "routes.reader"
_DEEPEST = 24
_STEPS = 400  # For one value, so that code which doubles its work at each step costs no more.


class Program:
    """`wanted` gathers the parameters that were met with no call to give them a value."""

    def __init__(self, application: Application) -> None:
        self.application, self.graph = application, application.graph
        self._notes = application.notes(READER)
        self._files: dict[str, File] = {}
        self.marked = [self.file(path) for path in sorted(self._notes)]
        self.wanted: list[Expr] = []
        self._steps = 0

    def file(self, path: str) -> File:
        """One that lacks the reader's marker is read now, as it may hold a constant or a caller."""
        if path not in self._files:
            notes = self._notes.get(path)
            if notes is None and path.endswith(ROUTE_CODE):
                notes = self.application.referenced(READER, path)
            unit = msgpack.decode(notes, type=Unit) if notes else Unit()
            self._files[path] = File(path, unit, self.application.facts(path))
        return self._files[path]

    def calls(self, *names: str) -> Iterator[Expr]:
        for file in self.marked:
            for name in names:
                yield from file.calls.get(name, ())

    def scopes(self) -> Iterator[Expr]:
        for file in self.marked:
            yield from (Expr(file, number) for number in file.scope_terms.values())

    def value(self, expr: Expr) -> Expr:
        """As far as it can be followed."""
        self._steps = _STEPS
        return self._value(expr, 0)

    def chain(self, expr: Expr) -> list[Expr]:
        """Its value, then what that is a method or member of, and so on."""
        found: list[Expr] = []
        while expr and len(found) < _DEEPEST:
            found.append(expr := self.value(expr))
            expr = expr.of if expr.term.op == "member" else expr.receiver
        return found

    def origin(self, expr: Expr) -> str:
        """Where it is from, as `httpx.Client` or `axios.default.create`. Types stand for values."""
        names = []
        for each in self.chain(expr):
            if each.term.op == "call" and not each.receiver:
                names += [one.name for one in self.chain(self._library_base(each.of))]
            elif each.term.op != "text":
                names.append(each.name)
        return ".".join(filter(None, reversed(names)))

    def _library_base(self, callee: Expr) -> Expr:
        """A Python class that only adds to a library's stands for that."""
        made = self.value(callee)
        if made.term.op == "scope" and made.file.path.endswith(".py"):
            for base in made.scope.bases:
                imported = _bound(made.file, 0, base)
                if imported and self.value(imported).term.op == "member":
                    return imported
        return callee

    def callers(self, file: File, scope: int) -> Iterator[Expr]:
        """The calls of a function, or of one that it overrides."""
        symbol = file.symbol(file.scopes[scope])
        if symbol is None:
            return
        graph, lines = self.graph, dict[str, set[int]]()
        for key in symbol.key, *(link.end for link in graph.outgoing(symbol.key, "OVERRIDES")):
            for link in graph.incoming(key, "CALLS"):
                if link.confidence == "compiler" and link.start in graph.paths:
                    lines.setdefault(graph.paths[link.start], set()).update(link.lines)
        for path in sorted(lines):
            for call in self.file(path).calls.get(symbol.name, ()):
                if not lines[path].isdisjoint(range(call.term.line, call.term.end_line + 1)):
                    yield call

    def passed(self, parameter: Expr, call: Expr) -> Expr:
        term = parameter.term
        if call.file.path.endswith(".swift") and term.labels[0] == "_":
            before = [parameter.file.terms[v[0]] for v in parameter.scope.bindings.values()]
            return call.argument(sum(t.labels == ("_",) and t.of < term.of for t in before))
        return call.argument(term.labels[0], term.of) or Expr(parameter.file, term.args[0])

    def module(self, file: File, name: str, line: int = 0) -> File | None:
        """The file that an import leads to."""
        if not file.path.endswith(".py"):
            paths = [k.removeprefix(file_key("")) for k in file.targets.get(line, ())]
            paths = [path for path in paths if path in self.application.paths]
            last = posixpath.basename(name).partition(".")[0]
            paths = [path for path in paths if len(paths) == 1 or f"/{last}" in f"/{path}"]
            return self.file(paths[0]) if paths else None
        rest = name.lstrip(".")
        if dots := len(name) - len(rest):
            folder = posixpath.join(file.path, *[".."] * dots, *rest.split("."))
            stem = posixpath.normpath(folder)
            paths = [f"{stem}.py", posixpath.normpath(f"{stem}/__init__.py")]
        else:
            paths = self._modules.get(name, [])
            paths = sorted(paths, key=lambda p: -len(posixpath.commonprefix([p, file.path])))
        return next((self.file(path) for path in paths if path in self.application.paths), None)

    def definition(self, symbol: Entity) -> Expr | None:
        file = self.file(self.graph.paths[symbol.key])
        terms = file.definitions.get(symbol.name, ())
        return next((Expr(file, n) for n in terms if spans(symbol, file.terms[n].line)), None)

    def symbol(self, expr: Expr) -> Entity | None:
        """What the analyzers have found a name or member to mean."""
        term, entities = expr.term, self.graph.entities
        for line in dict.fromkeys((term.end_line, term.line)):
            keys = {k for k in expr.file.targets.get(line, ()) if k in entities}
            found = [entities[key] for key in keys if entities[key].name == term.name]
            if len(found) == 1:
                return found[0]
        return None

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """Python's, by each name that they have from a folder which is no package."""
        found: dict[str, list[str]] = {}
        paths = self.application.paths
        for path in paths:
            if path.endswith(".py"):
                parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
                for start in range(len(parts)):
                    if not start or "/".join([*parts[:start], "__init__.py"]) not in paths:
                        found.setdefault(".".join(parts[start:]), []).append(path)
        return found

    @cached_property
    def _classes(self) -> dict[tuple[str, str], list[Entity]]:
        found: dict[tuple[str, str], list[Entity]] = {}
        for each in self.graph.of_class("Class"):
            found.setdefault((_family(self.graph.paths[each.key]), each.name), []).append(each)
        return found

    def _class(self, file: File, name: str) -> Expr | None:
        """The file's own of that name, or else the language's only one."""
        found = self._classes.get((_family(file.path), name.rpartition(".")[2]), [])
        found = [each for each in found if self.graph.paths[each.key] == file.path] or found
        return self.definition(found[0]) if len(found) == 1 else None

    def _value(self, expr: Expr, depth: int) -> Expr:
        while depth < _DEEPEST and self._steps > 0:
            self._steps -= 1
            if not (further := self._step(expr, depth + 1)):
                break
            expr = further
        return expr

    def _step(self, expr: Expr, depth: int) -> Expr | None:
        match expr.term.op:
            case "name":
                return self._local(expr, expr.term.name) or self._linked(expr)
            case "member":
                return self._member(expr, depth) or self._linked(expr)
            case "import":
                file = self.module(expr.file, expr.term.name, expr.term.line)
                whole = _bound(file, 0, "module.exports") if file else None
                return whole if whole and whole.term.op != "group" else None
            case "parameter":
                frame = expr.frames[0] if expr.frames else None
                if frame and (frame.file, frame.scope) == (expr.file, expr.term.scope):
                    return self.passed(expr, expr.caller)
                self.wanted.append(expr)
            case "call":
                callee = self._value(expr.of, depth)
                if callee.term.op == "scope" and len(expr.frames) < _DEEPEST:
                    returned = callee.scope.bindings.get(RETURN, [])
                    file = callee.file
                    returned = [n for n in returned if file.terms[n].op != "unknown"]
                    if len(returned) == 1:
                        frame = Frame(file, callee.term.of, expr.file, expr.number)
                        return Expr(file, returned[0], (frame, *expr.frames))
        return None

    def _local(self, expr: Expr, name: str) -> Expr | None:
        """In its own scope, the last binding before it. In one around that, the last of all."""
        file, own = expr.file, expr.term.scope
        sees_members = file.path.endswith((".kt", ".java", ".swift"))
        for number in file.enclosing(own):
            scope = file.scopes[number]
            if name in SELF and scope.kind == "class":
                return Expr(file, file.scope_terms[number])
            terms = scope.bindings.get(name)
            if terms and (scope.kind != "class" or sees_members or number == own):
                if number == own:
                    later = [] if scope.kind == "function" else terms
                    terms = [n for n in terms if n < expr.number] or later
                if terms:
                    return Expr(file, terms[-1], expr.frames if scope.kind == "function" else ())
        return None

    def _linked(self, expr: Expr) -> Expr | None:
        if symbol := self.symbol(expr):
            found = self.definition(symbol)
            return None if found and found[:2] == expr[:2] else found
        is_visible = expr.term.op == "name" and expr.file.path.endswith((".kt", ".java", ".swift"))
        return self._class(expr.file, expr.term.name) if is_visible else None

    def _member(self, expr: Expr, depth: int) -> Expr | None:
        name = expr.term.name
        if expr.of.term.op == "name" and (set_ := self._local(expr, f"{expr.of.name}.{name}")):
            return set_
        owner = self._value(expr.of, depth)
        if name == "default" and expr.of.term.op == "import" and owner != expr.of:
            return owner
        match owner.term.op:
            case "group":
                return owner.argument(name)
            case "import":
                return self._imported(owner, name, expr)
            case "call":
                owner = self._value(owner.of, depth)
            case "typed" | "parameter":
                owner = self._class(owner.file, owner.term.name) or owner
        if owner.term.op == "scope" and owner.scope.kind == "class":
            return _bound(owner.file, owner.term.of, name)
        return None

    def _imported(self, module: Expr, name: str, member: Expr) -> Expr | None:
        source = module.term.name
        if file := self.module(module.file, source, module.term.line):
            whole = _bound(file, 0, "module.exports")
            names = f"exports.{name}", f"module.exports.{name}", name
            found = [whole and whole.argument(name), *(_bound(file, 0, one) for one in names)]
            if first := next((one for one in found if one and one[:2] != member[:2]), None):
                return first
        inner = source + name if source.endswith(".") else f"{source}.{name}"
        if module.file.path.endswith(".py") and self.module(module.file, inner):
            return module.file.imported(inner)
        return None


def _bound(file: File, scope: int, name: str) -> Expr | None:
    terms = file.scopes[scope].bindings.get(name)
    return Expr(file, terms[-1]) if terms else None


def _family(path: str) -> str:
    suffix = path.rpartition(".")[2]
    return {"kt": "java", "tsx": "ts"}.get(suffix, suffix)
