"""The nodes and steps that an algorithm runs on, as arrays in the cache."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from graphdb.errors import LimitError, QueryError, did_you_mean
from graphdb.instances.graph import Graph
from graphdb.instances.routes import Lane
from graphdb.ontology import scaffold
from graphdb.query.procedures.config import Selection, Weighting, shown
from graphdb.query.runtime.failures import argument_error
from graphdb.storage.adjacency import Adjacency
from graphdb.storage.arrays import Ints
from graphdb.storage.cache import Name, Recipe
from graphdb.storage.changes import Change
from graphdb.storage.codebook import Codebook
from graphdb.storage.columns import Column, EdgeValues
from graphdb.storage.extents import Extent
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.storage.transaction import Transaction
from graphdb.values.refs import EdgeRef

Floats = NDArray[np.float64]
Tick = Callable[[], None]


class Subgraph(Struct, frozen=True):
    """A node goes by its position in `nodes`. A step is a pair, followed one way."""

    nodes: Ints  # Sorted nrefs.
    lanes: tuple[Lane, ...]
    bounds: Ints  # A node's steps lie from its bound to the next node's.
    # By step.
    sources: Ints
    targets: Ints
    pairs: Ints
    lane_numbers: Ints
    weights: Floats

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in astuple(self) if isinstance(each, np.ndarray))

    def position(self, node: int) -> int | None:
        place = int(np.searchsorted(self.nodes, node))
        return place if place < len(self.nodes) and self.nodes[place] == node else None

    def edge(self, step: int) -> EdgeRef:
        lane = self.lanes[self.lane_numbers[step]]
        ends = int(self.nodes[self.sources[step]]), int(self.nodes[self.targets[step]])
        start, end = ends if lane.row == FIRST_ROW else ends[::-1]
        return EdgeRef(int(self.pairs[step]), lane.label, start, end)


def selected(graph: Graph, selection: Selection, tick: Tick) -> Subgraph:
    tx, recipe = graph.tx, _Recipe(graph, selection, tick)
    if not tx.fits_arrays():
        raise LimitError("the graph algorithms need nrefs and relationship ids below 2^31")
    if not tx.dirty:
        return tx.store.arrays.get(tx, recipe)
    # The cache keeps nothing uncommitted, and a query may ask for a path once for each row.
    version = selection, tx.writes
    known: tuple[object, Subgraph] | None = tx.memo.get(("subgraph",))
    if known is None or known[0] != version:
        known = tx.memo["subgraph",] = version, recipe.build(tx)
    return known[1]


def bounds_of(sources: Ints, size: int) -> Ints:
    """Where each node's steps begin once they are sorted by source, and where the last's end."""
    return np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=size))])


class _Recipe(Recipe[Subgraph]):
    def __init__(self, graph: Graph, selection: Selection, tick: Tick) -> None:
        self.name = Name("subgraph", selection)
        self.selection = selection
        self._builder: _Builder | None = _Builder(graph, selection, tick)

    def build(self, tx: Transaction) -> Subgraph:
        builder, self._builder = self._builder, None  # It holds the transaction.
        assert builder is not None
        return builder.build()

    def update(
        self, old: Subgraph, change: Change, tx: Transaction, owned: bool
    ) -> Subgraph | None:
        classes, lanes, weighting = self.selection
        stale = (
            (change.instances if classes is None else not classes.isdisjoint(change.classes))
            or any(lane.label in change.labels for lane in lanes)
            or (weighting and weighting.attribute in change.edge_attributes)
        )
        return None if stale else old


class _Builder(Struct, frozen=True):
    graph: Graph
    selection: Selection
    tick: Tick

    def build(self) -> Subgraph:
        nodes, lanes = self._nodes(), self.selection.lanes
        positions = np.full(int(nodes.max(initial=0)) + 2, -1)
        positions[nodes] = np.arange(len(nodes))
        pairs = {label: self._pairs(label, positions) for label in {lane.label for lane in lanes}}
        parts = [np.zeros((3, 0), np.int64)]
        for label, row, loops in lanes:
            steps = pairs[label] if row == FIRST_ROW else pairs[label][[1, 0, 2]]
            parts.append(steps if loops else steps[:, steps[0] != steps[1]])
        sources, targets, ids = np.concatenate(parts, axis=1)
        numbers = np.repeat(np.arange(len(lanes), dtype=np.int32), [p.shape[1] for p in parts[1:]])
        order = np.argsort(sources, kind="stable")
        self.tick()
        bounds, weights = bounds_of(sources, len(nodes)), np.ones(len(ids))
        subgraph = Subgraph(
            nodes,
            lanes,
            bounds,
            sources[order],
            targets[order],
            ids[order],
            numbers[order],
            weights,
        )
        if self.selection.weighting:
            weights[:] = self._weights(subgraph, self.selection.weighting)
        return subgraph

    def _nodes(self) -> Ints:
        tx = self.graph.tx
        return tx.store.arrays.get(tx, Extent(self.selection.classes)).nodes

    def _pairs(self, label: int, positions: Ints) -> Ints:
        """The starts, ends and ids of the label's pairs whose ends are both selected."""
        self.tick()
        # An instance of the environment may be a child of a category, which no array can index.
        row = SECOND_ROW if label == scaffold.CHILD else FIRST_ROW
        tx = self.graph.tx
        *ends, ids = tx.store.arrays.get(tx, Adjacency(label, row)).listed()
        near, far = (positions.take(each, mode="clip") for each in ends)
        pairs = np.stack([near, far, ids] if row == FIRST_ROW else [far, near, ids])
        return pairs.compress((near >= 0) & (far >= 0), axis=1)

    def _weights(self, subgraph: Subgraph, weighting: Weighting) -> Floats:
        tx, labels = self.graph.tx, tuple(sorted({lane.label for lane in subgraph.lanes}))
        column = Column(np.zeros(1, np.int32), Codebook.empty())
        if weighting.attribute is not None:
            column = tx.store.arrays.get(tx, EdgeValues(labels, weighting.attribute))
        self.tick()
        values = (weighting.default if value is None else value for value in column.book.values)
        by_code = np.array([v if type(v) in (int, float) else math.nan for v in values], float)
        codes = column.codes.take(subgraph.pairs, mode="clip")
        weights: Floats = by_code[codes]
        wrong = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
        if len(wrong):
            step = int(wrong[0])
            raise self._refusal(subgraph.edge(step), weighting, column.book.values[codes[step]])
        return weights

    def _refusal(self, edge: EdgeRef, weighting: Weighting, value: object) -> QueryError:
        graph, name = self.graph, weighting.name
        start, end = graph.describe(edge.start), graph.describe(edge.end)
        subject = f"the {graph.ontology.name(edge.label)} from {start} to {end}"
        if value is not None:
            return argument_error(
                f"a weight must be a finite number of 0 or more, "
                f"but the {name!r} of {subject} is {shown(value)}"
            )
        hint = ""
        if weighting.attribute is None:
            hint = did_you_mean(name, graph.ontology.names["property"])
        advice = hint or "; give a 'defaultWeight' for such relationships"
        return argument_error(f"{subject} has no {name!r} to use as its weight{advice}")
