"""The role of each attribute, and the namespaces in which names must be unique."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Final

from graphdb.ontology.scaffold import PROJECTS, RELATIONSHIPS, SCAFFOLD
from graphdb.ontology.terms.blueprint import Role
from graphdb.ontology.terms.hierarchy import Hierarchy
from graphdb.ontology.terms.nodes import Node, NodeTable
from graphdb.ontology.terms.term import LineError

_RESERVED: Final = {("property", "name"), ("relationship", "Parent"), ("relationship", "Child")}


def assign_roles(
    nodes: NodeTable, hierarchy: Hierarchy, labels: Container[Node], keys: Mapping[Node, int]
) -> dict[Node, Role]:
    """`labels` label a connection. `keys` hold a value, first on the given line."""
    under_relationships = hierarchy.descendants(nodes.scaffold(RELATIONSHIPS))
    roles: dict[Node, Role] = {}
    for node in nodes:
        if node.kind != "attribute" or node.nref in SCAFFOLD:
            continue
        if node in labels:
            roles[node] = "label"
        elif under_relationships.get(node):
            roles[node] = "group"
        elif node in under_relationships and node not in keys:
            roles[node] = "label"
        else:
            roles[node] = "property"
        if node in keys and roles[node] != "property":
            raise LineError(
                keys[node], f"{node} is a relationship {roles[node]}, so it can't hold a value"
            )
    return roles


def check_names(nodes: NodeTable, hierarchy: Hierarchy, roles: Mapping[Node, Role]) -> None:
    projects = nodes.scaffold(PROJECTS)
    holders: dict[tuple[str, str], Node] = {}
    for node in nodes:
        if node in roles:
            namespace = "property" if roles[node] == "property" else "relationship"
        elif node.kind == "class":
            namespace = "class"
        elif node.kind == "instance" and projects in hierarchy.parents[node]:
            namespace = "project"
        else:
            continue
        if (namespace, node.name) in _RESERVED:
            raise LineError(node.line, f"the {namespace} name {node.name!r} is reserved")
        first = holders.setdefault((namespace, node.name), node)
        if first is not node:
            raise LineError(
                node.line, f"duplicate {namespace} name {node.name!r}: line {first.line} has it too"
            )
