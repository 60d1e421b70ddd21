"""The names that the shell offers, finds and shows. All of them come through here."""

from __future__ import annotations

import functools

from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Namespace, Ontology
from graphdb.query.syntax import tables
from graphdb.values.spelling import as_literal, as_name


def current_names(ontology: Ontology, namespace: Namespace) -> list[str]:
    """Sorted, and without former names."""
    names = {ontology.name(nref) for nref in ontology.names[namespace].values()}
    return sorted(names, key=lambda name: (name.casefold(), name))


def named(ontology: Ontology, namespace: Namespace, name: str) -> int | None:
    return ontology.names[namespace].get(name)


def name_of(ontology: Ontology, nref: int) -> str:
    return ontology.stored_name(nref) if nref == scaffold.NAME else ontology.name(nref)


def caption(graph: Graph, node: int) -> str:
    """An instance as people know it, such as `Van 7 (:Car) #12`."""
    name = graph.local(node, scaffold.NAME)
    labels = "".join(f":{as_name(label)}" for label in graph.labels(node))
    words = [
        name if isinstance(name, str) else "" if name is None else as_literal(name),
        labels and f"({labels})",
        f"#{node}",
    ]
    return " ".join(filter(None, words))


@functools.cache
def keywords() -> tuple[frozenset[str], frozenset[str]]:
    """The grammar's keywords, and those of them that can begin a statement."""
    grammar = tables.load()
    every = tables.keywords()
    return every, every.intersection(grammar.moves[grammar.start])
