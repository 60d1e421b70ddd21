"""Opening a database, and its environment: the ontology and the projects."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Self, TypeVar

from graphdb.api import copying
from graphdb.api.common import as_list, as_mapping
from graphdb.api.copying import Progress
from graphdb.api.database import Database
from graphdb.api.extensions import extend
from graphdb.api.handle import Handle, library_for
from graphdb.api.naming import Naming
from graphdb.api.project import Project
from graphdb.api.rules import RuleKeeping
from graphdb.api.sessions import Direct, Reading, Unborn
from graphdb.api.templates import TemplateKeeping
from graphdb.errors import NotFoundError, ValidationError
from graphdb.instances.copies import copy_node
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.integrity import Report
from graphdb.ontology import attributes, classes, languages, lookup, nodes, projects
from graphdb.ontology.editor import Editor
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Ontology
from graphdb.query.extensions import Fields, with_function, with_procedure
from graphdb.storage.guards import guarded
from graphdb.storage.layout import remove_tree
from graphdb.values.entities import Node
from graphdb.values.languages import revised
from graphdb.values.nrefs import Nref
from graphdb.values.types import FilePath, brief, checked_path, flag, seconds

R = TypeVar("R")

_ATTRIBUTE_KINDS: dict[object, tuple[Namespace, ...]] = {
    None: ("property", "relationship"),
    "literal": ("property",),
    "name": ("property",),
    "property": ("property",),
    "relationship": ("relationship",),
    "group": ("relationship",),
}


def open(
    path: FilePath,
    *,
    bootstrap_file: FilePath | None = None,
    readonly: bool = False,
    sync: bool = True,
    timeout: float = 10,
    cache_size: int | None = None,
    import_dir: FilePath | None = None,
) -> Environment:
    """Open the database in a directory. A missing one is created, unless `readonly` is set.

    `bootstrap_file` is the `.terms` file that founds a new database; an existing one ignores it.
    With `sync` off, commits don't wait for the disk: they survive a crash of the program, but a
    crash of the machine can damage the database. A writer waits up to `timeout` seconds for
    another, then raises `BusyError`. `cache_size` is how many bytes this process may spend on the
    database's arrays, 1 GiB if no handle says. `import_dir` lets this handle's queries read the
    files under a directory with LOAD CSV.
    """
    timeout, readonly, sync = seconds(timeout), flag(readonly, "readonly"), flag(sync, "sync")
    if cache_size is not None and (type(cache_size) is not int or cache_size < 0):
        raise ValidationError(f"cache_size must be a number of bytes, not {brief(cache_size)}")
    library = library_for(import_dir)
    database = Database.acquire(
        os.path.abspath(checked_path(path)),
        bootstrap_file=None if bootstrap_file is None else checked_path(bootstrap_file),
        create=not readonly,
        sync=sync and not readonly,
    )
    if cache_size is not None:
        database.catalog.store.arrays.resize(cache_size)
    return Environment(Handle(database, readonly=readonly, timeout=timeout, library=library))


def temporary(*, import_dir: FilePath | None = None) -> Environment:
    """A throwaway database, for tests. Closing it deletes it. `import_dir` is as for `open`."""
    import tempfile

    library = library_for(import_dir)
    directory, creator = tempfile.mkdtemp(prefix="graphdb-"), os.getpid()

    def delete() -> None:
        if os.getpid() == creator:
            remove_tree(directory, ignore_errors=True)

    database = Database.acquire(directory, bootstrap_file=None, create=True, sync=False)
    return Environment(
        Handle(database, readonly=False, timeout=10, library=library, after_close=delete)
    )


class Environment(Naming, RuleKeeping, TemplateKeeping):
    """The ontology that all projects of a database share. `graphdb.open` makes one.

    Each change commits by itself, unless it is inside `transaction()`. Repeating a declaration
    returns the same nref, and a conflicting one raises `ValidationError`. A change that existing
    data stands against raises `ConstraintError`, with examples.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._catalog = handle.database.catalog
        try:
            self._catalog.current()
        except BaseException:
            handle.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Environment {self._handle.database.path!r}>"

    def close(self) -> None:
        """Close this handle and its projects. Other handles on the same database stay open."""
        self._handle.close()

    @guarded
    def transaction(self) -> Iterator[Self]:
        """Make several changes to the ontology atomic. No project can be written meanwhile."""
        self._handle.check_writable()
        with self._catalog.edit(self._handle.timeout):
            yield self

    # Upkeep

    def check(self, *, repair: bool = False) -> Report:
        """Look for damage in the environment and in every project, while others use them.

        `repair` rebuilds what is derived from the records and rows, then checks again.
        """
        from graphdb.api import checking

        return checking.check(self._handle, repair=flag(repair, "repair"))

    def backup(self, destination: FilePath, *, progress: Progress | None = None) -> None:
        """Copy what is committed, compacted, to a new or empty directory, while others write.

        The copy is a database itself. `progress` is told the bytes done and the bytes in all.
        """
        copying.backup(self._handle, destination, progress=progress)

    def dump(self, file: FilePath, *, progress: Progress | None = None) -> dict[str, int]:
        """Write what is committed to a portable file for `graphdb.restore`. Returns its counts."""
        return copying.dump(self._handle, file, progress=progress)

    # Functions and procedures

    def register_function(self, name: str, function: Callable[..., Any]) -> None:
        """Let this handle's queries call a Python function, under a name such as `geo.distance`.

        It takes and returns the values that results and parameters hold, null as None. Nothing is
        stored: each process registers its own. Registering a name again replaces the function.
        """
        self._handle.check_open()
        extend(self._handle, with_function(self._handle.library, name, function))

    def register_procedure(
        self,
        name: str,
        procedure: Callable[..., Any],
        outputs: Fields = (),
        *,
        inputs: Fields | None = None,
    ) -> None:
        """Let this handle's queries `CALL` a Python function that yields or returns rows.

        `outputs` names the columns, and `inputs` the arguments, which default to the function's
        own. Either may be a mapping that gives types, as in `{"limit": "INTEGER"}`. A row is a
        tuple, a mapping by column, or for one column the value itself.
        """
        self._handle.check_open()
        extend(self._handle, with_procedure(self._handle.library, name, procedure, inputs, outputs))

    # Projects

    def project(
        self, name: str = "default", *, create: bool = True, strict: bool | None = None
    ) -> Project:
        """A project, created when missing. `strict` turns strictness on or off for good.

        On a read-only handle, a default project that was never created reads as empty.
        """
        self._handle.check_open()
        create, strict = flag(create, "create"), None if strict is None else flag(strict, "strict")
        name, ontology = lookup.checked_name(name, "project"), self._catalog.current()
        nref = ontology.holder("project", name)
        name = name if nref is None else ontology.name(nref)
        if nref is None and create and self._handle.readonly and name == "default":
            return Project(self._handle, name, Unborn(self._handle, name))
        if nref is None and (self._handle.readonly or not create):
            raise NotFoundError(lookup.unknown_notice(ontology, "project", name))
        if nref is None or strict not in (None, bool(ontology.trait(nref, "strict"))):
            create_files = self._handle.database.create_files
            self._change(lambda editor: projects.declare(editor, name, strict, create_files))
            ontology = self._catalog.current()
        return Project(self._handle, name, Direct(self._handle, ontology, name))

    def projects(self) -> list[str]:
        """The names of the projects, sorted."""
        self._handle.check_open()
        return sorted(self._catalog.current().names["project"])

    def drop_project(self, name: str) -> None:
        """Delete a project with all its instances. This can't be part of a transaction."""
        self._handle.check_writable()
        name = lookup.checked_name(name, "project")
        self._handle.database.drop_project(name, self._handle.timeout)

    # Languages

    def languages(self) -> list[str]:
        """The tags of the languages, sorted. The first name in a language adds its node under 4."""
        self._handle.check_open()
        return sorted(self._catalog.current().languages())

    def _set_names(self, node: Named, tag: str, name: object, aliases: object) -> None:
        def change(editor: Editor) -> None:
            nref = lookup.any_node(editor.ontology, node)
            names = revised(editor.ontology.translations.get(nref, {}), tag, name, aliases)
            languages.set_names(editor, nref, tag, names)

        self._change(change)

    # Any node

    def get_node(self, nref: Named) -> Node:
        return self._copies(lambda ontology: [lookup.any_node(ontology, nref)])[0]

    def children(self, nref: Named) -> list[Node]:
        return self._copies(lambda ontology: ontology.children(lookup.any_node(ontology, nref)))

    def update_node_avps(self, node: Named, mapping: Mapping[Any, Any]) -> None:
        """Set values by attribute; None removes one. A class's values are bound for its members.

        Setting `name` renames the node. A class or attribute keeps its old name as an alias.
        """

        def update(editor: Editor) -> None:
            nref = lookup.any_node(editor.ontology, node)
            nodes.refuse_category(editor.ontology, nref)
            for attribute, value in as_mapping(mapping, "mapping").items():
                nodes.set_value(editor, nref, attribute, value)

        self._change(update)

    def delete_node(self, nref: Named, *, detach: bool = False, parts: bool = False) -> None:
        """Delete a class or attribute that nothing uses. A relationship's two names go together.

        `detach` also deletes its connections in the environment, and `parts` an instance's parts.
        """

        def delete(editor: Editor) -> None:
            doomed = lookup.any_node(editor.ontology, nref, prefer_class=False)
            nodes.delete(editor, doomed, detach=flag(detach, "detach"), parts=flag(parts, "parts"))

        self._change(delete)

    # Attributes

    def create_name_attribute(self, name: str) -> Nref:
        """Declare a further kind of name, such as a nickname. Names never inherit."""
        return self._declare(lambda editor: attributes.declare_name(editor, name))

    def create_literal_attribute(
        self,
        name: str,
        type: str | type | None = None,
        *,
        inherit: Literal["none", "class", "parent", "connected"] | None = None,
        relationship_avp: bool = False,
    ) -> Nref:
        """Declare a property. `inherit` is the last level at which its value is looked for."""
        return self._declare(
            lambda editor: attributes.declare_literal(editor, name, type, inherit, relationship_avp)
        )

    def create_relationship_attribute(
        self,
        name: str,
        reciprocal: str,
        target_kind: Literal["instance", "class", "attribute", "category"] = "instance",
        *,
        group: Named | None = None,
    ) -> tuple[Nref, Nref]:
        """Declare a relationship's two names. Equal names make it symmetric."""

        def declare(editor: Editor) -> tuple[Nref, Nref]:
            forward, backward = attributes.declare_pair(
                editor, name, reciprocal, target_kind, group
            )
            return editor.ontology.nref(forward), editor.ontology.nref(backward)

        return self._change(declare)

    def create_relationship_type(self, name: str) -> Nref:
        """Declare a group of relationships."""
        return self._declare(lambda editor: attributes.declare_group(editor, name))

    def get_attribute(self, name: Named, kind: str | None = None) -> Node:
        """A property, relationship or group. `kind` is `literal` or `relationship`.

        It is needed only for a name that is both.
        """
        namespaces = _ATTRIBUTE_KINDS.get(kind) if isinstance(kind, str | None) else None
        if namespaces is None:
            raise ValidationError(f"kind must be 'literal' or 'relationship', not {brief(kind)}")
        return self._copies(lambda ontology: [lookup.attribute(ontology, namespaces, name)])[0]

    def list_attributes(self) -> list[Node]:
        """Every attribute node, the engine's own included, by nref."""
        return self._copies(
            lambda ontology: sorted(
                nref
                for nref, record in ontology.records.items()
                if record.kind == "attribute" and ontology.live(nref)
            )
        )

    def list_relationship_types(self) -> list[Node]:
        """The groups of relationships, by nref."""
        return self._copies(
            lambda ontology: sorted(
                nref
                for nref in set(ontology.names["relationship"].values())
                if ontology.trait(nref, "role") == "group"
            )
        )

    # Classes

    def create_class(
        self, name: str, parent: Named | Sequence[Named] | None = None, *, abstract: bool = False
    ) -> Nref:
        """Declare a class under none, one or several others."""
        return self._declare(
            lambda editor: classes.declare(editor, name, as_list(parent), abstract)
        )

    def add_superclass(self, cls: Named, superclass: Named) -> None:
        self._relate(classes.add_superclass, cls, "class", superclass)

    def remove_superclass(self, cls: Named, superclass: Named) -> None:
        """A class that loses its last superclass becomes a top class."""
        self._relate(classes.remove_superclass, cls, "class", superclass)

    def add_qualifying_characteristic(self, cls: Named, attribute: Named) -> None:
        """Declare that members of the class have this attribute."""
        self._relate(classes.add_characteristic, cls, "property", attribute)

    def get_class(self, name: Named) -> Node:
        return self._copies(lambda ontology: [lookup.named(ontology, "class", name)])[0]

    def subclasses(self, cls: Named) -> list[Node]:
        """The direct subclasses, by nref."""
        return self._copies(
            lambda ontology: ontology.children(classes.parent_of_class(ontology, cls))
        )

    def ancestors(self, cls: Named) -> list[Node]:
        """All superclasses, nearest first."""
        return self._copies(
            lambda ontology: ontology.lineage((lookup.named(ontology, "class", cls),))[1:]
        )

    def inherited_attributes(self, cls: Named) -> list[Node]:
        """The qualifying characteristics of the class and of its ancestors, nearest first."""
        return self._copies(
            lambda ontology: ontology.characteristics((lookup.named(ontology, "class", cls),))
        )

    def _reading(self) -> Reading:
        self._handle.check_open()
        if editor := self._catalog.own_editor():
            return Reading(Graph(editor.tx, editor.ontology, editor.ontology.home), None)
        tx = self._catalog.store.read()
        try:
            ontology = self._catalog.as_of(tx)
        except BaseException:
            tx.close()
            raise
        return Reading(Graph(tx, ontology, ontology.home), tx.close)

    def _writing(self) -> AbstractContextManager[GraphWriter]:
        raise ValidationError(
            "a query can't write the environment's nodes; run it on a project, from env.project()"
        )

    def _node(self, graph: Graph, given: Named) -> int:
        return graph.ontology.node_id(lookup.any_node(graph.ontology, given))

    def _copies(self, choose: Callable[[Ontology], Iterable[int]]) -> list[Node]:
        with self._reading() as graph:
            ontology = graph.ontology
            return [copy_node(graph, ontology.node_id(nref)) for nref in choose(ontology)]

    def _change(self, apply: Callable[[Editor], R]) -> R:
        self._handle.check_writable()
        return self._catalog.change(self._handle.timeout, apply)

    def _declare(self, declare: Callable[[Editor], int]) -> Nref:
        return self._change(lambda editor: editor.ontology.nref(declare(editor)))

    def _relate(
        self,
        apply: Callable[[Editor, int, int], None],
        cls: Named,
        namespace: Namespace,
        other: Named,
    ) -> None:
        def relate(editor: Editor) -> None:
            ontology = editor.ontology
            if not isinstance(cls, str):
                nodes.refuse_category(ontology, lookup.existing(ontology, cls))
            apply(
                editor,
                lookup.named(ontology, "class", cls),
                lookup.named(ontology, namespace, other),
            )

        self._change(relate)
