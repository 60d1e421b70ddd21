"""Writing one database's records, rows and values.

Nothing here knows the ontology. A write keeps the index, the counts and the change log in step
with the records; whether the write makes sense is the caller's business.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import lmdb

from graphdb.errors import StorageError, ValidationError
from graphdb.storage import blocks, changes, constraints, counts, edge_values, index, text_indexes
from graphdb.storage.batch import Batch, Move
from graphdb.storage.buffered import BufferedTransaction
from graphdb.storage.counts import CountKey
from graphdb.storage.cursors import Txn
from graphdb.storage.failures import FAILURES
from graphdb.storage.guards import guarded
from graphdb.storage.journal import Journal
from graphdb.storage.keys import (
    ADJACENCY,
    FIRST_ROW,
    FORMAT,
    NEXT_NREF,
    NEXT_PAIR_ID,
    RECORDS,
    SECOND_ROW,
    Count,
    adjacency_key,
    record_key,
)
from graphdb.storage.records import ELSEWHERE, Record, encode_record
from graphdb.storage.transaction import (
    ENTRY,
    MEMBERSHIP,
    POSTING,
    Lease,
    Shared,
    Transaction,
    rows_of,
)
from graphdb.values.refs import EdgeRef
from graphdb.values.types import TYPE_CODES
from nref import Counter

if TYPE_CHECKING:
    from graphdb.storage.store import Store

# A batch begins after so many direct writes. So a small statement never pays for one, and nor does
# a statement that after each write reads what a batch can't tell.
DIRECT_WRITES = 32
_OF_VALUES = (Count.VALUES, Count.DISTINCT_VALUES)


class WriteTransaction(BufferedTransaction):
    """The one transaction that may change a database. Its thread must also end it."""

    def __init__(self, store: Store, txn: Txn, lease: Lease) -> None:
        self.constraints = constraints.read(txn)
        self.text_attributes = text_indexes.attributes(txn)
        super().__init__(store, txn, Shared(), lease)
        self.change = changes.Change()
        self.journal: Journal | None = None  # Kept only for a caller who sets one.
        self._deltas: dict[CountKey, int] = {}
        self._counted: dict[CountKey, list[CountKey]] = {}
        self.removals = 0
        self.deletions = 0  # Of instances.
        # `removals` as of the outermost open savepoint that began after a write.
        self._mark: int | None = None
        self._root: Txn | None = txn
        self._is_misnested = False
        self._batch_at = math.inf  # The value of `writes` from which they are batched.
        self._is_torn = False  # A batch is stored in part.

    def close(self) -> None:
        if self._root is not None:
            # Its savepoints go with it.
            self._txn, self._root, self._batch = self._root, None, None
            if not self.store.forked_in_use:
                self._txn.abort()
        super().close()

    @property
    def is_sound(self) -> bool:
        """Whether it is open, and its blocks have ended in the right order so far."""
        return self._root is not None and not self._is_misnested and not self.store.forked_in_use

    @property
    def is_closed(self) -> bool:
        return self._root is None

    @property
    def is_nested(self) -> bool:
        return self._txn is not self._root

    def check_innermost(self, txn: Txn | None) -> None:
        """A generator or a task can keep a block open after the one around it has ended."""
        self.store.check_not_forked()
        if not self.is_sound or self._txn is not txn:
            self._is_misnested = True
            raise ValidationError(
                "a transaction ended while one nested in it was still open, in a generator or "
                "another task; all of it is rolled back"
            )

    @property
    def hides_data(self) -> bool:
        """Whether a savepoint's rollback could bring back data that is not committed either."""
        self.flush()
        return self._mark not in (None, self.removals)

    def is_ruined(self) -> bool:
        """Whether LMDB failed to write in it, so that it can only be rolled back."""
        try:
            self._txn.get(FORMAT)
        except lmdb.Error:
            return True
        return False

    def commit(self) -> bool:
        """Make the changes lasting, and say whether there were any. `close` must still follow."""
        self.check_innermost(self._root)
        if self.dirty:
            self.store.check_in_place()
            try:
                txn = self.txn
                counts.apply(txn, self._deltas)
                changes.append(txn, self.change)
                txn.commit()
                self.store.committed()
            except FAILURES as error:
                raise self.store.failure(error) from None
        return self.dirty

    @guarded
    def savepoint(self) -> Iterator[None]:
        """A block whose writes are undone if it raises."""
        self.check_innermost(self._txn)
        parent, deltas, mark, declared = self.txn, dict(self._deltas), self._mark, self.constraints
        text_attributes = self.text_attributes
        writes, batching, kept = self.writes, (self._batch_at, self._is_torn), False
        try:
            self._txn = child = self.store.begin_child(parent)
        except lmdb.Error as error:
            raise self.store.failure(error) from None
        try:
            if self.dirty and mark is None:
                self._mark = self.removals
            self._batch_at = math.inf
            yield
            self.check_innermost(child)
            try:
                kept = True  # First, since an interrupt comes as a call returns.
                child.commit()
            except lmdb.Error as error:
                kept = False
                raise self.store.failure(error) from None
        finally:
            # No calls, which could be interrupted, until the transaction is whole again.
            if self._root is None or self._txn is not child:
                self._is_misnested = True
            elif not self._is_misnested:
                self._txn, self._mark, self._batch = parent, mark, None
                self._batch_at, self._is_torn = batching
                if not kept:
                    self._deltas, self.constraints = deltas, declared
                    self.text_attributes = text_attributes
                    self._counted, self._records, self._chunks = {}, {}, {}
                    self.writes += self.writes != writes
                    if not self.store.forked_in_use:
                        child.abort()

    def begin_batching(self) -> None:
        """Let writes wait in memory, until `end_batching` or a rollback."""
        self._batch_at = self.writes + DIRECT_WRITES

    def end_batching(self) -> None:
        self.flush()
        self._batch_at = math.inf
        if self._is_torn:  # A registered function that read the graph has swallowed the cause.
            raise StorageError("the statement's writes were interrupted, and are rolled back")

    def flush(self) -> None:
        if (batch := self._batch) is not None:
            was_torn, self._is_torn, self._batch = self._is_torn, True, None
            self._records, self._chunks = {}, {}
            batch.store(self)
            self._is_torn, self._batch_at = was_torn, self.writes + DIRECT_WRITES

    def _batch_with_room(self) -> Batch | None:
        if (batch := self._batch) is None:
            if self.writes < self._batch_at:
                return None
        elif batch.room > 0:
            return batch
        self._batch = Batch(Transaction(self.store, self.txn, Shared(), None))
        return self._batch

    def new_instance_id(self) -> int:
        return self._batch.take(NEXT_NREF) if self._batch else self.nrefs().get_nref()

    def _new_pair_id(self) -> int:
        return self._batch.take(NEXT_PAIR_ID) if self._batch else self.pair_ids().get_nref()

    def nrefs(self) -> Counter:
        return Counter(self.txn, NEXT_NREF)

    def pair_ids(self) -> Counter:
        return Counter(self.txn, NEXT_PAIR_ID)

    def count(self, *key: int) -> int:
        if key[0] in _OF_VALUES:
            self.flush()
        return super().count(*key) + self._deltas.get(key, 0)

    def counted(self, *prefix: int) -> list[CountKey]:
        if not prefix or prefix[0] in _OF_VALUES:
            self.flush()
        found = self._counted.get(prefix)
        if found is None:
            stored = super().counted(*prefix)  # First, as storing a batch adds keys.
            pending = (key for key in self._deltas if key[: len(prefix)] == prefix)
            found = self._counted[prefix] = sorted({*stored, *pending})
        return found

    def tally(self, key: CountKey, delta: int) -> None:
        if key not in self._deltas:
            self._deltas[key] = 0
            self._counted.clear()
        self._deltas[key] += delta
        # Under a constraint, taking back an addition can leave a required value missing.
        self.removals += delta < 0 or bool(self.constraints)

    def wrote(self, *nodes: int) -> None:
        self.dirty = True
        self.writes += 1
        for node in nodes:
            self.change.touch(node)

    def put_record(self, node: int, old: Record | None, new: Record | None) -> None:
        """Create, replace or delete a record, with its membership rows and index entries."""
        if self.journal:
            self.journal.note_record(node, old, new)
        if node > 0 and new is not None and (batch := self._batch_with_room()):
            self.dirty = True
            self.writes += 1
            batch.put_record(node, old, new)
            if old is None:
                self._tally_instance(1)
                self._update_membership(node, (), new.classes)
            elif old.classes != new.classes:
                self._update_membership(node, old.classes, new.classes)
        else:
            self._store_record(node, old, new)

    def _store_record(self, node: int, old: Record | None, new: Record | None) -> None:
        self.wrote(node)
        if new is None:
            self.txn.delete(record_key(RECORDS, node))
        else:
            self.txn.put(record_key(RECORDS, node), encode_record(new))
        self._records.pop(node, None)
        if node < 0:
            return
        if old is None or new is None:
            self._tally_instance(-1 if new is None else 1)
        old, new = old or _NOTHING, new or _NOTHING
        if old.classes != new.classes:
            self._update_membership(node, old.classes, new.classes)
        for attribute, value in old.values.items():
            if new.values.get(attribute) is not value:
                self._index(node, attribute, value, -1)
        for attribute, value in new.values.items():
            if old.values.get(attribute) is not value:
                self._index(node, attribute, value, 1)
        for attribute in self.text_attributes:
            if (had := old.values.get(attribute)) is not (has := new.values.get(attribute)):
                self.index_text(attribute, [(node, had, has)])

    def index_text(self, attribute: int, moves: Iterable[Move]) -> None:
        """Bring the postings of one of `text_attributes` up to the moves."""
        from graphdb.storage import postings

        postings.update(self._txn, attribute, moves)

    def link(self, label: int, start: int, end: int) -> EdgeRef:
        """Write both rows of a new pair."""
        self._batch_with_room()
        edge = EdgeRef(self._new_pair_id(), label, start, end)
        self._add_row(adjacency_key(ADJACENCY, label, FIRST_ROW, start), end, edge.id)
        self._add_row(adjacency_key(ADJACENCY, label, SECOND_ROW, end), start, edge.id)
        self._tally_pair(edge, 1)
        return edge

    def unlink(self, edge: EdgeRef) -> bool:
        """Remove both rows of a pair, and their values. False if it wasn't there."""
        if not self._remove_rows(edge):
            return False
        self._clear_edge_values(edge)
        return True

    def unlink_all(self, edges: Iterable[EdgeRef]) -> int:
        """The same for many pairs that no constraint indexes, writing each chunk of values once."""
        pairs: dict[int, list[int]] = {}
        for edge in edges:
            if self._remove_rows(edge):
                pairs.setdefault(edge.label, []).append(edge.id)
        for label, ids in pairs.items():
            self.clear_values(label, ids)
        return sum(map(len, pairs.values()))

    def clear_values(self, label: int, pairs: Iterable[int]) -> None:
        """Remove the values of pairs whose rows have gone."""
        slots: dict[int, list[int]] = {}
        for pair in pairs:
            slot = pair & edge_values.SLOT_MASK
            slots.setdefault(pair - slot, []).append(slot)
        for _, _, attribute, row in {key[:4] for key in self.counted(Count.EDGE_VALUES, label)}:
            column = label, attribute, row
            for first, own in slots.items():
                chunk = self._chunk(key := edge_values.chunk_key(column, first))
                if gone := chunk.keys() & own:
                    types = [type(chunk[slot]) for slot in gone if chunk[slot] is not ELSEWHERE]
                    if len(types) < len(gone):
                        large = (slot for slot in gone if chunk[slot] is ELSEWHERE)
                        types += (type(edge_values.read_large(self.txn, key, s)) for s in large)
                    for type_ in set(types):
                        count = types.count(type_)
                        self.tally((Count.EDGE_VALUES, *column, TYPE_CODES[type_]), -count)
                    self.change.edge_attributes.add(attribute)
                    self.write_edge_chunk(column, first, dict.fromkeys(gone))

    def _remove_rows(self, edge: EdgeRef) -> bool:
        for key, entry in rows_of(edge):
            if not blocks.remove(self.txn, key, entry)[0]:
                return False
        self._tally_pair(edge, -1)
        return True

    def set_edge_value(self, edge: EdgeRef, attribute: int, row: int, value: Any) -> bool:
        """Set a value, or remove it if None. False if there was none to remove."""
        old = self.edge_value(edge.label, edge.id, attribute, row)
        if old is None and value is None:
            return False
        self._wrote_pair(edge)
        self.change.edge_attributes.add(attribute)
        column = (edge.label, attribute, row)
        for each, delta in (old, -1), (value, 1):
            if each is not None:
                self.tally((Count.EDGE_VALUES, *column, TYPE_CODES[type(each)]), delta)
        indexing = constraints.indexing(self, edge.label) if self.constraints else ()
        for constraint in indexing:
            constraints.unfile_pair(self, constraint, edge)
        if not indexing and (batch := self._batch_with_room()):
            batch.put_edge_value(column, edge.id, value)
        else:
            self.write_edge_chunk(column, edge.id, {edge.id & edge_values.SLOT_MASK: value})
        for constraint in indexing:
            constraints.file_pair(self, constraint, edge)
        return True

    def write_edge_chunk(
        self, column: edge_values.EdgeColumn, pair: int, by_slot: dict[int, Any]
    ) -> None:
        key = edge_values.chunk_key(column, pair)
        edge_values.write_chunk(self.txn, key, self._chunk(key), by_slot)

    def put_encoded(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        """Store records or chunks by key, in place of any that are cached."""
        self._records.clear()
        self._chunks.clear()
        self.txn.cursor().putmulti(rows)

    def _clear_edge_values(self, edge: EdgeRef) -> None:
        for _, _, attribute, row, _ in self.counted(Count.EDGE_VALUES, edge.label):
            self.set_edge_value(edge, attribute, row, None)

    def _add_row(self, key: bytes, other: int, pair: int) -> None:
        if self._batch:
            self._batch.add_row(key, other, pair)
        else:
            blocks.insert(self._txn, key, ENTRY.pack(other, pair))

    def _tally_instance(self, delta: int) -> None:
        self.tally((Count.INSTANCES,), delta)
        self.change.instances = True
        self.deletions += delta < 0

    def _wrote_pair(self, edge: EdgeRef) -> None:
        self.wrote()
        self.change.touch_pair(edge)
        if self.journal:
            self.journal.note_pair(edge)

    def _tally_pair(self, edge: EdgeRef, delta: int) -> None:
        self._wrote_pair(edge)
        self.change.labels.add(edge.label)
        self.tally((Count.PAIRS, edge.label), delta)
        if edge.start == edge.end:
            self.tally((Count.LOOPS, edge.label), delta)

    def _update_membership(self, node: int, old: tuple[int, ...], new: tuple[int, ...]) -> None:
        for cls in old + new:
            if cls in old and cls in new:
                continue
            key = adjacency_key(ADJACENCY, MEMBERSHIP, FIRST_ROW, -cls)
            if cls in new:
                self._add_row(key, node, self._new_pair_id())
            else:
                ((_, pair),) = self.rows_to(MEMBERSHIP, FIRST_ROW, -cls, node)
                blocks.remove(self.txn, key, ENTRY.pack(node, pair))
                self._clear_edge_values(EdgeRef(pair, MEMBERSHIP, -cls, node))
            self.tally((Count.MEMBERS, cls), 1 if cls in new else -1)
            self.change.classes.add(cls)

    def _index(self, node: int, attribute: int, value: Any, delta: int) -> None:
        key, entry = index.posting_key(attribute, value), POSTING.pack(node)
        if delta > 0:
            list_came_or_went = blocks.insert(self._txn, key, entry)
        else:
            list_came_or_went = blocks.remove(self._txn, key, entry)[1]
        if list_came_or_went:
            self.tally((Count.DISTINCT_VALUES, attribute), delta)
        self.tally((Count.VALUES, attribute, TYPE_CODES[type(value)]), delta)
        self.change.attributes.add(attribute)


_NOTHING = Record({})
