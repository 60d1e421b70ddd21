"""Writing many new instances or pairs at once: sorted in NumPy, and stored with `putmulti`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from types import NoneType
from typing import Any

import numpy as np

from graphdb.storage import blocks, edge_values, keys, packed_chunks
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count
from graphdb.storage.records import Record, encode_record
from graphdb.storage.transaction import MEMBERSHIP
from graphdb.storage.writing import WriteTransaction
from graphdb.values.types import TYPE_CODES

_LISTS_AT_ONCE = 1 << 16

# A value for each row: any values with None for none, or an array of int64 or float64.
Values = Sequence[Any] | Ints


def add_instances(
    tx: WriteTransaction, classes: Sequence[tuple[int, ...]], columns: dict[int, Sequence[Any]]
) -> range:
    """Create an instance for each row. A column has None where a row has no value."""
    nodes = tx.nrefs().reserve(len(classes))
    _wrote_many(tx)
    tx.change.instances = True
    tx.tally((Count.INSTANCES,), len(nodes))
    tx.txn.cursor().putmulti(_records(nodes, classes, columns))

    memberships = [(-cls, node) for node, own in zip(nodes, classes, strict=True) for cls in own]
    if memberships:
        owners, members = np.array(memberships, np.int64).T
        add_memberships(tx, owners, members, reserve_pair_ids(tx, len(members)))

    for attribute, values in columns.items():
        _index(tx, attribute, nodes, values)
    return nodes


def add_records(tx: WriteTransaction, records: Mapping[int, Record]) -> None:
    """Store new records under given node ids, and index them. Their pairs are not written."""
    _wrote_many(tx)
    nodes = sorted(records)
    tx.txn.cursor().putmulti(
        (keys.record_key(keys.RECORDS, node), encode_record(records[node])) for node in nodes
    )
    columns: defaultdict[int, dict[int, Any]] = defaultdict(dict)
    instances = [node for node in nodes if node > 0]
    for node in instances:
        for attribute, value in records[node].values.items():
            columns[attribute][node] = value
    tx.change.instances = True
    tx.tally((Count.INSTANCES,), len(instances))
    for attribute, column in columns.items():
        _index(tx, attribute, list(column), list(column.values()))


def add_memberships(tx: WriteTransaction, owners: Ints, members: Ints, ids: Ints) -> None:
    """Write the rows from classes, by node id, to members whose records name those classes."""
    _wrote_many(tx)
    _add_rows(tx, MEMBERSHIP, keys.FIRST_ROW, owners, members, ids)
    for owner, count in Counter(owners.tolist()).items():
        tx.tally((Count.MEMBERS, -owner), count)
        tx.change.classes.add(-owner)


def reserve_pair_ids(tx: WriteTransaction, count: int) -> Ints:
    ids = tx.pair_ids().reserve(count)
    return np.arange(ids.start, ids.stop, dtype=np.int64)


def add_pairs(tx: WriteTransaction, label: int, starts: Ints, ends: Ints, ids: Ints) -> None:
    """Write both rows of each pair. The ids ascend."""
    _wrote_many(tx)
    tx.change.labels.add(label)
    tx.tally((Count.PAIRS, label), len(ids))
    tx.tally((Count.LOOPS, label), int(np.count_nonzero(starts == ends)))
    _add_rows(tx, label, keys.FIRST_ROW, starts, ends, ids)
    _add_rows(tx, label, keys.SECOND_ROW, ends, starts, ids)


def add_edge_values(
    tx: WriteTransaction, column: edge_values.EdgeColumn, first_id: int, values: Values
) -> None:
    """Store the values of new pairs with consecutive ids."""
    _wrote_many(tx)
    tx.change.edge_attributes.add(column[1])
    if found := _numbers(values):
        _add_edge_numbers(tx, column, found[0] + first_id, found[1])
        return
    _tally_types(tx, (Count.EDGE_VALUES, *column), values)
    size = edge_values.SLOT_MASK + 1
    for start in range(-(first_id % size), len(values), size):
        slots = enumerate(values[max(start, 0) : start + size], max(-start, 0))
        if by_slot := {slot: value for slot, value in slots if value is not None}:
            tx.write_edge_chunk(column, first_id + start, by_slot)


def add_scattered_edge_values(
    tx: WriteTransaction, column: edge_values.EdgeColumn, by_id: Mapping[int, Any]
) -> None:
    """Store values for any pairs that have none in this column."""
    _wrote_many(tx)
    tx.change.edge_attributes.add(column[1])
    _tally_types(tx, (Count.EDGE_VALUES, *column), by_id.values())
    for chunk, pairs in groupby(by_id, lambda pair: pair >> edge_values.CHUNK_BITS):
        by_slot = {pair & edge_values.SLOT_MASK: by_id[pair] for pair in pairs}
        tx.write_edge_chunk(column, chunk << edge_values.CHUNK_BITS, by_slot)


def _add_edge_numbers(
    tx: WriteTransaction, column: edge_values.EdgeColumn, ids: Ints, numbers: Ints
) -> None:
    tx.tally((Count.EDGE_VALUES, *column, TYPE_CODES[type(numbers.item(0))]), len(ids))
    # Older pairs may share the first chunk, and newer ones the last.
    start = int(ids.searchsorted(ids[0] | edge_values.SLOT_MASK, "right"))
    stop = max(start, int(ids.searchsorted(ids[-1] & ~edge_values.SLOT_MASK)))
    for part in slice(start), slice(stop, None):
        if slots := (ids[part] & edge_values.SLOT_MASK).tolist():
            by_slot = dict(zip(slots, numbers[part].tolist(), strict=True))
            tx.write_edge_chunk(column, int(ids[part][0]), by_slot)
    if start < stop:
        chunks = packed_chunks.pack_many(ids[start:stop], numbers[start:stop])
        tx.put_edge_chunks((edge_values.chunk_key(column, first), data) for first, data in chunks)


def _numbers(values: Values) -> tuple[Ints, Ints] | None:
    """The rows that have values, and those, if there are some and all are of one type of number."""
    if isinstance(values, np.ndarray):
        return (np.arange(len(values)), values) if len(values) else None
    types = set(map(type, values))
    if types - {NoneType} not in ({int}, {float}):
        return None
    dtype = np.int64 if int in types else np.float64
    if NoneType not in types:
        return np.arange(len(values)), np.array(values, dtype)
    rows = [row for row, value in enumerate(values) if value is not None]
    return np.array(rows), np.array([values[row] for row in rows], dtype)


def _wrote_many(tx: WriteTransaction) -> None:
    tx.wrote()
    tx.change.touch_many()


def _tally_types(tx: WriteTransaction, prefix: tuple[int, ...], values: Iterable[Any]) -> None:
    for type_, count in Counter(map(type, values)).items():
        if type_ in TYPE_CODES:
            tx.tally((*prefix, TYPE_CODES[type_]), count)


def _records(
    nodes: range, classes: Sequence[tuple[int, ...]], columns: dict[int, Sequence[Any]]
) -> Iterator[tuple[bytes, bytes]]:
    attributes = list(columns)
    for node, own, *row in zip(nodes, classes, *columns.values(), strict=True):
        values = {a: value for a, value in zip(attributes, row, strict=True) if value is not None}
        yield keys.record_key(keys.RECORDS, node), encode_record(Record(values, own))


def _index(
    tx: WriteTransaction, attribute: int, nodes: Sequence[int], values: Sequence[Any]
) -> None:
    tx.change.attributes.add(attribute)
    _tally_types(tx, (Count.VALUES, attribute), values)
    holders: dict[bytes, list[int]] = {}
    known: dict[Any, bytes] = {}
    for node, value in zip(nodes, values, strict=True):
        if value is None:
            continue
        if type(value) is str or type(value) is int:
            key = known.get(value) or known.setdefault(value, keys.value_key(value))
        else:
            key = keys.value_key(value)
        holders.setdefault(key, []).append(node)
    ordered = sorted(holders)
    prefix = keys.index_prefix(keys.INDEX, attribute)
    entries = np.array([node for key in ordered for node in holders[key]], np.int64)
    lengths = np.array([len(holders[key]) for key in ordered], np.int64)
    new = _extend(tx, [prefix + key for key in ordered], lengths, entries.reshape(-1, 1))
    tx.tally((Count.DISTINCT_VALUES, attribute), new)


def _add_rows(
    tx: WriteTransaction, label: int, row: int, sources: Ints, targets: Ints, ids: Ints
) -> None:
    order = _order(sources, targets)
    owners, lengths = np.unique(sources[order], return_counts=True)
    list_keys = [keys.adjacency_key(keys.ADJACENCY, label, row, node) for node in owners.tolist()]
    _extend(tx, list_keys, lengths, np.column_stack((targets[order], ids[order])))


def _order(major: Ints, minor: Ints) -> Ints:
    """The stable order by two keys. One combined key sorts several times as fast as two."""
    least_major, least_minor = int(major.min(initial=0)), int(minor.min(initial=0))
    span = int(minor.max(initial=0)) - least_minor + 1
    if (int(major.max(initial=0)) - least_major + 1) * span >= 1 << 63:
        return np.lexsort((minor, major))
    return np.argsort((major - least_major) * span + (minor - least_minor), kind="stable")


def _extend(tx: WriteTransaction, list_keys: list[bytes], lengths: Ints, entries: Ints) -> int:
    """Add sorted entries, so many to each list. Returns how many of the lists are new."""
    new, bounds = 0, np.concatenate(([0], np.cumsum(lengths)))
    for first in range(0, len(list_keys), _LISTS_AT_ONCE):
        last = min(first + _LISTS_AT_ONCE, len(list_keys))
        some_keys, some_lengths = list_keys[first:last], lengths[first:last]
        some_entries = entries[bounds[first] : bounds[last]]
        heads = dict(tx.txn.cursor().getmulti(some_keys))
        new += len(some_keys) - len(heads)
        if heads:
            stored = [_stored(tx, key, heads.get(key, b"")) for key in some_keys]
            some_lengths, some_entries = _merged(stored, some_lengths, some_entries)
        tx.txn.cursor().putmulti(_blocks(some_keys, some_lengths, some_entries))
    return new


def _stored(tx: WriteTransaction, key: bytes, head: bytes) -> bytes:
    # A long list is cut at new places, so its old blocks must go.
    return blocks.take(tx.txn, key) if len(head) & 1 else head


def _merged(stored: list[bytes], lengths: Ints, entries: Ints) -> tuple[Ints, Ints]:
    width = entries.shape[1]
    old = np.frombuffer(b"".join(stored), np.int64).reshape(-1, width)
    old_lengths = np.array([len(data) // (8 * width) for data in stored], np.int64)
    lists = np.arange(len(stored))
    owners = np.concatenate((np.repeat(lists, old_lengths), np.repeat(lists, lengths)))
    has_older_ids = width == 2 and old[:, 1].max(initial=0) > entries[:, 1].min()
    entries = np.concatenate((old, entries))
    if has_older_ids:  # Only a restore adds those. Parallel pairs are listed by id.
        by_id = np.argsort(entries[:, 1], kind="stable")
        owners, entries = owners[by_id], entries[by_id]
    return old_lengths + lengths, entries[_order(owners, entries[:, 0])]


def _blocks(list_keys: list[bytes], lengths: Ints, entries: Ints) -> Iterator[tuple[bytes, bytes]]:
    data, width = entries.tobytes(), 8 * entries.shape[1]
    bounds = pairwise([0, *(np.cumsum(lengths) * width).tolist()])
    for key, (start, stop) in zip(list_keys, bounds, strict=True):
        if stop - start <= blocks.BLOCK_SIZE:
            yield key, data[start:stop]
        else:
            yield from blocks.split(key, data[start:stop], width)
