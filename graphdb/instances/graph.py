"""One snapshot of a database, read through the ontology."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from graphdb.errors import NotFoundError
from graphdb.instances.inheritance import Inheritance
from graphdb.instances.lenders import Lenders
from graphdb.instances.routes import Lane, Route, lanes_along
from graphdb.ontology import scaffold
from graphdb.ontology.model import Ontology
from graphdb.ontology.usage import connection_labels
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, TEMPLATE_ROW, Count
from graphdb.storage.records import Record
from graphdb.storage.transaction import Transaction
from graphdb.values.entities import Node, number_of
from graphdb.values.nrefs import Home, Nref
from graphdb.values.refs import EdgeRef
from graphdb.values.special import UNKNOWN


class Graph:
    """Nodes go by their signed ids here, and classes, attributes and labels by their nrefs."""

    def __init__(self, tx: Transaction, ontology: Ontology, home: Home) -> None:
        self.tx = tx
        self.ontology = ontology
        self.home = home

    @cached_property
    def inheritance(self) -> Inheritance:
        return Inheritance(self)

    @cached_property
    def lenders(self) -> Lenders:
        return Lenders(self)

    def nref(self, node: int) -> Nref:
        return Nref(node, self.home) if node > 0 else Nref(-node, self.ontology.home)

    def instance(self, given: int | Node) -> int:
        """The instance that an argument names."""
        node = number_of(given, self.home)
        self.record(node)
        return node

    def record(self, node: int) -> Record:
        """The record of an instance. Any other node is shown as if it were one."""
        if node < 0:
            ontology = self.ontology
            values = {scaffold.NAME: ontology.stored_name(-node), **ontology.user_values(-node)}
            return Record(values, kind=ontology.records[-node].kind)
        record = self.tx.record(node)
        if record is None:
            raise NotFoundError(f"there is no instance {node}")
        return record

    def describe(self, node: int) -> str:
        if node < 0:
            return self.ontology.describe(-node)
        name = self.local(node, scaffold.NAME)
        return f"instance {node} ({name!r})" if isinstance(name, str) else f"instance {node}"

    # Values

    def local(self, node: int, attribute: int) -> Any:
        value = ((node > 0 and self.tx.record(node)) or self.record(node)).values.get(attribute)
        return None if value is UNKNOWN else value

    def by_name(self, values: dict[int, Any]) -> dict[str, Any]:
        name = self.ontology.name
        return {name(key): value for key, value in values.items() if value is not UNKNOWN}

    def edge_properties(self, edge: EdgeRef, *, reciprocal: bool = False) -> dict[str, Any]:
        return self.by_name(self.tx.edge_values(edge, SECOND_ROW if reciprocal else FIRST_ROW))

    def edge_template(self, edge: EdgeRef) -> str | None:
        if not self.ontology.names["template"]:
            return None
        return next(map(self.ontology.name, self.tx.edge_values(edge, TEMPLATE_ROW)), None)

    # Classes

    def labels(self, node: int) -> list[str]:
        return [self.ontology.name(cls) for cls in self.record(node).classes]

    def first_label(self, node: int) -> str | None:
        classes = self.record(node).classes
        return self.ontology.name(classes[0]) if classes else None

    def is_a(self, node: int, family: frozenset[int]) -> bool:
        return not family.isdisjoint((self.tx.record(node) or self.record(node)).classes)

    def populated(self, classes: Iterable[int]) -> list[int]:
        """Those of the classes that have direct members."""
        return [cls for cls in sorted(classes) if self.tx.count(Count.MEMBERS, cls)]

    def members(self, classes: Iterable[int]) -> Iterable[int]:
        """The direct members of any of the classes, each once."""
        extents = [self.tx.members(cls) for cls in self.populated(classes)]
        return extents[0] if len(extents) == 1 else unique(chain.from_iterable(extents))

    # Part-of

    def parent(self, node: int) -> int | None:
        parents = self.record(node).parents
        return parents[0] if parents and parents[0] > 0 else None

    def wholes(self, node: int) -> Iterator[int]:
        """The compositional ancestors, nearest first."""
        while whole := self.parent(node):
            yield (node := whole)

    def parts(self, node: int) -> Iterable[int]:
        return self.tx.neighbours(scaffold.CHILD, FIRST_ROW, node)

    def contains(self, whole: int, node: int) -> bool:
        """Whether the node is the whole, or in its subtree.

        A climb that reaches the whole is shorter than its subtree is large, so the two are walked
        in step. Joining trees then costs the smaller one, in whatever order they are joined.
        """
        steps = zip(self._descendants(whole), self.wholes(node), strict=False)
        return whole == node or any(above == whole for _, above in steps)

    def _descendants(self, node: int) -> Iterator[int]:
        pending = [node]
        while pending:
            for part, _ in self.tx.rows(scaffold.CHILD, FIRST_ROW, pending.pop()):
                pending.append(part)
                yield part

    # Connections

    def lanes(self, route: Route) -> tuple[Lane, ...]:
        if route.lanes is not None:
            return route.lanes
        # The key's list is replaced when a label comes into use.
        in_use, key = self.tx.counted(Count.PAIRS), ("lanes", route.direction)
        known: tuple[object, tuple[Lane, ...]] | None = self.tx.memo.get(key)
        if known is None or known[0] is not in_use:
            lanes = lanes_along(connection_labels(self.tx), route.direction)
            known = self.tx.memo[key] = in_use, lanes
        return known[1]

    def hops(self, route: Route, node: int) -> Iterator[tuple[int, EdgeRef]]:
        """Each node that is one step away, with the pair that leads there."""
        for label, row, loops in self.lanes(route):
            for other, pair in self.tx.rows(label, row, node):
                if row == FIRST_ROW:
                    yield other, EdgeRef(pair, label, node, other)
                elif loops or other != node:
                    yield other, EdgeRef(pair, label, other, node)

    def rows(self, route: Route, node: int) -> Iterator[tuple[int, int]]:
        """The same with only each pair's id."""
        lists = []
        for label, row, loops in self.lanes(route):
            rows = self.tx.rows(label, row, node)
            lists.append(rows if loops else (each for each in rows if each[0] != node))
        return chain.from_iterable(lists)

    def hops_to(self, route: Route, node: int, other: int) -> Iterator[EdgeRef]:
        for label, row, loops in self.lanes(route):
            if loops or other != node:
                start, end = (node, other) if row == FIRST_ROW else (other, node)
                for _, pair in self.tx.rows_to(label, row, node, other):
                    yield EdgeRef(pair, label, start, end)

    def neighbours(self, route: Route, nodes: Iterable[int]) -> set[int]:
        found: set[int] = set()
        lanes, neighbours = self.lanes(route), self.tx.neighbours
        for node in nodes:
            for label, row, _ in lanes:
                found.update(neighbours(label, row, node))
        return found

    def reaches_ontology(self) -> bool:
        """Whether a connection here may lead to a class, attribute or category."""
        return not self.home.project or self.ontology.reaches_ontology()

    def connected_ontology(self) -> list[int]:
        """The classes, attributes and categories that connections here lead to."""
        labels = [n for n in connection_labels(self.tx) if not self.ontology.joins_instances(n)]
        return sorted({node for label in labels for node in self.tx.ontology_ends(label)})

    def connections(self, node: int) -> list[EdgeRef]:
        return self.tx.edges_at(node, connection_labels(self.tx))


def unique(nodes: Iterable[int]) -> Iterator[int]:
    seen: set[int] = set()
    for node in nodes:
        if node not in seen:
            seen.add(node)
            yield node
