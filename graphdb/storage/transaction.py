"""Reading one database's records, rows and values. Nothing here knows the ontology."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from struct import Struct
from typing import TYPE_CHECKING, Any

from dictionary import Dictionary
from graphdb.storage import blocks, changes, counts, edge_values, index
from graphdb.storage.counts import CountKey
from graphdb.storage.cursors import Txn, scan
from graphdb.storage.edge_values import CHUNK_BITS, SLOT_MASK, Chunk
from graphdb.storage.keys import (
    ADJACENCY,
    EDGE_VALUES,
    FIRST_ROW,
    I64,
    INDEX,
    NEXT_NREF,
    NEXT_PAIR_ID,
    RECORDS,
    SECOND_ROW,
    VOCABULARY,
    Count,
    adjacency_key,
    edge_values_key,
    index_prefix,
    record_key,
    value_key,
)
from graphdb.storage.records import ELSEWHERE, Record, decode_record
from graphdb.values.refs import EdgeRef
from graphdb.values.types import INT64_MIN
from nref import MAX_NREF, Counter, ExhaustedError

if TYPE_CHECKING:
    from graphdb.storage.store import Store

# The label of the rows from a class to its members. Their reciprocal rows are `Record.classes`.
MEMBERSHIP = 30

ENTRY = Struct("=qq")
POSTING = Struct("=q")
_unpack_entries = ENTRY.iter_unpack
CACHED_RECORDS = 4096
_MOST_IDS = 1 << 31
_CACHED_CHUNKS = 4096
_LARGE_RECORD = 2048  # Bytes.


class Lease:
    """A store keeps its map while one of these lives. Being freed can't be interrupted."""

    __slots__ = ("__weakref__", "thread")
    thread: int


class Shared:
    """What follows from a snapshot alone, so that all transactions on it can use it."""

    __slots__ = ("chunks", "memo", "number", "records", "token")

    def __init__(self, number: int = -1) -> None:
        self.number = number
        self.token = object()
        self.memo: dict[Any, Any] = {}
        self.records: dict[int, Record] = {}
        self.chunks: dict[bytes, Chunk] = {}


class Transaction:
    """A snapshot of one database."""

    dirty = False
    # Grows with every write, so that readers can tell when to forget what they worked out.
    writes = 0
    _has_large = False

    def __init__(self, store: Store, txn: Txn, shared: Shared, lease: Lease | None) -> None:
        self.store = store
        self.txn = txn
        self.memo = shared.memo
        self.token = shared.token  # Tells this snapshot from others, and keeps nothing alive.
        self._records = shared.records
        self._chunks = shared.chunks
        self._lease = lease

    def close(self) -> None:
        """End the transaction, and discard what it wrote."""
        if self._lease is None or self.store.forked_in_use:
            return
        try:
            self.txn.abort()
        finally:
            self._lease = None
            del self.txn  # The object keeps a slot in LMDB's table of readers until it is freed.
        if self.store.close_when_idle:
            self.store.close()

    @property
    def commit_number(self) -> int:
        """`Store.last_commit` as it was when this read transaction began."""
        return self.txn.id()

    @property
    def generation(self) -> int:
        if "generation" not in self.memo:
            self.memo["generation"] = changes.generation(self.txn)
        return int(self.memo["generation"])

    def last_nref(self) -> int:
        return self._last(NEXT_NREF)

    def last_pair_id(self) -> int:
        return self._last(NEXT_PAIR_ID)

    def fits_arrays(self) -> bool:
        """Whether an array can have a place for each id. A restored dump may have any ids."""
        return max(self.last_nref(), self.last_pair_id()) < _MOST_IDS

    def _last(self, counter: bytes) -> int:
        if self.dirty or counter not in self.memo:
            try:
                self.memo[counter] = Counter(self.txn, counter).peek() - 1
            except ExhaustedError:
                self.memo[counter] = MAX_NREF
        return int(self.memo[counter])

    def vocabulary(self, namespace: str) -> Dictionary:
        return Dictionary(self.txn, namespace, prefix=VOCABULARY)

    def record(self, node: int) -> Record | None:
        record = self._records.get(node)
        if record is None:
            data = self.txn.get(record_key(RECORDS, node))
            if data is None:
                return None
            if len(data) > _LARGE_RECORD and not self._has_large:
                # The shared ones outlive the transaction, so from here on it keeps its own.
                self._records, self._has_large = {}, True
            elif len(self._records) > CACHED_RECORDS:
                self._records.clear()
            record = self._records[node] = decode_record(data)
        return record

    def lacking(self, nodes: Iterable[int]) -> list[int]:
        """Those that have no record. None is decoded."""
        get = self.txn.get
        return [n for n in nodes if not 0 < n <= MAX_NREF or get(record_key(RECORDS, n)) is None]

    def records(self) -> Iterator[tuple[int, Record]]:
        for key, data in scan(self.txn, RECORDS):
            yield I64.unpack_from(key, 1)[0], decode_record(data)

    def instances(self) -> Iterator[int]:
        for key, _ in scan(self.txn, RECORDS):
            if key[1] & 0x80:  # Negative ids come last.
                return
            yield int.from_bytes(key[1:])

    def members(self, cls: int) -> Iterator[int]:
        key = adjacency_key(ADJACENCY, MEMBERSHIP, FIRST_ROW, -cls)
        return chain.from_iterable(
            memoryview(block).cast("q")[::2] for block in blocks.iterate(self.txn, key)
        )

    def rows(self, label: int, row: int, node: int) -> Iterator[tuple[int, int]]:
        """The far end and the id of each of the node's first or second rows under a label."""
        key = adjacency_key(ADJACENCY, label, row, node)
        block = self.txn.get(key, b"")
        if len(block) & 1:
            return chain.from_iterable(map(_unpack_entries, blocks.iterate(self.txn, key)))
        return _unpack_entries(block)

    def neighbours(self, label: int, row: int, node: int) -> Iterable[int]:
        return memoryview(self.row_entries(label, row, node)).cast("q")[::2]

    def row_entries(self, label: int, row: int, node: int) -> bytes:
        """The same as `rows`, packed."""
        key = adjacency_key(ADJACENCY, label, row, node)
        block = self.txn.get(key, b"")
        return blocks.read(self.txn, key) if len(block) & 1 else block

    def has_rows(self, label: int, row: int, nodes: range) -> bool:
        """Whether any of a run of instances has such rows."""
        first, stop = (adjacency_key(ADJACENCY, label, row, n) for n in (nodes.start, nodes.stop))
        cursor = self.txn.cursor()
        return cursor.set_range(first) and cursor.key() < stop

    def rows_to(self, label: int, row: int, node: int, other: int) -> Iterator[tuple[int, int]]:
        return blocks.starting_with(self.txn, adjacency_key(ADJACENCY, label, row, node), other)

    def has_pair(self, edge: EdgeRef) -> bool:
        return blocks.contains(self.txn, *next(rows_of(edge)))

    def edges(self, label: int) -> Iterator[EdgeRef]:
        prefix = adjacency_key(ADJACENCY, label, FIRST_ROW, 0)[:-8]
        for key, entries in blocks.lists(self.txn, prefix):
            (start,) = I64.unpack_from(key, len(prefix))
            for end, pair in _unpack_entries(entries):
                yield EdgeRef(pair, label, start, end)

    def edges_at(self, node: int, labels: Iterable[int]) -> list[EdgeRef]:
        """The pairs that start or end at a node, each once."""
        found = []
        for label in labels:
            for end, pair in self.rows(label, FIRST_ROW, node):
                found.append(EdgeRef(pair, label, node, end))
            for start, pair in self.rows(label, SECOND_ROW, node):
                if start != node:
                    found.append(EdgeRef(pair, label, start, node))
        return found

    def ontology_ends(self, label: int) -> Iterator[int]:
        """The negative node ids that have rows under the label."""
        for row in FIRST_ROW, SECOND_ROW:
            lowest = adjacency_key(ADJACENCY, label, row, INT64_MIN)
            for key, _ in blocks.lists(self.txn, lowest[:-8], lowest):
                yield I64.unpack(key[-8:])[0]

    def edge_value(self, label: int, pair: int, attribute: int, row: int = FIRST_ROW) -> Any:
        key = edge_values_key(EDGE_VALUES, label, attribute, row, pair >> CHUNK_BITS)
        slot = pair & SLOT_MASK
        chunk = self._chunks.get(key)
        if chunk is None:
            chunk = self._read_chunk(key)
        if isinstance(chunk, tuple):
            place = chunk[0].find(slot)
            return None if place < 0 else chunk[1][place]
        value = chunk.get(slot)
        return edge_values.read_large(self.txn, key, slot) if value is ELSEWHERE else value

    def edge_values(self, edge: EdgeRef, row: int) -> dict[int, Any]:
        found = {}
        for _, _, attribute, its_row, _ in self.counted(Count.EDGE_VALUES, edge.label):
            if its_row == row and attribute not in found:
                found[attribute] = self.edge_value(edge.label, edge.id, attribute, row)
        return {attribute: value for attribute, value in found.items() if value is not None}

    def holders(self, attribute: int) -> Iterator[int]:
        return index.holders(self.txn, attribute)

    def held_values(self, attribute: int) -> Iterator[tuple[int, Any]]:
        """Each instance that has a local value, with that value, by nref."""
        for node in sorted(self.holders(attribute)):
            if data := self.txn.get(record_key(RECORDS, node)):
                yield node, decode_record(data).values.get(attribute)

    def holders_of(self, attribute: int, value: Any) -> Iterable[int]:
        key = index_prefix(INDEX, attribute) + value_key(value)
        block = self.txn.get(key, b"")
        return memoryview(blocks.read(self.txn, key) if len(block) & 1 else block).cast("q")

    def commonness(self, attribute: int, value: Any) -> int:
        """Grows with the value's holders, as far as one block of them shows."""
        return len(self.txn.get(index.posting_key(attribute, value), b""))

    def holders_between(self, attribute: int, low: Any, high: Any) -> Iterable[int]:
        return index.between(self.txn, attribute, low, high)

    def holders_starting_with(self, attribute: int, text: str) -> Iterable[int]:
        return index.starting_with(self.txn, attribute, text)

    def count(self, *key: int) -> int:
        if ("count", key) not in self.memo:
            self.memo["count", key] = counts.read(self.txn, key)
        return int(self.memo["count", key])

    def counted(self, *prefix: int) -> list[CountKey]:
        """The keys under the prefix whose counts are, or lately were, above zero."""
        found: list[CountKey] | None = self.memo.get(prefix)
        if found is None:
            found = self.memo[prefix] = counts.keys_under(self.txn, prefix)
        return found

    def _chunk(self, key: bytes) -> dict[int, Any]:
        """The cached chunk, in the form that a writer changes in place."""
        chunk = self._chunks[key] = edge_values.by_slot(
            self._chunks.get(key) or self._read_chunk(key)
        )
        return chunk

    def _read_chunk(self, key: bytes) -> Chunk:
        if len(self._chunks) > _CACHED_CHUNKS:
            self._chunks.clear()
        chunk = self._chunks[key] = edge_values.read_chunk(self.txn, key)
        return chunk


def rows_of(edge: EdgeRef) -> Iterator[tuple[bytes, bytes]]:
    yield adjacency_key(ADJACENCY, edge.label, FIRST_ROW, edge.start), ENTRY.pack(edge.end, edge.id)
    yield (
        adjacency_key(ADJACENCY, edge.label, SECOND_ROW, edge.end),
        ENTRY.pack(edge.start, edge.id),
    )
