"""Plans that run for each row, run for a whole batch: OPTIONAL MATCH, EXISTS and COUNT.

The inner operators carry the number of the row that they started from.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from graphdb.query.arrays.run import Run, Stage
from graphdb.query.arrays.vectors import Edges, Frame, Nodes, Vector
from graphdb.storage.arrays import Ints

ROW = "#row"


def through(stages: list[Stage], run: Run, frames: Iterable[Frame]) -> Iterable[Frame]:
    paced = run.context.paced
    for stage in stages:
        frames = stage(run, filter(_has_rows, paced(frames)))
    return filter(_has_rows, frames)


def _has_rows(frame: Frame) -> int:
    return frame.size


class Nested(Struct):
    stages: list[Stage]
    arguments: set[str]

    def matches(self, run: Run, frame: Frame) -> Iterable[Frame]:
        start = Frame(frame.size, frame.only(self.arguments).columns, None, frame.unique)
        start.columns[ROW] = Nodes(range(frame.size))
        return through(self.stages, run, [start])

    def count(self, run: Run, frame: Frame) -> Ints:
        counts = np.zeros(frame.size, np.int64)
        for found in self.matches(run, frame):
            np.add.at(counts, found.nodes(ROW).ids, 1 if found.weights is None else found.weights)
        return counts


class OuterJoin(Struct):
    inner: Nested
    nodes: set[str]
    edges: set[str]
    whole_edges: set[str]
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        unmatched = np.ones(frame.size, bool)
        for found in self.inner.matches(run, frame):
            rows = found.nodes(ROW).ids
            unmatched[rows] = False
            result = frame.take(rows, self.keep)
            result.columns |= found.only(self.nodes | self.edges).columns
            if found.weights is not None:
                result.weights = result.times(found.weights)
            yield result
        result = frame.where(unmatched, self.keep)
        result.columns |= {name: self._nulls(name, result.size) for name in self.nodes | self.edges}
        yield result

    def _nulls(self, name: str, size: int) -> Vector:
        zeros = np.zeros((3, size), np.int64)
        if name in self.nodes:
            return Nodes(zeros[0], nullable=True)
        return Edges(zeros[0], zeros if name in self.whole_edges else None, nullable=True)
