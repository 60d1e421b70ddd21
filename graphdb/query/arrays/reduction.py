"""The operators that need all batches: grouping, DISTINCT and top-k."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from msgspec import Struct

from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import (
    Groups,
    by_keys,
    distinct,
    group,
    keys_of,
    merged,
    one_of_each,
)
from graphdb.query.arrays.run import Evaluate, Run
from graphdb.query.arrays.vectors import Coded, Frame, Numbers, Vector, concatenate
from graphdb.query.runtime.aggregates import AGGREGATES
from graphdb.storage.arrays import Ints


def gathered(frames: Iterable[Frame], *, exact: bool) -> Frame | None:
    """All batches as one. Like rows are merged on the way, so memory follows the distinct ones."""
    held, size, limit = list[Frame](), 0, 2 * vectors.BATCH
    for frame in frames:
        held.append(frame)
        size += frame.size
        if size > limit:
            held = [merged(concatenate(held), exact=exact)]
            size, limit = held[0].size, max(limit, 2 * held[0].size)
    return concatenate(held) if held else None


class Unique(Struct):
    keys: tuple[str, ...]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        if frame := gathered((frame.only(self.keys) for frame in frames), exact=False):
            if frame.unique not in frame.columns:
                frame = merged(Frame(frame.size, frame.columns), exact=False)
            yield Frame(frame.size, frame.columns, None, _only(self.keys) or frame.unique)


class Aggregation(Struct):
    """One aggregate. `count(*)` has no arguments."""

    variable: str
    function: str
    distinct: bool
    arguments: dict[str, Evaluate]  # By a name for its column.

    def result(self, run: Run, frame: Frame, groups: Groups) -> Vector:
        given, weights = [frame.columns[name] for name in self.arguments], frame.weights
        rows = None  # Those that count, if not all do.
        if given and (mask := vectors.present(given[0])) is not None:
            rows = mask.nonzero()[0]
            given = [vector.take(rows) for vector in given]
            weights = None if weights is None else weights.take(rows)
        if self.distinct:
            weights = None
            if given[0] is not frame.columns.get(frame.unique or ""):
                if groups.count == 1 and self.function == "count":
                    return Numbers(np.array([len(distinct(*keys_of(given[0], False)))]))
                owners = _owners(groups, rows), groups.count
                firsts = np.sort(by_keys([owners, keys_of(given[0], False)]).examples)
                firsts = firsts[: len(owners[0])]
                given = [vector.take(firsts) for vector in given]
                rows = firsts if rows is None else rows.take(firsts)
        if self.function == "count":
            return Numbers(groups.totals(weights, rows))
        found = None
        if self.function in ("sum", "avg"):
            found = _total(given[0], weights, groups, rows, average=self.function == "avg")
        elif self.function in ("min", "max"):
            found = _extreme(given[0], groups, rows, greatest=self.function == "max")
        elif self.function == "collect" and weights is None:
            found = _lists(given[0], groups, rows)
        return found or self._one_by_one(run, given, weights, groups, rows)

    def of_nothing(self) -> Vector:
        return Coded.of([AGGREGATES[self.function].call().result()])

    def _one_by_one(
        self, run: Run, given: list[Vector], weights: Ints | None, groups: Groups, rows: Ints | None
    ) -> Vector:
        accumulators = [AGGREGATES[self.function].call() for _ in range(groups.count)]
        times = repeat(1) if weights is None else weights.tolist()
        owners, columns = _owners(groups, rows).tolist(), (vector.tolist() for vector in given)
        for owner, count, *arguments in zip(owners, times, *columns, strict=False):
            for _ in run.context.paced(range(count)):
                accumulators[owner].add(*arguments)
        return Coded.of([accumulator.result() for accumulator in accumulators])


class Grouping(Struct):
    keys: tuple[str, ...]
    aggregations: list[Aggregation]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        frame = gathered((self._inputs(run, frame) for frame in frames), exact=True)
        if frame is None:
            if not self.keys:
                yield Frame(1, {each.variable: each.of_nothing() for each in self.aggregations})
            return
        keys = [frame.columns[key] for key in self.keys]
        if frame.unique in self.keys:
            groups: Groups = _Singletons(frame.size)
            unique: str | None = frame.unique
        else:
            groups, unique = group(keys, frame.size, exact=False), _only(self.keys)
            keys = one_of_each(keys, groups, exact=False)
        columns = dict(zip(self.keys, keys, strict=True))
        for each in self.aggregations:
            columns[each.variable] = each.result(run, frame, groups)
        yield Frame(groups.count, columns, None, unique)

    def _inputs(self, run: Run, frame: Frame) -> Frame:
        inputs = frame.only(self.keys)
        for each in self.aggregations:
            for name, read in each.arguments.items():
                inputs.columns[name] = vector = read(run, frame)
                if not self.keys and vector is frame.columns.get(frame.unique or ""):
                    inputs.unique = name
        return inputs


class Top(Struct):
    """Drops the rows of each batch that can't be among the first so many. It doesn't sort."""

    keys: list[tuple[Evaluate, bool]]  # With whether each descends.
    wanted: int  # Which of the run's functions gives that number.

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        wanted = run.functions[self.wanted]()
        if frame.size <= wanted:
            yield frame
            return
        certain, tied = [np.zeros(0, np.intp)], None
        for evaluate, descending in self.keys if wanted else ():
            places = vectors.places(evaluate(run, frame if tied is None else frame.take(tied)))
            position = len(places) - wanted if descending else wanted - 1
            last = np.partition(places, position)[position]
            rows = (places >= last if descending else places <= last).nonzero()[0]
            is_tied = places.take(rows) == last
            rows = rows if tied is None else tied.take(rows)
            certain.append(rows[~is_tied])
            tied, wanted = rows[is_tied], wanted - len(certain[-1])
            if len(tied) <= wanted:
                break
        if tied is not None:
            certain.append(tied[:wanted])
        yield frame.take(np.sort(np.concatenate(certain)))


class _Singletons(Groups):
    """Each row is a group by itself."""

    def __init__(self, size: int) -> None:
        self.count = self._bound = size
        self._keys = self._of_row = np.arange(size)
        self._sizes = None

    def totals(self, values: Ints | None, rows: Ints | None = None) -> Ints:
        return super().totals(values, rows) if values is None or rows is not None else values


def _only(keys: tuple[str, ...]) -> str | None:
    return keys[0] if len(keys) == 1 else None


def _owners(groups: Groups, rows: Ints | None) -> Ints:
    return groups.of_row if rows is None else groups.of_row.take(rows)


def _total(
    vector: Vector, weights: Ints | None, groups: Groups, rows: Ints | None, *, average: bool
) -> Vector | None:
    """Sums or means, if the values are all integers or all floats, and no sum can overflow."""
    values = vectors.numbers(vector)
    if values is None or not len(values):
        return None
    counts = groups.totals(weights, rows)
    if not max(-float(values.min()), float(values.max())) * float(counts.max()) < 2.0**53:
        return None
    totals = groups.totals(values if weights is None else values * weights, rows) + 0
    results = totals / np.maximum(counts, 1) if average else totals
    if rows is None or counts.all():
        return Numbers(results)
    of_nothing: Any = None if average else 0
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
    return Coded.of([values[start:stop] for start, stop in bounds])
