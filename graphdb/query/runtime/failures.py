"""The errors that expressions raise while a query runs, and the limits on the size of a value."""

from __future__ import annotations

from typing import Any

from graphdb.errors import LimitError, QueryError, ValidationError
from graphdb.values import budget
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import Vector

# Checked before a value is built, so that a slip in a query can't take all the memory.
MAX_LIST_LENGTH = 50_000_000
MAX_STRING_LENGTH = 500_000_000
SMALL = 1000  # Items or characters that need no check.

# The temporal classes go by their own names.
_TYPE_NAMES = {
    type(None): "Null",
    bool: "Boolean",
    int: "Integer",
    float: "Float",
    str: "String",
    bytes: "Bytes",
    list: "List",
    Vector: "Vector",
    dict: "Map",
    NodeRef: "Node",
    EdgeRef: "Relationship",
    PathRef: "Path",
}


def type_name(value: object) -> str:
    """Cypher's name for the type of a value."""
    return _TYPE_NAMES.get(type(value)) or type(value).__name__


def type_error(message: str, detail: str = "InvalidArgumentType") -> QueryError:
    return QueryError(message, "TypeError", detail, "runtime")


def wrong_argument(function: str, expected: str, value: object) -> QueryError:
    message = f"{function}() takes {expected}, not {type_name(value)}"
    return type_error(message, "InvalidArgumentValue")


def argument_error(
    cause: str | ValidationError, detail: str = "InvalidArgumentValue"
) -> QueryError:
    return QueryError(str(cause), "ArgumentError", detail, "runtime")


def arithmetic_error(cause: str | ValidationError, detail: str = "NumberOutOfRange") -> QueryError:
    return QueryError(str(cause), "ArithmeticError", detail, "runtime")


def overflow(expression: str) -> QueryError:
    return arithmetic_error(f"{expression} does not fit in a 64-bit integer", "IntegerOverflow")


def check_list_length(length: int) -> None:
    if length > (most := _limit(MAX_LIST_LENGTH, budget.MAX_LIST_LENGTH)):
        raise LimitError(f"a list of {length:,} items is over the limit of {most:,}")


def gathered(values: list[Any]) -> list[Any]:
    """What an aggregate holds, which is limited only under a budget."""
    if len(values) > SMALL and budget.current():
        check_list_length(len(values))
    return values


def check_string_length(length: int) -> None:
    if length > (most := _limit(MAX_STRING_LENGTH, budget.MAX_STRING_LENGTH)):
        raise LimitError(f"a string of {length:,} characters is over the limit of {most:,}")


def _limit(usual: int, tight: int) -> int:
    if applied := budget.current():
        applied.check()
    return tight if applied else usual
