"""An attribute's vectors at length 1, in slabs, so that a commit copies only those it touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from graphdb.storage.arrays import Ints
from graphdb.storage.cache import Name, Recipe
from graphdb.storage.changes import Change
from graphdb.storage.keys import Count
from graphdb.storage.transaction import Transaction
from graphdb.values.special import Vector
from graphdb.values.types import TYPE_CODES

SLAB = 1 << 19  # Numbers.
_NUMBERS = frozenset({int, float})


class Slab(NamedTuple):
    """Vectors of one dimension, as float32, a row for each node."""

    nodes: Ints
    rows: Ints

    @property
    def nbytes(self) -> int:
        return self.nodes.nbytes + self.rows.nbytes


class Matrix(NamedTuple):
    slabs: list[Slab]

    @property
    def nbytes(self) -> int:
        return sum(slab.nbytes for slab in self.slabs)


def slabs(tx: Transaction, attribute: int, tick: Callable[[], None]) -> Iterable[Slab]:
    """The cached ones; or, if they can't be cached, each read as it is asked for."""
    cache, name = tx.store.arrays, Name("vectors", attribute)
    if not tx.dirty and (known := cache.find(tx, name)) is not None:
        return list(known.slabs)
    read = _slabs(tx.held_values(attribute), tick)
    if tx.dirty or (first := next(read, None)) is None:
        return read
    holders = sum(tx.count(Count.VALUES, attribute, TYPE_CODES[t]) for t in (Vector, list))
    every = chain([first], read)
    if holders * first.nbytes // len(first.nodes) > cache.budget:
        return every
    return cache.get(tx, _Vectors(name, attribute, every)).slabs


def coordinates(value: Any) -> Ints | None:
    """Those of a vector, or of a list of one or more numbers."""
    if type(value) is Vector and value:
        return np.frombuffer(bytes(value), np.float32)
    if type(value) is list and value and _NUMBERS.issuperset(map(type, value)):
        return np.array(value, np.float64)
    return None


def directions(rows: Ints) -> tuple[Ints, Ints]:
    """A mask of the rows that are finite and not all zeros, and those rows at length 1."""
    largest = np.abs(rows).max(axis=1)
    kept = np.isfinite(largest) & (largest > 0)
    rows = rows[kept].astype(np.float64)
    with np.errstate(under="ignore"):
        rows /= largest[kept, None]  # So that the squares neither overflow nor all vanish.
        rows /= np.sqrt((rows * rows).sum(axis=1))[:, None]
    return kept, rows


class _Vectors(Recipe[Matrix]):
    def __init__(self, name: Name, attribute: int, read: Iterator[Slab]) -> None:
        self.name = name
        self._attribute = attribute
        self._read = read  # Once it is used up, it holds no transaction.

    def build(self, tx: Transaction) -> Matrix:
        return Matrix(list(self._read))

    def update(self, old: Matrix, change: Change, tx: Transaction, owned: bool) -> Matrix | None:
        if self._attribute not in change.attributes:
            return old
        if change.nodes is None:
            return None
        touched, patched = sorted(node for node in change.nodes if node > 0), []
        for slab in old.slabs:
            kept = ~np.isin(slab.nodes, touched)
            if kept.any():
                patched.append(slab if kept.all() else Slab(slab.nodes[kept], slab.rows[kept]))
        values = ((n, r.values.get(self._attribute)) for n in touched if (r := tx.record(n)))
        for new in _slabs(values, lambda: None):
            for at, slab in enumerate(patched):
                if slab.rows.shape[1] == new.rows.shape[1] and slab.rows.size < SLAB:
                    patched[at] = Slab(*map(np.concatenate, zip(slab, new, strict=True)))
                    break
            else:
                patched.append(new)
        return Matrix(patched)


def _slabs(values: Iterable[tuple[int, Any]], tick: Callable[[], None]) -> Iterator[Slab]:
    by_dimension: defaultdict[int, dict[int, Ints]] = defaultdict(dict)
    for node, value in values:
        tick()
        if (row := coordinates(value)) is not None:
            (rows := by_dimension[len(row)])[node] = row
            if len(rows) * len(row) >= SLAB:
                yield from _packed(by_dimension.pop(len(row)))
    for rows in by_dimension.values():
        yield from _packed(rows)


def _packed(by_node: dict[int, Ints]) -> Iterator[Slab]:
    kept, rows = directions(np.array(list(by_node.values())))
    if len(rows):
        yield Slab(np.fromiter(by_node, np.int64)[kept], rows.astype(np.float32))
