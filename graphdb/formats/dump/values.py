"""Values as JSON, exactly. One that JSON lacks is an object whose only key is its type's name."""

from __future__ import annotations

import base64
import math
import re
import sys
from array import array
from collections.abc import Callable
from functools import partial
from struct import Struct
from typing import Any

from graphdb.errors import ValidationError
from graphdb.values import temporal
from graphdb.values.special import UNKNOWN, Unknown, Vector
from graphdb.values.temporal.gregorian import DAY, MAX_DAY, MIN_DAY, SECOND, checked
from graphdb.values.temporal.zones import MAX_OFFSET
from graphdb.values.types import INT64_MAX, INT64_MIN, MAX_NESTING, TYPE_NAMES, brief

_DOUBLE = Struct(">d")
_FLOAT_NAMES = {
    "7ff0000000000000": "Infinity",
    "fff0000000000000": "-Infinity",
    "7ff8000000000000": "NaN",
}
_FLOAT_BITS = {name: bits for bits, name in _FLOAT_NAMES.items()}
_NOT_FINITE = re.compile(r"[7f]ff[0-9a-f]{13}")

_DAY = ("the day", MIN_DAY, MAX_DAY)
_TIME = ("the time", 0, DAY - 1)
_OFFSET = ("the offset", -MAX_OFFSET, MAX_OFFSET)
# The integers of `to_fields`, each with its range. A DateTime's zone name follows them.
_FIELDS: dict[type[temporal.Temporal], tuple[tuple[str, int, int], ...]] = {
    temporal.Date: (_DAY,),
    temporal.LocalTime: (_TIME,),
    temporal.Time: (_TIME, _OFFSET),
    temporal.LocalDateTime: (_DAY, _TIME),
    temporal.DateTime: (_DAY, _TIME, _OFFSET),
    temporal.Duration: (
        *((unit, INT64_MIN, INT64_MAX) for unit in ("months", "days", "seconds")),
        ("nanoseconds", 0, SECOND - 1),
    ),
}


def to_json(value: Any) -> Any:
    actual = type(value)
    if actual is str or actual is int or actual is bool:
        return value
    if actual is float:
        if math.isfinite(value):
            return value
        bits = _DOUBLE.pack(value).hex()
        return {"float": _FLOAT_NAMES.get(bits, bits)}
    if actual is list:
        return [to_json(item) for item in value]
    if actual is Unknown:
        return {"unknown": True}
    if actual is bytes or actual is Vector:
        data = value if actual is bytes else _little_endian(bytes(value))
        return {TYPE_NAMES[actual]: base64.b64encode(data).decode()}
    return {TYPE_NAMES[actual]: value.to_fields()}


def from_json(given: Any, depth: int = 0) -> Any:
    """The value that decoded JSON stands for. Raises `ValidationError` if none can be stored."""
    actual = type(given)
    if actual is str or actual is bool or actual is float:
        return given
    if actual is int:
        if not INT64_MIN <= given <= INT64_MAX:
            raise ValidationError(f"the integer {brief(given)} doesn't fit in 64 bits")
        return given
    if actual is list:
        if depth == MAX_NESTING:
            raise ValidationError(f"lists can be nested at most {MAX_NESTING} deep")
        return [from_json(item, depth + 1) for item in given]
    if actual is not dict or len(given) != 1 or not given.keys() <= _READERS.keys():
        raise ValidationError(f"{'null' if given is None else brief(given)} is not a value")
    ((name, body),) = given.items()
    try:
        value = _READERS[name](body)
    except (ValueError, ValidationError) as error:
        raise ValidationError(f"{brief(body)} is no {name}: {error!s:.100}") from None
    if depth and value is UNKNOWN:
        raise ValidationError("a list can't hold UNKNOWN")
    return value


def _little_endian(floats: bytes) -> bytes:
    """Native float32 as little-endian ones, or back."""
    if sys.byteorder == "little":
        return floats
    items = array("f", floats)
    items.byteswap()
    return items.tobytes()


def _unknown(body: Any) -> Unknown:
    if body is not True:
        raise ValueError("expected true")
    return UNKNOWN


def _float(body: Any) -> float:
    bits = _FLOAT_BITS.get(body, body) if type(body) is str else ""
    if not _NOT_FINITE.fullmatch(bits):
        raise ValueError("expected Infinity, -Infinity, NaN, or a NaN's 16 hexadecimal digits")
    return float(_DOUBLE.unpack(bytes.fromhex(bits))[0])


def _bytes(body: Any) -> bytes:
    if type(body) is not str:
        raise ValueError("expected base64 text")
    return base64.b64decode(body, validate=True)


def _vector(body: Any) -> Vector:
    return Vector.from_bytes(_little_endian(_bytes(body)))


def _temporal(type_: type[temporal.Temporal], body: Any) -> temporal.Temporal:
    fields, has_zone = _FIELDS[type_], type_ is temporal.DateTime
    if type(body) is not list or len(body) != len(fields) + has_zone:
        raise ValueError(f"expected a list of {len(fields) + has_zone}")
    for (name, low, high), number in zip(fields, body, strict=False):
        checked(name, number, low, high)
    # The zone need not be known here: the offset is stored, so the instant is exact without it.
    if has_zone and not isinstance(body[-1], str | None):
        raise ValueError("the zone must be a name or null")
    return type_.from_fields(body)


_READERS: dict[str, Callable[[Any], Any]] = {
    "unknown": _unknown,
    "float": _float,
    "bytes": _bytes,
    "vector": _vector,
    **{TYPE_NAMES[type_]: partial(_temporal, type_) for type_ in _FIELDS},
}
