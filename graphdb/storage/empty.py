"""A database with nothing in it, and no files."""

from __future__ import annotations

from typing import cast

from graphdb.storage.cache import ArrayCache
from graphdb.storage.cursors import Txn
from graphdb.storage.store import Store
from graphdb.storage.transaction import Shared, Transaction


class _NoRows:
    """As much of an LMDB transaction, and of its cursor, as reading needs."""

    def get(self, key: bytes, default: bytes | None = None, db: None = None) -> bytes | None:
        return default

    def cursor(self) -> _NoRows:
        return self

    def set_range(self, key: bytes) -> bool:
        return False


def empty_transaction() -> Transaction:
    return Transaction(Store("", ArrayCache(), sync=False), cast(Txn, _NoRows()), Shared(), None)
