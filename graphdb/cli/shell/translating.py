"""Nodes and relationships in rows, with the names that they have in the shell's language."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from graphdb import Node, Path, Relationship
from graphdb.cli.shell import names
from graphdb.instances import naming
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.values.languages import name_in


def translated(graph: Graph, value: Any) -> Any:
    """Text stays as it is, even if it came from `labels()`: it is the query's data."""
    match value:
        case Node():
            return _node(graph, value)
        case Relationship():
            return replace(
                value,
                type=value.type and _word(graph, "relationship", value.type),
                reciprocal=value.reciprocal and _word(graph, "relationship", value.reciprocal),
                template=value.template and _word(graph, "template", value.template),
                properties=_keys(graph, value.properties),
                reciprocal_properties=_keys(graph, value.reciprocal_properties),
            )
        case Path():
            return Path(translated(graph, value.nodes), translated(graph, value.relationships))
        case list():
            return [translated(graph, item) for item in value]
        case dict():
            return {key: translated(graph, item) for key, item in value.items()}
    return value


def _node(graph: Graph, node: Node) -> Node:
    id_ = int(node.nref) if node.nref.home.project else -int(node.nref)
    name = name_in(naming.translations_of(graph, id_), names.language_of(graph.ontology) or "")
    own = {graph.ontology.name(scaffold.NAME): name} if name else {}
    return replace(
        node,
        name=name or node.name,
        labels=[_word(graph, "class", label) for label in node.labels],
        properties=_keys(graph, node.properties) | own,
        resolved=_keys(graph, node.resolved) | own,
    )


def _keys(graph: Graph, values: dict[str, Any]) -> dict[str, Any]:
    return {_word(graph, "property", key): value for key, value in values.items()}


def _word(graph: Graph, namespace: Namespace, word: str) -> str:
    nref = names.named(graph.ontology, namespace, word)
    return word if nref is None else graph.ontology.name(nref)
