"""The keys that `keys` makes one at a time, made for whole arrays."""

from __future__ import annotations

import numpy as np

from graphdb.storage import keys
from graphdb.storage.arrays import Ints

_SIGN = np.uint64(1 << 63)
_LARGEST = 2**63 - 1024  # The last double that is an int64 too.


def with_ids(prefix: bytes, ids: Ints) -> list[bytes]:
    return _framed(prefix, ids.astype(">i8"))


def of_numbers(prefix: bytes, numbers: Ints) -> list[bytes]:
    """The prefix and the value key of each int64 or float64."""
    if not (numbers <= _LARGEST).all():  # Nor is NaN.
        return [prefix + keys.value_key(number) for number in numbers.tolist()]
    nearest = numbers + 0.0
    bits = nearest.view(np.uint64)
    found = np.empty(len(numbers), [("sortable", ">u8"), ("remainder", ">u2")])
    found["sortable"] = np.where(bits & _SIGN, ~bits, bits ^ _SIGN)
    remainders = numbers - nearest.astype(np.int64) if numbers.dtype.kind == "i" else 0
    found["remainder"] = remainders + keys.EXACT
    return _framed(prefix + keys.NUMBER_TAG, found)


def of_strings(prefix: bytes, strings: list[str]) -> list[bytes] | None:
    """The same for strings, or None if any must be escaped or cut."""
    text = "\0".join(strings).encode(errors="surrogatepass")
    bodies = text.split(b"\0")
    if len(bodies) != len(strings) or 1 in text or max(map(len, bodies)) > keys.TEXT_LIMIT:
        return None
    head = prefix + keys.STRING_TAG
    return [head + body + b"\0\0" for body in bodies]


def _framed(head: bytes, words: Ints) -> list[bytes]:
    frame = head + bytes(words.itemsize)
    rows = np.frombuffer(bytearray(frame) * len(words), np.uint8).reshape(-1, len(frame))
    rows[:, len(head) :] = words.view(np.uint8).reshape(-1, words.itemsize)
    framed: list[bytes] = rows.view(f"V{len(frame)}").ravel().tolist()
    return framed
