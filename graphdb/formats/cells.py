"""Turning a column of text into values.

A *parser* reads one cell, and raises `ValidationError` with the cause alone.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from graphdb.errors import ValidationError
from graphdb.formats import numerals
from graphdb.formats.delimited import Cells
from graphdb.formats.spans import Spans
from graphdb.instances.bulk import RowError
from graphdb.storage.bulk import Values
from graphdb.values.special import Vector
from graphdb.values.temporal import Date, DateTime, Time, zones
from graphdb.values.types import INT64_MAX, INT64_MIN, brief

Parser = Callable[[str], Any]

_INTEGER = re.compile(r"([+-]?)([0-9]+)")
_FLOAT = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_NOT_FINITE = ("NaN", "Infinity", "+Infinity", "-Infinity")
_BOOLEANS = {"true": True, "false": False}
_NAMES_ZONE = {Time: re.compile(r"[Zz+-]"), DateTime: re.compile(r"[T ].*[Zz+-]|\[")}
_UNESCAPED_SEMICOLON = re.compile(r"(?<!\\);")


def parse_column(parser: Parser, cells: Cells) -> Values:
    """The cells' values, with None for none. Raises `RowError` at the first bad cell."""
    if isinstance(cells, Spans):
        if parser in (integer, floating) and (found := _numerals(parser, cells)) is not None:
            return found
        cells = cells.strings
    if parser is string:
        return cells
    if parser in (integer, floating) and (numbers := _plain_numbers(parser, cells)):
        return numbers
    values: dict[str | None, Any] = dict.fromkeys(cells)
    for text in values:
        try:
            values[text] = parser(text) if text and (parser is char or text.strip()) else None
        except ValidationError as error:
            raise RowError(cells.index(text), error) from None
    return [values[text] for text in cells]


def _numerals(parser: Parser, cells: Spans) -> Values | None:
    numbers = numerals.integers(cells) if parser is integer else numerals.floats(cells)
    if numbers is None or cells.lengths.all():
        return numbers
    present = cells.lengths.nonzero()[0]
    values = np.full(len(cells), None)
    values[present] = numbers[present]
    return list(values.tolist())


def _plain_numbers(parser: Parser, cells: Cells) -> list[Any] | None:
    """A whole column through `int` or `float`, if nothing in it needs a closer look."""
    present = list(filter(None, cells))
    text = "".join(present)
    # What Python takes and we don't: other scripts' digits, 1_000, and nan or inf in any case.
    if not text.isascii() or any(character in text for character in "_nN"):
        return None
    try:
        numbers: list[Any] = list(map(int if parser is integer else float, present))
    except ValueError:
        return None
    if parser is integer:
        if min(numbers, default=0) < INT64_MIN or max(numbers, default=0) > INT64_MAX:
            return None
    elif any(map(math.isinf, numbers)):
        return None
    if len(numbers) == len(cells):
        return numbers
    found = iter(numbers)
    return [next(found) if cell else None for cell in cells]


def string(text: str) -> str:
    return text


def char(text: str) -> str:
    if len(text) != 1:
        raise ValidationError(f"expected one character, got {brief(text)}")
    return text


def boolean(text: str) -> bool:
    value = _BOOLEANS.get(text.strip().lower())
    if value is None:
        raise ValidationError(f"expected true or false, got {brief(text)}")
    return value


def integer(text: str) -> int:
    match = _INTEGER.fullmatch(text.strip())
    if match is None:
        raise ValidationError(f"expected an integer such as -1234, got {brief(text)}")
    # Twenty digits are out of range already, and `int` refuses thousands of them.
    number = int(match[1] + (match[2].lstrip("0")[:20] or "0"))
    if not INT64_MIN <= number <= INT64_MAX:
        raise ValidationError(f"{brief(text)} does not fit in a 64-bit integer")
    return number


def floating(text: str) -> float:
    text = text.strip()
    if text in _NOT_FINITE:
        return float(text)
    if not _FLOAT.fullmatch(text):
        raise ValidationError(f"expected a number such as -1234.5 or 1e-3, got {brief(text)}")
    if math.isinf(number := float(text)):
        raise ValidationError(f"{brief(text)} does not fit in a 64-bit float")
    return number


def date_or_datetime(text: str) -> Date | DateTime:
    """Gremlin's `Date`, which may have a time of day."""
    text = text.strip()
    return DateTime.parse(text) if ":" in text or "T" in text else Date.parse(text)


def stripped(parser: Parser) -> Parser:
    return lambda text: parser(text.strip())


def zoned(kind: type[Time | DateTime], default: str) -> Parser:
    """A parser for times that are in the default zone unless they name another."""
    zone = zones.parse_zone(default)
    kind.from_local(0, zone)  # Refuses a named zone for a time without a date.

    def parse(text: str) -> Time | DateTime:
        text = text.strip()
        value = kind.parse(text)
        if _NAMES_ZONE[kind].search(text):
            return value
        return kind.from_local(value.local_nanoseconds, zone)

    return parse


def escaped_strings(text: str) -> list[str]:
    """Gremlin's `String[]`, in which `\\;` is a semicolon inside an item."""
    return [part.replace("\\;", ";") for part in _UNESCAPED_SEMICOLON.split(text)]


def vector(dimensions: int | None) -> Parser:
    def parse(text: str) -> Vector:
        value = Vector(map(floating, text.split(";")))
        if dimensions is not None and len(value) != dimensions:
            raise ValidationError(f"expected {dimensions} coordinates, got {len(value)}")
        if not all(map(math.isfinite, value)):
            raise ValidationError("a vector's coordinates must be finite 32-bit floats")
        return value

    return parse
