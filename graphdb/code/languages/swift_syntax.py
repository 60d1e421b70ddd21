"""Swift's syntax."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar

from graphdb.code.languages.core.model import TRAILING, UNKNOWN, Kind, Parameter
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import Walker, child, children, part, words

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammar reads `a + b.c()` as `(a + b.c)()`, and `a + b.c` at times as `(a + b).c`.
_OPERATIONS = words("""additive_expression multiplicative_expression comparison_expression
    equality_expression conjunction_expression disjunction_expression nil_coalescing_expression
    infix_expression range_expression bitwise_operation ternary_expression prefix_expression
    try_expression await_expression""")
# What the grammar stumbles on, and nothing here needs.
_UNREAD = re.compile(
    rb"^[ \t]*#(?:if|elseif|else|endif|warning)\b.*|@_\w+(?:\(.*?\))?|(?<=[\[ (])~(?=\w)"
    rb"|\bnonisolated\(unsafe\)|(?<=\w\()\(\)(?=\))",
    re.MULTILINE,
)


def type_after(node: Node | None, mark: str) -> Node | None:
    found = child(node, mark)
    found = found.next_named_sibling if found else None
    while found is not None and found.type.endswith(("modifiers", "comment", "attribute")):
        found = found.next_named_sibling
    return found


class SwiftWalker(Walker):
    GRAMMAR = ("tree_sitter_swift", "language")
    NAMES = words("simple_identifier")
    THIS = words("self_expression")
    SUPER = words("super_expression")
    BLOCKS = words("statements")
    SKIPPED = words("value_argument_label directive key_path_expression statement_label")
    MEMBERS: ClassVar = {"navigation_expression": (0, -1)}
    WRAPPERS: ClassVar = {
        "optional_type": 0,
        "opaque_type": 0,
        "existential_type": 0,
        "postfix_expression": "target",
        "try_expression": "expr",
        "await_expression": "expr",
    }
    CASTS: ClassVar = {"as_expression": -1}
    ARRAYS: ClassVar = {"array_type": 0}
    LITERALS: ClassVar = {"integer_literal": "Int", "boolean_literal": "Bool"}
    STRINGS = words("line_string_literal multi_line_string_literal raw_string_literal")
    HOLES = words("interpolated_expression raw_str_interpolation")
    SUMS = words("additive_expression")

    @classmethod
    def repair(cls, source: bytes) -> bytes:
        return _UNREAD.sub(lambda match: b" " * len(match[0]), source)

    def start(self) -> None:
        self.begin(self.unit.context, self.unit.context)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        term = self.make("module", self.text(part(child(node, "identifier"), 0)))
        self.unit.wildcards.append(term)
        self.site("import", term, node, scope)

    def _traits(self, node: Node) -> dict[str, Any]:
        said = {self.text(one) for one in children(child(node, "modifiers"))}
        return {
            "static": bool(said & {"static", "class"} or child(node, "class")),
            "private": bool(said & {"private", "fileprivate"}),
        }

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        name, body = part(node, "name"), part(node, "body")
        keyword = self.text(part(node, "declaration_kind"))
        kinds: dict[str, Kind] = {"protocol": "interface", "extension": "extension"}
        private = self._traits(node)["private"]
        written = self.text(name).partition("<")[0]
        number = self.declare(
            kinds.get(keyword, "class"), written, node, scope, body, private=private
        )
        declaration, header = self.unit.declarations[number], scope.within(number)
        if keyword == "extension":
            declaration.receiver = self.term(name, scope)
            declaration.receiver_name = written.rpartition(".")[2]
        self._type_variables(node, header)
        bases = [part(one, 0) for one in children(node, "inheritance_specifier")]
        declaration.bases = [self.term(one, header) for one in bases]
        self.visit(header, child(node, "modifiers"), *(child(b, "type_arguments") for b in bases))
        inner = self.body_of(number, header)
        inner.types["Self"] = self.make("local", of=inner.this)
        self.visit(inner, body)

    on_protocol_declaration = on_class_declaration

    def _type_variables(self, node: Node, scope: Scope) -> None:
        for one in children(child(node, "type_parameters"), "type_parameter"):
            self.type_variable(child(one, "type_identifier"), type_after(one, ":"), scope)

    def on_associatedtype_declaration(self, node: Node, scope: Scope) -> None:
        self.type_variable(child(node, "type_identifier"), type_after(node, ":"), scope)

    def on_typealias_declaration(self, node: Node, scope: Scope) -> None:
        meant, header = type_after(node, "="), scope.block()
        self._type_variables(node, header)
        name, held = self.text(child(node, "type_identifier")), self.typed(meant, header)
        number = self.declare("alias", name, node, scope, value=held, **self._traits(node))
        self.visit(header.within(number), meant)

    def on_enum_entry(self, node: Node, scope: Scope) -> None:
        for name in node.children_by_field_name("name"):
            kind: Kind = "variable"
            payload = name.next_named_sibling
            if payload is not None and payload.type == "enum_type_parameters":
                kind = "function"
            number = self.declare(kind, self.text(name), node, scope, value=scope.this, static=True)
            if kind == "function":
                self.unit.declarations[number].parameters = [Parameter("*", variadic=True)]
                types = [one for one in children(payload) if one.type not in self.NAMES]
                self.visit(scope.within(number), *types)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        special = node.type.removesuffix("_declaration")
        name = self.text(part(node, "name")) if "function" in special else special
        body = part(node, "body") or child(node, "computed_property")
        kind: Kind = "constructor" if special == "init" else "function"
        number = self.declare(kind, name, node, scope, body, **self._traits(node))
        inner, result = scope.within(number), type_after(node, "->")
        self._type_variables(node, inner)
        for one in children(node, "parameter"):
            names, type_ = children(one, "simple_identifier"), type_after(one, ":")
            label = self.text(names[0]) if names else ""
            following = one.next_sibling
            formal = Parameter(
                "" if label == "_" else label,
                self.type_name(type_, inner),
                optional=following is not None and following.type == "=",
                variadic=child(one, "...") is not None,
            )
            held = self.typed(type_, inner)
            held = self.builtin("Array", held) if formal.variadic else held
            self.parameter(self.text(names[-1] if names else None), one, held, inner, formal)
            self.visit(inner, type_)
        self.unit.declarations[number].value = self.typed(result, inner)
        defaults = node.children_by_field_name("default_value")
        self.visit(inner, child(node, "modifiers"), *defaults, result, body)

    on_protocol_function_declaration = on_init_declaration = on_function_declaration
    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        groups: list[list[Node]] = []
        for one in children(node):
            if one.type == "pattern":
                groups.append([])
            if groups:
                groups[-1].append(one)
        for pattern, *rest in groups:
            type_ = type_after(next((n for n in rest if n.type == "type_annotation"), None), ":")
            value = next((one for one in rest if one.type != "type_annotation"), None)
            inner, name = scope, child(pattern, "simple_identifier")
            if name is None:
                self._bind_pattern(pattern, scope, node.end_byte, binding=True)
            else:
                inner = self.variable(
                    name, self.typed(type_, scope, value), node, scope, value,
                    computed=value is not None and value.type == "computed_property",
                    **self._traits(node),
                )  # fmt: skip
            self.visit(inner, child(node, "modifiers"), *rest)

    on_protocol_property_declaration = on_property_declaration

    def _bind_pattern(
        self, pattern: Node | None, scope: Scope, since: int, *, binding: bool
    ) -> None:
        """Names after `let` are bound. The others are compared with."""
        stack = [(pattern, binding)] if pattern else []
        while stack:
            node, binding = stack.pop()
            dotted = False
            for one in node.children:
                binding = binding or one.type == "value_binding_pattern"
                if one.type in self.NAMES and binding and not dotted:
                    self.bind(self.text(one), UNKNOWN, scope, since)
                elif one.type == "user_type":
                    self.visit(scope, one)
                elif one.children:
                    stack.append((one, binding))
                dotted = one.type == "."

    def on_pattern(self, node: Node, scope: Scope) -> None:
        self._bind_pattern(node, scope, node.end_byte, binding=False)

    def on_switch_entry(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope.block())

    on_catch_block = on_switch_entry

    def on_computed_setter(self, node: Node, scope: Scope) -> None:
        inner, name = scope.block(), child(node, "simple_identifier")
        self.bind(self.text(name), UNKNOWN, inner)
        self.visit_rest(node, inner, name)

    on_willset_clause = on_didset_clause = on_computed_setter

    def on_if_statement(self, node: Node, scope: Scope) -> None:
        """What `guard` binds is for the rest of the block, and what `if` binds for its first."""
        inner = scope if node.type == "guard_statement" and not scope.body else scope.block()
        parts = node.children
        matching = binding = False
        for place, one in enumerate(parts):
            previous = parts[place - 1].type
            if one.type in ("case", "=", ",", "{"):
                matching, binding = one.type == "case" or (matching and one.type == ","), False
            if one.type == "else":
                inner = scope.block()
            elif one.type == "value_binding_pattern":
                binding = True
            elif one.type in self.NAMES and previous == "value_binding_pattern" and not matching:
                self._unwrap(one, parts[place + 1 : place + 4], inner)
            elif matching and one.type in self.NAMES:
                if binding and previous != ".":
                    self.bind(self.text(one), UNKNOWN, inner, one.end_byte)
            elif matching and one.type == "pattern":
                self._bind_pattern(one, inner, one.end_byte, binding=binding)
            elif one.is_named:
                self.visit(inner, one)

    on_guard_statement = on_while_statement = on_if_statement

    def _unwrap(self, name: Node, following: list[Node], scope: Scope) -> None:
        type_ = None
        if following and following[0].type == "type_annotation":
            type_ = type_after(following.pop(0), ":")
        if len(following) > 1 and following[0].type == "=":  # Else `if let x`, which is as it was.
            value = following[1]
            self.bind(self.text(name), self.typed(type_, scope, value), scope, value.end_byte)

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        inner, item, among = scope.block(), part(node, "item"), part(node, "collection")
        self._bind_pattern(item, inner, 0, binding=True)
        if len(children(item)) == 1:
            self.bind(self.text(item), self.make("element", of=self.term(among, scope)), inner)
        self.visit(scope, among)
        self.visit_rest(node, inner, item, among)

    def on_lambda_literal(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        for one in children(child(part(node, "type"), "lambda_function_type_parameters")):
            type_ = type_after(one, ":")
            names = children(one, "simple_identifier")
            self.bind(self.text(names[-1] if names else None), self.typed(type_, scope), inner)
            self.visit(scope, type_)
        for one in children(part(node, "captures")):
            if value := part(one, "value"):
                self.bind(self.text(part(one, "name")), self.term(value, scope), inner)
                self.visit(scope, value)
        self.visit(inner, child(node, "statements"))

    def _operand(self, node: Node | None) -> Node | None:
        while node is not None and node.type in _OPERATIONS and not child(node, "."):
            node = part(node, -1)
        return node

    def member(self, node: Node, scope: Scope) -> int:
        name, whole = self.text(part(part(node, -1), -1)), self._operand(part(node, 0))
        if name == "self":
            return self.term(whole, scope)
        if name == "init" and whole is not None and whole.type in self.THIS | self.SUPER:
            return self.delegation("super" if whole.type in self.SUPER else "self", scope)
        if name == "init":
            return self.make("new", name, self.term(whole, scope))
        return self.make("member", name, self.term(whole, scope))

    def on_prefix_expression(self, node: Node, scope: Scope) -> None:
        if not child(node, "."):  # `.name` is a member of a type that only the compiler knows.
            self.visit_rest(node, scope)

    def term_prefix_expression(self, node: Node, scope: Scope) -> int:
        return self.make("member", self.text(part(node, -1))) if child(node, ".") else UNKNOWN

    def on_tuple_expression(self, node: Node, scope: Scope) -> None:
        self.visit(scope, *node.children_by_field_name("value"))

    def term_tuple_expression(self, node: Node, scope: Scope) -> int:
        return self.term(part(node, 0), scope) if len(children(node)) == 1 else UNKNOWN

    def on_tuple_type_item(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope, *children(node, "simple_identifier"))

    def _parts(self, node: Node) -> tuple[Node | None, list[Node]]:
        """A call's callee and what follows it. The grammar may make two calls of `f(a) { }`."""
        callee, suffixes = part(node, 0), children(part(node, -1))
        bare = not any(one.type == "value_arguments" for one in suffixes)
        if bare and callee and callee.type == "call_expression":
            return part(callee, 0), children(part(callee, -1)) + suffixes
        return callee, suffixes

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        written, suffixes = self._parts(node)
        callee = self._operand(written)
        if (suffixes and child(suffixes[0], "[")) or self.text(child(node, *self.NAMES)) == "defer":
            self.visit(scope, written)
        else:
            self.callee(self.term(node, scope), callee, node, scope)
            while written is not None and written != callee:
                self.visit_rest(written, scope, part(written, -1))
                written = part(written, -1)
        self.visit(scope, *(one for one in suffixes if one.type not in self.NAMES))

    on_constructor_expression = on_call_expression

    def term_call_expression(self, node: Node, scope: Scope) -> int:
        written, suffixes = self._parts(node)
        callee = self._operand(written)
        if suffixes and child(suffixes[0], "["):
            return self.make("element", of=self.term(callee, scope))
        labels: list[str] = []
        values: list[Node | None] = []
        for one in suffixes:
            if one.type == "lambda_literal":
                labels.append(TRAILING)
                values.append(one)
            for argument in children(one, "value_argument"):
                labels.append(self.text(part(argument, "name")))
                values.append(part(argument, "value"))
        term = self.term(callee, scope)
        if node.type == "constructor_expression" or self.text(child(node, *self.NAMES)) == "Self":
            term = self.make("new", of=term)
        return self.calling(term, values, scope, callee, labels)

    term_constructor_expression = term_call_expression

    def on_user_type(self, node: Node, scope: Scope) -> None:
        self.visit_type(node, scope)

    def term_user_type(self, node: Node, scope: Scope) -> int:
        arguments = children(child(node, "type_arguments"))
        return self.dotted_type(children(node, "type_identifier"), arguments, scope)

    def term_function_type(self, node: Node, scope: Scope) -> int:
        return self.make("builtin", "->")
