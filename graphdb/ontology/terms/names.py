"""The role of each attribute, and the namespaces in which names must be unique."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from graphdb.ontology.scaffold import (
    CHILD,
    INSTANCE_ROLES,
    NAME,
    PARENT,
    PROJECTS,
    RELATIONSHIPS,
    SCAFFOLD,
)
from graphdb.ontology.terms.blueprint import Role
from graphdb.ontology.terms.declarations import Said
from graphdb.ontology.terms.hierarchy import Hierarchy
from graphdb.ontology.terms.keys import NAMESPACE_OF
from graphdb.ontology.terms.nodes import Node, NodeTable
from graphdb.ontology.terms.term import LineError
from graphdb.values.languages import words_of

_RESERVED: Final = {("property", "name"), ("relationship", "Parent"), ("relationship", "Child")}


def assign_roles(
    nodes: NodeTable,
    hierarchy: Hierarchy,
    declared: Mapping[Node, Said],
    labels: Mapping[Node, int],
    keys: Mapping[Node, int],
) -> dict[Node, Role]:
    """`labels` have a reciprocal and `keys` hold a value, each first on the given line."""
    under_relationships = hierarchy.descendants(nodes.scaffold(RELATIONSHIPS))
    roles: dict[Node, Role] = {}
    for node, said in declared.items():
        kind = "instance" if said.value in INSTANCE_ROLES else "attribute"
        if node.kind != kind:
            raise LineError(said.line, f"the role {said.value} is for an {kind}, not for {node}")
        roles[node] = said.value
    for node in nodes:
        if node.kind != "attribute" or node.nref in SCAFFOLD:
            continue
        if node in declared:
            roles[node] = declared[node].value
        elif node in labels:
            roles[node] = "label"
        elif under_relationships.get(node):
            roles[node] = "group"
        elif node in under_relationships and node not in keys:
            roles[node] = "label"
        else:
            roles[node] = "property"
        if node in labels and roles[node] != "label":
            raise LineError(
                labels[node],
                f"{node} can't label a relationship:"
                f" line {declared[node].line} gives it the role {roles[node]}",
            )
        if node in keys and roles[node] != "property":
            what = "the engine's" if roles[node] == "engine" else f"a relationship {roles[node]}"
            raise LineError(keys[node], f"{node} is {what}, so it can't hold a value")
    return roles


def subjects_of(
    nodes: NodeTable, hierarchy: Hierarchy, roles: Mapping[Node, Role]
) -> dict[Node, str]:
    """What each node is: its role, "project", or else its kind."""
    projects = nodes.scaffold(PROJECTS)
    subjects: dict[Node, str] = {node: roles.get(node, node.kind) for node in nodes}
    for node in nodes:
        if node.kind == "instance" and projects in hierarchy.parents[node]:
            subjects[node] = "project"
    subjects |= dict.fromkeys(map(nodes.scaffold, (PARENT, CHILD)), "part-of label")
    return subjects | {nodes.scaffold(NAME): "property"}


def check_names(
    subjects: Mapping[Node, str], aliases: Mapping[Node, Said], translations: Mapping[Node, Said]
) -> None:
    named = [(node, node.name, node.line) for node in subjects if node.nref not in SCAFFOLD]
    named += [(node, name, said.line) for node, said in aliases.items() for name in said.value]
    own = {(node, name) for node, name, _ in named}
    for node, said in translations.items():
        if subjects[node] != "engine":
            default = "name" if node.nref == NAME else node.name
            words = (w for w in words_of(said.value) if w != default and (node, w) not in own)
            named += [(node, word, said.line) for word in words]
    lines: dict[tuple[str, str], int] = {}
    for node, name, line in named:
        is_label = subjects[node] == "part-of label"
        namespace = "relationship" if is_label else NAMESPACE_OF.get(subjects[node])
        if namespace is None:
            continue
        if (namespace, name) in _RESERVED:
            raise LineError(line, f"the {namespace} name {name!r} is reserved")
        if first := lines.get((namespace, name)):
            raise LineError(line, f"duplicate {namespace} name {name!r}: line {first} has it too")
        lines[namespace, name] = line
