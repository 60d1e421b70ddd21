"""Dates and times as text, in the basic and extended forms of ISO 8601 that Cypher takes."""

from __future__ import annotations

import re

from graphdb.errors import ValidationError
from graphdb.values.temporal import gregorian

DATE = r"""
    (?P<year> \d{4} | [+-]\d{1,9} (?!\d) )
    (?: -(?P<month>\d\d?) (?: -(?P<day>\d\d?) )?
      | (?P<basic_month>\d\d) (?P<basic_day>\d\d)?
      | -?W(?P<week>\d\d?) (?: -?(?P<weekday>\d) )?
      | -?Q(?P<quarter>\d) (?: -?(?P<quarter_day>\d\d?) )?
      | -?(?P<ordinal>\d{3})
    )?
"""
TIME = r"""
    (?P<hour> \d\d | \d(?=:) )
    (?: :?(?P<minute>\d\d) (?: :?(?P<second>\d\d) (?: [.,](?P<fraction>\d{1,9}) )? )? )?
"""
OFFSET = r"(?P<offset> [Zz] | [+-][\d:]{2,8} )?"
ZONE = r"(?: \[ (?P<zone>[^\]]+) \] )?"


class Pattern:
    """A regular expression, compiled at its first use: together they would slow every start."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._compiled: re.Pattern[str] | None = None

    def fullmatch(self, text: str) -> re.Match[str] | None:
        if self._compiled is None:
            self._compiled = re.compile(self._text, re.VERBOSE | re.ASCII)
        return self._compiled.fullmatch(text)


def read_day(match: re.Match[str]) -> int:
    """The day that `DATE` matched."""
    year = int(match["year"])
    if match["week"]:
        return gregorian.from_week_date(year, int(match["week"]), int(match["weekday"] or 1))
    if match["quarter"]:
        day = int(match["quarter_day"] or 1)
        return gregorian.from_quarter_date(year, int(match["quarter"]), day)
    if match["ordinal"]:
        return gregorian.from_ordinal_date(year, int(match["ordinal"]))
    month = int(match["month"] or match["basic_month"] or 1)
    return gregorian.from_calendar_date(year, month, int(match["day"] or match["basic_day"] or 1))


def read_time(match: re.Match[str]) -> int:
    """The time that `TIME` matched, or midnight if it was left out."""
    hour, minute, second, fraction = match.group("hour", "minute", "second", "fraction")
    nanosecond = int(fraction.ljust(9, "0")) if fraction else 0
    return gregorian.from_clock(int(hour or 0), int(minute or 0), int(second or 0), nanosecond)


def unreadable(text: object, kind: str, cause: object) -> ValidationError:
    return ValidationError(f"can't read {text!r:.100} as a {kind}: {cause}")


def format_day(day: int) -> str:
    year, month, day = gregorian.to_calendar_date(day)
    sign = "-" if year < 0 else "+" if year > 9999 else ""
    return f"{sign}{abs(year):04}-{month:02}-{day:02}"


def format_time(time: int) -> str:
    hour, minute, second, nanosecond = gregorian.to_clock(time)
    text = f"{hour:02}:{minute:02}"
    if nanosecond:
        return f"{text}:{second:02}.{nanosecond:09}".removesuffix("000").removesuffix("000")
    return f"{text}:{second:02}" if second else text
