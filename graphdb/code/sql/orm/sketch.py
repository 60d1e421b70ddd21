"""What the Python analyzer hands over: the parts of a file that may concern an ORM.

It has resolved the names, and knows nothing of what they mean.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Raw, Struct, field

from graphdb.code.facts import Key

Operation = Literal[
    "unknown",
    "text",  # A string, in `name`.
    "constant",  # Any other literal, as written.
    "name",  # `of` is the number of its targets.
    "attribute",  # Its argument, if any, is the same as a name in a module.
    "call",
    "any",  # Of the `arguments`. A container stands for what is in it.
    "instance",  # Of the classes `of`.
    "element",  # What iterating or indexing gives.
]


class Term(Struct, array_like=True, frozen=True, gc=False):
    """An expression. It refers to its parts by their numbers, in which 0 is the unknown one."""

    operation: Operation
    name: str = ""
    of: int = 0
    arguments: tuple[int, ...] = ()
    keywords: tuple[tuple[str, int], ...] = ()


class Assignment(Struct, array_like=True, gc=False):
    line: int
    value: int
    annotation: str = ""  # As written.
    annotated: int = 0  # The classes that it names.


class Declaration(Struct, array_like=True, gc=False):
    """A class. Or a variable, whose value is the attribute without a name."""

    key: Key
    line: int
    attributes: dict[str, Assignment]
    meta: dict[str, Assignment] = field(default_factory=dict)  # Those of its `Meta`.
    is_table: bool = False  # SQLModel's `table=True`.


class Site(Struct, array_like=True, gc=False):
    """A call or an attribute. `names` are the strings and keywords that may name fields."""

    owner: Key
    line: int
    term: int
    names: list[str] = field(default_factory=list)
    receiver: str = ""  # The last name before its dot.
    refined: bool = False  # The same expression goes on to update or delete.


class Body(Struct, array_like=True):
    terms: list[Term]
    declarations: list[Declaration]
    sites: list[Site]


class Target(Struct, array_like=True, frozen=True, gc=False):
    """The key of a class or a variable, or a dotted name from outside; then its attributes."""

    name: str
    attributes: tuple[str, ...] = ()


class Sketch(Struct, array_like=True):
    body: Raw
    targets: list[list[Target]]
    ancestors: dict[Key, list[Target]]  # Of the classes that may be models, nearest first.


def qualified_name(name: str) -> str:
    return name.removeprefix("symbol:").partition("\0")[0]


def last_name(name: str) -> str:
    return qualified_name(name).rpartition(".")[2]
