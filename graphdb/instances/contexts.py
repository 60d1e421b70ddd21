"""Instances seen through a template, and connections made under one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphdb.errors import ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold, templates
from graphdb.storage.keys import TEMPLATE_ROW
from graphdb.values.refs import EdgeRef

if TYPE_CHECKING:
    from graphdb.instances.writer import GraphWriter


def view(graph: Graph, node: int, template: int) -> dict[str, Any] | None:
    """None if none of the node's classes has the template."""
    ontology = graph.ontology
    attributes = templates.picked(ontology, template, graph.record(node).classes)
    if attributes is None:
        return None
    return {ontology.name(each): graph.inheritance.resolve(node, each) for each in attributes}


def is_under(graph: Graph, edge: EdgeRef, template: int) -> bool:
    return bool(graph.tx.edge_value(edge.label, edge.id, template, TEMPLATE_ROW))


def put_under(writer: GraphWriter, edge: EdgeRef, template: int) -> None:
    """Give a new connection its template, which one of its ends must have."""
    ontology = writer.ontology
    if edge.label <= scaffold.LAST:
        raise ValidationError(
            "only a connection can be made under a template; part-of and membership hold in "
            "every context"
        )
    ends = (writer.record(end).classes for end in (edge.start, edge.end))
    if all(templates.picked(ontology, template, classes) is None for classes in ends):
        raise ValidationError(
            f"{ontology.describe(template)} is for {templates.classes_of(ontology, template)}, so "
            f"neither {writer.describe(edge.start)} nor {writer.describe(edge.end)} has it"
        )
    writer.set_edge_template(edge, template)
