"""Each value of an instance, with where it comes from and what it shadows."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphdb.cli.shell import names
from graphdb.cli.terminal import counted
from graphdb.instances.copies import detached
from graphdb.instances.graph import Graph
from graphdb.instances.inheritance import Found
from graphdb.instances.routes import ANY_CONNECTION

COLUMNS = ("attribute", "value", "level", "source", "status")
MOST_SHADOWED = 5  # For each attribute.


class Origins(NamedTuple):
    heading: str
    rows: list[tuple[Any, ...]]
    notice: str


def of_instance(graph: Graph, node: int) -> Origins:
    ontology = graph.ontology
    rows: list[tuple[Any, ...]] = []
    left_out = 0
    for attribute in sorted(_attributes(graph, node), key=ontology.name):
        name, found = ontology.name(attribute), graph.inheritance.explain(node, attribute)
        if not found:
            if attribute in ontology.characteristics(graph.record(node).classes):
                rows.append((name, None, None, None, "no value"))
            continue
        winner, *losers = found
        is_declared = ontology.declared_depth(attribute) is not None
        is_read = is_declared or winner.level in ("local", "class")
        rows.append(_row(graph, name, winner, "in effect" if is_read else "resolve() only"))
        # Neighbours of one class have all the same attributes, and would bury the rest.
        shown = [each for each in losers if is_declared or each.level != "connected"]
        rows += (_row(graph, name, each, "shadowed") for each in shown[:MOST_SHADOWED])
        left_out += len(losers) - len(shown[:MOST_SHADOWED])
    rows.sort(key=lambda row: row[-1] == "no value")  # A class may declare dozens.
    whole = graph.parent(node)
    return Origins(
        names.caption(graph, node) + (f", part of {names.caption(graph, whole)}" if whole else ""),
        rows,
        f"Not shown: {counted(left_out, 'shadowed value')}, which origin(n, 'attribute') lists"
        if left_out
        else "",
    )


def _attributes(graph: Graph, node: int) -> set[int]:
    """Those that its classes declare, or that any node in reach of it has."""
    ontology = graph.ontology
    found = set(ontology.characteristics(graph.record(node).classes))
    for other in (node, *graph.wholes(node), *graph.neighbours(ANY_CONNECTION, (node,))):
        record = graph.record(other)
        found.update(record.values, ontology.bound_values(record.classes))
    return found


def _row(graph: Graph, name: str, found: Found, status: str) -> tuple[Any, ...]:
    if found.level == "class":
        source = names.name_of(graph.ontology, -found.source)
    else:
        source = (
            f"#{found.source}" if found.level == "local" else names.caption(graph, found.source)
        )
    return name, detached(found.value), found.level, source, status
