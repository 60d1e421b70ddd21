"""Chunks of relationship values that are all integers, or all floats.

    0xc1     a byte that starts no msgpack value
    code     b, h, i or q for the narrowest integers that hold the values, or d for doubles
    count    1 to 128
    values   in the order of their slots, in native byte order
    slots    a byte each, ascending; left out when all 128 are in use

One value is read without unpacking the others, and NumPy reads and writes many chunks at once.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdb.storage.arrays import Ints

CHUNK_BITS = 7
SLOTS = 1 << CHUNK_BITS
MARK = 0xC1
_HEAD = 3
_ALL_SLOTS = bytes(range(SLOTS))
_INTEGER_CODES = "bhiq"
_WIDTHS = {ord(code): struct.calcsize(code) for code in _INTEGER_CODES + "d"}

# The slots in use, and their values.
Unpacked = tuple[bytes, Any]


def pack(chunk: Mapping[int, Any]) -> bytes | None:
    """None unless the values are all integers or all floats."""
    types = set(map(type, chunk.values()))
    if types != {int} and types != {float}:
        return None
    slots = sorted(chunk)
    values = chunk.values() if slots == list(chunk) else [chunk[slot] for slot in slots]
    for code in _INTEGER_CODES if int in types else "d":
        try:
            body = struct.pack(f"{len(values)}{code}", *values)
        except struct.error:
            continue
        return _joined(code, body, bytes(slots))
    return None


def unpack(data: bytes) -> Unpacked:
    end = _HEAD + data[2] * _WIDTHS[data[1]]
    code: Any = chr(data[1])
    return data[end:] or _ALL_SLOTS, memoryview(data)[_HEAD:end].cast(code)


def check(data: bytes) -> None:
    """Raise `ValueError` unless `unpack` can be trusted with the data."""
    if len(data) < _HEAD or data[1] not in _WIDTHS or not 0 < data[2] <= SLOTS:
        raise ValueError("it is not a chunk")
    if len(data) != _HEAD + data[2] * (_WIDTHS[data[1]] + (data[2] < SLOTS)):
        raise ValueError("its length is wrong")
    slots = list(unpack(data)[0])
    if slots != sorted(set(slots)):
        raise ValueError("its slots are out of order")


def pack_many(ids: Ints, numbers: Ints) -> Iterator[tuple[int, bytes]]:
    """The id of each chunk's slot 0, and its bytes, for ascending ids and int64 or float64."""
    import numpy as np

    firsts = ids & -SLOTS
    starts = np.concatenate(([0], (firsts[1:] != firsts[:-1]).nonzero()[0] + 1))
    if numbers.dtype.kind == "f":
        codes = ["d"] * len(starts)
    else:
        least, most = np.minimum.reduceat(numbers, starts), np.maximum.reduceat(numbers, starts)
        ranks = np.searchsorted([1 << 7, 1 << 15, 1 << 31], np.maximum(~least, most), "right")
        codes = [_INTEGER_CODES[rank] for rank in ranks.tolist()]
    narrowed = {code: numbers.astype(code).data for code in set(codes)}
    slots = (ids - firsts).astype(np.uint8).tobytes()
    bounds = [*starts.tolist(), len(ids)]
    rows = zip(firsts[starts].tolist(), codes, bounds, bounds[1:], strict=False)
    for first, code, start, stop in rows:
        yield first, _joined(code, narrowed[code][start:stop].tobytes(), slots[start:stop])


def unpack_many(firsts: Ints, chunks: list[bytes]) -> Iterator[tuple[Ints | slice, Ints]]:
    """The ids and the values in the chunks whose slots 0 have those ascending ids."""
    import numpy as np

    heads = np.frombuffer(b"".join([data[:_HEAD] for data in chunks]), np.uint8)
    codes, counts = heads[1::_HEAD], heads[2::_HEAD]
    for code, full in set(zip(codes.tolist(), (counts == SLOTS).tolist(), strict=True)):
        rows = ((codes == code) & ((counts == SLOTS) == full)).nonzero()[0]
        some, bases, width = [chunks[row] for row in rows.tolist()], firsts[rows], _WIDTHS[code]
        bodies = [data[_HEAD : _HEAD + data[2] * width] for data in some]
        values = np.frombuffer(b"".join(bodies), chr(code))
        if not full:
            slots = np.frombuffer(b"".join([data[-data[2] :] for data in some]), np.uint8)
            yield bases.repeat(counts[rows]) + slots, values
        elif bases[-1] + SLOTS - bases[0] == len(values):
            yield slice(int(bases[0]), int(bases[0]) + len(values)), values
        else:
            yield (bases[:, None] + np.arange(SLOTS)).ravel(), values


def _joined(code: str, body: bytes, slots: bytes) -> bytes:
    count = len(slots)
    return b"%c%c%c%b%b" % (MARK, ord(code), count, body, slots if count < SLOTS else b"")
