"""The ids that an import's files give to nodes, and the nrefs that those nodes got."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphdb.formats.delimited import Cells
from graphdb.formats.spans import Spans
from graphdb.storage.arrays import Ints

_LONGEST_PACKED = 39  # Room for a UUID.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MOST_PROBES = 64


class _Table:
    """A hash table with linear probing, of ids as rows of 64-bit words."""

    def __init__(self, words: NDArray[np.uint64], nrefs: Ints) -> None:
        self.width = words.shape[1]
        # Side by side, an id and its nref come in one cache line.
        self._entries = np.column_stack((words, nrefs.view(np.uint64)))
        self._bits = (4 * len(words)).bit_length()
        # An empty slot points to the first id, which is harmless, as every hit is compared.
        self._rows = np.zeros((1 << self._bits) + _MOST_PROBES, np.min_scalar_type(len(words)))
        rows, slots = np.arange(1, len(words)), self._slots(words[1:])
        for _ in range(_MOST_PROBES):
            free = self._rows[slots] == 0
            self._rows[slots[free]] = rows[free]
            left = self._rows[slots] != rows
            rows, slots = rows[left], slots[left] + 1

    def find(self, words: NDArray[np.uint64]) -> Ints | None:
        """None if any is unknown, or found no room in the table."""
        slots = self._slots(words)
        found = self._at(slots)
        missed = _differing(found, words)
        for probe in range(1, _MOST_PROBES):
            if not len(missed):
                return found[:, -1].astype(np.int64)
            tried = self._at(slots[missed] + probe)
            found[missed, -1] = tried[:, -1]
            missed = missed[_differing(tried, words[missed])]
        return None

    def _at(self, slots: Ints) -> NDArray[np.uint64]:
        return self._entries.take(self._rows.take(slots), axis=0)

    def _slots(self, words: NDArray[np.uint64]) -> Ints:
        hashes = np.zeros(len(words), np.uint64)
        for column in words.T:
            hashes = (hashes ^ column) * _MIXER
            hashes ^= hashes >> 32
        return (hashes * _MIXER >> 64 - self._bits).view(np.int64)


class IdSpace:
    """A dict has the answers, but in a large one each lookup misses the processor's cache.

    So short ids are also packed into arrays, which are several times as fast to search.
    """

    def __init__(self) -> None:
        self._nrefs: dict[Any, int] = {}
        self._table: _Table | None = None
        self._stale = False

    def __contains__(self, id_: str) -> bool:
        return id_ in self._nrefs

    def are_new(self, ids: Cells) -> bool:
        """Whether none of them is known, or is there twice."""
        return len(set(ids)) == len(ids) and self._nrefs.keys().isdisjoint(ids)

    def add(self, ids: Cells, nrefs: Iterable[int]) -> None:
        self._nrefs.update(zip(ids, nrefs, strict=True))
        self._stale = True

    def find(self, ids: Cells) -> Ints:
        """The nref of each id. Raises `KeyError` with the first that is unknown."""
        if self._stale:
            self._table, self._stale = self._tabulate(), False
        if table := self._table:
            words = _pack(ids, table.width)
            if words is not None and (nrefs := table.find(words)) is not None:
                return nrefs
        return np.fromiter(map(self._nrefs.__getitem__, ids), np.int64, len(ids))

    def _tabulate(self) -> _Table | None:
        ids = list(self._nrefs)
        longest = max(map(len, ids if all(map(str.isascii, ids)) else map(str.encode, ids)))
        # A spare byte keeps a longer id, once it is cut to this width, from equalling a known one.
        words = _pack(ids, longest // 8 + 1) if longest <= _LONGEST_PACKED else None
        if words is None:
            return None
        return _Table(words, np.fromiter(self._nrefs.values(), np.int64, len(words)))


def _differing(entries: NDArray[np.uint64], words: NDArray[np.uint64]) -> Ints:
    return np.flatnonzero(reduce(np.logical_or, map(np.not_equal, entries.T, words.T)))


def _pack(ids: Any, width: int) -> NDArray[np.uint64] | None:
    """Each id as `width` words padded with NULs, or None if that could confuse two of them."""
    if isinstance(ids, Spans):
        return ids.words(width)
    if not all(ids) or "\0" in (text := "".join(ids)):
        return None
    packed = np.array(ids if text.isascii() else list(map(str.encode, ids)), f"S{8 * width}")
    return packed.view("<u8").reshape(-1, width)
