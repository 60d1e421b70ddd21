"""The type that holds a column of values in Arrow or a DataFrame, whichever the library."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from msgspec import Struct

from graphdb.values.entities import Node, Path, Relationship
from graphdb.values.nrefs import Nref
from graphdb.values.special import Unknown
from graphdb.values.spelling import as_json, entity_fields
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, zones
from graphdb.values.temporal.gregorian import DAY, SECOND, first_day
from graphdb.values.types import INT64_MAX, MAX_NESTING, TYPE_NAMES

NANOSECONDS_IN = {"s": SECOND, "ms": 1_000_000, "us": 1000, "ns": 1}
_YEAR_1, _YEAR_10000 = first_day(1) * DAY, first_day(10_000) * DAY
_KINDS: dict[type, str] = {
    **TYPE_NAMES,
    Nref: "integer",
    **dict.fromkeys((dict, Node, Relationship, Path), "struct"),
}


class ColumnType(Struct, frozen=True):
    """`kind` is a name in `TYPE_NAMES`, `null`, `struct`, or one of two kinds of string.

    `text` holds temporal values that no native type does, as `str` writes them. `json` holds
    values of several types.
    """

    kind: str
    unit: str = "us"
    zone: zones.Zone = 0
    size: int = 0  # Of a vector.
    item: ColumnType | None = None
    fields: tuple[tuple[str, ColumnType], ...] = ()


TEXT = ColumnType("text")
JSON = ColumnType("json")


def column_type(values: Sequence[Any], depth: int = 0, *, nested: bool = True) -> ColumnType:
    """The type that rounds none of the values. Unless `nested`, lists and structs are `json`."""
    present = [value for value in values if value is not None and type(value) is not Unknown]
    kinds = {_KINDS.get(type_, "json") for type_ in set(map(type, present))}
    if kinds == {"integer", "float"} and all(float(n) == n for n in present if type(n) is int):
        return ColumnType("float")
    if len(kinds) > 1 or depth > MAX_NESTING or (not nested and kinds & {"list", "struct"}):
        return JSON
    match kind := kinds.pop() if kinds else "null":
        case "vector":
            sizes = set(map(len, present))
            if len(sizes) == 1 and 0 not in sizes:
                return ColumnType(kind, size=sizes.pop())
            return ColumnType("list", item=ColumnType("float"))
        case "list":
            return ColumnType(kind, item=column_type([*chain.from_iterable(present)], depth + 1))
        case "struct":
            by_name: dict[str, list[Any]] = {}
            for value in present:
                for name, item in _entries(value).items():
                    by_name.setdefault(name, []).append(item)
            fields = tuple((name, column_type(items, depth + 1)) for name, items in by_name.items())
            return ColumnType(kind, fields=fields) if fields else JSON
        case "time":
            return TEXT
        # The libraries can count further, but can't print such a date or hand it to Python.
        case "date" | "localdatetime" | "datetime" if not all(map(_fits_python, present)):
            return TEXT
        case "localtime" | "localdatetime" | "datetime" | "duration":
            return _counted_type(kind, present)
    return ColumnType(kind)


def _fits_python(value: Date | LocalDateTime | DateTime) -> bool:
    """Whether it is in the years 1 to 9999, both locally and in UTC."""
    return all(_YEAR_1 <= n < _YEAR_10000 for n in (value.local_nanoseconds, _nanoseconds(value)))


def _counted_type(kind: str, values: list[Any]) -> ColumnType:
    """A count of microseconds, which reaches further, unless it takes nanoseconds."""
    found = {value.zone for value in values} if kind == "datetime" else {0}
    if len(found) > 1 or (kind == "duration" and any(value.months for value in values)):
        return TEXT
    zone = found.pop()
    if (zones.python_zone(zone) is None) if isinstance(zone, str) else zone % 60:
        return TEXT
    counts = list(map(_nanoseconds, values))
    unit = "ns" if any(count % 1000 for count in counts) else "us"
    fits = max(map(abs, counts)) // NANOSECONDS_IN[unit] <= INT64_MAX
    return ColumnType(kind, unit, zone) if fits else TEXT


def physical(values: Sequence[Any], type_: ColumnType) -> list[Any]:
    """The values in Python's plain types, with a temporal one as a count of the type's unit."""
    return list(map(_encoder(type_), values))


def _encoder(type_: ColumnType) -> Callable[[Any], Any]:
    encode = _present_encoder(type_)
    return lambda value: None if value is None or type(value) is Unknown else encode(value)


def _present_encoder(type_: ColumnType) -> Callable[[Any], Any]:
    if type_.item is not None:
        item = _encoder(type_.item)
        return lambda value: list(map(item, value))
    if type_.fields:
        fields = [(name, _encoder(field)) for name, field in type_.fields]

        def struct(value: Any) -> dict[str, Any]:
            entries = _entries(value)
            return {name: encode(entries.get(name)) for name, encode in fields}

        return struct
    if type_.kind in _ENCODERS:
        return _ENCODERS[type_.kind]
    unit = DAY if type_.kind == "date" else NANOSECONDS_IN[type_.unit]
    return lambda value: _nanoseconds(value) // unit


def _entries(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else entity_fields(value)


def _nanoseconds(value: Date | LocalDateTime | DateTime | Duration) -> int:
    if isinstance(value, Duration):
        return value.days * DAY + value.nanoseconds
    return value.epoch_nanoseconds if isinstance(value, DateTime) else value.local_nanoseconds


_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "boolean": bool,
    "integer": int,
    "float": float,
    "string": str,
    "bytes": bytes,
    "vector": list,
    "text": str,
    "json": lambda value: json.dumps(as_json(value), ensure_ascii=False),
}
