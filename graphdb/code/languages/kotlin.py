"""Kotlin's syntax. Its names are resolved with Java's, in `jvm`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from graphdb.code.analysis import HOLE
from graphdb.code.languages.core.model import TRAILING, UNKNOWN, Kind, Parameter
from graphdb.code.languages.core.outline import Scope
from graphdb.code.languages.core.walker import child, children, part, words
from graphdb.code.languages.java import CONSTRUCTOR, JvmWalker

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_ONE_LINE_BODY = re.compile(rb"^.*\b(?:class|interface|object)\b.*\{.*\}.*$", re.MULTILINE)
# The grammar takes these for modifiers even where they are names. `repair` writes `oPEN`.
_MODIFIERS = (
    "open|final|abstract|sealed|inline|infix|external|override|vararg|dynamic"
    "|public|protected|private|internal"
)
_MODIFIER_AS_NAME = re.compile(
    rf"\b(?:(?:{_MODIFIERS})(?= ?[-+=.?!(<\[{{])|suspend(?= \{{))".encode()
)
_RESPELT = re.compile(f"{_MODIFIERS}|suspend".title().swapcase())
# It also lacks the guards of `when`, the prefix of `$$"text"`, and context parameters.
_UNREAD = re.compile(
    rb'(?<=[\w>]) if (?!\().{1,200}?(?= ->)|(?<=[ (=])\$\$+(?=")|^[ \t]*context\([\w :,.<>]+\)$',
    re.MULTILINE,
)
_GIVE_THIS = words("apply run")
_GIVE_IT = words("let also takeIf takeUnless use")
_GIVE_ELEMENTS = words("""forEach onEach map mapNotNull flatMap filter filterNot find first
    firstOrNull any all none count sumOf sortedBy groupBy associateBy""")
_RETURN_RECEIVER = words("apply also takeIf takeUnless")
_PROVIDERS = words(
    "viewModel viewModels activityViewModel activityViewModels navGraphViewModels hiltViewModel "
    "hiltNavGraphViewModels koinViewModel koinInject inject"
)


def as_written(text: str) -> str:
    """For the text of a node in a tree that may have been repaired."""
    return _RESPELT.sub(lambda name: name[0].lower(), text)


class KotlinWalker(JvmWalker):
    GRAMMAR = ("tree_sitter_kotlin", "language")
    TYPE_NAMES = frozenset()
    SUPER = words("super_expression")
    BLOCKS = words("block when_entry anonymous_initializer")
    SKIPPED = words("package_header label use_site_target")
    MEMBERS: ClassVar = {"navigation_expression": (0, -1)}
    WRAPPERS: ClassVar = {
        "parenthesized_expression": 0,
        "unary_expression": "argument",  # The grammar reads `!a.b()` as `(!a).b()`.
        "annotated_expression": -1,
        "nullable_type": -1,
        "parenthesized_type": 0,
        "type_projection": -1,
    }
    CASTS: ClassVar = {"as_expression": "right"}
    LITERALS: ClassVar = {"number_literal": "Int", "character_literal": "Char"}
    STRINGS = words("string_literal multiline_string_literal")
    HOLES = words("interpolation")

    @classmethod
    def repair(cls, source: bytes) -> bytes:
        """The grammar wants a newline or a semicolon after the last member of a class."""
        source = _MODIFIER_AS_NAME.sub(lambda name: name[0].title().swapcase(), source)
        source = _UNREAD.sub(lambda match: b" " * len(match[0]), source)
        return _ONE_LINE_BODY.sub(lambda line: re.sub(rb"(?<=[^{;>,]) \}", b";}", line[0]), source)

    def start(self) -> None:
        self._constructors: dict[int, Scope] = {}  # By the node of each property.
        self.package(child(self.root, "package_header"))

    def string(self, whole: Node) -> str:
        return re.sub(r"\$[^\W\d]\w*", HOLE, super().string(whole))

    def on_import(self, node: Node, scope: Scope) -> None:
        self.imported(node, part(node, -1) if child(node, "as") else None)

    def _is(self, node: Node, modifier: str) -> bool:
        return any(self.text(one) == modifier for one in children(child(node, "modifiers")))

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        kind: Kind = "interface" if child(node, "interface") else "class"
        if child(node, "object"):
            kind = "object"
        body = child(node, "class_body", "enum_class_body")
        companion, literal = node.type == "companion_object", node.type == "object_literal"
        supers = [part(one, -1) or one for one in children(child(node, "delegation_specifiers"))]
        bases = [one if one.type in _TYPES else child(one, *_TYPES) for one in supers]
        name = self.text(part(node, "name")) or "Companion"
        if literal:
            name = f"<{self.type_name(bases[0], scope) if bases else 'object'}>"
        private = self._is(node, "private")
        number = self.declare(kind, name, node, scope, body, companion=companion, private=private)
        self.known[node.id] = self.make("instance", of=self.declared(number))
        header = scope.within(number)
        self._type_variables(node, header)
        self.unit.declarations[number].bases = [self.term(one, header) for one in bases]
        self.visit(header, child(node, "modifiers"))
        inner = self.body_of(number, header)
        making = inner.within(number)
        if primary := child(node, "primary_constructor"):
            making = inner.within(self.declare("constructor", CONSTRUCTOR, primary, inner))
            parameters = children(child(primary, "class_parameters"))
            self._parameters(parameters, making, named=True)
            for one in parameters:
                held = self.typed(child(one, *_TYPES), inner)
                if child(one, "val", "var"):
                    self.variable(child(one, "identifier"), held, one, inner, None)
        for one, base in zip(supers, bases, strict=True):
            self.visit(header, child(base, "type_arguments"))
            if arguments := child(one, "value_arguments"):
                callee = self.delegation("super", inner)
                self.site("call", self._calling(callee, arguments, None, making), one, making)
            if one != base:
                self.visit_rest(one, header if literal else making, base)
        for one in children(body):
            self.visit(making if one.type == "anonymous_initializer" else inner, one)
            if one.type == "property_declaration":
                self._constructors[one.id] = making

    on_object_declaration = on_companion_object = on_object_literal = on_class_declaration

    def _type_variables(self, node: Node, scope: Scope) -> None:
        outside = scope.block()  # Of the frame that `_extend` may yet give to `scope`.
        outside.types = scope.types
        for one in children(child(node, "type_parameters")):
            self.type_variable(child(one, "identifier"), child(one, *_TYPES), outside)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        meant, header = child(node, *_TYPES), scope.block()
        self._type_variables(node, header)
        name = self.text(child(node, "identifier"))
        number = self.declare("alias", name, node, scope, value=self.typed(meant, header))
        self.visit(header.within(number), meant)

    def on_enum_entry(self, node: Node, scope: Scope) -> None:
        arguments, body = child(node, "value_arguments"), child(node, "class_body")
        name = child(node, "identifier")
        inner = self.variable(name, scope.this, node, scope, arguments or body)
        made = self._calling(self.delegation("this", scope), arguments, None, scope)
        self.site("call", made, node, inner)
        self.visit(inner, arguments)
        if body is not None:
            number = self.declare("class", f"<{self.text(name)}>", node, scope, body)
            self.unit.declarations[number].bases = [scope.this]
            self.visit(self.body_of(number, scope), body)

    def _extend(self, number: int, receiver: Node | None, scope: Scope) -> None:
        if receiver is not None:
            outside = scope.block()  # The receiver's type is not looked for among its own members.
            self.framed(scope, self.typed(receiver, outside), doubtful=True)
            self.unit.declarations[number].receiver = scope.this
            self.visit(outside, receiver)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name, body = part(node, "name"), child(node, "function_body", "block")
        parameters = child(node, "function_value_parameters") or node
        number = self.declare(
            "function" if name else "constructor",
            self.text(name) or CONSTRUCTOR,
            node,
            scope,
            body,
            private=self._is(node, "private"),
        )
        inner = scope.within(number)
        self._type_variables(node, inner)
        types = {one.start_byte > parameters.start_byte: one for one in children(node, *_TYPES)}
        self._extend(number, types.get(False), inner)
        self._parameters(parameters.children, inner, named=True)
        self.unit.declarations[number].value = self.typed(types.get(True), inner, part(body, 0))
        if delegation := child(node, "constructor_delegation_call"):
            callee = self.delegation("super" if child(delegation, "super") else "this", scope)
            made = self._calling(callee, child(delegation, "value_arguments"), None, inner)
            self.call(made, None, delegation, inner)
        self.visit(inner, child(node, "modifiers"), types.get(True), body)

    on_secondary_constructor = on_function_declaration

    def _parameters(self, nodes: list[Node], scope: Scope, *, named: bool) -> None:
        for place, one in enumerate(nodes):
            if one.type not in ("parameter", "class_parameter"):
                self.visit(scope, one if one.is_named else None)
                continue
            name, type_ = child(one, "identifier"), child(one, *_TYPES)
            modifiers = nodes[place - 1] if one.type == "parameter" else child(one, "modifiers")
            variadic = any(self.text(word) == "vararg" for word in children(modifiers))
            optional = bool(child(one, "=")) or [n.type for n in nodes[place + 1 :][:1]] == ["="]
            formal = Parameter(self.text(name), self.type_name(type_, scope), optional, variadic)
            held = self.typed(type_, scope)
            held = self.builtin("Array", held) if variadic else held
            self.parameter(self.text(name), one, held, scope, formal if named else None)
            self.visit_rest(one, scope, name)

    def on_anonymous_function(self, node: Node, scope: Scope) -> None:
        inner, parameters = scope.block(), child(node, "function_value_parameters")
        self._parameters(children(parameters), inner, named=False)
        self.visit_rest(node, inner, parameters)

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        one = child(node, "variable_declaration")
        if one is None:
            self._bind_all(node, UNKNOWN, scope, node.end_byte)
            self.visit_rest(node, scope, child(node, "multi_variable_declaration"))
            return
        equals, delegate = child(node, "="), child(node, "property_delegate")
        value = equals.next_named_sibling if equals else None
        accessors = children(node, "getter", "setter")
        result = value or part(child(child(node, "getter"), "function_body"), 0)
        if self.text(part(part(delegate, 0), 0)) == "lazy":
            result = part(part(child(part(delegate, 0), "annotated_lambda"), -1), -1)
        making = self._constructors.pop(node.id, scope)  # Its parameters are in scope.
        type_ = child(one, *_TYPES) or self._provided(value or part(delegate, 0))
        held = self.typed(type_, making, result)
        first = value or delegate or next(iter(accessors), None)
        inner = self.variable(
            part(one, 0), held, node, scope, first, computed=bool(accessors or delegate),
            private=self._is(node, "private"),
        )  # fmt: skip
        if scope.body:
            self._type_variables(node, inner)
            self._extend(len(self.unit.declarations) - 1, child(node, *_TYPES), inner)
        self.visit(making.within(inner.owner), value, delegate)
        self.visit(inner, child(node, "modifiers"), child(one, *_TYPES), *accessors)

    on_when_subject = on_property_declaration

    def _provided(self, call: Node | None) -> Node | None:
        """The `Cart` of `by viewModels<Cart>()`, and of its like in Hilt and Koin."""
        if call is not None and child(call, "annotated_lambda") and not child(call, "identifier"):
            call = part(call, 0)
        is_provider = self.text(child(call, "identifier")) in _PROVIDERS
        return child(part(child(call, "type_arguments"), 0), *_TYPES) if is_provider else None

    def on_setter(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        for name in "field", self.text(child(node, "identifier")):
            self.bind(name, self.declared(scope.owner), inner)
        self.visit(inner, child(node, "function_body"))

    on_getter = on_setter

    def _bind_all(self, node: Node | None, held: int, scope: Scope, since: int = 0) -> None:
        for one in children(node, "variable_declaration", "multi_variable_declaration"):
            if one.type == "multi_variable_declaration":
                self._bind_all(one, UNKNOWN, scope, since)
            else:
                type_ = child(one, *_TYPES)
                value = self.typed(type_, scope) if type_ else held
                self.bind(self.text(child(one, "identifier")), value, scope, since)
                self.visit(scope, type_)

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        inner, keyword = scope.block(), child(node, "in")
        among = keyword.next_named_sibling if keyword else None
        self._bind_all(node, self.make("element", of=self.term(among, scope)), inner)
        self.visit(scope, among)
        declared = child(node, "variable_declaration", "multi_variable_declaration")
        self.visit_rest(node, inner, among, declared)

    def on_catch_block(self, node: Node, scope: Scope) -> None:
        inner, name = scope.block(), child(node, "identifier")
        self.bind(self.text(name), self.typed(child(node, *_TYPES), scope), inner)
        self.visit_rest(node, inner, name)

    def on_lambda_literal(self, node: Node, scope: Scope, it: int = UNKNOWN) -> None:
        inner, parameters = scope.block(), child(node, "lambda_parameters")
        if parameters is None:
            self.bind("it", it, inner)
        self._bind_all(parameters, it, inner)
        self.visit_rest(node, inner, parameters)

    def _parts(self, node: Node) -> tuple[Node | None, Node | None, Node | None]:
        """A call's callee, arguments and trailing lambda. The grammar makes two calls of these."""
        callee, arguments = part(node, 0), child(node, "value_arguments")
        if arguments is None and callee and callee.type == "call_expression":
            callee, arguments = part(callee, 0), child(callee, "value_arguments")
        while callee is not None and callee.type in ("unary_expression", "annotated_expression"):
            callee = part(callee, self.WRAPPERS[callee.type])
        return callee, arguments, child(child(node, "annotated_lambda"), "lambda_literal")

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        callee, arguments, closure = self._parts(node)
        made = self.later(self._invocation, node, scope) if self._made(node) else None
        self.callee(made or self.term(node, scope), callee, node, scope)
        self.visit(scope, arguments, child(node, "type_arguments"))
        self.visit(scope, child(part(node, 0), "type_arguments"))
        if closure is None:
            return
        dotted = callee is not None and callee.type in self.MEMBERS
        name = self.text(part(callee, -1) if dotted else callee)
        subject = self.term(part(callee, 0), scope) if dotted else scope.this
        if name == "with":
            subject = self.term(part(part(arguments, 0), -1), scope)
        if name == "with" or (name in _GIVE_THIS and dotted):
            self.visit_rest(closure, self.framed(scope.block(), subject, doubtful=True))
        elif name in _GIVE_ELEMENTS:
            self.on_lambda_literal(closure, scope, self.make("element", of=subject))
        else:
            self.on_lambda_literal(closure, scope, subject if name in _GIVE_IT else UNKNOWN)

    def term_call_expression(self, node: Node, scope: Scope) -> int:
        type_ = self._made(node)
        return self.typed(type_, scope) if type_ else self._invocation(node, scope)

    def _made(self, call: Node) -> Node | None:
        """The `Api` of `retrofit.create(Api::class.java)` or `retrofit.create<Api>()`."""
        callee, arguments, _ = self._parts(call)
        if callee is None or callee.type not in self.MEMBERS:
            return None
        if not self.is_factory(part(callee, 0), self.text(part(callee, -1))):
            return None
        given = children(arguments)
        if not given:
            return child(part(child(call, "type_arguments"), 0), *_TYPES)
        return self._class_named(part(given[0], -1)) if len(given) == 1 else None

    def _class_named(self, literal: Node | None) -> Node | None:
        named = part(part(literal, 0), 0)
        return named if self.text(literal) == f"{self.text(named)}::class.java" else None

    def term_index_expression(self, node: Node, scope: Scope) -> int:
        whole = part(node, 0)
        if self.is_factory(whole, "get") and (type_ := self._class_named(part(node, 1))):
            return self.typed(type_, scope)
        return self.make("element", of=self.term(whole, scope))

    def _invocation(self, node: Node, scope: Scope) -> int:
        callee, arguments, closure = self._parts(node)
        dotted = callee is not None and callee.type in self.MEMBERS
        if closure and dotted and self.text(part(callee, -1)) in _RETURN_RECEIVER:
            return self.make("same", of=self.term(part(callee, 0), scope))
        return self._calling(self.term(callee, scope), arguments, closure, scope, callee)

    def _calling(
        self,
        callee: int,
        arguments: Node | None,
        closure: Node | None,
        scope: Scope,
        written: Node | None = None,
    ) -> int:
        given = children(arguments)
        labels = [self.text(part(one, 0)) if child(one, "=") else "" for one in given]
        values = [part(one, -1) for one in given]
        if closure is not None:
            labels.append(TRAILING)
            values.append(closure)
        return self.calling(callee, values, scope, written, labels)

    def on_value_argument(self, node: Node, scope: Scope) -> None:
        self.visit(scope, part(node, -1))

    def on_infix_expression(self, node: Node, scope: Scope) -> None:
        left, name, right = (part(node, place) for place in range(3))
        callee = self.make("member", self.text(name), self.term(left, scope))
        self.site("call", self.calling(callee, [right], scope), name or node, scope)
        self.visit(scope, left, right)

    def on_is_expression(self, node: Node, scope: Scope) -> None:
        self.tested(part(node, "left"), scope)
        self.visit_rest(node, scope)

    on_as_expression = on_is_expression

    def on_when_expression(self, node: Node, scope: Scope) -> None:
        if any(child(one, "type_test") for one in children(node, "when_entry")):
            subject = child(node, "when_subject")
            named = part(child(subject, "variable_declaration"), 0)
            self.tested(named or part(subject, 0), scope)
        self.visit_rest(node, scope.block())

    def on_return_expression(self, node: Node, scope: Scope) -> None:
        self.visit_rest(node, scope, part(node, "label"))

    def on_this_expression(self, node: Node, scope: Scope) -> None:
        """Its label is no reference."""

    def term_this_expression(self, node: Node, scope: Scope) -> int:
        label = child(node, "identifier")
        if label is None:
            return scope.this
        return self.typed(label, scope) if self.text(label)[:1].isupper() else UNKNOWN

    def term_super_expression(self, node: Node, scope: Scope) -> int:
        base = child(node, *_TYPES)
        return self.typed(base, scope) if base else self.make("super", of=scope.this)

    def on_callable_reference(self, node: Node, scope: Scope) -> None:
        if len(children(node)) == 1:
            self.site("use", self.make("function", of=self.term(part(node, 0), scope)), node, scope)
        else:
            self.visit(scope, child(node, *_TYPES))

    def term_navigation_expression(self, node: Node, scope: Scope) -> int:
        member = self.member(node, scope)
        return self.make("function", of=member) if child(node, "::") else member

    def on_user_type(self, node: Node, scope: Scope) -> None:
        self.visit_type(node, scope)

    def term_user_type(self, node: Node, scope: Scope) -> int:
        arguments = children(child(node, "type_arguments"))
        return self.dotted_type(children(node, "identifier"), arguments, scope)

    def term_function_type(self, node: Node, scope: Scope) -> int:
        return self.make("builtin", "->")
