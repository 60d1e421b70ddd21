"""Go's syntax."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from graphdb.code.languages.core.model import UNKNOWN, Kind, Parameter
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import Walker, child, children, part, words

if TYPE_CHECKING:
    from tree_sitter import Node

PACKAGE = "package "  # A file exports its package's name under this prefix.


class GoWalker(Walker):
    GRAMMAR = ("tree_sitter_go", "language")
    NAMES = words("identifier package_identifier")
    BLOCKS = words("""block if_statement for_statement expression_switch_statement expression_case
        communication_case default_case""")
    SKIPPED = words("package_clause")
    MEMBERS: ClassVar = {"selector_expression": ("operand", "field")}
    TYPE_MEMBERS: ClassVar = {"qualified_type": ("package", "name")}
    CALLS: ClassVar = {"call_expression": ("function", "arguments")}
    WRAPPERS: ClassVar = {
        "parenthesized_expression": 0,
        "parenthesized_type": 0,
        "pointer_type": 0,
        "generic_type": "type",
        "type_constraint": 0,
        "slice_expression": "operand",
    }
    CASTS: ClassVar = dict.fromkeys(("composite_literal", "type_assertion_expression"), "type")
    ELEMENTS: ClassVar = {"index_expression": "operand"}
    ARRAYS: ClassVar = {"slice_type": "element", "array_type": "element", "map_type": "value"}
    STRINGS = words("interpreted_string_literal raw_string_literal")

    def start(self) -> None:
        name = self.text(part(child(self.root, "package_clause"), 0))
        package = self.unit.context
        if name.endswith("_test") and self.path.endswith("_test.go"):
            package += "_test"
        self.begin(package, package)
        self.unit.exports[PACKAGE + name] = []
        self._types: dict[str, int] = {}

    def on_source_file(self, node: Node, scope: Scope) -> None:
        types = children(node, "type_declaration")  # First, to be the parents of their methods.
        self.visit(
            scope, *types, *(one for one in children(node) if one.type != "type_declaration")
        )

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        path, alias = self.text(part(node, "path")).strip('"'), self.text(part(node, "name"))
        term = self.make("module", path)
        self.site("import", term, node, scope)
        if alias == ".":
            self.unit.wildcards.append(term)
        elif alias:
            self.import_as(alias, term)
        else:
            self.import_as("", term)  # Its name is the one that its files declare.

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        name, type_ = self.text(part(node, "name")), part(node, "type") or node
        kind: Kind = "interface" if type_.type == "interface_type" else "class"
        body = child(type_, "field_declaration_list", "{")
        number = self.declare(
            "alias" if node.type == "type_alias" else kind, name, node, scope, body
        )
        if scope.body:
            self._types[name] = number
        header = scope.within(number)
        self._type_variables(node, header)
        declaration = self.unit.declarations[number]
        if body is None or node.type == "type_alias":
            declaration.value = self.typed(type_, header)
            self.visit(header, type_ if type_ != node else None)
            return
        inner = Scope(header, number, body=True)
        for one in children(type_ if kind == "interface" else body):
            embedded = part(one, "type") or part(one, 0)
            if one.type == "method_elem":
                self.on_function_declaration(one, inner)
            elif names := one.children_by_field_name("name"):
                for field in names:
                    held = self.typed(embedded, header)
                    self.visit(self.variable(field, held, one, inner, None), embedded)
            elif kind == "class":
                declaration.bases.append(self.term(embedded, header))
                self.variable(
                    self._last_name(embedded), self.typed(embedded, header), one, inner, None
                )
            else:  # A union of types makes a constraint, which nothing is said to satisfy.
                one_type = len(children(one)) == 1
                declaration.bases.append(self.term(embedded, header) if one_type else UNKNOWN)

    on_type_alias = on_type_spec

    def _last_name(self, type_: Node | None) -> Node | None:
        while type_ is not None and type_.type != "type_identifier":
            type_ = part(type_, "name") or part(type_, 0)
        return type_

    def _type_variables(self, node: Node, scope: Scope) -> None:
        for one in children(part(node, "type_parameters")):
            for name in one.children_by_field_name("name"):
                self.type_variable(name, part(one, "type"), scope)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name, body = self.text(part(node, "name")), part(node, "body")
        receiver = part(part(node, "receiver"), 0)
        type_ = self._last_name(part(receiver, "type"))
        under = self.text(type_)
        if under in self._types and self.unit.declarations[self._types[under]].kind == "class":
            inside = Scope(None, self._types[under], body=True)
            number = self.declare("function", name, node, inside, body)
        else:
            number = self.declare(
                "function", name, node, scope, body, under=under, receiver_name=under,
                receiver=self.term(type_, scope), private=name in ("init", "_"),
            )  # fmt: skip
        inner = scope.within(number)
        self._type_variables(node, inner)
        generic = part(receiver, "type")
        generic = part(generic, 0) if generic and generic.type == "pointer_type" else generic
        for one in children(part(generic, "type_arguments")):
            self.type_variable(one, None, inner)
        self.bind(self.text(part(receiver, "name")), self.typed(type_, scope), inner)
        self._function(node, inner, named=True)
        results = [self.typed(one, inner) for one in _types_in(part(node, "result"))]
        declaration = self.unit.declarations[number]
        declaration.value = results[0] if len(results) == 1 else self._record(results)
        declaration.shape = (
            self.later(self._shape, node, inner) if scope.owner or under else UNKNOWN
        )

    on_method_declaration = on_function_declaration

    def _record(self, terms: list[int]) -> int:
        return self.make("record", args=tuple(terms), labels=("result",) * len(terms))

    def _shape(self, node: Node, scope: Scope) -> int:
        """A signature without its parameters' names: each label is a word or a named type."""
        labels, args = [], []
        stack: list[Node | str] = [node]
        while stack:
            one = stack.pop()
            if isinstance(one, str) or one.type in ("type_identifier", "qualified_type"):
                labels.append(one if isinstance(one, str) else "type")
                args.append(UNKNOWN if isinstance(one, str) else self.term(one, scope))
            elif one == node or one.type == "function_type":
                parameters = part(one, "parameters")
                dots = "..." if child(parameters, "variadic_parameter_declaration") else ""
                inside: list[Node | str] = [
                    "(",
                    *_types_in(parameters),
                    dots + ")",
                    *_types_in(part(one, "result")),
                ]
                stack += [";", *reversed(inside)]
            elif one.type == "interface_type" and not children(one):
                stack.append("any")
            else:
                stack += one.children[::-1] or [self.text(one)]
        return self.make("record", args=tuple(args), labels=tuple(labels))

    def _function(self, node: Node, scope: Scope, *, named: bool) -> None:
        for group in "parameters", "result":
            for one in children(part(node, group)):
                held = self.typed(part(one, "type"), scope)
                if one.type == "variadic_parameter_declaration":
                    held = self.builtin("Array", held)
                for name in one.children_by_field_name("name") if "parameter" in one.type else ():
                    formal = Parameter() if named and group == "parameters" else None
                    self.parameter(self.text(name), one, held, scope, formal)
            self.visit(scope, part(node, group))
        self.visit(scope, part(node, "body"))

    def on_func_literal(self, node: Node, scope: Scope) -> None:
        self._function(node, scope.block(), named=False)

    def on_parameter_declaration(self, node: Node, scope: Scope) -> None:
        self.visit(scope, part(node, "type"))

    on_variadic_parameter_declaration = on_parameter_declaration

    def term_package_identifier(self, node: Node, scope: Scope) -> int:
        return self.make("name", self.text(node))  # In `url *url.URL`, it is not the parameter.

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        names = children(part(node, "left")) or node.children_by_field_name("name")
        right = part(node, "value") or part(node, "right")
        values = children(right) if right and right.type == "expression_list" else [right]
        if node.type == "receive_statement" and not child(node, ":="):
            names = []
        inner = scope
        for place, name in enumerate(one for one in names if one.is_named):
            value = values[place] if place < len(values) else None
            held = self.typed(part(node, "type"), scope, value)
            if len(values) == 1 and len(names) > 1 and not part(node, "type"):
                held = self.make("result", of=self.term(values[0], scope), number=place)
            again = node.type == "short_var_declaration" and self.text(name) in scope.names
            if not again:  # `:=` assigns to what this scope has already.
                inner = self.variable(name, held, node, scope, value)
        self.visit(inner, part(node, "type"), right)

    on_const_spec = on_short_var_declaration = on_receive_statement = on_var_spec

    def on_range_clause(self, node: Node, scope: Scope) -> None:
        element = self.make("element", of=self.term(part(node, "right"), scope))
        for place, name in enumerate(children(part(node, "left")) if child(node, ":=") else ()):
            self.bind(self.text(name), element if place else UNKNOWN, scope, node.end_byte)
        self.visit(scope, part(node, "right"))

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        header, alias = scope.block(), part(node, "alias")
        self.visit(header, part(node, "initializer"), part(node, "value"))
        for case in children(node, "type_case", "default_case"):
            inner, types = header.block(), case.children_by_field_name("type")
            held = self.term(part(node, "value"), header)
            self.bind(
                self.text(alias), self.typed(types[0], scope) if len(types) == 1 else held, inner
            )
            self.visit_rest(case, inner)

    def on_composite_literal(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope)
        type_ = part(node, "type")
        if type_ is not None and type_.type not in self.ARRAYS:
            for one in children(part(node, "body"), "keyed_element"):
                field = self.make("member", self.text(part(one, 0)), self.typed(type_, scope))
                self.site("use", field, one, scope)

    def on_keyed_element(self, node: Node, scope: Scope) -> None:
        """A bare key may be the name of a field."""
        key = part(node, 0)
        self.visit_rest(node, scope, key if child(key, "identifier") else None)

    def _callee(self, node: Node) -> Node | None:
        """The grammar reads `f[T]()` as a subscript, and `f[T](x)` as a conversion."""
        callee = part(node, "function") or part(node, "type")
        if callee is not None and callee.type in ("index_expression", "generic_type"):
            return part(callee, 0)
        return part(node, "function")

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        callee, written = self._callee(node), part(node, "function") or part(node, "type")
        if callee is None:
            self.visit_rest(node, scope)
            return
        self.callee(self.term(node, scope), callee, node, scope)
        if written is not None and written != callee:
            self.visit_rest(written, scope, callee)
        self.visit_rest(node, scope, written)

    on_type_conversion_expression = on_call_expression

    def term_unary_expression(self, node: Node, scope: Scope) -> int:
        return self.term(part(node, "operand"), scope) if child(node, "&", "*") else UNKNOWN

    def term_call_expression(self, node: Node, scope: Scope) -> int:
        callee, arguments = self._callee(node), children(part(node, "arguments"))
        if callee is None:
            return self.typed(part(node, "type"), scope)
        if callee.type == "identifier" and self.text(callee) in ("new", "make"):
            return self.typed(arguments[0] if arguments else None, scope)
        if node.type == "call_expression":
            return self.calling(self.term(callee, scope), arguments, scope, callee)
        term = self.name(
            part(callee, "package") or callee, scope
        )  # A value, though read as a type.
        name = self.text(part(callee, "name") or callee)
        if callee.type == "qualified_type":
            term = self.make("member", name, term)
        return self.make("call", name, term, args=(UNKNOWN,), labels=("",))

    term_type_conversion_expression = term_call_expression


def _types_in(parameters: Node | None) -> list[Node]:
    """One for each parameter or result."""
    if parameters is None or parameters.type != "parameter_list":
        return [parameters] if parameters else []
    return [
        type_
        for one in children(parameters)
        if (type_ := part(one, "type"))
        for _ in one.children_by_field_name("name") or [one]
    ]
