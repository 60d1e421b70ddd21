"""Writing many new instances or pairs at once: sorted in NumPy, and stored with `putmulti`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, groupby, pairwise, repeat
from types import NoneType
from typing import Any

import numpy as np

from graphdb.errors import StorageError
from graphdb.storage import blocks, bulk_keys, edge_values, journal, keys, packed_chunks
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import Count
from graphdb.storage.records import (
    Record,
    encode_instances,
    encode_record,
    encode_values,
    with_parents,
)
from graphdb.storage.transaction import MEMBERSHIP
from graphdb.storage.writing import WriteTransaction
from graphdb.values.types import TYPE_CODES

_LISTS_AT_ONCE = 1 << 16
_PAIRS_AT_ONCE = 1 << 21  # Sorting takes some 60 bytes for each.

# A value for each row: any values with None for none, or an array of int64 or float64.
Values = Sequence[Any] | Ints


def add_instances(
    tx: WriteTransaction, classes: Sequence[tuple[int, ...]], columns: Mapping[int, Values]
) -> range:
    """Create an instance for each row. A column has None where a row has no value."""
    nodes = tx.nrefs().reserve(len(classes))
    _wrote_many(tx)
    tx.change.instances = True
    tx.tally((Count.INSTANCES,), len(nodes))
    if tx.journal:
        for cls in {cls for own in set(classes) for cls in own or (0,)}:
            tx.journal.note((journal.EXISTENCE, cls), nodes)
    ids = np.arange(nodes.start, nodes.stop, dtype=np.int64)
    records = encode_instances(classes, {a: as_list(values) for a, values in columns.items()})
    tx.txn.cursor().putmulti(zip(bulk_keys.with_ids(keys.RECORDS, ids), records, strict=True))

    owners = -np.fromiter(chain.from_iterable(classes), np.int64)
    if len(owners):
        members = ids.repeat(np.fromiter(map(len, classes), np.int64))
        add_memberships(tx, owners, members, reserve_pair_ids(tx, len(members)))

    for attribute, values in columns.items():
        _index(tx, attribute, ids, values)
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
        _index(tx, attribute, np.fromiter(column, np.int64), list(column.values()))


def add_memberships(tx: WriteTransaction, owners: Ints, members: Ints, ids: Ints) -> None:
    """Write the rows from classes, by node id, to members whose records name those classes."""
    _wrote_many(tx)
    _add_rows(tx, MEMBERSHIP, keys.FIRST_ROW, owners, members, ids)
    for owner, count in Counter(owners.tolist()).items():
        tx.tally((Count.MEMBERS, -owner), count)
        tx.change.classes.add(-owner)


def set_parents(tx: WriteTransaction, wholes: Ints, parts: Ints) -> None:
    """Name each whole in its part's record. The pairs are not written."""
    _wrote_many(tx)
    order = parts.argsort()
    for first in range(0, len(order), _LISTS_AT_ONCE):
        some = order[first : first + _LISTS_AT_ONCE]
        record_keys = bulk_keys.with_ids(keys.RECORDS, parts[some])
        old = (data for _, data in tx.txn.cursor().getmulti(record_keys))
        tx.put_encoded(zip(record_keys, with_parents(old, wholes[some].tolist()), strict=True))


def reserve_pair_ids(tx: WriteTransaction, count: int) -> Ints:
    ids = tx.pair_ids().reserve(count)
    return np.arange(ids.start, ids.stop, dtype=np.int64)


def add_pairs(tx: WriteTransaction, label: int, starts: Ints, ends: Ints, ids: Ints) -> None:
    """Write both rows of each pair. The ids ascend."""
    _wrote_many(tx)
    tx.change.labels.add(label)
    if tx.journal:
        for row, nodes in (keys.FIRST_ROW, starts), (keys.SECOND_ROW, ends):
            tx.journal.note((row, label), np.unique(nodes)[: journal.MOST_NODES + 1].tolist())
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
    values = as_list(values)
    _tally_types(tx, (Count.EDGE_VALUES, *column), values)
    size, rows = edge_values.SLOT_MASK + 1, []
    # A few large values, such as long lists, slow only the chunks that they are in.
    forms = None if list in map(type, values[:size]) else edge_values.inline_forms(values)
    for start in range(-(first_id % size), len(values), size):
        own = None
        if 0 <= start <= len(values) - size:  # No other pair shares it.
            part = slice(start, start + size)
            own = forms[part] if forms else edge_values.inline_forms(values[part])
        if own is not None:
            if by_slot := _by_slot(own, 0):
                key = edge_values.chunk_key(column, first_id + start)
                rows.append((key, encode_values(by_slot)))
        elif by_slot := _by_slot(values[max(start, 0) : start + size], max(-start, 0)):
            tx.write_edge_chunk(column, first_id + start, by_slot)
    tx.put_encoded(rows)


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


def as_list(values: Values) -> Sequence[Any]:
    plain: Sequence[Any] = values.tolist() if isinstance(values, np.ndarray) else values
    return plain


def _by_slot(values: Sequence[Any], first: int) -> dict[int, Any]:
    return {slot: value for slot, value in enumerate(values, first) if value is not None}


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
        tx.put_encoded((edge_values.chunk_key(column, first), data) for first, data in chunks)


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
    types = list(map(type, values))
    for type_ in set(types) & TYPE_CODES.keys():
        tx.tally((*prefix, TYPE_CODES[type_]), types.count(type_))


def _index(tx: WriteTransaction, attribute: int, nodes: Ints, values: Values) -> None:
    """The nodes ascend."""
    tx.change.attributes.add(attribute)
    if attribute in tx.text_attributes:
        tx.index_text(attribute, zip(nodes.tolist(), repeat(None), as_list(values)))
    prefix = keys.index_prefix(keys.INDEX, attribute)
    if found := _numbers(values):
        rows, numbers = found
        tx.tally((Count.VALUES, attribute, TYPE_CODES[type(numbers.item(0))]), len(rows))
        distinct, codes = np.unique(numbers, return_inverse=True)
        list_keys = bulk_keys.of_numbers(prefix, distinct)
    else:
        places = [row for row, value in enumerate(values) if value is not None]
        rows, present = np.array(places, np.int64), [values[row] for row in places]
        _tally_types(tx, (Count.VALUES, attribute), present)
        list_keys, codes = _coded_keys(prefix, present)
    holders = nodes[rows[_order(codes, np.zeros_like(codes))]]
    new = _extend(tx, list_keys, np.bincount(codes), holders.reshape(-1, 1))
    tx.tally((Count.DISTINCT_VALUES, attribute), new)


def _coded_keys(prefix: bytes, values: list[Any]) -> tuple[list[bytes], Ints]:
    """The distinct index keys in order, and each value's place among them."""
    if set(map(type, values)) == {str}:
        strings, codes = _coded(values)
        if list_keys := bulk_keys.of_strings(prefix, strings):
            return list_keys, codes
        list_keys, recoded = _coded([prefix + keys.value_key(each) for each in strings])
        return list_keys, recoded[codes]
    # A parser gives equal cells one object. Equal values, such as 1 and True, may differ in key.
    objects = dict(zip(map(id, values), values, strict=True))
    key_of = {identity: prefix + keys.value_key(value) for identity, value in objects.items()}
    return _coded(list(map(key_of.__getitem__, map(id, values))))


def _coded(items: list[Any]) -> tuple[list[Any], Ints]:
    distinct = sorted(dict.fromkeys(items))
    code_of = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))


def _add_rows(
    tx: WriteTransaction, label: int, row: int, sources: Ints, targets: Ints, ids: Ints
) -> None:
    prefix = keys.adjacency_key(keys.ADJACENCY, label, row, 0)[:-8]
    for share in _shares(sources):
        owners, others = sources[share], targets[share]
        order = _order(owners, others)
        entries = np.empty((len(order), 2), np.int64)
        entries[:, 0], entries[:, 1] = others.take(order), ids[share].take(order)
        owners, lengths = np.unique(owners, return_counts=True)
        _extend(tx, bulk_keys.with_ids(prefix, owners), lengths, entries)


def _shares(sources: Ints) -> Iterator[Ints | slice]:
    """The rows for one range of sources after another, so that each list is written once."""
    count = len(sources) // _PAIRS_AT_ONCE + 1
    # The keys of negative ids come after the others, so no share may hold both.
    signs = [0] if len(sources) and sources.min() < 0 <= sources.max() else []
    if count == 1 and not signs:
        yield slice(None)
        return
    sample = np.sort(sources[:: len(sources) // (1024 * count) + 1])
    cuts = sample[np.arange(1, count) * len(sample) // count].tolist()
    for low, high in pairwise(sorted({int(sources.min()), *cuts, *signs, int(sources.max()) + 1})):
        yield np.flatnonzero((sources >= low) & (sources < high))


def _order(major: Ints, minor: Ints) -> Ints:
    """The stable order by two keys. One combined key sorts several times as fast as two."""
    if not len(major):
        return np.arange(0)
    least_major, least_minor = int(major.min()), int(minor.min())
    span = int(minor.max()) - least_minor + 1
    bits = ((int(major.max()) - least_major + 1) * span).bit_length()
    if bits > 63:
        return np.lexsort((minor, major))
    combined: Ints = np.subtract(major, least_major, dtype=np.int64)
    combined *= span
    combined += np.subtract(minor, least_minor, dtype=np.int64)
    row_bits = len(major).bit_length()
    if bits + row_bits > 63:
        return combined.argsort(kind="stable")
    # With each row's number in its key, a plain sort will do, and that is quicker again.
    combined <<= row_bits
    combined |= np.arange(len(major))
    combined.sort()
    combined &= (1 << row_bits) - 1
    return combined


def _extend(tx: WriteTransaction, list_keys: list[bytes], lengths: Ints, entries: Ints) -> int:
    """Add sorted entries, so many to each list. The keys ascend. Returns how many are new."""
    new, bounds = 0, np.concatenate(([0], np.cumsum(lengths)))
    for first in range(0, len(list_keys), _LISTS_AT_ONCE):
        last = min(first + _LISTS_AT_ONCE, len(list_keys))
        some_keys, some_lengths = list_keys[first:last], lengths[first:last]
        some_entries = entries[bounds[first] : bounds[last]]
        cursor = tx.txn.cursor()
        is_last = not cursor.set_range(some_keys[0])
        is_clear = is_last or cursor.key() > some_keys[-1]
        heads = {} if is_clear else dict(cursor.getmulti(some_keys))
        new += len(some_keys) - len(heads)
        if any(len(head) & 1 for head in heads.values()):
            rest = _not_appended(tx, some_keys, heads, some_lengths, some_entries)
            some_keys, some_entries = (
                list(compress(some_keys, rest)),
                some_entries[rest.repeat(some_lengths)],
            )
            some_lengths = some_lengths[rest]
        if heads and some_keys:
            stored = [_stored(tx, key, heads[key]) if key in heads else b"" for key in some_keys]
            some_lengths, some_entries = _merged(stored, some_lengths, some_entries)
        rows = chain.from_iterable(_blocks(some_keys, some_lengths, some_entries))
        consumed, added = tx.txn.cursor().putmulti(rows, append=is_last)
        if consumed != added:  # Appending drops a row that is out of order.
            raise StorageError("can't store the rows, since some are given more than once")
    return new


def _not_appended(
    tx: WriteTransaction,
    list_keys: list[bytes],
    heads: dict[bytes, bytes],
    lengths: Ints,
    entries: Ints,
) -> Ints:
    """Lengthen the long lists that only grow at their ends, and give a mask of the other lists.

    Writing such a list anew for each batch would take quadratic time and space, as LMDB may not
    reuse the pages of its old blocks within the transaction.
    """
    rest, stops = np.ones(len(list_keys), bool), np.cumsum(lengths)
    for at, key in enumerate(list_keys):
        if len(heads.get(key, b"")) & 1:
            own = entries[stops[at] - lengths[at] : stops[at]]
            rest[at] = not blocks.append(tx.txn, key, own.tobytes(), own[0].nbytes)
    return rest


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


def _blocks(
    list_keys: list[bytes], lengths: Ints, entries: Ints
) -> Iterator[Iterable[tuple[bytes, bytes]]]:
    """The lists' rows in runs: the short lists up to a long one, then that one's blocks."""
    data, width = entries.tobytes(), 8 * entries.shape[1]
    bounds = pairwise([0, *(np.cumsum(lengths) * width).tolist()])
    lists, done = [data[start:stop] for start, stop in bounds], 0
    for long in np.flatnonzero(lengths * width > blocks.BLOCK_SIZE).tolist():
        yield zip(list_keys[done:long], lists[done:long], strict=True)
        yield blocks.split(list_keys[long], lists[long], width)
        done = long + 1
    yield zip(list_keys[done:], lists[done:], strict=True)
