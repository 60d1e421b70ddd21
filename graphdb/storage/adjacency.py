"""Cached pairs of one label: each node's rows, and each pair's ends."""

from __future__ import annotations

import copy
from collections.abc import Iterator

import numpy as np

from graphdb.storage import array_names, blocks, keys
from graphdb.storage.arrays import Ints, by_id, covering, ranges
from graphdb.storage.cache import Recipe
from graphdb.storage.changes import Change
from graphdb.storage.keys import FIRST_ROW, Count
from graphdb.storage.transaction import Transaction
from graphdb.values.refs import EdgeRef

_KEY = np.dtype([("prefix", "V10"), ("node", ">i8")])


class Csr:
    """Compressed sparse rows: a node's far ends and pair ids lie from its start, for its degree.

    A patch moves a list that has grown to the end, and leaves a gap where it was.
    """

    def __init__(self, last_node: int, pairs: int) -> None:
        self.degrees = by_id(last_node, np.int64)
        self.starts = by_id(last_node, np.int64)
        self.loops = by_id(last_node, np.int64)  # How many self-loops each node has.
        self.targets, self.ids = (np.zeros(pairs + pairs // 4 + 1024, np.int64) for _ in range(2))
        self.size = 0  # How much of those two is taken, gaps included.
        self._room: dict[int, int] = {}  # Of the lists that were moved.

    @property
    def nbytes(self) -> int:
        return 3 * self.degrees.nbytes + 16 * self.size

    def listed(self) -> tuple[Ints, Ints, Ints]:
        """The near end, the far end and the id of every row."""
        places = ranges(self.starts, self.degrees)
        sources = np.arange(len(self.degrees)).repeat(self.degrees)
        return sources, self.targets.take(places), self.ids.take(places)

    def changeable(self, last_node: int, owned: bool) -> Csr:
        csr = copy.copy(self)
        csr.degrees, csr.starts, csr.loops = (
            covering(each, last_node, owned=owned)
            for each in (self.degrees, self.starts, self.loops)
        )
        # Others may be reading the lists where they are, but not what lies past their size.
        csr._room = self._room if owned else {}
        return csr

    def replace(self, node: int, entries: Ints, owned: bool) -> bool:
        """Give a node a new list. False if there is no room for it."""
        degree = len(entries)
        if degree > self._room.get(node, self.degrees[node] if owned else 0):
            room = degree + degree // 4 + 2
            if self.size + room > len(self.targets):
                return False
            self.starts[node], self._room[node] = self.size, room
            self.size += room
        start = self.starts[node]
        self.targets[start : start + degree], self.ids[start : start + degree] = entries.T
        self.degrees[node], self.loops[node] = degree, np.count_nonzero(entries[:, 0] == node)
        return True


class Adjacency(Recipe[Csr]):
    """One row of every pair under a label that joins instances."""

    def __init__(self, label: int, row: int) -> None:
        self.name = array_names.adjacency(label, row)
        self._label = label
        self._row = row

    def build(self, tx: Transaction) -> Csr:
        csr = Csr(tx.last_nref(), tx.count(Count.PAIRS, self._label))
        has_loops = tx.count(Count.LOOPS, self._label) > 0
        for nodes, degrees, entries in _lists(tx, self._label, self._row):
            start, csr.size = csr.size, csr.size + len(entries)
            csr.degrees[nodes], csr.starts[nodes] = degrees, start + degrees.cumsum() - degrees
            csr.targets[start : csr.size], csr.ids[start : csr.size] = entries.T
            if has_loops:
                targets = csr.targets[start : csr.size]
                np.add.at(csr.loops, targets[targets == nodes.repeat(degrees)], 1)
        return csr

    def update(self, old: Csr, change: Change, tx: Transaction, owned: bool) -> Csr | None:
        last = tx.last_nref()
        if self._label not in change.labels:
            return old if last + 1 < len(old.degrees) else old.changeable(last, False)
        if change.nodes is None:
            return None
        csr = old.changeable(last, owned)
        for node in {pair[1 + self._row] for pair in change.pairs if pair[0] == self._label}:
            entries = np.frombuffer(tx.row_entries(self._label, self._row, node), np.int64)
            if 0 < node <= last and not csr.replace(node, entries.reshape(-1, 2), owned):
                return None
        return csr


class Ends:
    """The start and end of a label's pairs, by id, and 0 for other ids. All are within `span`."""

    def __init__(self, starts: Ints, ends: Ints, span: range) -> None:
        self.starts = starts
        self.ends = ends
        self.span = span
        self.nbytes = 2 * starts.itemsize * len(span)


class PairEnds(Recipe[Ends]):
    def __init__(self, label: int) -> None:
        self.name = array_names.pair_ends(label)
        self._label = label

    def build(self, tx: Transaction) -> Ends:
        last = tx.last_pair_id()
        # One scatter of both ends together misses the processor's cache half as often as two.
        both = by_id(last, np.dtype((_node_type(tx), 2)))
        whole = np.dtype((np.void, 2 * both.itemsize))
        low, high = last + 1, 0
        for nodes, degrees, entries in _lists(tx, self._label, FIRST_ROW):
            ends, ids = np.empty((len(entries), 2), both.dtype), entries[:, 1].copy()
            ends[:, 0], ends[:, 1] = nodes.repeat(degrees), entries[:, 0]
            both.view(whole).ravel().put(ids, ends.view(whole).ravel())
            low, high = min(low, int(ids.min())), max(high, int(ids.max()))
        return Ends(both[:, 0], both[:, 1], range(low, max(low, high + 1)))

    def update(self, old: Ends, change: Change, tx: Transaction, owned: bool) -> Ends | None:
        if self._label not in change.labels:
            return old
        if change.nodes is None or _node_type(tx) != old.starts.dtype:
            return None
        last, span = tx.last_pair_id(), old.span
        starts, ends = (covering(each, last, owned=owned) for each in (old.starts, old.ends))
        pairs = [EdgeRef(n, label, a, b) for label, a, b, n in change.pairs if label == self._label]
        # An id is listed twice if a savepoint took it back, so those that are gone go first.
        for exists, edge in sorted(zip(map(tx.has_pair, pairs), pairs, strict=True), key=_first):
            if exists:
                starts[edge.id], ends[edge.id] = edge.start, edge.end
                span = range(min(span.start, edge.id), max(span.stop, edge.id + 1))
            elif edge.id <= last and (starts[edge.id], ends[edge.id]) == (edge.start, edge.end):
                starts[edge.id] = ends[edge.id] = 0
        return Ends(starts, ends, span)


def _first(pair: tuple[bool, EdgeRef]) -> bool:
    return pair[0]


def _node_type(tx: Transaction) -> type:
    return np.int32 if tx.last_nref() < 1 << 31 else np.int64


def _lists(tx: Transaction, label: int, row: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Some nodes, their degrees, and all their (far end, id) entries."""
    prefix = keys.adjacency_key(keys.ADJACENCY, label, row, 0)[:-8]
    for list_keys, lists in blocks.batches(tx.txn, prefix):
        nodes = np.frombuffer(b"".join(list_keys), _KEY)["node"].astype(np.int64)
        degrees = np.fromiter(map(len, lists), np.int64, len(lists)) >> 4
        yield nodes, degrees, np.frombuffer(b"".join(lists), np.int64).reshape(-1, 2)
