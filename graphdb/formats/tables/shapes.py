"""The forms in which people write numbers, booleans and dates. No text has two of them.

They are strict, because what has none stays text, and nothing is lost by that. So `007`, `+49`
and a run of over 15 digits are not numbers here, though a column of a declared type takes them.
"""

from __future__ import annotations

import re
from functools import cache

_MINUS = "[-\u2212]?"
_WHOLE = "(?:0|[1-9][0-9]{0,14})"
_LEADING = "[1-9][0-9]{0,2}"
GAPS = "\u00a0\u202f\u2009'\u2019"  # Between thousands. A plain space is too often a phone number.
_EXPONENT = "(?:[eE][+-]?[0-9]{1,3})?"

_MONTH, _DAY, _LATE_DAY = (
    "(?:0?[1-9]|1[0-2])",
    "(?:0?[1-9]|[12][0-9]|3[01])",
    "(?:1[3-9]|2[0-9]|3[01])",
)
_ISO_DATE = "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?"
_OFFSET = "(?:Z|[+-][01][0-9](?::?[0-5][0-9])?)"
_AT = r"(?:,? [0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?(?: ?[AaPp][Mm])?)?"
MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_NAMED = "(?i:" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in MONTH_NAMES.split()) + r"|sept)\.?"
_YEAR = "[12][0-9]{3}"


def _decimal(mark: str, thousands: str) -> str:
    mark, thousands = re.escape(mark), re.escape(thousands)
    grouped = f"{_LEADING}(?:[{thousands} {GAPS}][0-9]{{3}}){{1,4}}"
    taken = rf"(?!{_LEADING}{mark}[0-9]{{3}}$|{_WHOLE}\.0$)"
    return f"{_MINUS}{taken}(?:{_WHOLE}|{grouped})?{mark}[0-9]+{_EXPONENT}"


def _ordered(first: str, second: str) -> str:
    return "(?:" + "|".join(f"{first}{s}{second}{s}" for s in ("/", r"\.", "-")) + f"){_YEAR}{_AT}"


SHAPES = {
    "integer": f"{_MINUS}{_WHOLE}",
    "integer.0": rf"{_MINUS}{_WHOLE}\.0",
    "1 234": f"{_MINUS}{_LEADING}(?:[{GAPS}][0-9]{{3}}){{1,4}}",
    "1.234": rf"{_MINUS}{_LEADING}\.[0-9]{{3}}",
    "1,234": f"{_MINUS}{_LEADING},[0-9]{{3}}",
    "1.234.567": rf"{_MINUS}{_LEADING}(?:\.[0-9]{{3}}){{2,4}}",
    "1,234,567": f"{_MINUS}{_LEADING}(?:,[0-9]{{3}}){{2,4}}",
    "1.5": _decimal(".", ","),
    "1,5": _decimal(",", "."),
    "1e-5": f"{_MINUS}[0-9][eE][+-][0-9]{{1,3}}",
    "1e5": f"{_MINUS}{_WHOLE}[eE][0-9]{{1,2}}",
    "NaN": "NaN|nan|-?(?:Infinity|inf)",
    "boolean": "true|false|True|False|TRUE|FALSE",
    "date": _ISO_DATE,
    "localdatetime": f"{_ISO_DATE}[T ]{_CLOCK}",
    "datetime": rf"{_ISO_DATE}[T ]{_CLOCK}(?: ?{_OFFSET}(?:\[[\w/+-]+\])?|\[[\w/+-]+\]| UTC)",
    "localtime": _CLOCK,
    "time": f"{_CLOCK}{_OFFSET}",
    "2024/01/31": f"{_YEAR}/{_MONTH}/{_DAY}{_AT}",
    "31 Jan 2024": f"(?:{_DAY}[ -]{_NAMED}[ -]|{_NAMED} {_DAY},? ){_YEAR}{_AT}",
    "31/01/2024": _ordered(_LATE_DAY, _MONTH),
    "01/31/2024": _ordered(_MONTH, _LATE_DAY),
    "01/02/2024": _ordered(_MONTH, _MONTH),
    "01/02/24": f"[0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2}}{_AT}",
}
_NAMES = list(SHAPES)
NUMBERS = frozenset(_NAMES[: _NAMES.index("boolean")])
TEMPORAL = frozenset(_NAMES[_NAMES.index("date") :])
TIMES = frozenset({"localtime", "time"})
DATES = TEMPORAL - TIMES
POINT = frozenset({"1.5", "integer.0", "1,234,567"})  # Those that show the decimal mark.
COMMA = frozenset({"1,5", "1.234.567"})


def shape_of(text: str) -> str | None:
    match = _any_shape().fullmatch(text)
    return _NAMES[match.lastindex - 1] if match and match.lastindex else None


@cache
def _any_shape() -> re.Pattern[str]:
    return re.compile("|".join(f"({pattern})" for pattern in SHAPES.values()))


@cache
def other_than(shapes: frozenset[str]) -> re.Pattern[str]:
    """Finds, after a line break, a line that has none of these shapes."""
    known = "|".join(SHAPES[name] for name in _NAMES if name in shapes)
    return re.compile(f"\n(?!(?:{known})$)(.+)", re.MULTILINE)
