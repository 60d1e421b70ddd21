"""A file's expressions and bindings, in no particular language. It is all that the linker reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct, field

Op = Literal[
    "unknown",
    "text",  # The string `name`
    "join",  # The strings `args`, one after another
    "name",
    "member",  # `of.name`
    "call",  # `of(args)`, with a label or "" for each argument
    "group",  # A list of `args`, or a record if they have `labels`
    "scope",  # The class or function that is scope number `of`
    "parameter",  # Number `of` of its scope, of the type `name`, with its label and its default
    "typed",  # Some value of the type `name`
    "import",  # The module `name`
]
Kind = Literal["module", "class", "function"]
UNKNOWN = 0  # Terms are known by their place in `Unit.terms`, and come after their parts.
SELF = frozenset({"self", "this", "Self", "cls"})
RETURN = "<return>"  # What a function returns is bound to this name.


class Term(Struct, array_like=True, frozen=True, gc=False):
    op: Op
    name: str = ""
    of: int = UNKNOWN
    args: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
    scope: int = 0
    line: int = 0
    end_line: int = 0


class Scope(Struct, array_like=True, gc=False):
    """`bindings` are in the order of the source. They include members, as `request.httpMethod`."""

    kind: Kind
    name: str = ""
    parent: int = 0
    line: int = 0
    end_line: int = 0
    receiver: str = ""  # The type that a Kotlin extension adds to.
    decorators: list[int] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    bindings: dict[str, list[int]] = field(default_factory=dict)


class Unit(Struct, array_like=True):
    terms: list[Term] = field(default_factory=lambda: [Term("unknown")])
    scopes: list[Scope] = field(default_factory=lambda: [Scope("module")])


class Builder:
    """What both readers share. `lines` are those of the syntax at hand."""

    def __init__(self) -> None:
        self.unit, self.current, self.lines = Unit(), 0, (0, 0)

    @property
    def scope(self) -> Scope:
        return self.unit.scopes[self.current]

    def add(
        self,
        op: Op,
        name: str = "",
        of: int = UNKNOWN,
        args: Iterable[int] = (),
        labels: Iterable[str] = (),
    ) -> int:
        term = Term(op, name, of, tuple(args), tuple(labels), self.current, *self.lines)
        self.unit.terms.append(term)
        return len(self.unit.terms) - 1

    def labelled(self, op: Op, of: int, items: list[tuple[str, int]]) -> int:
        """An item whose value is not known gets a term, as it is not one that was left out."""
        terms = [term or self.add("unknown") for _, term in items]
        return self.add(op, "", of, terms, [label for label, _ in items])

    def bind(self, name: str, value: int) -> None:
        """What is assigned to a member of `self` belongs to the class."""
        scope, scopes = self.scope, self.unit.scopes
        first, _, rest = name.partition(".")
        if rest and first in SELF:
            while scope.kind == "function":
                scope = scopes[scope.parent]
            name = rest
        scope.bindings.setdefault(name, []).append(value or self.add("unknown"))

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[int]:
        """Gives the term that stands for the scope."""
        outer = scope.parent = self.current
        self.unit.scopes.append(scope)
        self.lines = scope.line, scope.end_line
        term = self.add("scope", scope.name, len(self.unit.scopes) - 1)
        self.current = len(self.unit.scopes) - 1
        yield term
        self.current = outer

    def dotted(self, number: int) -> str:
        """`a.b.c`, or "" for any other kind of term."""
        term = self.unit.terms[number]
        if term.op == "member" and (owner := self.dotted(term.of)):
            return f"{owner}.{term.name}"
        return term.name if term.op == "name" else ""
