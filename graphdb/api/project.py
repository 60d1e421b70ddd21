"""A project: instances, their part-of tree and their relationships."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self

from graphdb.api.bulk import Bulk
from graphdb.api.common import as_list, as_mapping
from graphdb.api.exchange import GraphExchange
from graphdb.api.handle import Handle
from graphdb.api.learning import RuleLearning
from graphdb.api.naming import Naming
from graphdb.api.retries import retried
from graphdb.api.rules import RuleChecking
from graphdb.api.searching import Searching
from graphdb.api.sessions import Access, Frozen
from graphdb.api.table_import import TableImport
from graphdb.api.templates import Viewing
from graphdb.errors import ValidationError
from graphdb.instances import connections, naming
from graphdb.instances.copies import copy_node, copy_row, detached
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup, scaffold
from graphdb.ontology.lookup import Named, NodeArgument
from graphdb.ontology.templates import TemplateArgument
from graphdb.query import ParsedQuery, Stream, engine, prepare
from graphdb.storage.guards import guarded
from graphdb.storage.layout import project_path
from graphdb.values.entities import Explanation, Node, Path, Relationship
from graphdb.values.languages import revised
from graphdb.values.nrefs import Nref
from graphdb.values.types import flag

if TYPE_CHECKING:
    from graphdb.api.environment import Environment


class Project(Naming, TableImport, GraphExchange, RuleChecking, RuleLearning, Searching, Viewing):
    """A set of instances under the environment's ontology. `Environment.project` gives one.

    Each call is a transaction of its own, unless it is inside `transaction()`. An open project
    adds the classes, attributes and relationships that a write names; a strict one refuses them.
    """

    def __init__(self, handle: Handle, name: str, access: Access) -> None:
        self.name = name
        self._handle = handle
        self._access = access

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} of {self._handle.database.path!r}>"

    @property
    def environment(self) -> Environment:
        """The environment that the project is in. Closing it closes the project too."""
        from graphdb.api.environment import Environment

        self._handle.check_open()
        return Environment(self._handle)

    @property
    def cache_directory(self) -> str:
        """Where tools may keep what they can compute again. It may not exist yet.

        It goes when the project is dropped, and is in no backup or dump.
        """
        with self._reading() as graph:
            return os.path.join(
                project_path(self._handle.database.path, graph.home.project), "cache"
            )

    @property
    def revision(self) -> int | None:
        """How many commits have changed it. None while the caller's transaction has changes."""
        with self._reading() as graph:
            return None if graph.tx.dirty else graph.tx.generation

    @guarded
    def transaction(self) -> Iterator[Project]:
        """Commit the block's writes together, or roll them back if it raises.

        It gives an object with the project's methods. Calls on the project itself join in only
        from the same thread and asyncio task. A call that fails inside it, or a nested
        transaction, rolls back alone. A value that a constraint requires may be missing until the
        commit, which is also when enforced rules are checked.
        """
        with self._access.transaction() as access:
            yield Project(self._handle, self.name, access)

    @guarded
    def bulk(self) -> Iterator[Bulk]:
        """Create many instances and relationships from columns: all of them, or none.

        Until the block ends, the project can be used only through the object that it gives.
        """
        with self._writing() as writer:
            bulk, session = Bulk(writer), self._handle.database.sessions[writer.home.project]
            try:
                session.in_bulk = True
                yield bulk
                bulk._finish()
            finally:
                bulk._writer, session.in_bulk = None, False

    def snapshot(self) -> Snapshot:
        """A read-only view of what is committed now. Close it soon: it keeps pages from reuse."""
        graph, catalog = self._access.committed(), self._handle.database.catalog
        if catalog.own_editor():
            graph.ontology = catalog.committed()
        return Snapshot(self._handle, self.name, Frozen(graph))

    def stream(
        self,
        text: str | ParsedQuery,
        params: Mapping[str, Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> Stream:
        """Run a query and compute its rows as they are read, all from one snapshot.

        A query that writes, or one inside a transaction, runs to its end first. `timeout` counts
        from this call, the reader's pauses included; a row that is asked for later raises
        `LimitError`.
        """
        query = prepare(text, self._handle.library)
        view = None if query.writes or query._checked.command else self._access.for_streaming()
        if view is None:
            return Stream.of(self.query(query, params, timeout=timeout))
        return engine.stream(
            view.reading, view.release, query, params, self._handle.library, timeout
        )

    # Instances

    @retried
    def create_instance(
        self,
        name: Any,
        cls: Named | Sequence[Named] | None,
        parent: NodeArgument | None = None,
        *,
        values: Mapping[Any, Any] | None = None,
    ) -> Nref:
        """Create an instance of one or several classes, as a part of `parent` if one is given."""
        with self._writing() as writer:
            whole = None if parent is None else writer.instance(parent)
            classes = [writer.mention("class", each) for each in as_list(cls)]
            own = writer.mention_values(as_mapping(values, "values"))
            if name is not None:
                name = writer.checked(scaffold.NAME, name)
                again = own.pop(scaffold.NAME, None)
                if again is not None and writer.checked(scaffold.NAME, again) != name:
                    raise ValidationError("the name is given twice, as an argument and in values")
                own = {scaffold.NAME: name} | own
            return writer.nref(writer.create(classes, own, whole))

    def get_node(self, nref: NodeArgument) -> Node:
        with self._reading() as graph:
            return copy_node(graph, graph.instance(nref))

    def get_instance(self, nref: NodeArgument) -> Node:
        """The same as `get_node`: all of a project's nodes are instances."""
        return self.get_node(nref)

    def instances(self, cls: Named) -> list[Node]:
        """The members of the class and of its subclasses, by nref."""
        return self._copies(
            lambda graph: sorted(
                graph.members(graph.ontology.family(lookup.named(graph.ontology, "class", cls)))
            )
        )

    @retried
    def update_node_avps(self, node: NodeArgument, mapping: Mapping[Any, Any]) -> None:
        """Set local values by attribute; None removes one."""
        with self._writing() as writer:
            instance = writer.instance(node)
            writer.set_values(instance, writer.mention_values(as_mapping(mapping, "mapping")))

    @retried
    def set_classes(self, instance: NodeArgument, classes: Named | Sequence[Named]) -> None:
        """Replace the instance's direct classes."""
        with self._writing() as writer:
            node = writer.instance(instance)
            writer.set_classes(node, [writer.mention("class", each) for each in as_list(classes)])

    @retried
    def delete_node(self, nref: NodeArgument, *, detach: bool = False, parts: bool = False) -> None:
        """Delete an instance. One with connections or parts raises `ConstraintError`, unless:

        `parts` deletes its whole part-of subtree too. `detach` deletes the connections, and makes
        any parts that are not deleted top-level.
        """
        detach, parts = flag(detach, "detach"), flag(parts, "parts")
        with self._writing() as writer:
            doomed = [writer.instance(nref)]
            if parts:
                for node in doomed:
                    doomed += writer.parts(node)
            writer.delete(dict.fromkeys(reversed(doomed)), detach=detach)

    # Part-of

    @retried
    def set_parent(self, instance: NodeArgument, parent: NodeArgument | None) -> None:
        """Make the instance a part of another, or top-level with None."""
        with self._writing() as writer:
            whole = None if parent is None else writer.instance(parent)
            writer.set_parent(writer.instance(instance), whole)

    def children(self, nref: NodeArgument) -> list[Node]:
        """The direct parts, by nref."""
        return self._copies(lambda graph: graph.parts(graph.instance(nref)))

    def compositional_ancestors(self, instance: NodeArgument) -> list[Node]:
        """The wholes that the instance is in, nearest first."""
        return self._copies(lambda graph: graph.wholes(graph.instance(instance)))

    # Relationships

    @retried
    def add_relationship(
        self,
        source: Named,
        characterization: Named,
        target: Named,
        reciprocal: Named | None = None,
        *,
        values: Mapping[Any, Any] | None = None,
        reciprocal_values: Mapping[Any, Any] | None = None,
        template: TemplateArgument | None = None,
    ) -> Relationship:
        """Write a pair of rows, and return the one from source to target.

        The label's `target_kind` says whether the target is an instance or a node of the
        environment. `reciprocal` must agree with the declared one, or declares it if none is.
        `template` is the context that the pair belongs to, and one of its ends must have it.
        """
        both = as_mapping(values, "values"), as_mapping(reciprocal_values, "reciprocal_values")
        with self._writing() as writer:
            edge, row = connections.add(
                writer, source, characterization, target, reciprocal, *both, template
            )
            return copy_row(writer, edge, row)

    @retried
    def remove_relationship(
        self,
        source: Relationship | Named,
        characterization: Named | None = None,
        target: Named | None = None,
        *,
        template: TemplateArgument | None = None,
    ) -> None:
        """Remove a pair, given either of its rows or its id, which takes a scan to find.

        Given a source, a label and a target, it removes every such pair, or just those under
        `template`. Raises `NotFoundError` if there is none.
        """
        with self._writing() as writer:
            for edge in connections.find(writer, source, characterization, target, template):
                writer.disconnect(edge)

    def find_path(
        self,
        start: NodeArgument,
        end: NodeArgument,
        via: Named | Sequence[Named] | None = None,
        *,
        template: TemplateArgument | None = None,
    ) -> Path | None:
        """A shortest path between two instances, or None.

        It follows the relationships or groups in `via`, each in its own direction. Without `via`
        it follows any connection either way, and no part-of link. `template` keeps it to the
        connections made under that one.
        """
        with self._reading() as graph:
            names = None if via is None else as_list(via)
            ends = graph.instance(start), graph.instance(end)
            return connections.find_path(graph, *ends, names, template)

    # Inheritance

    def resolve_value(self, instance: NodeArgument, attribute: Named) -> Any:
        """The first value found: local, of a class, of a whole, then of a neighbour; or None.

        An attribute that declares `inherit` is looked for only that far.
        """
        with self._reading() as graph:
            node, nref = graph.instance(instance), _attribute(graph, attribute)
            return None if nref is None else detached(graph.inheritance.resolve(node, nref))

    def explain_value(self, instance: NodeArgument, attribute: Named) -> Explanation:
        """What `resolve_value` finds, where it comes from, and which values it shadows."""
        with self._reading() as graph:
            node, nref = graph.instance(instance), _attribute(graph, attribute)
            found = [
                Explanation(detached(value), level, graph.nref(source))
                for value, level, source in (
                    [] if nref is None else graph.inheritance.explain(node, nref)
                )
            ]
        if not found:
            return Explanation(None, None, None)
        return Explanation(found[0].value, found[0].level, found[0].source, found[1:])

    @retried
    def _set_names(self, node: NodeArgument, tag: str, name: object, aliases: object) -> None:
        with self._writing() as writer:
            instance = writer.instance(node)
            names = revised(naming.translations_of(writer, instance), tag, name, aliases)
            naming.set_names(writer, instance, tag, names)

    def _reading(self) -> AbstractContextManager[Graph]:
        return self._access.reading()

    def _writing(self) -> AbstractContextManager[GraphWriter]:
        return self._access.writing()

    def _node(self, graph: Graph, given: NodeArgument) -> int:
        return graph.instance(given)

    def _copies(self, choose: Callable[[Graph], Iterable[int]]) -> list[Node]:
        with self._reading() as graph:
            return [copy_node(graph, node) for node in choose(graph)]


class Snapshot(Project):
    """A project and its ontology as they were at one moment. Writes raise `ImmutableError`."""

    def __init__(self, handle: Handle, name: str, access: Frozen) -> None:
        super().__init__(handle, name, access)
        self._close = weakref.finalize(self, access.release)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()


def _attribute(graph: Graph, given: Named) -> int | None:
    """A name that nothing has ever had a value for is no error: it has no value."""
    if isinstance(given, str):
        return lookup.find(graph.ontology, "property", given)
    return lookup.named(graph.ontology, "property", given)
