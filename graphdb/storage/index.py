"""Searches of the value index, which lists the instances that hold each value of an attribute.

A search may find too many instances, never too few: its caller checks their values.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from graphdb.storage import blocks
from graphdb.storage.cursors import Txn
from graphdb.storage.keys import INDEX, LIST_TAG, index_prefix, key_stem, value_key


def posting_key(attribute: int, value: Any) -> bytes:
    return index_prefix(INDEX, attribute) + value_key(value)


def between(txn: Txn, attribute: int, low: Any, high: Any) -> Iterator[int]:
    """The holders of values of the bounds' type, bounds included. One bound may be None."""
    prefix = index_prefix(INDEX, attribute)
    tag = value_key(high if low is None else low)[:1]
    if tag == LIST_TAG:  # Their keys have no order.
        low = high = None
    start = b"" if low is None else prefix + key_stem(low)
    # All longer text starts with the stem too, but only that with a cut key needs to be seen.
    stop = b"\xff" if high is None else prefix + key_stem(high) + b"\x01"
    return chain.from_iterable(_postings(txn, prefix + tag, start, stop))


def starting_with(txn: Txn, attribute: int, text: str) -> Iterator[int]:
    return chain.from_iterable(_postings(txn, index_prefix(INDEX, attribute) + key_stem(text)))


def holders(txn: Txn, attribute: int) -> Iterator[int]:
    return chain.from_iterable(_postings(txn, index_prefix(INDEX, attribute)))


def _postings(
    txn: Txn, prefix: bytes, start: bytes = b"", stop: bytes = b"\xff"
) -> Iterator[Iterable[int]]:
    for keys, lists in blocks.batches(txn, prefix, start):
        yield memoryview(b"".join(lists[: bisect_right(keys, stop)])).cast("q")
        if keys[-1] >= stop:
            return
