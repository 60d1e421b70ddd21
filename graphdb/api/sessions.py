"""How a call reaches a project: in a transaction of its own, in an open one, or in a snapshot."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from types import TracebackType
from typing import TYPE_CHECKING, Protocol

from graphdb.api.owners import Owner
from graphdb.errors import (
    BusyError,
    ImmutableError,
    LimitError,
    NotFoundError,
    StorageError,
    ValidationError,
)
from graphdb.instances import constraints
from graphdb.instances.graph import Graph
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import lookup
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.storage.empty import empty_transaction
from graphdb.storage.failures import FAILURES, storage_error
from graphdb.storage.guards import end_abandoned, guarded, holding
from graphdb.storage.journal import Journal
from graphdb.storage.locks import FileLock
from graphdb.storage.store import Store
from graphdb.storage.writing import WriteTransaction
from graphdb.values.nrefs import Home

if TYPE_CHECKING:
    from graphdb.api.handle import Handle
    from graphdb.rules.enforcement import Enforcement


class Session:
    """An open write transaction on a project."""

    def __init__(
        self,
        tx: WriteTransaction,
        gate: FileLock,
        ontology: Ontology,
        incomplete: constraints.Incomplete | None,
    ) -> None:
        self.owner = Owner.current()
        self.tx = tx
        self.gate = gate
        self.incomplete = incomplete  # None if it is only one statement.
        self.innermost: tuple[Owner, Joined] | None = None  # Of the nested transactions.
        self.in_bulk = False  # Some of its pairs are then not stored yet.
        self._began_under = ontology
        if ontology.names["rule"] and _enforcement(ontology).reads:
            tx.journal = Journal()

    def end_statement(self, first_nref: int, writer: GraphWriter) -> None:
        """Instances from `first_nref` on get their parts. It is 0 if no rule makes any."""
        if first_nref:
            _enforcement(writer.ontology).parts.complete(writer, first_nref)
            writer.check_constraints()
        if self.incomplete is None:
            self.check_rules(Graph(self.tx, writer.ontology, writer.home))

    def check_rules(self, graph: Graph) -> None:
        if graph.ontology.names["rule"] and self.tx.dirty:
            _enforcement(graph.ontology).check(graph, self.tx.journal, self._began_under)

    def check_not_in_bulk(self) -> None:
        if self.in_bulk:
            raise ValidationError("the project can't be used until its bulk write has ended")

    def check_turn(self, access: Access) -> None:
        """A write inside another task's nested transaction would be rolled back with that."""
        if (
            self.innermost
            and access is not self.innermost[1]
            and not self.innermost[0].is_calling()
        ):
            raise BusyError("another asyncio task has a nested transaction open on this project")


def _enforcement(ontology: Ontology) -> Enforcement:
    from graphdb.rules.enforcement import Enforcement

    return Enforcement.of(ontology)


class Access(Protocol):
    def reading(self) -> AbstractContextManager[Graph]: ...

    def writing(self) -> AbstractContextManager[GraphWriter]:
        """One statement, which takes effect whole or not at all."""

    def transaction(self) -> AbstractContextManager[Access]: ...

    def committed(self) -> Graph:
        """A new snapshot, which the caller closes."""

    def for_streaming(self) -> Frozen | None:
        """A snapshot for a read that stays open; None if the caller's writes must be seen."""


class Reading:
    """Lends a graph. Every read pays for this, so it is a class and not a generator."""

    __slots__ = ("_end", "_graph")

    def __init__(self, graph: Graph, end: Callable[[], None] | None) -> None:
        self._graph = graph
        self._end = end

    def __enter__(self) -> Graph:
        return self._graph

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._end:
            self._end()
        if isinstance(error, FAILURES):
            raise storage_error(self._graph.tx.store.path, error) from None


class Direct:
    """A call joins the caller's open transaction, if there is one, and else runs in its own."""

    def __init__(self, handle: Handle, ontology: Ontology, name: str) -> None:
        project = lookup.named(ontology, "project", name)
        self.handle = handle
        self.home = Home(ontology.home.database, project)
        self.store: Store = handle.database.store_of(project)
        self.store.forget_if_replaced()
        self._catalog, self._sessions = handle.database.catalog, handle.database.sessions
        self._checked: Ontology | None = None  # A committed version that has this project.
        self._name = name
        self._token = ontology.trait(project, "token")

    def ontology(self) -> Ontology:
        """The newest ontology, which must still have this project."""
        return self._still_in(self.handle.database.catalog.current())

    def _still_in(self, ontology: Ontology) -> Ontology:
        record = ontology.records.get(self.home.project)
        if record is None or record.traits.get("token") != self._token:
            self.store.close()  # Its files keep their room on the disk while they are open.
            raise NotFoundError(f"project {self._name!r} no longer exists")
        return ontology

    def own_session(self) -> Session | None:
        sessions = self.handle.database.sessions
        if not sessions:
            return None
        end_abandoned()
        session = sessions.get(self.home.project)
        if session is None or not session.owner.is_calling():
            return None
        session.check_not_in_bulk()
        return session

    def for_streaming(self) -> Frozen | None:
        changing = self.own_session() or self.handle.database.catalog.own_editor()
        return None if changing else Frozen(self.committed())

    def reading(self) -> Reading:
        if self._sessions and (session := self.own_session()):
            return Reading(Graph(session.tx, self.ontology(), self.home), None)
        graph = self.committed()
        return Reading(graph, graph.tx.close)

    def committed(self) -> Graph:
        """A new snapshot. It shows the caller's own changes to the ontology."""
        if self.handle.closed:
            self.handle.check_open()
        catalog = self._catalog
        try:
            tx, ontology = catalog.snapshot(self.store)
        except StorageError:
            self.ontology()
            raise
        try:
            if catalog.editing and (editor := catalog.own_editor()):
                ontology = self._still_in(editor.ontology)
            elif ontology is not self._checked:
                self._checked = self._still_in(ontology)
            return Graph(tx, ontology, self.home)
        except BaseException:
            tx.close()
            raise

    @guarded
    def writing(self) -> Iterator[GraphWriter]:
        with self._session(None) as session, self.statement(session) as writer:
            yield writer

    @guarded
    def transaction(self) -> Iterator[Access]:
        with self._session({}) as session, Joined(self, session).block() as joined:
            yield joined

    @guarded
    def statement(self, session: Session) -> Iterator[GraphWriter]:
        """The names that a statement adds are committed as it ends, before the project is."""
        catalog, timeout = self.handle.database.catalog, self.handle.timeout
        editor: Editor | None = None
        with holding() as held:

            def edit() -> Editor:
                nonlocal editor
                editor = editor or catalog.begin(held, timeout, timeout)
                return editor

            writer = GraphWriter(session.tx, self.ontology(), self.home, edit, session.incomplete)
            try:
                if writer.ontology.names["rule"]:
                    creates = _enforcement(writer.ontology).parts.wholes
                    first_nref = session.tx.last_nref() + 1 if creates else 0
                    writer.apply_rules = partial(session.end_statement, first_nref)
                yield writer
                writer.finish()
            except FAILURES as error:
                failed = editor.tx if editor and editor.tx.is_ruined() else session.tx
                raise failed.store.failure(error) from None
            except MemoryError:
                raise LimitError("the write ran out of memory") from None
            if editor:
                catalog.commit(editor)

    def check_writable(self) -> None:
        self.handle.check_writable()
        if self.handle.database.catalog.own_editor():
            raise ValidationError(
                "a project can't be written inside env.transaction(): change the ontology first, "
                "or open the project's transaction around it and write after it"
            )

    @guarded
    def _session(self, incomplete: constraints.Incomplete | None) -> Iterator[Session]:
        """A new transaction, or a savepoint in the caller's."""
        self.check_writable()
        if session := self.own_session():
            session.check_turn(self)
            with session.tx.savepoint():
                yield session
            return
        database, project, timeout = self.handle.database, self.home.project, self.handle.timeout
        if other := database.sessions.get(project):
            other.owner.refuse_other_task(f"project {self._name!r}")
        deadline = time.monotonic() + timeout

        def left() -> float:
            return max(0, deadline - time.monotonic())

        with holding() as held:
            try:
                database.catalog.gate.pass_turnstile(timeout)
                held.append(self.store.lock(left()).close)
                held.append((gate := database.catalog.gate.share(left())).close)
                held.append((tx := self.store.write()).close)
            except StorageError:
                self.ontology()  # Perhaps it was dropped.
                raise
            session = Session(tx, gate, self.ontology(), incomplete)
            try:
                database.sessions[project] = session
                yield session
                if incomplete is not None and tx.is_sound:
                    with Reading(Graph(tx, self.ontology(), self.home), None) as graph:
                        if incomplete:
                            lacking = constraints.surviving(graph, incomplete)
                            constraints.enforce(graph, lacking, None)
                        session.check_rules(graph)
                tx.commit()
            finally:
                del database.sessions[project]


class Joined:
    """Calls on the object that `with db.transaction() as tx` gives. Any task of its thread may."""

    def __init__(self, direct: Direct, session: Session) -> None:
        self._direct = direct
        self.session: Session | None = session  # None once it has ended.

    def committed(self) -> Graph:
        return self._direct.committed()

    def for_streaming(self) -> None:
        return None

    def reading(self) -> Reading:
        direct = self._direct
        return Reading(Graph(self._open_session().tx, direct.ontology(), direct.home), None)

    @guarded
    def writing(self) -> Iterator[GraphWriter]:
        session = self._writable_session()
        with session.tx.savepoint(), self._direct.statement(session) as writer:
            yield writer

    @guarded
    def transaction(self) -> Iterator[Access]:
        session = self._writable_session()
        with session.tx.savepoint(), Joined(self._direct, session).block() as joined:
            yield joined

    @guarded
    def block(self) -> Iterator[Joined]:
        """The time for which it can be used."""
        session = self._open_session()
        outer, inner = session.innermost, (Owner.current(), self)
        try:
            if session.tx.is_nested:
                session.innermost = inner
            yield self
        finally:
            self.session, session.innermost = None, outer

    def _writable_session(self) -> Session:
        session = self._open_session()
        self._direct.check_writable()
        session.check_turn(self)
        return session

    def _open_session(self) -> Session:
        self._direct.store.check_not_forked()
        end_abandoned()
        if self.session is None or self.session.tx.is_closed:
            raise ValidationError("this transaction has ended")
        if not self.session.owner.shares_thread():
            raise ValidationError("a transaction can only be used by the thread that began it")
        self.session.check_not_in_bulk()
        return self.session


class _ReadOnly:
    def writing(self) -> AbstractContextManager[GraphWriter]:
        raise ImmutableError("this view of the project is read-only")

    def transaction(self) -> AbstractContextManager[Access]:
        raise ImmutableError("this view of the project is read-only")


class Frozen(_ReadOnly):
    """Calls on a snapshot. LMDB lets one thread at a time use it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._holders = 1
        self._turn = threading.RLock()

    def release(self) -> None:
        """The snapshot ends when its streams have, too."""
        if self._graph.tx.store.forked_in_use:
            return  # A thread that the child lacks may have had its turn.
        with self._turn:
            self._holders -= 1
            if not self._holders:
                self._graph.tx.close()

    def committed(self) -> Graph:
        raise ValidationError("this is a snapshot already")

    def for_streaming(self) -> Frozen:
        with self.reading():
            self._holders += 1
        return self

    def reading(self) -> Reading:
        self._graph.tx.store.check_not_forked()
        self._turn.acquire()
        if not self._holders:
            self._turn.release()
            raise ValidationError("this snapshot has been closed")
        return Reading(self._graph, self._turn.release)


class Unborn(_ReadOnly):
    """A project that a read-only handle can't create. It is empty until another handle does."""

    def __init__(self, handle: Handle, name: str) -> None:
        self._handle = handle
        self._name = name

    def committed(self) -> Graph:
        self._handle.check_open()
        ontology = self._handle.database.catalog.current()
        if self._name in ontology.names["project"]:
            return Direct(self._handle, ontology, self._name).committed()
        return Graph(empty_transaction(), ontology, Home(ontology.home.database, -1))

    def for_streaming(self) -> Frozen:
        return Frozen(self.committed())

    def reading(self) -> Reading:
        graph = self.committed()
        return Reading(graph, graph.tx.close)
