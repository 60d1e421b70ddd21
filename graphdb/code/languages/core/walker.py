"""Walks a syntax tree. A language fills in the tables, and adds `on_` and `term_` methods.

`on_TYPE(node, scope)` declares what a node declares, and visits those children that are code.
`term_TYPE(node, scope)` says what an expression or a type stands for. Terms are worked out after
the walk, when every scope is complete. Neither step recurses, however deep the tree is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from graphdb.code.analysis import HOLE, Text, may_be_sql
from graphdb.code.languages.core.model import UNKNOWN, Parameter, Site, Term
from graphdb.code.languages.core.outline import Outliner, Scope

if TYPE_CHECKING:
    from tree_sitter import Node

    Reader = Callable[[Node, Scope], int]

Role = Literal["call", "use", "type", "import"]
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "s": " "}
_FARTHEST = 200  # Scopes that a name is looked for in.


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def child(node: Node | None, *types: str) -> Node | None:
    """The first child of one of the types."""
    return next((one for one in node.children if one.type in types), None) if node else None


def children(node: Node | None, *types: str) -> list[Node]:
    """The children of the types, or without types the named ones. Never comments."""
    if node is None:
        return []
    if types:
        return [one for one in node.children if one.type in types]
    return [one for one in node.named_children if "comment" not in one.type]


def part(node: Node | None, place: str | int) -> Node | None:
    """A child, by its field or by its place among the named ones."""
    if node is None:
        return None
    if isinstance(place, str):
        return node.child_by_field_name(place)
    named = children(node)
    return named[place] if -len(named) <= place < len(named) else None


class Walker(Outliner):
    GRAMMAR: ClassVar[tuple[str, str]]  # A module, and its function that gives the grammar.
    NAMES: ClassVar[frozenset[str]] = words("identifier")
    TYPE_NAMES: ClassVar[frozenset[str]] = words("type_identifier")
    THIS: ClassVar[frozenset[str]] = frozenset()
    SUPER: ClassVar[frozenset[str]] = frozenset()
    BLOCKS: ClassVar[frozenset[str]] = frozenset()  # Each has local variables of its own.
    SKIPPED: ClassVar[frozenset[str]] = frozenset()
    # The nodes below are given with the places of their parts, as `part` takes them.
    MEMBERS: ClassVar[Mapping[str, tuple[str | int, str | int]]] = {}  # Object and name.
    TYPE_MEMBERS: ClassVar[Mapping[str, tuple[str | int, str | int]]] = {}
    CALLS: ClassVar[Mapping[str, tuple[str | int, str | int]]] = {}  # Callee and arguments.
    WRAPPERS: ClassVar[Mapping[str, str | int]] = {}  # Each stands for one of its children.
    CASTS: ClassVar[Mapping[str, str | int]] = {}  # Each is a value of the type that it names.
    ELEMENTS: ClassVar[Mapping[str, str | int]] = {}  # Subscripts, by their collection.
    ARRAYS: ClassVar[Mapping[str, str | int]] = {}  # Types of collections, by their element.
    LITERALS: ClassVar[Mapping[str, str]] = {}  # With the name of their type.
    STRINGS: ClassVar[frozenset[str]] = frozenset()
    HOLES: ClassVar[frozenset[str]] = frozenset()  # Interpolations in strings.
    SUMS: ClassVar[frozenset[str]] = words("binary_expression")

    def __init__(self, path: str, context: str, source: bytes, root: Node) -> None:
        super().__init__(path, context, source, root)
        self.known: dict[int, int] = {}  # The terms of nodes that declare something, by node id.
        self._terms: dict[int, int] = {}
        self._pending: list[tuple[int, Reader, Node, Scope]] = []
        self._next: list[tuple[Node, Scope]] = []
        self._sites: list[tuple[int, Site]] = []
        self._joined: set[int] = set()
        self._tested: set[tuple[int, str]] = set()  # Expressions, with the symbol that they are in.
        self._texts: list[tuple[int, int, str]] = []
        self._visitors = self._methods("on_", self._table_visitors())
        self._readers = self._methods("term_", self._table_readers())

    @classmethod
    def repair(cls, source: bytes) -> bytes:
        """After a syntax error: write over what the grammar is known to lack, but move nothing."""
        return source

    def start(self) -> None:
        """Call `begin`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the walk, before terms are worked out."""

    def walk(self) -> None:
        self.start()
        stack = [(self.root, self.top)]
        while stack:
            node, scope = stack.pop()
            visitor = self._visitors.get(node.type)
            if visitor is None:
                stack += [(one, scope) for one in reversed(node.named_children)]
            else:
                visitor(node, scope)
                stack += reversed(self._next)
                self._next.clear()
        self.finish()
        terms = self.unit.terms
        while self._pending:
            number, reader, node, scope = self._pending.pop()
            found = reader(node, scope)
            term = terms[found]
            terms[number] = Term("same", of=found) if term is _PENDING else term
        # Inner calls come first, so that a long chain is resolved a step at a time.
        self._sites.sort(key=lambda pair: pair[0])
        self.unit.sites = [
            site for _, site in self._sites if terms[site.term].op not in ("local", "builtin")
        ]

    def texts(self) -> list[Text]:
        """A constant's text belongs to those symbols of the file that use it."""
        found = []
        for owner, line, text in self._texts:
            declaration = self.unit.declarations[owner]
            users = set()
            if declaration.kind == "variable":
                users = {
                    site.owner
                    for site in self.unit.sites
                    if site.role == "use" and self.unit.terms[site.term].name == declaration.name
                }
            found += [Text(self.key(user), line, text) for user in sorted(users) or [owner]]
        return found

    # For `on_` methods.

    def visit(self, scope: Scope, *nodes: Node | None) -> None:
        self._next += [(node, scope) for node in nodes if node is not None]

    def visit_rest(self, node: Node, scope: Scope, *without: Node | None) -> None:
        self.visit(scope, *(one for one in node.named_children if one not in without))

    def site(self, role: Role, term: int, node: Node, scope: Scope) -> None:
        """`node` gives the line."""
        self._sites.append((node.end_byte, Site(role, scope.owner, term, node.start_point[0] + 1)))

    def term(self, node: Node | None, scope: Scope) -> int:
        if node is None:
            return UNKNOWN
        number = self._terms.get(node.id)
        if number is None:
            number = self._terms[node.id] = self.later(self._read, node, scope)
        return number

    def later(self, reader: Reader, node: Node, scope: Scope) -> int:
        self._pending.append((len(self.unit.terms), reader, node, scope))
        self.unit.terms.append(_PENDING)
        return len(self.unit.terms) - 1

    def typed(self, type_: Node | None, scope: Scope, value: Node | None = None) -> int:
        """A value of the declared type, or without one `value`."""
        if type_ is None:
            return self.term(value, scope)
        return self.make("instance", of=self.term(type_, scope))

    def variable(
        self, name: Node | None, held: int, node: Node, scope: Scope, value: Node | None, **how: Any
    ) -> Scope:
        """A field, a file's variable or a local one. Gives the scope of its initialiser."""
        if not scope.body:
            self.bind(self.text(name), held, scope, node.end_byte)
            return scope
        if self.text(name) in ("", "_"):
            return scope
        computed = how.pop("computed", False)
        number = self.declare("variable", self.text(name), node, scope, value, value=held, **how)
        is_text = value is not None and value.type in self.STRINGS | self.SUMS
        return scope.within(number if scope.owner or computed or is_text else scope.owner)

    def parameter(
        self, name: str, node: Node, held: int, scope: Scope, formal: Parameter | None
    ) -> None:
        """A parameter of the function that owns `scope`, or without `formal` of a closure."""
        self.bind(name, held, scope)
        if formal is not None:
            self.unit.declarations[scope.owner].parameters.append(formal)
            self.parameter_entity(name, node, scope.owner)

    def type_variable(self, name: Node | None, bound: Node | None, scope: Scope) -> None:
        scope.types[self.text(name)] = self.make("local", of=self.term(bound, scope))
        self.visit(scope, bound)

    def tested(self, value: Node | None, scope: Scope) -> None:
        """Its type is tested, as by `is`, so it may have members that its declared type lacks."""
        self._tested.add((scope.owner, self._spelling(value)))

    def _spelling(self, node: Node | None) -> str:
        """The start of its text will do, and keeps a long chain of members linear."""
        start, end = (node.start_byte, node.end_byte) if node else (0, 0)
        return self.source[start : min(end, start + 100)].decode(errors="replace")

    def type_name(self, node: Node | None, scope: Scope) -> str:
        """The last name in a type, to tell overloads apart by."""
        text = self.text(node)
        name = text.partition("<")[0].rpartition(".")[2].strip(" ?!") if "->" not in text else "->"
        bare = name.rstrip("[]")
        return "" if self.local_type(bare, scope) is not None else name

    def call(self, term: int, callee: Node | None, node: Node, scope: Scope) -> None:
        self.callee(term, callee, node, scope)
        self.visit_rest(node, scope, callee)

    def callee(self, term: int, callee: Node | None, node: Node, scope: Scope) -> None:
        """A call site. Its callee is no mere reference, though what comes before a dot is."""
        at, inner = callee or node, callee
        if callee is not None and callee.type in self.MEMBERS:
            inner, name = (part(callee, place) for place in self.MEMBERS[callee.type])
            at = name or at
        elif callee is not None and callee.type in self.NAMES | self.TYPE_NAMES:
            inner = None
        self.site("call", term, at, scope)
        self.visit(scope, inner)

    # For `term_` methods.

    def name(self, node: Node, scope: Scope) -> int:
        name = self.text(node)
        around: Scope | None = scope
        for _ in range(_FARTHEST):
            if around is None:
                break
            for binding in reversed(around.names.get(name, ())):
                if binding.since <= node.start_byte:
                    return binding.term
            if name in around.types and name[:1].isupper():
                return around.types[name]
            around = around.parent
        else:
            return UNKNOWN
        return self.make("name", name, scope.frame)

    def local_type(self, name: str, scope: Scope) -> int | None:
        around: Scope | None = scope
        for _ in range(_FARTHEST):
            if around is None:
                return None
            if name in around.types:
                return around.types[name]
            around = around.parent
        return UNKNOWN

    def named_type(self, node: Node, scope: Scope) -> int:
        local = self.local_type(self.text(node), scope)
        return self.make("name", self.text(node), scope.frame) if local is None else local

    def dotted_type(self, names: Sequence[Node], arguments: Iterable[Node], scope: Scope) -> int:
        if not names:
            return UNKNOWN
        term = self.named_type(names[0], scope)
        for name in names[1:]:
            term = self.make("member", self.text(name), term)
        return self.generic(term, arguments, scope)

    def generic(self, type_: int, arguments: Iterable[Node], scope: Scope) -> int:
        args = tuple(self.typed(one, scope) for one in arguments)
        return self.make("instance", of=type_, args=args) if args else type_

    def calling(
        self,
        callee: int,
        arguments: Iterable[Node | None],
        scope: Scope,
        written: Node | None = None,
        labels: Iterable[str] | None = None,
    ) -> int:
        """A call. The callee as `written` names it, should it be a local variable."""
        args = tuple(self.term(one, scope) for one in arguments)
        name = self.text(written) if written is not None and written.type in self.NAMES else ""
        return self.make("call", name, callee, args=args, labels=tuple(labels or [""] * len(args)))

    def delegation(self, keyword: str, scope: Scope) -> int:
        """The constructor that `this(...)` or `super(...)` calls."""
        of = self.make("super", of=scope.this) if keyword == "super" else scope.this
        return self.make("new", keyword, of, number=1)

    # What the tables mean.

    def _methods(self, prefix: str, table: dict[str, Any]) -> dict[str, Any]:
        names = (name for name in dir(type(self)) if name.startswith(prefix))
        return table | {name.removeprefix(prefix): getattr(self, name) for name in names}

    def _table_visitors(self) -> dict[str, Any]:
        return {
            **dict.fromkeys(self.BLOCKS, lambda node, scope: self.visit_rest(node, scope.block())),
            **dict.fromkeys(self.SKIPPED, lambda node, scope: None),
            **dict.fromkeys([*self.NAMES, *self.MEMBERS], self.visit_use),
            **dict.fromkeys([*self.TYPE_NAMES, *self.TYPE_MEMBERS], self.visit_type),
            **dict.fromkeys(self.CALLS, self.visit_call),
            **dict.fromkeys([*self.STRINGS, *self.SUMS], self.visit_text),
        }

    def _table_readers(self) -> dict[str, Any]:
        def inner(table: Mapping[str, str | int], node: Node, scope: Scope) -> int:
            return self.term(part(node, table[node.type]), scope)

        def instance(table: Mapping[str, str | int], node: Node, scope: Scope) -> int:
            return self.typed(part(node, table[node.type]), scope)

        tables: list[tuple[Iterable[str], Reader]] = [
            (self.NAMES, self.name),
            (self.TYPE_NAMES, self.named_type),
            (self.THIS, lambda node, scope: scope.this),
            (self.SUPER, lambda node, scope: self.make("super", of=scope.this)),
            ([*self.MEMBERS, *self.TYPE_MEMBERS], self.member),
            (self.CALLS, self.plain_call),
            (self.WRAPPERS, lambda *at: inner(self.WRAPPERS, *at)),
            (self.CASTS, lambda *at: instance(self.CASTS, *at)),
            (self.ELEMENTS, lambda *at: self.make("element", of=inner(self.ELEMENTS, *at))),
            (self.ARRAYS, lambda *at: self.builtin("Array", instance(self.ARRAYS, *at))),
            (self.LITERALS, lambda node, scope: self.builtin(self.LITERALS[node.type])),
            (self.STRINGS, lambda node, scope: self.builtin("String")),
        ]
        return {type_: reader for types, reader in tables for type_ in types}

    def _read(self, node: Node, scope: Scope) -> int:
        if node.id in self.known:
            return self.known[node.id]
        reader: Reader | None = self._readers.get(node.type)
        return UNKNOWN if reader is None else reader(node, scope)

    def member(self, node: Node, scope: Scope) -> int:
        of, name = self.MEMBERS.get(node.type) or self.TYPE_MEMBERS[node.type]
        whole = self.term(part(node, of), scope)
        if self._tested and (scope.owner, self._spelling(part(node, of))) in self._tested:
            whole = self.make("tested", of=whole)
        return self.make("member", self.text(part(node, name)), whole)

    def plain_call(self, node: Node, scope: Scope) -> int:
        callee, arguments = (part(node, place) for place in self.CALLS[node.type])
        return self.calling(self.term(callee, scope), children(arguments), scope, callee)

    def visit_use(self, node: Node, scope: Scope) -> None:
        at = node
        if node.type in self.MEMBERS:
            of, name = self.MEMBERS[node.type]
            at = part(node, name) or node
            self.visit(scope, part(node, of))
        self.site("use", self.term(node, scope), at, scope)

    def visit_type(self, node: Node, scope: Scope) -> None:
        self.site("type", self.term(node, scope), node, scope)
        self.visit(scope, child(node, "type_arguments"))

    def visit_call(self, node: Node, scope: Scope) -> None:
        self.call(self.term(node, scope), part(node, self.CALLS[node.type][0]), node, scope)

    # Strings.

    def visit_text(self, node: Node, scope: Scope) -> None:
        if node.id not in self._joined:
            text = self.string(node)
            if may_be_sql(text):
                self._texts.append((scope.owner, node.start_point[0] + 1, text))
        self.visit_rest(node, scope)

    def string(self, whole: Node) -> str:
        """The text of a string, or of a sum of strings and other things."""
        pieces = []
        stack = [whole]
        while stack:
            node = stack.pop()
            if node.type in self.STRINGS:
                self._joined.add(node.id)
                pieces += [self._piece(one) for one in children(node)]
            elif node.type in self.SUMS and (child(node, "+") or "concatenated" in node.type):
                self._joined.add(node.id)
                stack += reversed(children(node))
            else:
                pieces.append(HOLE)
        return "".join(pieces)

    def _piece(self, node: Node) -> str:
        if node.type in self.HOLES:
            return HOLE
        text = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        return _ESCAPES.get(text[1:], text[1:]) if "escape" in node.type else text


_PENDING = Term("unknown", "pending")
