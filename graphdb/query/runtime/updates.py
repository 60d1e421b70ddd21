"""The writes of a query, on values whose types are known only as it runs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphdb.errors import QueryError, ValidationError
from graphdb.instances import contexts, naming
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup
from graphdb.query.runtime.context import Context
from graphdb.query.runtime.operators import type_error, type_name
from graphdb.query.runtime.signatures import Library
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.languages import assigned, checked_tag
from graphdb.values.refs import EdgeRef, NodeRef, PathRef
from graphdb.values.sharing import check_sharing


class Updater(Context):
    graph: GraphWriter

    def __init__(
        self,
        graph: GraphWriter,
        parameters: dict[str, Any],
        timeout: float | None,
        library: Library,
    ) -> None:
        super().__init__(graph, parameters, timeout, library)
        # Nodes whose DELETE waits for the rest of the statement to remove what holds them.
        self._held: dict[int, None] = {}
        self._attributes: dict[str, int] = {}  # The keys of maps that have been set so far.
        self.held_at = 0  # The place of that DELETE in the query.

    def by_attribute(self, values: Any) -> dict[int, Any]:
        """A map whose keys the query text doesn't show, as values by attribute."""
        writer, found = self.graph, {}
        for key, value in self.local_values(values).items():
            if attribute := self._attributes.get(key):
                found[attribute] = value
                continue
            attribute = self.attribute(key)
            if attribute is not None:
                notice = lookup.alias_notice(writer.ontology, attribute, key)
                if notice and notice not in self.warnings:
                    self.warnings.append(notice)
            if value is not None:
                attribute = self._attributes[key] = writer.mention("property", attribute or key)
                found[attribute] = value
            elif attribute is not None:
                found[attribute] = None
        return found

    def connect(self, label: int, source: int | None, target: int | None, values: Any) -> EdgeRef:
        if source is None or target is None:
            message = "can't create a relationship whose end is null"
            raise QueryError(message, "SemanticError", "MissingNode", "runtime")
        edge = self.graph.connect(label, source, target)
        if values:
            self.graph.set_edge_values(edge, FIRST_ROW, values)
        return edge

    def put_under(self, edge: EdgeRef, name: Any) -> EdgeRef:
        if type(name) is not str:
            raise type_error(f"UNDER takes a template's name, not {type_name(name)}")
        contexts.put_under(self.graph, edge, lookup.named(self.graph.ontology, "template", name))
        return edge

    def set_values(self, subject: Any, changes: dict[int, Any]) -> None:
        if type(subject) is NodeRef:
            self.graph.set_values(subject.id, changes)
        elif type(subject) is EdgeRef:
            self.check_exists(subject)
            self.graph.set_edge_values(subject, FIRST_ROW, changes)
        elif subject is not None:
            raise type_error(f"can't set a property on a value of type {type_name(subject)}")

    def set_map(self, subject: Any, values: Any, replace: bool) -> None:
        if subject is None:
            return
        changes = self.by_attribute(values)
        if replace and type(subject) is NodeRef:
            changes = dict.fromkeys(self.graph.record(subject.id).values) | changes
        elif replace and type(subject) is EdgeRef:
            changes = dict.fromkeys(self.graph.tx.edge_values(subject, FIRST_ROW)) | changes
        self.set_values(subject, changes)

    def set_name(self, node: int | None, language: Any, value: Any) -> None:
        if node is not None:
            writer, tag = self.graph, checked_tag(language)
            writer.own_record(node)
            names = assigned(naming.translations_of(writer, node), tag, value)
            writer.stats["properties_set"] += naming.set_names(writer, node, tag, names)

    def add_labels(self, node: int | None, classes: tuple[int, ...]) -> None:
        if node is not None:
            ontology, own = self.graph.ontology, self.graph.record(node).classes
            # An abstract class can't be a direct one, but the node may have it already.
            covered = [cls for cls in ontology.lineage(own) if ontology.trait(cls, "abstract")]
            self.graph.set_classes(node, [*own, *(c for c in classes if c not in covered)])

    def remove_labels(self, node: int | None, classes: tuple[int, ...]) -> None:
        if node is None:
            return
        ontology, own = self.graph.ontology, self.graph.record(node).classes
        kept = tuple(cls for cls in own if cls not in classes)
        for cls in classes:
            if cls not in own and cls in ontology.lineage(kept):
                through = next(other for other in kept if cls in ontology.lineage((other,)))
                raise ValidationError(
                    f"{self.graph.describe(node)} has the label {ontology.name(cls)} only through "
                    f"its class {ontology.name(through)}; remove that one"
                )
        self.graph.set_classes(node, kept)

    def delete(self, targets: Iterable[Any], detach: bool, offset: int) -> None:
        """Delete all that one clause names: relationships first, so that their nodes are free."""
        writer, nodes = self.graph, dict[int, None]()
        pending, edges = list(targets), list[EdgeRef]()
        for target in self.paced(pending):
            if type(target) is EdgeRef:
                edges.append(target)
            elif type(target) is NodeRef:
                nodes[target.id] = None
            elif type(target) is PathRef:
                pending += [*target.edges, *map(NodeRef, target.nodes)]
            elif type(target) is list:
                check_sharing(target)
                pending += target
            elif target is not None:
                raise type_error(f"can't delete a value of type {type_name(target)}")
        writer.disconnect_all(self.paced(edges))
        if detach and writer.delete_many(nodes, self.tick):
            return
        for node in self.paced(nodes):
            if node > 0 and writer.tx.record(node) is None:
                continue
            if detach or not writer.why_attached(node):
                writer.delete((node,), detach=True)
            else:
                self._held[node], self.held_at = None, offset

    def finish_deleting(self) -> None:
        writer = self.graph
        writer.delete({node: None for node in self._held if writer.tx.record(node)}, detach=False)
