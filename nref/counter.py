"""The counter itself, inside an LMDB transaction that someone else owns.

The format is permanent: one key, whose value is the next number as 8 bytes, unsigned and
big-endian. A missing key means 1, and 2**63 means that every number has been handed out.
"""

from __future__ import annotations

from typing import Final

import lmdb

from nref.errors import ExhaustedError, StorageError, ValidationError

MAX_NREF: Final = 2**63 - 1
_WIDTH: Final = 8


class Counter:
    """Hands out numbers within `txn`, and never commits it.

    If the transaction aborts, its numbers are handed out again. LMDB's own errors pass through to
    the transaction's owner. Nothing is cached, so any number of counters may share a key.
    """

    __slots__ = ("_db", "_key", "_txn")

    def __init__(
        self, txn: lmdb.Transaction, key: bytes = b"nref", db: lmdb._Database | None = None
    ) -> None:
        self._txn = txn
        self._key = key
        self._db = db

    def get_nref(self) -> int:
        """Take the next number."""
        number = self.peek()
        self._store(number + 1)
        return number

    def reserve(self, count: int) -> range:
        """Take `count` consecutive numbers, or raise `ExhaustedError` and take none."""
        _check_integer(count, "a count")
        if count < 0:
            raise ValidationError("a count can't be negative")
        start = self._load()
        left = MAX_NREF + 1 - start
        if count > left:
            raise ExhaustedError(f"can't reserve that many nrefs: {left} are left")
        if count:
            self._store(start + count)
        return range(start, start + count)

    def set_floor(self, n: int) -> None:
        """Make the next number at least `n`. The counter never goes down."""
        _check_integer(n, "a floor")
        if n > MAX_NREF:
            raise ValidationError(f"a floor can't be above {MAX_NREF}")
        if n > self._load():
            self._store(n)

    def peek(self) -> int:
        """The next number, without taking it. Raises `ExhaustedError` if there is none."""
        number = self._load()
        if number > MAX_NREF:
            raise ExhaustedError(f"every nref up to {MAX_NREF} has been handed out")
        return number

    def _load(self) -> int:
        stored = self._txn.get(self._key, None, self._db)
        if stored is None:
            return 1
        number = int.from_bytes(stored, "big")
        if len(stored) != _WIDTH or not 1 <= number <= MAX_NREF + 1:
            raise StorageError(f"the value under the key {self._key!r} is not an nref counter")
        return number

    def _store(self, number: int) -> None:
        self._txn.put(self._key, number.to_bytes(_WIDTH, "big"), db=self._db)


def _check_integer(value: object, what: str) -> None:
    if not isinstance(value, int) or isinstance(value, bool):
        raise ValidationError(f"{what} must be an integer, not {type(value).__name__}")
