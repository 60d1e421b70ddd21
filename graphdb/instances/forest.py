"""Checking a batch of part-of pairs at once, for second parents and for cycles."""

from __future__ import annotations

import numpy as np

from graphdb.storage.arrays import Ints


class Forest:
    """The trees among the instances from `first` on, which start with no parent and no parts.

    No older instance is below a new one, so one root, at place 0, stands for them all.
    """

    def __init__(self, first: int) -> None:
        self._first = first
        # As in union-find: some ancestor of each instance, or itself if it is a root.
        self._above = np.arange(0)

    def join(self, wholes: Ints, parts: Ints) -> bool:
        """Add the pairs. False, which spoils the forest, if one is wrong or has an older part."""
        wholes, parts = np.maximum(wholes - self._first + 1, 0), parts - self._first + 1
        if parts.min() < 1:
            return False
        size, last = len(self._above), int(max(wholes.max(), parts.max()))
        if last >= size:
            self._above = np.concatenate((self._above, np.arange(size, max(last + 1, 2 * size))))
        above, ordered = self._above, np.sort(parts)
        if (above[parts] != parts).any() or (ordered[1:] == ordered[:-1]).any():
            return False
        # Each part now points to a root or to another part, so each round doubles its reach.
        above[parts] = tops = self._roots(wholes)
        for _ in range(len(parts).bit_length()):
            if np.array_equal(higher := above[tops], tops):
                break
            above[parts] = tops = higher
        # Only on a cycle is there no root to arrive at.
        return not (ordered.take(ordered.searchsorted(tops), mode="clip") == tops).any()

    def _roots(self, nodes: Ints) -> Ints:
        above = self._above
        roots: Ints = above[nodes]
        while not np.array_equal(higher := above[roots], roots):
            highest = above[higher]
            above[roots] = highest
            roots = highest
        above[nodes] = roots
        return roots
