"""The syntax of the tree-sitter languages as a `Unit`. Their nodes' types hardly clash."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from graphdb.code.application.routes import grammars as kinds
from graphdb.code.application.routes.model import RETURN, UNKNOWN, Builder, Scope, Unit
from graphdb.code.languages.core.analyzer import as_utf8, is_minified, syntax_tree
from graphdb.code.languages.core.walker import child, children, part

if TYPE_CHECKING:
    from tree_sitter import Node

_KOTLIN_NAME = re.compile(r"[^\W\d]\w*")
_TYPE = re.compile(r"\w[\w.]*")


def read(path: str, data: bytes) -> Unit | None:
    source = as_utf8(data)
    if is_minified(source):
        return None
    reader = _Reader()
    reader.term(syntax_tree(kinds.walker(path), source).root_node)
    return reader.unit


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _type(node: Node | None) -> str:
    found = _TYPE.search(_text(node))
    return found[0] if found else ""


def _declared_type(node: Node) -> str:
    return _type(part(node, "type") or child(node, *kinds.TYPES))


class _Reader(Builder):
    def __init__(self) -> None:
        super().__init__()
        tables: list[tuple[frozenset[str] | dict[str, kinds.Places], Callable[[Node], int]]] = [
            (kinds.NAMES, lambda node: self.add("name", _text(node))),
            (kinds.SKIPPED, lambda node: UNKNOWN),
            (kinds.STRINGS, self._string),
            (kinds.SUMS, self._sum),
            (kinds.WRAPPERS, self._wrapped),
            (kinds.MEMBERS, self._member),
            (kinds.CALLS, self._call),
            (kinds.GROUPS, lambda node: self.labelled("group", UNKNOWN, self._items(node))),
            (kinds.CLASSES, self._class),
            (kinds.FUNCTIONS, self._function),
            (kinds.ASSIGNMENTS, self._assignment),
            (kinds.VARIABLES, self._variable),
            (kinds.RETURNS, self._return),
        ]
        self._readers = {kind: reader for table, reader in tables for kind in table}
        self._readers |= {
            "import_statement": self._import,
            "export_statement": self._export,
            "guard_statement": self._conditions,
            "if_statement": self._conditions,
        }

    def term(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        outer, self.lines = self.lines, (node.start_point[0] + 1, node.end_point[0] + 1)
        found = self._readers.get(node.type, self._within)(node)
        self.lines = outer
        return found

    def _within(self, node: Node) -> int:
        for one in node.named_children:
            self.term(one)
        return UNKNOWN

    # Expressions

    def _wrapped(self, node: Node) -> int:
        """An assertion, a cast or the like stands for the first thing in it that has a value."""
        terms = [self.term(one) for one in node.named_children]
        return next(filter(None, terms), UNKNOWN)

    def _string(self, node: Node) -> int:
        parts, is_name = [], False
        pieces = node.named_children
        for piece in pieces:
            text = _text(piece)
            if piece.type in kinds.HOLES:
                parts.append(self.term(part(piece, 0)))
                continue
            # Kotlin's grammar gives `$name` as two pieces of text.
            if is_name and (name := _KOTLIN_NAME.match(text)):
                parts.append(self.add("name", name[0]))
                text = text[name.end() :]
            is_name = piece.type == "string_content" and text == "$" and piece != pieces[-1]
            if not is_name:
                parts.append(self.add("text", text[1:] if text in ("\\/", "\\\\") else text))
        is_plain = len(parts) == 1 and self.unit.terms[parts[0]].op == "text"
        return parts[0] if is_plain else self.add("join", args=parts)

    def _sum(self, node: Node) -> int:
        terms = [self.term(one) for one in children(node)]
        return self.add("join", args=terms) if child(node, "+") else UNKNOWN

    def _member(self, node: Node) -> int:
        owner, name = (part(node, place) for place in kinds.MEMBERS[node.type])
        return self.add("member", _text(name).lstrip("?."), self.term(owner))

    def _call(self, node: Node) -> int:
        first, second = (part(node, place) for place in kinds.CALLS[node.type])
        if first is not None and first.type in kinds.TYPES:
            callee = self._path(_type(first))
        elif node.type == "method_invocation" and (owner := part(node, "object")):
            callee = self.add("member", _text(first), self.term(owner))
        else:
            callee = self.term(first)
        suffix = child(node, "call_suffix", "constructor_suffix") or node
        items = self._items(second or child(suffix, "value_arguments"))
        closures = children(child(suffix, "annotated_lambda") or suffix, "lambda_literal")
        items += [("{", self.term(one)) for one in closures]
        self.term(child(node, "class_body"))
        inner = self.unit.terms[callee]
        if closures and inner.op == "call" and len(items) == len(closures):  # `f(x) { }`
            self.unit.terms[callee] = self.unit.terms[UNKNOWN]
            callee, items = inner.of, [*zip(inner.labels, inner.args, strict=True), *items]
        if inner.op == "name" and inner.name == "require" and items:
            return self.add("import", self.unit.terms[items[0][1]].name)
        return self.labelled("call", callee, items)

    def _path(self, dotted: str) -> int:
        first, *rest = dotted.split(".")
        found = self.add("name", first)
        for name in rest:
            found = self.add("member", name, found)
        return found

    def _items(self, node: Node | None) -> list[tuple[str, int]]:
        items = []
        for one in children(node):
            inner = children(one) if one.type in kinds.PAIRS else [one]
            label = _text(inner[0]).strip("\"'") if len(inner) > 1 else ""
            if one.type in ("shorthand_property_identifier", "method_definition"):
                label = _text(part(one, "name") or one)
            elif one.type == "spread_element":
                label = "**"
            value = self.term(inner[-1]) if inner else UNKNOWN
            items.append((label, value))
        return items

    # Declarations

    def _decorators(self, node: Node) -> list[int]:
        found = children(child(node, "modifiers") or node, *kinds.DECORATORS)
        before = node.prev_named_sibling
        while before is not None and before.type in ("decorator", "comment"):
            found += [before] if before.type == "decorator" else []
            before = before.prev_named_sibling
        return [self._decorator(one) for one in found]

    def _decorator(self, node: Node) -> int:
        self.lines = node.start_point[0] + 1, node.end_point[0] + 1
        if name := part(node, "name") or child(node, "user_type"):
            callee = self._path(_type(name))
            return self.labelled("call", callee, self._items(part(node, "arguments")))
        return self.term(part(node, -1))

    def _scope(self, node: Node, scope: Scope) -> Scope:
        name = part(node, "name") or child(node, "variable_declaration")
        scope.name = _type(name) if node.type not in kinds.LAMBDAS else ""
        scope.line, scope.end_line = (name or node).start_point[0] + 1, node.end_point[0] + 1
        scope.decorators = self._decorators(node)
        return scope

    def _class(self, node: Node) -> int:
        scope = self._scope(node, Scope("class"))
        for clause in children(node, *kinds.BASES):
            scope.bases += _TYPE.findall(_text(clause).partition("(")[0])
        fields = children(child(part(node, "type"), "field_declaration_list"))
        scope.bases += [_declared_type(one) for one in fields if not part(one, "name")]
        with self.inside(scope) as made:
            self._within(node)
        if scope.name and not child(node, "extension"):
            self.bind(scope.name, made)
        return made

    def _function(self, node: Node) -> int:
        scope = self._scope(node, Scope("function"))
        name, receiver = part(node, "name"), child(node, "user_type")
        if name and receiver and receiver.start_byte < name.start_byte:
            scope.receiver = _type(receiver)
        with self.inside(scope) as made:
            if own := part(part(node, "receiver"), 0):
                self.bind(_text(part(own, "name")), self.add("typed", _declared_type(own)))
            self._parameters(node)
            body = part(node, "body") or child(node, "function_body")
            if body is not None:
                self._body(body)
            elif node.type == "lambda_literal":
                self._within(node)
        if scope.name and own is None:
            self.bind(scope.name, made)
        return made

    def _body(self, node: Node | None) -> int:
        """A body that is one expression returns it."""
        while node and node.type in kinds.BODIES and len(inner := children(node)) == 1:
            node = inner[0]
        if value := self.term(node):
            self.bind(RETURN, value)
        return value

    def _parameters(self, node: Node) -> None:
        holder = part(node, "parameters") or child(node, *kinds.PARAMETER_LISTS)
        listed = children(holder) if holder else children(node, "parameter")
        if single := part(node, "parameter") or (holder and holder.type == "identifier" and holder):
            listed = [single]
        place = 0
        for one in listed:
            if one.type not in kinds.PARAMETERS:
                continue
            after = one.next_sibling
            default = part(one, "value") or part(one, "right")
            if after is not None and after.type == "=":
                default = after.next_named_sibling
            names = children(one, "identifier", "simple_identifier")
            names = [each for each in names if each != default] or [one]
            label = _text(names[0])
            for name in names if one.type == "parameter_declaration" else names[-1:]:
                kind = _declared_type(one)
                value = self.add("parameter", kind, place, [self.term(default)], [label])
                self.bind(_text(name), value)
                if child(one, "accessibility_modifier", "readonly"):
                    self.bind(f"this.{label}", value)
                place += 1

    def _assignment(self, node: Node) -> int:
        left, right = part(node, 0), part(node, -1)
        value = self.term(right)
        target = self.term(left)
        if child(node, "+="):
            value = self.add("join", args=(target, value))
        if name := self.dotted(target):
            self.bind(name, value)
        return value

    def _variable(self, node: Node) -> int:
        holder = child(node, "variable_declaration") or node
        name = part(holder, "name") or part(holder, "property") or child(holder, "identifier")
        equals, value = child(node, "="), UNKNOWN
        given = part(node, "value") or (equals.next_named_sibling if equals else None)
        if given is not None:
            value = self.term(given)
        elif computed := child(node, "computed_property", "getter", "property_delegate"):
            lazy = child(part(part(computed, 0), -1), "lambda_literal")
            with self.inside(Scope("function", "", 0, *self.lines)):
                value = self._body(lazy or computed)
        elif name is None:
            return self._within(node)
        kind = _declared_type(holder)
        if node.type == "variable_declarator" and node.parent is not None:
            kind = kind or _type(part(node.parent, "type"))
        if name is not None and name.type == "object_pattern":
            for one in children(name):
                member = self.add("member", _text(part(one, "key") or one), value)
                self.bind(_text(part(one, "value") or one), member)
        elif name is not None:
            made = self.unit.terms[value]
            if made.op == "scope":
                self.unit.scopes[made.of].name = self.unit.scopes[made.of].name or _text(name)
            self.bind(_text(name), value or self.add("typed", kind))
        return UNKNOWN

    def _conditions(self, node: Node) -> int:
        """Swift binds names in them."""
        name = ""
        for place, one in enumerate(node.children):
            if node.field_name_for_child(place) == "bound_identifier":
                name = _text(one)
            elif one.is_named:
                value = self.term(one)
                if name and one.type != "type_annotation":
                    self.bind(name, value)
                    name = ""
        return UNKNOWN

    def _return(self, node: Node) -> int:
        if given := part(node, -1):
            self.bind(RETURN, self.term(given))
        return UNKNOWN

    def _import(self, node: Node) -> int:
        module = self.add("import", _text(part(node, "source"))[1:-1])
        for one in children(child(node, "import_clause")):
            if one.type == "identifier":
                self.bind(_text(one), self.add("member", "default", module))
            elif one.type == "namespace_import":
                self.bind(_text(part(one, 0)), module)
            for named in children(one, "import_specifier"):
                member = self.add("member", _text(part(named, 0)), module)
                self.bind(_text(part(named, -1)), member)
        return UNKNOWN

    def _export(self, node: Node) -> int:
        source = part(node, "source")
        module = self.add("import", _text(source)[1:-1]) if source else UNKNOWN
        for one in children(child(node, "export_clause")):
            name, alias = _text(part(one, 0)), _text(part(one, -1))
            if module or name != alias:
                self.bind(alias, self.add("member" if module else "name", name, module))
        value = self.term(part(node, "declaration") or part(node, "value"))
        if child(node, "default"):
            self.bind("default", value)
        return UNKNOWN
