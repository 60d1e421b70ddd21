"""What the last run worked out, kept beside the graph. Losing it costs only time."""

from __future__ import annotations

import fcntl
import importlib.util
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from typing import Any

from graphdb.code.parsing import digest

_LIBRARIES = ("markdown_it", "proto_schema_parser", "yaml", "sqlglot", "tree_sitter")
_GRAMMARS = ("c", "go", "java", "javascript", "kotlin", "swift", "typescript")


class CacheError(Exception):
    """The cache is damaged, or can't be written."""


class Cache:
    """Shelves of bytes by name, in one transaction. With no `path` they are in memory."""

    def __init__(self, path: str | None) -> None:
        self._shelves: dict[str, Shelf] = {}
        try:
            self._connection = sqlite3.connect(path or ":memory:", isolation_level=None)
        except sqlite3.Error as error:
            raise CacheError(error) from None
        try:
            self.execute("PRAGMA synchronous = OFF")  # Checksums catch what a power cut leaves.
            self.execute("PRAGMA page_size = 16384")
            self.execute("BEGIN")
            self.execute("CREATE TABLE IF NOT EXISTS items (shelf, key, sum, data)")
            self.execute("CREATE UNIQUE INDEX IF NOT EXISTS keys ON items (shelf, key)")
        except BaseException:
            self.close()
            raise

    def shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            self._shelves[name] = Shelf(self, name)
        return self._shelves[name]

    def execute(self, statement: str, *arguments: object) -> list[Any]:
        try:
            return self._connection.execute(statement, arguments).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise CacheError(error) from None

    def is_empty(self) -> bool:
        return not self.execute("SELECT 1 FROM items LIMIT 1")

    def commit(self) -> None:
        self.execute("COMMIT")

    def close(self) -> None:
        self._connection.close()


class Shelf(MutableMapping[str, bytes]):
    def __init__(self, cache: Cache, name: str) -> None:
        self._execute, self._name = cache.execute, name
        self._known: dict[str, None] | None = None

    def __getitem__(self, key: str) -> bytes:
        query = "SELECT sum, data FROM items WHERE shelf = ? AND key = ?"
        if not (rows := self._execute(query, self._name, key)):
            raise KeyError(key)
        ((checksum, data),) = rows
        if not isinstance(data, bytes) or checksum != _checksum(key, data):
            raise CacheError(f"{key!r} on {self._name} is damaged")
        return data

    def __setitem__(self, key: str, data: bytes) -> None:
        query = "REPLACE INTO items VALUES (?, ?, ?, ?)"
        self._execute(query, self._name, key, _checksum(key, data), data)
        if self._known is not None and key not in self._known:
            self._known = None

    def __delitem__(self, key: str) -> None:
        self[key]
        self._execute("DELETE FROM items WHERE shelf = ? AND key = ?", self._name, key)
        self._known = None

    def __contains__(self, key: object) -> bool:
        if self._known is not None:
            return key in self._known
        query = "SELECT 1 FROM items WHERE shelf = ? AND key = ?"
        return bool(self._execute(query, self._name, key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def clear(self) -> None:
        self._execute("DELETE FROM items WHERE shelf = ?", self._name)
        self._known = None

    def _keys(self) -> dict[str, None]:
        if self._known is None:
            rows = self._execute("SELECT key FROM items WHERE shelf = ? ORDER BY key", self._name)
            self._known = {key: None for (key,) in rows}
        return self._known


def _checksum(key: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key.encode()))


@contextmanager
def turn(directory: str, repository: str) -> Iterator[str | None]:
    """Wait for other runs on the repository. Gives its cache's path, or None if it has none."""
    stem = os.path.join(directory, f"code-{digest(repository.encode())[:16]}")
    descriptor = None
    try:
        with suppress(FileExistsError):
            os.mkdir(directory)
        descriptor = os.open(f"{stem}.lock", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        path = f"{stem}.sqlite"
    except OSError:
        path = None
    try:
        yield path
    finally:
        if descriptor is not None:
            with suppress(OSError):  # A child that the host has forked shares the lock.
                fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)


def discard(path: str) -> None:
    for each in f"{path}-journal", path:
        with suppress(OSError):
            os.unlink(each)


def version() -> str:
    """Changes with Python, with our analyzers and with the libraries that they use."""
    files = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(os.path.dirname(__file__))
        for name in names
        if name.endswith(".py")
    ]
    for library in (*_LIBRARIES, *(f"tree_sitter_{name}" for name in _GRAMMARS)):
        with suppress(ImportError, ValueError):
            if (spec := importlib.util.find_spec(library)) and spec.origin:
                files.append(spec.origin)
    marks: list[object] = [sys.version]
    for file in sorted(files):
        with suppress(OSError):
            status = os.stat(file)
            marks += file, status.st_size, status.st_mtime_ns
    return digest(ascii(marks).encode())
