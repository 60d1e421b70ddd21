"""The values that Erlang has no literal for. Each is a map from its type to its content."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial
from struct import Struct
from typing import Any, Final

from graphdb.errors import ValidationError, did_you_mean
from graphdb.ontology.terms.statements import one_of
from graphdb.ontology.terms.term import LineError, Term
from graphdb.values.special import UNKNOWN, Unknown, Vector
from graphdb.values.temporal import DateTime, Temporal
from graphdb.values.types import TYPE_NAMES

DOUBLE: Final = Struct(">d")
NAMED_FLOATS: Final = {"nan": math.nan, "infinity": math.inf, "negative_infinity": -math.inf}

_OFFSET_AND_ZONE: Final = re.compile(r"([^[]*T[\d:.]+(?:Z|[+-][\d:]+))\[(.+)\]", re.DOTALL)


def read_tagged(term: Term) -> object:
    tag, content = term.value[0] if len(term.value) == 1 else (term, term)
    if tag.type != "atom" or tag.value not in _READERS:
        hint = did_you_mean(tag.value, _READERS) if tag.type == "atom" else ""
        ending = hint or '; use a list of pairs, or one type as in #{date => "2024-02-29"}'
        raise LineError(term.line, f"can't store a map as a value{ending}")
    try:
        return _READERS[tag.value](content)
    except ValidationError as error:
        raise LineError(content.line, str(error)) from None


def _unknown(term: Term) -> Unknown:
    if not term.is_atom("true"):
        raise term.mismatch("true")
    return UNKNOWN


def _float(term: Term) -> float:
    if term.type == "binary" and len(term.value) == DOUBLE.size:
        return float(DOUBLE.unpack(term.value)[0])
    return NAMED_FLOATS[one_of(term, NAMED_FLOATS, "float")]


def _vector(term: Term) -> Vector:
    if term.type != "list":
        raise term.mismatch("a list of numbers")
    return Vector(map(_component, term.value))


def _component(term: Term) -> float:
    if term.type == "map" and isinstance(number := read_tagged(term), float):
        return number
    if term.type not in ("integer", "float"):
        raise term.mismatch("a number")
    if math.isinf(Vector([term.value])[0]):
        raise LineError(term.line, f"{term.value} is out of range for a vector's 32-bit floats")
    return float(term.value)


def _temporal(type_: type[Temporal], term: Term) -> Temporal:
    if term.type != "string":
        raise term.mismatch("a string in ISO 8601 form")
    if type_ is DateTime and (both := _OFFSET_AND_ZONE.fullmatch(term.value)):
        # A file must load where the zone's rules differ from those that it was written under.
        *fields, _ = DateTime.parse(both[1]).to_fields()
        return DateTime.from_fields([*fields, both[2]])
    return type_.parse(term.value)


_READERS: Final[dict[str, Callable[[Term], Any]]] = {
    "unknown": _unknown,
    "float": _float,
    "vector": _vector,
    **{name: partial(_temporal, t) for t, name in TYPE_NAMES.items() if issubclass(t, Temporal)},
}
