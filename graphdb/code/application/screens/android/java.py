"""Outlines Java."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphdb.code.application.screens.android.lowering import Lowering, bare, line, text, unescaped
from graphdb.code.application.screens.android.model import Class, Expr, Function, Property
from graphdb.code.languages.core.walker import child, children, part

if TYPE_CHECKING:
    from tree_sitter import Node


class JavaLowering(Lowering):
    def member(self, node: Node, owner: Class) -> None:
        match node.type:
            case "class_declaration" | "interface_declaration" | "enum_declaration":
                self._class(node, owner)
            case "method_declaration" | "constructor_declaration":
                owner.functions.append(self._function(node))
            case "field_declaration" | "constant_declaration":
                owner.properties += self._properties(node)
            case "ERROR" | "enum_body_declarations":
                for each in children(node):
                    self.member(each, owner)

    def _is(self, node: Node, modifier: str) -> bool:
        return child(child(node, "modifiers"), modifier) is not None

    def _class(self, node: Node, owner: Class) -> None:
        made = self.declare(part(node, "name") or node.children[0], owner)
        made.abstract = self._is(node, "abstract") or node.type == "interface_declaration"
        made.annotations = self._annotations(node)
        interfaces = children(part(part(node, "interfaces"), 0))
        for base in [*children(part(node, "superclass")), *interfaces]:
            types = tuple(text(each) for each in children(child(base, "type_arguments")))
            made.bases.append(Expr("call", line(base), bare(text(base)), types=types))
        for each in children(part(node, "body")):
            self.member(each, made)

    def _annotations(self, node: Node) -> tuple[Expr, ...]:
        return tuple(
            Expr("call", line(each), text(part(each, "name")), args=self._arguments(each))
            for each in children(child(node, "modifiers"), "annotation", "marker_annotation")
        )

    def _arguments(self, node: Node) -> tuple[Expr, ...]:
        return self.all(children(part(node, "arguments")))

    def _function(self, node: Node) -> Function:
        name = part(node, "name") or node
        return Function(
            text(name) if node.type == "method_declaration" else "",
            line(name),
            self.group("block", node, children(part(node, "body"))),
            [
                Property(text(part(each, "name")), line(each), text(part(each, "type")))
                for each in children(part(node, "parameters"))
            ],
            self._annotations(node),
            text(part(node, "type")),
            static=self._is(node, "static"),
        )

    def _properties(self, node: Node) -> list[Property]:
        return [
            Property(
                text(part(each, "name")),
                line(each),
                text(part(node, "type")),
                self.optional(part(each, "value")),
                not self._is(node, "final"),
                self._is(node, "static") or node.type == "constant_declaration",
                self._annotations(node),
            )
            for each in children(node, "variable_declarator")
        ]

    def on_local_variable_declaration(self, node: Node) -> Expr:
        declared = self._properties(node)
        lets = tuple(Expr("let", p.line, p.name, p.value, types=(p.type,)) for p in declared)
        return Expr("other", line(node), args=lets)

    def on_method_invocation(self, node: Node) -> Expr:
        name, whole = part(node, "name") or node, self.optional(part(node, "object"))
        return Expr("call", line(name), text(name), whole, self._arguments(node))

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        return Expr("call", line(node), "super", args=self._arguments(node))

    def on_object_creation_expression(self, node: Node) -> Expr:
        if body := child(node, "class_body"):
            return self.anonymous(node, body)
        outer, _, name = bare(text(part(node, "type"))).rpartition(".")
        whole = Expr("name", line(node), outer) if outer else None
        return Expr("call", line(node), name, whole, self._arguments(node))

    def on_field_access(self, node: Node) -> Expr:
        name = text(part(node, "field"))
        whole = None if name == "this" else self.optional(part(node, "object"))
        return Expr("name", line(node), name, whole)

    def on_this(self, node: Node) -> Expr:
        return self.on_identifier(node)

    on_super = on_this

    def on_method_reference(self, node: Node) -> Expr:
        return Expr("reference", line(node), text(node.children[-1]), self.expr(node.children[0]))

    def on_class_literal(self, node: Node) -> Expr:
        return Expr("class", line(node), text(part(node, 0)))

    def on_cast_expression(self, node: Node) -> Expr:
        value = self.optional(part(node, "value"))
        return Expr("cast", line(node), text(part(node, "type")), value)

    def on_string_literal(self, node: Node) -> Expr:
        return Expr("text", line(node), unescaped("".join(map(text, children(node)))))

    def on_lambda_expression(self, node: Node) -> Expr:
        made, formals = self.group("lambda", node, [part(node, "body")]), part(node, "parameters")
        names = children(formals) or ([formals] if formals else [])
        made.types = tuple(text(part(each, "name") or each) for each in names)
        return made

    def on_expression_statement(self, node: Node) -> Expr:
        return self.last(node)

    def on_assignment_expression(self, node: Node) -> Expr:
        return self.on_assignment(node)

    def on_return_statement(self, node: Node) -> Expr:
        return Expr("return", line(node), of=self.optional(part(node, 0)))

    def on_ternary_expression(self, node: Node) -> Expr:
        condition, branches = self.optional(part(node, 0)), self.all(children(node)[1:])
        return Expr("choice", line(node), of=condition, args=branches)
