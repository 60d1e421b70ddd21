"""RDF literals as values, and values as literals.

rdflib's conversions are not used: they cut nanoseconds, and read an ill-formed boolean as false.
"""

from __future__ import annotations

import base64
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from graphdb.errors import ValidationError
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.vocabulary import GDB, RDF, XSD, split
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time
from graphdb.values.types import INT64_MAX, INT64_MIN, TYPE_NAMES


class Literal(NamedTuple):
    text: str
    datatype: str = ""
    language: str = ""


_INTEGERS = [
    *("integer", "long", "int", "short", "byte"),
    *("unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte"),
    *("nonNegativeInteger", "positiveInteger", "nonPositiveInteger", "negativeInteger"),
]
_STRINGS = ["string", "normalizedString", "token", "language", "Name", "NCName", "anyURI"]
_DURATIONS = ["duration", "dayTimeDuration", "yearMonthDuration"]

# The type of attribute that a range calls for. xsd:time and xsd:dateTime each stand for two.
TYPE_OF_RANGE = {
    **{XSD + name: "integer" for name in _INTEGERS},
    **{XSD + name: "string" for name in _STRINGS},
    **{XSD + name: "float" for name in ("double", "float", "decimal")},
    **{XSD + name: "duration" for name in _DURATIONS},
    **{XSD + name: "bytes" for name in ("base64Binary", "hexBinary")},
    XSD + "boolean": "boolean",
    XSD + "date": "date",
    XSD + "dateTimeStamp": "datetime",
    RDF + "langString": "string",
}

_DAY = r"-?\d{4,9}-\d\d-\d\d"
_CLOCK = r"\d\d:\d\d:\d\d(?:\.\d+)?"
_OFFSET = r"(Z|[+-](?:0\d|1[0-3]):\d\d|[+-]14:00)?"
_DATE = re.compile(f"({_DAY}){_OFFSET}", re.ASCII)
_TIME = re.compile(_CLOCK + _OFFSET, re.ASCII)
_DATE_TIME = re.compile(f"{_DAY}T{_CLOCK}{_OFFSET}", re.ASCII)
_DURATION = re.compile(r"-?P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_FLOAT = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|INF)|NaN")
_NO_SECONDS = re.compile(r"(^|T)(\d\d:\d\d)(?!:)")


def decode(literal: Literal, tally: Tally) -> Any:
    """The value. A literal that has none here stays text, and is counted."""
    text, datatype, language = literal
    if not datatype or TYPE_OF_RANGE.get(datatype) == "string":
        if language:
            tally.add("kept texts without their language tag", language)
        return text
    if datatype not in _READERS:
        tally.add("kept literals of other datatypes as text", split(datatype)[1])
        return text
    try:
        value = _READERS[datatype](text.strip())
    except (ValueError, KeyError, ValidationError):
        tally.add("kept ill-formed or out-of-range literals as text", split(datatype)[1])
        return text
    if datatype == XSD + "decimal" and Decimal(repr(value)) != Decimal(text):
        tally.add("rounded decimals to the nearest float")
    elif datatype == XSD + "date" and _matched(_DATE, text.strip())[2]:
        tally.add("kept dates without their time zone")
    return value


def by_language(literals: Sequence[Literal]) -> tuple[list[Literal], list[Literal]]:
    """One property's literals: those to keep, and their translations.

    The default language is none, or else English, or else the first in the alphabet.
    """
    languages = {each.language for each in literals if not each.datatype}
    default = min(
        languages, key=lambda tag: (tag != "", tag.partition("-")[0] != "en", tag), default=""
    )
    kept = [each for each in literals if each.language in ("", default)]
    return kept, [each for each in literals if each.language not in ("", default)]


def encode(value: Any) -> Literal:
    """Any value but a list. It has an XSD datatype if one can hold it exactly."""
    kind = type(value)
    if kind is str:
        return Literal(value)
    if kind is bool:
        return Literal(str(value).lower(), XSD + "boolean")
    if kind is int:
        return Literal(str(value), XSD + "integer")
    if kind is float:
        return Literal(_float_text(value), XSD + "double")
    if kind is bytes:
        return Literal(base64.b64encode(value).decode(), XSD + "base64Binary")
    if kind is Vector:
        return Literal(" ".join(map(_float_text, value)), GDB + "vector")
    if value is UNKNOWN:
        return Literal("", GDB + "unknown")
    text = _NO_SECONDS.sub(r"\1\2:00", str(value), count=1).removeprefix("+")
    if kind is Duration and "-" in text:
        text = "-" + text.replace("-", "")
    with suppress(ValueError, ValidationError):
        if _READERS[datatype := XSD + _TEMPORAL[kind]](text).to_fields() == value.to_fields():
            return Literal(text, datatype)
    return Literal(str(value), GDB + TYPE_NAMES[kind])


def _float_text(number: float) -> str:
    return repr(number).replace("inf", "INF").replace("nan", "NaN")


def _matched(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if match := pattern.fullmatch(text):
        return match
    raise ValueError(text)


def _integer(text: str) -> int:
    if INT64_MIN <= (number := int(_matched(_INTEGER, text)[0])) <= INT64_MAX:
        return number
    raise ValueError(text)


def _float(text: str) -> float:
    return float(_matched(_FLOAT, text)[0])


def _decimal(text: str) -> float:
    if len(text.lower().partition("e")[2]) < 5 and math.isfinite(number := _float(text)):
        return number
    raise ValueError(text)


def _signed_year(text: str) -> str:
    """ISO 8601 gives a sign to a year of five digits, and XSD gives none."""
    return "+" + text if text.find("-") > 4 else text


def _time(text: str) -> Time | LocalTime:
    return (Time if _matched(_TIME, text)[1] else LocalTime).parse(text)


def _date_time(text: str) -> DateTime | LocalDateTime:
    kind = DateTime if _matched(_DATE_TIME, text)[1] else LocalDateTime
    return kind.parse(_signed_year(text))


def _duration(text: str) -> Duration:
    length = Duration.parse(_matched(_DURATION, text)[0].removeprefix("-"))
    return -length if text.startswith("-") else length


_TEMPORAL: dict[Any, str] = {
    Date: "date",
    LocalTime: "time",
    Time: "time",
    LocalDateTime: "dateTime",
    DateTime: "dateTime",
    Duration: "duration",
}
_READERS: dict[str, Callable[[str], Any]] = {
    **{XSD + name: _integer for name in _INTEGERS},
    **{XSD + name: _duration for name in _DURATIONS},
    XSD + "double": _float,
    XSD + "float": _float,
    XSD + "decimal": _decimal,
    XSD + "boolean": {"true": True, "1": True, "false": False, "0": False}.__getitem__,
    XSD + "base64Binary": lambda text: base64.b64decode("".join(text.split()), validate=True),
    XSD + "hexBinary": bytes.fromhex,
    XSD + "date": lambda text: Date.parse(_signed_year(_matched(_DATE, text)[1])),
    XSD + "time": _time,
    XSD + "dateTime": _date_time,
    XSD + "dateTimeStamp": _date_time,
    GDB + "vector": lambda text: Vector(map(_float, text.split())),
    GDB + "unknown": lambda _: UNKNOWN,
    **{GDB + TYPE_NAMES[kind]: kind.parse for kind in _TEMPORAL},
}
