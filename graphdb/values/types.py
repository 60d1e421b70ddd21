"""Which Python values can be stored, and the types that an attribute can declare."""

from __future__ import annotations

import os
import sys
from array import array
from typing import Any

from graphdb.errors import LimitError, ValidationError, did_you_mean
from graphdb.values import temporal
from graphdb.values.sharing import check_sharing
from graphdb.values.special import Unknown, Vector

INT64_MIN = -(2**63)
INT64_MAX = 2**63 - 1
MAX_NESTING = 32

FilePath = str | os.PathLike[str]

# The order is part of the file format: a type is stored as its position here.
TYPE_NAMES: dict[type, str] = {
    Unknown: "unknown",
    bool: "boolean",
    int: "integer",
    float: "float",
    str: "string",
    bytes: "bytes",
    list: "list",
    Vector: "vector",
    temporal.Date: "date",
    temporal.LocalTime: "localtime",
    temporal.Time: "time",
    temporal.LocalDateTime: "localdatetime",
    temporal.DateTime: "datetime",
    temporal.Duration: "duration",
}
TYPE_CODES = {type_: code for code, type_ in enumerate(TYPE_NAMES)}
_DECLARABLE = {name: type_ for type_, name in TYPE_NAMES.items() if type_ is not Unknown}
_SYNONYMS = {
    "bool": "boolean",
    "int": "integer",
    "long": "integer",
    "double": "float",
    "str": "string",
    "text": "string",
    "zonedtime": "time",
    "zoneddatetime": "datetime",
}


class WrongValueError(ValidationError):
    """A value that can't be stored, at all or under its attribute."""


def declared_type(given: object) -> str | None:
    """The name under which a declaration's type is kept. None means any type."""
    if given is None:
        return None
    if not isinstance(given, type | str):
        raise ValidationError(f"expected a type or its name, got {brief(given)}")
    name = TYPE_NAMES.get(given, given.__name__) if isinstance(given, type) else given
    name = name.lower().replace(" ", "").replace("_", "")
    name = _SYNONYMS.get(name, name)
    if name not in _DECLARABLE:
        hint = did_you_mean(name, _DECLARABLE) or f"; the types are {', '.join(_DECLARABLE)}"
        raise ValidationError(f"unknown type {given!r}{hint}")
    return name


def fitting_types(declared: str) -> set[type]:
    """The types of stored values that a declaration accepts."""
    fitting = {_DECLARABLE[declared], Unknown}
    return fitting | {int} if declared == "float" else fitting


def conform(value: Any, declared: str) -> Any:
    """The storable value as the declared type. Only conversions that lose nothing are made."""
    actual = type(value)
    if actual is _DECLARABLE[declared] or actual is Unknown:
        return value
    if declared == "float" and actual is int and float(value) == value:
        return float(value)
    if declared == "vector" and actual is list and all(type(x) in (int, float) for x in value):
        return Vector(value)
    raise WrongValueError(f"expected {declared}, got the {TYPE_NAMES[actual]} {brief(value)}")


def storable(value: Any, depth: int = 0) -> Any:
    """The value as the engine keeps it, sharing nothing mutable with the caller's."""
    if type(value) not in TYPE_NAMES:
        value = native(value)
    actual = type(value)
    if actual is str:
        if not value.isascii():
            check_text(value)
    elif actual is int:
        if not INT64_MIN <= value <= INT64_MAX:
            raise WrongValueError("an integer must fit in 64 bits")
    elif actual is list:
        if depth == MAX_NESTING:
            raise WrongValueError(f"lists can be nested at most {MAX_NESTING} deep")
        if not depth:
            check_sharing(value, MAX_NESTING, encoding=True)
        return [storable(item, depth + 1) for item in value]
    elif depth and (value is None or actual is Unknown):
        raise WrongValueError("a stored list can't hold null")
    elif actual not in TYPE_NAMES:
        what = "map" if actual is dict else actual.__name__.removesuffix("Ref")
        raise WrongValueError(
            f"a value of type {what} can't be stored; values are booleans, numbers, strings, "
            "bytes, temporal values, vectors and lists of these"
        )
    return value


def native(value: Any) -> Any:
    """A subclass's, NumPy's or datetime's value as one of ours. Any other comes back as it is."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        if value.ndim == 1 and value.dtype == numpy.float32:
            return Vector.from_bytes(value.tobytes())
        if value.dtype.kind in "mM":
            return value  # `tolist` would turn nanoseconds into a bare integer.
        value = value.tolist()
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, array) and value.typecode == "f":
        return Vector(value)
    if isinstance(value, list | tuple | range | array):
        return list(value)
    converted = temporal.from_python(value)
    return value if converted is None else converted


def check_text(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise WrongValueError(
            f"a string must be valid Unicode, but character {error.start} is a lone surrogate"
        ) from None


def seconds(timeout: object) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout >= 0:
        raise ValidationError(f"a timeout is a number of seconds from 0 up, not {brief(timeout)}")
    return min(timeout, sys.float_info.max)  # A larger integer can't be added to the clock.


def checked_limit(given: object) -> int | None:
    limit = native(given)
    if limit is not None and (type(limit) is not int or limit < 0):
        raise ValidationError(f"limit must be None or an integer of 0 or more, not {brief(given)}")
    return limit and min(limit, sys.maxsize)  # `islice` takes no larger.


def flag(given: object, argument: str) -> bool:
    """Truthiness won't do: `detach="no"` would delete."""
    value = given if type(given) is bool else native(given)
    if type(value) is not bool:
        raise ValidationError(f"{argument} must be True or False, not {brief(given)}")
    return value


def checked_path(given: FilePath) -> str:
    try:
        path = os.fsencode(given).decode()  # LMDB takes no other encoding.
    except (TypeError, UnicodeError):
        path = ""
    if not path or "\0" in path:
        raise ValidationError(f"expected a path, got {brief(given)}")
    return path


def brief(value: object) -> str:
    """A value as messages show it."""
    try:
        check_sharing(value)
        text = str(value) if isinstance(value, temporal.Temporal) else repr(value)
    except (ValueError, RecursionError, LimitError):  # A very long integer, or a deep or vast list.
        text = f"<a huge {type(value).__name__}>"
    return text if len(text) <= 60 else text[:57] + "..."
