"""Values as JSON that people can read. One that JSON lacks is `{"date": "2015-07-21"}`."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable
from typing import Any

from graphdb.errors import ValidationError
from graphdb.ontology.model import Ontology
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.temporal import Temporal
from graphdb.values.types import MAX_NESTING, TYPE_NAMES, brief

_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}
_TEMPORAL = {name: kind for kind, name in TYPE_NAMES.items() if issubclass(kind, Temporal)}


def to_json(value: Any) -> Any:
    actual = type(value)
    if actual is str or actual is int or actual is bool:
        return value
    if actual is float:
        return value if math.isfinite(value) else {"float": _NOT_FINITE[repr(value)]}
    if actual is list:
        return [to_json(item) for item in value]
    if actual is Vector:
        return {"vector": [_NOT_FINITE.get(repr(each), each) for each in value]}
    if actual is bytes:
        return {"bytes": base64.b64encode(value).decode()}
    return {"unknown": True} if value is UNKNOWN else {TYPE_NAMES[actual]: str(value)}


def from_json(given: Any, depth: int = 0) -> Any:
    """The value that decoded JSON stands for. Any other object stays a dict."""
    actual = type(given)
    if actual is list and depth <= MAX_NESTING:
        return [from_json(item, depth + 1) for item in given]
    if actual is not dict or len(given) != 1:
        return given
    ((name, body),) = given.items()
    expected, read = _READERS.get(name, (None, None))
    if read is None or type(body) is not expected:
        return given
    try:
        return read(body)
    except (ValueError, TypeError, OverflowError, ValidationError) as error:
        raise ValidationError(f"{brief(body)} is no {name}: {error!s:.100}") from None


def as_declared(ontology: Ontology, values: dict[str, Any]) -> dict[str, Any]:
    """APOC writes a temporal value as bare text, so only its attribute's type can tell."""
    known = ontology.names["property"]
    for name, value in values.items():
        if type(value) is str and name in known:
            declared = ontology.trait(known[name], "type")
            if declared in _TEMPORAL:
                values[name] = from_json({declared: value})
    return values


_READERS: dict[str, tuple[type, Callable[[Any], Any]]] = {
    "unknown": (bool, lambda body: UNKNOWN if body else None),
    "float": (str, float),
    "bytes": (str, lambda body: base64.b64decode(body, validate=True)),
    "vector": (list, lambda body: Vector(map(float, body))),
    **{name: (str, kind.parse) for name, kind in _TEMPORAL.items()},
}
