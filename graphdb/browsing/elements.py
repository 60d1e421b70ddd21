"""Ids and labels of nodes and relationships, and Cytoscape's elements.

An instance's id is its nref, as in "12". A class, or another node of the ontology, is "c12", and
a relationship is "e12" from either end.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from graphdb import Node, Nref, Path, Relationship
from graphdb.browsing.reading import is_bookkeeping
from graphdb.errors import NotFoundError
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.values.spelling import as_text
from graphdb.values.types import INT64_MAX, brief

LONGEST_LABEL = 120

_ID = re.compile(r"(c?)([1-9][0-9]{0,18})")
_TITLES = ("title", "label", "qualified_name", "path", "code", "key", "id")


class NodeSummary(Struct, frozen=True):
    id: str
    label: str
    classes: list[str]


class Edge(Struct, frozen=True):
    """It points the way of the relationship's first name, which is its `label`."""

    id: str
    source: str
    target: str
    label: str


def node_id(node: int) -> str:
    """Takes an nref of the API, or one of the engine's signed ids."""
    node = signed(node)
    return str(node) if node > 0 else f"c{-node}"


def edge_id(pair: int) -> str:
    return f"e{pair}"


def signed(node: int) -> int:
    return -int(node) if isinstance(node, Nref) and not node.home.project else int(node)


def find(graph: Graph, given: str | int) -> int:
    """The signed id of the node that an id names."""
    text = given
    if isinstance(given, int) and not isinstance(given, bool) and 0 < given <= INT64_MAX:
        text = node_id(given)
    match = _ID.fullmatch(text) if isinstance(text, str) else None
    if match and (number := int(match[2])) <= INT64_MAX:
        if match[1] and is_shared(graph, number):
            return -number
        if not match[1] and graph.tx.record(number):
            return number
    raise NotFoundError(f"there is no node {brief(given)}")


def is_shared(graph: Graph, nref: int) -> bool:
    """Whether it is a class, attribute or category. The environment's other nodes stay unseen."""
    record = graph.ontology.live(nref)
    return (
        record is not None
        and record.kind != "instance"
        and graph.ontology.namespace(nref) != "project"
    )


def summary(graph: Graph, node: int) -> NodeSummary:
    return NodeSummary(node_id(node), label(graph, node), graph.labels(node))


def label(graph: Graph, node: int) -> str:
    """Its name. Failing that, a value that may serve as one, or its class and number."""
    if node < 0:
        return shortened(graph.ontology.name(-node))
    if name := one_line(graph.local(node, scaffold.NAME)):
        return name
    values = graph.by_name(graph.record(node).values)
    folded = {key.lower(): value for key, value in values.items() if not is_bookkeeping(key)}
    kind = graph.first_label(node) or "node"
    titles = [key for key in folded if key.endswith("name")] + [t for t in _TITLES if t in folded]
    for key in titles + [key for key, value in folded.items() if isinstance(value, str)]:
        if text := one_line(folded[key]):
            return text if isinstance(folded[key], str) else shortened(f"{kind} {text}")
    return shortened(f"{kind} #{node}")


def shortened(text: str, most: int = LONGEST_LABEL) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def one_line(value: Any) -> str:
    if value is None or isinstance(value, bytes):
        return ""
    text = as_text(value[:8] if isinstance(value, list) else value)
    return shortened(" ".join(text[: 8 * LONGEST_LABEL].split()))


Element = dict[str, dict[str, Any]]


def elements_in(graph: Graph, value: Any, seen: set[str]) -> Iterator[tuple[str, Element]]:
    """Those in a value that are not in `seen`, as "nodes" or "edges". An edge brings its ends."""
    if isinstance(value, Node):
        yield from _node(graph, value.nref, seen)
    elif isinstance(value, Relationship):
        yield from _node(graph, value.start, seen)
        yield from _node(graph, value.end, seen)
        if (key := edge_id(value.id)) not in seen:
            seen.add(key)
            ends = {"source": node_id(value.start), "target": node_id(value.end)}
            yield "edges", {"data": {"id": key, **ends, "label": value.type}}
    elif isinstance(value, Path):
        yield from elements_in(graph, [value.nodes, value.relationships], seen)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from elements_in(graph, item, seen)


def _node(graph: Graph, nref: Nref, seen: set[str]) -> Iterator[tuple[str, Element]]:
    if (key := node_id(nref)) not in seen:
        seen.add(key)
        shown = summary(graph, signed(nref))
        yield "nodes", {"data": {"id": key, "label": shown.label, "classes": shown.classes}}
