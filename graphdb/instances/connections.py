"""Relationships as the API names them: by their ends and either of their labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from graphdb.errors import NotFoundError, ValidationError
from graphdb.instances import contexts
from graphdb.instances.copies import copy_node, copy_row
from graphdb.instances.graph import Graph
from graphdb.instances.paths import Search, nodes_along
from graphdb.instances.routes import Route, lanes_along
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import attributes, lookup, scaffold, templates
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.lookup import Named
from graphdb.ontology.templates import TemplateArgument
from graphdb.ontology.usage import connection_labels
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.values.entities import Path, Relationship, number_of
from graphdb.values.nrefs import Nref
from graphdb.values.refs import EdgeRef
from graphdb.values.types import brief


def add(
    writer: GraphWriter,
    source: Named,
    characterization: Named,
    target: Named,
    reciprocal: Named | None,
    values: Mapping[Any, Any],
    reciprocal_values: Mapping[Any, Any],
    template: TemplateArgument | None = None,
) -> tuple[EdgeRef, int]:
    """Write a pair. Returns it, and which of its rows leads from the source."""
    label = writer.mention("relationship", characterization)
    if reciprocal is not None:
        _agree_on_reciprocal(writer, label, reciprocal)
    edge = writer.connect(label, *_ends(writer, source, label, target))
    if template is not None:
        contexts.put_under(writer, edge, templates.named(writer.ontology, template))
    row = FIRST_ROW if label == edge.label else SECOND_ROW
    writer.set_edge_values(edge, row, writer.mention_values(values))
    writer.set_edge_values(edge, 1 - row, writer.mention_values(reciprocal_values))
    return edge, row


def find(
    graph: Graph,
    source: Relationship | Named,
    characterization: Named | None,
    target: Named | None,
    template: TemplateArgument | None,
) -> list[EdgeRef]:
    """The pairs that a row, an id, or a source, label and target stand for."""
    if characterization is not None and target is not None and not isinstance(source, Relationship):
        label = lookup.label(graph.ontology, characterization)
        start, end = _ends(graph, source, label, target)
        found = list(graph.hops_to(Route.named(graph.ontology, [label], "out"), start, end))
        if label == scaffold.CLASS:  # Those rows are filed with the class alone.
            found = list(graph.hops_to(Route.named(graph.ontology, [label], "in"), end, start))
        name = graph.ontology.name(label)
        what = f"{name} from {graph.describe(start)} to {graph.describe(end)}"
    elif characterization is not None or target is not None:
        raise ValidationError("give a relationship alone, or a source, a label and a target")
    elif isinstance(source, Relationship):
        found = _with_id(_pairs_between(graph, source.start, source.end), source.id)
        what = f"relationship {source.id}"
    elif isinstance(source, int) and not isinstance(source, Nref | bool):
        edges = (edge for label in _all_labels(graph) for edge in graph.tx.edges(label))
        found, what = _with_id(edges, source), f"relationship {brief(source)}"
    else:
        raise ValidationError(f"expected a relationship or its id, got the node {brief(source)}")
    if template is not None:
        found = list(filter(under(graph, template), found))
        what += f" under {graph.ontology.describe(templates.named(graph.ontology, template))}"
    if not found:
        raise NotFoundError(f"there is no {what}")
    return found


def under(graph: Graph, template: TemplateArgument | None) -> Callable[[EdgeRef], bool] | None:
    """The test for the pairs of one template, if one is given."""
    if template is None:
        return None
    return partial(contexts.is_under, graph, template=templates.named(graph.ontology, template))


def find_path(
    graph: Graph, start: int, end: int, via: list[Named] | None, template: TemplateArgument | None
) -> Path | None:
    ontology = graph.ontology
    if via is None:
        labels = filter(ontology.joins_instances, connection_labels(graph.tx))
        route = Route(lanes_along(labels, "both"))
    else:
        names = [lookup.named(ontology, "relationship", each) for each in via]
        route = Route.named(ontology, names, "out")
    search = Search(graph, route, (0, None), allow=under(graph, template))
    trail = next(search.shortest(start, end), None)
    if trail is None:
        return None
    nodes = nodes_along(start, trail)
    # Each step is the row that leads onward, where that row has a name.
    rows = [
        copy_row(graph, edge, int(edge.start != node and bool(ontology.reciprocal(edge.label))))
        for node, edge in zip(nodes, trail, strict=False)
    ]
    return Path([copy_node(graph, node) for node in nodes], rows)


def _pairs_between(graph: Graph, one: Nref, other: Nref) -> Iterator[EdgeRef]:
    """Every pair between a row's ends, found without reading all the rows of either."""
    if not one.home.project:
        one, other = other, one
    near = number_of(one, graph.home)
    far = number_of(other, graph.home) if other.home.project else -other
    for label in _all_labels(graph):
        for start, end in (near, far), (far, near):
            for _, pair in graph.tx.rows_to(label, FIRST_ROW, start, end):
                yield EdgeRef(pair, label, start, end)


def _all_labels(graph: Graph) -> list[int]:
    return [*connection_labels(graph.tx), scaffold.CHILD, scaffold.INSTANCE]


def _with_id(edges: Iterable[EdgeRef], pair: int) -> list[EdgeRef]:
    return next(([edge] for edge in edges if edge.id == pair), [])


def _ends(graph: Graph, source: Named, label: int, target: Named) -> tuple[int, int]:
    ontology = graph.ontology
    source_kind = ontology.target_kind(ontology.reciprocal(label))
    return _end(graph, source, source_kind), _end(graph, target, ontology.target_kind(label))


def _end(graph: Graph, given: Any, kind: str) -> int:
    ontology = graph.ontology
    if kind == "instance":
        return graph.instance(given)
    if isinstance(given, str) and kind != "category":
        spaces: tuple[Namespace, ...] = (
            ("class",) if kind == "class" else ("property", "relationship")
        )
        nref = lookup.in_one_of(ontology, spaces, given)
    else:
        nref = lookup.existing(ontology, given)
    if ontology.records[nref].kind != kind:
        raise ValidationError(f"expected a node of kind {kind}, got the {ontology.describe(nref)}")
    return -nref


def _agree_on_reciprocal(writer: GraphWriter, label: int, given: Named) -> None:
    declared = writer.ontology.reciprocal(label)
    if declared is None:
        editor = writer.editor()
        ontology = editor.ontology
        # A new name goes in as it is: one that is known already must be checked in every project.
        if isinstance(given, str):
            given = ontology.translated.get(("relationship", given), given)
        other = given if isinstance(given, str) else ontology.name(lookup.label(ontology, given))
        attributes.declare_pair(editor, ontology.name(label), other, "instance", None)
        return
    ontology = writer.ontology
    if isinstance(given, str):
        agrees = given == ontology.name(declared) or (
            lookup.find(ontology, "relationship", given) == declared
        )
    else:
        agrees = lookup.existing(ontology, given) == declared
    if not agrees:
        raise ValidationError(
            f"the reciprocal of {ontology.describe(label)} is {ontology.name(declared)!r}, "
            f"not {brief(given)}"
        )
