"""The proleptic Gregorian calendar and the 24-hour clock, as arithmetic on integers.

A day is counted from 1970-01-01, and a time in nanoseconds from midnight. The calendar repeats
every 400 years, weekdays included, so `datetime.date` serves for years beyond its own range.
"""

from __future__ import annotations

import datetime
import reprlib
from typing import Any

from graphdb.errors import ValidationError

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
SECONDS_PER_DAY = 86_400
DAYS_PER_CYCLE = 146_097
EPOCH_ORDINAL = datetime.date(1970, 1, 1).toordinal()
MAX_YEAR = 999_999_999

_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def shown(value: object) -> str:
    """A wrong value in a message. `repr` would write out all of a list, however large."""
    return reprlib.repr(value)[:60]


def checked(name: str, value: Any, low: int, high: int) -> int:
    """The value of a field, which must be an integer from `low` to `high`."""
    if type(value) is not int:
        raise ValidationError(f"{name} must be an integer, not {shown(value)}")
    if not low <= value <= high:
        raise ValidationError(f"{name} must be from {low} to {high}, not {value}")
    return value


def quotient(dividend: int, divisor: int) -> int:
    """Division by a positive number, rounded towards zero."""
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


def remainder(dividend: int, divisor: int) -> int:
    """What `quotient` leaves over. It has the dividend's sign."""
    return dividend - quotient(dividend, divisor) * divisor


def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def month_length(year: int, month: int) -> int:
    return 29 if month == 2 and is_leap(year) else _MONTH_LENGTHS[month - 1]


def first_day(year: int, month: int = 1) -> int:
    """The day on which a month begins."""
    cycles, year = divmod(year - 1, 400)
    return datetime.date(year + 1, month, 1).toordinal() + cycles * DAYS_PER_CYCLE - EPOCH_ORDINAL


MIN_DAY = first_day(-MAX_YEAR)
MAX_DAY = first_day(MAX_YEAR + 1) - 1


def _in_first_cycle(day: int) -> tuple[int, datetime.date]:
    """The like date in the years 1 to 400, after the number of years to add to it."""
    cycles, rest = divmod(day + EPOCH_ORDINAL - 1, DAYS_PER_CYCLE)
    return cycles * 400, datetime.date.fromordinal(rest + 1)


def to_calendar_date(day: int) -> tuple[int, int, int]:
    """The year, month and day of the month."""
    years, date = _in_first_cycle(day)
    return years + date.year, date.month, date.day


def to_week_date(day: int) -> tuple[int, int, int]:
    """ISO 8601's week-year, week and day of the week (1 for Monday)."""
    years, date = _in_first_cycle(day)
    year, week, weekday = date.isocalendar()
    return years + year, week, weekday


def from_calendar_date(year: int, month: int, day: int) -> int:
    start = first_day(checked("year", year, -MAX_YEAR, MAX_YEAR), checked("month", month, 1, 12))
    return start + checked("day", day, 1, month_length(year, month)) - 1


def from_week_date(year: int, week: int, weekday: int) -> int:
    start = _first_monday(checked("year", year, -MAX_YEAR, MAX_YEAR))
    checked("week", week, 1, (_first_monday(year + 1) - start) // 7)
    return start + (week - 1) * 7 + checked("dayOfWeek", weekday, 1, 7) - 1


def _first_monday(year: int) -> int:
    # Week 1 is the one with 4 January in it, and day 0 was a Thursday.
    fourth = first_day(year) + 3
    return fourth - (fourth + 3) % 7


def from_quarter_date(year: int, quarter: int, day: int) -> int:
    month = checked("quarter", quarter, 1, 4) * 3 - 2
    start = from_calendar_date(year, month, 1)
    return start + checked("dayOfQuarter", day, 1, add_months(start, 3) - start) - 1


def from_ordinal_date(year: int, day: int) -> int:
    return from_calendar_date(year, 1, 1) + checked("ordinalDay", day, 1, 365 + is_leap(year)) - 1


def add_months(day: int, months: int) -> int:
    """The same day of a later month, or that month's last day if it is too short."""
    year, month, day = to_calendar_date(day)
    year, month = divmod(year * 12 + month - 1 + months, 12)
    return first_day(year, month + 1) + min(day, month_length(year, month + 1)) - 1


def from_clock(hour: int, minute: int, second: int, nanosecond: int) -> int:
    return (
        checked("hour", hour, 0, 23) * HOUR
        + checked("minute", minute, 0, 59) * MINUTE
        + checked("second", second, 0, 59) * SECOND
        + checked("nanosecond", nanosecond, 0, SECOND - 1)
    )


def to_clock(time: int) -> tuple[int, int, int, int]:
    """The hour, minute, second and nanosecond."""
    return time // HOUR, time // MINUTE % 60, time // SECOND % 60, time % SECOND
