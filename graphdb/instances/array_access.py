"""Deciding, as a query runs, whether to read through a cached array or from the records.

It is the choice between renting and buying. Reading without an array is a rent, and the array is
built once the rent has reached its price, if it fits the budget. So a point query in a new process
reads no whole column. Costs are rough microseconds. NumPy is imported only to build something.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.model import Depth, Ontology
from graphdb.storage import array_names
from graphdb.storage.cache import Name, Recipe
from graphdb.storage.keys import Count
from graphdb.storage.mapping import has_room_for_numpy
from graphdb.storage.records import encode_value
from graphdb.storage.transaction import CACHED_RECORDS

if TYPE_CHECKING:
    from graphdb.storage.adjacency import Csr, Ends
    from graphdb.storage.columns import Column
    from graphdb.storage.extents import Mask, Members

READ = 2.5  # One record, or one node's rows.
NUMPY = 60_000
_KEY = 0.6
_ENTRY = 0.015
_ANY_BUILD = 200
# Earlier queries' rent counts this many times, as more are expected. An array that has been lost
# once, to a large commit or to the budget, may well be lost again.
_HOPE, _HOPE_AGAIN = 128, 2
_READS_A_PAYMENT = 4096
_ALL = 1e12  # So many reads pay for any array.
_CLIMB = 10  # The reads that it takes to find a lender.

Estimate = tuple[float, float]  # An array's price, and its bytes.
Lookup = tuple[Any, Any, Callable[[int], Any] | None]  # Codes and values, or what reads one.


def read_cost(graph: Graph) -> float:
    """A small project's records all stay decoded."""
    return READ if graph.tx.count(Count.INSTANCES) > CACHED_RECORDS else READ / 2


def taxonomy(ontology: Ontology) -> frozenset[tuple[int, tuple[int, ...]]]:
    """The class hierarchy, to tell whether two versions of the ontology have the same."""
    if taxonomy not in ontology.memo:
        records = ontology.records.items()
        ontology.memo[taxonomy] = frozenset((n, r.parents) for n, r in records if r.kind == "class")
    found: frozenset[tuple[int, tuple[int, ...]]] = ontology.memo[taxonomy]
    return found


def column_name(ontology: Ontology, attribute: int) -> Name:
    name: Name | None = ontology.memo.get((column_name, attribute))
    if name is None:
        name, depth = array_names.local_values(attribute), ontology.read_depth(attribute)
        if depth is not Depth.NONE:
            binders = ontology.bindings().get(attribute, [])
            bound = [(n, encode_value(ontology.records[n].values[attribute])) for n in binders]
            variant = depth, frozenset(bound), taxonomy(ontology)
            name = array_names.inherited_values(attribute, variant)
        ontology.memo[column_name, attribute] = name
    return name


class ArrayAccess:
    """One run's access. Each method gives None if so many `reads` are better made one by one."""

    def __init__(self, graph: Graph, eager: bool = False) -> None:
        """`eager` builds whatever fits the budget."""
        self.graph = graph
        self._eager = eager
        self._paid: dict[Name, float] = {}

    def column(self, attribute: int, reads: float) -> Column | None:
        name = column_name(self.graph.ontology, attribute)
        if reads and self.graph.ontology.read_depth(attribute) >= Depth.PARENT:
            reads *= _CLIMB
        return self._array(name, reads, _column_estimate, attribute)  # type: ignore[no-any-return]

    def edge_column(self, labels: tuple[int, ...], attribute: int, reads: float) -> Column | None:
        name = array_names.edge_values(labels, attribute)
        return self._array(name, reads, _edge_estimate, labels, attribute)  # type: ignore[no-any-return]

    def membership(self, classes: frozenset[int], reads: float) -> Mask | None:
        name = array_names.membership(classes)
        return self._array(name, reads, _membership_estimate, classes)  # type: ignore[no-any-return]

    def extent(self, classes: frozenset[int] | None) -> Members | None:
        return self._array(array_names.extent(classes), _ALL, _extent_estimate, classes)  # type: ignore[no-any-return]

    def adjacency(self, label: int, row: int, reads: float) -> Csr | None:
        name = array_names.adjacency(label, row)
        return self._array(name, reads, _adjacency_estimate, label, row)  # type: ignore[no-any-return]

    def pair_ends(self, label: int, reads: float) -> Ends | None:
        return self._array(array_names.pair_ends(label), reads, _ends_estimate, label)  # type: ignore[no-any-return]

    # Loops take an array's `lookup`. One of these stands in for it, and pays as it reads.

    def values(self, attribute: int) -> Lookup:
        graph, depth = self.graph, self.graph.ontology.read_depth(attribute)
        read = graph.local if depth is Depth.NONE else partial(graph.inheritance.read, depth=depth)
        each = read_cost(graph) * (_CLIMB if depth >= Depth.PARENT else 1)
        name = column_name(graph.ontology, attribute)
        return self._lookup(name, each, partial(self.column, attribute, 0), read, attribute)

    def edge_values(self, label: int, attribute: int) -> Lookup:
        name = array_names.edge_values((label,), attribute)
        buy, read = partial(self.edge_column, (label,), attribute, 0), self.graph.tx.edge_value
        return self._lookup(name, READ, buy, partial(read, label), attribute)

    def _lookup(
        self,
        name: Name,
        each: float,
        buy: Callable[[], Column | None],
        read: Callable[[int, int], Any],
        attribute: int,
    ) -> Lookup:
        if column := buy():
            return column.lookup
        rent = self._rent(name, each)
        codes: Any = None
        values: Any = None

        def value(holder: int) -> Any:
            nonlocal codes, values
            if codes is None and rent() and (column := buy()):
                codes, values, _ = column.lookup
            return read(holder, attribute) if codes is None else values[codes[holder]]

        return None, None, value

    def members(self, classes: frozenset[int]) -> tuple[Any, Callable[[int], bool] | None]:
        if mask := self.membership(classes, 0):
            return mask.lookup
        is_a, rent = (
            self.graph.is_a,
            self._rent(array_names.membership(classes), read_cost(self.graph)),
        )
        flags: Any = None

        def is_member(node: int) -> bool:
            nonlocal flags
            if flags is None and rent() and (mask := self.membership(classes, 0)):
                flags, _ = mask.lookup
            return is_a(node, classes) if flags is None else bool(flags[node])

        return None, is_member

    def _rent(self, name: Name, each: float) -> Callable[[], bool]:
        """Pays for one read, and says now and then that it is time to think of buying."""
        tx, paid, reads = self.graph.tx, self._paid, 0
        rents, key = tx.store.arrays.rents, tx.store.arrays.key(tx, name)

        def pay() -> bool:
            nonlocal reads
            reads += 1
            # Paying each time would cost a tenth of the read, so the payments double.
            if reads & (reads - 1) and reads % _READS_A_PAYMENT:
                return False
            due = each * min(reads, _READS_A_PAYMENT)
            rents[key], paid[name] = rents.get(key, 0) + due, paid.get(name, 0) + due
            return reads >= _READS_A_PAYMENT

        return pay

    def _array(
        self, name: Name, reads: float, estimate: Callable[..., Estimate], *what: Any
    ) -> Any:
        tx = self.graph.tx
        cache = tx.store.arrays
        if (array := cache.find(tx, name)) is not None:
            return array
        key, due = cache.key(tx, name), READ * reads
        cache.rents[key] = rent = cache.rents.get(key, 0) + due
        self._paid[name] = now = self._paid.get(name, 0) + due
        if (known := tx.memo.get((estimate, name))) is None:
            known = tx.memo[estimate, name] = estimate(self.graph, *what)
        price, size = known
        price += _ANY_BUILD if "numpy" in sys.modules else NUMPY
        hope = _HOPE_AGAIN if key in cache.was_built else _HOPE
        if size > cache.budget or not (self._eager or now + hope * (rent - now) >= price):
            return None
        if not has_room_for_numpy():
            return None
        array = cache.get(tx, _recipe(self.graph, name, *what))
        if array.nbytes > cache.budget:
            tx.memo[estimate, name] = price, array.nbytes
        return array


def _recipe(graph: Graph, name: Name, *what: Any) -> Recipe[Any]:
    from graphdb.instances.columns import InheritedValues
    from graphdb.storage import adjacency, columns, extents

    recipes: dict[str, Callable[..., Recipe[Any]]] = {
        "values": columns.LocalValues,
        "inherited values": partial(InheritedValues, graph),
        "edge values": columns.EdgeValues,
        "membership": extents.Membership,
        "extent": extents.Extent,
        "adjacency": adjacency.Adjacency,
        "pair ends": adjacency.PairEnds,
    }
    return recipes[name.kind](*what)


def _column_estimate(graph: Graph, attribute: int) -> Estimate:
    tx, depth = graph.tx, graph.ontology.read_depth(attribute)
    distinct, nodes = tx.count(Count.DISTINCT_VALUES, attribute), tx.last_nref()
    price, size = _KEY * distinct + _ENTRY * nodes, 80 * distinct + 4 * nodes
    if depth is Depth.NONE:
        return price, size
    pairs = tx.count(Count.PAIRS, scaffold.CHILD) if depth >= Depth.PARENT else 0
    if depth is Depth.CONNECTED:
        pairs = sum(tx.count(*key) for key in tx.counted(Count.PAIRS))
    return price + _ENTRY * (2 * nodes + 6 * pairs), 2 * size + 8 * nodes + 16 * pairs


def _edge_estimate(graph: Graph, labels: tuple[int, ...], attribute: int) -> Estimate:
    tx = graph.tx
    keys = [key for label in labels for key in tx.counted(Count.EDGE_VALUES, label, attribute)]
    return 2 * _ENTRY * sum(tx.count(*key) for key in keys), 4 * tx.last_pair_id()


def _membership_estimate(graph: Graph, classes: frozenset[int]) -> Estimate:
    members = sum(graph.tx.count(Count.MEMBERS, cls) for cls in classes)
    return _ENTRY * members + 4 * READ * len(classes), graph.tx.last_nref()


def _extent_estimate(graph: Graph, classes: frozenset[int] | None) -> Estimate:
    keys = [(Count.INSTANCES,)] if classes is None else [(Count.MEMBERS, cls) for cls in classes]
    return 0, 8 * sum(graph.tx.count(*key) for key in keys)


def _adjacency_estimate(graph: Graph, label: int, row: int = 0) -> Estimate:
    pairs, nodes = graph.tx.count(Count.PAIRS, label), graph.tx.last_nref()
    return _KEY * min(pairs, nodes) + _ENTRY * pairs, 16 * pairs + 26 * nodes


def _ends_estimate(graph: Graph, label: int) -> Estimate:
    return _adjacency_estimate(graph, label)[0], 8 * graph.tx.last_pair_id()
