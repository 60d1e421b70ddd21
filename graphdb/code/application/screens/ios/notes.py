"""What the reader of Swift keeps of a file: its types, and a sketch of their code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct, field

GLOBALS = "<globals>"  # The type that top-level functions and constants are put in.
Kind = Literal[
    "name",
    "string",
    "member",  # `base.text`. `.text` has no base.
    "call",  # `base.text(parts)`, with its trailing closures.
    "closure",  # `text` is its first parameter.
    "cast",  # `base as text`.
    "bind",  # `let text = base`.
    "assign",  # `base = parts[0]`.
    "choice",  # An `if`, a `?:`, or a `switch` on `base`. Its parts are branches.
    "branch",  # `base` holds its conditions or patterns.
    "return",
    "array",
    "other",  # `text` is the operator of a comparison.
]


class Expr(Struct, array_like=True, gc=False):
    """`at` orders the expressions of a file. `label` is that of an argument."""

    kind: Kind
    text: str
    line: int
    at: int
    base: Expr | None = None
    parts: list[Expr] = field(default_factory=list)
    label: str = ""

    def argument(self, *labels: str) -> Expr | None:
        return next((one for one in self.parts if one.label in labels), None)

    def closures(self, *labels: str) -> list[Expr]:
        """Or initializers that stand for them, as in `content: Cart.init`."""
        given = (one for one in self.parts if one.label in labels)
        return [one for one in given if one.kind == "closure" or one.is_initializer]

    @property
    def is_initializer(self) -> bool:
        return self.kind == "member" and self.text == "init"


class Parameter(Struct, array_like=True):
    label: str
    name: str
    type: str


class Member(Struct, array_like=True, eq=False):
    """`marks` are its attributes and modifiers. `body` is its code, or its initial value."""

    kind: Literal["var", "let", "computed", "func", "case"]
    name: str
    path: str
    line: int
    type: str = ""
    marks: list[str] = field(default_factory=list)
    body: list[Expr] = field(default_factory=list)
    parameters: list[Parameter] = field(default_factory=list)
    initial: str = ""
    observers: list[Expr] = field(default_factory=list)

    @property
    def is_stored(self) -> bool:
        return self.kind in ("var", "let") and "static" not in self.marks


class Type(Struct, array_like=True, eq=False):
    """`kind` is its keyword. The `name` of a nested one is dotted."""

    kind: str
    name: str
    path: str
    line: int
    end_line: int
    bases: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)


def is_library(path: str) -> bool:
    """A dependency's screens are not the application's."""
    return not {"Pods", "Carthage"}.isdisjoint(path.split("/")[:-1])


def walk(roots: Iterable[Expr]) -> Iterator[Expr]:
    waiting = list(roots)[::-1]
    while waiting:
        yield (expr := waiting.pop())
        waiting += expr.parts[::-1]
        if expr.base:
            waiting.append(expr.base)


def unchained(expr: Expr) -> tuple[Expr, list[Expr]]:
    """A view, and the modifiers that are applied to it, in order."""
    modifiers = []
    while expr.kind == "call" and expr.base and not expr.text[:1].isupper():
        if expr.base.kind == "name" and expr.base.text == "self":
            break
        modifiers.append(expr)
        expr = expr.base
    return expr, modifiers[::-1]
