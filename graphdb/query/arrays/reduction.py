"""The operators that need all batches: grouping, DISTINCT and top-k."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from graphdb.query.arrays import vectors
from graphdb.query.arrays.expressions import Evaluate, Outcomes, Run
from graphdb.query.arrays.grouping import Groups, group, merged
from graphdb.query.arrays.traversal import BATCH
from graphdb.query.arrays.vectors import Coded, Frame, Numbers, Vector, concatenate
from graphdb.query.runtime.aggregates import AGGREGATES
from graphdb.storage.arrays import Ints


def gathered(frames: Iterable[Frame], *, exact: bool) -> Frame | None:
    """All batches as one. Like rows are merged on the way, so memory follows the distinct ones."""
    held, size, limit = list[Frame](), 0, 2 * BATCH
    for frame in frames:
        held.append(frame)
        size += frame.size
        if size > limit:
            held = [merged(concatenate(held), exact=exact)]
            size, limit = held[0].size, max(limit, 2 * held[0].size)
    return concatenate(held) if held else None


@dataclass
class Unique:
    keys: tuple[str, ...]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        if frame := gathered((frame.only(self.keys) for frame in frames), exact=False):
            examples = group(list(frame.columns.values()), frame.size, exact=False).examples
            yield Frame(frame.size, frame.columns).take(examples)


@dataclass
class Aggregation:
    """One aggregate. `count(*)` has no arguments."""

    variable: str
    function: str
    distinct: bool
    arguments: dict[str, Evaluate]  # By a name for its column.

    def result(self, run: Run, frame: Frame, groups: Groups) -> Vector:
        given, weights = [frame.columns[name] for name in self.arguments], frame.weights
        if not given:
            return Numbers(groups.totals(weights))
        rows = None
        if isinstance(given[0], Coded):
            mask = vectors.present(given[0].book)[given[0].codes]
            rows = None if mask.all() else np.flatnonzero(mask)
        if rows is not None:
            given, weights = (
                [v.take(rows) for v in given],
                None if weights is None else weights[rows],
            )
            groups = Groups(groups.of_row[rows], groups.examples)
        if self.distinct:
            owners = vectors.Nodes(groups.of_row)
            rows = np.sort(group([owners, given[0]], len(groups.of_row), exact=False).examples)
            given, weights = [vector.take(rows) for vector in given], None
            groups = Groups(groups.of_row[rows], groups.examples)
        if self.function == "count":
            return Numbers(groups.totals(weights))
        found = None
        if self.function in ("sum", "avg"):
            found = _total(given[0], weights, groups, average=self.function == "avg")
        elif self.function in ("min", "max"):
            found = _extreme(given[0], groups, greatest=self.function == "max")
        return found or self._one_by_one(run, given, weights, groups)

    def of_nothing(self) -> Vector:
        return Coded.of([AGGREGATES[self.function].call().result()])

    def _one_by_one(
        self, run: Run, given: list[Vector], weights: Ints | None, groups: Groups
    ) -> Vector:
        accumulators = [AGGREGATES[self.function].call() for _ in range(len(groups.examples))]
        times = repeat(1) if weights is None else weights.tolist()
        columns = (vector.tolist() for vector in given)
        for owner, count, *arguments in zip(groups.of_row.tolist(), times, *columns, strict=False):
            for _ in run.context.paced(range(count)):
                accumulators[owner].add(*arguments)
        return Coded.of([accumulator.result() for accumulator in accumulators])


@dataclass
class Grouping:
    keys: tuple[str, ...]
    aggregations: list[Aggregation]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        frame = gathered((self._inputs(run, frame) for frame in frames), exact=True)
        if frame is None:
            if not self.keys:
                yield Frame(1, {each.variable: each.of_nothing() for each in self.aggregations})
            return
        groups = group([frame.columns[key] for key in self.keys], frame.size, exact=False)
        result = Frame(frame.size, frame.columns).take(groups.examples, self.keys)
        for each in self.aggregations:
            result.columns[each.variable] = each.result(run, frame, groups)
        yield result

    def _inputs(self, run: Run, frame: Frame) -> Frame:
        inputs = frame.only(self.keys)
        for each in self.aggregations:
            inputs.columns |= {name: read(run, frame) for name, read in each.arguments.items()}
        return inputs


@dataclass
class Top:
    """Drops the rows of each batch that can't be among the first so many. It doesn't sort."""

    keys: list[tuple[Evaluate, bool]]  # With whether each descends.
    wanted: Outcomes

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        (wanted,) = self.wanted(run, Frame(1, {}))[1]
        certain, tied = [np.zeros(0, np.intp)], np.arange(frame.size if wanted else 0)
        for evaluate, descending in self.keys:
            if len(tied) <= wanted:
                break
            places = _places(evaluate(run, frame if len(tied) == frame.size else frame.take(tied)))
            if descending:
                places = -places if places.dtype.kind == "f" else ~places
            last = np.partition(places, wanted - 1)[wanted - 1]
            certain.append(tied[places < last])
            tied, wanted = tied[places == last], wanted - len(certain[-1])
        yield frame.take(np.sort(np.concatenate([*certain, tied[:wanted]])))


def _places(vector: Vector) -> Ints:
    """Numbers in the order of the vector's values."""
    if isinstance(vector, Coded):
        if len(vector.codes) * 16 < len(vector.book.values):
            vector = Coded.of(vector.tolist())  # Ranking the few beats ranking the whole book.
        return vectors.ranks(vector.book)[vector.codes]
    return vector.values if isinstance(vector, Numbers) else vector.ids


def _total(vector: Vector, weights: Ints | None, groups: Groups, *, average: bool) -> Vector | None:
    """Sums or means, if the values are all integers or all floats, and no sum can overflow."""
    if isinstance(vector, Coded):
        kinds, numbers = vectors.types(vector.book), vectors.as_floats(vector.book)
        if numbers is None or kinds not in ({int}, {float}):
            return None
        values = numbers[vector.codes].astype(np.int64 if kinds == {int} else float)
    elif isinstance(vector, Numbers):
        values = vector.values
    else:
        return None
    counts = groups.totals(weights)
    if not float(np.abs(values, dtype=float).max(initial=0)) * float(counts.max()) < 2.0**53:
        return None
    totals = groups.totals(values if weights is None else values * weights)
    results = totals / np.maximum(counts, 1) if average else totals
    if counts.all():
        return Numbers(results)
    of_nothing: Any = None if average else 0
    return Coded.of([r if n else of_nothing for r, n in zip(results.tolist(), counts, strict=True)])


def _extreme(vector: Vector, groups: Groups, *, greatest: bool) -> Vector | None:
    places = _places(vector)
    if not len(places):
        return None
    best = np.full(len(groups.examples), places.min() if greatest else places.max())
    (np.maximum if greatest else np.minimum).at(best, groups.of_row, places)
    winners = np.flatnonzero(places == best[groups.of_row])
    rows = np.full(len(best), -1)
    rows[groups.of_row[winners]] = winners
    if rows.min() >= 0:
        return vector.take(rows)
    values = vector.take(rows).tolist()
    return Coded.of([value if row >= 0 else None for value, row in zip(values, rows, strict=True)])
