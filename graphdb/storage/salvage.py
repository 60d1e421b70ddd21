"""Reading every table without trusting it: what can be read is given, and the rest is reported.

The integrity check knows the byte layouts only through this module and `rebuild`.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from dictionary import DictionaryError, codec
from graphdb.storage import (
    blocks,
    changes,
    constraints,
    edge_values,
    keys,
    packed_chunks,
    translations,
)
from graphdb.storage.arrays import Ints
from graphdb.storage.constraints import Constraint
from graphdb.storage.counts import CountKey
from graphdb.storage.cursors import Txn, scan
from graphdb.storage.edge_values import EdgeColumn
from graphdb.storage.keys import I64, Count
from graphdb.storage.records import ELSEWHERE, Record, decode_record, decode_value
from graphdb.values.types import INT64_MAX, INT64_MIN, storable
from nref import Counter, ExhaustedError, NrefError

# Takes a kind of damage and a message.
Fault = Callable[[str, str], None]

ALLOCATORS = {"nref": keys.NEXT_NREF, "pair id": keys.NEXT_PAIR_ID}
LIST_KEY_SIZE = len(keys.adjacency_key(keys.ADJACENCY, 0, 0, 0))
ROW_SIZE = 16
_POSTING_SIZE = 8
_PREFIX_SIZE = 1 + I64.size  # A table's byte and one number.
_CHUNK_KEY = struct.Struct(">xqqBq")
_UNIQUE_ROW = struct.Struct(">2x5q")  # Key and value: constraint, hash, pair id, start, end.
_BATCH_BYTES = 4 << 20
_SIMPLE = frozenset({bool, float, str, bytes})
_META_KEYS = frozenset({keys.FORMAT, keys.IDENTITY, keys.GENERATION, *ALLOCATORS.values()})
_TABLES = frozenset(
    {keys.COUNTS, keys.CHANGES, keys.RECORDS, keys.INDEX, keys.EDGE_VALUES, keys.ADJACENCY}
)
_COUNT_LENGTHS = dict(zip(Count, (1, 2, 2, 2, 3, 2, 5), strict=True))


def ignore(kind: str, message: str) -> None:
    """The `Fault` for a second reading."""


def unknown_keys(txn: Txn, namespaces: tuple[str, ...], fault: Fault) -> None:
    """Report the keys that are in no table. `namespaces` are the vocabulary's, if there is one."""
    names = [keys.VOCABULARY + codec.encode_name(each) for each in namespaces + translations.MAPS]
    marks = codec.SIZE_MARK, codec.TERM_MARK
    known = (keys.UNIQUE_PAIRS, keys.POSTINGS, *(name + mark for name in names for mark in marks))
    for table in _sections(txn, b"", 1):
        if table not in _TABLES:
            for key in _keys_outside(txn, table, known):
                if key not in _META_KEYS and key not in (keys.CONSTRAINTS, keys.TEXT_INDEXES):
                    _unknown(key, fault)


def next_number(txn: Txn, allocator: str) -> int | None:
    """What an allocator would hand out, or None if it can't."""
    try:
        return Counter(txn, ALLOCATORS[allocator]).peek()
    except ExhaustedError:
        return INT64_MAX + 1
    except NrefError:
        return None


def log_flaw(txn: Txn) -> str | None:
    stored, latest = txn.get(keys.GENERATION, bytes(I64.size)), changes.generation(txn)
    if len(stored) != I64.size or latest > INT64_MAX // 2:
        return "the number of the last commit can't be read"
    needed = min(latest, changes.LOG_LENGTH)
    if (held := sum(1 for _ in scan(txn, keys.CHANGES))) != needed:
        return f"it holds {held} entries after {latest:,} commits"
    try:
        changes.since(txn, latest - needed)
    except msgspec.DecodeError as error:
        return f"an entry can't be read ({error})"
    return None


def counts(txn: Txn, fault: Fault) -> dict[CountKey, int]:
    found = {}
    for key, data in scan(txn, keys.COUNTS):
        numbers = struct.unpack_from(f">{(len(key) - 1) // 8}q", key, 1)
        fits = len(key) % 8 == 1 and numbers and _COUNT_LENGTHS.get(numbers[0]) == len(numbers)
        if fits and len(data) == I64.size:
            found[numbers] = I64.unpack(data)[0]
        else:
            fault("counts", f"the row {_hex(key)} is not a count")
    return found


def vocabulary(txn: Txn, namespace: str, fault: Fault, holds: type = int) -> dict[str, Any]:
    name = keys.VOCABULARY + codec.encode_name(namespace)
    head, found, rows = name + codec.TERM_MARK, {}, 0
    for key, data in scan(txn, head):
        rows += 1
        try:
            term, value = codec.decode_entry(head, key, data)
            readable = type(value) is holds and codec.encode_key(head, term) == key
        except DictionaryError:
            readable = False
        if readable:
            found[term] = value
        else:
            fault("vocabulary", f"the {namespace} name under the key {_hex(key)} can't be read")
    if (size := int.from_bytes(txn.get(name + codec.SIZE_MARK, b""))) != rows:
        fault("vocabulary", f"it counts {size:,} {namespace} names, but holds {rows:,}")
    return found


def records(txn: Txn, fault: Fault) -> Iterator[tuple[int, Record | None]]:
    """Instances in order, then the other nodes. None stands for a record that can't be read."""
    for key, data in scan(txn, keys.RECORDS):
        node = int.from_bytes(key[1:], signed=True)
        if len(key) != _PREFIX_SIZE or node in (0, INT64_MIN):
            _unknown(key, fault)
            continue
        try:
            record = decode_record(data)
            for attribute, value in record.values.items():
                if not 0 < attribute <= INT64_MAX:
                    raise ValueError(f"{attribute} is not an attribute")
                if type(value) not in _SIMPLE:
                    _check_value(value)
            for other in record.classes + record.parents:
                if not 0 < abs(other) <= INT64_MAX:
                    raise ValueError(f"{other} is not a node")
        except Exception as error:  # Garbage reaches the constructors of every type of value.
            fault("records", f"the record of node {abs(node)} can't be read ({error})")
            yield node, None
        else:
            yield node, record


def labels(txn: Txn, fault: Fault) -> list[int]:
    """Those that have rows."""
    found = set()
    for prefix in _sections(txn, keys.ADJACENCY, _PREFIX_SIZE + 1):
        if len(prefix) <= _PREFIX_SIZE:
            _unknown(prefix, fault)
        elif prefix[-1] in (keys.FIRST_ROW, keys.SECOND_ROW):
            found.add(I64.unpack_from(prefix, 1)[0])
        else:
            for key, _ in scan(txn, prefix):
                _unknown(key, fault)
    return sorted(found)


def rows(txn: Txn, label: int, row: int, fault: Fault) -> Iterator[Ints]:
    """The pairs that a label's first or second rows stand for, in batches of (start, end, id)."""

    def flaw(key: bytes, what: str) -> None:
        node, which = I64.unpack(key[-8:])[0], "second" if row else "first"
        fault("blocks", f"the list of node {abs(node)}'s {which} rows under label {label} {what}")

    def stored() -> Iterator[tuple[bytes, bytes]]:
        for key, block in scan(txn, keys.adjacency_key(keys.ADJACENCY, label, row, 0)[:-8]):
            if len(key) in (LIST_KEY_SIZE, LIST_KEY_SIZE + ROW_SIZE):
                yield key, block
            else:
                _unknown(key, fault)

    found = _lists(stored(), ROW_SIZE, flaw, LIST_KEY_SIZE)
    for list_keys, lengths, entries in _batches(found, ROW_SIZE, flaw):
        owners = np.frombuffer(b"".join([key[-8:] for key in list_keys]), ">i8").astype(np.int64)
        near, far = np.repeat(owners, lengths), entries[:, 0]
        yield np.column_stack((far, near, entries[:, 1]) if row else (near, far, entries[:, 1]))


def indexed_attributes(txn: Txn, fault: Fault) -> list[int]:
    found = []
    for prefix in _sections(txn, keys.INDEX, _PREFIX_SIZE):
        if len(prefix) == _PREFIX_SIZE:
            found.append(I64.unpack_from(prefix, 1)[0])
        else:
            _unknown(prefix, fault)
    return found


def postings(txn: Txn, attribute: int, fault: Fault) -> Iterator[tuple[list[bytes], Ints, Ints]]:
    """An attribute's index in batches: value keys, the number of holders of each, and those."""

    def flaw(key: bytes, what: str) -> None:
        where = f"the index's list for attribute {attribute} and key {_hex(key[_PREFIX_SIZE:])}"
        fault("blocks", f"{where} {what}")

    found = _lists(scan(txn, keys.index_prefix(keys.INDEX, attribute)), _POSTING_SIZE, flaw)
    for list_keys, lengths, entries in _batches(found, _POSTING_SIZE, flaw):
        yield [key[_PREFIX_SIZE:] for key in list_keys], lengths, entries[:, 0]


def chunks(txn: Txn, fault: Fault) -> Iterator[tuple[EdgeColumn, int, dict[int, Any] | None]]:
    """Each chunk's column, the id of its slot 0, and its values; None if they can't be read."""
    large: set[bytes] = set()  # The keys that the last chunk points to.
    for key, data in scan(txn, keys.EDGE_VALUES):
        if len(key) not in (_CHUNK_KEY.size, _CHUNK_KEY.size + 1):
            _unknown(key, fault)
            continue
        label, attribute, row, number = _CHUNK_KEY.unpack_from(key)
        first = number << edge_values.CHUNK_BITS
        where = f"attribute {attribute} under label {label}"
        if row > keys.TEMPLATE_ROW or not 0 <= first <= INT64_MAX:
            _unknown(key, fault)
        elif len(key) > _CHUNK_KEY.size:
            if key not in large:
                what = f"no chunk points to pair {first + key[-1]}'s large value of {where}"
                fault("relationship values", what)
        else:
            large = set()
            try:
                chunk = _chunk(txn, key, data, large)
            except Exception as error:  # As for a record.
                pairs = f"pairs {first} to {first + edge_values.SLOT_MASK}"
                what = f"the values of {where} for {pairs} can't be read ({error})"
                fault("relationship values", what)
                chunk = None
            yield (label, attribute, row), first, chunk


def declared_constraints(txn: Txn, fault: Fault) -> tuple[Constraint, ...] | None:
    try:
        found = constraints.read(txn)
        for each in found:
            numbers = each.number, each.subject, *each.attributes
            if not each.attributes or not all(0 < number <= INT64_MAX for number in numbers):
                raise ValueError(f"{each.name!r} is malformed")
    except (msgspec.DecodeError, ValueError) as error:
        fault("constraints", f"they can't be read ({error})")
        return None
    return found


def unique_pairs(txn: Txn, fault: Fault) -> Ints:
    """The index of unique pairs, as rows of (constraint number, hash, pair id, start, end)."""
    found = bytearray()
    for key, ends in scan(txn, keys.UNIQUE_PAIRS):
        if len(key) + len(ends) == _UNIQUE_ROW.size and len(ends) == ROW_SIZE:
            found += key[len(keys.UNIQUE_PAIRS) :] + ends
        else:
            fault("unique pairs", f"the row {_hex(key)} is malformed")
    return np.frombuffer(found, ">i8").astype(np.int64).reshape(-1, 5)


def hashed_pairs(txn: Txn, constraint: Constraint) -> Ints:
    """(hash, pair id) for each pair that holds all of a constraint's values. Chunks are trusted."""
    head, *rest = ((constraint.subject, each, keys.FIRST_ROW) for each in constraint.attributes)
    found = bytearray()
    for first, chunk in edge_values.chunks(txn, head):
        others = []
        for column in rest:
            key = edge_values.chunk_key(column, first)
            data = txn.get(key)
            others.append({} if data is None else _chunk(txn, key, data, set()))
        for slot, value in chunk.items():
            if prefix := constraints.unique_prefix(
                constraint, [value, *(c.get(slot) for c in others)]
            ):
                found += prefix[-8:] + I64.pack(first + slot)
    return np.frombuffer(found, ">i8").astype(np.int64).reshape(-1, 2)


def _chunk(txn: Txn, key: bytes, data: bytes, large: set[bytes]) -> dict[int, Any]:
    if data and data[0] == packed_chunks.MARK:
        packed_chunks.check(data)
        chunk = edge_values.by_slot(packed_chunks.unpack(data))
    else:
        chunk = decode_value(data)
    if type(chunk) is not dict or set(map(type, chunk)) != {int}:
        raise ValueError("it is not a chunk")
    if min(chunk) < 0 or max(chunk) > edge_values.SLOT_MASK:
        raise ValueError("a slot is out of range")
    types = set(map(type, chunk.values()))
    if not (types <= _SIMPLE or (types == {int} and max(chunk.values()) <= INT64_MAX)):
        large.update(key + bytes([slot]) for slot, value in chunk.items() if value is ELSEWHERE)
        for slot, value in chunk.items():
            if value is ELSEWHERE:
                if txn.get(key + bytes([slot])) is None:
                    raise ValueError("a large value is missing")
                value = chunk[slot] = edge_values.read_large(txn, key, slot)
            _check_value(value)
    return chunk


def _check_value(value: Any) -> None:
    if type(storable(value)) is not type(value):
        raise ValueError(f"a {type(value).__name__} is not a value")


def _lists(
    stored: Iterator[tuple[bytes, bytes]],
    width: int,
    flaw: Callable[[bytes, str], None],
    key_size: int | None = None,
) -> Iterator[tuple[bytes, bytes]]:
    """The key of each block's list, and the block's whole entries."""
    key = last = b""
    promised = continued = False
    for place, block in stored:
        is_later = bool(key) and len(place) == len(key) + width and place.startswith(key)
        if not is_later:
            if promised and not continued:
                flaw(key, "has lost its later blocks")
            key, last, continued = place[:key_size], b"", False
            promised = len(block) & 1 == 1 and block.endswith(blocks.MORE)
            if key != place:
                flaw(key, "has lost its first block")
                promised = is_later = True
            elif promised:
                block = block[:-1]
        if torn := len(block) % width:
            flaw(key, "has a block that ends inside an entry")
            block = block[:-torn]
        elif not block and (is_later or not promised):
            flaw(key, "has an empty block")
        if is_later:
            bound = place[len(key) :]
            if not promised:
                flaw(key, "has a block that its first doesn't announce")
            elif _sortable(last) >= bound or (block and _sortable(block[:width]) < bound):
                flaw(key, "has a block under the wrong key")
            continued = True
        if block:
            last = block[-width:]
            yield key, block
    if promised and not continued:
        flaw(key, "has lost its later blocks")


def _batches(
    found: Iterator[tuple[bytes, bytes]], width: int, flaw: Callable[[bytes, str], None]
) -> Iterator[tuple[list[bytes], Ints, Ints]]:
    """Blocks as keys, lengths and entries. Each block's entries must ascend."""
    while some := list(islice(found, _BATCH_BYTES // blocks.BLOCK_SIZE)):
        list_keys = [key for key, _ in some]
        lengths = np.array([len(block) // width for _, block in some], np.int64)
        data = b"".join([block for _, block in some])
        entries = np.frombuffer(data, np.int64).reshape(-1, width // 8)
        before, after = entries[:-1], entries[1:]
        disorder = (after[:, 0] < before[:, 0]) | (
            (after[:, 0] == before[:, 0]) & (after[:, -1] <= before[:, -1])
        )
        ends = np.cumsum(lengths)
        disorder[ends[:-1] - 1] = False
        if disorder.any():
            for at in np.unique(np.searchsorted(ends, np.flatnonzero(disorder), "right")):
                flaw(list_keys[at], "is out of order")
        yield list_keys, lengths, entries


def _sortable(entry: bytes) -> bytes:
    return keys.sortable(*memoryview(entry).cast("q"))


def _sections(txn: Txn, table: bytes, size: int) -> Iterator[bytes]:
    """The distinct first `size` bytes of a table's keys, found by seeking. Shorter keys too."""
    cursor, start = txn.cursor(), table or b"\x00"
    while start and cursor.set_range(start) and cursor.key().startswith(table):
        prefix = cursor.key()[:size]
        yield prefix
        start = prefix + b"\x00" if len(prefix) < size else _after(prefix)


def _keys_outside(txn: Txn, table: bytes, known: tuple[bytes, ...]) -> Iterator[bytes]:
    cursor = txn.cursor()
    more = cursor.set_range(table)
    while more and (key := cursor.key()).startswith(table):
        if key.startswith(known):
            more = cursor.set_range(_after(next(filter(key.startswith, known))))
        else:
            yield key
            more = cursor.next()


def _after(prefix: bytes) -> bytes:
    """The least key above all that start with the prefix; empty if there is none."""
    stem = prefix.rstrip(b"\xff")
    return stem and stem[:-1] + bytes([stem[-1] + 1])


def _unknown(key: bytes, fault: Fault) -> None:
    fault("keys", f"the key {_hex(key)} is not part of the format")


def _hex(key: bytes) -> str:
    return key[:32].hex() + ("..." if len(key) > 32 else "")
