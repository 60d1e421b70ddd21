"""A graph as most formats see it: vertices with ids, and edges between those ids.

Part-of is an edge of type `Child`, from the whole to the part.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from msgspec import Struct

from graphdb.errors import ValidationError
from graphdb.values.languages import Translations
from graphdb.values.types import MAX_NESTING, brief

# The type of an edge that has none.
UNTYPED = "RELATED"


class OntologyEnd(Struct, frozen=True):
    """The end of an edge that is a class, an attribute or a category."""

    kind: str
    name: str


class Vertex(Struct):
    """In an export, `id` is the nref. In an import, `place` is its line or row, for messages."""

    id: int | str
    labels: list[str]
    values: dict[str, Any]
    place: int | str = 0
    names: Translations = {}


class Edge(Struct):
    """`values` are those of the row that `type` labels. In an export, that is the first name."""

    type: str
    start: int | str | OntologyEnd
    end: int | str | OntologyEnd
    values: dict[str, Any]
    reciprocal_values: dict[str, Any] = {}
    id: int = 0
    place: int | str = 0
    template: str | None = None


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"_{name}"
    return name


def flattened(values: Mapping[Any, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """A map can't be stored, so its entries become values such as `address.city`."""
    if depth > MAX_NESTING:
        raise ValidationError(f"maps can be nested at most {MAX_NESTING} deep")
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        more = flattened(value, f"{name}.", depth + 1) if isinstance(value, dict) else {name: value}
        if clash := flat.keys() & more:
            raise ValidationError(f"two values have the name {brief(clash.pop())}")
        flat |= more
    return flat


def keep_id(values: dict[str, Any], id_: Any) -> str:
    """Add the id that a node had elsewhere to its values. Returns the name that it got."""
    name = "id" if str(values.get("id", id_)) == str(id_) else unused_name("id", values)
    values.setdefault(name, id_)
    return name
