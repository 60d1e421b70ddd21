"""Durations. `to_fields` gives (months, days, seconds, nanoseconds from 0 to 999,999,999)."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Self

from graphdb.errors import ValidationError, did_you_mean
from graphdb.values.temporal import iso8601
from graphdb.values.temporal.base import Fields, Temporal
from graphdb.values.temporal.gregorian import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    SECONDS_PER_DAY,
    quotient,
    remainder,
    shown,
)

Exact = int | Fraction

# The mean Gregorian month, used to order durations and to spread a fraction of a month.
_SECONDS_PER_MONTH = 2_629_746
_DAYS_PER_MONTH = Fraction(_SECONDS_PER_MONTH, SECONDS_PER_DAY)

# Each unit, as a multiple of months (0), days (1) or nanoseconds (2).
_UNITS = {
    "years": (0, 12),
    "quarters": (0, 3),
    "months": (0, 1),
    "weeks": (1, 7),
    "days": (1, 1),
    "hours": (2, HOUR),
    "minutes": (2, MINUTE),
    "seconds": (2, SECOND),
    "milliseconds": (2, 1_000_000),
    "microseconds": (2, 1000),
    "nanoseconds": (2, 1),
}

_AMOUNT = r"[+-]?\d{1,20}(?:[.,]\d{1,20})?"
_WITH_UNITS = iso8601.Pattern(rf"""(?i)
    (?P<sign>[+-])? P (?!$)
    (?:(?P<years>{_AMOUNT})Y)? (?:(?P<months>{_AMOUNT})M)?
    (?:(?P<weeks>{_AMOUNT})W)? (?:(?P<days>{_AMOUNT})D)?
    (?: T (?!$)
        (?:(?P<hours>{_AMOUNT})H)? (?:(?P<minutes>{_AMOUNT})M)? (?:(?P<seconds>{_AMOUNT})S)?
    )?
""")
_LIKE_A_DATE = iso8601.Pattern(r"""(?i)
    (?P<sign>[+-])? P (?!$)
    (?: (?P<years>\d{4}) -?(?P<months>0\d|1[0-2]) -?(?P<days>[0-2]\d|3[01]) )?
    (?: T (?P<hours>[01]\d|2[0-4]) :?(?P<minutes>[0-5]\d)
        (?: :?(?P<seconds>[0-5]\d (?:[.,]\d{1,9})?) )?
    )?
""")


def _exact(name: str, number: object) -> Exact:
    if type(number) is int or type(number) is Fraction:
        return number
    if type(number) is float and math.isfinite(number):
        # By way of its digits, so that 0.3 seconds is not 299,999,999 nanoseconds.
        return Fraction(repr(number))
    raise ValidationError(f"{name} must be a finite number, not {shown(number)}")


class Duration(Temporal):
    """An amount of time, such as `P1Y2M3DT4H`.

    Months, days and seconds are kept apart, because their lengths vary against each other.
    Durations are ordered by their mean length.
    """

    __slots__ = ("_days", "_months", "_time")

    _components: ClassVar[dict[str, str]] = {
        **{unit: unit for unit in _UNITS},
        "quartersOfYear": "quarters_of_year",
        "monthsOfYear": "months_of_year",
        "monthsOfQuarter": "months_of_quarter",
        "daysOfWeek": "days_of_week",
        "minutesOfHour": "minutes_of_hour",
        "secondsOfMinute": "seconds_of_minute",
        "millisecondsOfSecond": "milliseconds_of_second",
        "microsecondsOfSecond": "microseconds_of_second",
        "nanosecondsOfSecond": "nanoseconds_of_second",
    }

    def __init__(
        self, months: int = 0, days: int = 0, seconds: int = 0, nanoseconds: int = 0
    ) -> None:
        if not (type(months) is type(days) is type(seconds) is type(nanoseconds) is int):
            raise ValidationError("a Duration is made of integers; `from_units` takes fractions")
        self._months, self._days, self._time = months, days, seconds * SECOND + nanoseconds
        seconds, nanoseconds = divmod(self._time, SECOND)
        length = months * _SECONDS_PER_MONTH + days * SECONDS_PER_DAY + seconds
        if max(abs(length), abs(months), abs(days), abs(seconds)) >= 2**63:
            raise ValidationError("the duration is too long: its seconds must fit in 64 bits")
        self._key = (length, nanoseconds, months, days)

    @classmethod
    def from_units(cls, amounts: Mapping[str, object]) -> Self:
        """Add up amounts such as `{"days": 1, "hours": 1.5}`."""
        totals: list[Exact] = [0, 0, 0]
        for name, amount in amounts.items():
            if name.lower() not in _UNITS:
                raise ValidationError(
                    f"a duration has no unit {name!r}{did_you_mean(name, _UNITS)}"
                )
            group, size = _UNITS[name.lower()]
            totals[group] += _exact(name, amount) * size
        return cls._spread(*totals)

    @classmethod
    def _spread(cls, months: Exact, days: Exact, nanoseconds: Exact) -> Self:
        """Hand each unit's fraction down to the next smaller one."""
        if months != int(months):
            days += (months - int(months)) * _DAYS_PER_MONTH
        nanoseconds += (days - int(days)) * DAY
        return cls(int(months), int(days), 0, int(nanoseconds))

    @classmethod
    def parse(cls, text: str) -> Self:
        match = None
        if isinstance(text, str):
            match = _WITH_UNITS.fullmatch(text) or _LIKE_A_DATE.fullmatch(text)
        if match is None:
            raise iso8601.unreadable(text, "Duration", "expected a form like P1Y2M3DT4H5M6.7S")
        groups = match.groupdict()
        sign = -1 if groups.pop("sign") == "-" else 1
        given = {unit: digits.replace(",", ".") for unit, digits in groups.items() if digits}
        return cls.from_units({unit: sign * Fraction(digits) for unit, digits in given.items()})

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        return cls(*fields)

    def to_fields(self) -> Fields:
        return self._months, self._days, *divmod(self._time, SECOND)

    @classmethod
    def from_python(cls, value: datetime.timedelta) -> Self:
        # Python writes minus an hour as minus a day plus 23 hours. Here both parts share a sign.
        total = value.days * DAY + value.seconds * SECOND + value.microseconds * 1000
        return cls(0, quotient(total, DAY), 0, remainder(total, DAY))

    def to_python(self) -> datetime.timedelta:
        if self._months:
            raise ValidationError(f"{self} has months, which a timedelta can't hold")
        try:
            return datetime.timedelta(days=self._days, microseconds=quotient(self._time, 1000))
        except OverflowError:
            raise ValidationError(f"{self} is too long for a timedelta") from None

    def _whole_microseconds(self) -> bool:
        return self._time % 1000 == 0

    def __neg__(self) -> Duration:
        return Duration(-self._months, -self._days, 0, -self._time)

    def __add__(self, other: Duration) -> Duration:
        if type(other) is not Duration:
            return NotImplemented
        months, days = self._months + other._months, self._days + other._days
        return Duration(months, days, 0, self._time + other._time)

    def __sub__(self, other: Duration) -> Duration:
        return self + -other if type(other) is Duration else NotImplemented

    def __mul__(self, factor: float) -> Duration:
        return self._scaled(_exact("a duration's factor", factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Duration:
        if divisor == 0:
            raise ValidationError("a duration can't be divided by zero")
        return self._scaled(Fraction(1, _exact("a duration's divisor", divisor)))

    def _scaled(self, factor: Exact) -> Duration:
        return self._spread(self._months * factor, self._days * factor, self._time * factor)

    def __str__(self) -> str:
        date = ((self.years, "Y"), (self.months_of_year, "M"), (self._days, "D"))
        text = "P" + "".join(f"{amount}{unit}" for amount, unit in date if amount)
        if self._time == 0:
            return "PT0S" if text == "P" else text
        sign = "-" if self._time < 0 else ""
        hours, rest = divmod(abs(self._time), HOUR)
        minutes, rest = divmod(rest, MINUTE)
        seconds = f"{rest // SECOND}.{rest % SECOND:09}".rstrip("0").rstrip(".")
        time = ((str(hours), "H"), (str(minutes), "M"), (seconds, "S"))
        return f"{text}T" + "".join(sign + amount + unit for amount, unit in time if amount != "0")

    # As in Cypher, each of these measures its own group: `hours` leaves out days and months.

    @property
    def years(self) -> int:
        return quotient(self._months, 12)

    @property
    def quarters(self) -> int:
        return quotient(self._months, 3)

    @property
    def months(self) -> int:
        return self._months

    @property
    def weeks(self) -> int:
        return quotient(self._days, 7)

    @property
    def days(self) -> int:
        return self._days

    @property
    def hours(self) -> int:
        return quotient(self.seconds, 3600)

    @property
    def minutes(self) -> int:
        return quotient(self.seconds, 60)

    @property
    def seconds(self) -> int:
        return self._time // SECOND

    @property
    def milliseconds(self) -> int:
        return self._time // 1_000_000

    @property
    def microseconds(self) -> int:
        return self._time // 1000

    @property
    def nanoseconds(self) -> int:
        return self._time

    @property
    def quarters_of_year(self) -> int:
        return remainder(self.quarters, 4)

    @property
    def months_of_year(self) -> int:
        return remainder(self._months, 12)

    @property
    def months_of_quarter(self) -> int:
        return remainder(self._months, 3)

    @property
    def days_of_week(self) -> int:
        return remainder(self._days, 7)

    @property
    def minutes_of_hour(self) -> int:
        return remainder(self.minutes, 60)

    @property
    def seconds_of_minute(self) -> int:
        return remainder(self.seconds, 60)

    @property
    def milliseconds_of_second(self) -> int:
        return self.milliseconds % 1000

    @property
    def microseconds_of_second(self) -> int:
        return self.microseconds % 1_000_000

    @property
    def nanoseconds_of_second(self) -> int:
        return self._time % SECOND
