"""Writes that wait in memory, to be stored together and in the order of their keys.

A record is then stored once however often it changed, and a block once however many entries it
gained. A batch takes what large statements are made of: new and changed instances, new pairs, and
values on pairs. Nothing in it removes a record or a row.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import nref
from graphdb.storage import blocks, edge_values
from graphdb.storage.blocks import Edits
from graphdb.storage.cursors import Txn
from graphdb.storage.keys import INDEX, RECORDS, Count, index_prefix, record_key, value_key
from graphdb.storage.records import Record, encode_record, encode_value
from graphdb.storage.transaction import ENTRY, POSTING, Transaction
from graphdb.values.types import TYPE_CODES

if TYPE_CHECKING:
    from graphdb.storage.writing import WriteTransaction

CAPACITY = 1 << 15  # Small writes. A large one counts for several.
_SMALL_WRITE = 256  # Bytes.
_WEIGH_EVERY = 31  # Weighing a record costs as much as storing it.
_SCALARS = frozenset({bool, int, float, type(None)})
_EQUAL_IS_SAME = frozenset({int, str})

# A node, and the value that it had and has. None is no value.
Move = tuple[int, Any, Any]


class Batch:
    def __init__(self, stored: Transaction) -> None:
        self.stored = stored  # The database without the batch.
        self.room = CAPACITY
        self.records: dict[int, Record] = {}
        self.rows: dict[bytes, Edits] = {}  # By key in ADJACENCY.
        self.edge_values: defaultdict[edge_values.EdgeColumn, dict[int, Any]] = defaultdict(dict)
        self._replaced: dict[int, Record] = {}  # The stored versions of `records`.
        # By attribute, then by key in INDEX. Those of other attributes are worked out at the end.
        self._searched: dict[int, dict[bytes, Edits]] = {}
        self._next_numbers: dict[bytes, int] = {}
        self._unweighed = 0

    def take(self, counter: bytes) -> int:
        """The next number of one of the database's counters."""
        number = self._next_numbers.get(counter) or nref.Counter(self.stored.txn, counter).peek()
        if number > nref.MAX_NREF:
            raise nref.ExhaustedError(f"every nref up to {nref.MAX_NREF} has been handed out")
        self._next_numbers[counter] = number + 1
        return number

    def put_record(self, node: int, old: Record | None, new: Record) -> None:
        if old is not None and node not in self.records:
            self._replaced[node] = old
        self.records[node] = new
        for attribute, postings in self._searched.items():
            before, after = old and old.values.get(attribute), new.values.get(attribute)
            if before is not after:
                _post(postings, attribute, ((node, before, after),))
        self.room -= 1
        self._unweighed -= 1
        if self._unweighed < 0:
            size = len(encode_record(new)) + (len(encode_record(old)) if old else 0)
            self.room -= _WEIGH_EVERY * (size // _SMALL_WRITE)
            self._unweighed = _WEIGH_EVERY - 1

    def add_row(self, key: bytes, other: int, pair: int) -> None:
        self.room -= 1
        if (edits := self.rows.get(key)) is None:
            self.rows[key] = {other: ENTRY.pack(other, pair)}
        elif parallel := edits.get(other):
            edits[other] = parallel + ENTRY.pack(other, pair)
            self.room -= len(parallel) // blocks.BLOCK_SIZE  # The copying must stay linear.
        else:
            edits[other] = ENTRY.pack(other, pair)

    def put_edge_value(self, column: edge_values.EdgeColumn, pair: int, value: Any) -> None:
        self.edge_values[column][pair] = value
        self.room -= 1 if type(value) in _SCALARS else 1 + len(encode_value(value)) // _SMALL_WRITE

    def postings(self, attribute: int) -> dict[bytes, Edits]:
        """The edits to an attribute's lists in the index, which are kept current from now on."""
        postings = self._searched.get(attribute)
        if postings is None:
            postings = {}
            _post(postings, attribute, self._moves(attribute))
            self._searched[attribute] = postings
        return postings

    def _moves(self, attribute: int) -> list[Move]:
        replaced = self._replaced
        return [
            (node, before, after)
            for node, new in self.records.items()
            if (before := (old := replaced.get(node)) and old.values.get(attribute))
            is not (after := new.values.get(attribute))
        ]

    def _moves_by_attribute(self) -> dict[int, list[Move]]:
        moves: defaultdict[int, list[Move]] = defaultdict(list)
        for node, new in self.records.items():
            had = old.values if (old := self._replaced.get(node)) else {}
            for attribute, after in new.values.items():
                if (before := had.get(attribute)) is not after:
                    moves[attribute].append((node, before, after))
            if not had.keys() <= new.values.keys():
                for attribute in had.keys() - new.values.keys():
                    moves[attribute].append((node, had[attribute], None))
        return moves

    def store(self, tx: WriteTransaction) -> None:
        """Write it all, and bring the counts of values and the change log up to date."""
        txn, records = self.stored.txn, self.records
        for key, number in self._next_numbers.items():
            counter = nref.Counter(txn, key)
            counter.reserve(number - counter.peek())
        txn.cursor().putmulti(
            (record_key(RECORDS, node), encode_record(records[node])) for node in sorted(records)
        )
        tx.change.touch_all(records)
        for attribute, moves in self._moves_by_attribute().items():
            store_postings(tx, txn, attribute, moves, self._searched.get(attribute))
        blocks.edit_all(txn, self.rows, ENTRY.size)
        for column, by_pair in self.edge_values.items():
            chunks: defaultdict[int, dict[int, Any]] = defaultdict(dict)
            for pair, value in by_pair.items():
                slot = pair & edge_values.SLOT_MASK
                chunks[pair - slot][slot] = value
            for first in sorted(chunks):
                tx.write_edge_chunk(column, first, chunks[first])


def store_postings(
    tx: WriteTransaction,
    txn: Txn,
    attribute: int,
    moves: list[Move],
    postings: dict[bytes, Edits] | None = None,
) -> None:
    """Bring the index and its counts up to the moves, whose `postings` may be known."""
    if postings is None:
        _post(postings := {}, attribute, moves)
    gained = blocks.edit_all(txn, postings, POSTING.size)
    tx.tally((Count.DISTINCT_VALUES, attribute), gained)
    _, befores, afters = zip(*moves, strict=True)
    for values, sign in (befores, -1), (afters, 1):
        for type_, count in Counter(map(type, values)).items():
            if type_ in TYPE_CODES:
                tx.tally((Count.VALUES, attribute, TYPE_CODES[type_]), sign * count)
    tx.change.attributes.add(attribute)
    if attribute in tx.text_attributes:
        tx.index_text(attribute, moves)


def _post(postings: dict[bytes, Edits], attribute: int, moves: Iterable[Move]) -> None:
    """Move nodes between an attribute's lists. An addition and a removal cancel out."""
    prefix = index_prefix(INDEX, attribute)
    for node, before, after in moves:
        if before is not None:
            if type(before) is type(after) in _EQUAL_IS_SAME and before == after:
                continue
            edits = postings.setdefault(prefix + value_key(before), {})
            if edits.pop(node, None) is None:
                edits[node] = blocks.REMOVED
        if after is not None:
            edits = postings.setdefault(prefix + value_key(after), {})
            if edits.pop(node, None) is None:
                edits[node] = POSTING.pack(node)
