"""A graph as most formats see it: vertices with ids, and edges between those ids.

Part-of is an edge of type `Child`, from the whole to the part.
"""

from __future__ import annotations

from typing import Any

from msgspec import Struct


class OntologyEnd(Struct, frozen=True):
    """The end of an edge that is a class, an attribute or a category."""

    kind: str
    name: str


class Vertex(Struct):
    """In an export, `id` is the nref. In an import, `place` is its line or row, for messages."""

    id: int | str
    labels: list[str]
    values: dict[str, Any]
    place: int = 0


class Edge(Struct):
    """`values` are those of the row that `type` labels. In an export, that is the first name."""

    type: str
    start: int | str | OntologyEnd
    end: int | str | OntologyEnd
    values: dict[str, Any]
    reciprocal_values: dict[str, Any] = {}
    id: int = 0
    place: int = 0
