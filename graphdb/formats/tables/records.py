"""Turning the values of JSON, Arrow and Python into cells. A nested object becomes columns."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import PurePath
from types import NoneType
from typing import Any
from uuid import UUID

from graphdb.errors import ValidationError
from graphdb.formats.tables.table import Column, Table, Text, Unreadable
from graphdb.values import temporal
from graphdb.values.types import INT64_MAX, INT64_MIN, MAX_NESTING, brief, native, storable

_PLAIN = {NoneType, bool, str}


def columns_of(
    table: Table, records: Sequence[Mapping[Any, Any]], lines: Sequence[int]
) -> dict[str, Column]:
    return flattened(table, _transposed(records), lines)


def flattened(
    table: Table, columns: Mapping[Any, Column], lines: Sequence[int], prefix: str = ""
) -> dict[str, Column]:
    """The columns as cells, with `{"a": {"b": 1}}` as the column `a.b`."""
    flat: dict[str, Column] = {}

    def add(name: str, cells: Column) -> None:
        if name in flat:
            for line, one, other in zip(lines, flat[name], cells, strict=True):
                if one is not None and other is not None:
                    raise table.error(line, "two values have this name", name)
            cells = [b if a is None else a for a, b in zip(flat[name], cells, strict=True)]
        flat[name] = cells

    for key, values in columns.items():
        if not isinstance(key, str | int):
            raise table.error(None, f"a column's name must be text, not {brief(key)}")
        name, types = prefix + str(key), set(map(type, values))
        if any(issubclass(each, Mapping) for each in types):
            if prefix.count(".") > MAX_NESTING:
                raise table.error(None, f"objects can be nested at most {MAX_NESTING} deep", name)
            inner = _transposed([each if isinstance(each, Mapping) else {} for each in values])
            for pair in flattened(table, inner, lines, f"{name}.").items():
                add(*pair)
            values = [None if isinstance(each, Mapping) else each for each in values]
        add(name, values if _are_cells(values, types) else list(map(cell, values)))
    return flat


def cell(value: Any) -> Any:
    """A value that can be stored, or None, `Text` or `Unreadable`."""
    if type(value) in _PLAIN:
        return value
    try:
        value = _converted(value)
        return value if value is None or type(value) is Text else storable(value)
    except (ValidationError, ValueError, OverflowError) as error:
        return Unreadable(str(error))


def _transposed(records: Sequence[Mapping[Any, Any]]) -> dict[Any, Column]:
    keys = dict.fromkeys(chain.from_iterable(records))
    return {key: [record.get(key) for record in records] for key in keys}


def _are_cells(values: Column, types: set[type]) -> bool:
    numbers = types - _PLAIN
    if numbers == {int}:
        return all(INT64_MIN <= each <= INT64_MAX for each in values if type(each) is int)
    return all(each == each for each in values) if numbers == {float} else not numbers


def _converted(value: Any, depth: int = 0) -> Any:
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Timestamp):
            return with_nanoseconds(value.to_pydatetime(warn=False), value.nanosecond)
        if isinstance(value, pandas.Timedelta):
            whole = datetime.timedelta(value.days, value.seconds, value.microseconds)
            return with_nanoseconds(whole, value.nanoseconds)
        if isinstance(value, pandas.Period | pandas.Interval):
            return str(value)
    if isinstance(value, Decimal):
        return _number(value)
    if isinstance(value, UUID | PurePath):
        return str(value)
    value = native(value)
    if type(value) is list and depth < MAX_NESTING:
        return [_converted(item, depth + 1) for item in value]
    if type(value) is int and not INT64_MIN <= value <= INT64_MAX:
        return Text(value)
    return None if type(value) is float and value != value and not depth else value


def with_nanoseconds(value: Any, nanoseconds: int) -> Any:
    """One of `datetime`'s values, with the part that it has no room for."""
    whole: Any = temporal.from_python(value)
    if not nanoseconds:
        return whole
    if isinstance(whole, temporal.Duration):
        return whole + temporal.Duration(0, 0, 0, nanoseconds)
    fields = list(whole.to_fields())
    fields[0 if isinstance(whole, temporal.LocalTime) else 1] += nanoseconds
    return whole.from_fields(fields)


def _number(value: Decimal) -> int | float | Text | None:
    """A decimal that no number of ours holds keeps its digits, as text."""
    if value.is_nan():
        return None
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int) and exponent >= 0 and INT64_MIN <= value <= INT64_MAX:
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else Text(value)
