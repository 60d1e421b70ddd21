"""The values that a query reads of a node, each with the place that it comes from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from msgspec import Struct

from graphdb.browsing.elements import label, node_id
from graphdb.browsing.reading import is_bookkeeping
from graphdb.browsing.sizes import cut
from graphdb.instances.graph import Graph
from graphdb.instances.inheritance import Found
from graphdb.instances.routes import ANY_CONNECTION
from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth
from graphdb.storage import paging
from graphdb.storage.keys import FIRST_ROW, Count
from graphdb.values.entities import Level


class Origin(Struct, frozen=True):
    """The node that holds a value. `via` is the relationship that leads to a connected one."""

    level: Level
    id: str
    label: str
    via: str | None = None


class Value(Struct, frozen=True):
    """`value` is JSON data, and only the start of it if `truncated`. UNKNOWN is None."""

    name: str
    value: Any
    origin: Origin
    truncated: bool = False


def values(graph: Graph, node: int, longest: int) -> list[Value]:
    """The name is first, and bookkeeping last. Each inherits as far as `n.x` does."""
    ontology, shown = graph.ontology, []
    for attribute, (held, level, source) in found(graph, node).items():
        value, is_cut = cut(held, longest)
        via = next(_connections(graph, node, source)) if level == "connected" else None
        origin = Origin(level, node_id(source), label(graph, source), via)
        shown.append(Value(ontology.name(attribute), value, origin, is_cut))
    first = ontology.name(scaffold.NAME)
    return sorted(shown, key=lambda v: (v.name != first, is_bookkeeping(v.name), v.name))


def found(graph: Graph, node: int) -> dict[int, Found]:
    """By attribute."""
    ontology, record = graph.ontology, graph.record(node)
    classes = (-node,) if record.kind == "class" else record.classes
    borrowed = ontology.borrowed_attributes() if node > 0 else []
    winners = {}
    for attribute in {*record.values, *ontology.bound_values(classes), *borrowed}:
        if place := _source(graph, node, classes, attribute):
            winners[attribute] = Found(graph.lenders.own(graph.record(place[1]), attribute), *place)
    return winners


def seen_as(graph: Graph, first_label: int, row: int) -> str:
    """A relationship's name at the source of one of its rows."""
    name = graph.ontology.name
    own = first_label if row == FIRST_ROW else graph.ontology.reciprocal(first_label)
    return f"{name(first_label)} (incoming)" if own is None else name(own)


def _source(
    graph: Graph, node: int, classes: tuple[int, ...], attribute: int
) -> tuple[Level, int] | None:
    """The winner of `explain_value`, which also reads every neighbour for the values that lose."""
    if attribute in graph.record(node).values:
        return "local", node
    depth = graph.ontology.read_depth(attribute)
    if depth >= Depth.CLASS and (binders := graph.ontology.binders(classes, attribute)):
        return "class", -binders[0]
    if depth >= Depth.PARENT and (whole := graph.lenders.whole(node, attribute)):
        return "parent", whole
    if depth is Depth.CONNECTED and (other := _lending_neighbour(graph, node, attribute)):
        return "connected", other
    return None


def _lending_neighbour(graph: Graph, node: int, attribute: int) -> int | None:
    """Around a hub, it is quicker to try the few nodes that have a value."""
    tx, ontology = graph.tx, graph.ontology
    heirs = {c for cls in ontology.bindings().get(attribute, []) for c in ontology.family(cls)}
    holders = sum(tx.count(*key) for key in tx.counted(Count.VALUES, attribute))
    holders += sum(tx.count(Count.MEMBERS, cls) for cls in heirs)
    lanes = graph.lanes(ANY_CONNECTION)
    if sum(paging.degree(tx, each, row, node) for each, row, _ in lanes) <= holders * len(lanes):
        return graph.lenders.neighbour(node, attribute)
    others = sorted({*chain(tx.holders(attribute), graph.members(heirs))} - {node})
    return next((other for other in others if any(_connections(graph, other, node))), None)


def _connections(graph: Graph, node: int, other: int) -> Iterator[str]:
    for each, row, _ in graph.lanes(ANY_CONNECTION):
        if any(graph.tx.rows_to(each, row, node, other)):
            yield seen_as(graph, each, row)
