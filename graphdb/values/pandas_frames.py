"""Columns of our values as a pandas DataFrame. Importing this module needs pandas."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphdb.values.columns import ColumnType, column_type, physical
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.temporal import zones
from graphdb.values.types import INT64_MIN

_NOT_A_TIME = INT64_MIN


def to_frame(columns: Mapping[str, Sequence[Any]]) -> Any:
    return pd.DataFrame({name: _series(values) for name, values in columns.items()})


def _series(values: Sequence[Any]) -> Any:
    type_ = column_type(values, nested=False)
    if type_.kind in ("date", "localdatetime", "datetime", "duration"):
        return _temporal_series(physical(values, type_), type_)
    if type_.kind not in ("boolean", "integer", "float", "string"):
        objects = (_object(value, type_) for value in values)
        return pd.Series(np.fromiter(objects, object, len(values)), dtype=object)
    cells = physical(values, type_)
    if None not in cells or type_.kind == "string":
        return pd.Series(cells)
    if type_.kind != "float":
        return pd.Series(cells, dtype="Int64" if type_.kind == "integer" else "boolean")
    floats = np.array(cells, np.float64)
    if not any(map(math.isnan, filter(None, cells))):
        return pd.Series(floats)
    # NaN can stand for null only where it isn't a value too.
    return pd.Series(pd.arrays.FloatingArray(floats, np.array([cell is None for cell in cells])))


def _temporal_series(counts: list[int | None], type_: ColumnType) -> Any:
    numbers = np.array([_NOT_A_TIME if count is None else count for count in counts], np.int64)
    if type_.kind == "date":
        return pd.Series(numbers.view("datetime64[D]").astype("datetime64[s]"))
    if type_.kind == "duration":
        return pd.Series(numbers.view(f"timedelta64[{type_.unit}]"))
    series = pd.Series(numbers.view(f"datetime64[{type_.unit}]"))
    if type_.kind == "localdatetime":
        return series
    if isinstance(type_.zone, str):
        zone = zones.python_zone(type_.zone)
    else:
        zone = datetime.timezone(datetime.timedelta(seconds=type_.zone))
    return series.dt.tz_localize(datetime.UTC).dt.tz_convert(zone)


def _object(value: Any, type_: ColumnType) -> Any:
    if value is None or value is UNKNOWN:
        return None
    if type(value) is Vector:
        return np.frombuffer(bytearray(bytes(value)), np.float32)
    return value.to_python() if type_ == ColumnType("localtime", "us") else value
