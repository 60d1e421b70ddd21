"""The keys that `keys` makes one at a time, made for whole arrays."""

from __future__ import annotations

import numpy as np

from graphdb.storage import keys
from graphdb.storage.arrays import Ints

_SIGN = np.uint64(1 << 63)
_WHOLE = 2**53  # A double holds every integer up to here.


def with_ids(prefix: bytes, ids: Ints) -> list[bytes]:
    return _framed(prefix, ids.astype(">i8"), b"")


def of_numbers(prefix: bytes, numbers: Ints) -> list[bytes]:
    """The prefix and the value key of each int64 or float64."""
    if not ((numbers >= -_WHOLE) & (numbers <= _WHOLE)).all():  # NaN is neither.
        return [prefix + keys.value_key(number) for number in numbers.tolist()]
    bits = (numbers + 0.0).view(np.uint64)
    sortable = np.where(bits & _SIGN, ~bits, bits ^ _SIGN).astype(">u8")
    no_remainder = keys.value_key(0)[-2:]
    return _framed(prefix + keys.NUMBER_TAG, sortable, no_remainder)


def of_strings(prefix: bytes, strings: list[str]) -> list[bytes] | None:
    """The same for strings, or None if any must be escaped or cut."""
    text = "\0".join(strings).encode(errors="surrogatepass")
    bodies = text.split(b"\0")
    if len(bodies) != len(strings) or 1 in text or max(map(len, bodies)) > keys.TEXT_LIMIT:
        return None
    head = prefix + keys.STRING_TAG
    return [head + body + b"\0\0" for body in bodies]


def _framed(head: bytes, words: Ints, tail: bytes) -> list[bytes]:
    frame = head + bytes(8) + tail
    rows = np.frombuffer(bytearray(frame) * len(words), np.uint8).reshape(-1, len(frame))
    rows[:, len(head) : len(head) + 8] = words.view(np.uint8).reshape(-1, 8)
    framed: list[bytes] = rows.view(f"V{len(frame)}").ravel().tolist()
    return framed
