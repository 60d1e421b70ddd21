"""Replacing what is derived, whatever state it is in. Nothing here keeps the counts in step."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import islice

import numpy as np

from dictionary import codec
from graphdb.storage import blocks, changes, counts, keys, postings, salvage
from graphdb.storage.arrays import Ints
from graphdb.storage.counts import CountKey
from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import I64
from graphdb.storage.writing import WriteTransaction

_KEYS_AT_ONCE = 1 << 16


def allocator(tx: WriteTransaction, name: str, next_number: int) -> None:
    tx.txn.put(salvage.ALLOCATORS[name], next_number.to_bytes(I64.size))


def all_counts(tx: WriteTransaction, totals: Mapping[CountKey, int]) -> None:
    _clear(tx.txn, keys.COUNTS)
    counts.apply(tx.txn, dict(totals))
    tx.memo.clear()


def vocabulary(tx: WriteTransaction, namespace: str, names: Mapping[str, object]) -> None:
    for mark in codec.SIZE_MARK, codec.TERM_MARK:
        _clear(tx.txn, keys.VOCABULARY + codec.encode_name(namespace) + mark)
    for name, value in names.items():
        tx.vocabulary(namespace).create(name, value)


def rows(tx: WriteTransaction, label: int, row: int, pairs: Ints) -> None:
    """Make a label's first or second rows those of some (start, end, id)."""
    sizes = salvage.LIST_KEY_SIZE, salvage.LIST_KEY_SIZE + salvage.ROW_SIZE
    prefix = keys.adjacency_key(keys.ADJACENCY, label, row, 0)[:-8]
    _clear(tx.txn, prefix, lambda key: len(key) in sizes)
    near, far, ids = pairs[:, row], pairs[:, 1 - row], pairs[:, 2]
    order = np.lexsort((ids, far, near))
    entries = np.column_stack((far[order], ids[order]))
    owners, starts, lengths = np.unique(near[order], return_index=True, return_counts=True)
    for owner, start, length in zip(
        *map(np.ndarray.tolist, (owners, starts, lengths)), strict=True
    ):
        data = entries[start : start + length].tobytes()
        _put_list(tx.txn, prefix + I64.pack(owner), data, salvage.ROW_SIZE)


def index(tx: WriteTransaction, attributes: Collection[int], spared: Ints) -> None:
    """Index some attributes afresh. The entries of the `spared` nodes stay as they are."""
    lists: dict[int, dict[bytes, array[int]]] = {
        attribute: defaultdict(lambda: array("q")) for attribute in attributes
    }
    for node, record in salvage.records(tx.txn, salvage.ignore):
        if record is not None and node > 0:
            for attribute in lists.keys() & record.values.keys():
                lists[attribute][keys.value_key(record.values[attribute])].append(node)
    for attribute, holders in lists.items():
        for value_keys, lengths, nodes in salvage.postings(tx.txn, attribute, salvage.ignore):
            owners = np.repeat(np.arange(len(value_keys)), lengths)
            for at in np.flatnonzero(np.isin(nodes, spared)):
                key = value_keys[owners[at]]
                holders[key] = array("q", sorted({*holders[key], int(nodes[at])}))
        prefix = keys.index_prefix(keys.INDEX, attribute)
        _clear(tx.txn, prefix)
        for key in sorted(holders):
            _put_list(tx.txn, prefix + key, holders[key].tobytes(), I64.size)


def unique_pairs(tx: WriteTransaction, entries: Ints) -> None:
    """The entries are as `salvage.unique_pairs` gives them."""
    _clear(tx.txn, keys.UNIQUE_PAIRS)
    for entry in entries.astype(">i8"):
        tx.txn.put(keys.UNIQUE_PAIRS + entry[:3].tobytes(), entry[3:].tobytes())


def text_postings(tx: WriteTransaction, attributes: Collection[int]) -> None:
    """Index the text of these attributes afresh, and of no others."""
    _clear(tx.txn, keys.POSTINGS)
    for attribute in attributes:
        records = salvage.records(tx.txn, salvage.ignore)
        values = ((n, r.values.get(attribute)) for n, r in records if r is not None and n > 0)
        postings.fill(tx.txn, attribute, values)


def change_log(tx: WriteTransaction) -> None:
    """Move the log out of reach of every cached array, so that all are built again."""
    latest = changes.generation(tx.txn)
    if len(tx.txn.get(keys.GENERATION, b"")) != I64.size or latest >> 62:
        latest = 0
    # If the number was damaged, LMDB's own is the best bound on what processes have seen.
    tx.txn.put(keys.GENERATION, I64.pack(max(latest, tx.txn.id())))
    _clear(tx.txn, keys.CHANGES)
    for _ in range(changes.LOG_LENGTH):
        changes.append(tx.txn, changes.Change())
    tx.wrote()  # The commit adds the entry that puts the last one seen out of reach.


def _put_list(txn: Txn, key: bytes, entries: bytes, width: int) -> None:
    if len(entries) <= blocks.BLOCK_SIZE:
        txn.put(key, entries)
    else:
        txn.cursor().putmulti(blocks.split(key, entries, width))


def _clear(txn: Txn, prefix: bytes, doomed: Callable[[bytes], bool] = bool) -> None:
    while some := list(islice(filter(doomed, (k for k, _ in scan(txn, prefix))), _KEYS_AT_ONCE)):
        for key in some:
            txn.delete(key)
