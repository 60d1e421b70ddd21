"""Searches of the value index, which lists the instances that hold each value of an attribute.

A search may find too many instances, never too few: its caller checks their values.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from graphdb.storage import blocks
from graphdb.storage.cursors import Txn
from graphdb.storage.keys import INDEX, LIST_TAG, index_prefix, key_stem, value_key


def posting_key(attribute: int, value: Any) -> bytes:
    return index_prefix(INDEX, attribute) + value_key(value)


def equal_to(txn: Txn, attribute: int, value: Any) -> Iterable[int]:
    return memoryview(blocks.read(txn, posting_key(attribute, value))).cast("q")


def between(txn: Txn, attribute: int, low: Any, high: Any) -> Iterator[int]:
    """The holders of values of the bounds' type, bounds included. One bound may be None."""
    prefix = index_prefix(INDEX, attribute)
    tag = value_key(high if low is None else low)[:1]
    if tag == LIST_TAG:  # Their keys have no order.
        low = high = None
    start = b"" if low is None else prefix + key_stem(low)
    # All longer text starts with the stem too, but only that with a cut key needs to be seen.
    stop = b"\xff" if high is None else prefix + key_stem(high) + b"\x01"
    for key, holders in blocks.lists(txn, prefix + tag, start):
        if key > stop:
            return
        yield from memoryview(holders).cast("q")


def starting_with(txn: Txn, attribute: int, text: str) -> Iterator[int]:
    for _, holders in blocks.lists(txn, index_prefix(INDEX, attribute) + key_stem(text)):
        yield from memoryview(holders).cast("q")


def holders(txn: Txn, attribute: int) -> Iterator[int]:
    for _, found in blocks.lists(txn, index_prefix(INDEX, attribute)):
        yield from memoryview(found).cast("q")
