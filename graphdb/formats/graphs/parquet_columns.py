"""How values sit in a Parquet column that Spark can read, and how they come back exactly.

Spark's timestamps have microseconds, and it reads no durations or times of day, so some temporal
values are ISO 8601 text. A field's metadata names its property, and says how to decode it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa

from graphdb.errors import ValidationError
from graphdb.formats.graphs.csv_cells import json_text, parse_json
from graphdb.values.arrow import arrow_type, to_arrow
from graphdb.values.columns import TEXT, ColumnType, column_type
from graphdb.values.special import Vector
from graphdb.values.temporal import Temporal
from graphdb.values.types import TYPE_NAMES, brief

NREF = b"graphdb.nref"  # Marks ids that mean nothing outside their files.
PROPERTY = b"graphdb.property"
_ENCODING = b"graphdb.encoding"
_DEEPEST = 8  # Readers limit the depth of a schema.
_TEMPORAL = {name: type_ for type_, name in TYPE_NAMES.items() if issubclass(type_, Temporal)}


class Shape(NamedTuple):
    """Values of one `kind`, held as `leaf`, inside `depth` levels of lists."""

    kind: str
    leaf: ColumnType
    depth: int = 0

    @property
    def is_text(self) -> bool:
        return self.leaf == TEXT


_NOTHING = Shape("null", ColumnType("string"))  # What an empty list holds.
_JSON = Shape("json", TEXT)
_PLAIN = {
    type_: Shape(name, ColumnType(name))
    for type_, name in TYPE_NAMES.items()
    if type_ is not list and name not in _TEMPORAL
}


def shape_of(value: Any) -> Shape:
    actual = type(value)
    if actual in _PLAIN:
        return _PLAIN[actual]
    if actual is list:
        item = reduce(merged, set(map(shape_of, value)), _NOTHING)
        fits = item != _JSON and item.depth < _DEEPEST
        return item._replace(depth=item.depth + 1) if fits else _JSON
    leaf = column_type([value])
    is_native = leaf.kind in ("date", "localdatetime", "datetime") and leaf.unit == "us"
    return Shape(TYPE_NAMES[actual], leaf if is_native else TEXT)


def merged(one: Shape, other: Shape) -> Shape:
    """The shape that holds the values of both."""
    if one == other:
        return one
    for empty, full in (one, other), (other, one):
        if empty.kind == "null" and empty.depth <= full.depth:
            return full
    if (one.kind, one.depth) == (other.kind, other.depth):
        return one._replace(leaf=TEXT)
    return _JSON


def field(column: str, property_: str, shape: Shape) -> Any:
    metadata = {PROPERTY: property_}
    if shape.is_text or shape.kind == "vector":
        metadata[_ENCODING] = shape.kind + "[]" * shape.depth
    return pa.field(column, arrow_type(_column_type(shape)), metadata=metadata)


def encode(values: list[Any], shape: Shape) -> Any:
    if shape == _JSON:
        values = [None if value is None else json_text(value) for value in values]
    return to_arrow(values, _column_type(shape))


def _column_type(shape: Shape) -> ColumnType:
    type_ = shape.leaf
    for _ in range(shape.depth):
        type_ = ColumnType("list", item=type_)
    return type_


def decoder(field: Any) -> Callable[[Any], Any] | None:
    """What turns a cell of this field into the value that `encode` was given, if it isn't that."""
    encoding = (field.metadata or {}).get(_ENCODING, b"").decode(errors="replace")
    return _decoder(encoding) if encoding else None


def _decoder(encoding: str) -> Callable[[Any], Any]:
    read: Callable[[Any], Any]
    if encoding.endswith("[]") and encoding.count("[") <= _DEEPEST:
        item = _decoder(encoding[:-2])
        expected, read = "list", lambda items: list(map(item, items))
    elif encoding == "vector":
        expected, read = "list", Vector
    elif encoding == "json":
        expected, read = "string", parse_json
    elif encoding in _TEMPORAL:
        expected, read = "string", _TEMPORAL[encoding].parse
    else:
        raise ValidationError(f"its metadata names the unknown encoding {brief(encoding)}")

    def decode(cell: Any) -> Any:
        if TYPE_NAMES.get(type(cell)) != expected:
            raise ValidationError(f"expected {encoding} as a {expected}, got {brief(cell)}")
        return read(cell)

    return decode
