"""What the API hands out: copies that stay valid after their transaction has ended."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from graphdb.errors import NotFoundError, ValidationError
from graphdb.values.nrefs import Home, Nref
from graphdb.values.types import INT64_MAX, brief, native

Level = Literal["local", "class", "parent", "connected"]


class Node(Struct, frozen=True, eq=False):
    """A category, attribute, class or instance, as it was when it was read.

    `properties` holds its local values by name, and `resolved` adds what `n.x` would inherit.
    `node["x"]` reads `resolved`, and is None where there is no value. `labels` are an instance's
    direct classes. `declaration` says how a class or attribute was declared. Two nodes are equal
    when they are the same node of the same database.
    """

    nref: Nref
    kind: str
    name: Any
    parent: Nref | None
    labels: list[str]
    properties: dict[str, Any]
    resolved: dict[str, Any]
    declaration: Mapping[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self.resolved.get(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.resolved)

    def keys(self) -> list[str]:
        return list(self.resolved)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node):
            return NotImplemented
        return self.nref == other.nref and self.nref.home == other.nref.home

    def __hash__(self) -> int:
        return hash(self.nref)

    def __repr__(self) -> str:
        labels = "".join(f":{label}" for label in self.labels)
        return f"<Node {self.kind} {self.nref}{labels} {self.properties!r}>"


class Relationship(Struct, frozen=True, eq=False):
    """One row of a pair. Both rows have the same `id`.

    `type` labels this row and `reciprocal` the other; the nameless side of an implicit
    relationship is None. `properties` are this row's values. `template` names the context that
    the pair was made under, if any.
    """

    id: int
    type: str | None
    reciprocal: str | None
    start: Nref
    end: Nref
    properties: dict[str, Any]
    reciprocal_properties: dict[str, Any]
    template: str | None = None

    def __getitem__(self, name: str) -> Any:
        return self.properties.get(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.properties)

    def keys(self) -> list[str]:
        return list(self.properties)

    def _identity(self) -> tuple[object, ...]:
        return self.id, self.type, self.start, self.start.home, self.end.home

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Relationship):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.id)


@dataclass(frozen=True, slots=True)
class Path:
    """A walk through the graph: `relationships[i]` joins `nodes[i]` and `nodes[i + 1]`."""

    nodes: list[Node]
    relationships: list[Relationship]


@dataclass(frozen=True, slots=True)
class Template:
    """A context, with the attributes that it picks for each class that declares it."""

    nref: Nref
    name: str
    attributes: dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class Explanation:
    """Where a value comes from. With no value anywhere, `level` and `source` are None.

    `source` is the instance or class that holds the value. `shadowed` lists the values that
    lost to it, in the order in which they would take its place.
    """

    value: Any
    level: Level | None
    source: Nref | None
    shadowed: list[Explanation] = field(default_factory=list)


class Hit(Struct, frozen=True):
    """An instance that a search found. The higher its score, the better it matches."""

    node: Node
    score: float


def number_of(given: object, home: Home) -> int:
    """The plain nref of an argument that must name a node of that database."""
    nref = given.nref if isinstance(given, Node) else given
    if isinstance(nref, Nref):
        if nref.home != home:
            raise ValidationError(
                f"node {nref} belongs to {_describe(nref.home, home)}, "
                f"but a node of {_describe(home, home)} is needed here"
            )
        return int(nref)
    number = native(nref)
    if type(number) is not int:
        raise ValidationError(f"expected an nref or a Node, got {brief(given)}")
    if not 0 < number <= INT64_MAX:
        raise NotFoundError("there is no such node: an nref is a positive 64-bit integer")
    return number


def _describe(home: Home, seen_from: Home) -> str:
    if home.database != seen_from.database:
        return "another database"
    if not home.project:
        return "the environment"
    if home == seen_from:
        return "this project"
    return "another project" if seen_from.project else "a project"
