"""Time zones. A zone is a fixed offset in seconds east of UTC, or a name in the tz database."""

from __future__ import annotations

import datetime
import functools
import re

from graphdb.errors import ValidationError
from graphdb.values.temporal.gregorian import (
    DAYS_PER_CYCLE,
    SECOND,
    SECONDS_PER_DAY,
    checked,
    first_day,
)

Zone = int | str

MAX_OFFSET = 18 * 3600

_OFFSET = re.compile(r"([+-])(\d\d)(?::?([0-5]\d)(?::?([0-5]\d))?)?", re.ASCII)
_NAME = re.compile(r"[A-Za-z][\w+-]{0,31}(/[\w+-]{1,32}){0,3}", re.ASCII)
_EPOCH = datetime.datetime(1970, 1, 1)
_ONE_SECOND = datetime.timedelta(seconds=1)
_CYCLE = DAYS_PER_CYCLE * SECONDS_PER_DAY
_EARLIEST = first_day(400) * SECONDS_PER_DAY
_LATEST = first_day(9000) * SECONDS_PER_DAY


def parse_zone(zone: object) -> Zone:
    """Check a zone given as `Z`, an offset such as `+01:00`, a name, or a number of seconds."""
    if not isinstance(zone, str):
        return checked("the offset in seconds", zone, -MAX_OFFSET, MAX_OFFSET)
    if zone in ("Z", "z"):
        return 0
    if match := _OFFSET.fullmatch(zone):
        sign, hours, minutes, seconds = match.groups("0")
        offset = int(hours) * 3600 + int(minutes) * 60 + int(seconds)
        if offset > MAX_OFFSET:
            raise ValidationError(f"the offset {zone} is more than 18 hours from UTC")
        return -offset if sign == "-" else offset
    name = zone.replace(" ", "_")
    rules(name)
    return name


def format_offset(offset: int) -> str:
    if offset == 0:
        return "Z"
    minutes, seconds = divmod(abs(offset), 60)
    text = f"{'-' if offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"
    return f"{text}:{seconds:02}" if seconds else text


def python_zone(name: str) -> datetime.tzinfo | None:
    """The `ZoneInfo` of a name, if this machine knows it."""
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name) if _NAME.fullmatch(name) else None
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return None


def _packaged_zone(name: str) -> datetime.tzinfo | None:
    import importlib.resources
    import zoneinfo

    if not _NAME.fullmatch(name):
        return None
    try:
        with importlib.resources.files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
            return zoneinfo.ZoneInfo.from_file(file, name)
    except (ImportError, ValueError, OSError):
        return None


@functools.cache
def rules(name: str) -> datetime.tzinfo:
    """The tz database's entry for a name.

    The `tzdata` package is preferred to the system's copy. It is IANA's standard build,
    whereas systems differ from each other on dates before 1970.
    """
    zone = _packaged_zone(name) or python_zone(name)
    if zone is None:
        raise ValidationError(
            f"unknown time zone {name!r}: use a name like 'Europe/Paris' or an offset like '+01:00'"
        )
    return zone


def _stand_in(nanoseconds: int) -> datetime.datetime:
    """A `datetime` under the same rules as this time, which may be out of Python's range."""
    seconds = nanoseconds // SECOND
    if seconds < _EARLIEST:
        seconds = _EARLIEST + (seconds - _EARLIEST) % _CYCLE
    elif seconds > _LATEST:
        seconds = _LATEST + (seconds - _LATEST) % _CYCLE
    return _EPOCH + datetime.timedelta(seconds=seconds)


def _offset_of(moment: datetime.datetime) -> int:
    return (moment.utcoffset() or datetime.timedelta()) // _ONE_SECOND


def offset_at(zone: Zone, epoch: int) -> int:
    """The offset in force at a number of nanoseconds since the epoch."""
    if isinstance(zone, int):
        return zone
    return _offset_of(_stand_in(epoch).replace(tzinfo=datetime.UTC).astimezone(rules(zone)))


def to_epoch(zone: Zone, local: int, preferred: int | None = None) -> int:
    """The nanoseconds since the epoch at which the zone's clocks show `local`.

    A time that the clocks skip moves later by the length of the gap. One that they show twice is
    the earlier, unless the later has the preferred offset.
    """
    if isinstance(zone, int):
        return local - zone * SECOND
    if preferred is not None and offset_at(zone, local - preferred * SECOND) == preferred:
        return local - preferred * SECOND
    return local - _offset_of(_stand_in(local).replace(tzinfo=rules(zone))) * SECOND
