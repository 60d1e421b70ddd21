"""Following a way from many nodes at once.

Results are arrays side by side: a node's place among those given, and a far end.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from graphdb.errors import LimitError
from graphdb.instances.array_access import ArrayAccess
from graphdb.instances.graph import Graph
from graphdb.instances.routes import Lane
from graphdb.query.programs import Tick
from graphdb.rules.checking import Way
from graphdb.storage.adjacency import Adjacency, Csr
from graphdb.storage.arrays import Ints, ranges
from graphdb.storage.keys import Count

_END_BITS = 40
_BIAS = 1 << _END_BITS - 1  # A class's own node is negative.
_MANY = 4096  # Reading so many nodes' rows may cost more than an array that isn't kept.


def packed(places: Ints, ends: Ints) -> Ints:
    """One sortable integer for each pair."""
    keys: Ints = places << _END_BITS
    keys += ends
    keys += _BIAS
    return keys


def unpacked(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> _END_BITS, (keys & (1 << _END_BITS) - 1) - _BIAS


def runs(ordered: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    starts = is_first.nonzero()[0]
    return starts, np.diff(starts, append=len(ordered))


def found_in(ordered: Ints, keys: Ints) -> Ints:
    """The places in a sorted array of those keys that it has."""
    if not len(ordered):
        return ordered
    places = ordered.searchsorted(keys).clip(max=len(ordered) - 1)
    return places[ordered[places] == keys]  # type: ignore[no-any-return]


def batches(costs: Ints, most: int) -> Iterator[slice]:
    """Runs that cost about `most`, but for the last item of each."""
    starts, lengths = runs((costs.cumsum() - costs) // most)
    return map(slice, starts.tolist(), (starts + lengths).tolist())


def reverse(way: Way) -> Way:
    return Way(way.route.reversed(), None)


class Walker:
    """Reads through the cached arrays where they pay, and else node by node.

    `tick` is called before each read, and raises to stop the work.
    """

    def __init__(self, graph: Graph, tick: Tick | None = None) -> None:
        tx = graph.tx
        if max(tx.last_nref(), *graph.ontology.records) >= _BIAS:
            raise LimitError("learning and suggesting need nrefs below 2^39")
        self.graph, self.tick = graph, tick or (lambda: None)
        self._access = ArrayAccess(graph) if tx.fits_arrays() and not tx.dirty else None
        self._own = lru_cache(4)(lambda label, row: Adjacency(label, row).build(tx))

    def degrees(self, way: Way, nodes: Ints) -> Ints:
        """At least as many as `rows` would give for each node."""
        total, entries = np.zeros(len(nodes), np.int64), self.graph.tx.row_entries
        for lane in way.route.lanes or ():
            if csr := self._adjacency(lane, len(nodes)):
                total += csr.degrees[nodes.clip(min=0)]
            else:
                sizes = (len(entries(lane.label, lane.row, node)) for node in nodes.tolist())
                total += np.fromiter(sizes, np.int64, len(nodes)) >> 4
        return total

    def rows(self, way: Way, nodes: Ints) -> tuple[Ints, Ints]:
        """What `Way.ends` gives for each node."""
        found = [self._lane(lane, nodes) for lane in way.route.lanes or ()] or [(nodes[:0],) * 2]
        places, ends = (
            found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
        )
        if way.targets is None:
            return places, ends
        kept = self.among(ends, way.targets)
        return places[kept], ends[kept]

    def pairs(self, way: Way, nodes: Ints) -> Ints:
        """The same, packed and sorted, with parallel pairs once."""
        keys = np.sort(packed(*self.rows(way, nodes)))
        return keys[runs(keys)[0]]

    def hop(self, way: Way, nodes: Ints) -> tuple[Ints, Ints]:
        """How many distinct ends each node has, and those, end to end. Nodes may repeat."""
        distinct, which = np.unique(nodes, return_inverse=True)
        places, ends = unpacked(self.pairs(way, distinct))
        degrees = np.bincount(places, minlength=len(distinct))
        starts = degrees.cumsum() - degrees
        return degrees[which], ends.take(ranges(starts[which], degrees[which]))

    def among(self, nodes: Ints, family: frozenset[int]) -> Ints:
        """Whether each is of one of the classes. A class's own node counts as one of that class."""
        mask = self._access and self._access.membership(family, len(nodes))
        if mask and nodes.min(initial=0) >= 0:
            return mask.flags[nodes]
        distinct, which = np.unique(nodes, return_inverse=True)
        is_a = self.graph.is_a
        flags = [is_a(node, family) if node > 0 else -node in family for node in distinct.tolist()]
        return np.array(flags, bool)[which]

    def _lane(self, lane: Lane, nodes: Ints) -> tuple[Ints, Ints]:
        if csr := self._adjacency(lane, len(nodes)):
            instances = nodes.clip(min=0)
            degrees = csr.degrees[instances]
            ends = csr.targets.take(ranges(csr.starts[instances], degrees))
        else:
            entries = self.graph.tx.row_entries
            lists = [entries(lane.label, lane.row, node) for node in nodes.tolist()]
            degrees = np.fromiter(map(len, lists), np.int64, len(lists)) >> 4
            ends = np.frombuffer(b"".join(lists), np.int64)[::2]
        places = np.arange(len(nodes)).repeat(degrees)
        if lane.loops:
            return places, ends
        kept = ends != nodes[places]
        return places[kept], ends[kept]

    def _adjacency(self, lane: Lane, reads: int) -> Csr | None:
        self.tick()
        tx = self.graph.tx
        if not self.graph.ontology.joins_instances(lane.label):
            return None
        csr = self._access.adjacency(lane.label, lane.row, reads) if self._access else None
        if not csr and reads > _MANY + tx.count(Count.PAIRS, lane.label) // 8 and tx.fits_arrays():
            return self._own(lane.label, lane.row)
        return csr
