"""A batch of rows, as one vector for each variable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from graphdb.errors import LimitError
from graphdb.query.arrays import books
from graphdb.storage.arrays import Ints
from graphdb.storage.codebook import Codebook
from graphdb.values.refs import EdgeRef

BATCH = 1 << 20  # The most rows that a step lists at once, unless one node alone has more.
_LARGE_BOOK = 1 << 14


class Ids:
    """Given as a range, they index an array without a copy. If `nullable`, 0 stands for null."""

    __slots__ = ("_ids", "nullable", "span")

    def __init__(self, ids: Ints | range, nullable: bool = False) -> None:
        self.span = ids if isinstance(ids, range) else None
        self.nullable = nullable
        self._ids = ids

    @property
    def ids(self) -> Ints:
        if isinstance(self._ids, range):
            self._ids = np.arange(self._ids.start, self._ids.stop)
        return self._ids

    @property
    def index(self) -> Ints | slice:
        return self.ids if self.span is None else slice(self.span.start, self.span.stop)

    def pick(self, by_id: Ints) -> Ints:
        """Each one's item of an array that is indexed by id."""
        if self.span is None:
            return by_id.take(self.ids, mode="clip")
        return by_id[self.span.start : self.span.stop]

    def _taken(self, rows: Ints) -> Ints:
        return self.ids.take(rows) if self.span is None else rows + self.span.start


class Nodes(Ids):
    __slots__ = ()

    def take(self, rows: Ints) -> Nodes:
        return Nodes(self._taken(rows), self.nullable)

    def tolist(self) -> list[Any]:
        ids: list[Any] = self.ids.tolist()
        return [each or None for each in ids] if self.nullable else ids


class Edges(Ids):
    __slots__ = ("details",)

    def __init__(self, ids: Ints | range, details: Ints | None, nullable: bool = False) -> None:
        super().__init__(ids, nullable)
        # Each pair's label, start and end, as three rows. Left out if only ids and values are read.
        self.details = details

    def take(self, rows: Ints) -> Edges:
        details = None if self.details is None else self.details.take(rows, axis=1)
        return Edges(self._taken(rows), details, self.nullable)

    def tolist(self) -> list[Any]:
        assert self.details is not None
        edges = list(map(EdgeRef, self.ids.tolist(), *self.details.tolist()))
        return [edge if edge.id else None for edge in edges] if self.nullable else list(edges)


class Numbers:
    """Integers or floats, none of them null or NaN."""

    __slots__ = ("values",)

    def __init__(self, values: Ints) -> None:
        self.values = values

    def take(self, rows: Ints) -> Numbers:
        return Numbers(self.values.take(rows))

    def tolist(self) -> list[Any]:
        values: list[Any] = self.values.tolist()
        return values


class Coded:
    """Any values, as positions in a codebook. The codes may be of any integer type."""

    __slots__ = ("book", "codes")

    def __init__(self, codes: Ints, book: Codebook) -> None:
        self.codes = codes
        self.book = book

    @classmethod
    def of(cls, values: list[Any]) -> Self:
        return cls(np.arange(len(values)), Codebook(values))

    def take(self, rows: Ints) -> Coded:
        return Coded(self.codes.take(rows), self.book)

    def tolist(self) -> list[Any]:
        book = self.book
        # New numbers cost less than fetching old ones from all over the heap.
        if book.kind and len(book.values) > _LARGE_BOOK and (found := numbers(self)) is not None:
            return Numbers(found).tolist()
        return list(map(book.values.__getitem__, self.codes.tolist()))


Vector = Nodes | Edges | Numbers | Coded


def present(vector: Vector) -> Ints | None:
    """A mask of the rows that are not null, or None if none is."""
    if isinstance(vector, Coded):
        book = vector.book
        flags = vector.codes if book.canonical else books.present(book).take(vector.codes)
    elif isinstance(vector, Ids) and vector.nullable:
        flags = vector.ids
    else:
        return None
    return None if np.count_nonzero(flags) == len(flags) else flags != 0


def numbers(vector: Vector) -> Ints | None:
    """The values as an array, if all are integers or all are floats."""
    if isinstance(vector, Numbers):
        return vector.values
    if isinstance(vector, Coded) and present(vector) is None:
        table = books.numbers(vector.book)
        return None if table is None else table.take(vector.codes)
    return None


def places(vector: Vector) -> Ints:
    """Numbers in the order of the vector's values."""
    if isinstance(vector, Numbers):
        return vector.values
    if isinstance(vector, Ids):
        return np.where(vector.ids, vector.ids, 1 << 62) if vector.nullable else vector.ids
    if vector.book.kind is None and len(vector.codes) * 16 < len(vector.book.values):
        vector = Coded.of(vector.tolist())  # Ranking the few beats ranking the whole book.
    return books.ranks(vector.book).take(vector.codes)


class Frame:
    """`weights` says how many rows each stands for; None means one.

    `unique` names a variable that has another node in each row, if one is known to.
    """

    __slots__ = ("columns", "size", "unique", "weights")

    def __init__(
        self,
        size: int,
        columns: dict[str, Vector],
        weights: Ints | None = None,
        unique: str | None = None,
    ) -> None:
        self.size = size
        self.columns = columns
        self.weights = weights
        self.unique = unique

    def take(self, rows: Ints, keep: Iterable[str] | None = None) -> Frame:
        names = self.columns if keep is None else self.columns.keys() & keep
        weights = None if self.weights is None else self.weights.take(rows)
        return Frame(len(rows), {name: self.columns[name].take(rows) for name in names}, weights)

    def only(self, keep: Iterable[str]) -> Frame:
        columns = {name: self.columns[name] for name in self.columns.keys() & keep}
        return Frame(self.size, columns, self.weights, self.unique)

    def where(self, mask: Ints, keep: Iterable[str]) -> Frame:
        passing = np.count_nonzero(mask)
        if passing == self.size:
            return self.only(keep)
        if self.weights is None and self.columns.keys().isdisjoint(keep):
            return Frame(int(passing), {})
        frame = self.take(mask.nonzero()[0], keep)
        frame.unique = self.unique
        return frame

    def times(self, factors: Ints) -> Ints:
        """The weights, each multiplied."""
        if self.weights is None or not self.size:
            return factors
        bound = float(self.weights.max()) * float(factors.max()) * self.size
        if bound >= 2.0**62 and (self.weights * factors.astype(float)).sum() >= 2.0**62:
            raise LimitError("the query matches more rows than a 64-bit integer can count")
        return self.weights * factors

    def nodes(self, name: str) -> Nodes:
        column = self.columns[name]
        assert isinstance(column, Nodes)
        return column


def concatenate(frames: Sequence[Frame]) -> Frame:
    if len(frames) == 1:
        return frames[0]
    columns = {name: _joined([f.columns[name] for f in frames]) for name in frames[0].columns}
    size = sum(frame.size for frame in frames)
    if all(frame.weights is None for frame in frames):
        return Frame(size, columns)
    weights = [np.ones(f.size, np.int64) if f.weights is None else f.weights for f in frames]
    return Frame(size, columns, np.concatenate(weights))


def _joined(parts: list[Any]) -> Vector:
    first = parts[0]
    if isinstance(first, Ids):
        ids, nullable = np.concatenate([p.ids for p in parts]), any(p.nullable for p in parts)
        if isinstance(first, Edges):
            details = None if first.details is None else np.hstack([p.details for p in parts])
            return Edges(ids, details, nullable)
        return Nodes(ids, nullable)
    if all(isinstance(part, Coded) and part.book is getattr(first, "book", None) for part in parts):
        return Coded(np.concatenate([part.codes for part in parts]), first.book)
    if all(isinstance(p, Numbers) for p in parts) and len({p.values.dtype for p in parts}) == 1:
        return Numbers(np.concatenate([part.values for part in parts]))
    return Coded.of([value for part in parts for value in part.tolist()])
