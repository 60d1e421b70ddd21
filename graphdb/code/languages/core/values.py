"""What a term can turn out to be. None is for what is not known."""

from __future__ import annotations

from typing import Literal, NamedTuple

from msgspec import Struct


class Ref(NamedTuple):
    """A declaration, or for a `Call` a term."""

    path: str
    number: int


class Symbols(Struct, frozen=True):
    """The declarations that a name leads to: overloads, or one that is declared twice."""

    refs: tuple[Ref, ...]
    certain: bool = True


class Outside(Struct, frozen=True):
    """What the repository doesn't declare. Of an `unknown` one, only the name is known."""

    name: str
    origin: Literal["imported", "builtin", "unknown"] = "imported"


class Instance(Struct, frozen=True):
    type: Ref | Outside
    arguments: tuple[Value, ...] = ()
    inherited: bool = False  # As `super` sees it.


class Space(Struct, frozen=True):
    """A package or module of the repository."""

    name: str


class Record(Struct, frozen=True):
    term: Ref


class Call(Struct, frozen=True):
    term: Ref


Value = Symbols | Outside | Instance | Space | Record | None
Type = Ref | Outside
# Which of a name's meanings is wanted. A `Call` wants what takes its arguments.
Want = Literal["value", "type", "function"] | Call
