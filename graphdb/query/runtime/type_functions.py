"""Naming the most exact type of a value, and testing for a type, in Neo4j's notation."""

from __future__ import annotations

import functools
from typing import Any

from graphdb.query.runtime.failures import argument_error, wrong_argument
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.sharing import check_sharing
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
_DEEPEST = 500

# The classes of each type's values, apart from null.
SIMPLE_TYPES: dict[str, frozenset[type]] = {
    **{name: frozenset([kind]) for kind, name in _NAMES.items() if kind is not list},
    "ANY": frozenset(_NAMES),
    "NULL": frozenset(),
    "NOTHING": frozenset(),
}
_LISTS: frozenset[type] = frozenset([list, Vector])

# The classes that a value may have, then those that its items may, and so on.
Levels = tuple[frozenset[type], ...]

# The type of a value: its class or, for a list, the set of its elements' types.
Shape = type | frozenset[Any]


@function("valueType", Type.ANY, returns=Type.STRING)
def value_type(value: object) -> str:
    check_sharing(value)
    return _union(frozenset([_shape(value)]))


@function("cypher.isTyped", Type.ANY, Type.STRING, returns=Type.BOOLEAN)
def is_typed(value: object, name: object) -> bool | None:
    if name is None:
        return None
    if type(name) is not str:
        raise wrong_argument("cypher.isTyped", "the name of a type", name)
    *outer, innermost = _levels(name)
    check_sharing(value, len(outer) - 1 if outer else 0)
    values: list[Any] = [value]
    for kinds in outer:
        if not kinds.issuperset(map(type, values)):
            return False
        values = [item for each in values if each is not None for item in each]
    return innermost.issuperset(map(type, values))


@functools.lru_cache(maxsize=256)
def _levels(name: str) -> Levels:
    levels: list[frozenset[type]] = []
    while True:
        bare = name.removesuffix(" NOT NULL")
        null = {_NULL} if bare == name != "NOTHING" else set()
        if bare in SIMPLE_TYPES:
            return (*levels, SIMPLE_TYPES[bare] | null)
        if not (bare.startswith("LIST<") and bare.endswith(">")):
            raise argument_error(f"unknown type {bare[:40]!r}")
        if len(levels) == _DEEPEST:
            raise argument_error(f"a type can be nested at most {_DEEPEST} deep")
        levels.append(_LISTS | null)
        name = bare[len("LIST<") : -1]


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
