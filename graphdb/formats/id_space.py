"""The ids that an import's files give to nodes, and the nrefs that those nodes got."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphdb.formats.delimited import Cells
from graphdb.storage.arrays import Ints

_LONGEST_PACKED = 39  # Room for a UUID.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Table(NamedTuple):
    """Ids as rows of 64-bit words, in the order of their hashes."""

    hashes: NDArray[np.uint64]
    words: NDArray[np.uint64]
    nrefs: Ints


class IdSpace:
    """A dict has the answers, but in a large one each lookup misses the processor's cache.

    So short ASCII ids are also packed into arrays, which are several times as fast to search.
    """

    def __init__(self) -> None:
        self._nrefs: dict[Any, int] = {}
        self._table: _Table | None = None
        self._stale = False

    def __contains__(self, id_: str) -> bool:
        return id_ in self._nrefs

    def add(self, ids: Cells, nrefs: Iterable[int]) -> None:
        self._nrefs.update(zip(ids, nrefs, strict=True))
        self._stale = True

    def find(self, ids: Cells) -> Ints:
        """The nref of each id. Raises `KeyError` with the first that is unknown."""
        if self._stale:
            self._table, self._stale = self._tabulate(), False
        if (table := self._table) and (words := _pack(ids, table.words.shape[1])) is not None:
            rows = table.hashes.searchsorted(_hash(words))
            if np.array_equal(table.words.take(rows, axis=0, mode="clip"), words):
                return table.nrefs.take(rows, mode="clip")
        return np.fromiter(map(self._nrefs.__getitem__, ids), np.int64, len(ids))

    def _tabulate(self) -> _Table | None:
        longest = max(map(len, self._nrefs))
        # A spare byte keeps a longer id, once it is cut to this width, from equalling a known one.
        words = _pack(list(self._nrefs), longest // 8 + 1) if longest <= _LONGEST_PACKED else None
        if words is None:
            return None
        hashes = _hash(words)
        order = hashes.argsort()
        nrefs = np.fromiter(self._nrefs.values(), np.int64, len(words))
        return _Table(hashes[order], words[order], nrefs[order])


def _pack(ids: Any, width: int) -> NDArray[np.uint64] | None:
    """Each id as `width` words padded with NULs, or None if that could confuse two of them."""
    if not all(ids) or not (text := "".join(ids)).isascii() or "\0" in text:
        return None
    return np.array(ids, f"S{8 * width}").view(np.uint64).reshape(-1, width)


def _hash(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = words[:, 0]
    for column in words.T[1:]:
        hashes = (hashes ^ hashes >> np.uint64(32)) * _MIXER + column
    return hashes
