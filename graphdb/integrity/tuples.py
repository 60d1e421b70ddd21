"""Sets of tuples of integers, as the rows of arrays."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from graphdb.storage.arrays import Ints

_SHIFT = np.uint64(32)
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_AT_ONCE = 1 << 18
_FEW = 64


def stacked(batches: Iterable[Ints], width: int) -> Ints:
    return np.concatenate([np.empty((0, width), np.int64), *batches])


def fingerprint(rows: Ints) -> int:
    """A sum of the rows' hashes. Modulo 2**64, it depends on neither their order nor batching."""
    total = 0
    for start in range(0, len(rows), _AT_ONCE):
        columns = rows[start : start + _AT_ONCE].view(np.uint64).T
        mixed = np.ones(columns.shape[1], np.uint64)
        for column in columns:
            mixed += column
            for odd in _ODD:
                mixed *= odd
                mixed ^= mixed >> _SHIFT
        total += int(mixed.sum())
    return total


def differences(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The distinct rows that only the left has, and those that only the right has."""
    if len(left) == len(right) and (
        sorted(left.tolist()) == sorted(right.tolist())
        if len(left) <= _FEW
        else (fingerprint(left) - fingerprint(right)) % 2**64 == 0
    ):
        return left[:0], right[:0]
    both = np.concatenate((left, right))
    order, firsts = _runs(both)
    # The sort is stable, so a run of equal rows has the left's first.
    heads, tails = order[firsts], order[np.append(firsts[1:], len(order)) - 1]
    return both[heads[tails < len(left)]], both[heads[heads >= len(left)]]


def first_of_each(rows: Ints) -> Ints:
    """The position of the first of each distinct row."""
    order, firsts = _runs(rows)
    return order[firsts]


def among(numbers: Ints, ordered: Ints) -> Ints:
    """Which of the numbers are in a sorted array."""
    if not len(ordered):
        return np.zeros(numbers.shape, bool)
    found: Ints = ordered.take(np.searchsorted(ordered, numbers), mode="clip") == numbers
    return found


def _runs(rows: Ints) -> tuple[Ints, Ints]:
    order = np.lexsort(rows.T[::-1])
    starts = np.zeros(len(rows), bool)
    starts[:1] = True
    for column in rows.T:
        ordered = column[order]
        starts[1:] |= ordered[1:] != ordered[:-1]
    return order, np.flatnonzero(starts)
