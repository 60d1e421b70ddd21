"""The arithmetic operators, on numbers, strings, lists and temporal values.

The 64-bit bounds are written out in the fast paths, where Python folds them to constants.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from graphdb.errors import QueryError, ValidationError
from graphdb.query.runtime.failures import (
    SMALL,
    arithmetic_error,
    check_list_length,
    check_string_length,
    overflow,
    type_error,
    type_name,
)
from graphdb.query.runtime.text import as_text
from graphdb.values.special import Vector
from graphdb.values.temporal import Duration
from graphdb.values.temporal.arithmetic import shift
from graphdb.values.temporal.components import Instant

NUMBERS = frozenset({int, float})
LISTS = frozenset({list, Vector})


def _mismatch(left: object, symbol: str, right: object) -> QueryError:
    return type_error(f"can't compute {type_name(left)} {symbol} {type_name(right)}")


def _by_zero() -> QueryError:
    return arithmetic_error("division by zero", "DivisionByZero")


def _temporal(operation: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    try:
        return operation(left, right)
    except ValidationError as error:
        raise arithmetic_error(error) from None


def add(left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        total = left + right
        if -(2**63) <= total < 2**63:
            return total
        raise overflow(f"{left} + {right}")
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return left + right
    if type(left) is str and type(right) is str and len(left) + len(right) <= SMALL:
        return left + right
    if left is None or right is None:
        return None
    if type(left) in LISTS or type(right) in LISTS:
        first = left if type(left) in LISTS else (left,)
        second = right if type(right) in LISTS else (right,)
        check_list_length(len(first) + len(second))
        return [*first, *second]
    if type(left) is str or type(right) is str:
        start, end = as_text(left), as_text(right)
        if start is not None and end is not None:
            check_string_length(len(start) + len(end))
            return start + end
    elif type(right) is Duration:
        if type(left) is Duration:
            return _temporal(operator.add, left, right)
        if isinstance(left, Instant):
            return _temporal(shift, left, right)
    elif type(left) is Duration and isinstance(right, Instant):
        return _temporal(shift, right, left)
    raise _mismatch(left, "+", right)


def subtract(left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        difference = left - right
        if -(2**63) <= difference < 2**63:
            return difference
        raise overflow(f"{left} - {right}")
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return left - right
    if left is None or right is None:
        return None
    if type(right) is Duration and (type(left) is Duration or isinstance(left, Instant)):
        return add(left, negate(right))
    raise _mismatch(left, "-", right)


def multiply(left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        product = left * right
        if -(2**63) <= product < 2**63:
            return product
        raise overflow(f"{left} * {right}")
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return left * right
    if left is None or right is None:
        return None
    if {type(left), type(right)} - NUMBERS == {Duration} and type(left) is not type(right):
        return _temporal(operator.mul, left, right)
    raise _mismatch(left, "*", right)


def divide(left: Any, right: Any) -> Any:
    """Integers divide towards zero. Floats follow IEEE 754, so they may be divided by zero."""
    if type(left) is int and type(right) is int:
        if right > 0 and left >= 0:
            return left // right
        if right == 0:
            raise _by_zero()
        if right == -1 and left == -(2**63):
            raise overflow(f"{left} / {right}")
        return left // right if (left < 0) == (right < 0) else -(-left // right)
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return left / right if right else left * math.copysign(math.inf, right)
    if left is None or right is None:
        return None
    if type(left) is Duration and type(right) in NUMBERS:
        if right == 0:
            raise _by_zero()
        return _temporal(operator.truediv, left, right)
    raise _mismatch(left, "/", right)


def modulo(left: Any, right: Any) -> Any:
    """The remainder has the sign of the left side, unlike Python's."""
    if type(left) is int and type(right) is int:
        if right > 0 and left >= 0:
            return left % right
        if right == 0:
            raise _by_zero()
        return left % -right if left >= 0 else -(-left % abs(right))
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return math.nan if right == 0 or math.isinf(left) else math.fmod(left, right)
    if left is None or right is None:
        return None
    raise _mismatch(left, "%", right)


def power(left: Any, right: Any) -> float | None:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        try:
            return math.pow(left, right)
        except (OverflowError, ValueError):
            if left < 0 and right % 1:
                return math.nan
            # Too large, or zero to a negative power.
            return math.copysign(math.inf, left) if right % 2 == 1 else math.inf
    if left is None or right is None:
        return None
    raise _mismatch(left, "^", right)


def negate(value: Any) -> Any:
    if type(value) is int and value == -(2**63):
        raise overflow(f"-({value})")
    if type(value) in NUMBERS:
        return -value
    if type(value) is Duration:
        return _temporal(operator.mul, value, -1)
    if value is None:
        return None
    raise type_error(f"can't compute -{type_name(value)}")


def plus(value: Any) -> Any:
    if type(value) in NUMBERS or value is None or type(value) is Duration:
        return value
    raise type_error(f"can't compute +{type_name(value)}")
