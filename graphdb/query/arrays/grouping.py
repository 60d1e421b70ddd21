"""Telling which rows of a batch are alike."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from graphdb.query.arrays.books import group_codes
from graphdb.query.arrays.vectors import Coded, Frame, Nodes, Numbers, Vector
from graphdb.storage.arrays import Ints

# Keys below this many times the rows are looked up in a table; sparser ones are sorted.
_DENSE = 8
_SMALL_TABLE = 4096
_BLOCK = 1 << 15
_FIRST = np.zeros(1, np.intp)


class Groups:
    """Rows by a key below `bound`. The groups are in the order of their keys, which are `used`."""

    def __init__(self, keys: Ints, bound: int) -> None:
        self._keys, self._bound = keys, bound
        self._of_row: Ints | None = None
        self._examples: Ints | None = None
        self._sizes: Ints | None = None
        if bound == 1:
            self.used, self._sizes = _FIRST, np.array([len(keys)])
        elif bound <= _DENSE * len(keys) + _SMALL_TABLE:
            sizes = self._sizes_by_key()
            self.used = sizes.astype(bool).nonzero()[0]
            self._sizes = sizes[self.used]
        else:
            order = keys.argsort()
            ordered, is_first = keys.take(order), np.ones(len(keys), bool)
            np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
            self.used, self._examples = ordered[is_first], order[is_first]
            self._of_row = np.empty(len(keys), np.intp)
            self._of_row[order] = is_first.cumsum() - 1
        self.count = len(self.used)

    def _sizes_by_key(self) -> Ints:
        keys, bound = self._keys, self._bound
        if len(keys) <= 4 * _BLOCK or bound > _BLOCK // 8:
            self._keys = keys.astype(np.intp, copy=False)
            return np.bincount(self._keys)
        # NumPy widens the keys first, which is quick only for as many as the processor can cache.
        blocks = (keys[start : start + _BLOCK] for start in range(0, len(keys), _BLOCK))
        return reduce(np.add, (np.bincount(block, minlength=bound) for block in blocks))

    @property
    def of_row(self) -> Ints:
        if self._of_row is None:
            numbers = np.empty(self._bound, np.intp)
            numbers[self.used] = np.arange(self.count)
            self._of_row = numbers.take(self._keys)
        return self._of_row

    @property
    def examples(self) -> Ints:
        """One row of each group."""
        if self._examples is None:
            rows = np.empty(self._bound, np.intp)
            rows[self._keys] = np.arange(len(self._keys))
            self._examples = rows.take(self.used)
        return self._examples

    def totals(self, values: Ints | None, rows: Ints | None = None) -> Ints:
        """Each group's sum of the values, or its number of rows; only of some `rows`, if given."""
        if values is None and rows is None and self._sizes is not None:
            return self._sizes
        if self.count == 1:
            total = len(self._keys if rows is None else rows) if values is None else values.sum()
            return np.array([total])
        is_sparse = self._of_row is not None
        owners, size = (self.of_row, self.count) if is_sparse else (self._keys, self._bound)
        if rows is not None:
            owners = owners.take(rows)
        if values is None or values.dtype.kind == "f":
            totals = np.bincount(owners, values, size)
        else:
            totals = np.zeros(size, np.int64)
            np.add.at(totals, owners, values)
        return totals if is_sparse else totals.take(self.used)


def group(vectors: Sequence[Vector], size: int, *, exact: bool) -> Groups:
    """`exact` keeps apart what only DISTINCT takes for the same, such as 1 and 1.0."""
    if not vectors:
        return Groups(np.ndarray(size, np.intp, _FIRST, strides=(0,)), 1)
    return by_keys([keys_of(vector, exact) for vector in vectors])


def by_keys(columns: list[tuple[Ints, int]]) -> Groups:
    (keys, bound), *others = sorted(columns, key=lambda each: -each[1])
    for position, (more, more_bound) in enumerate(others, 1):
        if bound * more_bound > _DENSE * len(keys) + _SMALL_TABLE:
            # The widest key, a node for one, often settles the others; then nothing is sorted.
            groups = Groups(keys, bound)
            if np.array_equal(more.take(groups.examples).take(groups.of_row), more):
                if position == len(others):
                    return groups
                continue
            keys, bound = groups.of_row, groups.count
        keys, bound = keys.astype(np.int64, copy=False) * more_bound + more, bound * more_bound
    return Groups(keys, bound)


def keys_of(vector: Vector, exact: bool) -> tuple[Ints, int]:
    """A key for each row, and their bound."""
    if isinstance(vector, Coded):
        book = vector.book
        codes = vector.codes if exact or book.canonical else group_codes(book).take(vector.codes)
        return codes, len(book.values)
    if isinstance(vector, Numbers):
        values = vector.values
        if values.dtype.kind == "i" and len(values):
            least, most = int(values.min()), int(values.max())
            if most - least < 1 << 31:
                return values - least, most - least + 1
        distinct, keys = np.unique(values, return_inverse=True)
        return keys, len(distinct)
    return vector.ids, int(vector.ids.max(initial=0)) + 1


def one_of_each(vectors: Sequence[Vector], groups: Groups, *, exact: bool) -> list[Vector]:
    """The vectors that were grouped, with one row for each group."""
    match vectors:
        case [Nodes() as nodes]:
            return [Nodes(groups.used, nodes.nullable)]
        case [Coded() as coded] if exact or coded.book.canonical:
            return [Coded(groups.used, coded.book)]
    return [vector.take(groups.examples) for vector in vectors]


def merged(frame: Frame, *, exact: bool) -> Frame:
    """The same rows with each kind once, weighted."""
    vectors = list(frame.columns.values())
    groups = group(vectors, frame.size, exact=exact)
    columns = dict(zip(frame.columns, one_of_each(vectors, groups, exact=exact), strict=True))
    return Frame(groups.count, columns, groups.totals(frame.weights))


def distinct(ids: Ints, bound: int) -> Ints:
    """The ids in order, each once."""
    if len(ids) * 16 > bound:
        marked = np.zeros(bound, bool)
        marked[ids] = True
        return marked.nonzero()[0]
    ids, is_first = np.sort(ids), np.ones(len(ids), bool)
    np.not_equal(ids[1:], ids[:-1], out=is_first[1:])
    return ids[is_first]
