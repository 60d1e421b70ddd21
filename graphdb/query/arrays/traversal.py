"""Finding nodes and following relationships for a whole batch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphdb.instances import columns
from graphdb.instances.routes import Lane
from graphdb.query.arrays.expressions import Outcomes, Run, Select
from graphdb.query.arrays.vectors import Edges, Frame, Nodes
from graphdb.query.planning import operators as op
from graphdb.storage.arrays import Csr, Ints, ranges
from graphdb.storage.keys import FIRST_ROW, Count

BATCH = 1 << 20  # The most rows that a step lists at once, unless one node alone has more.


def batches(counts: Ints) -> Iterator[Ints]:
    """The rows, in runs whose counts come to about a batch."""
    ends = np.cumsum(counts)
    if len(ends) and ends[-1]:
        cuts = np.searchsorted(ends, np.arange(BATCH, ends[-1], BATCH)) + 1
        for start, stop in pairwise(dict.fromkeys([0, *cuts.tolist(), len(ends)])):
            yield np.arange(start, stop)


@dataclass
class Join:
    """Pairs each row with the nodes that a scan or a seek finds for it."""

    node: str
    candidates: Outcomes
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        of_row, found = self.candidates(run, frame)
        lists = [
            np.asarray(each)
            if isinstance(each, np.ndarray | memoryview)
            else np.fromiter(each, np.int64)
            for each in found
        ]
        if not frame.columns and frame.size == 1 and frame.weights is None:
            yield Frame(len(lists[0]), {self.node: Nodes(lists[0])})
            return
        lengths = np.array(list(map(len, lists)))
        nodes, starts, counts = np.concatenate(lists), np.cumsum(lengths) - lengths, lengths[of_row]
        for rows in batches(counts):
            joined = frame.take(np.repeat(rows, counts[rows]), self.keep)
            joined.columns[self.node] = Nodes(nodes[ranges(starts[of_row[rows]], counts[rows])])
            yield joined


@dataclass
class Expansion:
    """Lists or counts each row's pairs along a route.

    A relationship that can only be repeated as a self-loop is `loops_only`: it is carried just for
    the rows whose source has one, and a frame without its column has nothing to keep apart.
    """

    step: op.Expand
    keep: set[str]
    whole_edges: set[str]
    loops_only: bool
    tests: Select | None  # On the target of a `CountExpand`.
    merges: bool  # A later operator gains if rows that end at one node become one.

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        graph, step = run.context.graph, self.step
        for lane in graph.lanes(step.route):
            csr, keep, rest = columns.adjacency(graph, lane.label, lane.row), self.keep, frame
            has_loops = graph.tx.count(Count.LOOPS, lane.label) > 0
            if self.loops_only:
                keep = keep - {step.relationship}
                if has_loops:
                    looping = csr.loops.take(frame.nodes(step.source), mode="clip") > 0
                    yield from self._listed(
                        run, frame.where(looping, frame.columns), lane, csr, self.keep
                    )
                    rest = frame.where(~looping, frame.columns)
            if isinstance(step, op.CountExpand) and step.relationship not in keep:
                yield self._counted(run, rest, lane, csr, keep, has_loops)
            elif self.merges and keep == {step.target} and not step.into:
                yield _merged_by_node(self._listed(run, rest, lane, csr, keep), step.target)
            else:
                yield from self._listed(run, rest, lane, csr, keep)

    def _earlier(self, frame: Frame) -> Iterator[Edges]:
        for name in self.step.distinct_from:
            if isinstance(column := frame.columns.get(name), Edges):
                yield column

    def _listed(
        self, run: Run, frame: Frame, lane: Lane, csr: Csr, keep: set[str]
    ) -> Iterator[Frame]:
        step, sources = self.step, frame.nodes(self.step.source)
        starts, counts = (each.take(sources, mode="clip") for each in (csr.starts, csr.degrees))
        if step.into:
            starts, counts = _narrowed(csr.targets, starts, counts, frame.nodes(step.target))
        for some in batches(counts):
            run.context.tick()
            rows, places = np.repeat(some, counts[some]), ranges(starts[some], counts[some])
            masks = [csr.ids[places] != earlier.ids[rows] for earlier in self._earlier(frame)]
            if not lane.loops:
                masks.append(csr.targets[places] != sources[rows])
            if self.tests:
                masks.append(self._passing(run, csr.targets[places]))
            if masks:
                mask = np.logical_and.reduce(masks)
                rows, places = rows[mask], places[mask]
            result = frame.take(rows, keep)
            if step.target in keep and not step.into:
                result.columns[step.target] = Nodes(csr.targets[places])
            if step.relationship in keep:
                details = None
                if step.relationship in self.whole_edges:
                    ends = [sources[rows], csr.targets[places]][
                        :: 1 if lane.row == FIRST_ROW else -1
                    ]
                    details = np.stack([np.full(len(rows), lane.label), *ends])
                result.columns[step.relationship] = Edges(csr.ids[places], details)
            yield result

    def _counted(
        self, run: Run, frame: Frame, lane: Lane, csr: Csr, keep: set[str], has_loops: bool
    ) -> Frame:
        sources = frame.nodes(self.step.source)
        counts = self._passing_degrees(run, csr, sources)
        if has_loops and not lane.loops:
            counts = counts - csr.loops.take(sources, mode="clip") * self._passing(run, sources)
        for earlier in self._earlier(frame):
            assert earlier.details is not None
            label, near, far = earlier.details[[0, 1, 2] if lane.row == FIRST_ROW else [0, 2, 1]]
            again = (label == lane.label) & (near == sources) & (lane.loops | (near != far))
            counts = counts - (again & self._passing(run, far))
        return Frame(frame.size, frame.columns, frame.times(counts)).where(counts > 0, keep)

    def _passing_degrees(self, run: Run, csr: Csr, sources: Ints) -> Ints:
        degrees = csr.degrees.take(sources, mode="clip")
        if self.tests is None:
            return degrees
        starts = csr.starts.take(sources, mode="clip")
        if degrees.sum() < len(csr.targets) // 4:
            passing = self._passing(run, csr.targets[ranges(starts, degrees)])
            starts = np.cumsum(degrees) - degrees
        else:
            # Most nodes are met, so each is tested once, whichever rows lead to it.
            passes = self._passing(run, csr.reached)
            if passes.all():
                return degrees
            by_node = np.zeros(int(csr.reached[-1]) + 1, bool)
            by_node[csr.reached] = passes
            passing = by_node.take(csr.targets)
        before = np.zeros(len(passing) + 1, np.int64)
        np.cumsum(passing, out=before[1:])
        return before.take(starts + degrees) - before.take(starts)

    def _passing(self, run: Run, nodes: Ints) -> Ints:
        if self.tests is None or not len(nodes):
            return np.ones(len(nodes), bool)
        return self.tests(run, Frame(len(nodes), {self.step.target: Nodes(nodes)}))


@dataclass
class Reachability:
    step: op.Reach
    keep: set[str]

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        step, graph = self.step, run.context.graph
        lanes, sources = graph.lanes(step.route), frame.nodes(step.source)
        csrs = [columns.adjacency(graph, lane.label, lane.row) for lane in lanes]
        # Going out along a pair and back along it reaches the source, but is no trail.
        retraces = step.length[0] > 0 and not all(lane.loops for lane in lanes)
        if self.keep <= {step.target} and not retraces:
            found = self._search(run, csrs, np.unique(sources))
            yield Frame(len(found), {step.target: Nodes(found)})
            return
        search = run.context.search(step.route, step.length, None)
        for row, source in enumerate(sources.tolist()):
            found = self._search(run, csrs, sources[row : row + 1])
            if retraces and not search.joins(source, source):
                found = found[found != source]
            result = frame.take(np.full(len(found), row), self.keep)
            result.columns[step.target] = Nodes(found)
            yield result

    def _search(self, run: Run, csrs: list[Csr], frontier: Ints) -> Ints:
        least, most = self.step.length
        seen = np.zeros(run.context.graph.tx.last_nref() + 1, bool)
        seen[frontier] = least == 0
        found, level = [frontier[: None if least == 0 else 0]], 0
        while len(frontier) and level != most:
            run.context.tick()
            new = [frontier[:0]]
            for csr in csrs:
                starts, counts = (
                    each.take(frontier, mode="clip") for each in (csr.starts, csr.degrees)
                )
                for some in batches(counts):
                    targets = csr.targets[ranges(starts[some], counts[some])]
                    new.append(_distinct(targets[~seen[targets]], len(seen)))
                    seen[new[-1]] = True
            frontier, level = np.concatenate(new), level + 1
            found.append(frontier)
        return np.concatenate(found)


def _distinct(nodes: Ints, bound: int) -> Ints:
    if len(nodes) * 64 < bound:
        nodes = np.sort(nodes)
        return nodes.compress(np.diff(nodes, prepend=0) != 0)
    marked = np.zeros(bound, bool)
    marked[nodes] = True
    return np.flatnonzero(marked)


def _merged_by_node(frames: Iterator[Frame], name: str) -> Frame:
    """One row for each node, weighted. A single small batch is left as it is."""
    first = next(frames, Frame(0, {}))
    second = next(frames, None)
    if second is None and first.size * 4 <= (first.nodes(name).max() if first.size else 0):
        return first
    totals = np.zeros(0, np.int64)
    for some in ([first], [second] if second else [], frames):
        for frame in some:
            nodes = frame.nodes(name)
            totals = np.pad(totals, (0, max(0, int(nodes.max(initial=0)) + 1 - len(totals))))
            np.add.at(totals, nodes, 1 if frame.weights is None else frame.weights)
    nodes = np.flatnonzero(totals)
    return Frame(len(nodes), {name: Nodes(nodes)}, totals[nodes])


def _narrowed(targets: Ints, starts: Ints, counts: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The part of each row's sorted targets that equals its wanted node: a binary search of all."""

    def first_at_least(bound: Ints) -> Ints:
        low, high = starts, starts + counts
        for _ in range(int(counts.max(initial=0)).bit_length()):
            middle = (low + high) >> 1
            below = (targets.take(middle, mode="clip") < bound) & (low < high)
            low, high = np.where(below, middle + 1, low), np.where(below, high, middle)
        return low

    first = first_at_least(wanted)
    return first, first_at_least(wanted + 1) - first
