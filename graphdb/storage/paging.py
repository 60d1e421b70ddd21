"""Parts of long lists, at a cost that hardly depends on their length."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.storage import blocks
from graphdb.storage.keys import ADJACENCY, I64, INDEX, STRING_TAG, adjacency_key, index_prefix
from graphdb.storage.transaction import ENTRY, Transaction


def degree(tx: Transaction, label: int, row: int, node: int) -> int:
    """It takes one step for each block."""
    key = adjacency_key(ADJACENCY, label, row, node)
    return sum(map(len, blocks.iterate(tx.txn, key))) // ENTRY.size


def rows_after(
    tx: Transaction, label: int, row: int, node: int, after: tuple[int, int] | None
) -> Iterator[tuple[int, int]]:
    """The far ends and ids of a node's rows, in order, past the given ones. Those may be gone."""
    if after is None:
        return tx.rows(label, row, node)
    rest = blocks.iterate_from(tx.txn, adjacency_key(ADJACENCY, label, row, node), *after)
    return (entry for block in rest for entry in ENTRY.iter_unpack(block) if entry > after)


def next_with_rows(tx: Transaction, label: int, row: int, node: int) -> int | None:
    """The first node from this one on that has such rows. Negative ids come last."""
    key, cursor = adjacency_key(ADJACENCY, label, row, node), tx.txn.cursor()
    place = len(key) - I64.size
    if cursor.set_range(key) and cursor.key().startswith(key[:place]):
        return int(I64.unpack_from(cursor.key(), place)[0])
    return None


def texts(tx: Transaction, attribute: int) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """In batches, the indexed start of each of an attribute's strings, and its packed holders."""
    prefix = index_prefix(INDEX, attribute) + STRING_TAG
    for keys, holders in blocks.batches(tx.txn, prefix):
        yield [key[len(prefix) :] for key in keys], holders
