"""Scalar values as text, for `toString` and for joining to a string."""

from __future__ import annotations

import math
from decimal import Decimal

from graphdb.values.temporal import Temporal


def format_float(number: float) -> str:
    """The shortest digits that read back as the number, laid out as Neo4j does."""
    if 1e-3 <= abs(number) < 1e7 or number == 0:
        return repr(number)
    if not math.isfinite(number):
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"
    decimal = Decimal(repr(number))
    digits = "".join(map(str, decimal.as_tuple().digits)).rstrip("0")
    return f"{'-' if number < 0 else ''}{digits[0]}.{digits[1:] or 0}E{decimal.adjusted()}"


def as_text(value: object) -> str | None:
    """None for null, and for a type that has no text form."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if type(value) is float:
        return format_float(value)
    if type(value) is bool:
        return "true" if value else "false"
    return str(value) if isinstance(value, Temporal) else None
