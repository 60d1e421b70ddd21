"""Builds a `Unit` and its entities: scopes, declarations and terms."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import msgpack, structs

from graphdb.code.facts import Entity, Key, file_key, symbol_key
from graphdb.code.languages.core.model import (
    CONTAINERS,
    SCRIPT,
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Term,
    Unit,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_SIGNATURE = 400
_DEEPEST = 40  # Declarations and scopes. Beyond it, qualified names would grow without bound.
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//+!?|\*+(?!/))[ ]?|[ \t]*\*+/$", re.MULTILINE)


class Binding(NamedTuple):
    term: int
    since: int  # The byte from which it is visible.


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None
    owner: int  # The declaration that calls made here belong to.
    frame: int = UNKNOWN
    this: int = UNKNOWN
    body: bool = False  # Of a file or type: what is declared here is a member, and no local.
    function: bool = False
    names: dict[str, list[Binding]] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)

    def block(self) -> Scope:
        return Scope(self, self.owner, self.frame, self.this)

    def within(self, owner: int) -> Scope:
        """The scope of a function's parameters."""
        return Scope(self, owner, self.frame, self.this, function=True)


class Outliner:
    def __init__(self, path: str, context: str, source: bytes, root: Node) -> None:
        self.path = path
        self.source = source
        self.root = root
        self.unit = Unit(context=context)
        self.top = Scope(None, SCRIPT, body=True)
        self.entities: dict[Key, Entity] = {}
        self.prefixes: list[str] = []  # Of the names of each declaration's children.
        self._depths = [0]
        self._shared: dict[Term, int] = {}

    def begin(self, prefix: str, package: str = "", script: str = "") -> None:
        """Name the file. The qualified names of its symbols start with `prefix`."""
        self.unit.package = package
        self.unit.declarations.append(Declaration("script", "", "", SCRIPT, member=False))
        self.unit.lines.append(1)
        self.prefixes.append(prefix)
        name = script or self.path
        values = {"line": 1, "end_line": self.source.rstrip().count(b"\n") + 1}
        key = self.key(SCRIPT)
        self.entities[key] = Entity(
            key, "Script", name.rpartition("/")[2], name, file_key(self.path), values
        )

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace").strip("`")

    def key(self, number: int) -> Key:
        return symbol_key(self.path, self.unit.declarations[number].id)

    def make(self, op: Op, name: str = "", of: int = UNKNOWN, **rest: Any) -> int:
        return self.add(Term(op, name, of, **rest))

    def add(self, term: Term) -> int:
        number = self._shared.get(term)
        if number is None:
            number = self._shared[term] = len(self.unit.terms)
            self.unit.terms.append(term)
        return number

    def builtin(self, name: str, *arguments: int) -> int:
        """A value of one of the language's own types."""
        return self.make("instance", of=self.make("builtin", name), args=arguments)

    def declared(self, number: int) -> int:
        return self.make("declared", number=number)

    def declare(
        self,
        kind: Kind,
        name: str,
        node: Node,
        scope: Scope,
        body: Node | None = None,
        *,
        under: str = "",
        **fields: Any,
    ) -> int:
        """Its signature is the text of `node` up to `body`. `under` names a type it adds to."""
        declarations = self.unit.declarations
        parent = scope.owner
        while self._depths[parent] > _DEEPEST or declarations[parent].kind == "variable":
            parent = declarations[parent].parent
        name = name or "<anonymous>"
        prefix = ".".join(filter(None, (self.prefixes[parent], under, name)))
        if kind == "extension":
            name = f"extension {name}"
        qualified = f"{prefix}+extension" if kind == "extension" else prefix
        cls = "Class" if kind in CONTAINERS else "Variable" if kind == "variable" else "Function"
        if cls == "Function" and (under or declarations[parent].kind in CONTAINERS - {"namespace"}):
            cls = "Method"
        values: dict[str, Any] = {"signature": self._signature(node, body)}
        if docstring := self._docstring(node):
            values["docstring"] = docstring
        identity = self._entity(cls, name, qualified, parent, node, values)
        if parent == SCRIPT and self.root.has_error and self._is_indented(node):
            fields["private"] = True  # It may be a member of a class that the error hid.
        fields.setdefault("member", scope.body)
        declarations.append(Declaration(kind, name, identity, parent, **fields))
        self.unit.lines.append(node.start_point[0] + 1)
        self.prefixes.append(prefix)
        self._depths.append(self._depths[parent] + 1)
        number = len(declarations) - 1
        if not scope.body and not under:
            scope.names.setdefault(name, []).append(Binding(self.declared(number), 0))
            if kind in CONTAINERS:
                scope.types[name] = self.declared(number)
        elif scope.parent is not None and kind == "variable" and not under:
            self.hide(name, scope)
        return number

    def hide(self, name: str, scope: Scope) -> None:
        """A field hides a local variable of the function around its class."""
        scope.names.setdefault(name, []).append(Binding(self.make("name", name, scope.frame), 0))

    def parameter_entity(self, name: str, node: Node, function: int) -> None:
        if name and name != "_":
            qualified = f"{self.prefixes[function]}.{name}"
            values = {"signature": self._signature(node, None)}
            self._entity("Parameter", name, qualified, function, node, values)

    def bind(self, name: str, value: int, scope: Scope, since: int = 0) -> None:
        local = self.make("local", of=value)
        scope.names.setdefault(name, []).append(Binding(local, since))

    def import_as(self, name: str, term: int) -> None:
        self.unit.imports.setdefault(name, []).append(term)

    def framed(self, scope: Scope, receiver: int, *, doubtful: bool = False) -> Scope:
        """Bring the members of `receiver` into scope, and make it `this`.

        Outside a `doubtful` frame whose members are not all known, a name is only a guess.
        """
        scope.this = receiver
        scope.frame = self.make("frame", of=receiver, args=(scope.frame,), number=int(doubtful))
        return scope

    def body_of(self, number: int, scope: Scope) -> Scope:
        inner = Scope(scope, number, scope.frame, body=True)
        declaration = self.unit.declarations[number]
        of = declaration.receiver if declaration.kind == "extension" else self.declared(number)
        return self.framed(inner, self.make("instance", of=of))

    def _entity(
        self, cls: str, name: str, qualified: str, parent: int, node: Node, values: dict[str, Any]
    ) -> str:
        identity = qualified
        known = self.entities.get(symbol_key(self.path, identity))
        if cls == "Parameter" or (known is not None and known.cls != cls):
            identity = f"{qualified} {cls}"
        key = symbol_key(self.path, identity)
        end_line = node.end_point[0] + (node.end_point[1] > 0)
        if key not in self.entities:
            whole = self.key(parent) if parent else file_key(self.path)
            values |= {"line": node.start_point[0] + 1, "end_line": end_line}
            self.entities[key] = Entity(key, cls, name, qualified, whole, values)
        elif cls in ("Function", "Method"):
            self.entities[key].values["end_line"] = end_line  # Of the last overload.
        return identity

    def _is_indented(self, node: Node) -> bool:
        return self.source.startswith((b" ", b"\t"), node.start_byte - node.start_point[1])

    def _signature(self, node: Node, body: Node | None) -> str:
        end = node.end_byte if body is None else body.start_byte
        start = node.start_byte
        words = self.source[start : min(end, start + 4 * _LONGEST_SIGNATURE)].split()
        return b" ".join(words).decode(errors="ignore")[:_LONGEST_SIGNATURE].rstrip(" =;{")

    def _docstring(self, node: Node) -> str:
        """The comments that end on the line above, and have their lines to themselves."""
        source = self.source
        comments: list[str] = []
        start = node.start_byte - node.start_point[1]
        if source[start : node.start_byte][:80].strip(b" \t").translate(None, _WORDS):
            return ""
        while start > 1:
            above = source.rfind(b"\n", 0, start - 1) + 1
            line = source[above : start - 1].rstrip()
            if line.lstrip().startswith(b"@") and not comments:
                start = above
                continue
            if not (line.endswith(b"*/") or line.lstrip().startswith(b"//")):
                break
            end = above + len(line)
            comment = self.root.descendant_for_byte_range(end - 1, end)
            if comment is None or "comment" not in comment.type:
                break
            start = comment.start_byte - comment.start_point[1]
            if source[start : comment.start_byte].strip():
                break
            comments.append(self.text(comment))
            if comments[-1].startswith("/*"):
                break
        return _COMMENT_MARKS.sub("", "\n".join(reversed(comments))).strip()


_WORDS = b"abcdefghijklmnopqrstuvwxyz "  # Keywords, such as `export const`, may come between.


def fingerprint(unit: Unit) -> bytes:
    """Terms are numbered afresh, since those in function bodies shift the rest."""
    order = [UNKNOWN]
    numbers = {UNKNOWN: 0}

    def fresh(*terms: int) -> list[int]:
        for term in terms:
            if term not in numbers:
                numbers[term] = len(order)
                order.append(term)
        return [numbers[term] for term in terms]

    parts: list[object] = [unit.package, unit.context, fresh(*unit.wildcards)]
    for table in unit.imports, unit.exports:
        parts.append({name: fresh(*terms) for name, terms in table.items()})
    for one in unit.declarations:
        parts.append(structs.replace(one, value=0, receiver=0, shape=0, bases=[]))
        parts.append(fresh(one.value, one.receiver, one.shape, *one.bases))
    for number in order:  # It grows meanwhile.
        term = unit.terms[number]
        parts.append((term.op, term.name, term.labels, term.number, fresh(term.of, *term.args)))
    return hashlib.blake2b(msgpack.encode(parts), digest_size=16).digest()
