"""The functions that take values of several types, or none."""

from __future__ import annotations

import uuid
from typing import Any

from graphdb.query.runtime.comparison import equal
from graphdb.query.runtime.failures import (
    check_list_length,
    check_string_length,
    type_error,
    type_name,
    wrong_argument,
)
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.special import Vector

_SIZED = frozenset({list, str, Vector, bytes})
_JOINABLE = Type.STRING | Type.LIST


@function("coalesce", Type.ANY, returns=Type.ANY, variadic=True)
def coalesce(*values: Any) -> Any:
    for value in values:
        if value is not None:
            return value
    return None


@function("nullIf", Type.ANY, Type.ANY, returns=Type.ANY)
def null_if(value: Any, other: Any) -> Any:
    return None if equal(value, other) else value


@function("size", Type.LIST | Type.STRING | Type.BYTES, returns=Type.INTEGER)
def size(value: Any) -> int | None:
    if type(value) in _SIZED:
        return len(value)
    if value is None:
        return None
    raise wrong_argument("size", "a list or a string", value)


@function("isEmpty", Type.LIST | Type.STRING | Type.BYTES | Type.MAP, returns=Type.BOOLEAN)
def is_empty(value: Any) -> bool | None:
    if type(value) in _SIZED or type(value) is dict:
        return not value
    if value is None:
        return None
    raise wrong_argument("isEmpty", "a list, a map or a string", value)


@function("cypher.concat", _JOINABLE, _JOINABLE, returns=_JOINABLE, variadic=True)
def concat(*values: Any) -> Any:
    kinds = set(map(type, values))
    if type(None) in kinds:
        return None
    if kinds == {str}:
        check_string_length(sum(map(len, values)))
        return "".join(values)
    if kinds <= {list, Vector}:
        check_list_length(sum(map(len, values)))
        return [item for value in values for item in value]
    found = " and ".join(dict.fromkeys(map(type_name, values)))
    raise type_error(f"|| joins strings to strings or lists to lists, not {found}")


@function("cypher.entry", Type.STRING, Type.ANY, returns=Type.MAP)
def entry(key: object, value: Any) -> dict[str, Any]:
    if type(key) is not str:
        message = f"a property key must be a String, not {type_name(key)}"
        raise type_error(message, "MapElementAccessByNonString")
    return {key: value}


@function("randomUUID", returns=Type.STRING, deterministic=False)
def random_uuid() -> str:
    return str(uuid.uuid4())


@function("linenumber", returns=Type.INTEGER)
@function("file", returns=Type.STRING)
def outside_load_csv() -> None:
    """After a LOAD CSV, the checks put that clause's variables in place of these calls."""
