"""Copies of nodes and relationships for the caller to keep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Ontology
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.storage.records import Record
from graphdb.values.entities import Node, Relationship
from graphdb.values.nrefs import Nref
from graphdb.values.refs import EdgeRef
from graphdb.values.special import Unknown
from graphdb.values.types import TYPE_NAMES

_SHAREABLE = frozenset(TYPE_NAMES) - {list, Unknown}
_MOST_SHAPES = 50_000


def detached(value: Any) -> Any:
    """A stored value that shares no list with the engine."""
    return [detached(item) for item in value] if type(value) is list else value


def copy_node(graph: Graph, node: int) -> Node:
    ontology = graph.ontology
    record = graph.tx.record(node) if node > 0 else ontology.records[-node]
    if record is None:  # The query that returns it has deleted it.
        return Node(graph.nref(node), "instance", None, None, [], {}, {})
    if node > 0 and not record.traits and _SHAREABLE.issuperset(map(type, record.values.values())):
        names, labels, inherits = _layout(ontology, record)
        properties = dict(zip(names, record.values.values(), strict=False))
        return Node(
            Nref(node, graph.home),
            record.kind,
            record.values.get(scaffold.NAME),
            graph.nref(record.parents[0]) if record.parents else None,
            labels.copy(),
            properties,
            _resolved(graph, node) if inherits else properties.copy(),
        )
    values = graph.record(node).values
    own = {} if node > 0 else _engine_values(ontology, -node)
    return Node(
        graph.nref(node),
        record.kind,
        detached(graph.local(node, scaffold.NAME)),
        graph.nref(record.parents[0]) if record.parents else None,
        graph.labels(node),
        own | {ontology.name(attribute): detached(value) for attribute, value in values.items()},
        own | _resolved(graph, node),
        _declaration(ontology, abs(node)) if node < 0 or record.traits else {},
    )


def copy_row(graph: Graph, edge: EdgeRef, row: int = FIRST_ROW) -> Relationship:
    ontology, second = graph.ontology, graph.ontology.reciprocal(edge.label)
    names = [ontology.name(edge.label), None if second is None else ontology.name(second)]
    ends = [graph.nref(edge.start), graph.nref(edge.end)]
    values = [_detached_values(graph.edge_properties(edge, reciprocal=r)) for r in (False, True)]
    other = 1 - row
    return Relationship(
        edge.id,
        names[row],
        names[other],
        ends[row],
        ends[other],
        values[row],
        values[other],
        graph.edge_template(edge),
    )


def rows_from(graph: Graph, node: int) -> Iterator[tuple[EdgeRef, int]]:
    """Every row whose source is the node, hierarchy and membership included."""
    tx = graph.tx
    for cls in graph.record(node).classes:
        for _, pair in tx.rows_to(scaffold.INSTANCE, FIRST_ROW, -cls, node):
            yield EdgeRef(pair, scaffold.INSTANCE, -cls, node), SECOND_ROW
    for label in [scaffold.INSTANCE, *(label for _, label in tx.counted(Count.PAIRS))]:
        for end, pair in tx.rows(label, FIRST_ROW, node):
            yield EdgeRef(pair, label, node, end), FIRST_ROW
        for start, pair in tx.rows(label, SECOND_ROW, node):
            yield EdgeRef(pair, label, start, node), SECOND_ROW


def _layout(ontology: Ontology, record: Record) -> tuple[list[str], list[str], bool]:
    """What all instances of its shape share: property names, labels, and whether it can inherit."""
    shape = (_layout, record.classes, *record.values)
    found: tuple[list[str], list[str], bool] | None = ontology.memo.get(shape)
    if found is None:
        inherits = bool(ontology.bound_values(record.classes) or ontology.borrowed_attributes())
        found = (
            [*map(ontology.name, record.values)],
            [*map(ontology.name, record.classes)],
            inherits,
        )
        if len(ontology.memo) < _MOST_SHAPES:
            ontology.memo[shape] = found
    return found


def _resolved(graph: Graph, node: int) -> dict[str, Any]:
    return _detached_values(graph.by_name(graph.inheritance.resolved(node)))


def _detached_values(values: dict[str, Any]) -> dict[str, Any]:
    return {name: detached(value) for name, value in values.items()}


def _engine_values(ontology: Ontology, nref: int) -> dict[str, Any]:
    values = {name: ontology.engine_value(nref, name) for name in scaffold.ENGINE_ATTRIBUTES}
    if characteristics := ontology.own_characteristics(nref):
        values[scaffold.QUALIFYING_CHARACTERISTIC] = list(map(ontology.nref, characteristics))
    return {name: value for name, value in values.items() if value is not None}


def _declaration(ontology: Ontology, nref: int) -> dict[str, Any]:
    traits, namespace = ontology.records[nref].traits, ontology.namespace(nref)
    implicit = {"implicit": "implicit" in traits}
    if namespace == "project":
        return {"strict": "strict" in traits}
    if traits.get("role") in scaffold.INSTANCE_ROLES:
        return dict(traits)
    if "tag" in traits:
        return {"tag": traits["tag"]}
    if namespace == "class":
        return implicit | {"abstract": "abstract" in traits}
    if namespace == "property":
        return implicit | {"type": traits.get("type"), "inherit": traits.get("inherit")}
    if traits.get("role") == "label":
        reciprocal = ontology.reciprocal(nref)
        return implicit | {"reciprocal": None if reciprocal is None else ontology.name(reciprocal)}
    return {}
