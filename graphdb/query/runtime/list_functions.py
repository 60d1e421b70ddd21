"""The functions on lists."""

from __future__ import annotations

from typing import Any

from graphdb.query.runtime.failures import (
    argument_error,
    check_list_length,
    type_name,
    wrong_argument,
)
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.special import Vector


def list_argument(name: str, value: object) -> list[Any] | None:
    if type(value) is list or value is None:
        return value
    if type(value) is Vector:
        return list(value)
    raise wrong_argument(name, "a list", value)


@function("head", Type.LIST, returns=Type.ANY)
def head(value: object) -> Any:
    items = list_argument("head", value)
    return items[0] if items else None


@function("last", Type.LIST, returns=Type.ANY)
def last(value: object) -> Any:
    items = list_argument("last", value)
    return items[-1] if items else None


@function("tail", Type.LIST, returns=Type.LIST)
def tail(value: object) -> list[Any] | None:
    items = list_argument("tail", value)
    return None if items is None else items[1:]


@function("reverse", Type.LIST | Type.STRING, returns=Type.LIST | Type.STRING)
def reverse(value: object) -> list[Any] | str | None:
    if type(value) is list or type(value) is str:
        return value[::-1]
    if type(value) is Vector:
        return list(value)[::-1]
    if value is None:
        return None
    raise wrong_argument("reverse", "a list or a string", value)


def lazy_range(start: Any, end: Any, step: Any = 1) -> range | None:
    """The numbers of `range()`, for a loop that needs no list of them."""
    if start is None or end is None or step is None:
        return None
    for argument in (start, end, step):
        if type(argument) is not int:
            message = f"range() takes integers, not {type_name(argument)}"
            raise argument_error(message, "InvalidArgumentType")
    if step == 0:
        raise argument_error("the step of range() can't be zero", "NumberOutOfRange")
    return range(start, end + (1 if step > 0 else -1), step)


# openCypher has these arguments checked at run time, even when they are literals.
@function("range", Type.ANY, Type.ANY, Type.ANY, returns=Type.LIST, optional=1)
def range_of(start: Any, end: Any, step: Any = 1) -> list[int] | None:
    numbers = lazy_range(start, end, step)
    if numbers is None:
        return None
    check_list_length((end - start) // step + 1)
    return list(numbers)
