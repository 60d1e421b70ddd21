"""Finding nodes for a whole batch: by a scan, a seek, or a breadth-first search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct

from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import distinct
from graphdb.query.arrays.run import Outcomes, Run, Select, batched
from graphdb.query.arrays.vectors import Frame, Nodes
from graphdb.query.planning import operators as op
from graphdb.storage.arrays import Ints, ranges

_DENSE = 16


def batches(counts: Ints) -> Iterator[slice]:
    """The rows, in runs whose counts come to about a batch."""
    total = int(counts.sum())
    if total > vectors.BATCH:
        cuts = counts.cumsum().searchsorted(np.arange(vectors.BATCH, total, vectors.BATCH)) + 1
        for start, stop in pairwise(dict.fromkeys([0, *cuts.tolist(), len(counts)])):
            yield slice(start, stop)
    elif total:
        yield slice(0, len(counts))


def repeated(rows: slice, counts: Ints) -> Ints:
    return np.arange(rows.start, rows.stop).repeat(counts[rows])


def _is_start(frame: Frame) -> bool:
    return frame.size == 1 and not frame.columns and frame.weights is None


def _paired(
    frame: Frame, keep: set[str], node: str, nodes: Ints, starts: Ints, counts: Ints
) -> Iterator[Frame]:
    """Each row with so many of the nodes, from its start."""
    for rows in batches(counts):
        joined = frame.take(repeated(rows, counts), keep)
        joined.columns[node] = Nodes(nodes.take(ranges(starts[rows], counts[rows])))
        yield joined


class Scan(Struct):
    """Pairs each row with the members of some classes, or all instances, that pass the tests."""

    node: str
    classes: frozenset[int] | None
    tests: Select | None
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        found = self._members(run)
        if _is_start(frame):
            yield from found
            return
        for some in found:
            total = some.size if some.weights is None else int(some.weights.sum())
            counts = np.full(frame.size, total)
            if self.node in self.keep:
                starts, nodes = np.zeros(frame.size, np.intp), some.nodes(self.node).ids
                yield from _paired(frame, self.keep, self.node, nodes, starts, counts)
            elif total:
                yield Frame(frame.size, frame.only(self.keep).columns, frame.times(counts))

    def _members(self, run: Run) -> Iterator[Frame]:
        graph, classes = run.graph, self.classes
        extent = run.arrays.extent(classes)
        if extent is None:
            every = graph.tx.instances() if classes is None else graph.members(classes)
            yield from (self._passing(run, nodes, len(nodes.ids)) for nodes in batched(every))
            return
        for start in range(0, len(extent.nodes), vectors.BATCH):
            ids = extent.nodes[start : start + vectors.BATCH]
            span = range(ids[0], ids[-1] + 1)
            if len(span) == len(ids):
                yield self._passing(run, Nodes(span), len(ids))
            elif self.tests and classes and len(span) < _DENSE * len(ids):
                # Testing the strangers in between too costs less than picking out the members.
                members = run.are_members(Nodes(span), len(span), classes)
                yield self._passing(run, Nodes(span), len(span), members)
            else:
                yield self._passing(run, Nodes(ids), len(ids))

    def _passing(self, run: Run, nodes: Nodes, size: int, members: Ints | None = None) -> Frame:
        frame = Frame(size, {self.node: nodes}, None, self.node)
        if self.tests is None:
            return frame.only(self.keep)
        mask = self.tests(run, frame)
        return frame.where(mask if members is None else mask & members, self.keep)


class Join(Struct):
    """Pairs each row with the nodes that a seek finds for it."""

    node: str
    candidates: Outcomes
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        of_row, found = self.candidates(run, frame)
        lists = [
            np.asarray(each) if isinstance(each, memoryview) else np.fromiter(each, np.int64)
            for each in found
        ]
        if _is_start(frame):
            yield Frame(len(lists[0]), {self.node: Nodes(lists[0])}, None, self.node)
            return
        lengths = np.array(list(map(len, lists)))
        starts, counts = (each.take(of_row) for each in (lengths.cumsum() - lengths, lengths))
        yield from _paired(frame, self.keep, self.node, np.concatenate(lists), starts, counts)


class Reachability(Struct):
    step: op.Reach
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        step, sources = self.step, frame.nodes(self.step.source).ids
        # Going out along a pair and back along it reaches the source, but is no trail.
        retraces = step.length[0] > 0 and not all(
            lane.loops for lane in run.graph.lanes(step.route)
        )
        if self.keep <= {step.target} and not retraces:
            found = self._search(
                run,
                sources
                if frame.unique == step.source
                else distinct(sources, run.graph.tx.last_nref() + 1),
            )
            yield Frame(len(found), {step.target: Nodes(found)}, None, step.target)
            return
        search = run.context.search(step.route, step.length, None)
        for row, source in enumerate(sources.tolist()):
            found = self._search(run, sources[row : row + 1])
            if retraces and not search.joins(source, source):
                found = found[found != source]
            result = frame.take(np.full(len(found), row), self.keep)
            result.columns[step.target] = Nodes(found)
            yield result

    def _search(self, run: Run, frontier: Ints) -> Ints:
        least, most = self.step.length
        unseen = np.ones(run.graph.tx.last_nref() + 1, bool)
        unseen[frontier] = least > 0
        found, level = [frontier[: None if least == 0 else 0]], 0
        while len(frontier) and level != most:
            run.context.tick()
            new = [frontier[:0]]
            for targets in self._neighbours(run, frontier):
                new.append(distinct(targets[unseen.take(targets)], len(unseen)))
                unseen[new[-1]] = False
            frontier, level = np.concatenate(new), level + 1
            found.append(frontier)
        return np.concatenate(found)

    def _neighbours(self, run: Run, nodes: Ints) -> Iterable[Ints]:
        for label, row, _ in run.graph.lanes(self.step.route):
            if csr := run.arrays.adjacency(label, row, len(nodes)):
                starts, counts = csr.starts.take(nodes), csr.degrees.take(nodes)
                for some in batches(counts):
                    yield csr.targets.take(ranges(starts[some], counts[some]))
            else:
                each = (run.graph.tx.neighbours(label, row, node) for node in nodes.tolist())
                yield from (some.ids for some in batched(far for ends in each for far in ends))
