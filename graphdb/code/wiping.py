"""Clearing what a producer has made, and the audit that follows."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from graphdb import Project
from graphdb.code import stored, writes
from graphdb.code.facts import REPOSITORY, Problem
from graphdb.code.history import dropping
from graphdb.code.reports import WipeRefused
from graphdb.code.stored import EDGE_VALUES, NODE_VALUES, STAMPS, Node
from graphdb.code.writer import Writer, labels_of

_OWN = "MATCH (n {_producer: $producer})"
_EXAMPLES = 3


@contextmanager
def afresh(writer: Writer, *, force: bool) -> Iterator[None]:
    """Delete the producer's entities, and the indexer's history, for the block to write them again.

    Other producers' relationships and parts are then joined to the new nodes.
    """
    db, given = writer.db, {"producer": writer.producer}
    added = dropping.clear(db, writer.numbers.repository) if writer.is_indexer else []
    if not force and (losses := _losses(db, writer.producer, added)):
        raise WipeRefused(f"wiping {writer.numbers.repository} would delete {'; '.join(losses)}")
    links = db.query(
        "MATCH (a)-[r]->(b) WHERE r._producer <> $producer "
        "AND (a._producer = $producer OR b._producer = $producer) "
        "RETURN a._key, b._key, type(r), properties(r)",
        given,
    )
    parts = db.query(
        f"{_OWN}-[:Child]->(part) WHERE part._producer <> $producer RETURN n._key, id(part)", given
    )
    models = db.query(
        "MATCH (r:Repository {_producer: $producer}) WHERE r._model_probe IS NOT NULL "
        "RETURN {_model: r._model, _model_probe: r._model_probe}",
        given,
    )
    own = "MATCH ()-[r]->() WHERE r._producer = $producer"
    writer.stats["relationships_deleted"] += db.query(f"{own} RETURN count(r)", given).scalar()
    writer.stats["nodes_deleted"] += db.query(f"{_OWN} DETACH DELETE n", given).stats[
        "nodes_deleted"
    ]
    db.query(f"{own} DELETE r", given)  # Those that join only other producers' entities.
    yield

    repository = writer.numbers[REPOSITORY]
    keys = {repository, *(row[0] for row in parts), *(key for row in links for key in row[:2])}
    nodes = stored.nodes_by_key(db, keys - {None})
    for (model,) in models:  # The vectors go, but the next `embed` still knows its model.
        db.update_node_avps(nodes[repository].nref, model)
    for key, part in parts:
        db.set_parent(part, nodes.get(key, nodes[repository]).nref)
    kept = [row for row in links if row[0] in nodes and row[1] in nodes]
    with db.bulk() as bulk:
        for type_ in {row[2] for row in kept}:
            rows = [row for row in kept if row[2] == type_]
            starts, ends = ([nodes[row[side]].nref for row in rows] for side in (0, 1))
            bulk.add_relationships(type_, starts, ends, writes.columns([row[3] for row in rows]))
    if lost := len(links) - len(kept):
        message = (
            f"other producers' relationships that went with entities no longer found: {lost:,}"
        )
        writer.problems.append(Problem("", 0, message))


def audit(db: Project) -> list[str]:
    """The classes and relationships that the project holds, though nobody has declared them."""
    return [
        f"{noun} {row['name']}"
        for noun, statement, count in (
            ("class", "SHOW CLASSES", "instances"),
            ("relationship", "SHOW RELATIONSHIPS", "count"),
        )
        for row in db.query(statement)
        if row["implicit"] and row[count]
    ]


def _losses(db: Project, producer: int, in_history: list[str]) -> list[str]:
    given, nodes = {"producer": producer}, stored.nodes_of(db, producer).values()
    values = [
        f"{name} of {_name(node)}"
        for node in nodes
        for name in _own(node.values, NODE_VALUES | STAMPS)
    ]
    labels = [
        f"{label} on {_name(node)}"
        for node in nodes
        if len(node.labels) > 1
        for label in node.labels[len(labels_of(node.labels[0])) :]
    ]
    # Each that is indexed has the six values of its provenance.
    for type_, start, own, other in db.query(
        "MATCH (a)-[r]->() WHERE r._producer = $producer "
        "AND (size(keys(r)) > 6 OR size(keys(reciprocal(r))) > 0) "
        "RETURN type(r), a.qualified_name, properties(r), reciprocal(r)",
        given,
    ):
        values += [f"{name} of {type_} from {start}" for name in (*_own(own, EDGE_VALUES), *other)]
    relationships = {
        id_: f"{type_} at {name}"
        for id_, type_, name in db.query(
            "MATCH (a)-[r]->(b) WHERE r._producer IS NULL "
            "AND (a._producer = $producer OR b._producer = $producer) RETURN id(r), type(r), "
            "CASE a._producer WHEN $producer THEN a.qualified_name ELSE b.qualified_name END",
            given,
        )
    }
    parts = db.query(
        f"{_OWN}-[:Parent|Child]->(other) WHERE other._producer IS NULL RETURN n.qualified_name",
        given,
    )
    places = [f"part-of at {name}" for (name,) in parts]
    kinds = {"value": values, "label": labels, "relationship": [*relationships.values(), *places]}
    kinds["history note"] = in_history
    return [_listed(noun, found) for noun, found in kinds.items() if found]


def _own(values: dict[str, Any], always: frozenset[str]) -> list[str]:
    return [] if always.issuperset(values) else sorted(values.keys() - stored.owned(values, always))


def _name(node: Node) -> object:
    return node.values.get("qualified_name")


def _listed(noun: str, found: Collection[str]) -> str:
    examples = ", ".join(sorted(found)[:_EXAMPLES]) + (", ..." if len(found) > _EXAMPLES else "")
    return f"{len(found):,} {noun}{'s' if len(found) > 1 else ''} of your own ({examples})"
