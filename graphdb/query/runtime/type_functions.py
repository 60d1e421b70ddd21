"""`valueType`, which names the most exact type of a value in Neo4j's notation."""

from __future__ import annotations

from typing import Any

from graphdb.query.runtime.signatures import Type, function
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

# In the order in which a union lists them.
_NAMES: dict[type, str] = {
    bool: "BOOLEAN",
    str: "STRING",
    bytes: "BYTES",
    int: "INTEGER",
    float: "FLOAT",
    Date: "DATE",
    LocalTime: "LOCAL TIME",
    Time: "ZONED TIME",
    LocalDateTime: "LOCAL DATETIME",
    DateTime: "ZONED DATETIME",
    Duration: "DURATION",
    Vector: "VECTOR",
    NodeRef: "NODE",
    EdgeRef: "RELATIONSHIP",
    dict: "MAP",
    list: "LIST",
    PathRef: "PATH",
}
_NULL = type(None)

# The type of a value: its class or, for a list, the set of its elements' types.
Shape = type | frozenset[Any]


@function("valueType", Type.ANY, returns=Type.STRING)
def value_type(value: object) -> str:
    return _union(frozenset([_shape(value)]))


def _shape(value: object) -> Shape:
    return frozenset(map(_shape, value)) if type(value) is list else type(value)


def _within(shape: Shape, other: Shape) -> bool:
    if isinstance(shape, frozenset) and isinstance(other, frozenset):
        return all(any(_within(item, wider) for wider in other) for item in shape)
    return shape is other


def _union(shapes: frozenset[Shape]) -> str:
    suffix = "" if _NULL in shapes else " NOT NULL"
    names: list[str] = []
    for kind, name in _NAMES.items():
        if kind is list:
            lists = [shape for shape in shapes if isinstance(shape, frozenset)]
            names += sorted({f"LIST<{_union(each)}>" for each in lists if _widest(each, lists)})
        elif kind in shapes:
            names.append(name)
    return " | ".join(name + suffix for name in names) or ("NULL" if shapes else "NOTHING")


def _widest(shape: Shape, others: list[frozenset[Any]]) -> bool:
    return not any(_within(shape, other) and not _within(other, shape) for other in others)
