"""The labels, types and property keys that a query names, and what to tell its author of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from graphdb.ontology import lookup
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.query.checks import Checked
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree


class Mention(NamedTuple):
    namespace: Namespace
    name: str
    offset: int


def written(query: tree.Syntax) -> Iterator[Mention]:
    """The names that must exist for the query's writes. Removing something needs none."""
    for node in tree.walk(query):
        match node:
            case tree.Create(patterns):
                yield from (mention for pattern in patterns for mention in _in_pattern(pattern))
            case tree.Merge(pattern):
                yield from _in_pattern(pattern)
            case tree.SetLabels(_, labels, False):
                yield from (Mention("class", label, node.offset) for label in labels)
            case tree.SetProperty(_, key, value):
                yield from _keys(tree.MapOf(((key, value),)), node.offset)
            case tree.SetProperties(_, value):
                yield from _keys(value, node.offset)


def warnings(checked: Checked, ontology: Ontology) -> list[str]:
    found: dict[str | None, None] = {}
    for namespace, name in dict.fromkeys(named(checked)):
        nref = ontology.names[namespace].get(name)
        if nref is not None:
            found[lookup.alias_notice(ontology, nref, name)] = None
        elif not (checked.writes and namespace == "property"):  # A map may yet add the key.
            found[lookup.unknown_notice(ontology, namespace, name)] = None
    for name in _compared_with_type(checked.query):
        label = ontology.names["relationship"].get(name)
        if label is not None and (first := ontology.name(ontology.first_label(label))) != name:
            found[f"type() gives a relationship's first name, {first!r}, and never {name!r}"] = None
    return list(filter(None, found))


def _in_pattern(pattern: tree.Pattern) -> Iterator[Mention]:
    for node in pattern.nodes:
        yield from (Mention("class", label, node.offset) for label in node.labels)
        yield from _keys(node.properties, node.offset)
    for step in pattern.relationships:
        yield from (Mention("relationship", name, step.offset) for name in step.types)
        yield from _keys(step.properties, step.offset)


def _keys(properties: tree.Expression | None, offset: int) -> Iterator[Mention]:
    if isinstance(properties, tree.MapOf):
        for key, value in properties.entries:
            if value != tree.Literal(None):
                yield Mention("property", key, offset)


def named(checked: Checked) -> Iterator[tuple[Namespace, str]]:
    """The labels and types, and the keys that are known to be those of a node or relationship."""

    def is_a(subject: tree.Expression, wanted: Type) -> bool:
        return isinstance(subject, tree.Variable) and checked.types.get(subject.name) == wanted

    for node in tree.walk(checked.query):
        match node:
            case tree.Pattern():
                yield from ((namespace, name) for namespace, name, _ in _in_pattern(node))
            case tree.HasLabels(subject, labels) | tree.SetLabels(subject, labels):
                space: Namespace = "relationship" if is_a(subject, Type.RELATIONSHIP) else "class"
                yield from ((space, label) for label in labels)
            case tree.Property(subject, key) | tree.SetProperty(subject, key):
                if is_a(subject, Type.NODE) or is_a(subject, Type.RELATIONSHIP):
                    yield "property", key
            case tree.SetProperties(_, value):
                yield from (("property", key) for _, key, _ in _keys(value, 0))
            case tree.Call("resolve" | "origin", (_, tree.Literal(str(key)))):
                yield "property", key
            case tree.RelationshipPattern(template=tree.Literal(str(name))) | tree.Call(
                "isunder" | "view", (_, tree.Literal(str(name)))
            ):
                yield "template", name


def _compared_with_type(query: tree.Syntax) -> Iterator[str]:
    for node in tree.walk(query):
        if isinstance(node, tree.Comparison) and node.operator in ("=", "<>", "IN"):
            for one, other in (node.left, node.right), (node.right, node.left):
                if isinstance(one, tree.Call) and one.name == "type":
                    items = other.items if isinstance(other, tree.ListOf) else (other,)
                    literals = (item.value for item in items if isinstance(item, tree.Literal))
                    yield from (value for value in literals if isinstance(value, str))
