"""Deleting many instances at once, so that each list and chunk is written once, or just dropped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from graphdb.storage import blocks
from graphdb.storage.batch import CAPACITY, Move, store_postings
from graphdb.storage.keys import (
    ADJACENCY,
    FIRST_ROW,
    RECORDS,
    SECOND_ROW,
    Count,
    adjacency_key,
    record_key,
)
from graphdb.storage.records import decode_record
from graphdb.storage.transaction import ENTRY, MEMBERSHIP

if TYPE_CHECKING:
    from graphdb.storage.writing import WriteTransaction


def is_possible(tx: WriteTransaction) -> bool:
    """Constraints and the journal must follow each step, and memberships may hold values."""
    return not (tx.constraints or tx.journal or tx.counted(Count.EDGE_VALUES, MEMBERSHIP))


def remove_instances(
    tx: WriteTransaction,
    doomed: Collection[int],
    labels: Iterable[int],
    hierarchy: int,
    tick: Callable[[], None],
) -> int:
    """Delete instances that exist, and their pairs under the labels. Returns how many pairs."""
    nodes, pairs = sorted(doomed), 0
    tx.wrote()
    tx.change.touch_many()
    for label in (*labels, hierarchy):
        for some in _shares(nodes):
            tick()
            count, others = _remove_pairs(tx, label, some, doomed)
            pairs += count
            for part in others if label == hierarchy else ():
                record = tx.record(part)
                assert record is not None
                tx.put_record(part, record, replace(record, parents=()))
    for some in _shares(nodes):
        tick()
        _remove_records(tx, some)
    return pairs


def _shares(nodes: list[int]) -> Iterator[list[int]]:
    return (nodes[at : at + CAPACITY] for at in range(0, len(nodes), CAPACITY))


def _remove_pairs(
    tx: WriteTransaction, label: int, nodes: list[int], doomed: Collection[int]
) -> tuple[int, list[int]]:
    """Returns how many, and the ends that stay. A pair between the doomed counts at its start."""
    txn, ids, ends, loops = tx.txn, list[int](), list[int](), 0
    for row in FIRST_ROW, SECOND_ROW:
        by_key = {adjacency_key(ADJACENCY, label, row, node): node for node in nodes}
        for key, entries in txn.cursor().getmulti(by_key):
            if len(entries) & 1:
                entries = blocks.take(txn, key)
            else:
                txn.delete(key)
            node = by_key[key]
            for other, pair in ENTRY.iter_unpack(entries):
                if other not in doomed:
                    far = adjacency_key(ADJACENCY, label, FIRST_ROW + SECOND_ROW - row, other)
                    blocks.remove(txn, far, ENTRY.pack(node, pair))
                    ids.append(pair)
                    if row == FIRST_ROW:
                        ends.append(other)
                elif row == FIRST_ROW:
                    ids.append(pair)
                    loops += other == node
    if ids:
        tx.change.labels.add(label)
        tx.tally((Count.PAIRS, label), -len(ids))
        tx.tally((Count.LOOPS, label), -loops)
        tx.clear_values(label, ids)
    return len(ids), ends


def _remove_records(tx: WriteTransaction, nodes: list[int]) -> None:
    txn = tx.txn
    moves: defaultdict[int, list[Move]] = defaultdict(list)
    members: defaultdict[int, list[int]] = defaultdict(list)
    for node in nodes:
        data = txn.pop(record_key(RECORDS, node))
        assert data is not None
        record = decode_record(data)
        for attribute, value in record.values.items():
            moves[attribute].append((node, value, None))
        for cls in record.classes:
            members[cls].append(node)
    tx.put_encoded(())  # It forgets the records that it has read.
    for attribute, its in moves.items():
        store_postings(tx, txn, attribute, its)
    for cls, own in members.items():
        key = adjacency_key(ADJACENCY, MEMBERSHIP, FIRST_ROW, -cls)
        blocks.edit_all(txn, {key: dict.fromkeys(own, blocks.REMOVED)}, ENTRY.size)
        tx.tally((Count.MEMBERS, cls), -len(own))
        tx.change.classes.add(cls)
    tx.tally((Count.INSTANCES,), -len(nodes))
    tx.change.instances = True
    tx.deletions += len(nodes)
    tx.wrote()
