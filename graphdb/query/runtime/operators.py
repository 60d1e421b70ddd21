"""Every operator that generated code calls, with Cypher's three-valued logic.

Logic, string tests and access to lists and maps are here. Arithmetic and comparison are
re-exported from their own modules.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from graphdb.errors import ValidationError
from graphdb.query.runtime.arithmetic import (
    add,
    divide,
    modulo,
    multiply,
    negate,
    plus,
    power,
    subtract,
)
from graphdb.query.runtime.comparison import (
    equal,
    greater,
    greater_equal,
    is_in,
    less,
    less_equal,
    not_equal,
)
from graphdb.query.runtime.failures import argument_error, type_error, type_name
from graphdb.query.runtime.regex import full_match
from graphdb.values.special import Vector
from graphdb.values.temporal import Temporal

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

__all__ = [
    "add",
    "all_of",
    "any_of",
    "contains",
    "divide",
    "elements",
    "ends_with",
    "equal",
    "greater",
    "greater_equal",
    "is_in",
    "less",
    "less_equal",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "matches",
    "member",
    "modulo",
    "multiply",
    "negate",
    "none_of",
    "not_equal",
    "plus",
    "power",
    "single_of",
    "slice_of",
    "starts_with",
    "subscript",
    "subtract",
    "truth",
    "type_error",
    "type_name",
]


def truth(value: object) -> bool | None:
    """A condition's value, which must be a boolean or null."""
    if type(value) is bool or value is None:
        return value
    raise type_error(f"expected a Boolean, not {type_name(value)}")


def logical_not(value: object) -> bool | None:
    if type(value) is bool:
        return not value
    return truth(value)


def logical_and(*values: object) -> bool | None:
    result: bool | None = True
    for value in values:
        if value is False:
            result = False
        elif value is not True and truth(value) is None and result:
            result = None
    return result


def logical_or(*values: object) -> bool | None:
    result: bool | None = False
    for value in values:
        if value is True:
            result = True
        elif value is not False and truth(value) is None and not result:
            result = None
    return result


def logical_xor(*values: object) -> bool | None:
    truths = [truth(value) for value in values]
    return None if None in truths else truths.count(True) % 2 == 1


def all_of(truths: Iterable[object]) -> bool | None:
    result: bool | None = True
    for value in truths:
        if value is False:
            return False
        if value is not True:
            result = truth(value)
    return result


def any_of(truths: Iterable[object]) -> bool | None:
    result: bool | None = False
    for value in truths:
        if value is True:
            return True
        if value is not False:
            result = truth(value)
    return result


def none_of(truths: Iterable[object]) -> bool | None:
    return logical_not(any_of(truths))


def single_of(truths: Iterable[object]) -> bool | None:
    found = unknown = False
    for value in truths:
        if value is True:
            if found:
                return False
            found = True
        elif truth(value) is None:
            unknown = True
    return None if unknown else found


def starts_with(text: object, prefix: object) -> bool | None:
    return text.startswith(prefix) if type(text) is str and type(prefix) is str else None


def ends_with(text: object, suffix: object) -> bool | None:
    return text.endswith(suffix) if type(text) is str and type(suffix) is str else None


def contains(text: object, part: object) -> bool | None:
    return part in text if type(text) is str and type(part) is str else None


def matches(text: object, pattern: object, context: Context | None = None) -> bool | None:
    """`=~`: whether the whole text matches. The match stops at the context's timeout."""
    if type(text) is str and type(pattern) is str:
        return full_match(text, pattern, context)
    return None


def member(subject: Any, key: str) -> Any:
    """`subject.key`, for anything but a node or a relationship."""
    if type(subject) is dict:
        return subject.get(key)
    if subject is None:
        return None
    if isinstance(subject, Temporal):
        try:
            return subject.component(key)
        except ValidationError as error:
            raise argument_error(error) from None
    raise type_error(f"can't read the property {key!r} of a value of type {type_name(subject)}")


def subscript(subject: Any, index: Any) -> Any:
    """`subject[index]`, for anything but a node or a relationship."""
    is_list = type(subject) is list or type(subject) is Vector
    if is_list and type(index) is int:
        return subject[index] if -len(subject) <= index < len(subject) else None
    if subject is None or index is None:
        return None
    if is_list:
        message = f"a list index must be an Integer, not {type_name(index)}"
        raise type_error(message, "ListElementAccessByNonInteger")
    if type(index) is str and (type(subject) is dict or isinstance(subject, Temporal)):
        return member(subject, index)
    if type(subject) is dict:
        message = f"a map key must be a String, not {type_name(index)}"
        raise type_error(message, "MapElementAccessByNonString")
    raise type_error(f"only a list or a map can be indexed, not {type_name(subject)}")


def slice_of(subject: object, start: object, stop: object) -> list[Any] | None:
    items = elements(subject)
    if items is None or start is None or stop is None:
        return None
    if type(start) is int and type(stop) is int:
        return items[start:stop]
    wrong = stop if type(start) is int else start
    raise type_error(f"the bounds of a slice must be Integers, not {type_name(wrong)}")


def elements(value: object) -> list[Any] | None:
    """The list that a comprehension, quantifier or `reduce` runs over."""
    if type(value) is list or value is None:
        return value
    if type(value) is Vector:
        return list(value)
    raise type_error(f"expected a List, not {type_name(value)}")
