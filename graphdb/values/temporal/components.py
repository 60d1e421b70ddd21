"""The parts of an instant, each with its accessors: a date, a time of day and a zone."""

from __future__ import annotations

import abc
import datetime
import re
from typing import ClassVar, Self

from graphdb.errors import ValidationError
from graphdb.values.temporal import gregorian, iso8601, zones
from graphdb.values.temporal.base import Temporal
from graphdb.values.temporal.gregorian import DAY, HOUR, MINUTE, SECOND
from graphdb.values.temporal.zones import Zone


class Instant(Temporal):
    """A date, a time or both, with or without a zone. A part that a class lacks is zero."""

    __slots__ = ("_day", "_name", "_offset", "_time")

    _day: int
    _time: int
    _offset: int
    _name: str | None
    _pattern: ClassVar[iso8601.Pattern]
    _example: ClassVar[str]
    _names_zone: ClassVar[bool] = False

    @classmethod
    def from_local(cls, local: int, zone: Zone = 0, preferred: int | None = None) -> Self:
        """The value at a clock reading in nanoseconds from 1970, less the parts this class lacks.

        `preferred` is the offset to keep if the zone's clocks show that reading twice.
        """
        value = object.__new__(cls)
        value._set_local(local, zone, preferred)
        return value

    @classmethod
    def from_epoch(cls, epoch: int, zone: Zone = 0) -> Self:
        """The value that a zone's clocks show at a number of nanoseconds since the epoch."""
        offset = zones.offset_at(zone, epoch)
        return cls.from_local(epoch + offset * SECOND, zone if cls._names_zone else offset, offset)

    @classmethod
    def parse(cls, text: str) -> Self:
        match = cls._pattern.fullmatch(text) if isinstance(text, str) else None
        if match is None:
            raise iso8601.unreadable(text, cls.__name__, f"expected a form like {cls._example}")
        try:
            return cls._read(match)
        except ValidationError as error:
            raise iso8601.unreadable(text, cls.__name__, error) from None

    @classmethod
    def _read(cls, match: re.Match[str]) -> Self:
        groups = match.re.groupindex
        local = iso8601.read_day(match) * DAY if "year" in groups else 0
        local += iso8601.read_time(match) if "hour" in groups else 0
        offset = match["offset"] if "offset" in groups else None
        return cls.from_local(local, zones.parse_zone(offset) if offset else 0)

    @abc.abstractmethod
    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None: ...

    def _set(self, key: tuple[int, ...], day: int, time: int, offset: int = 0) -> None:
        if not gregorian.MIN_DAY <= day <= gregorian.MAX_DAY:
            raise ValidationError(f"the year must be within {gregorian.MAX_YEAR:,} of zero")
        self._key, self._day, self._time, self._offset, self._name = key, day, time, offset, None

    @property
    def local_nanoseconds(self) -> int:
        """The clock reading, counted from 1970-01-01T00:00 on the same clock."""
        return self._day * DAY + self._time

    def _whole_microseconds(self) -> bool:
        return self._time % 1000 == 0


class WithDate(Instant):
    __slots__ = ()

    _components: ClassVar[dict[str, str]] = {
        "year": "year",
        "quarter": "quarter",
        "month": "month",
        "week": "week",
        "weekYear": "week_year",
        "day": "day",
        "ordinalDay": "ordinal_day",
        "dayOfYear": "ordinal_day",
        "dayOfQuarter": "day_of_quarter",
        "quarterDay": "day_of_quarter",
        "dayOfWeek": "day_of_week",
        "weekDay": "day_of_week",
    }

    @property
    def year(self) -> int:
        return gregorian.to_calendar_date(self._day)[0]

    @property
    def quarter(self) -> int:
        return (self.month + 2) // 3

    @property
    def month(self) -> int:
        return gregorian.to_calendar_date(self._day)[1]

    @property
    def day(self) -> int:
        return gregorian.to_calendar_date(self._day)[2]

    @property
    def week_year(self) -> int:
        return gregorian.to_week_date(self._day)[0]

    @property
    def week(self) -> int:
        return gregorian.to_week_date(self._day)[1]

    @property
    def day_of_week(self) -> int:
        """1 for Monday to 7 for Sunday."""
        return gregorian.to_week_date(self._day)[2]

    @property
    def day_of_quarter(self) -> int:
        return self._day - gregorian.first_day(self.year, self.quarter * 3 - 2) + 1

    @property
    def ordinal_day(self) -> int:
        return self._day - gregorian.first_day(self.year) + 1

    def _python_date(self) -> datetime.date:
        try:
            return datetime.date.fromordinal(self._day + gregorian.EPOCH_ORDINAL)
        except (ValueError, OverflowError):
            raise ValidationError(f"{self} is outside Python's years 1 to 9999") from None


class WithTime(Instant):
    __slots__ = ()

    _components: ClassVar[dict[str, str]] = {
        name: name
        for name in ("hour", "minute", "second", "millisecond", "microsecond", "nanosecond")
    }

    @property
    def hour(self) -> int:
        return self._time // HOUR

    @property
    def minute(self) -> int:
        return self._time // MINUTE % 60

    @property
    def second(self) -> int:
        return self._time // SECOND % 60

    @property
    def millisecond(self) -> int:
        return self._time % SECOND // 1_000_000

    @property
    def microsecond(self) -> int:
        return self._time % SECOND // 1000

    @property
    def nanosecond(self) -> int:
        return self._time % SECOND

    def _python_time(self, zone: datetime.tzinfo | None = None) -> datetime.time:
        hour, minute, second, nanosecond = gregorian.to_clock(self._time)
        return datetime.time(hour, minute, second, nanosecond // 1000, zone)


class WithZone(Instant):
    __slots__ = ()

    _components: ClassVar[dict[str, str]] = {
        "timezone": "timezone",
        "offset": "offset",
        "offsetMinutes": "offset_minutes",
        "offsetSeconds": "offset_seconds",
    }

    @property
    def zone(self) -> Zone:
        """The zone's name, or else the offset in seconds."""
        return self._name or self._offset

    @property
    def timezone(self) -> str:
        """The zone's name, or else the offset as text."""
        return self._name or self.offset

    @property
    def offset(self) -> str:
        return zones.format_offset(self._offset)

    @property
    def offset_minutes(self) -> int:
        return gregorian.quotient(self._offset, 60)

    @property
    def offset_seconds(self) -> int:
        return self._offset

    @property
    def epoch_nanoseconds(self) -> int:
        return self.local_nanoseconds - self._offset * SECOND

    def _python_offset(self) -> datetime.timezone:
        return datetime.timezone(datetime.timedelta(seconds=self._offset))
