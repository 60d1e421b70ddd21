"""The five kinds of instant.

Days count from 1970-01-01, times are nanoseconds from midnight, and offsets are seconds east of
UTC. `to_fields` gives:

    Date           (day,)
    LocalTime      (time,)
    Time           (time, offset)
    LocalDateTime  (day, time)
    DateTime       (day, time, offset, zone name or None), with the day and time as read locally
"""

from __future__ import annotations

import datetime
import re
import zlib
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from graphdb.errors import ValidationError
from graphdb.values.temporal import gregorian, iso8601, zones
from graphdb.values.temporal.base import Fields
from graphdb.values.temporal.components import WithDate, WithTime, WithZone
from graphdb.values.temporal.gregorian import DAY, SECOND, from_calendar_date, from_clock
from graphdb.values.temporal.iso8601 import DATE, OFFSET, TIME, ZONE, format_day, format_time
from graphdb.values.temporal.zones import Zone


def _day_of(value: datetime.date) -> int:
    return value.toordinal() - gregorian.EPOCH_ORDINAL


def _time_of(value: datetime.time | datetime.datetime) -> int:
    return (
        (value.hour * 60 + value.minute) * 60 + value.second
    ) * SECOND + value.microsecond * 1000


def _offset_of(value: datetime.time | datetime.datetime) -> int:
    seconds = (value.utcoffset() or datetime.timedelta()).total_seconds()
    if seconds % 1 or abs(seconds) > zones.MAX_OFFSET:
        raise ValidationError(f"the offset of {value} must be whole seconds, up to 18 hours")
    return int(seconds)


class Date(WithDate):
    """A day in the calendar, such as `2015-07-21`."""

    __slots__ = ()
    _pattern = iso8601.Pattern(DATE)
    _example = "2015-07-21"

    def __init__(self, year: int, month: int = 1, day: int = 1) -> None:
        self._set_local(from_calendar_date(year, month, day) * DAY)

    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None:
        day = local // DAY
        self._set((day,), day, 0)

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        return cls.from_local(fields[0] * DAY)

    def to_fields(self) -> Fields:
        return self._key

    @classmethod
    def from_python(cls, value: datetime.date) -> Self:
        return cls.from_local(_day_of(value) * DAY)

    def to_python(self) -> datetime.date:
        return self._python_date()

    def __str__(self) -> str:
        return format_day(self._day)


class LocalTime(WithTime):
    """A time of day without a zone, such as `21:40:32.142`."""

    __slots__ = ()
    _pattern = iso8601.Pattern(f"T?{TIME}")
    _example = "21:40:32.142"

    def __init__(self, hour: int, minute: int = 0, second: int = 0, nanosecond: int = 0) -> None:
        self._set_local(from_clock(hour, minute, second, nanosecond))

    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None:
        time = local % DAY
        self._set((time,), 0, time)

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        return cls.from_local(fields[0])

    def to_fields(self) -> Fields:
        return self._key

    @classmethod
    def from_python(cls, value: datetime.time) -> Self:
        return cls.from_local(_time_of(value))

    def to_python(self) -> datetime.time:
        return self._python_time()

    def __str__(self) -> str:
        return format_time(self._time)


class Time(WithTime, WithZone):
    """A time of day at an offset from UTC, such as `21:40:32.142+01:00`."""

    __slots__ = ()
    _pattern = iso8601.Pattern(f"T?{TIME}{OFFSET}")
    _example = "21:40:32.142+01:00"
    _components = WithTime._components | WithZone._components

    def __init__(
        self, hour: int, minute: int = 0, second: int = 0, nanosecond: int = 0, zone: Zone = 0
    ) -> None:
        """`zone` is an offset, in seconds or as text such as `+01:00`."""
        self._set_local(from_clock(hour, minute, second, nanosecond), zones.parse_zone(zone))

    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None:
        if isinstance(zone, str):
            raise ValidationError(f"a time without a date needs an offset, not {zone!r}")
        time = local % DAY
        self._set((time - zone * SECOND, zone), 0, time, zone)

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        return cls.from_local(fields[0], fields[1])

    def to_fields(self) -> Fields:
        return self._time, self._offset

    @classmethod
    def from_python(cls, value: datetime.time) -> Self:
        return cls.from_local(_time_of(value), _offset_of(value))

    def to_python(self) -> datetime.time:
        return self._python_time(self._python_offset())

    def __str__(self) -> str:
        return format_time(self._time) + self.offset


class LocalDateTime(WithDate, WithTime):
    """A date and time without a zone, such as `2015-07-21T21:40:32.142`."""

    __slots__ = ()
    _pattern = iso8601.Pattern(f"{DATE}(?:[T ]{TIME})?")
    _example = "2015-07-21T21:40:32.142"
    _components = WithDate._components | WithTime._components

    def __init__(
        self,
        year: int,
        month: int = 1,
        day: int = 1,
        hour: int = 0,
        minute: int = 0,
        second: int = 0,
        nanosecond: int = 0,
    ) -> None:
        midnight = from_calendar_date(year, month, day) * DAY
        self._set_local(midnight + from_clock(hour, minute, second, nanosecond))

    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None:
        key = divmod(local, DAY)
        self._set(key, *key)

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        return cls.from_local(fields[0] * DAY + fields[1])

    def to_fields(self) -> Fields:
        return self._key

    @classmethod
    def from_python(cls, value: datetime.datetime) -> Self:
        return cls.from_local(_day_of(value) * DAY + _time_of(value))

    def to_python(self) -> datetime.datetime:
        return datetime.datetime.combine(self._python_date(), self._python_time())

    def __str__(self) -> str:
        return f"{format_day(self._day)}T{format_time(self._time)}"


class DateTime(WithDate, WithTime, WithZone):
    """A date and time in a zone, such as `2015-07-21T21:40:32.142+02:00[Europe/Stockholm]`.

    Values are ordered by their instant, and then by offset from west to east.
    """

    __slots__ = ()
    _pattern = iso8601.Pattern(f"{DATE}(?:[T ]{TIME}{OFFSET})?{ZONE}")
    _example = "2015-07-21T21:40:32.142+01:00"
    _names_zone = True
    _components: ClassVar[dict[str, str]] = {
        **LocalDateTime._components,
        **WithZone._components,
        "epochSeconds": "epoch_seconds",
        "epochMillis": "epoch_millis",
    }

    def __init__(
        self,
        year: int,
        month: int = 1,
        day: int = 1,
        hour: int = 0,
        minute: int = 0,
        second: int = 0,
        nanosecond: int = 0,
        zone: Zone = 0,
    ) -> None:
        """`zone` is a name, or an offset in seconds or as text such as `+01:00`."""
        local = from_calendar_date(year, month, day) * DAY
        local += from_clock(hour, minute, second, nanosecond)
        self._set_local(local, zones.parse_zone(zone))

    def _set_local(self, local: int, zone: Zone = 0, preferred: int | None = None) -> None:
        if isinstance(zone, int):
            self._set_exact(local, zone, None)
        else:
            epoch = zones.to_epoch(zone, local, preferred)
            offset = zones.offset_at(zone, epoch)
            self._set_exact(epoch + offset * SECOND, offset, zone)

    def _set_exact(self, local: int, offset: int, name: str | None) -> None:
        seconds, nanosecond = divmod(local, SECOND)
        # Zones with the same offset make different values. A checksum fits that in the key.
        key = (seconds - offset, nanosecond, offset, zlib.crc32(name.encode()) if name else 0)
        self._set(key, local // DAY, local % DAY, offset)
        self._name = name

    @classmethod
    def _read(cls, match: re.Match[str]) -> Self:
        fixed = super()._read(match)
        if match["zone"] is None:
            return fixed
        offset = fixed._offset if match["offset"] else None
        value = cls.from_local(fixed.local_nanoseconds, zones.parse_zone(match["zone"]), offset)
        if offset is not None and value._offset != offset:
            raise ValidationError(f"{value.timezone} is at {value.offset} then, not {fixed.offset}")
        return value

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        day, time, offset, name = fields
        value = object.__new__(cls)
        value._set_exact(day * DAY + time, offset, name)
        return value

    def to_fields(self) -> Fields:
        return self._day, self._time, self._offset, self._name

    @classmethod
    def from_python(cls, value: datetime.datetime) -> Self:
        name = getattr(value.tzinfo, "key", None)  # Only a ZoneInfo has one.
        name = name if isinstance(name, str) else None
        return cls.from_fields((_day_of(value), _time_of(value), _offset_of(value), name))

    def to_python(self) -> datetime.datetime:
        time = self._python_time(self._python_offset())
        fixed = datetime.datetime.combine(self._python_date(), time)
        # The instant matters most: the name is dropped if this machine's rules disagree with it.
        zone = zones.python_zone(self._name) if self._name else None
        if zone is not None:
            for fold in (0, 1):
                named = fixed.replace(tzinfo=zone, fold=fold)
                if named.utcoffset() == fixed.utcoffset():
                    return named
        return fixed

    @property
    def epoch_seconds(self) -> int:
        return self._key[0]

    @property
    def epoch_millis(self) -> int:
        return self.epoch_nanoseconds // 1_000_000

    def __str__(self) -> str:
        text = f"{format_day(self._day)}T{format_time(self._time)}{self.offset}"
        return f"{text}[{self._name}]" if self._name else text
