"""Range scans that are safe from the traps of LMDB's cursors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import lmdb

Txn: TypeAlias = "lmdb.Transaction[bytes]"


def scan(txn: Txn, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    """The rows whose keys start with the prefix, from `start` on. Don't write meanwhile."""
    cursor = txn.cursor()
    # After a failed seek, iteration would start over at the first key.
    if cursor.set_range(start or prefix):
        for row in cursor.iternext():
            if not row[0].startswith(prefix):
                return
            yield row
