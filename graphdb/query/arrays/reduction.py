"""The operators that need all batches: grouping, DISTINCT and top-k."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from msgspec import Struct

from graphdb.query.arrays import vectors
from graphdb.query.arrays.aggregation import Aggregation
from graphdb.query.arrays.grouping import (
    Groups,
    group,
    merged,
    one_of_each,
)
from graphdb.query.arrays.run import Evaluate, Run
from graphdb.query.arrays.vectors import Frame, concatenate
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


def _batches(frames: Iterator[Frame]) -> Iterator[Frame]:
    held, size = list[Frame](), 0
    for frame in frames:
        held.append(frame)
        if (size := size + frame.size) >= vectors.BATCH:
            yield concatenate(held)
            held, size = [], 0
    if held:
        yield concatenate(held)


class Unique(Struct):
    keys: tuple[str, ...]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        if frame := gathered((frame.only(self.keys) for frame in frames), exact=False):
            if frame.unique not in frame.columns:
                frame = merged(Frame(frame.size, frame.columns), exact=False)
            yield Frame(frame.size, frame.columns, None, _only(self.keys) or frame.unique)


class Grouping(Struct):
    keys: tuple[str, ...]
    inputs: dict[str, Evaluate]  # The aggregates' arguments, by a name for each one's column.
    aggregations: list[Aggregation]

    def __call__(self, run: Run, frames: Iterable[Frame]) -> Iterator[Frame]:
        inputs = (self._inputs(run, frame) for frame in frames)
        if all(each.parts() for each in self.aggregations):
            result = self._in_parts(run, inputs)
        else:
            frame = gathered(inputs, exact=True)
            result = frame and self._reduced(run, frame, self.aggregations)
        if result:
            yield result
        elif not self.keys:
            yield Frame(1, {each.variable: each.of_nothing() for each in self.aggregations})

    def _inputs(self, run: Run, frame: Frame) -> Frame:
        inputs = frame.only(self.keys)
        for name, read in self.inputs.items():
            inputs.columns[name] = vector = read(run, frame)
            if not self.keys and vector is frame.columns.get(frame.unique or ""):
                inputs.unique = name
        return inputs

    def _in_parts(self, run: Run, frames: Iterator[Frame]) -> Frame | None:
        """Many rows are reduced a batch at a time, so that memory follows the groups."""
        batches = _batches(frames)
        first, second = next(batches, None), next(batches, None)
        if first is None or second is None:
            return first and self._reduced(run, first, self.aggregations)
        parts = [part for each in self.aggregations for part in each.parts() or ()]
        joins = [part.of_parts() for part in parts]
        held, size, limit = list[Frame](), 0, vectors.BATCH
        for batch in chain((first, second), batches):
            held.append(self._reduced(run, batch, parts))
            if (size := size + held[-1].size) > limit:
                held = [self._reduced(run, concatenate(held), joins)]
                size, limit = held[0].size, max(limit, 2 * held[0].size)
        result = self._reduced(run, concatenate(held), joins)
        for each in self.aggregations:
            result.columns[each.variable] = each.from_parts(run, result)
        return result

    def _reduced(self, run: Run, frame: Frame, aggregations: list[Aggregation]) -> Frame:
        keys = [frame.columns[key] for key in self.keys]
        if frame.unique in self.keys:
            groups: Groups = _Singletons(frame.size)
            unique: str | None = frame.unique
        else:
            groups, unique = group(keys, frame.size, exact=False), _only(self.keys)
            keys = one_of_each(keys, groups, exact=False)
        columns = dict(zip(self.keys, keys, strict=True))
        for each in run.context.paced(aggregations):
            columns[each.variable] = each.result(run, frame, groups)
        return Frame(groups.count, columns, None, unique)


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
