"""Imports and exports, of ES modules and CommonJS, and what else assignment declares."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphdb.code.languages.core.model import SCRIPT, UNKNOWN
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import child, children, part
from graphdb.code.languages.javascript.syntax import JavaScriptWalker

if TYPE_CHECKING:
    from tree_sitter import Node

WHOLE = "="  # Among a file's exports: what the module itself is.
STAR = "*"  # The modules whose exports it passes on.
_EXPORTS = ("exports", "module.exports")


class ModuleWalker(JavaScriptWalker):
    def start(self) -> None:
        super().start()
        self._assigned: list[tuple[Node, Scope]] = []
        self._fields: list[tuple[str, int, Node, Node, Scope]] = []

    def _module(self, source: Node | None, scope: Scope) -> int:
        term = self.make("module", self.key_name(source))
        if source is not None:
            self.site("import", term, source, scope)
        return term

    def _export(self, name: str, term: int) -> None:
        self.unit.exports.setdefault(name, []).append(term)

    def _taken(self, name: str, module: int, node: Node) -> int:
        term = self.make("member", name, module)
        self.site("use", term, node, self.top)
        return term

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        clause = child(node, "import_clause", "import_require_clause")
        module = self._module(part(node, "source") or part(clause, "source"), scope)
        for one in children(clause):
            if one.type == "identifier":
                whole = part(node, "source") is None
                self.import_as(
                    self.text(one), module if whole else self._taken("default", module, one)
                )
            elif one.type == "namespace_import":
                self.import_as(self.text(part(one, 0)), module)
            for named in children(one, "import_specifier"):
                name = self.key_name(part(named, "name"))
                alias = self.text(part(named, "alias")) or name
                self.import_as(alias, self._taken(name, module, named))

    def on_export_statement(self, node: Node, scope: Scope) -> None:
        declaration, source = part(node, "declaration"), part(node, "source")
        if scope is not self.top:
            self.visit(scope, declaration)
            return
        module = self._module(source, scope) if source else UNKNOWN
        if declaration is not None:
            self.visit(scope, *children(node, "decorator"), declaration)
            for name in self._declared_by(declaration):
                self._export("default" if child(node, "default") else name, self.make("name", name))
        elif value := part(node, "value") or (part(node, -1) if child(node, "=") else None):
            name = "default" if child(node, "default") else WHOLE
            self._export(name, self._exported(value, "default", node))
        elif everything := child(node, "namespace_export"):
            self._export(self.key_name(everything.children[-1]), module)
        elif child(node, "*"):
            self._export(STAR, module)
        for one in children(child(node, "export_clause")):
            name = self.key_name(part(one, "name"))
            term = self._taken(name, module, one) if source else self.make("name", name)
            self._export(self.key_name(part(one, "alias")) or name, term)

    def _declared_by(self, node: Node) -> list[str]:
        if node.type == "ambient_declaration":
            node = part(node, 0) or node
        patterns = [part(one, "name") for one in children(node, "variable_declarator")]
        names = [name for one in patterns for name, _ in self.pattern(one, UNKNOWN, None)]
        return [self.text(one).partition(".")[0] for one in names or [part(node, "name") or node]]

    def _exported(self, value: Node, name: str, node: Node) -> int:
        name = self.text(part(value, "name")) or name
        if not self.definition(name, value, node, self.top):
            self.visit(self.top, value)
        return self.term(value, self.top)

    def required(self, node: Node | None) -> Node | None:
        """The specifier, in `require("a")` or `import("a")`."""
        if node is None or node.type != "call_expression":
            return None
        callee, source = part(node, "function"), part(part(node, "arguments"), 0)
        is_word = callee is not None and callee.type in ("identifier", "import")
        if not is_word or self.text(callee) not in ("require", "import"):
            return None
        plain = source and source.type in self.STRINGS and not child(source, *self.HOLES)
        return source if plain else None

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        if source := self.required(node):
            self.known[node.id] = self._module(source, scope)
        elif child(node, "super"):
            callee = self.delegation("super", scope)
            self.call(self.calling(callee, (), scope), None, node, scope)
        else:
            self.visit_call(node, scope)

    def on_variable_declarator(self, node: Node, scope: Scope) -> None:
        source = value = part(node, "value")
        while source is not None and source.type == "member_expression":
            source = part(source, "object")
        if scope is not self.top or not self.required(source):
            super().on_variable_declarator(node, scope)
            return
        for name, term in self.pattern(part(node, "name"), self.term(value, scope), scope):
            self.import_as(self.text(name), term)
            self.site("use", term, name, scope)
        self.visit(scope, source)

    def on_assignment_expression(self, node: Node, scope: Scope) -> None:
        left, value = part(node, "left") or node, part(node, "right") or node
        whole, name = part(left, "object"), self.text(part(left, "property"))
        holder = self.text(whole) if whole and whole.end_byte - whole.start_byte < 200 else ""
        if f"{holder}.{name}" == "module.exports":
            self._export(WHOLE, self._whole(value, node, scope))
        elif holder in _EXPORTS and scope is self.top:
            self._export(name, self._exported(value, name, node))
        elif holder == "this" and self._field(name, value, node, scope):
            self.visit(scope, value)
        elif not (scope is self.top and self._method(holder, name, value, node)):
            if left.type != "member_expression":
                self._assigned += [(one, scope) for one, _ in self.pattern(left, UNKNOWN, None)]
            self.visit_rest(node, scope)

    def _whole(self, value: Node, node: Node, scope: Scope) -> int:
        if scope is not self.top:
            self.visit(scope, value)
        elif value.type == "object":
            self.record(value, scope, scope)
        else:
            return self._exported(value, "default", node)
        return self.term(value, scope)

    def _field(self, name: str, value: Node, node: Node, scope: Scope) -> bool:
        """In JavaScript, to assign to `this.name` in a class is to declare it."""
        inner = self.bodies.get(scope.this)
        if inner is None or "typescript" in self.GRAMMAR[0]:
            return False
        self._fields.append((name, self.term(value, scope), node, value, inner))
        return True

    def _method(self, holder: str, name: str, value: Node, node: Node) -> bool:
        """`A.prototype.name = function`, and `a.name = function`."""
        under = holder.removesuffix(".prototype")
        function = self.function_in(value)
        if function is None or not under.isidentifier():
            return False
        receiver = self.make("name", under)
        number = self.declare(
            "function", name, node, self.top, part(function, "body"), under=under,
            receiver=receiver, receiver_name=under, static=under == holder,
        )  # fmt: skip
        this = receiver if under == holder else self.make("member", "prototype", receiver)
        self.function(function, self.top, number, this)
        self.known[node.id] = self.declared(number)
        return True

    def finish(self) -> None:
        methods = {
            (one.parent, one.name) for one in self.unit.declarations if one.kind == "function"
        }
        for name, held, node, value, inner in self._fields:
            if (inner.owner, name) not in methods:  # `this.f = this.f.bind(this)`
                self.declare("variable", name, node, inner, value, value=held)
        # A variable without a declared type may hold anything once it is assigned to.
        loose = {self._forget(one, scope) for one, scope in self._assigned}
        for one in self.unit.declarations:
            top = one.parent == SCRIPT and one.kind == "variable"
            if top and one.name in loose and one.value not in self.declared_types:
                one.value = UNKNOWN

    def _forget(self, name: Node, scope: Scope) -> str | None:
        """Gives the name if it is not a local variable's."""
        term = self.unit.terms[self.name(name, scope)]
        if term.op == "local" and term.of not in self.declared_types:
            while scope.parent is not None and self.text(name) not in scope.names:
                scope = scope.parent
            self.bind(self.text(name), UNKNOWN, scope)
        return term.name if term.op == "name" else None
