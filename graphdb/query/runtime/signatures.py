"""What the checks and the compiler know of a function or procedure: its types, and its code."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

F = TypeVar("F", bound=Callable[..., Any])


class Type(enum.Flag):
    """The types that an expression may have. Any of them may also be null."""

    BOOLEAN = enum.auto()
    INTEGER = enum.auto()
    FLOAT = enum.auto()
    STRING = enum.auto()
    BYTES = enum.auto()
    TEMPORAL = enum.auto()
    LIST = enum.auto()
    MAP = enum.auto()
    NODE = enum.auto()
    RELATIONSHIP = enum.auto()
    PATH = enum.auto()
    NUMBER = INTEGER | FLOAT
    ANY = BOOLEAN | NUMBER | STRING | BYTES | TEMPORAL | LIST | MAP | NODE | RELATIONSHIP | PATH


class Function(Struct, frozen=True):
    name: str
    call: Callable[..., Any]
    parameters: tuple[Type, ...]
    returns: Type
    optional: int = 0  # How many of the last parameters may be left out.
    variadic: bool = False  # The last parameter repeats.
    deterministic: bool = True
    contextual: bool = False  # `call` takes the query's `Context` first.
    tracked: bool = True  # False if it reads what a transaction's journal doesn't follow.


class Field(NamedTuple):
    """A procedure's argument or column. A FLOAT argument takes an integer too."""

    name: str
    type: Type = Type.ANY


class Procedure(Struct, frozen=True):
    """`call` takes the query's `Context`, then the arguments, and gives a tuple for each row."""

    name: str
    call: Callable[..., Iterable[tuple[Any, ...]]]
    inputs: tuple[Field, ...]
    outputs: tuple[Field, ...]
    optional: int = 0  # How many of the last inputs may be left out.


# A list or a map of cells, the line that it starts on, and the file's path.
CsvRow = tuple[Any, int, str]
# Takes a URL, whether the file has headers, the delimiter, and a function to warn with.
CsvReader = Callable[[str, bool, str, Callable[[str], None]], Iterable[CsvRow]]


class Library(Struct, frozen=True, eq=False):
    """The functions, other than aggregates, the procedures and the files that a query may use."""

    functions: Mapping[str, Function]
    procedures: Mapping[str, Procedure]
    read_csv: CsvReader | None = None


# The built-in ones that are registered so far, by lower-case name. `library` has them all.
FUNCTIONS: dict[str, Function] = {}
PROCEDURES: dict[str, Procedure] = {}


def procedure(
    name: str, *inputs: Field, outputs: tuple[Field, ...], optional: int = 0
) -> Callable[[F], F]:
    """Register a built-in procedure. An argument is null, or of its declared type."""

    def register(call: F) -> F:
        PROCEDURES[name.lower()] = Procedure(name, call, inputs, outputs, optional)
        return call

    return register


def function(
    name: str,
    *parameters: Type,
    returns: Type,
    optional: int = 0,
    variadic: bool = False,
    deterministic: bool = True,
    contextual: bool = False,
    tracked: bool = True,
) -> Callable[[F], F]:
    """Register a built-in function. It handles null, and checks its arguments' types itself."""

    def register(call: F) -> F:
        FUNCTIONS[name.lower()] = Function(
            name, call, parameters, returns, optional, variadic, deterministic, contextual, tracked
        )
        return call

    return register
