"""Reads Swift into `notes`. Syntax errors are the analyzer's to report."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.screens.ios.notes import (
    GLOBALS,
    Expr,
    Kind,
    Member,
    Parameter,
    Type,
    is_library,
)
from graphdb.code.facts import Facts
from graphdb.code.languages.core.analyzer import as_utf8, syntax_tree
from graphdb.code.languages.core.walker import child, children, part, words
from graphdb.code.languages.swift_syntax import SwiftWalker, type_after

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 100
_LONGEST_VALUE = 80
_TEST = re.compile(rb"^\s*(?:@testable\s+import|import\s+(?:XCTest|Testing)\b)", re.MULTILINE)
_TYPES = ("class_declaration", "protocol_declaration")
_FUNCTIONS = ("function_declaration", "init_declaration")
_TRANSPARENT = words("""try_expression await_expression directly_assignable_expression
    tuple_expression postfix_expression selector_expression""")
_UNREAD = words("""directive try_operator bang value_binding_pattern type_annotation attribute
    class_declaration else default_keyword lambda_function_type capture_list""")
_ESCAPES = {"n": "\n", "t": "\t"}
# The grammar may read `a && b.c` as `(a && b).c`, and `a ? b : c()` as `(a ? b : c)()`.
_OPERATIONS = words("""equality_expression conjunction_expression disjunction_expression
    nil_coalescing_expression ternary_expression""")


def parse(path: str, context: str, data: bytes) -> Outline:
    source = as_utf8(data)
    if is_library(path) or _TEST.search(source):
        return Outline(Facts())
    # Even where it parses, an `#if` among modifiers would cut them off from their view.
    root = syntax_tree(SwiftWalker, plain := SwiftWalker.repair(source)).root_node
    if root.has_error and plain != source:
        root = syntax_tree(SwiftWalker, source).root_node
    reader = _Reader(path, source)
    types = reader.types(root, "")
    if members := [member for one in children(root) for member in reader.members(one)]:
        types.append(Type("extension", GLOBALS, path, 1, 1, members=members))
    return Outline(Facts(), msgpack.encode(types) if types else b"")


class _Reader:
    def __init__(self, path: str, source: bytes) -> None:
        self._path, self._source, self._depth = path, source, 0

    def _text(self, node: Node | None) -> str:
        written = self._source[node.start_byte : node.end_byte] if node else b""
        return written.decode(errors="replace").strip("`")

    def _marks(self, node: Node) -> list[str]:
        marks = [self._text(one) for one in children(child(node, "modifiers"))]
        return [mark.partition("(")[0].strip() for mark in marks]

    def _annotation(self, node: Node | None) -> str:
        return self._text(type_after(node, ":"))

    # Declarations

    def types(self, whole: Node | None, prefix: str) -> list[Type]:
        found: list[Type] = []
        for node in children(whole, *_TYPES) if prefix.count(".") < _DEEPEST else ():
            name, body = prefix + self._text(part(node, "name")), part(node, "body")
            type_ = Type(
                self._text(part(node, "declaration_kind")),
                name.partition("<")[0],
                self._path,
                node.start_point[0] + 1,
                node.end_point[0] + 1,
                [self._text(one) for one in children(node, "inheritance_specifier")],
                self._marks(node),
                [member for one in children(body) for member in self.members(one)],
            )
            found += [type_, *self.types(body, f"{type_.name}.")]
        return found

    def members(self, node: Node) -> list[Member]:
        line = node.start_point[0] + 1
        if node.type == "property_declaration":
            return self._properties(node)
        if node.type == "enum_entry":
            cases = []
            for one in children(node):
                if one.type == "simple_identifier":
                    name = self._text(one)
                    raw = [self._new("string", one, name)]
                    cases.append(Member("case", name, self._path, line, body=raw))
                elif cases and one.type in SwiftWalker.STRINGS:
                    cases[-1].body = self._all([one])
            return cases
        if node.type not in _FUNCTIONS:
            return []
        name = "init" if node.type == "init_declaration" else self._text(part(node, "name"))
        result, body = self._text(type_after(node, "->")), self._all(children(part(node, "body")))
        member = Member("func", name, self._path, line, result, self._marks(node), body)
        for one in children(node, "parameter"):
            names = [self._text(name) for name in children(one, "simple_identifier")] or [""]
            label = "" if names[0] == "_" else names[0]
            member.parameters.append(Parameter(label, names[-1], self._annotation(one)))
        return [member]

    def _properties(self, node: Node) -> list[Member]:
        found: list[Member] = []
        line, is_var = node.start_point[0] + 1, self._text(child(node, "value_binding_pattern"))
        for one in children(node):
            if one.type == "pattern":
                found.append(Member("let", self._text(one), self._path, line))
                found[-1].kind = "var" if is_var == "var" else "let"
                found[-1].marks = self._marks(node)
            elif not found:
                continue
            elif one.type == "type_annotation":
                found[-1].type = self._annotation(one)
            elif one.type == "computed_property":
                getter = child(one, "computed_getter") or one
                found[-1].kind, found[-1].body = "computed", self._block(getter)
            elif one.type == "willset_didset_block":
                found[-1].observers = self._all([one])
            else:
                found[-1].body = self._all([one])
                if len(written := self._text(one)) <= _LONGEST_VALUE and "\n" not in written:
                    found[-1].initial = written
        for member in found:  # `@Environment(Cart.self) var cart` has its type in the attribute.
            given = re.search(r"@Environment\((\w+)\.self", self._text(child(node, "modifiers")))
            member.type = member.type or (given[1] if given else "")
        return found

    # Code

    def _new(
        self,
        kind: Kind,
        node: Node,
        text: str = "",
        base: Expr | None = None,
        parts: list[Expr] | None = None,
    ) -> Expr:
        return Expr(kind, text, node.start_point[0] + 1, node.start_byte, base, parts or [])

    def _block(self, node: Node) -> list[Expr]:
        return self._all(children(node, "statements"))

    def _all(self, nodes: list[Node]) -> list[Expr]:
        found = []
        for node in nodes:
            if node.type == "statements":
                found += self._all(children(node))
            elif node.type == "property_declaration":
                found += [self._local(one, node) for one in self._properties(node)]
            elif node.type == "guard_statement":
                found += self._conditions(node.children)
            elif node.is_named and node.type not in _UNREAD and "comment" not in node.type:
                found.append(self._expr(node))
        return found

    def _local(self, variable: Member, node: Node) -> Expr:
        value = variable.body[0] if variable.body else None
        if variable.type:
            value = self._new("cast", node, variable.type, value)
        return Expr("bind", variable.name, variable.line, node.end_byte, value)

    def _one(self, node: Node | None) -> Expr | None:
        return self._expr(node) if node else None

    def _expr(self, node: Node) -> Expr:
        if self._depth > _DEEPEST:
            return self._new("other", node)
        self._depth += 1
        expr = self._read(node)
        self._depth -= 1
        return expr

    def _read(self, node: Node) -> Expr:
        match node.type:
            case "simple_identifier" | "self_expression" | "super_expression" | "user_type":
                return self._new("name", node, self._text(node).partition("<")[0])
            case "boolean_literal" | "integer_literal":
                return self._new("other", node, self._text(node))
            case "line_string_literal":
                pieces = [self._piece(one) for one in children(node)]
                return self._new("string", node, "".join(pieces))
            case "navigation_expression":
                return self._suffixed(node, self._member)
            case "prefix_expression" if child(node, "."):
                return self._new("member", node, self._text(part(node, -1)))
            case "call_expression" | "constructor_expression":
                return self._suffixed(node, self._call)
            case "lambda_literal":
                names = child(part(node, "type"), "lambda_function_type_parameters")
                first = self._text(child(part(names, 0), "simple_identifier"))
                return self._new("closure", node, first, None, self._block(node))
            case "as_expression":
                return self._new("cast", node, self._text(part(node, -1)), self._one(part(node, 0)))
            case "assignment":
                target = self._one(part(node, 0))
                return self._new("assign", node, "", target, self._all(children(node)[1:]))
            case "if_statement":
                return self._new("choice", node, "", None, self._branches(node))
            case "ternary_expression":
                ways = [self._all([one]) for one in children(node)[1:]]
                branches = [self._new("branch", node, "", None, way) for way in ways]
                return self._new("choice", node, "", None, branches)
            case "switch_statement":
                cases = [self._case(one) for one in children(node, "switch_entry")]
                return self._new("choice", node, "", self._one(part(node, "expr")), cases)
        parts = self._all(children(node))
        if node.type in _TRANSPARENT and len(parts) == 1:
            return parts[0]
        if node.type == "control_transfer_statement":
            return self._new("return", node, "", None, parts)
        kind: Kind = "array" if node.type == "array_literal" else "other"
        return self._new(kind, node, self._text(part(node, "op")), None, parts)

    def _piece(self, node: Node) -> str:
        written = self._text(node)
        if node.type == "str_escaped_char":
            return _ESCAPES.get(written[1:], written[1:])
        return "{}" if node.type == "interpolated_expression" else written

    def _suffixed(self, node: Node, apply: Callable[[Node, Expr | None], Expr]) -> Expr:
        """A call or a member, of the last operand if an operation comes before it."""
        first = inner = part(node, 0)
        whole = self._one(first)
        while inner and inner.type in ("navigation_expression", "call_expression"):
            inner = part(inner, 0)
        if not whole or not whole.parts or not inner or inner.type not in _OPERATIONS:
            return apply(node, whole)
        last = whole
        while last.parts[-1].kind in ("other", "choice", "branch") and last.parts[-1].parts:
            last = last.parts[-1]
        last.parts[-1] = apply(node, last.parts[-1])
        return whole

    def _member(self, node: Node, whole: Expr | None) -> Expr:
        name = part(part(node, -1), -1)
        return self._new("member", name or node, self._text(name), whole)

    def _call(self, node: Node, callee: Expr | None) -> Expr:
        arguments, label = [], ""
        suffixes = children(part(node, -1))
        for one in suffixes:
            if one.type == "simple_identifier":
                label = self._text(one)
            elif one.type == "lambda_literal":
                arguments.append(self._expr(one))
                arguments[-1].label = label
            for argument in children(one, "value_argument"):
                if value := self._one(part(argument, "value")):
                    value.label = self._text(part(argument, "name"))
                    arguments.append(value)
        if callee and callee.kind == "call" and not child(part(node, -1), "value_arguments"):
            callee.parts += arguments  # The grammar may make two calls of `f(a) { }`.
            return callee
        if callee and callee.kind == "closure":  # It is run on the spot.
            return callee
        if not callee or callee.kind not in ("name", "member") or child(suffixes[0], "["):
            return self._new("other", node, "", callee, arguments)
        if callee.text == "init" and callee.base and callee.base.text[:1].isupper():
            callee = callee.base
        # `.name()` is told from `name()` by a base that stands for nothing.
        base = callee.base or (self._new("other", node, ".") if callee.kind == "member" else None)
        return Expr("call", callee.text, callee.line, callee.at, base, arguments)

    def _conditions(self, nodes: list[Node]) -> list[Expr]:
        found: list[Expr] = []
        name = ""
        for previous, node in zip([None, *nodes], nodes, strict=False):
            after = previous.type if previous else ""
            if after == "value_binding_pattern":
                name = self._text(node)
            elif after == "=" and name:
                line = node.start_point[0] + 1
                found.append(Expr("bind", name, line, node.end_byte, self._expr(node)))
                name = ""
            else:
                found += self._all([node])
        return found

    def _branches(self, node: Node | None) -> list[Expr]:
        found = []
        while node is not None:
            nodes = node.children
            split = next((n for n, one in enumerate(nodes) if one.type == "else"), len(nodes))
            first = [one for one in nodes[:split] if one.type == "statements"]
            tests = self._conditions([one for one in nodes[:split] if one.type != "statements"])
            conditions = self._new("other", node, "", None, tests)
            found.append(self._new("branch", node, "", conditions, self._all(first)))
            if last := [one for one in nodes[split:] if one.type == "statements"]:
                found.append(self._new("branch", last[0], "", None, self._all(last)))
            node = child(node, "if_statement")
        return found

    def _case(self, node: Node) -> Expr:
        patterns = []
        for one in children(node, "switch_pattern"):
            if case := re.match(r"(?:let |var )?[\w.]*\.(\w+)", self._text(one)):
                patterns.append(self._new("member", one, case[1]))
            else:
                patterns += self._all(children(part(one, 0)))
        conditions = self._new("other", node, "", None, patterns) if patterns else None
        return self._new("branch", node, "", conditions, self._block(node))
