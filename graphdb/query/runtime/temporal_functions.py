"""The functions that make dates, times and durations. The default time zone is UTC."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from graphdb.errors import ValidationError
from graphdb.query.runtime.failures import argument_error, wrong_argument
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.temporal import (
    Date,
    DateTime,
    Duration,
    LocalDateTime,
    LocalTime,
    Temporal,
    Time,
    arithmetic,
    construction,
)
from graphdb.values.temporal.components import Instant
from graphdb.values.temporal.gregorian import SECOND

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

P = ParamSpec("P")
T = TypeVar("T")

_NOT_GIVEN: Any = object()
_SOURCE = Type.STRING | Type.MAP | Type.TEMPORAL
_ZONE = Type.STRING | Type.MAP


def _attempt(call: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    try:
        return call(*arguments, **options)
    except ValidationError as error:
        raise argument_error(error) from None


# A query tends to read the same literal for every row.
@functools.lru_cache(maxsize=256)
def _parse(kind: type[Temporal], text: str) -> Temporal:
    return _attempt(kind.parse, text)


def _register_instant(name: str, kind: type[Instant]) -> None:
    @function(name, _SOURCE, returns=Type.TEMPORAL, optional=1, contextual=True)
    def create(context: Context, source: Any = _NOT_GIVEN) -> Temporal | None:
        if type(source) is str:
            return _parse(kind, source)
        if source is None:
            return None
        if source is _NOT_GIVEN:
            return kind.from_epoch(context.now)
        if type(source) is dict:
            return _attempt(construction.from_map, kind, source, context.now)
        if isinstance(source, Instant):
            return _attempt(construction.convert, kind, source)
        raise wrong_argument(name, "a string, a map, a date or a time", source)

    def read_clock(clock: str, now: int, zone: Any) -> Instant | None:
        if type(zone) is dict and [key.lower() for key in zone] == ["timezone"]:
            (zone,) = zone.values()
        if type(zone) is str:
            return _attempt(construction.from_map, kind, {"timezone": zone}, now)
        if zone is None:
            return None
        raise wrong_argument(f"{name}.{clock}", "a time zone", zone)

    def register_fixed_clock(clock: str) -> None:
        @function(f"{name}.{clock}", _ZONE, returns=Type.TEMPORAL, optional=1, contextual=True)
        def fixed(context: Context, zone: Any = "Z") -> Instant | None:
            return read_clock(clock, context.now, zone)

    register_fixed_clock("statement")
    register_fixed_clock("transaction")

    @function(f"{name}.realtime", _ZONE, returns=Type.TEMPORAL, optional=1, deterministic=False)
    def realtime(zone: Any = "Z") -> Instant | None:
        return read_clock("realtime", time.time_ns(), zone)

    @function(
        f"{name}.truncate",
        *(Type.STRING, Type.TEMPORAL, Type.MAP),
        returns=Type.TEMPORAL,
        optional=2,
        contextual=True,
    )
    def truncate(
        context: Context, unit: Any, value: Any = _NOT_GIVEN, fields: Any = _NOT_GIVEN
    ) -> Instant | None:
        value = DateTime.from_epoch(context.now) if value is _NOT_GIVEN else value
        fields = {} if fields is _NOT_GIVEN else fields
        if unit is None or value is None or fields is None:
            return None
        if type(unit) is not str:
            raise wrong_argument(f"{name}.truncate", "the name of a unit", unit)
        if not isinstance(value, Instant):
            raise wrong_argument(f"{name}.truncate", "a date or a time", value)
        if type(fields) is not dict:
            raise wrong_argument(f"{name}.truncate", "a map of fields", fields)
        return _attempt(construction.truncate, kind, unit, value, fields, context.now)


def _register_difference(name: str, measure: Callable[[Instant, Instant], Duration]) -> None:
    @function(name, Type.TEMPORAL, Type.TEMPORAL, returns=Type.TEMPORAL)
    def difference(start: Any, end: Any) -> Duration | None:
        if start is None or end is None:
            return None
        for value in (start, end):
            if not isinstance(value, Instant):
                raise wrong_argument(name, "dates or times", value)
        return _attempt(measure, start, end)


_register_instant("date", Date)
_register_instant("localtime", LocalTime)
_register_instant("time", Time)
_register_instant("localdatetime", LocalDateTime)
_register_instant("datetime", DateTime)
_register_difference("duration.between", arithmetic.between)
_register_difference("duration.inMonths", arithmetic.months_between)
_register_difference("duration.inDays", arithmetic.days_between)
_register_difference("duration.inSeconds", arithmetic.seconds_between)


@function("duration", _SOURCE, returns=Type.TEMPORAL)
def duration(source: Any) -> Temporal | None:
    if type(source) is str:
        return _parse(Duration, source)
    if type(source) is dict:
        return _attempt(Duration.from_units, source)
    if type(source) is Duration or source is None:
        return source
    raise wrong_argument("duration", "a string or a map", source)


def _from_epoch(name: str, *amounts: tuple[Any, int]) -> DateTime | None:
    for amount, _ in amounts:
        if amount is None:
            return None
        if type(amount) is not int:
            raise wrong_argument(name, "integers", amount)
    return _attempt(DateTime.from_epoch, sum(amount * unit for amount, unit in amounts))


@function("datetime.fromEpoch", Type.INTEGER, Type.INTEGER, returns=Type.TEMPORAL)
def from_epoch(seconds: Any, nanoseconds: Any) -> DateTime | None:
    return _from_epoch("datetime.fromEpoch", (seconds, SECOND), (nanoseconds, 1))


@function("datetime.fromEpochMillis", Type.INTEGER, returns=Type.TEMPORAL)
def from_epoch_millis(milliseconds: Any) -> DateTime | None:
    return _from_epoch("datetime.fromEpochMillis", (milliseconds, 1_000_000))


@function("timestamp", returns=Type.INTEGER, contextual=True)
def timestamp(context: Context) -> int:
    """Milliseconds since the epoch."""
    return context.now // 1_000_000
