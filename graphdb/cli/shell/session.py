"""The shell's database, project and transaction.

Outside a transaction it holds no snapshot and no lock between calls. Each call looks for the
database afresh, so it sees one that another process has created or replaced.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Self

import graphdb
from graphdb import Environment, ParsedQuery, Project, Result
from graphdb.api.sessions import Unborn
from graphdb.cli import databases, statements
from graphdb.cli.settings import Settings
from graphdb.cli.shell import names
from graphdb.cli.shell.interrupts import holding_interrupts
from graphdb.errors import GraphDBError, NotFoundError, ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import lookup
from graphdb.query import Stream, engine
from graphdb.query.syntax.commands import Describe, Show


class _RolledBack(Exception):
    """Ends a transaction's block without a commit."""


class Session:
    def __init__(self, settings: Settings, project: str, *, readonly: bool) -> None:
        self.settings = settings
        self.readonly = readonly
        self.language: str | None = None  # The tag of the one in which names are shown.
        self._env: Environment | None = None  # Kept open for its caches.
        self._stand_in: Environment | None = None
        self._cleanup = ExitStack()
        self._transaction: ExitStack | None = None
        self._joined: Project | None = None  # None while the transaction's project is missing.
        self.use(project)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._cleanup:
            if self.in_transaction:
                self.rollback()
            if self._env:
                self._env.close()

    # The project

    def use(self, project: str) -> None:
        if self.in_transaction:
            raise ValidationError("a transaction is open; :commit or :rollback first")
        lookup.checked_name(project, "project")
        if env := self._environment():
            with env._reading() as graph:
                if nref := graph.ontology.translated.get(("project", project)):
                    project = graph.ontology.name(nref)
        if self.readonly:
            with databases.reading(self.settings, project):
                pass
        self.project = project

    def absence(self) -> str | None:
        """What is missing, and so reads as empty. Of the default project nothing is said."""
        if self._joined:
            return None
        if not (env := self._environment()):
            return f"there is no database at {self.settings.data_path}"
        if self.project == "default" or self.project in env.projects():
            return None
        with env._reading() as graph:
            return lookup.unknown_notice(graph.ontology, "project", self.project)

    def view(self) -> Project:
        """The project to read, as the transaction sees it. Nothing is created."""
        if joined := self._join(create=False):
            return joined
        env = self._environment() or self._empty_environment()
        if self.project in env.projects():
            return env.project(self.project)
        return Project(env._handle, self.project, Unborn(env._handle, self.project))

    def reading(self) -> AbstractContextManager[Graph]:
        return self.view()._reading()

    @contextmanager
    def showing(self) -> Iterator[Graph]:
        """The same, with names in the session's language."""
        with self.reading() as graph:
            yield names.in_language(graph, self.language)

    # Statements

    def stream(self, statement: ParsedQuery, parameters: Mapping[str, Any]) -> Stream:
        """The rows of a statement that only reads. Close it before any other call."""
        view, command = self.view(), statement._checked.command
        if self.language and isinstance(command, Show | Describe):
            from graphdb.api.commands import listing

            view.query(statement, parameters)  # For its errors, which have their place.
            with view._reading() as graph:
                return Stream.of(listing(graph, command, self.language))
        if self._joined and not command:
            # The API computes every row first here, lest its caller write between them.
            library = view._handle.library
            return engine.stream(view._reading, lambda: None, statement, parameters, library)
        return view.stream(statement, parameters)

    def write(self, statement: ParsedQuery, parameters: Mapping[str, Any]) -> Result:
        if self.readonly:
            raise engine.refuse_to_write(statement)
        joined = self._join(create=statements.writes_project(statement))
        with self._following_rename() if statement._checked.command else ExitStack():
            if joined:
                return joined.query(statement, parameters)
            self._environment()
            with statements.target(self.settings, self.project, statement) as target:
                return _commit(target, statement, parameters)

    # The transaction

    @property
    def in_transaction(self) -> bool:
        return self._transaction is not None

    def begin(self) -> None:
        """Take the project's write lock, or if this is read-only, a snapshot."""
        if self.in_transaction:
            raise ValidationError("a transaction is open already")
        try:
            self._transaction = ExitStack()
            self._join(create=False)
        except BaseException:
            self.rollback()
            raise

    def commit(self) -> None:
        with holding_interrupts():
            self._leave().close()

    def rollback(self) -> None:
        with holding_interrupts():
            self._leave().__exit__(_RolledBack, _RolledBack(), None)

    def _leave(self) -> ExitStack:
        transaction, self._transaction, self._joined = self._transaction, None, None
        if transaction is None:
            raise ValidationError("no transaction is open; :begin starts one")
        return transaction

    def _join(self, *, create: bool) -> Project | None:
        """The transaction's project. One that is missing waits for the first write."""
        if self._transaction is None or self._joined:
            return self._joined
        env = self._environment()
        if create or (env and self.project in env.projects()):
            with ExitStack() as stack:
                if self.readonly:
                    db = stack.enter_context(databases.reading(self.settings, self.project))
                    joined: Project = stack.enter_context(db.snapshot())
                else:
                    db = stack.enter_context(databases.writing(self.settings, self.project))
                    joined = stack.enter_context(db.transaction())
                with holding_interrupts():
                    self._transaction, self._joined = stack.pop_all(), joined
        return self._joined

    # The database

    def _open(self, path: str) -> Environment:
        return graphdb.open(path, readonly=True, import_dir=self.settings.import_dir)

    def _environment(self) -> Environment | None:
        """The handle that this replaces closes by itself, once no view refers to it."""
        try:
            self._env = self._open(self.settings.data_path)
        except NotFoundError:
            self._env = None
        return self._env

    def _empty_environment(self) -> Environment:
        """A throwaway copy of what the first write would found."""
        if self._stand_in is None:
            from tempfile import TemporaryDirectory

            path = self._cleanup.enter_context(TemporaryDirectory(prefix="graphdb-"))
            graphdb.open(path, bootstrap_file=self.settings.bootstrap_file, sync=False).close()
            self._stand_in = self._cleanup.enter_context(self._open(path))
        return self._stand_in

    @contextmanager
    def _following_rename(self) -> Iterator[None]:
        """Else the next write would create another project under the old name."""
        nref = None
        if self._environment():
            with self.reading() as graph:
                nref = graph.ontology.names["project"].get(self.project)
        yield
        if nref and self._env:
            with self._env._reading() as graph:
                if graph.ontology.live(nref):
                    self.project = graph.ontology.name(nref)


class InterruptedLate(GraphDBError):
    """Ctrl-C can't stop a commit, so calling the statement cancelled could be untrue."""


def _commit(
    target: Environment | Project, statement: ParsedQuery, parameters: Mapping[str, Any]
) -> Result:
    before = _generation(target)
    try:
        return target.query(statement, parameters)
    except KeyboardInterrupt:
        if _generation(target) == before:
            raise
        raise InterruptedLate(
            "interrupted, but there has been a commit since the statement began, "
            "so it may have taken effect"
        ) from None


def _generation(target: Environment | Project) -> int:
    with target._reading() as graph:
        return graph.tx.generation
