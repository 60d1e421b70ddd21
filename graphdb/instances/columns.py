"""Cached columns of what a plain `n.x` reads, for an attribute that is inherited."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from graphdb.instances.array_access import column_name, taxonomy
from graphdb.instances.graph import Graph
from graphdb.instances.routes import ANY_CONNECTION
from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth
from graphdb.storage.adjacency import Adjacency
from graphdb.storage.arrays import Ints, by_id
from graphdb.storage.cache import Name, Recipe
from graphdb.storage.changes import MAX_TOUCHED, Change
from graphdb.storage.codebook import Codebook
from graphdb.storage.columns import Column, LocalValues
from graphdb.storage.extents import members_of
from graphdb.storage.keys import FIRST_ROW
from graphdb.storage.transaction import Transaction
from graphdb.values.special import UNKNOWN

_FEW_CLASSES = 4


class _Inherited:
    def __init__(self, graph: Graph, attribute: int) -> None:
        # A draft of the ontology may change, and this outlives it.
        self._ontology, self._home = graph.ontology.copy(), graph.home
        self._attribute = attribute
        self._depth = graph.ontology.read_depth(attribute)
        self._binders = sorted(graph.ontology.bindings().get(attribute, []))

    def _graph(self, tx: Transaction) -> Graph:
        return Graph(tx, self._ontology, self._home)

    def _is_stale(self, change: Change) -> bool:
        if self._attribute in change.attributes or (change.classes and self._binders):
            return True
        if self._depth is Depth.CONNECTED:
            return bool(change.labels)
        return self._depth is Depth.PARENT and scaffold.CHILD in change.labels


class InheritedValues(_Inherited, Recipe[Column]):
    def __init__(self, graph: Graph, attribute: int) -> None:
        super().__init__(graph, attribute)
        self.name = column_name(graph.ontology, attribute)

    def build(self, tx: Transaction) -> Column:
        arrays, records = tx.store.arrays, self._ontology.records
        local = arrays.get(tx, LocalValues(self._attribute))
        origins = arrays.get(tx, _Origins(self._graph(tx), self._attribute))
        bound = local.book.encode(records[cls].values[self._attribute] for cls in self._binders)
        return Column(origins.coded(local, bound), local.book).reaching(tx.last_nref())

    def update(self, old: Column, change: Change, tx: Transaction, owned: bool) -> Column | None:
        last = tx.last_nref()
        if not self._is_stale(change):
            return old.reaching(last)
        if change.nodes is None or old.is_worn():
            return None
        graph = self._graph(tx)
        nodes = list(islice(self._affected(graph, change), 2 * MAX_TOUCHED))
        if len(nodes) == 2 * MAX_TOUCHED:
            return None
        read = graph.inheritance.read
        values = {
            node: tx.record(node) and read(node, self._attribute, self._depth)
            for node in nodes
            if 0 < node <= last
        }
        return old.patched(last, values, owned)

    def _affected(self, graph: Graph, change: Change) -> Iterator[int]:
        """The nodes whose value may have changed."""
        touched = [node for node in change.nodes or () if node > 0]
        yield from touched
        pending = list(touched) if self._depth >= Depth.PARENT else []
        while pending:
            for part, _ in graph.tx.rows(scaffold.CHILD, FIRST_ROW, pending.pop()):
                yield part
                if graph.lenders.own(graph.record(part), self._attribute) is None:
                    pending.append(part)
        if self._depth is Depth.CONNECTED:
            yield from (end for _, *ends, _ in change.pairs for end in ends)
            yield from (other for node in touched for other, _ in graph.hops(ANY_CONNECTION, node))


class _Sources:
    """Where each instance's value comes from. It outlasts a change of a class's value.

    0 is nowhere, the classes that bind a value are numbered next, and then come the instances.
    """

    def __init__(self, origins: Ints, binders: int) -> None:
        self._origins = origins
        self._classes = np.where(origins > binders, 0, origins).astype(np.min_scalar_type(binders))
        self._last: tuple[Codebook, list[int], Ints] | None = None
        self.nbytes = origins.nbytes + self._classes.nbytes

    def coded(self, local: Column, bound: list[int]) -> Ints:
        """Each instance's code, given those of the local values and of the classes' values.

        Where a few classes' values differ from last time's, only their heirs are looked at.
        """
        book, before, codes = self._last or (None, bound, local.codes)
        changed = [n for n, code in enumerate(bound) if code != before[n]]
        if book is local.book and len(changed) <= _FEW_CLASSES:
            codes = codes.astype(book.dtype)
            for number in changed:
                codes[(self._classes == number + 1).nonzero()] = bound[number]
        else:
            table: Ints = np.array([0, *bound], local.book.dtype)
            codes = np.concatenate((table, local.codes.astype(table.dtype))).take(self._origins)
        self._last = local.book, bound, codes
        return codes


class _Origins(_Inherited, Recipe[_Sources]):
    """Finds them one level at a time."""

    def __init__(self, graph: Graph, attribute: int) -> None:
        super().__init__(graph, attribute)
        shape = self._depth, tuple(self._binders), taxonomy(graph.ontology)
        self.name = Name("origins", attribute, shape)

    def build(self, tx: Transaction) -> _Sources:
        graph = self._graph(tx)
        own = self._bound(graph)
        local = tx.store.arrays.get(tx, LocalValues(self._attribute))
        for holders in local.codes.nonzero()[0], tx.holders_of(self._attribute, UNKNOWN):
            nodes = np.asarray(holders, np.int64)
            own[nodes] = nodes + len(self._binders) + 1
        origins = self._from_wholes(tx, own) if self._depth >= Depth.PARENT else own
        if self._depth is Depth.CONNECTED:
            origins = np.where(origins, origins, self._from_neighbours(graph, own))
        return _Sources(origins, len(self._binders))

    def update(
        self, old: _Sources, change: Change, tx: Transaction, owned: bool
    ) -> _Sources | None:
        return None if self._is_stale(change) else old

    def _bound(self, graph: Graph) -> Ints:
        ontology, attribute = self._ontology, self._attribute
        number = {cls: place for place, cls in enumerate(self._binders, 1)}
        origins = by_id(graph.tx.last_nref(), np.min_scalar_type(len(number)))
        extents = {
            cls: members_of(graph.tx, cls)
            for cls in graph.populated(set().union(*map(ontology.family, self._binders)))
        }
        for cls, members in extents.items():
            origins[members] = number[ontology.binders((cls,), attribute)[0]]
        if np.count_nonzero(origins) < sum(map(len, extents.values())):
            # Some are in several of the classes, and only all of those together tell which wins.
            offers = np.bincount(np.concatenate(list(extents.values())))
            for node in (offers > 1).nonzero()[0].tolist():
                origins[node] = number[ontology.binders(graph.record(node).classes, attribute)[0]]
        return origins.astype(np.int64)

    def _from_wholes(self, tx: Transaction, own: Ints) -> Ints:
        """Each node points at its whole until it has a value; doubling the pointers finds it."""
        wholes, parts, _ = tx.store.arrays.get(tx, Adjacency(scaffold.CHILD, FIRST_ROW)).listed()
        pointers = np.arange(len(own))
        pointers[parts] = wholes
        holders = own.nonzero()[0]
        pointers[holders] = holders
        while not np.array_equal(further := pointers.take(pointers), pointers):
            pointers = further
        return own.take(pointers)

    def _from_neighbours(self, graph: Graph, own: Ints) -> Ints:
        lowest = np.full(len(own), len(own) - 1)  # A spare slot, which holds nothing.
        for label in {lane.label for lane in graph.lanes(ANY_CONNECTION)}:
            if self._ontology.joins_instances(label):
                starts, ends, _ = graph.tx.store.arrays.get(
                    graph.tx, Adjacency(label, FIRST_ROW)
                ).listed()
                for near, far in (starts, ends), (ends, starts):
                    holding = own.take(far) > 0
                    np.minimum.at(lowest, near[holding], far[holding])
        return own.take(lowest)
