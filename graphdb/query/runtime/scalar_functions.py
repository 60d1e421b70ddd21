"""The functions that take values of several types, or none."""

from __future__ import annotations

import uuid
from typing import Any

from graphdb.query.runtime.comparison import equal
from graphdb.query.runtime.failures import wrong_argument
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.special import Vector

_SIZED = frozenset({list, str, Vector, bytes})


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


@function("randomUUID", returns=Type.STRING, deterministic=False)
def random_uuid() -> str:
    return str(uuid.uuid4())
