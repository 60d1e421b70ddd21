"""The arrays that the cache holds: extents, compressed adjacency and columns.

An array that is indexed by id ends in a slot that means "nothing", and is read with
`take(mode="clip")`. So it stays right for instances created after it was built.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphdb.storage import blocks, edge_values, keys
from graphdb.storage.changes import Change
from graphdb.storage.transaction import MEMBERSHIP, Transaction
from graphdb.values.special import UNKNOWN
from graphdb.values.types import TYPE_CODES

Ints = NDArray[Any]

NULL_CODE = 0
UNKNOWN_CODE = 1
_SPARE_CODES = 4096  # Each patch adds codes; a column starts over before too many go unused.
_VALUE_BYTES = 64  # A guess at what a Python value takes, beyond its text.


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    ends = np.cumsum(lengths)
    total = int(ends[-1]) if len(ends) else 0
    places = np.repeat(starts - ends + lengths, lengths)
    places += np.arange(total)
    return places


@dataclass(frozen=True)
class Extent:
    """The sorted direct members of a class, or all instances."""

    cls: int | None

    @property
    def key(self) -> Hashable:
        return "extent", self.cls

    def build(self, tx: Transaction) -> Ints:
        if self.cls is None:
            return np.fromiter(tx.instances(), np.int64)
        return np.array(tx.neighbours(MEMBERSHIP, keys.FIRST_ROW, -self.cls), np.int64)

    def update(self, old: Ints, change: Change, tx: Transaction) -> Ints | None:
        if self.cls is not None:
            return None if self.cls in change.classes else old
        if not change.instances:
            return old
        if change.nodes is None:
            return None
        touched = np.array(sorted(node for node in change.nodes if node > 0), np.int64)
        kept = old[~np.isin(old, touched)]
        alive = touched[np.array([tx.record(node) is not None for node in touched.tolist()], bool)]
        return np.insert(kept, np.searchsorted(kept, alive), alive)


@dataclass(frozen=True)
class Csr:
    """Compressed sparse rows: a node's far ends and pair ids lie from its start, for its degree."""

    degrees: Ints
    starts: Ints
    targets: Ints
    ids: Ints

    @classmethod
    def of(cls, degrees: Ints, targets: Ints, ids: Ints) -> Csr:
        return cls(degrees, np.cumsum(degrees) - degrees, targets, ids)

    @property
    def nbytes(self) -> int:
        return 2 * (2 * self.degrees.nbytes + self.targets.nbytes)

    @cached_property
    def reached(self) -> Ints:
        """The nodes that are the far end of any row, sorted."""
        return np.flatnonzero(np.bincount(self.targets))

    @cached_property
    def loops(self) -> Ints:
        """How many self-loops each node has."""
        sources = np.repeat(np.arange(len(self.degrees)), self.degrees)
        return np.bincount(sources[sources == self.targets], minlength=len(self.degrees))


@dataclass(frozen=True)
class Adjacency:
    """One row of every pair under a label that joins instances."""

    label: int
    row: int

    @property
    def key(self) -> Hashable:
        return "adjacency", self.label, self.row

    def build(self, tx: Transaction) -> Csr:
        prefix = keys.adjacency_key(keys.ADJACENCY, self.label, self.row, 0)[:-8]
        found = list(blocks.lists(tx.txn, prefix))
        sources = np.frombuffer(b"".join([key[-8:] for key, _ in found]), ">i8")
        degrees = np.zeros(int(sources.max(initial=0)) + 2, np.int64)
        degrees[sources] = [len(entries) >> 4 for _, entries in found]
        entries = np.frombuffer(b"".join([entries for _, entries in found]), np.int64)
        return Csr.of(degrees, entries[0::2].copy(), entries[1::2].copy())

    def update(self, old: Csr, change: Change, tx: Transaction) -> Csr | None:
        if self.label not in change.labels:
            return old
        if change.nodes is None:
            return None
        touched = sorted(node for node in change.nodes if node > 0)
        degrees = _grown(old.degrees, touched)
        targets, ids, copied = [], [], 0
        for node in touched:
            key = keys.adjacency_key(keys.ADJACENCY, self.label, self.row, node)
            entries = np.frombuffer(blocks.read(tx.txn, key), np.int64)
            start = int(old.starts.take(node, mode="clip"))
            targets += [old.targets[copied:start], entries[0::2]]
            ids += [old.ids[copied:start], entries[1::2]]
            copied = start + int(degrees[node])
            degrees[node] = len(entries) // 2
        targets.append(old.targets[copied:])
        ids.append(old.ids[copied:])
        return Csr.of(degrees, np.concatenate(targets), np.concatenate(ids))


@dataclass(eq=False)
class Codebook:
    """The values that codes stand for. A value may have several; a column's first two are null."""

    values: list[Any] = field(default_factory=lambda: [None, None])
    # Arrays by code that readers have worked out from the values.
    derived: dict[Any, Any] = field(default_factory=dict)
    nbytes: int = 0

    def encode(self, values: Iterable[Any]) -> list[int]:
        """Give codes to more values. Only a codebook that no one reads yet may grow."""
        known: dict[Any, int] = {None: NULL_CODE, UNKNOWN: UNKNOWN_CODE}
        codes = []
        for value in values:
            actual = type(value)
            # Types that == would mix up, or that can't be hashed, need a key of another kind.
            plain = actual is str or actual is int or value is None or value is UNKNOWN
            key = value if plain else (value.hex() if actual is float else id(value),)
            code = known.get(key)
            if code is None:
                code = known[key] = self.add(value)
            codes.append(code)
        return codes

    def add(self, value: Any) -> int:
        self.values.append(value)
        self.nbytes += _VALUE_BYTES + (len(value) if hasattr(value, "__len__") else 0)
        return len(self.values) - 1

    def copy(self) -> Codebook:
        return Codebook(list(self.values), nbytes=self.nbytes)


@dataclass(frozen=True)
class Column:
    """A code for each instance, or each pair, by id."""

    codes: Ints
    book: Codebook

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.book.nbytes

    def patched(self, ids: list[int], values: list[Any]) -> Column:
        codes, book = _grown(self.codes, ids), self.book.copy()
        codes[ids] = book.encode(values)
        return Column(codes, book)


@dataclass(frozen=True)
class LocalValues:
    """The instances' own values of an attribute, read from the index where its keys are exact."""

    attribute: int

    @property
    def key(self) -> Hashable:
        return "values", self.attribute

    def build(self, tx: Transaction) -> Column:
        prefix = keys.index_prefix(keys.INDEX, self.attribute)
        integers, floats = (
            tx.count(keys.Count.VALUES, self.attribute, TYPE_CODES[type_]) for type_ in (int, float)
        )
        book, list_codes, postings, inexact = Codebook(), [], [], list[int]()
        for key, holders in blocks.lists(tx.txn, prefix):
            value = _exact_value(key[len(prefix) :], integers > 0, floats > 0)
            if value is None:
                inexact += memoryview(holders).cast("q")
            else:
                list_codes.append(UNKNOWN_CODE if value is UNKNOWN else book.add(value))
                postings.append(holders)
        nodes = np.frombuffer(b"".join(postings), np.int64)
        codes = np.zeros(max(int(nodes.max(initial=0)), *inexact, 0) + 2, np.int32)
        codes[nodes] = np.repeat(list_codes, [len(holders) >> 3 for holders in postings])
        codes[inexact] = book.encode(self._stored(tx, inexact))
        return Column(codes, book)

    def update(self, old: Column, change: Change, tx: Transaction) -> Column | None:
        if self.attribute not in change.attributes:
            return old
        distinct = tx.count(keys.Count.DISTINCT_VALUES, self.attribute)
        if change.nodes is None or len(old.book.values) > 2 * distinct + _SPARE_CODES:
            return None
        touched = [node for node in change.nodes if node > 0]
        return old.patched(touched, self._stored(tx, touched))

    def _stored(self, tx: Transaction, nodes: list[int]) -> list[Any]:
        records = map(tx.record, nodes)
        return [record and record.values.get(self.attribute) for record in records]


@dataclass(frozen=True)
class EdgeValues:
    """The values of an attribute on the first rows of pairs with any of the labels."""

    labels: tuple[int, ...]
    attribute: int

    @property
    def key(self) -> Hashable:
        return "edge values", self.labels, self.attribute

    def build(self, tx: Transaction) -> Column:
        ids, values = [np.zeros(0, np.int64)], list[Any]()
        for label in self.labels:
            for base, chunk in edge_values.chunks(tx.txn, (label, self.attribute, keys.FIRST_ROW)):
                ids.append(np.fromiter(chunk, np.int64, len(chunk)) + base)
                values += chunk.values()
        pairs, book = np.concatenate(ids), Codebook()
        codes = np.zeros(int(pairs.max(initial=0)) + 2, np.int32)
        codes[pairs] = book.encode(values)
        return Column(codes, book)

    def update(self, old: Column, change: Change, tx: Transaction) -> Column | None:
        if self.attribute not in change.edge_attributes:
            return old
        if change.nodes is None or len(old.book.values) > len(old.codes) + _SPARE_CODES:
            return None
        values = {
            pair: tx.edge_value(label, pair, self.attribute)
            for label in self.labels
            for node in change.nodes
            for _, pair in tx.rows(label, keys.FIRST_ROW, node)
        }
        return old.patched(list(values), list(values.values()))


def _exact_value(key: bytes, any_integers: bool, any_floats: bool) -> Any:
    """The value that all holders of a key have, or None if only their records can tell."""
    tag = key[:1]
    if tag == keys.STRING_TAG:
        return keys.decode_string(key)
    if tag == keys.NUMBER_TAG:
        nearest, remainder = keys.decode_number(key)
        if not any_floats:
            return int(nearest) + remainder
        # Zero may be -0.0, and a whole number may be 1 here and 1.0 there.
        ambiguous = nearest == 0 or (any_integers and nearest.is_integer())
        return None if ambiguous else nearest
    if tag == keys.BOOLEAN_TAG:
        return bool(key[1])
    return UNKNOWN if tag == keys.UNKNOWN_TAG else None


def _grown(by_id: Ints, ids: list[int]) -> Ints:
    """A copy with room for the ids, and the empty slot after them."""
    grown = np.zeros(max(len(by_id), max(ids, default=0) + 2), by_id.dtype)
    grown[: len(by_id)] = by_id
    return grown
