"""The outline of a Kotlin or Java file, with the bodies of its functions, in one small language."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct, field

Op = Literal[
    "name",  # `name`, or with `of`, `of.name`
    "call",  # `of.name<types>(args)`. A constructor is called by the name of its class.
    "reference",  # `of::name`
    "class",  # `name::class`
    "cast",  # `of as name`
    "text",  # The string `name`
    "literal",  # Any other constant, as written
    "join",  # `args`, added together
    "lambda",  # Runs `args`, given the parameters `types`. An anonymous class has a `name`.
    "let",  # Declares `name`, of `types[0]`, as `of`
    "set",  # `of = args[0]`
    "element",  # Any one of the collection `of`
    "return",  # Of `of`
    "choice",  # Any one of `args`, as `of` decides
    "block",  # Runs `args`, and has the value of the last
    "other",  # Has the parts `args`
]
TRAILING = "{"  # The label of a lambda that follows the brackets of a call.


class Expr(Struct, array_like=True, eq=False, gc=False):
    """`label` is its name as an argument."""

    op: Op
    line: int
    name: str = ""
    of: Expr | None = None
    args: tuple[Expr, ...] = ()
    types: tuple[str, ...] = ()
    label: str = ""

    def parts(self) -> tuple[Expr, ...]:
        return (self.of, *self.args) if self.of else self.args

    def walk(self, skip: Callable[[Expr], object] | None = None) -> Iterator[Expr]:
        """Itself, and all in it, but for what is in those to `skip`."""
        waiting = [self]
        while waiting:
            yield (expr := waiting.pop())
            if skip is None or not skip(expr):
                waiting += expr.parts()[::-1]

    def dotted(self) -> str:
        """`a.b.c`, if it is no more than that."""
        if self.op != "name" or self.of is None:
            return self.name if self.op == "name" else ""
        whole = self.of.dotted()
        return whole and f"{whole}.{self.name}"

    def argument(self, label: str, place: int | None = None) -> Expr | None:
        """The one with the label, or else the one at that place among those without any."""
        plain = [each for each in self.args if not each.label]
        fallback = plain[place] if place is not None and place < len(plain) else None
        return next((each for each in self.args if each.label == label), fallback)


class Property(Struct, array_like=True, eq=False):
    """Or a parameter. `annotations` are calls."""

    name: str
    line: int
    type: str = ""
    value: Expr | None = None
    mutable: bool = False
    static: bool = False
    annotations: tuple[Expr, ...] = ()


class Function(Struct, array_like=True, eq=False):
    """A constructor or an initialiser has no name."""

    name: str
    line: int
    body: Expr
    parameters: list[Property] = field(default_factory=list)
    annotations: tuple[Expr, ...] = ()
    type: str = ""  # Of its result.
    receiver: str = ""
    static: bool = False

    @property
    def is_composable(self) -> bool:
        return any(each.name == "Composable" for each in self.annotations)

    @property
    def is_preview(self) -> bool:
        return any("Preview" in each.name for each in self.annotations)


class Class(Struct, array_like=True, eq=False):
    """`name` is dotted if it is nested, and empty for what a file declares outside any class.

    Each of its `bases` is a call. It has the members of its companion, as static ones.
    """

    name: str
    line: int
    abstract: bool = False
    bases: list[Expr] = field(default_factory=list)
    parameters: list[Property] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    annotations: tuple[Expr, ...] = ()


class Unit(Struct, array_like=True, eq=False):
    package: str = ""
    imports: dict[str, str] = field(default_factory=dict)
    wildcards: list[str] = field(default_factory=list)
    classes: list[Class] = field(default_factory=lambda: [Class("", 1)])
