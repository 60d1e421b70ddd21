"""Values crossing between the caller and a query: parameters in, results out."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from itertools import chain, compress, filterfalse, repeat
from operator import is_
from typing import Any

from graphdb.errors import ValidationError
from graphdb.instances.copies import copy_node, copy_row
from graphdb.instances.graph import Graph
from graphdb.ontology import lookup
from graphdb.query.runtime.context import Context
from graphdb.values.entities import Node, Path, Relationship, number_of
from graphdb.values.nrefs import Nref
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.sharing import check_sharing
from graphdb.values.types import (
    INT64_MAX,
    INT64_MIN,
    MAX_NESTING,
    TYPE_NAMES,
    brief,
    native,
    storable,
)

COMPOSITE = frozenset({list, dict, NodeRef, EdgeRef, PathRef})
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_LONG = 16  # Items of a list, from which checking them all at once pays.


def imported(graph: Graph, value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if value is None or kind is float or (kind is str and value.isascii()):
        return value
    if kind is Nref and value.home != graph.ontology.home:
        return number_of(value, graph.home)
    if kind not in TYPE_NAMES and kind is not dict:
        value = native(value)
    if depth > 2 * MAX_NESTING:
        raise ValidationError(f"lists and maps can be nested at most {2 * MAX_NESTING} deep")
    if type(value) is list:
        if len(value) >= _LONG and depth < MAX_NESTING:
            if _are_plain(value):
                return value.copy()
            if _are_plain_maps(value):
                return list(map(dict.copy, value))
        return [imported(graph, item, depth + 1) for item in value]
    if type(value) in TYPE_NAMES:
        return storable(value)
    if isinstance(value, Mapping):
        return {_key(key): imported(graph, item, depth + 1) for key, item in value.items()}
    if isinstance(value, Node):
        return NodeRef(_node_id(graph, value.nref))
    if isinstance(value, Relationship):
        return _edge(graph, value)
    if isinstance(value, Path):
        nodes = tuple(_node_id(graph, node.nref) for node in value.nodes)
        return PathRef(nodes, tuple(_edge(graph, row) for row in value.relationships))
    raise ValidationError(f"a query can't take a value of type {type(value).__name__}")


def exported(context: Context, value: Any) -> Any:
    if type(value) not in COMPOSITE:
        return value
    if type(value) is NodeRef:
        return copy_node(context.graph, value.id)
    check_sharing(value)
    return _copy(context, value)


def _copy(context: Context, value: Any) -> Any:
    kind, graph = type(value), context.graph
    if kind not in COMPOSITE:
        return value
    context.tick()
    if kind is list:
        if COMPOSITE.isdisjoint(map(type, value)):
            return value.copy()
        return [_copy(context, item) for item in value]
    if kind is dict:
        return {key: _copy(context, item) for key, item in value.items()}
    if kind is NodeRef:
        return copy_node(graph, value.id)
    if kind is EdgeRef:
        return copy_row(graph, value)
    nodes = [copy_node(graph, node) for node in value.nodes]
    return Path(nodes, [copy_row(graph, edge) for edge in value.edges])


def _are_plain(values: list[Any]) -> bool:
    """Whether each would be imported as it is. This takes no Python step for each value."""
    types = list(map(type, values))
    if not _PLAIN.issuperset(types):
        return False
    integers = list(compress(values, map(is_, types, repeat(int))))
    if integers and not INT64_MIN <= min(integers) <= max(integers) <= INT64_MAX:
        return False
    strings = compress(values, map(is_, types, repeat(str)))
    try:
        deque(map(str.encode, filterfalse(str.isascii, strings)), 0)
    except UnicodeEncodeError:
        return False
    return True


def _are_plain_maps(maps: list[Any]) -> bool:
    return (
        set(map(type, maps)) == {dict}
        and set(map(type, chain.from_iterable(maps))) <= {str}
        and _are_plain([*set().union(*maps), *chain.from_iterable(map(dict.values, maps))])
    )


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise ValidationError(f"a map's keys must be strings, not {brief(key)}")
    text: str = storable(key)
    return text


def _node_id(graph: Graph, nref: Nref) -> int:
    if nref.home == graph.ontology.home:
        node = graph.ontology.node_id(lookup.existing(graph.ontology, nref))
        if node < 0:
            return node
    return graph.instance(number_of(nref, graph.home))


def _edge(graph: Graph, row: Relationship) -> EdgeRef:
    start, end = _node_id(graph, row.start), _node_id(graph, row.end)
    name = row.type or row.reciprocal or ""
    label = graph.ontology.names["relationship"].get(name)
    if label is not None:
        first = graph.ontology.first_label(label)
        if label != first or row.type is None:
            start, end = end, start
        for edge in EdgeRef(row.id, first, start, end), EdgeRef(row.id, first, end, start):
            if graph.tx.has_pair(edge):
                return edge
    raise ValidationError(f"relationship {row.id} is not a connection of this project")
