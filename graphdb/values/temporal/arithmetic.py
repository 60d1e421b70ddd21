"""Moving an instant by a duration, and measuring the duration between two instants."""

from __future__ import annotations

from typing import TypeVar

from graphdb.values.temporal import gregorian
from graphdb.values.temporal.components import Instant, WithDate, WithZone
from graphdb.values.temporal.duration import Duration
from graphdb.values.temporal.gregorian import DAY, quotient
from graphdb.values.temporal.instants import Date, DateTime, LocalDateTime

T = TypeVar("T", bound=Instant)


def shift(value: T, duration: Duration) -> T:
    """Add the months, the days and then the seconds, or those of them that the value has room for.

    Months and days move along the calendar and keep the clock's reading. Seconds are elapsed time.
    """
    if isinstance(value, DateTime):
        moved = _move(_move(value, duration.months, 0), 0, duration.days)
        if duration.nanoseconds == 0:
            return moved
        return moved.from_epoch(moved.epoch_nanoseconds + duration.nanoseconds, moved.zone)
    if isinstance(value, Date):
        return _move(value, duration.months, duration.days + quotient(duration.nanoseconds, DAY))
    if isinstance(value, WithDate):
        value = _move(value, duration.months, duration.days)
    zone = value.zone if isinstance(value, WithZone) else 0
    return value.from_local(value.local_nanoseconds + duration.nanoseconds, zone)


def _move(value: T, months: int, days: int) -> T:
    if not (months or days):
        return value
    day, time = divmod(value.local_nanoseconds, DAY)
    local = ((gregorian.add_months(day, months) if months else day) + days) * DAY + time
    if isinstance(value, WithZone):
        return value.from_local(local, value.zone, value.offset_seconds)
    return value.from_local(local)


def between(start: Instant, end: Instant) -> Duration:
    """The whole months, then the whole days, then the time that is left."""
    first, last = _completed(start, end), _completed(end, start)
    if not _both_dated(start, end):
        return Duration(nanoseconds=last.epoch_nanoseconds - first.epoch_nanoseconds)
    months = _whole_months(first, last)
    first = _move(first, months, 0)
    days = _whole_days(first, last)
    first = _move(first, 0, days)
    return Duration(months, days, 0, last.epoch_nanoseconds - first.epoch_nanoseconds)


def months_between(start: Instant, end: Instant) -> Duration:
    if not _both_dated(start, end):
        return Duration()
    return Duration(months=_whole_months(_completed(start, end), _completed(end, start)))


def days_between(start: Instant, end: Instant) -> Duration:
    if not _both_dated(start, end):
        return Duration()
    return Duration(days=_whole_days(_completed(start, end), _completed(end, start)))


def seconds_between(start: Instant, end: Instant) -> Duration:
    first, last = _completed(start, end), _completed(end, start)
    return Duration(nanoseconds=last.epoch_nanoseconds - first.epoch_nanoseconds)


def _both_dated(start: Instant, end: Instant) -> bool:
    return isinstance(start, WithDate) and isinstance(end, WithDate)


def _completed(value: Instant, other: Instant) -> DateTime:
    """The value, with the other's date and zone if it lacks them. A date is at midnight."""
    if isinstance(value, DateTime):
        return value
    local = value.local_nanoseconds
    if not isinstance(value, WithDate):
        local += other.local_nanoseconds // DAY * DAY
    zones = [each.zone for each in (value, other) if isinstance(each, WithZone)]
    return DateTime.from_local(local, zones[0] if zones else 0)


def _whole_days(start: DateTime, end: DateTime) -> int:
    reading = LocalDateTime.from_epoch(end.epoch_nanoseconds, start.zone)
    return quotient(reading.local_nanoseconds - start.local_nanoseconds, DAY)


def _whole_months(start: DateTime, end: DateTime) -> int:
    reached = start.local_nanoseconds // DAY + _whole_days(start, end)
    year, month, day = gregorian.to_calendar_date(reached)
    # With 32 days to every month, one counts only once its day of the month is reached.
    return quotient(((year - start.year) * 12 + month - start.month) * 32 + day - start.day, 32)
