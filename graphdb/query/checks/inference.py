"""Static types: what is known of an expression's value before the query runs.

A type is the set of kinds that the value may have, so only what can never work is an error here.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graphdb.query.runtime.signatures import Type

NULL = Type(0)  # The type of what can only be null, which fits anywhere.
ENTITY = Type.NODE | Type.RELATIONSHIP
KEYED = ENTITY | Type.MAP


class Static(NamedTuple):
    type: Type
    element: Type  # The type of the value's elements, if it is a list.


@functools.cache
def of(kinds: Type) -> Static:
    return Static(kinds, Type.ANY if kinds & Type.LIST else NULL)


def list_of(element: Type) -> Static:
    return Static(Type.LIST, element)


def either(options: Iterable[Static]) -> Static:
    kinds = element = NULL
    for option in set(options):
        kinds |= option.type
        element |= option.element
    return Static(kinds, element)


def unwound(source: Static) -> Static:
    """The elements of a list, or the value itself if it is not one."""
    return of(source.element | (source.type & ~Type.LIST))


@functools.cache
def fits(actual: Type, wanted: Type) -> bool:
    return not actual or bool(actual & wanted)


def describe(kinds: Type) -> str:
    """Such as "a number or a list"."""
    names = [str(kind.name).lower() for kind in kinds]
    if Type.NUMBER in kinds:
        names = ["number" if name == "integer" else name for name in names if name != "float"]
    special = {"integer": "an integer", "bytes": "bytes", "temporal": "a temporal value"}
    *others, last = [special.get(name, f"a {name}") for name in names] or ["null"]
    return f"{', '.join(others)} or {last}" if others else last


# Operators

_SCALARS = Type.NUMBER | Type.STRING | Type.BOOLEAN | Type.TEMPORAL

# Besides two numbers: the left type, the right type and the result. Durations are temporal.
_OVERLOADS = {
    "+": [
        (Type.STRING, _SCALARS, Type.STRING),
        (_SCALARS, Type.STRING, Type.STRING),
        (Type.TEMPORAL, Type.TEMPORAL, Type.TEMPORAL),
        (Type.LIST, Type.ANY, Type.LIST),
        (Type.ANY, Type.LIST, Type.LIST),
    ],
    "-": [(Type.TEMPORAL, Type.TEMPORAL, Type.TEMPORAL)],
    "*": [(Type.TEMPORAL, Type.NUMBER, Type.TEMPORAL), (Type.NUMBER, Type.TEMPORAL, Type.TEMPORAL)],
    "/": [(Type.TEMPORAL, Type.NUMBER, Type.TEMPORAL)],
}


@functools.lru_cache(maxsize=1024)
def arithmetic(operator: str, left: Static, right: Static) -> Static | None:
    """The type of the result, or None if the operator never applies to these types."""
    a, b = left.type, right.type
    if not a or not b:
        return of(NULL)
    result = NULL
    if a & Type.NUMBER and b & Type.NUMBER:
        if operator == "^" or (a | b) & Type.FLOAT:
            result |= Type.FLOAT
        if operator != "^" and a & b & Type.INTEGER:
            result |= Type.INTEGER
    for first, second, gives in _OVERLOADS.get(operator, ()):
        if a & first and b & second:
            result |= gives
    if result & Type.LIST:
        return Static(result, unwound(left).type | unwound(right).type)
    return of(result) if result else None


# Functions whose result says more than their signature can

_ELEMENTS = {
    "nodes": Type.NODE,
    "relationships": Type.RELATIONSHIP,
    "range": Type.INTEGER,
    "keys": Type.STRING,
    "labels": Type.STRING,
    "split": Type.STRING,
}


def call(name: str, returns: Type, arguments: Sequence[Static]) -> Static:
    if name in _ELEMENTS:
        return list_of(_ELEMENTS[name])
    match name:
        case "collect":
            return list_of(arguments[0].type)
        case "head" | "last":
            return of(arguments[0].element)
        case "coalesce" | "min" | "max":
            return either(arguments)
        case "tail" | "reverse":
            return Static(arguments[0].type & returns, arguments[0].element)
    return of(returns)
