"""One `graphdb.open`: its options, and its share of the database."""

from __future__ import annotations

import weakref
from collections.abc import Callable

from graphdb.api.database import Database
from graphdb.errors import ImmutableError, StorageError
from graphdb.query.runtime.library import BUILT_IN


class Handle:
    """It closes by itself once no environment or project refers to it."""

    def __init__(
        self,
        database: Database,
        *,
        readonly: bool,
        timeout: float,
        after_close: Callable[[], None] | None = None,
    ) -> None:
        self.database = database
        self.readonly = readonly
        self.timeout = timeout
        self.library = BUILT_IN
        self.closed = False
        self._release = weakref.finalize(self, _release, database, after_close)

    def close(self) -> None:
        self.closed, self.library = True, BUILT_IN
        self._release()

    def check_open(self) -> None:
        if self.closed:
            raise StorageError(f"the database at {self.database.path} has been closed")

    def check_writable(self) -> None:
        self.check_open()
        if self.readonly:
            raise ImmutableError(f"the database at {self.database.path} was opened read-only")


def _release(database: Database, after_close: Callable[[], None] | None) -> None:
    database.release()
    if after_close:
        after_close()
