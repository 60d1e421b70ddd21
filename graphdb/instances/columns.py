"""Arrays that follow the ontology: classes with their subclasses, and inherited values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.instances.routes import ANY_CONNECTION
from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth
from graphdb.storage.arrays import (
    NULL_CODE,
    Adjacency,
    Codebook,
    Column,
    Csr,
    Extent,
    Ints,
    LocalValues,
)
from graphdb.storage.changes import Change
from graphdb.storage.keys import SECOND_ROW, Count
from graphdb.storage.transaction import Transaction


def extent(graph: Graph, cls: int | None) -> Ints:
    return graph.tx.store.arrays.get(graph.tx, Extent(cls))


def members(graph: Graph, cls: int | None) -> Ints:
    """The sorted members of a class and its subclasses; or, with None, all instances."""
    if cls is None:
        return extent(graph, None)
    populated = graph.populated(graph.ontology.family(cls))
    return (
        extent(graph, populated[0])
        if len(populated) == 1
        else np.flatnonzero(membership(graph, cls))
    )


def membership(graph: Graph, cls: int) -> Ints:
    """By nref, whether the instance is a member of the class or of a subclass."""
    return graph.tx.store.arrays.get(graph.tx, _Membership(graph.ontology.family(cls)))


def adjacency(graph: Graph, label: int, row: int) -> Csr:
    return graph.tx.store.arrays.get(graph.tx, Adjacency(label, row))


def column(graph: Graph, attribute: int) -> Column:
    arrays, depth = graph.tx.store.arrays, graph.ontology.read_depth(attribute)
    if depth is Depth.NONE:
        return arrays.get(graph.tx, LocalValues(attribute))
    return arrays.get(graph.tx, _InheritedValues(attribute, depth, graph))


@dataclass(frozen=True)
class _Membership:
    key: frozenset[int]  # The classes.

    def build(self, tx: Transaction) -> Ints:
        mask = np.zeros(tx.last_nref() + 2, bool)
        for cls in self.key:
            if tx.count(Count.MEMBERS, cls):
                mask[tx.store.arrays.get(tx, Extent(cls))] = True
        return mask

    def update(self, old: Ints, change: Change, tx: Transaction) -> Ints | None:
        return old if self.key.isdisjoint(change.classes) else None


@dataclass(frozen=True)
class _InheritedValues:
    """What a plain `n.x` reads for every instance, computed one level at a time."""

    attribute: int
    depth: Depth
    graph: Graph

    @property
    def key(self) -> Hashable:
        return _InheritedValues, self.attribute, self.graph.ontology.version

    def build(self, tx: Transaction) -> Column:
        local = tx.store.arrays.get(tx, LocalValues(self.attribute))
        size = tx.last_nref() + 2
        codes, book = local.codes.take(np.arange(size), mode="clip"), local.book.copy()
        own = _or_else(codes, self._bound(book, size))
        codes = own
        if self.depth >= Depth.PARENT:
            codes = self._from_wholes(own)
        if self.depth is Depth.CONNECTED:
            codes = _or_else(codes, self._from_neighbours(own))
        return Column(codes, book)

    def update(self, old: Column, change: Change, tx: Transaction) -> Column | None:
        rewired = (
            change.labels if self.depth is Depth.CONNECTED else change.labels & {scaffold.CHILD}
        )
        stale = self.attribute in change.attributes or change.classes
        return None if stale or (rewired and self.depth > Depth.CLASS) else old

    def _bound(self, book: Codebook, size: int) -> Ints:
        graph, ontology = self.graph, self.graph.ontology
        binders = ontology.bindings().get(self.attribute, [])
        values = (ontology.records[cls].values[self.attribute] for cls in binders)
        code_of = dict(zip(binders, book.encode(values), strict=True))
        codes, offers = np.zeros(size, np.int32), np.zeros(size, np.int32)
        for cls in graph.populated(set().union(*map(ontology.family, binders))):
            members = extent(graph, cls)
            codes[members] = code_of[ontology.binders((cls,), self.attribute)[0]]
            offers[members] += 1
        for node in np.flatnonzero(offers > 1).tolist():
            codes[node] = code_of[ontology.binders(graph.record(node).classes, self.attribute)[0]]
        return codes

    def _from_wholes(self, own: Ints) -> Ints:
        """Each node points at its whole until it has a value; doubling the pointers finds it."""
        up = adjacency(self.graph, scaffold.CHILD, SECOND_ROW)
        pointers = np.arange(len(own))
        pointers[np.flatnonzero(up.degrees)] = up.targets
        holders = np.flatnonzero(own)
        pointers[holders] = holders
        while not np.array_equal(further := pointers[pointers], pointers):
            pointers = further
        return own.take(pointers)

    def _from_neighbours(self, own: Ints) -> Ints:
        nobody = len(own) - 1
        lowest = np.full(len(own), nobody)
        for label, row, _ in self.graph.lanes(ANY_CONNECTION):
            if self.graph.ontology.joins_instances(label):
                rows = adjacency(self.graph, label, row)
                sources = np.repeat(np.arange(len(rows.degrees)), rows.degrees)
                holding = own[rows.targets] != NULL_CODE
                np.minimum.at(lowest, sources[holding], rows.targets[holding])
        return own.take(lowest)


def _or_else(codes: Ints, others: Ints) -> Ints:
    return np.where(codes == NULL_CODE, others, codes)
