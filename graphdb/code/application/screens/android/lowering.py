"""What the outlining of Kotlin and of Java have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from graphdb.code.application.screens.android.model import Class, Expr, Op, Unit
from graphdb.code.languages.core.walker import child, children, part
from graphdb.code.languages.kotlin import as_written

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 100  # Expressions nested more deeply are left out.
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_IMPORT = re.compile(r"import\s+(?:static\s+)?([\w.]+?)(\.\*)?(?:\s+as\s+(\w+))?(?![\w.])")


def text(node: Node | None) -> str:
    written = (node and node.text) or b""
    return as_written(written.decode(errors="replace")).replace("`", "")


def line(node: Node) -> int:
    return node.start_point[0] + 1


def unescaped(written: str) -> str:
    def meant(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t"}.get(code, code)

    # The two halves of a surrogate pair become one character, and a lone half a harmless one.
    halves = _ESCAPE.sub(meant, written).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def bare(type_: str) -> str:
    """A type's name, without its arguments."""
    return type_.partition("<")[0].strip("? ")


class Lowering:
    """`on_TYPE` makes an expression of a node of that type, and `member` takes a declaration."""

    def __init__(self, root: Node) -> None:
        self.unit = Unit()
        self._depth = 0
        for node in children(root):
            if node.type.startswith("package"):
                names = "identifier", "scoped_identifier", "qualified_identifier"
                self.unit.package = text(child(node, *names))
            elif node.type.startswith("import"):
                self._import(text(node))
            else:
                self.member(node, self.unit.classes[0])

    def member(self, node: Node, owner: Class) -> None:
        raise NotImplementedError

    def _import(self, written: str) -> None:
        if match := _IMPORT.match(written):
            if match[2]:
                self.unit.wildcards.append(match[1])
            else:
                self.unit.imports[match[3] or match[1].rpartition(".")[2]] = match[1]

    def declare(self, name: Node, owner: Class) -> Class:
        made = Class(f"{owner.name}.{text(name)}".lstrip("."), line(name))
        self.unit.classes.append(made)
        return made

    def expr(self, node: Node) -> Expr:
        if self._depth > _DEEPEST:
            return Expr("other", line(node))
        self._depth += 1
        if special := getattr(self, f"on_{node.type}", None):
            made: Expr = special(node)
        elif node.type.endswith("_literal") or node.type in ("true", "false"):
            made = Expr("literal", line(node), text(node)[:40])
        else:
            made = self.group("other", node, children(node))
        self._depth -= 1
        return made

    def optional(self, node: Node | None) -> Expr | None:
        return self.expr(node) if node else None

    def all(self, nodes: Iterable[Node | None]) -> tuple[Expr, ...]:
        return tuple(self.expr(node) for node in nodes if node)

    def group(self, op: Op, node: Node, parts: Iterable[Node | None]) -> Expr:
        return Expr(op, line(node), args=self.all(parts))

    def last(self, node: Node) -> Expr:
        return self.optional(part(node, -1)) or Expr("other", line(node))

    def on_identifier(self, node: Node) -> Expr:
        return Expr("name", line(node), text(node))

    def on_block(self, node: Node) -> Expr:
        return self.group("block", node, children(node))

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.last(node)

    def on_binary_expression(self, node: Node) -> Expr:
        op: Op = "join" if child(node, "+") else "choice" if child(node, "?:") else "other"
        return self.group(op, node, children(node))

    def on_assignment(self, node: Node) -> Expr:
        target, value = self.optional(part(node, "left")), self.all([part(node, "right")])
        return Expr("set", line(node), of=target, args=value)

    def anonymous(self, node: Node, body: Node | None) -> Expr:
        """An anonymous class is a lambda that runs all its methods, named for the first one."""
        made = Class("", line(node))
        for each in children(body):
            self.member(each, made)
        busy = [each for each in made.functions if each.body.args] or made.functions
        name, start = (busy[0].name, busy[0].line) if busy else ("", made.line)
        return Expr("lambda", start, name, args=tuple(each.body for each in made.functions))
