"""Reading a write transaction some of whose writes are still in a `Batch`.

Asking for `txn` stores the batch, so no reader can miss a write. The reads that a statement makes
between its writes look into the batch instead.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from graphdb.storage import blocks
from graphdb.storage.batch import Batch
from graphdb.storage.cursors import Txn
from graphdb.storage.keys import ADJACENCY, FIRST_ROW, INDEX, adjacency_key, index_prefix, value_key
from graphdb.storage.records import Record
from graphdb.storage.transaction import ENTRY, POSTING, Transaction
from graphdb.values.refs import EdgeRef

# Each read of a list applies its edits anew. With more of them, it is cheaper to store the batch.
_FEW_EDITS = 64


class BufferedTransaction(Transaction, ABC):
    _batch: Batch | None = None
    _txn: Txn

    @abstractmethod
    def flush(self) -> None:
        """Store the batch, if there is one."""

    @property
    def txn(self) -> Txn:
        if self._batch is not None:
            self.flush()
        return self._txn

    @txn.setter
    def txn(self, txn: Txn) -> None:
        self._txn = txn

    @txn.deleter
    def txn(self) -> None:
        del self._txn

    def record(self, node: int) -> Record | None:
        if (batch := self._batch) is None:
            return self._records.get(node) or Transaction.record(self, node)
        return batch.records.get(node) or batch.stored.record(node)

    def holders_of(self, attribute: int, value: Any) -> Iterable[int]:
        if (batch := self._batch) is not None:
            key = index_prefix(INDEX, attribute) + value_key(value)
            block, edits = self._txn.get(key, b""), batch.postings(attribute).get(key)
            if not edits:
                block = blocks.read(self._txn, key) if len(block) & 1 else block
                return memoryview(block).cast("q")
            if len(edits) <= _FEW_EDITS and not len(block) & 1:
                return memoryview(blocks.edited(block, edits, POSTING.size)).cast("q")
        return Transaction.holders_of(self, attribute, value)

    def commonness(self, attribute: int, value: Any) -> int:
        if (batch := self._batch) is None:
            return super().commonness(attribute, value)
        edits = batch.postings(attribute).get(index_prefix(INDEX, attribute) + value_key(value), ())
        return batch.stored.commonness(attribute, value) + POSTING.size * len(edits)

    def rows(self, label: int, row: int, node: int) -> Iterator[tuple[int, int]]:
        if (batch := self._batch) is not None:
            key = adjacency_key(ADJACENCY, label, row, node)
            if (edits := batch.rows.get(key)) is None:
                return batch.stored.rows(label, row, node)
            if len(edits) <= _FEW_EDITS and not len(block := self._txn.get(key, b"")) & 1:
                return ENTRY.iter_unpack(blocks.edited(block, edits, ENTRY.size))
        return Transaction.rows(self, label, row, node)

    def row_entries(self, label: int, row: int, node: int) -> bytes:
        batch = self._batch
        if batch is None or adjacency_key(ADJACENCY, label, row, node) in batch.rows:
            return super().row_entries(label, row, node)
        return batch.stored.row_entries(label, row, node)

    def rows_to(self, label: int, row: int, node: int, other: int) -> Iterator[tuple[int, int]]:
        key = adjacency_key(ADJACENCY, label, row, node)
        stored = blocks.starting_with(self._txn, key, other)
        if self._batch is None or (edits := self._batch.rows.get(key)) is None:
            return stored
        # Read at once, as the batch may be stored while the caller iterates.
        return iter([*stored, *ENTRY.iter_unpack(edits.get(other, b""))])

    def has_pair(self, edge: EdgeRef) -> bool:
        if (batch := self._batch) is None:
            return super().has_pair(edge)
        edits = batch.rows.get(adjacency_key(ADJACENCY, edge.label, FIRST_ROW, edge.start), {})
        added = edits.get(edge.end, b"")
        return blocks.find(added, ENTRY.pack(edge.end, edge.id)) >= 0 or (
            batch.stored.has_pair(edge)
        )

    def edge_value(self, label: int, pair: int, attribute: int, row: int = FIRST_ROW) -> Any:
        if (batch := self._batch) is None:
            return Transaction.edge_value(self, label, pair, attribute, row)
        by_pair = batch.edge_values.get((label, attribute, row), {})
        if pair in by_pair:
            return by_pair[pair]
        return batch.stored.edge_value(label, pair, attribute, row)
