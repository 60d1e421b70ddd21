"""Keys for sorting and grouping values of any type.

ORDER BY ranks maps, nodes, relationships, lists, paths, the temporal types, bytes, strings,
booleans, numbers, NaN and null, in that order. A sort key is a tuple that begins with the rank.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable
from typing import Any

from graphdb.query.runtime.failures import SMALL, type_error, type_name
from graphdb.storage.keys import TEXT_LIMIT
from graphdb.values import budget
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.sharing import check_sharing
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

Key = tuple[Any, ...]

(
    _MAP,
    _NODE,
    _RELATIONSHIP,
    _LIST,
    _PATH,
    *_TEMPORALS,
    _BYTES,
    _STRING,
    _BOOLEAN,
    _NUMBER,
    _NAN,
    _NULL,
) = range(17)
_TEMPORAL_RANKS: dict[type, int] = dict(
    zip((DateTime, LocalDateTime, Date, Time, LocalTime, Duration), _TEMPORALS, strict=True)
)

# Reverses the order of UTF-8, which never uses byte 255. That is left to end a string with.
_INVERTED = bytes(max(254 - byte, 0) for byte in range(256))


def sort_key(value: Any) -> Key:
    kind = type(value)
    if kind is int:
        return _NUMBER, value
    if kind is str:
        if len(value) > SMALL and (applied := budget.current()):
            applied.add_sorted(len(value))
        return _STRING, value
    if kind is float:
        return (_NUMBER, value) if value == value else (_NAN,)
    if value is None:
        return (_NULL,)
    if kind is bool:
        return _BOOLEAN, value
    if kind is NodeRef:
        return _NODE, value.id
    if kind is EdgeRef:
        return _RELATIONSHIP, value.id
    if kind in _TEMPORAL_RANKS:
        return _TEMPORAL_RANKS[kind], *value.sort_key()
    if kind is list or kind is Vector:
        check_sharing(value)
        return _LIST, *map(sort_key, value)
    if kind is dict:
        check_sharing(value)
        names = sorted(value)
        return _MAP, len(names), *names, *[sort_key(value[name]) for name in names]
    if kind is PathRef:
        edges = [edge.id for edge in value.edges]
        return _PATH, value.nodes[0], *zip(edges, value.nodes[1:], strict=True)
    if kind is bytes:
        return _BYTES, value
    raise type_error(f"can't order a value of type {type_name(value)}")


def index_stem(key: Key) -> Key:
    """The part of a sort key by which the value index is in order."""
    if key[0] == _STRING or key[0] == _BYTES:
        return key[0], key[1][: TEXT_LIMIT // 4]  # A character takes up to four bytes.
    return key[:1] if key[0] == _LIST else key


@functools.total_ordering
class _Reversed:
    __slots__ = ("key",)

    def __init__(self, key: Key) -> None:
        self.key = key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Reversed) and self.key == other.key

    def __lt__(self, other: _Reversed) -> bool:
        return other.key < self.key


def descending_key(value: Any) -> Key:
    """A key in the reverse of `sort_key`'s order."""
    kind = type(value)
    if kind is int or (kind is float and value == value):
        return -_NUMBER, -value
    if kind is str:
        return -_STRING, value.encode("utf-8", "surrogatepass").translate(_INVERTED) + b"\xff"
    key = sort_key(value)
    if key[0] in (_MAP, _LIST, _PATH, _BYTES):
        return -key[0], _Reversed(key)
    return tuple([-part for part in key])


def group_key(value: Any) -> Hashable:
    """A key that two values share exactly when DISTINCT and grouping take them for one."""
    kind = type(value)
    key: Hashable = value
    if kind is str or kind is int or kind is NodeRef or value is None:
        return key
    if kind is float:
        return key if value == value else (_NAN,)
    if kind is bool:
        return _BOOLEAN, value
    if kind is list or kind is Vector:
        check_sharing(value)
        return _LIST, *map(group_key, value)
    if kind is dict:
        check_sharing(value)
        return _MAP, frozenset(zip(value, map(group_key, value.values()), strict=True))
    if kind is EdgeRef or kind is PathRef:
        return key
    return sort_key(value)
