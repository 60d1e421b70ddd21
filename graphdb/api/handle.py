"""One `graphdb.open`: its options, and its share of the database."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from graphdb.api.database import Database
from graphdb.errors import ImmutableError, StorageError, ValidationError
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.signatures import CsvRow, Library
from graphdb.values.types import FilePath, checked_path


class Handle:
    """It closes by itself once no environment or project refers to it."""

    def __init__(
        self,
        database: Database,
        *,
        readonly: bool,
        timeout: float,
        library: Library = BUILT_IN,
        after_close: Callable[[], None] | None = None,
    ) -> None:
        self.database = database
        self.readonly = readonly
        self.timeout = timeout
        self.library = library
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


def library_for(import_dir: FilePath | None) -> Library:
    """What a new handle's queries may use: the built-ins, and the files under that directory."""
    if import_dir is None:
        return BUILT_IN
    given = checked_path(import_dir)
    if not os.path.isdir(given):
        raise ValidationError(f"the import directory {given!r} is not a directory")
    return replace(BUILT_IN, read_csv=partial(_read_csv, os.path.realpath(given)))


def _read_csv(
    directory: str, url: str, headers: bool, delimiter: str, warn: Callable[[str], None]
) -> Iterator[CsvRow]:
    from graphdb.formats.load_csv import read_csv  # It imports NumPy.

    return read_csv(directory, url, headers, delimiter, warn)


def _release(database: Database, after_close: Callable[[], None] | None) -> None:
    database.release()
    if after_close:
        after_close()
