"""The aggregating functions. Each is a class whose instances take one group's values in turn."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from graphdb.query.runtime.arithmetic import add, divide
from graphdb.query.runtime.failures import (
    argument_error,
    gathered,
    overflow,
    type_error,
    wrong_argument,
)
from graphdb.query.runtime.ordering import group_key, sort_key
from graphdb.query.runtime.signatures import Function, Type
from graphdb.values.temporal import Duration
from graphdb.values.types import INT64_MAX, INT64_MIN

C = TypeVar("C", bound=type)

# By lower-case name. `call()` makes an accumulator.
AGGREGATES: dict[str, Function] = {}

_SUMMABLE = Type.NUMBER | Type.TEMPORAL


class Accumulator(Protocol):
    @property
    def add(self) -> Callable[..., None]:
        """Take one row's arguments. A row whose first argument is null is skipped."""

    def result(self) -> Any: ...


def _aggregate(name: str, *parameters: Type, returns: Type) -> Callable[[C], C]:
    def register(accumulator: C) -> C:
        AGGREGATES[name.lower()] = Function(name, accumulator, parameters, returns)
        return accumulator

    return register


class Distinct:
    """Passes each value to an accumulator once."""

    __slots__ = ("_accumulator", "_seen")

    def __init__(self, accumulator: Accumulator) -> None:
        self._accumulator = accumulator
        self._seen: set[Hashable] = set()

    def add(self, value: Any, *rest: Any) -> None:
        key = group_key(value)
        if key not in self._seen:
            self._seen.add(key)
            self._accumulator.add(value, *rest)

    def result(self) -> Any:
        return self._accumulator.result()


@_aggregate("count", Type.ANY, returns=Type.INTEGER)
class Count:
    __slots__ = ("_count",)

    def __init__(self) -> None:
        self._count = 0

    def add(self, value: Any = True) -> None:
        """Without an argument this is `count(*)`."""
        if value is not None:
            self._count += 1

    def result(self) -> int:
        return self._count


@_aggregate("collect", Type.ANY, returns=Type.LIST)
class Collect:
    __slots__ = ("_values",)

    def __init__(self) -> None:
        self._values: list[Any] = []

    def add(self, value: Any) -> None:
        if value is not None:
            self._values.append(value)

    def result(self) -> list[Any]:
        return gathered(self._values)


@_aggregate("sum", _SUMMABLE, returns=_SUMMABLE)
class Sum:
    """Only the final total can overflow, so the order of the rows does not matter."""

    __slots__ = ("_duration", "_durations", "_number", "_numbers")
    _name = "sum"

    def __init__(self) -> None:
        self._number: float = 0
        self._duration: Duration | None = None
        self._numbers = self._durations = 0

    def add(self, value: Any) -> None:
        if type(value) is int or type(value) is float:
            self._number += value
            self._numbers += 1
        elif type(value) is Duration:
            self._duration = value if self._duration is None else add(self._duration, value)
            self._durations += 1
        elif value is not None:
            raise wrong_argument(self._name, "numbers or durations", value)

    def _total(self) -> Any:
        if self._numbers and self._durations:
            message = f"{self._name}() can't mix numbers and durations"
            raise type_error(message, "InvalidArgumentValue")
        return self._duration if self._durations else self._number

    def result(self) -> Any:
        return checked_sum(self._total())


class Subtotal(Sum):
    """Of some of the rows, so it may pass 64 bits."""

    __slots__ = ()

    def result(self) -> Any:
        return self._total() if self._numbers or self._durations else None


def checked_sum(total: Any) -> Any:
    if total is None:
        return 0
    if type(total) is int and not INT64_MIN <= total <= INT64_MAX:
        raise overflow(f"the sum {total}")
    return total


def mean(total: Any, count: int) -> Any:
    if type(total) is Duration:
        return divide(total, count)
    return total / count if count else None


@_aggregate("avg", _SUMMABLE, returns=Type.FLOAT | Type.TEMPORAL)
class Average(Sum):
    __slots__ = ()
    _name = "avg"

    def result(self) -> Any:
        return mean(self._total(), self._numbers + self._durations)


class _Extreme:
    """The first or last value in ORDER BY's order."""

    __slots__ = ("_best",)

    def __init__(self) -> None:
        self._best: Any = None

    def result(self) -> Any:
        return self._best


@_aggregate("min", Type.ANY, returns=Type.ANY)
class Minimum(_Extreme):
    __slots__ = ()

    def add(self, value: Any) -> None:
        best, kind = self._best, type(value)
        if kind is type(best) and (kind is int or kind is str or (kind is float and best == best)):
            if value < best:
                self._best = value
        elif sort_key(value) < sort_key(best):
            self._best = value


@_aggregate("max", Type.ANY, returns=Type.ANY)
class Maximum(_Extreme):
    __slots__ = ()

    def add(self, value: Any) -> None:
        best, kind = self._best, type(value)
        if kind is type(best) and (
            kind is int or kind is str or (kind is float and value == value)
        ):
            if value > best:
                self._best = value
        elif value is not None and (best is None or sort_key(value) > sort_key(best)):
            self._best = value


@_aggregate("stDev", Type.NUMBER, returns=Type.FLOAT)
class SampleDeviation:
    """Welford's method, which stays accurate when the mean is far larger than the spread."""

    __slots__ = ("_count", "_mean", "_squares")
    _name = "stDev"
    _correction = 1

    def __init__(self) -> None:
        self._count = 0
        self._mean = self._squares = 0.0

    def add(self, value: Any) -> None:
        if type(value) is int or type(value) is float:
            self._count += 1
            distance = value - self._mean
            self._mean += distance / self._count
            self._squares += distance * (value - self._mean)
        elif value is not None:
            raise wrong_argument(self._name, "numbers", value)

    def result(self) -> float:
        if self._count < 2:
            return 0.0
        # Only an overflow to infinity makes the sum negative.
        return math.sqrt(abs(self._squares) / (self._count - self._correction))


@_aggregate("stDevP", Type.NUMBER, returns=Type.FLOAT)
class PopulationDeviation(SampleDeviation):
    __slots__ = ()
    _name = "stDevP"
    _correction = 0


class _Percentile:
    __slots__ = ("_fraction", "_values")
    _name: str

    def __init__(self) -> None:
        self._values: list[float] = []
        self._fraction: float = 0

    def add(self, value: Any, fraction: Any) -> None:
        if value is None:
            return
        if type(value) is not int and type(value) is not float:
            raise wrong_argument(self._name, "numbers", value)
        if type(fraction) is not float and type(fraction) is not int:
            raise wrong_argument(self._name, "a number as the percentile", fraction)
        if not 0 <= fraction <= 1:
            message = f"{self._name}() takes a percentile from 0.0 to 1.0, not {fraction}"
            raise argument_error(message, "NumberOutOfRange")
        if not self._values:
            self._fraction = fraction
        self._values.append(value)

    def _sorted(self) -> list[float]:
        numbers = sorted([value for value in gathered(self._values) if value == value])
        return numbers + [math.nan] * (len(self._values) - len(numbers))


@_aggregate("percentileDisc", Type.NUMBER, Type.NUMBER, returns=Type.NUMBER)
class DiscretePercentile(_Percentile):
    """The nearest-rank percentile, which is one of the values."""

    __slots__ = ()
    _name = "percentileDisc"

    def result(self) -> float | None:
        values = self._sorted()
        return values[max(math.ceil(self._fraction * len(values)) - 1, 0)] if values else None


@_aggregate("percentileCont", Type.NUMBER, Type.NUMBER, returns=Type.FLOAT)
class ContinuousPercentile(_Percentile):
    """The percentile by linear interpolation between the two nearest values."""

    __slots__ = ()
    _name = "percentileCont"

    def result(self) -> float | None:
        values = self._sorted()
        if not values:
            return None
        position = self._fraction * (len(values) - 1)
        low, high = values[math.floor(position)], values[math.ceil(position)]
        weight = position % 1
        return float(low) if low == high else low * (1 - weight) + high * weight
