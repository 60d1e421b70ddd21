"""Outlines Kotlin."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from graphdb.code.application.screens.android.lowering import Lowering, bare, line, text, unescaped
from graphdb.code.application.screens.android.model import TRAILING, Class, Expr, Function, Property
from graphdb.code.languages.core.walker import child, children, part

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")
_TEMPLATE = re.compile(r"(?<!\\)\$([^\W\d]\w*)")


def _chain(expr: Expr | None) -> int:
    """How many steps `a.b().c` has."""
    return 0 if expr is None else 1 + _chain(expr.of)


class KotlinLowering(Lowering):
    def member(self, node: Node, owner: Class, *, static: bool = False) -> None:
        match node.type:
            case "class_declaration" | "object_declaration":
                self._class(node, owner)
            case "companion_object":
                for each in children(child(node, "class_body")):
                    self.member(each, owner, static=True)
            case "enum_entry":
                self._entry(node, owner)
            case "function_declaration" | "secondary_constructor" | "anonymous_initializer":
                owner.functions.append(self._function(node, static))
            case "property_declaration":
                owner.properties.append(self._property(node, static))
            case "ERROR":
                for each in children(node):
                    self.member(each, owner, static=static)

    def _class(self, node: Node, owner: Class) -> None:
        made = self.declare(part(node, "name") or node.children[0], owner)
        modifiers = {text(each) for each in children(child(node, "modifiers"))}
        made.abstract = bool(modifiers & {"abstract", "sealed"} or child(node, "interface"))
        made.annotations = self._annotations(node)
        for each in children(child(node, "delegation_specifiers")):
            made.bases.append(self._invocation(part(each, -1) or each))
        for each in children(child(child(node, "primary_constructor"), "class_parameters")):
            made.parameters.append(parameter := self._parameter(each))
            if child(each, "val", "var"):
                made.properties.append(parameter)
        for each in children(child(node, "class_body", "enum_class_body")):
            self.member(each, made)

    def _entry(self, node: Node, owner: Class) -> None:
        made = self.declare(child(node, "identifier") or node, owner)
        made.bases.append(Expr("call", made.line, owner.name, args=self._arguments(node)))

    def _invocation(self, node: Node) -> Expr:
        """Of a base class or an annotation, with or without arguments."""
        type_ = node if node.type in _TYPES else child(node, *_TYPES)
        name, types = bare(text(type_)), self._types(type_)
        return Expr("call", line(node), name, args=self._arguments(node), types=types)

    def _annotations(self, node: Node) -> tuple[Expr, ...]:
        found = children(child(node, "modifiers"), "annotation")
        # The grammar takes `@A @B(c)` for an expression, at times, if a declaration follows it.
        before = node.prev_named_sibling
        while before is not None and before.type == "annotated_expression":
            found += children(before, "annotation")
            before = part(before, -1)
        return tuple(self._invocation(part(each, -1) or each) for each in found)

    def _parameter(self, node: Node) -> Property:
        equals = child(node, "=") or node.next_sibling
        default = equals.next_named_sibling if equals and equals.type == "=" else None
        name, type_ = text(child(node, "identifier")), text(child(node, *_TYPES))
        return Property(name, line(node), type_, self.optional(default), bool(child(node, "var")))

    def _function(self, node: Node, static: bool) -> Function:
        name, formals = part(node, "name"), child(node, "function_value_parameters")
        inner = part(child(node, "function_body"), -1) or child(node, "block")
        body = self.optional(inner) or Expr("block", line(node))
        if body.op != "block":
            body = Expr("block", body.line, args=(Expr("return", body.line, of=body),))
        if delegation := child(node, "constructor_delegation_call"):
            call = Expr("call", line(delegation), "super", args=self._arguments(delegation))
            body.args = (call, *body.args)
        start = (formals or node).start_byte
        types = {each.start_byte > start: text(each) for each in children(node, *_TYPES)}
        return Function(
            text(name),
            line(name or node),
            body,
            [self._parameter(each) for each in children(formals, "parameter")],
            self._annotations(node),
            types.get(True, ""),
            bare(types.get(False, "")),
            static,
        )

    def _property(self, node: Node, static: bool = False) -> Property:
        declared, equals = child(node, "variable_declaration"), child(node, "=")
        several = child(child(node, "multi_variable_declaration"), "variable_declaration")
        value = (
            (equals.next_named_sibling if equals else None)
            or part(child(node, "property_delegate"), -1)
            or part(child(child(node, "getter"), "function_body"), -1)
        )
        return Property(
            text(child(declared or several, "identifier")),
            line(declared or node),
            text(child(declared, *_TYPES)),
            self.optional(value),
            bool(child(node, "var")),
            static,
            self._annotations(node),
        )

    def _arguments(self, node: Node) -> tuple[Expr, ...]:
        found = []
        for each in children(child(node, "value_arguments")):
            found.append(value := self.last(each))
            value.label = text(part(each, 0)) if child(each, "=") else ""
        return tuple(found)

    def _types(self, node: Node | None) -> tuple[str, ...]:
        return tuple(text(each) for each in children(child(node, "type_arguments")))

    def on_property_declaration(self, node: Node) -> Expr:
        held = self._property(node)
        return Expr("let", held.line, held.name, held.value, types=(held.type,))

    def on_function_declaration(self, node: Node) -> Expr:
        local = self._function(node, static=False)
        names = tuple(each.name for each in local.parameters)
        value = Expr("lambda", local.line, local.name, args=local.body.args, types=names)
        return Expr("let", local.line, local.name, value, types=("",))

    def on_call_expression(self, node: Node) -> Expr:
        made = self.expr(node.children[0])
        if made.op == "name":
            made.op = "call"
        elif made.op != "call" or child(node, "value_arguments"):
            made = Expr("call", made.line, "invoke", made)
        made.args += self._arguments(node)
        made.types += self._types(node)
        if trailing := child(node, "annotated_lambda"):
            made.args += (self._trailing(part(trailing, -1) or trailing),)
        return made

    def _trailing(self, node: Node) -> Expr:
        made = self.expr(node)
        made.label = TRAILING
        return made

    def on_binary_expression(self, node: Node) -> Expr:
        """The grammar reads `f<T> { }` and `f<T>(a)` as two comparisons."""
        left, right = part(node, "left"), part(node, "right")
        if not (left and right and child(node, ">") and child(left, "<")):
            return super().on_binary_expression(node)
        made, rest = self.expr(left.children[0]), self.expr(right)
        made.op, made.types = "call", (text(part(left, -1)),)
        first, steps = right, list[Expr]()  # In `f<T>(a).b { }`, `.b { }` is taken to be of `(a)`.
        while first.type in ("call_expression", "navigation_expression"):
            first = first.children[0]
        step: Expr | None = rest
        while step is not None and first != right:
            steps.append(step)
            step = step.of
        made.args = (self._trailing(first) if first.type == "lambda_literal" else self.expr(first),)
        after = steps[: len(steps) - _chain(made.args[0])]
        if not after:
            made.args += tuple(each for each in rest.args if first != right and each.label)
            return made
        after[-1].of = made
        return rest

    def on_navigation_expression(self, node: Node) -> Expr:
        whole, last = self.expr(node.children[0]), node.children[-1]
        name = text(last)
        if child(node, "::") and name == "class":
            return Expr("class", whole.line, whole.dotted())
        if whole.op == "class" and name == "java":
            return whole
        return Expr("reference" if child(node, "::") else "name", line(last), name, whole)

    def on_callable_reference(self, node: Node) -> Expr:
        name, type_ = text(node.children[-1]), text(child(node, *_TYPES))
        if name == "class":
            return Expr("class", line(node), type_)
        return Expr(
            "reference", line(node), name, Expr("name", line(node), type_) if type_ else None
        )

    def on_lambda_literal(self, node: Node) -> Expr:
        formals = child(node, "lambda_parameters")
        made = self.group("lambda", node, [each for each in children(node) if each != formals])
        made.types = tuple(text(part(each, 0)) for each in children(formals))
        return made

    def on_object_literal(self, node: Node) -> Expr:
        return self.anonymous(node, child(node, "class_body"))

    def on_string_literal(self, node: Node) -> Expr:
        parts, written, at = list[Expr](), "", line(node)
        for each in [*children(node), None]:
            if each is not None and each.type != "interpolation":
                written += text(each)
                continue
            for place, piece in enumerate(_TEMPLATE.split(written)):
                if piece:
                    parts.append(Expr("name" if place % 2 else "text", at, unescaped(piece)))
            parts += [self.last(each)] if each else []
            written = ""
        if len(parts) > 1 or (parts and parts[0].op != "text"):
            return Expr("join", at, args=tuple(parts))
        return parts[0] if parts else Expr("text", at)

    on_multiline_string_literal = on_string_literal

    def on_this_expression(self, node: Node) -> Expr:
        return Expr("name", line(node), "this")

    def on_as_expression(self, node: Node) -> Expr:
        return Expr("cast", line(node), text(part(node, -1)), self.optional(part(node, 0)))

    def on_unary_expression(self, node: Node) -> Expr:
        """The grammar reads `!a.b()` as `(!a).b()`, so an operator can't be kept."""
        made = self.last(node)
        if made.op == "literal" and child(node, "-"):
            made.name = f"-{made.name}"
        return made

    on_annotated_expression = on_labeled_expression = on_unary_expression

    def on_return_expression(self, node: Node) -> Expr:
        value = part(node, -1)
        is_bare = value is None or value == part(node, "label")
        return Expr("return", line(node), of=None if is_bare else self.optional(value))

    def on_for_statement(self, node: Node) -> Expr:
        keyword, name = child(node, "in"), text(part(child(node, "variable_declaration"), 0))
        among = self.optional(keyword.next_named_sibling if keyword else None)
        each = Expr("let", line(node), name, Expr("element", line(node), of=among), types=("",))
        return Expr("other", line(node), args=(each, self.last(node)))

    def on_if_expression(self, node: Node) -> Expr:
        condition, branches = self.optional(part(node, 0)), self.all(children(node)[1:])
        return Expr("choice", line(node), of=condition, args=branches)

    def on_when_expression(self, node: Node) -> Expr:
        branches = self.all(part(each, -1) for each in children(node, "when_entry"))
        subject = self.optional(part(child(node, "when_subject"), -1))
        return Expr("choice", line(node), of=subject, args=branches)
