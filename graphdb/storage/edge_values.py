"""The values on relationships, stored by column.

One chunk holds one attribute of one row for 128 consecutive pair ids. So a pair without values
costs nothing, and a load or a scan handles millions of values in thousands of calls. A large value
has a key of its own, the chunk's plus its slot, so that writing its neighbours doesn't copy it.

A chunk is a msgpack map by slot, or is packed if it holds only numbers (`packed_chunks`).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from types import NoneType
from typing import Any

from msgspec import Raw

from graphdb.storage import packed_chunks
from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import EDGE_VALUES, I64, edge_values_key
from graphdb.storage.packed_chunks import MARK, Unpacked
from graphdb.storage.records import ELSEWHERE, decode_value, encode_value, encode_values

CHUNK_BITS = packed_chunks.CHUNK_BITS
SLOT_MASK = (1 << CHUNK_BITS) - 1
LARGE = 256
_CHUNKS_AT_ONCE = 1024
_SMALL = frozenset({bool, int, float})

# A label, an attribute and a row.
EdgeColumn = tuple[int, int, int]
# Slot -> value, or `ELSEWHERE` for a large one; or a packed chunk's slots and values.
Chunk = dict[int, Any] | Unpacked


def chunk_key(column: EdgeColumn, pair: int) -> bytes:
    return edge_values_key(EDGE_VALUES, *column, pair >> CHUNK_BITS)


def read_chunk(txn: Txn, key: bytes) -> Chunk:
    data = txn.get(key)
    return {} if data is None else decode_chunk(data)


def decode_chunk(data: bytes) -> Chunk:
    return packed_chunks.unpack(data) if data[0] == MARK else decode_value(data)


def by_slot(chunk: Chunk) -> dict[int, Any]:
    return (
        dict(zip(chunk[0], chunk[1].tolist(), strict=True)) if isinstance(chunk, tuple) else chunk
    )


def read_large(txn: Txn, key: bytes, slot: int) -> Any:
    return decode_value(txn.get(key + bytes([slot]), b""))


def write_chunk(txn: Txn, key: bytes, chunk: dict[int, Any], changes: Mapping[int, Any]) -> None:
    """Apply changes by slot to the chunk and store it. None removes a value."""
    if not chunk and _SMALL.issuperset(map(type, changes.values())):
        chunk.update(changes)
    else:
        for slot, value in changes.items():
            if chunk.pop(slot, None) is ELSEWHERE:
                txn.delete(key + bytes([slot]))
            if value is None:
                continue
            if type(value) not in _SMALL and len(data := encode_value(value)) > LARGE:
                txn.put(key + bytes([slot]), data)
                value = ELSEWHERE
            chunk[slot] = value
    if chunk:
        txn.put(key, packed_chunks.pack(chunk) or encode_values(chunk))
    else:
        txn.delete(key)


def inline_forms(values: Sequence[Any]) -> Sequence[Any] | None:
    """The values, ready for `encode_values`, or None if any is large or is a number."""
    types = set(map(type, values)) - {NoneType}
    if int in types or float in types:
        return None
    if types == {str} and max(map(len, filter(None, values)), default=0) < LARGE // 4:
        return values
    if types == {list} and max(map(len, filter(None, values)), default=0) < LARGE // 10:
        items = chain.from_iterable(filter(None, values))
        if set(map(type, items)) <= {int}:  # Each takes at most 9 bytes.
            return values
    # A parser gives equal cells one object, which is then encoded once.
    objects = {id(value): value for value in values if value is not None}
    forms = {identity: Raw(encode_value(value)) for identity, value in objects.items()}
    if max(map(len, forms.values()), default=0) > LARGE:
        return None
    return list(map(forms.get, map(id, values)))


def chunks(txn: Txn, column: EdgeColumn) -> Iterator[tuple[int, dict[int, Any]]]:
    """The id of each chunk's slot 0, and its values by slot."""
    first = chunk_key(column, 0)
    for key, data in scan(txn, first[:-8]):
        if len(key) == len(first):
            yield I64.unpack(key[-8:])[0] << CHUNK_BITS, _whole(txn, key, data)


def arrays(txn: Txn, column: EdgeColumn) -> Iterator[tuple[Any, Any]]:
    """Some pair ids, in an array or a slice, and their values, in no order.

    The values are in a NumPy array if all are integers or all are floats, and otherwise in a list.
    """
    import numpy as np

    first = chunk_key(column, 0)
    found = (row for row in scan(txn, first[:-8]) if len(row[0]) == len(first))
    while rows := list(islice(found, _CHUNKS_AT_ONCE)):
        firsts = np.frombuffer(b"".join([key[-8:] for key, _ in rows]), ">i8") << CHUNK_BITS
        is_packed = np.array([data[0] == MARK for _, data in rows])
        packed = [data for _, data in rows if data[0] == MARK]
        yield from packed_chunks.unpack_many(firsts[is_packed], packed)
        if others := [_whole(txn, key, data) for key, data in rows if data[0] != MARK]:
            slots = np.frombuffer(b"".join(map(bytes, others)), np.uint8)
            ids = firsts[~is_packed].repeat(list(map(len, others))) + slots
            values = [value for chunk in others for value in chunk.values()]
            yield ids, np.array(values) if set(map(type, values)) in ({int}, {float}) else values


def _whole(txn: Txn, key: bytes, data: bytes) -> dict[int, Any]:
    chunk = by_slot(decode_chunk(data))
    if data[0] == MARK or ELSEWHERE not in chunk.values():
        return chunk
    return {
        slot: read_large(txn, key, slot) if value is ELSEWHERE else value
        for slot, value in chunk.items()
    }
