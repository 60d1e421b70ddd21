"""One aggregate over the groups of a batch, and the parts that it can be computed from."""

from __future__ import annotations

from functools import partial
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import (
    Groups,
    by_keys,
    distinct,
    keys_of,
)
from graphdb.query.arrays.run import Run
from graphdb.query.arrays.vectors import Coded, Frame, Numbers, Vector
from graphdb.query.runtime.aggregates import AGGREGATES, Subtotal, checked_sum, mean
from graphdb.query.runtime.failures import gathered
from graphdb.storage.arrays import Ints

SUBTOTAL = "subtotal"
_PARTS = {
    "count": ("count",),
    "min": ("min",),
    "max": ("max",),
    "sum": (SUBTOTAL,),
    "avg": (SUBTOTAL, "count"),
}


class Aggregation(Struct):
    """One aggregate. `count(*)` has no arguments."""

    variable: str
    function: str
    distinct: bool
    arguments: tuple[str, ...]  # Names of columns.
    place: int  # The run's function that calls another from the aggregate's place in the query.

    def result(self, run: Run, frame: Frame, groups: Groups) -> Vector:
        given, weights = [frame.columns[name] for name in self.arguments], frame.weights
        rows = None  # Those that count, if not all do.
        if given and (mask := vectors.present(given[0])) is not None:
            rows = mask.nonzero()[0]
            given = [vector.take(rows) for vector in given]
            weights = None if weights is None else weights.take(rows)
        if self.distinct:
            weights = None
            if (rows is None or len(rows)) and given[0] is not frame.columns.get(
                frame.unique or ""
            ):
                if groups.count == 1 and self.function == "count":
                    return Numbers(np.array([len(distinct(*keys_of(given[0], False)))]))
                owners = _owners(groups, rows), groups.count
                firsts = np.sort(by_keys([owners, keys_of(given[0], False)]).examples)
                given = [vector.take(firsts) for vector in given]
                rows = firsts if rows is None else rows.take(firsts)
        if self.function == "count":
            return Numbers(groups.totals(weights, rows))
        found = None
        if self.function in ("sum", "avg", SUBTOTAL):
            found = _total(given[0], weights, groups, rows, self.function)
        elif self.function in ("min", "max"):
            found = _extreme(given[0], groups, rows, greatest=self.function == "max")
        elif self.function == "collect" and weights is None:
            found = _lists(given[0], groups, rows)
        one_by_one = partial(self._one_by_one, run, given, weights, groups, rows)
        return found or run.functions[self.place](one_by_one)

    def parts(self) -> list[Aggregation] | None:
        """Aggregates of some of the rows from which this one follows, if there are such."""
        if self.distinct or self.function not in _PARTS:
            return None
        return [
            replace(self, variable=f"{self.variable}#{each}", function=each)
            for each in _PARTS[self.function]
        ]

    def of_parts(self) -> Aggregation:
        """For one of those parts, the aggregate that makes one of many."""
        function = SUBTOTAL if self.function == "count" else self.function
        return replace(self, function=function, arguments=(self.variable,))

    def from_parts(self, run: Run, frame: Frame) -> Vector:
        first, *counts = (frame.columns[each.variable] for each in self.parts() or ())
        if self.function not in ("sum", "avg"):
            return first
        finish = mean if counts else checked_sum
        results = map(finish, *(each.tolist() for each in (first, *counts)))
        return Coded.of(run.functions[self.place](lambda: list(results)))

    def of_nothing(self) -> Vector:
        return Coded.of([AGGREGATES[self.function].call().result()])

    def _one_by_one(
        self, run: Run, given: list[Vector], weights: Ints | None, groups: Groups, rows: Ints | None
    ) -> Vector:
        start = Subtotal if self.function == SUBTOTAL else AGGREGATES[self.function].call
        accumulators = [start() for _ in range(groups.count)]
        times = repeat(1) if weights is None else weights.tolist()
        owners, columns = _owners(groups, rows).tolist(), (vector.tolist() for vector in given)
        for owner, count, *arguments in zip(owners, times, *columns, strict=False):
            for _ in run.context.paced(range(count)):
                accumulators[owner].add(*arguments)
        return Coded.of([accumulator.result() for accumulator in accumulators])


def _owners(groups: Groups, rows: Ints | None) -> Ints:
    return groups.of_row if rows is None else groups.of_row.take(rows)


def _total(
    vector: Vector, weights: Ints | None, groups: Groups, rows: Ints | None, function: str
) -> Vector | None:
    """Sums or means, if the values are all integers or all floats, and no sum can overflow."""
    values = vectors.numbers(vector)
    if values is None or not len(values):
        return None
    counts = groups.totals(weights, rows)
    if not max(-float(values.min()), float(values.max())) * float(counts.max()) < 2.0**53:
        return None
    totals = groups.totals(values if weights is None else values * weights, rows) + 0
    results = totals / np.maximum(counts, 1) if function == "avg" else totals
    if rows is None or counts.all():
        return Numbers(results)
    of_nothing: Any = 0 if function == "sum" else None
    return Coded.of([r if n else of_nothing for r, n in zip(results.tolist(), counts, strict=True)])


def _extreme(vector: Vector, groups: Groups, rows: Ints | None, *, greatest: bool) -> Vector | None:
    places = vectors.places(vector)
    if not len(places):
        return None
    if groups.count == 1:
        return vector.take(np.array([places.argmax() if greatest else places.argmin()]))
    owners = _owners(groups, rows)
    best = np.full(groups.count, places.min() if greatest else places.max())
    (np.maximum if greatest else np.minimum).at(best, owners, places)
    winners = (places == best.take(owners)).nonzero()[0]
    chosen = np.full(groups.count, -1)
    chosen[owners.take(winners)] = winners
    if chosen.min() >= 0:
        return vector.take(chosen)
    values = vector.take(chosen.clip(0)).tolist()
    return Coded.of([v if row >= 0 else None for v, row in zip(values, chosen, strict=True)])


def _lists(vector: Vector, groups: Groups, rows: Ints | None) -> Vector:
    values = vector.take(_owners(groups, rows).argsort(kind="stable")).tolist()
    bounds = pairwise([0, *groups.totals(None, rows).cumsum().tolist()])
    return Coded.of([gathered(values[start:stop]) for start, stop in bounds])
