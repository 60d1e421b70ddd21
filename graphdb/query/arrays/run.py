"""One run of a pipeline, and how its operators read the graph for a whole batch.

Where an array is not worth building, or doesn't fit the budget, a batch reads just its own part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from graphdb.instances.array_access import ArrayAccess
from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import group
from graphdb.query.arrays.vectors import Coded, Frame, Ids, Nodes, Vector
from graphdb.query.runtime.context import Context
from graphdb.storage.arrays import Ints
from graphdb.storage.codebook import Codebook
from graphdb.storage.columns import Column


class Run:
    """`functions` are the generated lambdas, which see the query's parameters."""

    def __init__(
        self, context: Context, arrays: ArrayAccess, functions: tuple[Callable[..., Any], ...]
    ) -> None:
        self.context = context
        self.graph = context.graph
        self.arrays = arrays
        self.functions = functions
        self._books: dict[object, Codebook] = {}
        self._cached_books: set[Codebook] = set()

    def values(self, nodes: Nodes, size: int, attribute: int) -> Coded:
        self.context.tick()
        column = self.arrays.column(attribute, 0)
        if column := column or self.arrays.column(attribute, _distinct(nodes, size)):
            return self._picked(nodes, column)
        graph, depth = self.graph, self.graph.ontology.read_depth(attribute)
        read, record = graph.inheritance.read, graph.tx.record

        def value(node: int) -> Any:
            if (found := record(node)) is None:
                return None
            return read(node, attribute, depth) if depth else found.values.get(attribute)

        return self._one_by_one(nodes, attribute, value)

    def edge_values(self, edges: Ids, size: int, labels: tuple[int, ...], attribute: int) -> Coded:
        if column := self.arrays.edge_column(labels, attribute, size):
            return self._picked(edges, column)

        def read(pair: int) -> Any:
            values = (self.graph.tx.edge_value(label, pair, attribute) for label in labels)
            return next((value for value in values if value is not None), None)

        return self._one_by_one(edges, (labels, attribute), read)

    def are_members(self, nodes: Nodes, size: int, classes: frozenset[int]) -> Ints:
        if mask := self.arrays.membership(classes, size):
            return nodes.pick(mask.flags)
        groups = group([nodes], size, exact=True)
        records = map(self.graph.tx.record, self.context.paced(groups.used.tolist()))
        flags = [each is not None and not classes.isdisjoint(each.classes) for each in records]
        return np.array(flags, bool).take(groups.of_row)

    def finish(self) -> None:
        """Charge the cache for what this run has added to its codebooks."""
        if grown := [book for book in self._cached_books if book.has_grown]:
            for book in grown:
                book.has_grown = False
            self.graph.tx.store.arrays.recount()

    def _picked(self, holders: Ids, column: Column) -> Coded:
        self._cached_books.add(column.book)
        return Coded(holders.pick(column.codes), column.book)

    def _one_by_one(self, holders: Ids, column: object, read: Callable[[int], Any]) -> Coded:
        groups = group([Nodes(holders.ids)], len(holders.ids), exact=True)
        # Batches that share a book are joined cheaply, but it must not grow for ever.
        book = self._books.get(column)
        if book is None or len(book.values) > vectors.BATCH:
            book = self._books[column] = Codebook.empty()
        codes = book.encode(list(map(read, self.context.paced(groups.used.tolist()))))
        return Coded(np.array(codes, np.int32).take(groups.of_row), book)


def _distinct(nodes: Nodes, size: int) -> int:
    """Many rows may lead to few nodes, and each is read once."""
    return size if nodes.span else group([nodes], size, exact=True).count


def batched(nodes: Iterable[int]) -> Iterator[Nodes]:
    some = partial(islice, iter(nodes), vectors.BATCH)
    while len(ids := np.fromiter(some(), np.int64)):
        yield Nodes(ids)


Stage = Callable[[Run, Iterable[Frame]], Iterator[Frame]]
Evaluate = Callable[[Run, Frame], Vector]
Select = Callable[[Run, Frame], Ints]
# For each row the position of its result, and the results.
Outcomes = Callable[[Run, Frame], tuple[Ints, list[Any]]]
