"""The functions that read the graph: labels, properties, paths, inherited values, templates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphdb.errors import QueryError
from graphdb.instances import contexts
from graphdb.query.runtime.operators import type_name
from graphdb.query.runtime.signatures import Type, function
from graphdb.values.refs import EdgeRef, NodeRef, PathRef

if TYPE_CHECKING:
    from graphdb.query.runtime.context import Context

ENTITY = Type.NODE | Type.RELATIONSHIP


def is_given(name: str, value: object, expected: str, *types: type) -> bool:
    """Whether the argument is other than null. It must then be of one of the types."""
    if value is not None and type(value) not in types:
        message = f"{name}() takes {expected}, not {type_name(value)}"
        raise QueryError(message, "TypeError", "InvalidArgumentValue", "runtime")
    return value is not None


@function("id", ENTITY, returns=Type.INTEGER)
def id_of(entity: Any) -> int | None:
    given = is_given("id", entity, "a node or a relationship", NodeRef, EdgeRef)
    return abs(entity.id) if given else None


@function("elementId", ENTITY, returns=Type.STRING)
def element_id(entity: Any) -> str | None:
    if not is_given("elementId", entity, "a node or a relationship", NodeRef, EdgeRef):
        return None
    space = "relationship" if type(entity) is EdgeRef else "node" if entity.id > 0 else "ontology"
    return f"{space}:{abs(entity.id)}"


@function("labels", Type.NODE, returns=Type.LIST, contextual=True)
def labels(context: Context, node: Any) -> list[str] | None:
    return context.graph.labels(node.id) if is_given("labels", node, "a node", NodeRef) else None


@function("type", Type.RELATIONSHIP, returns=Type.STRING, contextual=True)
def type_of(context: Context, edge: Any) -> str | None:
    given = is_given("type", edge, "a relationship", EdgeRef)
    return context.graph.ontology.name(edge.label) if given else None


@function("properties", ENTITY | Type.MAP, returns=Type.MAP, contextual=True)
def properties(context: Context, holder: Any) -> dict[str, Any] | None:
    given = is_given("properties", holder, "a node, relationship or map", NodeRef, EdgeRef, dict)
    return context.local_values(holder) if given else None


@function("keys", ENTITY | Type.MAP, returns=Type.LIST, contextual=True)
def keys(context: Context, holder: Any) -> list[str] | None:
    given = is_given("keys", holder, "a node, relationship or map", NodeRef, EdgeRef, dict)
    return list(context.local_values(holder)) if given else None


@function("startNode", Type.RELATIONSHIP, returns=Type.NODE)
def start_node(edge: Any) -> NodeRef | None:
    return NodeRef(edge.start) if is_given("startNode", edge, "a relationship", EdgeRef) else None


@function("endNode", Type.RELATIONSHIP, returns=Type.NODE)
def end_node(edge: Any) -> NodeRef | None:
    return NodeRef(edge.end) if is_given("endNode", edge, "a relationship", EdgeRef) else None


@function("nodes", Type.PATH, returns=Type.LIST)
def nodes(path: Any) -> list[NodeRef] | None:
    return list(map(NodeRef, path.nodes)) if is_given("nodes", path, "a path", PathRef) else None


@function("relationships", Type.PATH, returns=Type.LIST)
def relationships(path: Any) -> list[EdgeRef] | None:
    return list(path.edges) if is_given("relationships", path, "a path", PathRef) else None


@function("length", Type.PATH, returns=Type.INTEGER)
def length(path: Any) -> int | None:
    return len(path.edges) if is_given("length", path, "a path", PathRef) else None


@function("reciprocal", Type.RELATIONSHIP, returns=Type.MAP, contextual=True)
def reciprocal(context: Context, edge: Any) -> dict[str, Any] | None:
    given = is_given("reciprocal", edge, "a relationship", EdgeRef)
    return context.graph.edge_properties(edge, reciprocal=True) if given else None


@function("resolve", Type.NODE, Type.STRING, returns=Type.ANY, contextual=True)
def resolve(context: Context, node: Any, name: Any) -> Any:
    if is_given("resolve", node, "a node", NodeRef) and is_given("resolve", name, "a name", str):
        attribute = context.attribute(name)
        return None if attribute is None else context.graph.inheritance.resolve(node.id, attribute)
    return None


@function("origin", Type.NODE, Type.STRING, returns=Type.MAP, contextual=True)
def origin(context: Context, node: Any, name: Any) -> dict[str, Any] | None:
    if not (
        is_given("origin", node, "a node", NodeRef) and is_given("origin", name, "a name", str)
    ):
        return None
    attribute = context.attribute(name)
    found = [] if attribute is None else context.graph.inheritance.explain(node.id, attribute)
    maps = [
        {"value": each.value, "level": each.level, "source": abs(each.source)} for each in found
    ]
    winner = maps[0] if maps else {"value": None, "level": None, "source": None}
    return {**winner, "shadowed": maps[1:]}


@function("template", Type.RELATIONSHIP, returns=Type.STRING, contextual=True)
def template_of(context: Context, edge: Any) -> str | None:
    given = is_given("template", edge, "a relationship", EdgeRef)
    return context.graph.edge_template(edge) if given else None


@function("isUnder", Type.RELATIONSHIP, Type.STRING, returns=Type.BOOLEAN, contextual=True)
def is_under(context: Context, edge: Any, name: Any) -> bool | None:
    if not (
        is_given("isUnder", edge, "a relationship", EdgeRef)
        and is_given("isUnder", name, "a template's name", str)
    ):
        return None
    template = context.graph.ontology.names["template"].get(name)
    return template is not None and contexts.is_under(context.graph, edge, template)


@function("view", Type.NODE, Type.STRING, returns=Type.MAP, contextual=True)
def view(context: Context, node: Any, name: Any) -> dict[str, Any] | None:
    if not (is_given("view", node, "a node", NodeRef) and is_given("view", name, "a name", str)):
        return None
    template = context.graph.ontology.names["template"].get(name)
    return None if template is None else contexts.view(context.graph, node.id, template)
