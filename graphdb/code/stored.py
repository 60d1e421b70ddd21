"""What earlier runs left in the graph.

An indexed node holds `_key`, a hash of its repository and key. It and each indexed relationship
hold `_producer`, a hash of the repository and of who supplied it. What lacks these is a user's own.
`_values` names those of the producer's values that users might have set too.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from hashlib import blake2b
from typing import Any

from msgspec import Struct

from graphdb import Project
from graphdb.code.facts import Key

INDEXER = "index"
_STORED = "\0stored:"

# No run leaves one of these alone, whoever set it.
NODE_VALUES = frozenset(
    {
        *("name", "qualified_name", "line", "end_line", "signature", "docstring", "stale"),
        *("unresolved_calls", "unresolved_lines", "_key", "_producer", "_values", "_callers"),
        *("_unresolved_count", "_unresolved_sites", "_unparsed", "decorators"),
    }
)
EDGE_VALUES = frozenset(
    {
        *("source_file", "source_line", "source", "confidence", "lines", "dispatch"),
        *("_producer", "_values"),
    }
)
# Set apart from the facts, by a run or by `embed`. None is a user's own.
STAMPS = frozenset(
    {
        *("_graph_run", "root", "_text_hash", "_text_vector", "_neighbour_vector"),
        *("_model", "_model_probe", "_embedded_run"),
    }
)

_NODE = """
OPTIONAL MATCH (n)-[:Parent]->(whole)
RETURN id(n), labels(n), id(whole), properties(n)
"""


class Numbers(dict[Key, int]):
    """The `_key` of each key of a repository."""

    def __init__(self, repository: str) -> None:
        self.repository = repository
        self._prefix = f"{repository}\0"

    def __missing__(self, key: Key) -> int:
        if key.startswith(_STORED):
            return int(key.removeprefix(_STORED))
        data = (self._prefix + key).encode(errors="surrogatepass")
        number = self[key] = int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
        return number

    def of_producer(self, producer: str) -> int:
        return self[f"\0{producer}"] >> 11  # It stays exact as a float, in any export.


class Node(Struct, gc=False):
    nref: int
    labels: list[str]
    parent: int | None
    values: dict[str, Any]

    @property
    def is_stale(self) -> bool:
        return self.values.get("stale") is True


class Relationship(Struct, gc=False):
    id: int
    type: str
    start: int
    end: int
    values: dict[str, Any]


def stored_key(number: int) -> Key:
    """A key for the node with this `_key`, whatever key it was made under."""
    return f"{_STORED}{number}"


def owned(values: dict[str, Any], always: frozenset[str]) -> set[str]:
    """The names of those values that their producer set."""
    more = values.get("_values")
    names = values.keys() & always
    return names.union(more.split("\t")) if isinstance(more, str) else names


def nodes_of(db: Project, producer: int) -> dict[int, Node]:
    return _nodes(db, "MATCH (n {_producer: $given})", producer)


def stale_nodes_of(db: Project, producer: int) -> dict[int, Node]:
    return _nodes(db, "MATCH (n {stale: true, _producer: $given})", producer)


def nodes_by_key(db: Project, numbers: Iterable[int]) -> dict[int, Node]:
    return _nodes(db, "UNWIND $given AS key MATCH (n {_key: key})", list(numbers))


def relationships_of(
    db: Project, producer: int, starts: Collection[int] | None = None
) -> list[Relationship]:
    """All of a producer's, or those from some nodes."""
    match = "MATCH (a)-[r]->(b) WHERE"
    if starts is not None:
        match = f"UNWIND $starts AS start {match} id(a) = start AND"
    rows = db.query(
        f"{match} r._producer = $producer RETURN id(r), type(r), id(a), id(b), properties(r)",
        {"producer": producer, "starts": list(starts or ())},
    )
    return [Relationship(id_, type_, int(a), int(b), values) for id_, type_, a, b, values in rows]


def node_count(db: Project, producer: int) -> int:
    query = "MATCH (n {_producer: $producer}) RETURN count(n)"
    return int(db.query(query, {"producer": producer}).scalar())


def counts(db: Project, producer: int) -> tuple[int, int]:
    """Of a producer's nodes and relationships. They tell whether users have deleted any."""
    nodes, relationships = (
        db.query(f"MATCH {pattern} WHERE x._producer = $given RETURN count(x)", {"given": producer})
        for pattern in ("(x:CodeEntity)", "()-[x]->()")
    )
    return nodes.scalar(), relationships.scalar()


def _nodes(db: Project, match: str, given: object) -> dict[int, Node]:
    """By `_key`. If a user has copied a node with all its values, the older one counts."""
    found: dict[int, Node] = {}
    for nref, labels, parent, values in db.query(match + _NODE, {"given": given}):
        key = values.get("_key")
        if type(key) is int and (key not in found or nref < found[key].nref):
            found[key] = Node(int(nref), labels, parent and int(parent), values)
    return found
