"""What the checks and the compiler know of a function: its types and how to call it."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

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


@dataclass(frozen=True)
class Function:
    name: str
    call: Callable[..., Any]
    parameters: tuple[Type, ...]
    returns: Type
    optional: int = 0  # How many of the last parameters may be left out.
    variadic: bool = False  # The last parameter repeats.
    deterministic: bool = True
    contextual: bool = False  # `call` takes the query's `Context` first.


# By lower-case name.
FUNCTIONS: dict[str, Function] = {}


def function(
    name: str,
    *parameters: Type,
    returns: Type,
    optional: int = 0,
    variadic: bool = False,
    deterministic: bool = True,
    contextual: bool = False,
) -> Callable[[F], F]:
    """Register a built-in function. It handles null, and checks its arguments' types itself."""

    def register(call: F) -> F:
        FUNCTIONS[name.lower()] = Function(
            name, call, parameters, returns, optional, variadic, deterministic, contextual
        )
        return call

    return register
