"""Opening a command's database and project, so that only a successful write creates them."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import graphdb
from graphdb import Environment, Project
from graphdb.cli.settings import Settings
from graphdb.errors import GraphDBError, NotFoundError, StorageError
from graphdb.ontology.scaffold import CLASSES
from graphdb.storage.layout import remove_tree

# A database's directory may hold other files too, so only these are ever removed.
_CONTENTS = ("environment", "projects")


def create(settings: Settings) -> bool:
    """Create the database, and say whether it was missing."""
    with _Directory(settings.data_path):
        missing = not _exists(settings.data_path)
        _open(settings).close()
    return missing


@contextmanager
def reading(settings: Settings, project: str) -> Iterator[Project]:
    try:
        env = graphdb.open(settings.data_path, readonly=True, import_dir=settings.import_dir)
    except NotFoundError as error:
        raise NotFoundError(
            f"{error}; name one with --db, or create one with `graphdb init` or `graphdb import`"
        ) from None
    with env:
        yield env.project(project)


@contextmanager
def writing(settings: Settings, project: str) -> Iterator[Project]:
    """The project. If the block fails, what was created for it is removed, unless it is in use."""
    with changing(settings, project) as env:
        yield env.project(project)


@contextmanager
def changing(settings: Settings, project: str | None = None) -> Iterator[Environment]:
    """The environment. A failure removes a new database, and `project` if that is new."""
    with _Directory(settings.data_path) as directory:
        new_database = not _exists(settings.data_path)
        with _open(settings) as env:
            before = _outline(env) if new_database else None
            new_project = None if project in env.projects() else project
            try:
                yield env
            except BaseException:
                if (new_database or new_project) and directory.take_alone():
                    with suppress(GraphDBError):  # The first failure is the one to report.
                        if new_project and _is_empty(env, new_project):
                            env.drop_project(new_project)
                    with suppress(GraphDBError):
                        if new_database and _is_untouched(env, before):
                            env.close()
                            directory.remove_database()
                raise


def _open(settings: Settings) -> Environment:
    return graphdb.open(
        settings.data_path, bootstrap_file=settings.bootstrap_file, import_dir=settings.import_dir
    )


def _exists(path: str) -> bool:
    try:
        graphdb.open(path, readonly=True).close()
    except NotFoundError:
        return False
    return True


def _is_empty(env: Environment, project: str) -> bool:
    db = env.project(project, create=False)
    return not any(
        map(db.query, ("MATCH (n) RETURN 1 LIMIT 1", "SHOW CONSTRAINTS", "SHOW INDEXES"))
    )


def _is_untouched(env: Environment, outline: object) -> bool:
    """Whether no other process has put anything into a new database."""
    return _outline(env) == outline and all(_is_empty(env, name) for name in env.projects())


def _outline(env: Environment) -> object:
    return env.projects(), len(env.list_attributes()), len(env.children(CLASSES))


class _Directory:
    """A database's directory, made if it is missing, under a lock that writing commands share.

    The lock keeps a command that fails from removing what another has just begun to write to.
    """

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        self._made: list[str] = []  # Innermost first.
        missing = self._path
        while not os.path.lexists(missing):
            self._made.append(missing)
            missing = os.path.dirname(missing)
        self._new_contents = [
            entry
            for entry in (os.path.join(self._path, name) for name in _CONTENTS)
            if not os.path.lexists(entry)
        ]

    def __enter__(self) -> _Directory:
        try:
            while not self._lock():
                pass  # A failed command removed the directory while we waited.
        except FileExistsError:
            raise StorageError(f"{self._path} is a file, but a database is a directory") from None
        except OSError as error:
            raise StorageError(f"can't use {self._path}: {error.strerror}") from None
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        if kind is not None and self.take_alone():
            with suppress(OSError):  # Only an empty directory goes.
                for path in self._made:
                    os.rmdir(path)
        os.close(self._descriptor)

    def take_alone(self) -> bool:
        """Keep other commands out, unless one is in already."""
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        return True

    def remove_database(self) -> None:
        for entry in self._new_contents:
            remove_tree(entry, ignore_errors=True)

    def _lock(self) -> bool:
        os.makedirs(self._path, exist_ok=True)
        self._descriptor = os.open(self._path, os.O_RDONLY)
        fcntl.flock(self._descriptor, fcntl.LOCK_SH)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._descriptor), os.stat(self._path)):
                return True
        os.close(self._descriptor)
        return False
