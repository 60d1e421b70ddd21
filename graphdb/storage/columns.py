"""Cached columns: one attribute's values, for every instance or every pair."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np

from graphdb.storage import array_names, blocks, edge_values, keys
from graphdb.storage.arrays import Ints, by_id, covering
from graphdb.storage.cache import Recipe
from graphdb.storage.changes import Change
from graphdb.storage.codebook import EXACT_TYPES, Codebook
from graphdb.storage.transaction import Transaction
from graphdb.values.special import UNKNOWN
from graphdb.values.types import TYPE_CODES

_SPARE_CODES = 4096  # Each patch may add codes; a column starts over before too many go unused.
_ONE_VALUE_A_KEY = {bytes([TYPE_CODES[type_]]) for type_ in EXACT_TYPES - {int, str, bytes}}
_NUMBER_KEY = np.dtype([("prefix", "V10"), ("bits", ">u8"), ("remainder", ">u2")])
_SIGN = np.uint64(1 << 63)


class Column:
    """A code for each id. `lookup` is the same for loops, which read `values[codes[id]]`."""

    __slots__ = ("book", "codes", "lookup")

    def __init__(self, codes: Ints, book: Codebook) -> None:
        self.codes = codes
        self.book = book
        self.lookup = codes.data, book.values, None

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.book.nbytes

    def reaching(self, last: int) -> Column:
        """The same values, with room for ids up to the last."""
        return self if last + 1 < len(self.codes) else self.patched(last, {}, False)

    def patched(self, last: int, values: dict[int, Any], owned: bool) -> Column:
        new, codes = self.book.encode(values.values()), self.codes
        if max(new, default=0) >> 8 * codes.itemsize:
            codes, owned = codes.astype(self.book.dtype), True
        codes = covering(codes, last, owned=owned)
        codes[list(values)] = new
        return Column(codes, self.book)

    def is_worn(self) -> bool:
        return len(self.book.values) > 2 * self.book.ordered + _SPARE_CODES + len(self.codes) // 8


class LocalValues(Recipe[Column]):
    """The instances' own values of an attribute, read from the index where its keys are exact."""

    def __init__(self, attribute: int) -> None:
        self.name = array_names.local_values(attribute)
        self._attribute = attribute

    def build(self, tx: Transaction) -> Column:
        index_keys, postings = list[bytes](), list[bytes]()
        for some, lists in blocks.batches(tx.txn, keys.index_prefix(keys.INDEX, self._attribute)):
            index_keys += some
            postings += lists
        if index_keys and index_keys[0][9:] == keys.UNKNOWN_TAG:
            del index_keys[0], postings[0]
        types = {key[-1] for key in tx.counted(keys.Count.VALUES, self._attribute)}
        types.discard(TYPE_CODES[type(UNKNOWN)])
        book = self._sorted_book(tx, types, index_keys, postings)
        if book is None:
            return self._of_any_types(tx, types, index_keys, postings)
        return _spread(tx, book, np.arange(1, len(postings) + 1), postings)

    def update(self, old: Column, change: Change, tx: Transaction, owned: bool) -> Column | None:
        if self._attribute not in change.attributes:
            return old.reaching(tx.last_nref())
        if change.nodes is None or old.is_worn():
            return None
        last = tx.last_nref()  # The log may name later ones, which a savepoint took back.
        touched = {node: self._stored(tx, node) for node in change.nodes if 0 < node <= last}
        return old.patched(last, touched, owned)

    def _sorted_book(
        self, tx: Transaction, types: set[int], index_keys: list[bytes], postings: list[bytes]
    ) -> Codebook | None:
        """The index's keys as values, if they are of one type and each stands for one value."""
        if types == {TYPE_CODES[str]}:
            strings = keys.decode_strings(index_keys)
            return None if strings is None else Codebook.of_strings(strings)
        if types not in ({TYPE_CODES[int]}, {TYPE_CODES[float]}):
            return None
        fields = np.frombuffer(b"".join(index_keys), _NUMBER_KEY)
        bits = fields["bits"].astype(np.uint64)
        nearest = np.where(bits & _SIGN, bits ^ _SIGN, ~bits).view(np.float64)
        if types == {TYPE_CODES[int]}:
            if nearest[-1] >= 2.0**63:
                return None
            return Codebook.of_numbers(
                nearest.astype(np.int64) + (fields["remainder"].astype(np.int64) - (1 << 15))
            )
        zeros = memoryview(b"".join(compress(postings, (nearest == 0).tolist()))).cast("q")
        if np.isnan(nearest[-1]) or np.signbit([self._stored(tx, node) for node in zeros]).any():
            return None
        return Codebook.of_numbers(nearest)

    def _of_any_types(
        self, tx: Transaction, types: set[int], index_keys: list[bytes], postings: list[bytes]
    ) -> Column:
        values, lists = list[Any](), list[bytes]()
        for key, holders in zip(index_keys, postings, strict=True):
            value = _exact_value(key[9:], TYPE_CODES[int] in types, TYPE_CODES[float] in types)
            nodes = memoryview(holders).cast("q")
            if value is None and key[9:10] in _ONE_VALUE_A_KEY:
                value = self._stored(tx, nodes[0])
            if value is None:
                values += [self._stored(tx, node) for node in nodes]
                lists += [holders[at : at + 8] for at in range(0, len(holders), 8)]
            else:
                values.append(value)
                lists.append(holders)
        book = Codebook.empty()
        return _spread(tx, book, np.array(book.encode(values), np.int64), lists)

    def _stored(self, tx: Transaction, node: int) -> Any:
        record = tx.record(node)
        return record and record.values.get(self._attribute)


class EdgeValues(Recipe[Column]):
    """The values of an attribute on the first rows of pairs with any of the labels."""

    def __init__(self, labels: tuple[int, ...], attribute: int) -> None:
        self.name = array_names.edge_values(labels, attribute)
        self._labels = labels
        self._attribute = attribute

    def build(self, tx: Transaction) -> Column:
        parts = [
            part
            for label in self._labels
            for part in edge_values.arrays(tx.txn, (label, self._attribute, keys.FIRST_ROW))
        ]
        book, coded = _coded([values for _, values in parts])
        codes = by_id(tx.last_pair_id(), book.dtype)
        for (ids, _), some in zip(parts, coded, strict=True):
            codes[ids] = some
        return Column(codes, book)

    def update(self, old: Column, change: Change, tx: Transaction, owned: bool) -> Column | None:
        if self._attribute not in change.edge_attributes:
            return old.reaching(tx.last_pair_id())
        if change.nodes is None or old.is_worn():
            return None
        # A savepoint that was rolled back leaves its ids in the log, and another label may get one.
        pairs = {pair for label, _, _, pair in change.pairs if label in self._labels}
        values = {pair: self._stored(tx, pair) for pair in pairs if pair <= tx.last_pair_id()}
        return old.patched(tx.last_pair_id(), values, owned)

    def _stored(self, tx: Transaction, pair: int) -> Any:
        values = (tx.edge_value(label, pair, self._attribute) for label in self._labels)
        return next((value for value in values if value is not None), None)


def _spread(tx: Transaction, book: Codebook, list_codes: Ints, postings: list[bytes]) -> Column:
    lengths = np.fromiter(map(len, postings), np.int64, len(postings)) >> 3
    codes = by_id(tx.last_nref(), book.dtype)
    codes[np.frombuffer(b"".join(postings), np.int64)] = list_codes.astype(book.dtype).repeat(
        lengths
    )
    return Column(codes, book)


def _coded(parts: list[Any]) -> tuple[Codebook, Any]:
    """A codebook for arrays of numbers and lists of any values, and the codes of each in turn."""
    kinds = {part.dtype.kind if isinstance(part, np.ndarray) else "" for part in parts}
    if kinds == {"i"}:
        least, most = min(int(p.min()) for p in parts), max(int(p.max()) for p in parts)
        if most - least < sum(map(len, parts)):
            used = np.zeros(most - least + 1, bool)
            for part in parts:
                used[np.subtract(part, least, dtype=np.int64)] = True
            book = Codebook.of_numbers(used.nonzero()[0] + least)
            table: Ints = used.cumsum().astype(book.dtype)
            return book, (table.take(np.subtract(p, least, dtype=np.int64)) for p in parts)
    if kinds in ({"i"}, {"f"}):
        numbers = np.concatenate(parts, dtype=np.int64 if kinds == {"i"} else np.float64)
        if kinds == {"i"} or not (np.isnan(numbers) | np.signbit(numbers) & (numbers == 0)).any():
            distinct, codes = np.unique(numbers, return_inverse=True)
            cuts = np.cumsum(list(map(len, parts)))[:-1]
            return Codebook.of_numbers(distinct), np.split(codes + 1, cuts)
    lists = [part.tolist() if isinstance(part, np.ndarray) else part for part in parts]
    if lists and all(set(map(type, each)) == {str} for each in lists):
        book = Codebook.of_strings(sorted(set().union(*lists)))
        code_of = dict(zip(book.values, range(len(book.values)), strict=True)).__getitem__
        return book, (np.fromiter(map(code_of, each), np.int32, len(each)) for each in lists)
    book = Codebook.empty()
    return book, list(map(book.encode, lists))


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
    return None
