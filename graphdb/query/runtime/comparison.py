"""Equality, order and membership. Each gives null when the answer is unknown."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from graphdb.query.runtime.failures import SMALL, type_error, type_name
from graphdb.query.runtime.ordering import sort_key
from graphdb.values.budget import check_compared
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.sharing import check_sharing
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, LocalDateTime, LocalTime, Time

_NUMBERS = frozenset({int, float})
_LISTS = frozenset({list, Vector})
_CONTAINERS = _LISTS | {dict}
# Python's operators are right for two values of one of these types. Durations have no order.
_ORDERED = frozenset({int, float, str, bool, bytes, Date, DateTime, LocalDateTime, LocalTime, Time})
_ENTITIES = frozenset({NodeRef, EdgeRef, PathRef})


def equal(left: Any, right: Any) -> bool | None:
    if left is None or right is None:
        return None
    kind = type(left)
    result: bool
    if kind is type(right) and kind not in _CONTAINERS:
        result = left == right
    elif kind in _NUMBERS:
        result = type(right) in _NUMBERS and left == right
    elif kind in _LISTS and type(right) in _LISTS:
        return len(left) == len(right) and _all_equal(left, right)
    elif kind is dict and type(right) is dict:
        return left.keys() == right.keys() and _all_equal([*left.values()], map(right.get, left))
    else:
        result = False
    return result


def _all_equal(left: list[Any] | Vector, right: Iterable[Any]) -> bool | None:
    check_sharing(left)
    result: bool | None = True
    for same in map(equal, left, right):
        if same is False:
            return False
        if same is None:
            result = None
    return result


def not_equal(left: Any, right: Any) -> bool | None:
    same = equal(left, right)
    return None if same is None else not same


def _compare(left: Any, right: Any) -> float | None:
    """-1, 0 or 1; NaN if a NaN decides, as every test of that is false; None if incomparable."""
    kind, other = type(left), type(right)
    if (kind is other and kind in _ORDERED) or (kind in _NUMBERS and other in _NUMBERS):
        return -1 if left < right else 1 if left > right else 0 if left == right else math.nan
    if kind in _LISTS and other in _LISTS:
        check_sharing(left)
        for order in map(_compare, left, right):
            if order != 0:
                return order
        return _compare(len(left), len(right))
    if kind is other and kind in _ENTITIES:
        return 0 if left == right else -1 if sort_key(left) < sort_key(right) else 1
    if kind is dict and other is dict:
        return _compare(_as_list(left), _as_list(right))
    return None


def _as_list(mapping: dict[str, Any]) -> list[Any]:
    keys = sorted(mapping)
    return [len(keys), keys, [mapping[key] for key in keys]]


def less(left: Any, right: Any) -> Any:
    kind = type(left)
    if (kind is type(right) and kind in _ORDERED) or (kind in _NUMBERS and type(right) in _NUMBERS):
        return left < right
    order = _compare(left, right)
    return None if order is None else order < 0


def less_equal(left: Any, right: Any) -> Any:
    kind = type(left)
    if (kind is type(right) and kind in _ORDERED) or (kind in _NUMBERS and type(right) in _NUMBERS):
        return left <= right
    order = _compare(left, right)
    return None if order is None else order <= 0


def greater(left: Any, right: Any) -> Any:
    kind = type(left)
    if (kind is type(right) and kind in _ORDERED) or (kind in _NUMBERS and type(right) in _NUMBERS):
        return left > right
    order = _compare(left, right)
    return None if order is None else order > 0


def greater_equal(left: Any, right: Any) -> Any:
    kind = type(left)
    if (kind is type(right) and kind in _ORDERED) or (kind in _NUMBERS and type(right) in _NUMBERS):
        return left >= right
    order = _compare(left, right)
    return None if order is None else order >= 0


def is_in(item: Any, items: Any) -> bool | None:
    if type(items) not in _LISTS:
        if items is None:
            return None
        raise type_error(f"IN needs a list on its right, not {type_name(items)}")
    kind = type(item)
    if (kind is str or kind is bytes) and len(item) > SMALL:
        check_compared(len(item) * len(items))
    # Python's own search would take 1 for true, and NaN for itself.
    if kind is str or kind is NodeRef or kind is EdgeRef or (kind is int and not 0 <= item <= 1):
        return True if item in items else None if None in items else False
    result: bool | None = False
    for candidate in items:
        same = equal(item, candidate)
        if same:
            return True
        if same is None:
            result = None
    return result
