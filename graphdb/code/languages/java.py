"""Java's syntax. Its names are resolved with Kotlin's, in `jvm`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from graphdb.code.languages.core.model import UNKNOWN, Kind, Parameter
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import Walker, child, children, part, words

if TYPE_CHECKING:
    from tree_sitter import Node

CONSTRUCTOR = "<init>"
_FACTORY = re.compile(r"(?i)retrofit|client|service|\.build\(\)$")


class JvmWalker(Walker):
    """Packages and imports, which Kotlin writes as Java does."""

    def package(self, header: Node | None) -> None:
        name = self.dotted(header)
        self.begin(name, name)

    def dotted(self, node: Node | None) -> str:
        name = child(node, "identifier", "scoped_identifier", "qualified_identifier")
        return "".join(self.text(name).replace("`", "").split())

    def is_factory(self, receiver: Node | None, method: str) -> bool:
        """Whether it makes what its class literal names, as Retrofit's `create` does."""
        if method == "get" and receiver is not None:
            return self.text(part(receiver, 0)) == "ViewModelProvider"
        return method == "create" and bool(_FACTORY.search(self.text(receiver)))

    def imported(self, node: Node, alias: Node | None) -> None:
        name = self.dotted(node)
        term = self.make("module", name)
        if child(node, "asterisk", "*"):
            self.unit.wildcards.append(term)
        else:
            self.import_as(self.text(alias) or name.rpartition(".")[2], term)
        self.site("import", term, node, self.top)


class JavaWalker(JvmWalker):
    GRAMMAR = ("tree_sitter_java", "language")
    THIS = words("this")
    SUPER = words("super")
    BLOCKS = words("""block for_statement catch_clause try_with_resources_statement switch_block
        switch_rule static_initializer""")
    SKIPPED = words("package_declaration module_declaration break_statement continue_statement")
    MEMBERS: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_identifier": ("scope", "name"),
    }
    TYPE_MEMBERS: ClassVar = {"scoped_type_identifier": (0, -1)}
    WRAPPERS: ClassVar = {"parenthesized_expression": 0, "annotated_type": -1, "wildcard": -1}
    CASTS: ClassVar = {"cast_expression": "type"}
    ELEMENTS: ClassVar = {"array_access": "array"}
    ARRAYS: ClassVar = {"array_type": "element"}
    LITERALS: ClassVar = {
        "decimal_integer_literal": "int",
        "character_literal": "char",
        "true": "boolean",
        "false": "boolean",
        "class_literal": "Class",
    }
    STRINGS = words("string_literal")

    def start(self) -> None:
        self.package(child(self.root, "package_declaration"))

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        self.imported(node, None)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        kind: Kind = "interface" if node.type.startswith(("interface", "annotation")) else "class"
        body = part(node, "body")
        number = self.declare(kind, self.text(part(node, "name")), node, scope, body, static=True)
        header = scope.within(number)
        self._type_variables(node, header)
        bases = children(part(node, "superclass"))
        bases += children(part(child(node, "super_interfaces", "extends_interfaces"), 0))
        self.unit.declarations[number].bases = [self.term(one, header) for one in bases]
        self.visit(header, child(node, "modifiers"), *(child(b, "type_arguments") for b in bases))
        inner = self.body_of(number, header)
        if components := part(node, "parameters"):
            made = self.declare("constructor", CONSTRUCTOR, components, inner)
            self._parameters(components, inner.within(made), named=True)
            for one in children(components, "formal_parameter"):
                held = self.typed(part(one, "type"), inner)
                for accessor in "variable", "function":
                    self.declare(accessor, self.text(part(one, "name")), one, inner, value=held)
        self.visit(inner, body)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _type_variables(self, node: Node, scope: Scope) -> None:
        for one in children(child(node, "type_parameters")):
            bound = part(child(one, "type_bound"), 0)
            self.type_variable(child(one, "type_identifier"), bound, scope)

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        result, body, modifiers = part(node, "type"), part(node, "body"), child(node, "modifiers")
        number = self.declare(
            "function" if result else "constructor",
            self.text(part(node, "name")) if result else CONSTRUCTOR,
            node,
            scope,
            body,
            static=child(modifiers, "static") is not None,
            private=child(modifiers, "private") is not None,
        )
        inner = scope.within(number)
        self._type_variables(node, inner)
        self._parameters(part(node, "parameters"), inner, named=True)
        self.unit.declarations[number].value = self.typed(result, inner)
        self.visit(inner, modifiers, result, child(node, "throws"), body)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _parameters(self, parameters: Node | None, scope: Scope, *, named: bool) -> None:
        for one in children(parameters, "formal_parameter", "spread_parameter", "identifier"):
            variadic = one.type == "spread_parameter"
            declarator = child(one, "variable_declarator") or one
            type_ = part(one, -2 if variadic else "type")
            held = self.typed(type_, scope)
            formal = Parameter("", self.type_name(type_, scope), variadic=variadic)
            name = self.text(part(declarator, "name") or one)
            held = self.builtin("Array", held) if variadic else held
            self.parameter(name, one, held, scope, formal if named else None)
            self.visit(scope, type_, child(one, "modifiers"))

    def on_lambda_expression(self, node: Node, scope: Scope) -> None:
        inner, parameters = scope.block(), part(node, "parameters")
        if parameters is not None and parameters.type == "identifier":
            self.bind(self.text(parameters), UNKNOWN, inner)
        self._parameters(parameters, inner, named=False)
        self.visit(inner, part(node, "body"))

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        type_ = part(node, "type")
        if self.text(type_) == "var":
            type_ = None
        for one in children(node, "variable_declarator") or [node]:
            value = part(one, "value")
            held = self.typed(type_, scope, value)
            if part(one, "dimensions"):
                held = self.builtin("Array", held)
            inner = self.variable(
                part(one, "name"), held, node if scope.body else one, scope, value
            )
            self.visit(inner, child(node, "modifiers"), type_, value)

    on_local_variable_declaration = on_constant_declaration = on_field_declaration

    def on_resource(self, node: Node, scope: Scope) -> None:
        if part(node, "name"):
            self.on_field_declaration(node, scope)
        else:
            self.visit_rest(node, scope)

    def on_enum_constant(self, node: Node, scope: Scope) -> None:
        arguments, body = part(node, "arguments"), part(node, "body")
        inner = self.variable(part(node, "name"), scope.this, node, scope, arguments or body)
        made = self.calling(self.delegation("this", scope), children(arguments), scope)
        self.site("call", made, node, inner)
        self.visit(inner, arguments)
        if body is not None:
            self._anonymous(self.text(part(node, "name")), scope.this, body, inner)

    def _anonymous(self, name: str, base: int, body: Node, scope: Scope) -> None:
        number = self.declare("class", f"<{name}>", body, scope, body, bases=[base], member=False)
        self.visit(self.body_of(number, scope), body)

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        inner, type_, value = scope.block(), part(node, "type"), part(node, "value")
        held = self.make("element", of=self.term(value, scope))
        if self.text(type_) != "var":
            held = self.typed(type_, scope)
            self.visit(scope, type_)
        self.bind(self.text(part(node, "name")), held, inner)
        self.visit(scope, value)
        self.visit(inner, part(node, "body"))

    def on_catch_formal_parameter(self, node: Node, scope: Scope) -> None:
        types = children(child(node, "catch_type"))
        held = self.typed(types[0], scope) if len(types) == 1 else UNKNOWN
        self.bind(self.text(part(node, "name")), held, scope)
        self.visit(scope, *types)

    def on_instanceof_expression(self, node: Node, scope: Scope) -> None:
        if name := part(node, "name"):
            self.bind(self.text(name), self.typed(part(node, "right"), scope), scope, name.end_byte)
        self.visit_rest(node, scope, name)

    def on_type_pattern(self, node: Node, scope: Scope) -> None:
        self.bind(self.text(part(node, -1)), self.typed(part(node, 0), scope), scope, node.end_byte)
        self.visit(scope, part(node, 0))

    on_record_pattern_component = on_type_pattern

    def on_labeled_statement(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope, part(node, 0))

    def on_element_value_pair(self, node: Node, scope: Scope) -> None:
        self.visit(scope, part(node, "value"))

    def on_switch_label(self, node: Node, scope: Scope) -> None:
        """A bare name may be a constant of the enum that is switched on."""
        self.visit_rest(node, scope, *children(node, "identifier"))

    def on_method_invocation(self, node: Node, scope: Scope) -> None:
        made = self.later(self._invocation, node, scope) if self._made(node) else None
        self.site("call", made or self.term(node, scope), part(node, "name") or node, scope)
        self.visit_rest(node, scope, part(node, "name"))

    def term_method_invocation(self, node: Node, scope: Scope) -> int:
        type_ = self._made(node)
        return self.typed(type_, scope) if type_ else self._invocation(node, scope)

    def _made(self, call: Node) -> Node | None:
        """The `Api` of `retrofit.create(Api.class)`."""
        if not self.is_factory(part(call, "object"), self.text(part(call, "name"))):
            return None
        given = children(part(call, "arguments"))
        return part(given[0], 0) if [one.type for one in given] == ["class_literal"] else None

    def _invocation(self, node: Node, scope: Scope) -> int:
        name, whole = self.text(part(node, "name")), part(node, "object")
        callee = self.make("name", name, scope.frame)  # No variable hides a method.
        if whole is not None:
            of = self.term(whole, scope)
            if whole.type != "super" and child(node, "super"):
                of = self.make("instance", of=of)
            callee = self.make("member", name, of)
        return self.calling(callee, children(part(node, "arguments")), scope)

    def on_object_creation_expression(self, node: Node, scope: Scope) -> None:
        type_, body = part(node, "type"), child(node, "class_body")
        self.site("call", self.term(node, scope), node, scope)
        self.visit(scope, child(type_, "type_arguments"))
        self.visit_rest(node, scope, type_, body)
        if body is not None:
            self._anonymous(self.type_name(type_, scope), self.term(type_, scope), body, scope)

    def term_object_creation_expression(self, node: Node, scope: Scope) -> int:
        type_ = part(node, "type")
        if type_ is not None and type_.type == "generic_type":
            type_ = part(type_, 0)
        callee = self.make("new", of=self.term(type_, scope))
        return self.calling(callee, children(part(node, "arguments")), scope)

    def on_explicit_constructor_invocation(self, node: Node, scope: Scope) -> None:
        callee = self.delegation(self.text(part(node, "constructor")), scope)
        self.call(self.calling(callee, children(part(node, "arguments")), scope), None, node, scope)

    def on_method_reference(self, node: Node, scope: Scope) -> None:
        whole = part(node, 0)
        self.visit(scope, whole)
        if not child(node, "new"):
            method = self.make("member", self.text(part(node, -1)), self.term(whole, scope))
            self.site("use", self.make("function", of=method), node, scope)

    def term_field_access(self, node: Node, scope: Scope) -> int:
        if self.text(part(node, "field")) == "this":
            return self.typed(part(node, "object"), scope)
        return self.member(node, scope)

    def term_generic_type(self, node: Node, scope: Scope) -> int:
        return self.generic(self.term(part(node, 0), scope), children(part(node, 1)), scope)

    def term_integral_type(self, node: Node, scope: Scope) -> int:
        return self.make("builtin", self.text(node))

    term_boolean_type = term_floating_point_type = term_integral_type
