"""Columns of our values as a Polars DataFrame. Importing this module needs Polars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from msgspec.structs import replace

from graphdb.values.columns import TEXT, ColumnType, column_type, physical

_HOUR = 3600
_PLAIN_TYPES = {
    "null": pl.Null,
    "boolean": pl.Boolean,
    "integer": pl.Int64,
    "float": pl.Float64,
    "bytes": pl.Binary,
    **dict.fromkeys(("string", "text", "json"), pl.String),
}


def to_frame(columns: Mapping[str, Sequence[Any]]) -> Any:
    return pl.DataFrame({name: _series(values) for name, values in columns.items()})


def _series(values: Sequence[Any]) -> Any:
    type_ = _supported(column_type(values))
    return _build(physical(values, type_), type_)


def _supported(type_: ColumnType) -> ColumnType:
    """Polars counts times of day in nanoseconds, and has only the tz database's fixed offsets."""
    if type_.item is not None:
        return replace(type_, item=_supported(type_.item))
    if type_.kind == "localtime":
        return replace(type_, unit="ns")
    if isinstance(zone := type_.zone, int) and (zone % _HOUR or not -12 <= zone // _HOUR <= 14):
        return TEXT
    return replace(type_, fields=tuple((name, _supported(each)) for name, each in type_.fields))


def _build(cells: list[Any], type_: ColumnType) -> Any:
    return pl.Series(values=cells, dtype=_dtype(type_, counts=True)).cast(_dtype(type_))


def _dtype(type_: ColumnType, *, counts: bool = False) -> Any:
    """With `counts`, the type of what `physical` gives."""
    if type_.item is not None:
        return pl.List(_dtype(type_.item, counts=counts))
    if type_.fields:
        return pl.Struct({name: _dtype(field, counts=counts) for name, field in type_.fields})
    if type_.kind == "vector":
        return pl.List(pl.Float32) if counts else pl.Array(pl.Float32, type_.size)
    if type_.kind in _PLAIN_TYPES or counts:
        return _PLAIN_TYPES.get(type_.kind, pl.Int64)
    match type_.kind:
        case "date":
            return pl.Date
        case "localtime":
            return pl.Time
        case "duration":
            return pl.Duration(type_.unit)
        case "localdatetime":
            return pl.Datetime(type_.unit)
    zone = type_.zone or "UTC"
    # The signs in these names are the opposite of ISO 8601's.
    return pl.Datetime(type_.unit, zone if isinstance(zone, str) else f"Etc/GMT{-zone // _HOUR:+}")
