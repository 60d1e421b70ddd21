"""Cypher's temporal types: five kinds of instant, and durations."""

from __future__ import annotations

import datetime

from graphdb.values.temporal.base import Temporal
from graphdb.values.temporal.duration import Duration
from graphdb.values.temporal.instants import Date, DateTime, LocalDateTime, LocalTime, Time

__all__ = [
    "Date",
    "DateTime",
    "Duration",
    "LocalDateTime",
    "LocalTime",
    "Temporal",
    "Time",
    "from_python",
]


def from_python(value: object) -> Temporal | None:
    """Convert a `date`, `time`, `datetime` or `timedelta`. Anything else gives None.

    Raises `ValidationError` for a UTC offset beyond 18 hours or finer than a second.
    """
    if isinstance(value, datetime.datetime):
        return (LocalDateTime if value.utcoffset() is None else DateTime).from_python(value)
    if isinstance(value, datetime.date):
        return Date.from_python(value)
    if isinstance(value, datetime.time):
        return (LocalTime if value.utcoffset() is None else Time).from_python(value)
    if isinstance(value, datetime.timedelta):
        return Duration.from_python(value)
    return None
