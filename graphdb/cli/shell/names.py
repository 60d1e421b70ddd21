"""The names that the shell offers, finds and shows. All of them come through here."""

from __future__ import annotations

import functools

from graphdb.instances import naming
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.ontology.translated import TranslatedOntology
from graphdb.query.syntax import tables
from graphdb.values.languages import words_of
from graphdb.values.spelling import as_literal, as_name


def in_language(graph: Graph, tag: str | None) -> Graph:
    return Graph(graph.tx, TranslatedOntology(graph.ontology, tag), graph.home) if tag else graph


def language_of(ontology: Ontology) -> str | None:
    return ontology.language if isinstance(ontology, TranslatedOntology) else None


def current_names(ontology: Ontology, namespace: Namespace) -> list[str]:
    """Sorted, and without former names. They are those of its language, or else of every one."""
    names, tag = set(), language_of(ontology)
    for nref in ontology.names[namespace].values():
        names |= {ontology.name(nref), *words_of(ontology.translations.get(nref, {}), tag)}
    return sorted(names, key=lambda name: (name.casefold(), name))


def named(ontology: Ontology, namespace: Namespace, name: str) -> int | None:
    return ontology.holder(namespace, name)


def name_of(ontology: Ontology, nref: int) -> str:
    name = ontology.name(nref)
    return ontology.stored_name(nref) if (nref, name) == (scaffold.NAME, "name") else name


def caption(graph: Graph, node: int) -> str:
    """An instance as people know it, such as `Van 7 (:Car) #12`."""
    name = naming.name_of(graph, node, language_of(graph.ontology))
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
