"""Arrow arrays as lists of our values, and back. Importing this module needs pyarrow."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from graphdb.errors import ValidationError
from graphdb.values.columns import NANOSECONDS_IN, ColumnType, column_type, physical
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, zones
from graphdb.values.temporal.gregorian import DAY, quotient, remainder
from graphdb.values.types import INT64_MAX, INT64_MIN

_PLAIN_TYPES = {
    "null": pa.null(),
    "boolean": pa.bool_(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "bytes": pa.binary(),
    "date": pa.date32(),
    **dict.fromkeys(("string", "text", "json"), pa.string()),
}


def to_table(columns: Mapping[str, Sequence[Any]]) -> Any:
    return pa.table({name: to_arrow(values) for name, values in columns.items()})


def to_arrow(values: Sequence[Any], type_: ColumnType | None = None) -> Any:
    """An array of the given type, which must fit, or else of the one that `column_type` finds."""
    type_ = type_ or column_type(values)
    return pa.array(physical(values, type_), arrow_type(type_))


def arrow_type(type_: ColumnType) -> Any:
    if type_.item is not None:
        return pa.list_(arrow_type(type_.item))
    match type_.kind:
        case "vector":
            return pa.list_(pa.float32(), type_.size or -1)
        case "struct":
            return pa.struct([(name, arrow_type(field)) for name, field in type_.fields])
        case "localtime":
            return pa.time64(type_.unit)
        case "localdatetime":
            return pa.timestamp(type_.unit)
        case "datetime":
            zone = type_.zone or "UTC"
            name = zone if isinstance(zone, str) else zones.format_offset(zone)
            return pa.timestamp(type_.unit, name)
        case "duration":
            return pa.duration(type_.unit)
    return _PLAIN_TYPES[type_.kind]


def from_arrow(array: Any) -> list[Any]:
    """The values of an array or a chunked array, with None for null.

    Structs and maps become dicts, and float32 lists of a fixed size vectors. A decimal or unsigned
    number that neither an integer nor a float holds becomes a string of its digits. Raises
    `ValidationError`, with the cause alone, for what has no counterpart or is damaged.
    """
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    try:
        return [value for chunk in chunks for value in _values(chunk)]
    except UnicodeDecodeError:
        raise ValidationError("a string is not valid UTF-8") from None
    except pa.ArrowException as error:
        raise ValidationError(f"can't read values of type {array.type}: {error}") from None


def _values(array: Any) -> list[Any]:
    type_ = array.type
    if isinstance(type_, pa.BaseExtensionType):
        return _extension_values(array)
    if types.is_dictionary(type_):
        return _each(_values(array.dictionary).__getitem__, array.indices.to_pylist())
    if types.is_run_end_encoded(type_):
        return _values(pc.run_end_decode(array))
    if types.is_union(type_):
        raise ValidationError("Arrow's unions can't be read; cast the column to one type")
    if types.is_struct(type_):
        names, columns = [field.name for field in type_], list(map(_values, array.flatten()))
        rows = zip(array.is_valid().to_pylist(), *columns, strict=True)
        return [dict(zip(names, row, strict=True)) if valid else None for valid, *row in rows]
    if types.is_map(type_):
        entry = pa.struct([type_.key_field.with_name("key"), type_.item_field.with_name("value")])
        entries = _values(array.cast(pa.list_(entry)))
        return _each(lambda row: {str(entry["key"]): entry["value"] for entry in row}, entries)
    if hasattr(type_, "value_type"):  # The five layouts of lists.
        items = iter(_values(array.flatten()))
        lists = _each(lambda size: list(islice(items, size)), array.value_lengths().to_pylist())
        if types.is_fixed_size_list(type_) and types.is_float32(type_.value_type):
            return _each(lambda row: row if None in row else Vector(row), lists)
        return lists
    if types.is_interval(type_):
        return _each(lambda x: Duration(x.months, x.days, 0, x.nanoseconds), array.to_pylist())
    if types.is_temporal(type_):
        counts = array.view(pa.int32() if type_.bit_width == 32 else pa.int64())
        return _each(_temporal_reader(type_), counts.to_pylist())
    if types.is_decimal(type_) or types.is_uint64(type_):
        return _each(_exact_number, array.to_pylist())
    if types.is_float16(type_):
        array = array.cast(pa.float64())
    return list(array.to_pylist())


def _each(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _extension_values(array: Any) -> list[Any]:
    stored = _values(array.storage)
    match array.type.extension_name:
        case "arrow.uuid":
            return _each(lambda data: str(uuid.UUID(bytes=data)), stored)
        case "arrow.bool8":
            return _each(bool, stored)
        case "pandas.period":
            raise ValidationError("periods can't be read; convert them to timestamps or strings")
    return stored


def _temporal_reader(type_: Any) -> Callable[[int], Any]:
    if types.is_date(type_):
        unit = DAY if types.is_date32(type_) else NANOSECONDS_IN["ms"]
        return lambda count: Date.from_local(count * unit)
    unit = NANOSECONDS_IN[type_.unit]
    if types.is_time(type_):
        return lambda count: _time_of_day(count * unit)
    if types.is_duration(type_):  # In days and a rest, as a timedelta is read.
        return lambda n: Duration(0, quotient(n * unit, DAY), 0, remainder(n * unit, DAY))
    if not type_.tz:
        return lambda count: LocalDateTime.from_local(count * unit)
    zone = 0 if type_.tz == "UTC" else zones.parse_zone(type_.tz)
    return lambda count: DateTime.from_epoch(count * unit, zone)


def _time_of_day(nanoseconds: int) -> LocalTime:
    if not 0 <= nanoseconds < DAY:
        raise ValidationError(f"{nanoseconds} nanoseconds from midnight is not a time of day")
    return LocalTime.from_local(nanoseconds)


def _exact_number(number: Decimal | int) -> int | float | str:
    if isinstance(number, int):
        return number if number <= INT64_MAX else str(number)
    digits = format(number, "f")
    if "." not in digits:
        return int(number) if INT64_MIN <= number <= INT64_MAX else digits
    return float(number) if Decimal(repr(float(number))) == number else digits
