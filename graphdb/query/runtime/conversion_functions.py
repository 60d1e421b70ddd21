"""`toBoolean`, `toInteger`, `toFloat` and `toString`, with their `OrNull` and `List` forms."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from graphdb.errors import QueryError
from graphdb.query.runtime.failures import overflow, wrong_argument
from graphdb.query.runtime.list_functions import list_argument
from graphdb.query.runtime.signatures import Type, function
from graphdb.query.runtime.text import as_text
from graphdb.values.sharing import check_sharing
from graphdb.values.types import INT64_MAX, INT64_MIN

# Python's own readers also take underscores, other scripts' digits, "inf" and "nan".
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "+Infinity": math.inf, "-Infinity": -math.inf}
_BOOLEANS = {"true": True, "false": False}


@function("toBoolean", Type.BOOLEAN | Type.STRING | Type.INTEGER, returns=Type.BOOLEAN)
def to_boolean(value: object) -> bool | None:
    if type(value) is str:
        return _BOOLEANS.get(value.strip().lower())
    if type(value) is bool or value is None:
        return value
    if type(value) is int:
        return value != 0
    raise wrong_argument("toBoolean", "a boolean, a string or an integer", value)


@function("toInteger", Type.NUMBER | Type.STRING | Type.BOOLEAN, returns=Type.INTEGER)
def to_integer(value: object) -> int | None:
    if type(value) is int or value is None:
        return value
    number: float | Decimal
    if type(value) is float or type(value) is bool:
        number = value
    elif type(value) is str:
        if not _NUMBER.fullmatch(text := value.strip()):
            return None
        number = float(text)
        if 1 <= abs(number) < 2**64:
            number = Decimal(text)  # A float would lose the last digits of a large integer.
    else:
        raise wrong_argument("toInteger", "a number, a string or a boolean", value)
    if number != number:
        return None
    if INT64_MIN - 1 < number < INT64_MAX + 1:
        return int(number)
    raise overflow(f"{as_text(value):.40}")


@function("toFloat", Type.NUMBER | Type.STRING, returns=Type.FLOAT)
def to_float(value: object) -> float | None:
    if type(value) is int or type(value) is float:
        return float(value)
    if type(value) is str:
        text = value.strip()
        return float(text) if _NUMBER.fullmatch(text) else _NOT_FINITE.get(text)
    if value is None:
        return None
    raise wrong_argument("toFloat", "a number or a string", value)


@function("toString", Type.NUMBER | Type.STRING | Type.BOOLEAN | Type.TEMPORAL, returns=Type.STRING)
def to_string(value: object) -> str | None:
    text = as_text(value)
    if text is None and value is not None:
        raise wrong_argument("toString", "a number, a string, a boolean or a temporal value", value)
    return text


def _register_lenient_forms(name: str, convert: Callable[[object], Any], returns: Type) -> None:
    @function(f"{name}OrNull", Type.ANY, returns=returns)
    def or_null(value: object) -> Any:
        try:
            return convert(value)
        except QueryError:
            return None

    @function(f"{name}List", Type.LIST, returns=Type.LIST)
    def each(value: object) -> list[Any] | None:
        items = list_argument(f"{name}List", value)
        check_sharing(items, 1)
        return None if items is None else list(map(or_null, items))


_register_lenient_forms("toBoolean", to_boolean, Type.BOOLEAN)
_register_lenient_forms("toInteger", to_integer, Type.INTEGER)
_register_lenient_forms("toFloat", to_float, Type.FLOAT)
_register_lenient_forms("toString", to_string, Type.STRING)
