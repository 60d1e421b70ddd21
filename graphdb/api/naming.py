"""Names in languages, which an environment and a project both have."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

from graphdb.api.common import Common
from graphdb.errors import ValidationError
from graphdb.instances import naming
from graphdb.instances.copies import copy_node, detached
from graphdb.ontology import lookup, scaffold
from graphdb.ontology.lookup import Named
from graphdb.values.entities import Node
from graphdb.values.languages import Names, checked_tag


class Naming(Common):
    @abc.abstractmethod
    def _set_names(self, node: Any, tag: str, name: object, aliases: object) -> None: ...

    def set_name(
        self,
        node: Named,
        name: str | None,
        *,
        language: str | None = None,
        aliases: Sequence[str] | None = None,
    ) -> None:
        """Give a node its name in a language, such as `de` or `pt-BR`, or else its default name.

        `aliases` replaces those that it has in the language. A name of None removes the name, and
        the aliases too unless some are given. A class, attribute, relationship, rule or project
        can't take a word that another of its kind goes by: that raises `ValidationError`.
        """
        if language is not None:
            self._set_names(node, checked_tag(language), name, aliases)
        elif aliases is not None:
            raise ValidationError("aliases need a language; 'und' stands for none in particular")
        else:
            self.update_node_avps(node, {scaffold.NAME: name})

    def name_of(self, node: Named, *, language: str | None = None) -> Any:
        """The name in a language. `de-AT` falls back to `de`, and then to the default name."""
        tag = None if language is None else checked_tag(language)
        with self._reading() as graph:
            return detached(naming.name_of(graph, self._node(graph, node), tag))

    def names_of(self, node: Named) -> dict[str, Names]:
        """The name and aliases that a node has in each language, by tag."""
        with self._reading() as graph:
            return dict(naming.translations_of(graph, self._node(graph, node)))

    def nodes_named(self, name: str, *, language: str | None = None) -> list[Node]:
        """The nodes that have this as their default name, or as any name or alias, by nref.

        With `language`, only their aliases in it count, and what `name_of` gives for it.
        """
        tag = None if language is None else checked_tag(language)
        name = lookup.checked_name(name, "node")
        with self._reading() as graph:
            if graph.home.project:
                found = naming.instances_named(graph, name, tag)
            else:
                ontology = graph.ontology
                live = map(ontology.node_id, filter(ontology.live, sorted(ontology.records)))
                found = [node for node in live if naming.answers_to(graph, node, name, tag)]
            return [copy_node(graph, node) for node in found]
