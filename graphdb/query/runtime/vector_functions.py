"""The similarity of two vectors, or lists of numbers: from 0 to 1, on Neo4j's scales."""

from __future__ import annotations

import math
from collections.abc import Callable

from graphdb.query.runtime.arithmetic import NUMBERS
from graphdb.query.runtime.failures import argument_error, wrong_argument
from graphdb.query.runtime.list_functions import list_argument
from graphdb.query.runtime.signatures import Type, function


def _register(name: str, measure: Callable[[list[float], list[float]], float]) -> None:
    @function(name, Type.LIST, Type.LIST, returns=Type.FLOAT)
    def similarity(left: object, right: object) -> float | None:
        one, other = _coordinates(name, left), _coordinates(name, right)
        if one is None or other is None:
            return None
        if len(one) != len(other):
            message = f"{name}() takes vectors of one length, not {len(one)} and {len(other)}"
            raise argument_error(message)
        return measure(one, other)


def _coordinates(name: str, value: object) -> list[float] | None:
    items = list_argument(name, value)
    if items is None:
        return None
    for item in items:
        if type(item) not in NUMBERS:
            raise wrong_argument(name, "numbers as coordinates", item)
    if not items or not all(map(math.isfinite, items)):
        raise argument_error(f"{name}() takes vectors of one or more finite numbers")
    return items


def _cosine(one: list[float], other: list[float]) -> float:
    one, other = _scaled(one), _scaled(other)
    cosine = _dot(one, other) / math.sqrt(_dot(one, one) * _dot(other, other))
    return min(max((1 + cosine) / 2, 0.0), 1.0)


def _scaled(vector: list[float]) -> list[float]:
    """The same direction, at a size where squares neither overflow nor vanish."""
    largest = max(map(abs, vector))
    if not largest:
        raise argument_error("vector.similarity.cosine() can't take a vector of only zeros")
    return [each / largest for each in vector]


def _dot(one: list[float], other: list[float]) -> float:
    return math.fsum(map(float.__mul__, one, other))


def _euclidean(one: list[float], other: list[float]) -> float:
    return 1 / (1 + sum((a - b) * (a - b) for a, b in zip(one, other, strict=True)))


_register("vector.similarity.cosine", _cosine)
_register("vector.similarity.euclidean", _euclidean)
