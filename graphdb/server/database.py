"""The database that a server reads, for as long as it runs."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import graphdb
from graphdb import Environment
from graphdb.errors import BusyError, GraphDBError, StorageError
from graphdb.storage.store import file_identity


class Database:
    """A read-only handle, which opens when it is needed and is never closed under a reader.

    A server may outlast its database, which is deleted and indexed afresh, or restored from a
    backup. It then reads the new one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._env: Environment | None = graphdb.open(path, readonly=True)
        self._path = os.path.abspath(path)
        self._identity = self._on_disk()
        self._lock = threading.Lock()
        self._readers = 0
        self._closing = False

    @contextmanager
    def opened(self) -> Iterator[Environment]:
        with self._lock:
            env = self._current()
            self._readers += 1
        try:
            yield env
        finally:
            with self._lock:
                self._readers -= 1
                self._close_if_due()

    @property
    def is_being_read(self) -> bool:
        return self._readers > 0

    def close(self) -> None:
        with self._lock:
            self._closing = True
            self._close_if_due()

    def _current(self) -> Environment:
        identity = self._on_disk()
        if identity is None or identity != self._identity:
            self._closing = True
            self._close_if_due()
            if self._env is not None:
                raise BusyError("the database has been replaced under other requests; try again")
        if self._env is None:
            try:
                self._env = graphdb.open(self._path, readonly=True)
            except GraphDBError as error:  # Whatever it is, it is no fault of the request.
                raise StorageError(str(error)) from error
            self._identity, self._closing = identity, False
        return self._env

    def _close_if_due(self) -> None:
        if self._closing and self._env is not None and not self._readers:
            self._env.close()
            self._env = None

    def _on_disk(self) -> tuple[int, int] | None:
        try:
            return file_identity(os.path.join(self._path, "environment"))
        except OSError:
            return None
