"""The functions on numbers. Outside its domain a function gives NaN or infinity, as in IEEE 754."""

from __future__ import annotations

import decimal
import math
import random
from collections.abc import Callable
from typing import Any

from graphdb.query.runtime.arithmetic import NUMBERS, divide, negate
from graphdb.query.runtime.failures import argument_error, wrong_argument
from graphdb.query.runtime.signatures import Type, function

_ROUNDING_MODES = {
    "UP": decimal.ROUND_UP,
    "DOWN": decimal.ROUND_DOWN,
    "CEILING": decimal.ROUND_CEILING,
    "FLOOR": decimal.ROUND_FLOOR,
    "HALF_UP": decimal.ROUND_HALF_UP,
    "HALF_DOWN": decimal.ROUND_HALF_DOWN,
    "HALF_EVEN": decimal.ROUND_HALF_EVEN,
}
# Our own, because the thread's context belongs to the host program.
_DECIMALS = decimal.Context(prec=40, Emin=-999, Emax=999, traps=[])
_NOT_GIVEN: Any = object()


def _register(name: str, compute: Callable[[Any], Any], returns: Type = Type.FLOAT) -> None:
    @function(name, Type.NUMBER, returns=returns)
    def call(number: object) -> Any:
        if type(number) is float or type(number) is int:
            try:
                return compute(number)
            except ValueError:
                return math.nan
            except OverflowError:
                return math.inf
        if number is None:
            return None
        raise wrong_argument(name, "a number", number)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda number: float(rounding(number)) if math.isfinite(number) else number


def _sinh(number: float) -> float:
    try:
        return math.sinh(number)
    except OverflowError:
        return math.copysign(math.inf, number)


_register("abs", lambda number: negate(number) if number < 0 else abs(number), Type.NUMBER)
_register("sign", lambda number: (number > 0) - (number < 0), Type.INTEGER)
_register("isNaN", math.isnan, Type.BOOLEAN)
_register("ceil", _whole(math.ceil))
_register("ceiling", _whole(math.ceil))
_register("floor", _whole(math.floor))
_register("sqrt", math.sqrt)
_register("exp", math.exp)
_register("log", lambda number: math.log(number) if number else -math.inf)
_register("ln", lambda number: math.log(number) if number else -math.inf)
_register("log10", lambda number: math.log10(number) if number else -math.inf)
_register("sin", math.sin)
_register("cos", math.cos)
_register("tan", math.tan)
_register("cot", lambda angle: divide(1.0, math.tan(angle)))
_register("asin", math.asin)
_register("acos", math.acos)
_register("atan", math.atan)
_register("sinh", _sinh)
_register("cosh", math.cosh)
_register("tanh", math.tanh)
_register("coth", lambda number: 1 / math.tanh(number) if number else math.nan)
_register("haversin", lambda angle: (1 - math.cos(angle)) / 2)
_register("degrees", math.degrees)
_register("radians", math.radians)


@function("atan2", Type.NUMBER, Type.NUMBER, returns=Type.FLOAT)
def atan2(y: Any, x: Any) -> float | None:
    if type(y) in NUMBERS and type(x) in NUMBERS:
        return math.atan2(y, x)
    if y is None or x is None:
        return None
    raise wrong_argument("atan2", "numbers", x if type(y) in NUMBERS else y)


@function("pi", returns=Type.FLOAT)
def pi() -> float:
    return math.pi


@function("e", returns=Type.FLOAT)
def e() -> float:
    return math.e


@function("rand", returns=Type.FLOAT, deterministic=False)
def rand() -> float:
    return random.random()


@function("round", Type.NUMBER, Type.NUMBER, Type.STRING, returns=Type.FLOAT, optional=2)
def round_number(number: Any, precision: Any = 0, mode: Any = _NOT_GIVEN) -> float | None:
    """Without a mode, a tie goes up at precision 0 and away from zero otherwise, as in Neo4j."""
    if number is None or precision is None or mode is None:
        return None
    for argument in (number, precision):
        if type(argument) not in NUMBERS:
            raise wrong_argument("round", "a number", argument)
    if not precision >= 0:
        raise argument_error("the precision of round() can't be negative", "NumberOutOfRange")
    if mode is not _NOT_GIVEN and (type(mode) is not str or mode not in _ROUNDING_MODES):
        raise argument_error(f"the mode of round() must be one of {', '.join(_ROUNDING_MODES)}")
    if type(number) is int or not math.isfinite(number):
        return float(number)
    if mode is _NOT_GIVEN and precision < 1:
        below = math.floor(number)
        return float(below + (number - below >= 0.5))
    # The printed digits are rounded, so 2.675 is a tie although the float is just under it.
    digits = decimal.Decimal(repr(number))
    if precision >= -int(digits.as_tuple().exponent):
        return float(number)
    unit = decimal.Decimal((0, (1,), -int(precision)))
    rounding = _ROUNDING_MODES.get(mode, decimal.ROUND_HALF_UP)
    return float(digits.quantize(unit, rounding, _DECIMALS)) + 0.0  # The sum turns -0.0 into 0.0.
