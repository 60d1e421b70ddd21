"""Reading a cell as a given type, however people write that. Parsers are as in `cells`."""

from __future__ import annotations

import binascii
import datetime
import json
import re
from functools import partial
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats import cells
from graphdb.formats.cells import Parser
from graphdb.formats.tables.shapes import GAPS, MONTH_NAMES, shape_of
from graphdb.values.spelling import as_json
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time
from graphdb.values.types import brief, storable

_BOOLEANS = {"yes": True, "no": False, "y": True, "n": False, "t": True, "f": False}
_BOOLEANS |= {"1": True, "0": False}
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_GROUPED = re.compile(rf"([+-]?[0-9]{{1,3}}(?:([., {GAPS}])[0-9]{{3}})+)([.,][0-9]*)?")
_ACCOUNTANTS_MINUS = re.compile(r"\(([0-9][^()]*)\)|([0-9][^-]*)-")
# The minus sign, and the full-width forms of East Asian keyboards.
_AS_ASCII = {0x2212: ord("-")} | {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_MONTHS = {name[:3]: number for number, name in enumerate(MONTH_NAMES.split(), 1)}
_ISO = re.compile(r"[+-]?[0-9]{4,9}-(?:[0-9]{2}-|W)|[0-9]{8}(?:T|$)")
_SPELLED_DATE = re.compile(
    r"(\w{1,9})[./ -]+(\w{1,9})[./, -]+([0-9]{1,4})"
    r"(?:,? ([0-9]{1,2})(:[0-9:.,]+?) ?([AaPp][Mm])?)?",
    re.ASCII,
)
_SPACED_ZONE = re.compile(r" (?:UTC$|(?=[Z+-]))")
_DAY_NUMBER = re.compile(r"[1-9][0-9]{4}(?:\.[0-9]+)?")
_DAY_ZERO = datetime.datetime(1899, 12, 30)  # A spreadsheet's.
_LAST_CENTURY = 69  # The first year of two digits that is in it, as in POSIX.


def parser_for(kind: str, mark: str | None = ".", order: str | None = None) -> Parser:
    """Without a decimal mark or a date order, the parser refuses what depends on it."""
    match kind:
        case "integer":
            return lambda text: _integer(_plain_number(text, mark))
        case "float":
            return lambda text: cells.floating(_plain_number(text, mark))
        case "date" | "localdatetime" | "datetime" | "instant":
            return partial(_instant, kind, order)
    return _PARSERS[kind]


def as_text(value: Any) -> str:
    """A value as a CSV file would have it."""
    if isinstance(value, str):
        return str.__str__(value)
    if type(value) is float and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    data = as_json(value)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _plain_number(text: str, mark: str | None) -> str:
    text = text.strip()
    if not text.isascii():
        text = text.translate(_AS_ASCII)
    if text.endswith((")", "-")) and (negative := _ACCOUNTANTS_MINUS.fullmatch(text)):
        text = f"-{negative[1] or negative[2]}"
    if mark is None:
        if shape_of(text) in ("1.234", "1,234"):
            raise ValidationError(
                f"{brief(text)} may have a decimal mark or a mark between thousands; "
                "say which with --decimal '.' or --decimal ','"
            )
        mark = "," if shape_of(text) in ("1,5", "1.234.567") else "."
    grouped = _GROUPED.fullmatch(text)
    if grouped and mark not in grouped[1]:
        text = re.sub("[^0-9+-]", "", grouped[1]) + (grouped[3] or "")
    if mark == ",":
        if "." in text:
            raise ValidationError(f"expected a number with a decimal comma, got {brief(text)}")
        text = text.replace(",", ".")
    return _NOT_FINITE.get(text, text)


def _integer(text: str) -> int:
    whole, _, fraction = text.partition(".")
    return cells.integer(text if fraction.strip("0") or not whole else whole)


def _boolean(text: str) -> bool:
    value = _BOOLEANS.get(text.strip().lower())
    return cells.boolean(text) if value is None else value


def _instant(kind: str, order: str | None, text: str) -> Date | LocalDateTime | DateTime:
    """An `instant` is of whichever type its text spells."""
    text = text.strip()
    iso = text if _ISO.match(text) else _iso_date(text, order)
    if len(iso) <= 10 and kind in ("date", "instant"):
        return Date.parse(iso)
    iso = _SPACED_ZONE.sub(lambda match: "Z" if "UTC" in match[0] else "", iso)
    if kind == "datetime" or (kind == "instant" and shape_of(iso) == "datetime"):
        return DateTime.parse(iso)
    value = LocalDateTime.parse(iso)
    if kind != "date":
        return value
    if value != LocalDateTime.parse(str(day := Date.from_local(value.local_nanoseconds))):
        raise ValidationError(f"expected a date, but {brief(text)} has a time of day")
    return day


def _iso_date(text: str, order: str | None) -> str:
    if _DAY_NUMBER.fullmatch(text):
        seconds = round(float(text) * 86_400)
        return (
            (_DAY_ZERO + datetime.timedelta(seconds=seconds)).isoformat().removesuffix("T00:00:00")
        )
    match = _SPELLED_DATE.fullmatch(text)
    parts = _year_month_day(text, match.group(1, 2, 3), order) if match else ()
    if not (match and all(map(str.isdigit, parts))):
        raise ValidationError(f"expected a date such as 2024-01-31, got {brief(text)}")
    year, month, day = map(int, parts)
    if len(parts[0]) <= 2:
        year += 1900 if year >= _LAST_CENTURY else 2000
    try:
        iso = str(Date(year, month, day))
    except ValidationError as error:
        read = f" in the order {order}" if order else ""
        raise ValidationError(f"{brief(text)} is not a date{read}: {error}") from None
    if match[4] is None:
        return iso
    hour = int(match[4])
    if match[6] and hour <= 12:
        hour = hour % 12 + 12 * (match[6].lower() == "pm")
    return f"{iso}T{hour:02}{match[5]}"


def _year_month_day(text: str, parts: tuple[str, ...], order: str | None) -> tuple[str, ...]:
    first, second, third = parts
    if month := _MONTHS.get(first[:3].lower()):
        return third, str(month), second
    if month := _MONTHS.get(second[:3].lower()):
        return (first, str(month), third) if len(first) == 4 else (third, str(month), first)
    if len(first) == 4 or (order == "ymd" and len(third) <= 2) or not "".join(parts).isdigit():
        return parts
    if order not in ("dmy", "mdy"):
        is_open = int(first) != int(second) and max(int(first), int(second)) <= 12
        if is_open or len(third) <= 2:
            raise ValidationError(
                f"{brief(text)} is an ambiguous date; "
                "say which it is with --date-order dmy or --date-order mdy"
            )
        order = "dmy" if int(first) > 12 else "mdy"
    return (third, second, first) if order == "dmy" else (third, first, second)


def _clock(text: str) -> LocalTime | Time:
    text = text.strip()
    return Time.parse(text) if shape_of(text) == "time" else LocalTime.parse(text)


def _list(text: str) -> Any:
    """A JSON array, or strings with semicolons between them."""
    if not text.lstrip().startswith("["):
        return [item.strip() for item in text.split(";")]
    try:
        return storable(json.loads(text))
    except (ValueError, RecursionError):
        raise ValidationError(f'expected a list such as ["a", "b"], got {brief(text)}') from None


def _bytes(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.strip(), strict_mode=True)
    except ValueError:
        raise ValidationError(f"expected bytes in Base64, got {brief(text)}") from None


_PARSERS: dict[str, Parser] = {
    "string": cells.string,
    "boolean": _boolean,
    "bytes": _bytes,
    "list": _list,
    "vector": lambda text: cells.vector(None)(text.strip("[] ").replace(",", ";")),
    "clock": _clock,
    "localtime": cells.stripped(LocalTime.parse),
    "time": cells.stripped(Time.parse),
    "duration": cells.stripped(Duration.parse),
}
