"""Telling which rows of a batch are alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphdb.query.arrays.vectors import Coded, Frame, Numbers, Vector, group_codes
from graphdb.storage.arrays import Ints

# Keys below this many times the rows are looked up in a table; sparser ones are sorted.
_DENSE = 16


class Groups(NamedTuple):
    of_row: Ints
    examples: Ints  # One row of each group.

    def totals(self, values: Ints | None) -> Ints:
        """Each group's sum of the values, or its number of rows."""
        if values is None:
            return np.bincount(self.of_row, minlength=len(self.examples))
        totals = np.zeros(len(self.examples), values.dtype)
        np.add.at(totals, self.of_row, values)
        return totals


def group(vectors: Sequence[Vector], size: int, *, exact: bool) -> Groups:
    """`exact` keeps apart what only DISTINCT takes for the same, such as 1 and 1.0."""
    keys, bound = np.zeros(size, np.int64), 1
    for vector in vectors:
        more, more_bound = _keys(vector, exact)
        if bound * more_bound >= 1 << 62:
            keys, examples = _by_key(keys, bound)
            bound = len(examples)
        keys, bound = (
            (more if bound == 1 else keys.astype(np.int64) * more_bound + more),
            bound * more_bound,
        )
    return _by_key(keys, bound)


def merged(frame: Frame, *, exact: bool) -> Frame:
    """The same rows with each kind once, weighted."""
    groups = group(list(frame.columns.values()), frame.size, exact=exact)
    result = Frame(frame.size, frame.columns).take(groups.examples)
    result.weights = groups.totals(frame.weights)
    return result


def _keys(vector: Vector, exact: bool) -> tuple[Ints, int]:
    if isinstance(vector, Coded):
        codes = vector.codes if exact else group_codes(vector.book)[vector.codes]
        return codes, len(vector.book.values)
    if isinstance(vector, Numbers):
        distinct, keys = np.unique(vector.values, return_inverse=True)
        return keys, len(distinct)
    return vector.ids, int(vector.ids.max(initial=0)) + 1


def _by_key(keys: Ints, bound: int) -> Groups:
    if bound > _DENSE * len(keys):
        _, examples, of_row = np.unique(keys, return_index=True, return_inverse=True)
        return Groups(of_row, examples)
    example = np.full(bound, -1)
    example[keys[::-1]] = np.arange(len(keys) - 1, -1, -1)
    used = example >= 0
    return Groups((np.cumsum(used) - 1)[keys], example[used])
