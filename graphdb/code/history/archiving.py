"""Handing what users have added to an entity over to its successor, and archiving the old node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphdb.code import stored, writes
from graphdb.code.history.records import query
from graphdb.code.stored import EDGE_VALUES, NODE_VALUES, STAMPS
from graphdb.code.writer import Writer, labels_of

_KEPT = frozenset({"name", "qualified_name", "line", "end_line", "signature", "docstring", "stale"})
ARCHIVED_VALUES = _KEPT | {
    "path",
    "archived",
    "former_class",
    "renamed_to",
    "repository",
    "sync_id",
}

_OLD = "UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref"


def hand_over(
    writer: Writer, successors: Mapping[int, int], notes: Mapping[int, Mapping[str, Any]]
) -> None:
    """`successors` and `notes` are by the old nref. Those with notes are archived, with them."""
    db, given = writer.db, {"nrefs": list(successors), "producer": writer.producer}
    _move_relationships(writer, successors)
    _move_values_of_relationships(writer, successors)
    for nref, part in query(
        db,
        f"{_OLD} MATCH (n)-[:Child]->(part) WHERE coalesce(part._producer, 0) <> $producer "
        "RETURN nref, id(part)",
        **given,
    ):
        db.set_parent(part, successors[nref])
    lost = {node.nref: node for node in writer.lost}
    for nref, successor in successors.items():
        node = lost[nref]
        values, indexed = node.values, labels_of(node.labels[0])
        own = values.keys() - stored.owned(values, NODE_VALUES | STAMPS)
        # In this order, a strict project and a unique constraint allow each step.
        labels = [label for label in node.labels if label not in indexed]
        if nref in notes:
            db.update_node_avps(nref, dict.fromkeys({*values, "_callers"} - _KEPT))
            db.set_classes(nref, ["ArchivedEntity"])
            db.set_parent(nref, None)
            about = {"former_class": indexed[0], "repository": writer.numbers.repository}
            db.update_node_avps(nref, {"archived": True, **about, **notes[nref]})
        elif own or labels:
            db.update_node_avps(nref, dict.fromkeys(own))
            db.set_classes(nref, list(indexed))
        if labels:
            db.set_classes(successor, [*labels_of(writer.made[successor]), *labels])
        if own:
            db.update_node_avps(successor, {name: values[name] for name in own})


def _move_relationships(writer: Writer, successors: Mapping[int, int]) -> None:
    """The indexer's own are gone already, so these are users' and other producers'."""
    db, nrefs = writer.db, list(successors)
    rows = query(db, f"{_OLD} MATCH (n)-[r]-() RETURN r, startNode(r), endNode(r)", nrefs=nrefs)
    for each, *ends in {row[0].id: row for row in rows}.values():
        # A class may have the same number as an instance.
        start, end = (
            successors.get(node.nref, node) if node.kind == "instance" else node for node in ends
        )
        db.remove_relationship(each)
        db.add_relationship(
            start,
            each.type,
            end,
            values=each.properties,
            reciprocal_values=each.reciprocal_properties,
            template=each.template,
        )


def _move_values_of_relationships(writer: Writer, successors: Mapping[int, int]) -> None:
    """What users set on an indexed relationship goes to the one that has taken its place."""
    wanted = {}
    for each in writer.dropped:
        if own := each.values.keys() - stored.owned(each.values, EDGE_VALUES):
            start, end = (successors.get(nref, nref) for nref in (each.start, each.end))
            wanted[each.type, start, end] = {name: each.values[name] for name in own}
    if wanted:
        found = stored.relationships_of(writer.db, writer.producer, {key[1] for key in wanted})
        changes = [(r, wanted[key]) for r in found if (key := (r.type, r.start, r.end)) in wanted]
        writes.update_relationships(writer.db, changes)
