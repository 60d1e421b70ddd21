"""Calling a procedure with arguments whose types are known only as the query runs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphdb.query.runtime.context import Context
from graphdb.query.runtime.operators import type_error, type_name
from graphdb.query.runtime.signatures import Field, Procedure, Type
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import Vector

_TYPES = {
    bool: Type.BOOLEAN,
    int: Type.INTEGER,
    float: Type.FLOAT,
    str: Type.STRING,
    bytes: Type.BYTES,
    list: Type.LIST,
    Vector: Type.LIST,
    dict: Type.MAP,
    NodeRef: Type.NODE,
    EdgeRef: Type.RELATIONSHIP,
    PathRef: Type.PATH,
}


def call_procedure(
    context: Context, procedure: Procedure, *given: Any
) -> Iterable[tuple[Any, ...]]:
    """Its rows. One without outputs gives one empty row, so that the caller's row goes on."""
    pairs = zip(procedure.inputs, given, strict=False)
    rows = procedure.call(context, *[_argument(procedure, *pair) for pair in pairs])
    if procedure.outputs:
        return rows
    for _ in context.paced(rows):
        pass
    return [()]


def _argument(procedure: Procedure, field: Field, value: Any) -> Any:
    if value is None or _TYPES.get(type(value), Type.TEMPORAL) in field.type:
        return value
    if type(value) is int and Type.FLOAT in field.type:
        return float(value)
    expected = (field.type.name or "").replace("|", " or ")
    raise type_error(f"{procedure.name}() takes {expected} as {field.name}, not {type_name(value)}")
