"""The names that nodes have in languages: reading them, finding by them, and an instance's own."""

from __future__ import annotations

from typing import Any

from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import languages, scaffold
from graphdb.storage import translations
from graphdb.values.languages import Names, Translations, name_in, with_names, words_of


def translations_of(graph: Graph, node: int) -> Translations:
    if node < 0:
        return graph.ontology.translations.get(-node, {})
    return translations.read(graph.tx, node)


def name_of(graph: Graph, node: int, tag: str | None) -> Any:
    """The name in a language, or in a broader one, or else the default name."""
    default = graph.ontology.name(-node) if node < 0 else graph.local(node, scaffold.NAME)
    return (tag and name_in(translations_of(graph, node), tag)) or default


def instances_named(graph: Graph, word: str, tag: str | None) -> list[int]:
    """By nref. See `answers_to`."""
    found = {*graph.tx.holders_of(scaffold.NAME, word), *translations.holders(graph.tx, word)}
    # The environment's index has its other nodes too.
    return [n for n in sorted(found) if graph.tx.record(n) and answers_to(graph, n, word, tag)]


def answers_to(graph: Graph, node: int, word: str, tag: str | None) -> bool:
    """Whether it is any of the node's names, or one that a reader of the language would use."""
    return word == name_of(graph, node, tag) or word in words_of(translations_of(graph, node), tag)


def set_names(writer: GraphWriter, node: int, tag: str, names: Names) -> bool:
    """Replace an instance's names in one language, and say whether that changed them."""
    old = translations_of(writer, node)
    if names.words and tag not in writer.ontology.languages():
        languages.declare(writer.editor(), tag)
    translations.put(writer.tx, node, new := with_names(old, tag, names))
    return new != old
