"""The values on relationships, stored by column.

One chunk holds one attribute of one row for 128 consecutive pair ids. So a pair without values
costs nothing, and a load or a scan handles millions of values in thousands of calls. A large value
has a key of its own, the chunk's plus its slot, so that writing its neighbours doesn't copy it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from graphdb.storage.cursors import Txn, scan
from graphdb.storage.keys import EDGE_VALUES, I64, edge_values_key
from graphdb.storage.records import ELSEWHERE, decode_value, encode_value, encode_values

CHUNK_BITS = 7
SLOT_MASK = (1 << CHUNK_BITS) - 1
LARGE = 256
_SMALL = frozenset({bool, int, float})

# A label, an attribute and a row.
EdgeColumn = tuple[int, int, int]


def chunk_key(column: EdgeColumn, pair: int) -> bytes:
    return edge_values_key(EDGE_VALUES, *column, pair >> CHUNK_BITS)


def read_chunk(txn: Txn, key: bytes) -> dict[int, Any]:
    """Slot -> value, or `ELSEWHERE` for a large one."""
    data = txn.get(key)
    return {} if data is None else decode_value(data)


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
        txn.put(key, encode_values(chunk))
    else:
        txn.delete(key)


def chunks(txn: Txn, column: EdgeColumn) -> Iterator[tuple[int, dict[int, Any]]]:
    """The id of each chunk's slot 0, and its values by slot."""
    first = chunk_key(column, 0)
    for key, data in scan(txn, first[:-8]):
        if len(key) == len(first):
            chunk = decode_value(data)
            if ELSEWHERE in chunk.values():
                chunk = {
                    slot: read_large(txn, key, slot) if value is ELSEWHERE else value
                    for slot, value in chunk.items()
                }
            yield I64.unpack(key[-8:])[0] << CHUNK_BITS, chunk


def arrays(txn: Txn, column: EdgeColumn) -> Iterator[tuple[Any, Any]]:
    """Some pair ids and their values: in a NumPy array if all are integers or all are floats."""
    import numpy as np

    found = chunks(txn, column)
    while some := list(islice(found, 512)):
        ids = np.concatenate([np.fromiter(chunk, np.int64) + base for base, chunk in some])
        values = [value for _, chunk in some for value in chunk.values()]
        yield ids, np.array(values) if set(map(type, values)) in ({int}, {float}) else values
