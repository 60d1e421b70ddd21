"""The declarations, expressions and types of JavaScript and TypeScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from graphdb.code.languages.core.model import UNKNOWN, Kind, Parameter
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import Walker, child, children, part, words

if TYPE_CHECKING:
    from tree_sitter import Node

SUFFIX = re.compile(r"(\.d(?=\.[cm]?ts$))?\.([cm]?[jt]s|[jt]sx)$")
_FUNCTIONS = words("arrow_function function_expression generator_function")
_WRAPPING = words("memo forwardRef useCallback observer")  # Each gives the function that it takes.

_PREFIXED = ("await_expression", "unary_expression")


def _callee(call: Node) -> Node | None:
    """The grammar reads `await f<T>()` as `(await f)<T>()`, and `!f<T>()` likewise."""
    callee = part(call, "function")
    while callee is not None and callee.type in _PREFIXED:
        callee = part(callee, -1)
    return callee


class JavaScriptWalker(Walker):
    GRAMMAR = ("tree_sitter_javascript", "language")
    NAMES = words("identifier shorthand_property_identifier")
    THIS = words("this this_type")
    SUPER = words("super")
    BLOCKS = words("statement_block for_statement switch_body class_static_block")
    SKIPPED = words("jsx_closing_element index_signature")
    MEMBERS: ClassVar = {"member_expression": ("object", "property"), "nested_identifier": (0, -1)}
    TYPE_MEMBERS: ClassVar = {"nested_type_identifier": ("module", "name")}
    CALLS: ClassVar = {
        "call_expression": ("function", "arguments"),
        "new_expression": ("constructor", "arguments"),
    }
    WRAPPERS: ClassVar = {
        **dict.fromkeys(("parenthesized_expression", "non_null_expression"), 0),
        **dict.fromkeys(("satisfies_expression", "type_annotation", "parenthesized_type"), 0),
        **dict.fromkeys(("readonly_type", "constraint", "instantiation_expression"), 0),
        **dict.fromkeys(("sequence_expression", "assignment_expression"), -1),
    }
    ARRAYS: ClassVar = {"array_type": 0}
    LITERALS: ClassVar = {"null": "null", "undefined": "null", "array": "Array", "regex": "RegExp"}
    STRINGS = words("string template_string")
    HOLES = words("template_substitution")

    def start(self) -> None:
        name = SUFFIX.sub("", self.path)
        self.begin(name, self.path, name)
        self.bodies: dict[int, Scope] = {}  # Of classes, by their `this`.
        self.declared_types: set[int] = set()
        self._homes: dict[int, Scope] = {}  # Of what `var` declares, by node.

    def key_name(self, node: Node | None) -> str:
        return self.text(node).strip("'\"")

    def typed(self, type_: Node | None, scope: Scope, value: Node | None = None) -> int:
        term = super().typed(type_, scope, value)
        if type_ is not None:
            self.declared_types.add(term)
        return term

    def unwrapped(self, node: Node | None) -> Node | None:
        while node is not None and node.type.startswith(("parenthesized_e", "as_", "satisfies_")):
            node = part(node, 0)
        return node

    def function_in(self, value: Node | None) -> Node | None:
        value = self.unwrapped(value)
        while value is not None and value.type == "call_expression":
            callee = part(value, "function")
            name = part(callee, "property") or child(value, "identifier")
            value = part(part(value, "arguments"), 0) if self.text(name) in _WRAPPING else None
        return value if value is not None and value.type in _FUNCTIONS else None

    def definition(
        self, name: str, value: Node | None, node: Node, scope: Scope, *, static: bool = False
    ) -> bool:
        """Declare a function, class or object with methods under the name that it is given."""
        inside = self.unwrapped(value)
        if value is None or inside is None:
            return False
        if function := self.function_in(value):
            number = self.declare(
                "function", name, node, scope, part(function, "body"), static=static
            )
            self.function(function, scope, number, scope.this)
            self.visit(scope.within(number), part(node, "type"), part(inside, "function"))
        elif inside.type == "class":
            number = self._class(inside, scope, name)
        elif inside.type == "object" and any(self._method_in(one) for one in children(inside)):
            number = self.declare("object", name, node, scope, inside, static=static)
            inner = Scope(scope, number, scope.frame, self.declared(number), body=True)
            self.record(inside, scope, inner)
            self.visit(inner, part(node, "type"))
        else:
            return False
        self.known[value.id] = self.declared(number)
        return True

    def _method_in(self, entry: Node) -> bool:
        return entry.type == "method_definition" or bool(self.function_in(part(entry, "value")))

    def record(self, node: Node, outer: Scope, inner: Scope) -> None:
        """Declare the entries of an object literal in `inner`."""
        for one in children(node):
            name = self.key_name(part(one, "key") or part(one, "name") or one)
            value = part(one, "value") or one
            if one.type == "method_definition":
                number = self.declare("function", name, one, inner, part(one, "body"), static=True)
                self.known[one.id] = self.declared(number)
                self.function(one, outer, number, inner.this)
            elif one.type == "spread_element" or not self.definition(
                name, value, one, inner, static=True
            ):
                self.visit(outer, one)
                if inner is not self.top and one.type != "spread_element":
                    held = self.term(value, outer)
                    self.declare("variable", name, one, inner, value=held, static=True)

    def hide(self, name: str, scope: Scope) -> None:
        """Members are reached only through `this`, so they hide nothing."""

    def term_object(self, node: Node, scope: Scope) -> int:
        entries = children(node)
        labels = tuple(
            "" if one.type == "spread_element"
            else self.key_name(part(one, "key") or part(one, "name") or one) or " "
            for one in entries
        )  # fmt: skip
        values = (
            part(one, "value") or (part(one, 0) if one.type == "spread_element" else one)
            for one in entries
        )
        return self.make(
            "record", args=tuple(self.term(one, scope) for one in values), labels=labels
        )

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name = self.text(part(node, "name"))
        self.function(node, scope, self.declare("function", name, node, scope, part(node, "body")))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_arrow_function(self, node: Node, scope: Scope) -> None:
        self.function(node, scope, None)

    on_function_expression = on_generator_function = on_method_definition = on_arrow_function
    on_function_type = on_call_signature = on_construct_signature = on_arrow_function
    on_method_signature = on_constructor_type = on_arrow_function

    def function(self, node: Node, scope: Scope, number: int | None, this: int = UNKNOWN) -> None:
        """The inside of a function, which is anonymous if it has no `number`."""
        inner = scope.within(scope.owner if number is None else number)
        arrow = node.type == "arrow_function"
        if not arrow:
            inner.this = this
        if node.type in _FUNCTIONS and (own := part(node, "name")):
            self.bind(self.text(own), UNKNOWN if number is None else self.declared(number), inner)
        self._type_variables(node, inner)
        for one in children(part(node, "parameters")) or node.children_by_field_name("parameter"):
            type_, pattern = part(one, "type"), part(one, "pattern") or one
            held = self.typed(type_, inner)
            if pattern.type == "this":
                inner.this = held
            for name, term in self.pattern(pattern, held, inner):
                formal = None if number is None else Parameter()
                self.parameter(self.text(name), one, term, inner, formal)
            if child(one, "accessibility_modifier", "readonly") and scope.body:
                self.declare("variable", self.text(pattern), one, scope, value=held)
            self.visit(inner, type_, part(one, "value"), *children(one, "decorator"))
        result, body = part(node, "return_type"), part(node, "body")
        if number is not None:
            value = self.typed(result, inner)
            if result is None and not child(node, "*"):
                value = self.term(self._returned(body), inner)
                value = self.builtin("Promise", value) if child(node, "async") else value
            self.unit.declarations[number].value = value
        self.visit(inner, result)
        if body is not None and body.type == "statement_block":
            self.visit_rest(body, inner)
        else:
            self.visit(inner, body)

    def _returned(self, body: Node | None) -> Node | None:
        """What a function gives, if it ends with its only `return`."""
        if body is None or body.type != "statement_block":
            return body
        last = part(body, -1)
        if last is None or last.type != "return_statement":
            return None
        for one in children(body)[:-1]:
            nested = one.type.endswith("_statement") and one.type != "expression_statement"
            if nested and self.source.find(b"return", one.start_byte, one.end_byte) >= 0:
                return None
        return part(last, 0)

    def _type_variables(self, node: Node, scope: Scope) -> None:
        for one in children(part(node, "type_parameters")):
            self.type_variable(part(one, "name"), part(one, "constraint"), scope)

    def pattern(self, node: Node | None, held: int, scope: Scope | None) -> list[tuple[Node, int]]:
        """The names that a pattern binds, with their values. Defaults are visited in `scope`."""
        found = []
        stack = [(node, held)]
        while stack:
            one, term = stack.pop()
            if one is None:
                continue
            if one.type == "identifier":
                found.append((one, term))
            elif one.type == "shorthand_property_identifier_pattern":
                found.append((one, self.make("member", self.text(one), term)))
            elif one.type == "pair_pattern":
                key = self.key_name(part(one, "key"))
                stack.append((part(one, "value"), self.make("member", key, term)))
            elif one.type.endswith("assignment_pattern"):
                stack.append((part(one, "left"), term))
                if scope is not None:
                    self.visit(scope, part(one, "right"))
            elif one.type.endswith("_pattern"):
                inner = term if one.type == "object_pattern" else UNKNOWN
                stack += [(each, inner) for each in reversed(children(one))]
        return found

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        """`var` belongs to the whole function."""
        for one in children(node):
            self._homes[one.id] = self._function_scope(scope)
        self.visit_rest(node, scope)

    def _function_scope(self, scope: Scope) -> Scope:
        while not scope.function and scope.parent is not None and not scope.parent.body:
            scope = scope.parent
        return scope

    def on_variable_declarator(self, node: Node, scope: Scope) -> None:
        left, type_, value = part(node, "name"), part(node, "type"), part(node, "value")
        plain = left is not None and left.type == "identifier"
        home = self._homes.pop(node.id, scope)
        if plain and home is scope and self.definition(self.text(left), value, node, scope):
            return
        inner = scope
        for name, held in self.pattern(left, self.typed(type_, scope, value), scope):
            if scope.body:
                inner = self.variable(name, held, node, scope, value, static=scope is not self.top)
            else:
                again = self.text(name) in home.names
                self.bind(self.text(name), UNKNOWN if again else held, home)
        self.visit(inner, type_, value)

    def on_for_in_statement(self, node: Node, scope: Scope) -> None:
        inner, left, among = scope.block(), part(node, "left"), part(node, "right")
        held = self.make("element", of=self.term(among, scope)) if child(node, "of") else UNKNOWN
        for name, term in self.pattern(left, held, inner):
            self.bind(self.text(name), term, inner)
        self.visit(scope, among)
        self.visit(inner, part(node, "body"))

    def on_catch_clause(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        for name, _ in self.pattern(part(node, "parameter"), UNKNOWN, inner):
            self.bind(self.text(name), UNKNOWN, inner)
        self.visit(inner, part(node, "body"))

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        if node.is_named:  # The keyword has the same type as a class expression.
            self._class(node, scope, self.text(part(node, "name")))

    on_abstract_class_declaration = on_interface_declaration = on_class = on_class_declaration

    def _class(self, node: Node, scope: Scope, name: str, body: Node | None = None) -> int:
        kind: Kind = "class" if "class" in node.type else "interface"
        body = body or part(node, "body")
        number = self.declare(kind, name, node, scope, body)
        self.known[node.id] = self.declared(number)
        header = scope.within(number)
        self._type_variables(node, header)
        clauses = children(child(node, "class_heritage", "extends_type_clause"))
        for clause in clauses:
            for base in children(clause) if clause.type.endswith("_clause") else [clause]:
                if base.type != "type_arguments":
                    self.unit.declarations[number].bases.append(self.term(base, header))
                if base.type in ("type_arguments", "call_expression"):
                    self.visit(header, base)
        self.visit(header, *children(node, "decorator"))
        inner = Scope(header, number, scope.frame, body=True)
        inner.this = self.make("instance", of=self.declared(number))
        self.bodies[inner.this] = inner
        statics = Scope(header, number, scope.frame, self.declared(number), body=True)
        decorators: list[Node] = []
        for one in children(body):
            if one.type == "decorator":
                decorators.append(one)
                continue
            owner = self._member(one, statics if child(one, "static") else inner)
            self.visit(owner, *decorators, *children(one, "decorator"))
            decorators.clear()
        return number

    def _member(self, node: Node, scope: Scope) -> Scope:
        name = self.key_name(part(node, "name") or part(node, "property"))
        static, first = child(node, "static") is not None, len(self.unit.declarations)
        type_, value = part(node, "type"), part(node, "value")
        if "method" in node.type:
            accessor = child(node, "get", "set")
            kind: Kind = "constructor" if name == "constructor" else "function"
            kind = "variable" if accessor else kind
            self.declare(kind, name, node, scope, part(node, "body"), static=static)
            self.function(node, scope, first, scope.this)
            if accessor and accessor.type == "set":
                self.unit.declarations[first].value = self.builtin("null")  # The getter decides.
        elif not name:
            self.visit(scope.within(scope.owner), node)
            return scope
        elif child(type_, "function_type") and value is None and node.type == "property_signature":
            self.declare("function", name, node, scope)
            self.function(part(type_, 0) or node, scope, first)
        elif not self.definition(name, value, node, scope, static=static):
            held = self.typed(type_, scope, value) if type_ or value else self.builtin("null")
            self.declare("variable", name, node, scope, value, value=held, static=static)
            self.visit(scope.within(first), type_, value)
        return scope.within(first)

    def on_type_alias_declaration(self, node: Node, scope: Scope) -> None:
        name, meant = self.text(part(node, "name")), part(node, "value")
        if meant is not None and meant.type == "object_type":
            self._class(node, scope, name, meant)
            return
        inner = scope.within(self.declare("alias", name, node, scope))
        self._type_variables(node, inner)
        self.unit.declarations[inner.owner].value = self.typed(meant, inner)
        self.visit(inner, meant)

    def on_enum_declaration(self, node: Node, scope: Scope) -> None:
        body = part(node, "body")
        number = self.declare("class", self.text(part(node, "name")), node, scope, body)
        inner = Scope(scope, number, body=True)
        for one in children(body):
            self.declare(
                "variable", self.key_name(part(one, "name") or one), one, inner, static=True
            )
            self.visit(inner, part(one, "value"))

    def on_internal_module(self, node: Node, scope: Scope) -> None:
        if body := part(node, "body"):
            for name in self.key_name(part(node, "name")).split("."):
                scope = self.body_of(self.declare("namespace", name, node, scope, body), scope)
            self.visit_rest(body, scope)

    on_module = on_internal_module

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> None:
        name = part(node, "name")
        if name is not None and (name.type in self.MEMBERS or self.text(name)[:1].isupper()):
            self.call(self.calling(self.term(name, scope), (), scope, name), name, node, scope)
        else:
            self.visit_rest(node, scope, name)

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_binary_expression(self, node: Node, scope: Scope) -> None:
        if child(node, "instanceof"):
            self.tested(part(node, "left"), scope)
        self.visit_text(node, scope)

    def term_new_expression(self, node: Node, scope: Scope) -> int:
        callee = part(node, "constructor")
        return self.calling(self.make("new", of=self.term(callee, scope)), (), scope, callee)

    def term_call_expression(self, node: Node, scope: Scope) -> int:
        call = self._called(node, scope)
        return self.make("await", of=call) if child(node, "await_expression") else call

    def visit_call(self, node: Node, scope: Scope) -> None:
        if child(node, *_PREFIXED) and node.type == "call_expression":
            self.callee(self._called(node, scope), _callee(node), node, scope)
            self.visit_rest(node, scope, part(node, "function"))
        else:
            super().visit_call(node, scope)

    def _called(self, node: Node, scope: Scope) -> int:
        callee = _callee(node)  # Arguments choose no overload, so they are left out.
        return self.calling(self.term(callee, scope), (), scope, callee)

    def term_subscript_expression(self, node: Node, scope: Scope) -> int:
        whole, index = self.term(part(node, "object"), scope), part(node, "index")
        if index is not None and index.type == "string":
            return self.make("member", self.key_name(index), whole)
        return self.make("element", of=whole)

    def term_await_expression(self, node: Node, scope: Scope) -> int:
        return self.make("await", of=self.term(part(node, 0), scope))

    def term_as_expression(self, node: Node, scope: Scope) -> int:
        return self.typed(part(node, 1), scope, part(node, 0))

    def term_generic_type(self, node: Node, scope: Scope) -> int:
        arguments = children(part(node, "type_arguments"))
        if self.text(part(node, "name")) in ("Readonly", "Partial", "Required") and arguments:
            return self.term(arguments[0], scope)
        return self.generic(self.term(part(node, "name"), scope), arguments, scope)

    def term_union_type(self, node: Node, scope: Scope) -> int:
        types = [one for one in children(node) if not child(one, "null", "undefined")]
        return self.term(types[0], scope) if len(types) == 1 else UNKNOWN

    def term_predefined_type(self, node: Node, scope: Scope) -> int:
        name = self.text(node)
        return self.make("builtin", name) if name in ("string", "number", "boolean") else UNKNOWN

    def term_object_type(self, node: Node, scope: Scope) -> int:
        fields = children(node, "property_signature")
        args = tuple(self.typed(part(one, "type"), scope) for one in fields)
        labels = tuple(self.key_name(part(one, "name")) or " " for one in fields)
        return self.make("record", args=args, labels=labels)
