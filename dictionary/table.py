"""A dictionary inside an LMDB transaction that someone else owns. `codec` has the layout."""

from __future__ import annotations

import reprlib
from operator import itemgetter
from typing import Any

import lmdb

from dictionary import codec
from dictionary.errors import TermExistsError, TermNotFoundError, ValidationError


class Dictionary:
    """The map called `name` within `txn`, which it never commits.

    All of its keys start with `prefix`, under which the caller keeps nothing but dictionaries.
    LMDB's own errors pass through to the transaction's owner; any other error changes nothing.
    Nothing is cached, so any number of these objects may share a name.
    """

    __slots__ = ("_db", "_head", "_txn", "name")

    def __init__(
        self,
        txn: lmdb.Transaction,
        name: str,
        prefix: bytes = b"",
        db: lmdb._Database | None = None,
    ) -> None:
        if not isinstance(prefix, bytes) or len(prefix) > codec.MAX_PREFIX:
            raise ValidationError(f"a key prefix must be bytes, at most {codec.MAX_PREFIX} long")
        self.name = name
        self._txn = txn
        self._db = db
        self._head = prefix + codec.encode_name(name) + codec.TERM_MARK

    def create(self, term: str, value: object) -> None:
        """Add a term. Raises `TermExistsError` if it is there."""
        key = codec.encode_key(self._head, term)
        data = codec.encode_value(key, term, value)
        if not self._txn.put(key, data, overwrite=False, db=self._db):
            raise TermExistsError(f"{reprlib.repr(term)} is already in dictionary {self.name!r}")
        self._add_to_size(1)

    def read(self, term: str, default: Any = None) -> Any:
        """The term's value, or `default` if the term is not there."""
        key = codec.encode_key(self._head, term)
        data = self._txn.get(key, None, self._db)
        return default if data is None else codec.decode_value(key, data)

    def update(self, term: str, value: object) -> None:
        """Replace a term's value. Raises `TermNotFoundError` if the term is not there."""
        key = codec.encode_key(self._head, term)
        data = codec.encode_value(key, term, value)
        if self._txn.get(key, None, self._db) is None:
            raise self._not_found(term)
        self._txn.put(key, data, db=self._db)

    def delete(self, term: str) -> None:
        """Remove a term. Raises `TermNotFoundError` if it is not there."""
        if not self._txn.delete(codec.encode_key(self._head, term), db=self._db):
            raise self._not_found(term)
        self._add_to_size(-1)

    def all(self) -> list[tuple[str, Any]]:
        """Every (term, value), in term order."""
        return self.search("")

    def size(self) -> int:
        """The number of terms, in constant time."""
        return int.from_bytes(self._txn.get(self._size_key(), b"", self._db), "big")

    def search(self, prefix: str, limit: int | None = None) -> list[tuple[str, Any]]:
        """The first `limit` (term, value) pairs whose term starts with `prefix`, in term order."""
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise ValidationError("a limit must be None or an integer that is not negative")
        start = (self._head + codec.encode_text(prefix, "a prefix"))[: codec.MAX_SHORT_KEY]
        found: list[tuple[str, Any]] = []
        with self._txn.cursor(self._db) as cursor:
            if not cursor.set_range(start):
                return found
            previous = b""
            for stored_key, data in cursor:
                key = bytes(stored_key)
                stem = key[: codec.MAX_SHORT_KEY]
                # Long terms with one stem are in hash order, so take them all before stopping.
                enough = limit is not None and len(found) >= limit and stem != previous
                if enough or not key.startswith(start):
                    break
                previous = stem
                entry = codec.decode_entry(self._head, key, data)
                if entry[0].startswith(prefix):
                    found.append(entry)
        found.sort(key=itemgetter(0))
        return found[:limit]

    def __contains__(self, term: str) -> bool:
        return self._txn.get(codec.encode_key(self._head, term), None, self._db) is not None

    def _size_key(self) -> bytes:
        return self._head[:-1] + codec.SIZE_MARK

    def _add_to_size(self, change: int) -> None:
        size = self.size() + change
        if size > 0:
            self._txn.put(self._size_key(), size.to_bytes(codec.SIZE_WIDTH, "big"), db=self._db)
        else:
            self._txn.delete(self._size_key(), db=self._db)

    def _not_found(self, term: str) -> TermNotFoundError:
        return TermNotFoundError(f"{reprlib.repr(term)} is not in dictionary {self.name!r}")


def list_names(txn: lmdb.Transaction) -> list[str]:
    """The sorted names of the dictionaries that have terms and no key prefix."""
    names = []
    with txn.cursor() as cursor:
        more = cursor.first()
        while more:
            name = bytes(cursor.key()).removesuffix(codec.SIZE_MARK)  # The size row comes first.
            names.append(codec.decode_text(name))
            # No term starts with FF, so this skips all of the dictionary's rows.
            more = cursor.set_range(name + codec.TERM_MARK + b"\xff")
    return sorted(names)
