"""A batch of rows, as one vector for each variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from graphdb.errors import LimitError
from graphdb.query.runtime.ordering import group_key, sort_key
from graphdb.storage.arrays import Codebook, Ints
from graphdb.values.refs import EdgeRef

T = TypeVar("T")
_EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Nodes:
    ids: Ints

    def take(self, rows: Ints) -> Self:
        return type(self)(self.ids[rows])

    def tolist(self) -> list[Any]:
        return list(self.ids.tolist())


@dataclass(frozen=True)
class Edges:
    ids: Ints
    # Each pair's label, start and end, as three rows. Left out if only ids and values are read.
    details: Ints | None

    def take(self, rows: Ints) -> Self:
        return type(self)(self.ids[rows], None if self.details is None else self.details[:, rows])

    def tolist(self) -> list[Any]:
        assert self.details is not None
        return list(map(EdgeRef, self.ids.tolist(), *self.details.tolist()))


@dataclass(frozen=True)
class Numbers:
    """Integers or floats, none of them null or NaN."""

    values: Ints

    def take(self, rows: Ints) -> Self:
        return type(self)(self.values[rows])

    def tolist(self) -> list[Any]:
        return list(self.values.tolist())


@dataclass(frozen=True)
class Coded:
    """Any values, as positions in a codebook."""

    codes: Ints
    book: Codebook

    @classmethod
    def of(cls, values: list[Any]) -> Self:
        return cls(np.arange(len(values)), Codebook(values))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.codes[rows], self.book)

    def tolist(self) -> list[Any]:
        return list(map(self.book.values.__getitem__, self.codes.tolist()))


Vector = Nodes | Edges | Numbers | Coded


@dataclass
class Frame:
    """`weights` says how many rows each stands for; None means one."""

    size: int
    columns: dict[str, Vector]
    weights: Ints | None = None

    def take(self, rows: Ints, keep: Iterable[str] | None = None) -> Frame:
        names = self.columns if keep is None else self.columns.keys() & keep
        weights = None if self.weights is None else self.weights[rows]
        return Frame(len(rows), {name: self.columns[name].take(rows) for name in names}, weights)

    def only(self, keep: Iterable[str]) -> Frame:
        return Frame(
            self.size, {n: self.columns[n] for n in self.columns.keys() & keep}, self.weights
        )

    def where(self, mask: Ints, keep: Iterable[str]) -> Frame:
        return self.only(keep) if mask.all() else self.take(np.flatnonzero(mask), keep)

    def times(self, factors: Ints) -> Ints:
        """The weights, each multiplied."""
        if self.weights is None:
            return factors
        if float(np.dot(self.weights.astype(float), factors)) >= 2.0**62:
            raise LimitError("the query matches more rows than a 64-bit integer can count")
        return self.weights * factors

    def nodes(self, name: str) -> Ints:
        column = self.columns[name]
        assert isinstance(column, Nodes)
        return column.ids


def concatenate(frames: Sequence[Frame]) -> Frame:
    if len(frames) == 1:
        return frames[0]
    columns = {name: _joined([f.columns[name] for f in frames]) for name in frames[0].columns}
    weights = [np.ones(f.size, np.int64) if f.weights is None else f.weights for f in frames]
    return Frame(sum(f.size for f in frames), columns, np.concatenate(weights))


def _joined(parts: list[Any]) -> Vector:
    first = parts[0]
    if isinstance(first, Nodes | Edges):
        ids = np.concatenate([part.ids for part in parts])
        if isinstance(first, Nodes):
            return Nodes(ids)
        return Edges(ids, None if first.details is None else np.hstack([p.details for p in parts]))
    if all(isinstance(part, Coded) and part.book is getattr(first, "book", None) for part in parts):
        return Coded(np.concatenate([part.codes for part in parts]), first.book)
    return Coded.of([value for part in parts for value in part.tolist()])


# What follows from a codebook's values is worked out once, and kept with it.


def _kept(derive: Callable[[list[Any]], T]) -> Callable[[Codebook], T]:
    def recall(book: Codebook) -> T:
        if derive not in book.derived:
            book.derived[derive] = derive(book.values)
        found: T = book.derived[derive]
        return found

    return recall


@_kept
def group_codes(values: list[Any]) -> Ints:
    """For each code, the first whose value DISTINCT takes for the same."""
    first: dict[Any, int] = {}
    return np.array(
        [first.setdefault(group_key(v), code) for code, v in enumerate(values)], np.intp
    )


@_kept
def ranks(values: list[Any]) -> Ints:
    """Each code's place in ORDER BY's order. Equal values share one."""
    keys = list(map(sort_key, values))
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return np.array([places[key] for key in keys], np.intp)


@_kept
def present(values: list[Any]) -> Ints:
    return np.array([value is not None for value in values], bool)


@_kept
def types(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


@_kept
def as_floats(values: list[Any]) -> Ints | None:
    """Each code's number, or NaN if it is none. None if a float can't hold one exactly."""
    if not all(map(fits_float, (value for value in values if type(value) is int))):
        return None
    return np.array([v if type(v) is int or type(v) is float else np.nan for v in values], float)


def fits_float(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) <= _EXACT_IN_FLOAT)
