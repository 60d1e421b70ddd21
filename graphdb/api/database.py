"""A database directory, and what all of a process's handles on it share."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from graphdb.api.catalog import Catalog
from graphdb.errors import BootstrapError, NotFoundError, StorageError, ValidationError
from graphdb.ontology import lookup, projects, scaffold, templates
from graphdb.ontology.model import Ontology
from graphdb.storage import store
from graphdb.storage.cache import ArrayCache
from graphdb.storage.failures import storage_error, unusable
from graphdb.storage.guards import holding
from graphdb.storage.layout import environment_path, project_directories, project_path, remove_tree
from graphdb.storage.locks import FileLock
from graphdb.storage.mutex import mutex
from graphdb.storage.store import Store
from graphdb.storage.transaction import Transaction
from graphdb.storage.writing import WriteTransaction

if TYPE_CHECKING:
    from graphdb.api.sessions import Session

_open_databases: dict[tuple[int, int], Database] = {}


class Database:
    def __init__(self, path: str, identity: tuple[int, int], *, sync: bool) -> None:
        self.path = path
        self.sessions: dict[int, Session] = {}  # The open write transactions, by project.
        self._identity = identity
        self._sync = sync
        self._handles = 0
        self._arrays = ArrayCache()
        self._projects: dict[int, Store] = {}
        environment = Store.at(environment_path(path), self._arrays, sync=sync)
        self.catalog = Catalog(environment, self._survey, self._own_shares)

    @classmethod
    def acquire(
        cls, path: str, *, bootstrap_file: str | None, create: bool, sync: bool
    ) -> Database:
        """LMDB allows a process one handle on a file, so a second open shares the first's."""
        if not store.exists(environment_path(path)):
            _check_vacant(path)
            if not create:
                raise NotFoundError(f"there is no database at {path}")
            _found(path, bootstrap_file, sync=sync)
        try:
            identity = store.file_identity(environment_path(path))
        except OSError as error:
            raise storage_error(path, error) from None
        with mutex:
            database = _open_databases.get(identity) or cls(path, identity, sync=sync)
            _open_databases[identity] = database
            database._handles += 1
            if database.path != path and not database.catalog.store.is_in_place():
                database._follow(path)
            if sync and not database._sync:
                database._sync = True
                for each in database._stores():
                    each.sync = True
        return database

    def release(self) -> None:
        with mutex:
            self._handles -= 1
            if not self._handles:
                for each in self._stores():
                    each.close()
                del _open_databases[self._identity]

    def store_of(self, project: int) -> Store:
        with mutex:
            if project not in self._projects:
                path = project_path(self.path, project)
                self._projects[project] = Store.at(
                    path, self._arrays, sync=self._sync, environment=self.catalog.store
                )
            return self._projects[project]

    def create_files(self, project: int) -> None:
        """This comes before the project's node is committed, so the files may be there, unused."""
        target = self.store_of(project)
        if not store.exists(target.path):
            store.create(target.path, sync=self._sync)
        target.forget_if_replaced()
        with closing(target.read()) as tx:
            if tx.generation:
                raise StorageError(f"{target.path} holds a project that this environment lacks")

    def drop_project(self, name: str, timeout: float) -> None:
        nref = lookup.named(self.catalog.current(), "project", name)
        session = self.sessions.get(nref)
        if self.catalog.own_editor() or (session and session.owner.shares_thread()):
            raise ValidationError(f"project {name!r} can't be dropped inside a transaction")
        target = self.store_of(nref)
        with holding() as held:
            target.check_not_forked()
            # Its files are not opened, so that a damaged project can be dropped too.
            if os.path.isdir(target.path):
                held.append(target.take_turn(timeout).close)
            self.catalog.change(timeout, lambda editor: projects.drop(editor, nref))
            target.close()
            remove_tree(target.path, ignore_errors=True)

    def _follow(self, path: str) -> None:
        """The directory was moved while it was open."""
        self.path, self.catalog.store.path = path, environment_path(path)
        for project, each in self._projects.items():
            each.path = project_path(path, project)

    def _stores(self) -> list[Store]:
        return [self.catalog.store, *self._projects.values()]

    def _own_shares(self) -> list[FileLock]:
        return [each.gate for each in list(self.sessions.values()) if each.owner.shares_thread()]

    def _survey(self, ontology: Ontology) -> Iterator[tuple[str, Transaction]]:
        for name, project in list(ontology.names["project"].items()):
            # This thread's changes may yet be committed or rolled back, so both states count.
            session = self.sessions.get(project)
            if session and session.owner.shares_thread():
                session.check_not_in_bulk()
                if session.tx.hides_data:
                    raise ValidationError(
                        f"this change can't be checked against project {name!r} while a nested "
                        "transaction that has changed data may still roll back; make it after that"
                    )
                yield name, session.tx
            with closing(self.store_of(project).read()) as tx:
                yield name, tx


def _check_vacant(path: str) -> None:
    """Refuse to take a path for a missing database, unless it is one."""
    if os.path.exists(path) and not os.path.isdir(path):
        raise StorageError(f"{path} is a file, but a database is a directory")
    if store.exists(path):
        raise StorageError(f"{path} holds another LMDB database, or one part of a database")
    try:
        os.listdir(environment_path(path))
    except (FileNotFoundError, NotADirectoryError):
        # A founding that was cut short may have left projects, but only empty ones.
        if any(map(store.was_written, project_directories(path))) and not os.path.exists(
            environment_path(path)
        ):
            raise unusable(path, "its environment is missing, but its projects hold data") from None
        return
    except OSError as error:
        raise storage_error(path, error) from None
    if not store.exists(environment_path(path)):  # Unless another process has just made it.
        raise unusable(environment_path(path), "its data file is missing")


def _found(path: str, bootstrap_file: str | None, *, sync: bool) -> None:
    # Opening a database that exists needs neither of these, and the reader is slow to import.
    from graphdb.ontology.founding import found
    from graphdb.ontology.terms import default_blueprint, read_blueprint

    blueprint = default_blueprint() if bootstrap_file is None else read_blueprint(bootstrap_file)

    def fill(tx: WriteTransaction) -> None:
        ontology = found(tx, blueprint).ontology
        if any(node.role in scaffold.INSTANCE_ROLES for node in blueprint.nodes):
            from graphdb.rules import defining

            for nref, flaw in (*templates.flaws(ontology), *defining.flaws(ontology)):
                raise BootstrapError(f"{bootstrap_file}, line {blueprint.lines[nref]}: {flaw}")
        for project in ontology.names["project"].values():
            store.create(project_path(path, project), sync=sync)

    store.create(environment_path(path), sync=sync, fill=fill)
