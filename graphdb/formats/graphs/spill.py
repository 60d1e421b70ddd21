"""What an import must remember, kept in temporary files once it is too much for memory."""

from __future__ import annotations

import pickle
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Generic, TypeVar

from graphdb.errors import StorageError

T = TypeVar("T")

MOST_IDS = 1 << 20
MOST_ITEMS = 10_000


class IdMap:
    """The nref that each of a file's ids got."""

    def __init__(self) -> None:
        self._recent: dict[str, int] = {}
        self._older: sqlite3.Connection | None = None

    def get(self, id_: str) -> int | None:
        nref = self._recent.get(id_)
        if nref is None and self._older:
            with _on_disk():
                found = self._older.execute("SELECT nref FROM ids WHERE id = ?", (_key(id_),))
                (nref,) = found.fetchone() or (None,)
        return nref

    def update(self, nrefs: dict[str, int]) -> None:
        if len(self._recent) >= MOST_IDS:
            with _on_disk():
                if self._older is None:
                    self._older = sqlite3.connect("")  # A file that SQLite itself removes.
                    self._older.execute("CREATE TABLE ids (id PRIMARY KEY, nref) WITHOUT ROWID")
                rows = ((_key(id_), self._recent[id_]) for id_ in sorted(self._recent))
                self._older.executemany("INSERT INTO ids VALUES (?, ?)", rows)
            self._recent = {}
        self._recent.update(nrefs)

    def close(self) -> None:
        if self._older:
            self._older.close()


class Queue(Generic[T]):
    """Items that are all added, and then read once in order."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._file: IO[bytes] | None = None
        self._batches = 0

    def append(self, item: T) -> None:
        self._items.append(item)
        if len(self._items) >= MOST_ITEMS:
            with _on_disk():
                self._file = self._file or tempfile.TemporaryFile(prefix="graphdb-")  # noqa: SIM115
                pickle.dump(self._items, self._file)
                self._file.flush()
            self._items, self._batches = [], self._batches + 1

    def __iter__(self) -> Iterator[T]:
        if self._file:
            self._file.seek(0)
            for _ in range(self._batches):
                yield from pickle.load(self._file)
        yield from self._items

    def close(self) -> None:
        if self._file:
            self._file.close()


def _key(id_: str) -> bytes:
    return id_.encode(errors="surrogatepass")


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"can't use a temporary file in {tempfile.gettempdir()}: {error}"
        ) from None
