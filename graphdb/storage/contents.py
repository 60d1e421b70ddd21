"""All that a snapshot holds that can't be worked out again, read without trusting what can."""

from __future__ import annotations

from collections.abc import Iterator
from struct import Struct
from typing import Any

from graphdb.storage import edge_values, keys
from graphdb.storage.cursors import Txn
from graphdb.storage.edge_values import EdgeColumn
from graphdb.storage.transaction import Transaction

# Every range of keys must be listed: as one that a dump carries, or one that a restore makes anew.
DUMPED = (
    keys.NEXT_NREF,
    keys.NEXT_PAIR_ID,
    keys.VOCABULARY,
    keys.CONSTRAINTS,
    keys.TEXT_INDEXES,
    keys.RECORDS,
    keys.EDGE_VALUES,
    keys.ADJACENCY,
)
REBUILT = (
    keys.FORMAT,
    keys.IDENTITY,
    keys.GENERATION,
    keys.COUNTS,
    keys.CHANGES,
    keys.UNIQUE_PAIRS,
    keys.POSTINGS,
    keys.INDEX,
)

_COLUMN = Struct(">qqB")


def unlisted_key(tx: Transaction) -> bytes | None:
    """The first key that is in none of those ranges, which a dump would lose."""
    cursor, start = tx.txn.cursor(), b""
    while cursor.set_range(start):
        key = cursor.key()
        prefix = next(filter(key.startswith, DUMPED + REBUILT), None)
        if prefix is None:
            return key
        start = _after(prefix)
    return None


def allocators(tx: Transaction) -> tuple[int, int]:
    """The next nref and the next pair id. Unlike `Counter.peek`, this reads a spent one too."""
    nref, pair = (tx.txn.get(key, b"\x01") for key in (keys.NEXT_NREF, keys.NEXT_PAIR_ID))
    return int.from_bytes(nref), int.from_bytes(pair)


def labels(tx: Transaction) -> Iterator[int]:
    """Those under which pairs are filed, ascending."""
    return (keys.I64.unpack(part)[0] for part in _distinct(tx.txn, keys.ADJACENCY, keys.I64.size))


def edge_columns(tx: Transaction) -> Iterator[EdgeColumn]:
    return map(_COLUMN.unpack, _distinct(tx.txn, keys.EDGE_VALUES, _COLUMN.size))


def edge_column(tx: Transaction, column: EdgeColumn) -> Iterator[tuple[int, Any]]:
    """Each pair's id and value, by id."""
    for first, chunk in edge_values.chunks(tx.txn, column):
        for slot in sorted(chunk):
            yield first + slot, chunk[slot]


def _distinct(txn: Txn, table: bytes, width: int) -> Iterator[bytes]:
    """The different ways in which a table's keys start."""
    cursor, start = txn.cursor(), table
    while cursor.set_range(start) and cursor.key().startswith(table):
        prefix = cursor.key()[: len(table) + width]
        yield prefix[len(table) :]
        start = _after(prefix)


def _after(prefix: bytes) -> bytes:
    """The least key above all that start with the prefix."""
    stem = prefix.rstrip(b"\xff")
    return stem[:-1] + bytes([stem[-1] + 1])
