"""Making an instant from a map of fields, from another instant, or by truncation."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any, TypeVar

from graphdb.errors import ValidationError, did_you_mean
from graphdb.values.temporal import gregorian, zones
from graphdb.values.temporal.components import Instant, WithDate, WithTime, WithZone
from graphdb.values.temporal.gregorian import DAY, HOUR, MAX_YEAR, MINUTE, SECOND, checked
from graphdb.values.temporal.instants import DateTime, LocalDateTime, Time
from graphdb.values.temporal.zones import Zone

T = TypeVar("T", bound=Instant)

# The four ways to name a day within a year. A map uses one.
_CALENDARS = (("month", "day"), ("week", "dayOfWeek"), ("quarter", "dayOfQuarter"), ("ordinalDay",))
_DATE_FIELDS = ("year", *(name for calendar in _CALENDARS for name in calendar))
_FRACTIONS = {"millisecond": 1_000_000, "microsecond": 1000, "nanosecond": 1}
_TIME_FIELDS = ("hour", "minute", "second", *_FRACTIONS)
_EPOCH_FIELDS = {"epochSeconds": SECOND, "epochMillis": 1_000_000}
_SOURCES = ("date", "time", "datetime")
_FIELD_NAMES = {
    name.lower(): name
    for name in (*_DATE_FIELDS, *_TIME_FIELDS, *_EPOCH_FIELDS, *_SOURCES, "timezone")
} | {"weekday": "dayOfWeek", "quarterday": "dayOfQuarter", "dayofyear": "ordinalDay"}

_YEARS_IN = {"millennium": 1000, "century": 100, "decade": 10, "year": 1}
_NANOSECONDS_IN = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
_NANOSECONDS_IN |= {"millisecond": 1_000_000, "microsecond": 1000}
_UNITS = (*_YEARS_IN, "weekYear", "quarter", "month", "week", *_NANOSECONDS_IN)


def convert(kind: type[T], value: Instant) -> T:
    """Keep the parts that `kind` has. A date starts at midnight, and the default zone is UTC."""
    if type(value) is kind:
        return value
    source = _dated(value) if issubclass(kind, WithDate) else _timed(value)
    offset = value.offset_seconds if isinstance(value, WithZone) else 0
    return kind.from_local(source.local_nanoseconds, offset)


def from_map(kind: type[T], given: Mapping[str, Any], now: int) -> T:
    """Build a value from fields such as `year`, and from the parts of other values.

    `now` is in nanoseconds since the epoch. A map with only a `timezone` asks for the time there.
    """
    fields = _canonical(kind, given)
    if fields.keys() == {"timezone"}:
        return kind.from_epoch(now, _zone(fields["timezone"]))
    target = _target_zone(kind, fields, now)
    if counted := fields.keys() & _EPOCH_FIELDS:
        name = min(counted)
        _refuse_together(name, fields, *_EPOCH_FIELDS, *_SOURCES)
        epoch = checked(name, fields[name], -(2**63), 2**63 - 1) * _EPOCH_FIELDS[name]
        fields["datetime"] = DateTime.from_epoch(epoch, target or 0)
    if "datetime" in fields:
        _refuse_together("datetime", fields, *_SOURCES)
        fields["date"] = fields["time"] = fields["datetime"]

    local, clock = 0, None
    if issubclass(kind, WithDate):
        local = _day(fields, _dated(fields["date"]) if "date" in fields else None) * DAY
    if issubclass(kind, WithTime):
        clock = _timed(fields["time"]) if "time" in fields else None
        if clock is None and "hour" not in fields and not issubclass(kind, WithDate):
            raise ValidationError("a time needs an hour")
        local += _time(fields, clock)
    if not (issubclass(kind, WithZone) and isinstance(clock, WithZone)):
        return kind.from_local(local, target or 0)

    # The fields are read in the zone that came with the time. A new zone keeps the instant.
    zone = clock.zone if kind is DateTime else clock.offset_seconds
    epoch = zones.to_epoch(zone, local, clock.offset_seconds)
    return kind.from_epoch(epoch, zone if target is None else target)


def truncate(kind: type[T], unit: str, value: Instant, given: Mapping[str, Any], now: int) -> T:
    """Go back to the start of a unit, then set the given fields.

    Here a `timezone` replaces the value's zone and leaves the clock's reading alone.
    """
    name = next((each for each in _UNITS if each.lower() == unit.lower()), None)
    if name is None:
        raise ValidationError(f"can't truncate to {unit!r}{did_you_mean(unit, _UNITS)}")
    size = _NANOSECONDS_IN.get(name)
    if not issubclass(kind, WithDate if size is None else WithTime) and size != DAY:
        raise ValidationError(f"a {kind.__name__} can't be truncated to the {name}")
    if issubclass(kind, WithDate):
        _dated(value)
    if not issubclass(kind, WithDate) or (size is not None and size < DAY):
        _timed(value)
    fields = _canonical(kind, given)
    if sources := fields.keys() & {*_SOURCES, *_EPOCH_FIELDS}:
        raise ValidationError(f"{min(sources)} can't be set in a truncation")

    if size is None:
        start = LocalDateTime.from_local(_start_of(name, _dated(value)) * DAY)
    else:
        start = LocalDateTime.from_local(value.local_nanoseconds // size * size)
    if name in _FRACTIONS and fields.keys() & _FRACTIONS:
        fields.setdefault(name, start.component(name))  # The smaller fields add to this one.
    local = _day(fields, start) * DAY + _time(fields, start)
    zone = _target_zone(kind, fields, now)
    if not isinstance(value, WithZone):
        return kind.from_local(local, zone or 0)
    if zone is None:
        zone = value.zone if kind is DateTime else value.offset_seconds
    return kind.from_local(local, zone, value.offset_seconds)


def _start_of(unit: str, date: WithDate) -> int:
    if unit in _YEARS_IN:
        return gregorian.first_day(date.year - date.year % _YEARS_IN[unit])
    if unit == "weekYear":
        return gregorian.from_week_date(date.week_year, 1, 1)
    if unit == "week":
        return date.local_nanoseconds // DAY - date.day_of_week + 1
    return gregorian.first_day(date.year, date.month if unit == "month" else date.quarter * 3 - 2)


def _canonical(kind: type[Instant], given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under their usual names. Each must be one that `kind` has."""
    allowed = {"timezone"}
    if issubclass(kind, WithDate):
        allowed.update(_DATE_FIELDS, ("date", "datetime"))
    if issubclass(kind, WithTime):
        allowed.update(_TIME_FIELDS, ("time", "datetime"))
    if kind is DateTime:
        allowed.update(_EPOCH_FIELDS)
    fields = {}
    for key, value in given.items():
        name = _FIELD_NAMES.get(key.lower())
        if name is None or name not in allowed:
            hint = did_you_mean(key, allowed)
            raise ValidationError(f"a {kind.__name__} has no field {key!r}{hint}")
        if name in fields:
            raise ValidationError(f"{name} is given twice")
        if value is None:
            raise ValidationError(f"{name} can't be null")
        fields[name] = value
    return fields


def _refuse_together(name: str, fields: Mapping[str, Any], *others: str) -> None:
    for other in others:
        if other != name and other in fields:
            raise ValidationError(f"{name} and {other} can't be given together")


def _dated(value: object) -> WithDate:
    if not isinstance(value, WithDate):
        raise ValidationError(f"{value!s:.60} has no date")
    return value


def _timed(value: object) -> WithTime:
    if not isinstance(value, WithTime):
        raise ValidationError(f"{value!s:.60} has no time of day")
    return value


def _zone(value: object) -> Zone:
    if not isinstance(value, str):
        raise ValidationError(f"timezone must be a string, not {gregorian.shown(value)}")
    return zones.parse_zone(value)


def _target_zone(kind: type[Instant], fields: Mapping[str, Any], now: int) -> Zone | None:
    if "timezone" not in fields:
        return None
    if not issubclass(kind, WithZone):
        raise ValidationError(f"a {kind.__name__} has no time zone")
    zone = _zone(fields["timezone"])
    # A time has no date to look a name up by, so it takes the offset in force now.
    return zones.offset_at(zone, now) if kind is Time else zone


def _refuse_gaps(fields: Mapping[str, Any], *names: str) -> None:
    """A field may be left out only with all the smaller ones."""
    for larger, smaller in itertools.pairwise(names):
        if smaller in fields and larger not in fields:
            raise ValidationError(f"{smaller} can't be given without {larger}")


def _day(fields: Mapping[str, Any], base: WithDate | None) -> int:
    """The day that the fields name. Those left out come from `base`, or else are 1."""
    used = [calendar for calendar in _CALENDARS if not fields.keys().isdisjoint(calendar)]
    if len(used) > 1:
        first, second = (next(name for name in each if name in fields) for each in used[:2])
        raise ValidationError(f"{first} and {second} can't be given together")
    calendar = used[0] if used else _CALENDARS[0]
    if base is None:
        if "year" not in fields:
            raise ValidationError("a date needs a year")
        _refuse_gaps(fields, *calendar)

    def field(name: str, component: str | None = None) -> Any:
        if name in fields:
            return fields[name]
        return 1 if base is None else base.component(component or name)

    if "week" in calendar:
        return gregorian.from_week_date(
            field("year", "weekYear"), field("week"), field("dayOfWeek")
        )
    year = checked("year", field("year"), -MAX_YEAR, MAX_YEAR)
    if "ordinalDay" in calendar:
        return gregorian.from_ordinal_date(year, fields["ordinalDay"])
    if "dayOfQuarter" in fields:
        return gregorian.from_quarter_date(year, field("quarter"), fields["dayOfQuarter"])
    month = checked("month", field("month"), 1, 12)
    if "quarter" in fields:
        month = (checked("quarter", fields["quarter"], 1, 4) - 1) * 3 + (month - 1) % 3 + 1
    day = field("day")
    if "day" not in fields:
        day = min(day, gregorian.month_length(year, month))
    return gregorian.from_calendar_date(year, month, day)


def _time(fields: Mapping[str, Any], base: WithTime | None) -> int:
    """The time that the fields name. Those left out come from `base`, or else are 0."""
    fractions = [name for name in _FRACTIONS if name in fields]
    if base is None:
        _refuse_gaps(fields, "hour", "minute", "second", *fractions[:1])
    time = 0 if base is None else base.local_nanoseconds % DAY
    hour, minute, second, nanosecond = gregorian.to_clock(time)
    if fractions:
        # Each counts within the next larger one that is given.
        nanosecond, room = 0, SECOND
        for name in fractions:
            size = _FRACTIONS[name]
            nanosecond += checked(name, fields[name], 0, room // size - 1) * size
            room = size
    hour, minute = fields.get("hour", hour), fields.get("minute", minute)
    return gregorian.from_clock(hour, minute, fields.get("second", second), nanosecond)
