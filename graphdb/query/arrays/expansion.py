"""Following one relationship for a whole batch: listing the pairs, or only counting them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from graphdb.instances.routes import Lane
from graphdb.query.arrays import vectors
from graphdb.query.arrays.lists import Lists, fetched, from_targets, narrowed, places_of
from graphdb.query.arrays.run import Run, Select
from graphdb.query.arrays.traversal import batches, repeated
from graphdb.query.arrays.vectors import Edges, Frame, Nodes
from graphdb.query.planning import operators as op
from graphdb.storage.adjacency import Csr, Ends
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW, Count

_MOST = 4  # A batch that has one in this many of the nodes or pairs may as well look at all.
_FEW_RUNS = 16


class Hits(NamedTuple):
    """Pairs, each with the row of the frame that it extends."""

    frame: Frame
    rows: Ints
    targets: Ints
    ids: Ints | None


class Expansion(Struct):
    """A relationship that can only be repeated as a self-loop is `loops_only`.

    It is carried just for the rows whose source has one, and a frame without its column has
    nothing to keep apart.
    """

    step: op.Expand
    keep: set[str]
    whole_edges: set[str] = set()
    loops_only: bool = False
    tests: Select | None = None  # On the target.
    pair_tests: Select | None = None
    reads_pairs: bool = False  # Their values are read, here or later.
    merges: bool = False  # A later operator gains if rows that end at one node become one.

    def __call__(self, run: Run, frame: Frame) -> Iterator[Frame]:
        step = self.step
        for lane in run.graph.lanes(step.route):
            if self._only_pairs_matter(run, frame, lane):
                yield from self._passing_frames(run)
            elif ends := self._all_pairs(run, frame, lane):
                yield from self._frames(run, self._by_pair(run, frame, lane, ends), lane, self.keep)
            elif csr := run.arrays.adjacency(lane.label, lane.row, frame.size):
                yield from self._by_node(run, frame, lane, csr)
            else:
                for lists in map(partial(narrowed, step), fetched(run, frame, step.source, lane)):
                    yield from self._frames(
                        run, self._hits(run, lists, lane, self.keep), lane, self.keep
                    )

    def _by_node(self, run: Run, frame: Frame, lane: Lane, csr: Csr) -> Iterator[Frame]:
        step, keep = self.step, self.keep
        has_loops = run.graph.tx.count(Count.LOOPS, lane.label) > 0
        if self.loops_only:
            keep = keep - {step.relationship}
            if has_loops and (looping := frame.nodes(step.source).pick(csr.loops) > 0).any():
                yield from self._listed(
                    run, frame.where(looping, frame.columns), lane, csr, self.keep
                )
                frame = frame.where(~looping, frame.columns)
        if isinstance(step, op.CountExpand) and step.relationship not in keep:
            yield self._counted(run, frame, lane, csr, keep, has_loops)
        elif self.merges and keep == {step.target} and not step.into:
            yield _merged_by_node(self._listed(run, frame, lane, csr, keep), step.target, csr)
        elif (
            frame.unique == step.source
            and frame.nodes(step.source).pick(csr.degrees).max(initial=0) == 1
        ):
            # To one at most, as to a whole or a home, so each source is still in one row.
            for result in self._listed(run, frame, lane, csr, keep):
                result.unique = step.source
                yield result
        else:
            yield from self._listed(run, frame, lane, csr, keep)

    def _earlier(self, frame: Frame) -> list[Edges]:
        columns = map(frame.columns.get, self.step.distinct_from)
        return [column for column in columns if isinstance(column, Edges)]

    # Listing

    def _listed(
        self, run: Run, frame: Frame, lane: Lane, csr: Csr, keep: set[str]
    ) -> Iterator[Frame]:
        sources = frame.nodes(self.step.source)
        lists = from_targets(run, self.step, frame, lane) if self.step.into else None
        if lists is None:
            starts, counts = sources.pick(csr.starts), sources.pick(csr.degrees)
            lists = narrowed(self.step, Lists(frame, starts, counts, csr.targets, csr.ids))
        return self._frames(run, self._hits(run, lists, lane, keep), lane, keep)

    def _hits(self, run: Run, lists: Lists, lane: Lane, keep: set[str]) -> Iterator[Hits]:
        frame, starts, counts, targets, ids = lists
        step = self.step
        needs_ids = step.relationship in keep or self.pair_tests or self._earlier(frame)
        needs_rows = (
            needs_ids
            or not lane.loops
            or frame.weights is not None
            or not keep.isdisjoint(frame.columns)
        )
        for some in batches(counts):
            places = places_of(starts[some], counts[some])
            far = targets[places]
            # Where nothing is carried along, any rows of the right number will do.
            rows = repeated(some, counts) if needs_rows else far
            hits = Hits(frame, rows, far, ids[places] if needs_ids else None)
            if self.pair_tests and hits.ids is not None and len(far):
                hits = _where(hits, self._passing_pairs(run, hits.ids))
            yield hits

    def _only_pairs_matter(self, run: Run, frame: Frame, lane: Lane) -> bool:
        """Whether the frame leads to every pair once, and nothing but their values is needed."""
        step, tx = self.step, run.graph.tx
        if (
            self.pair_tests is None
            or step.into
            or frame.weights is not None
            or frame.unique != step.source
            or not self.keep <= {step.relationship} - self.whole_edges
            or self._earlier(frame)
            or len(run.graph.lanes(step.route)) > 1
        ):
            return False
        is_source = np.zeros(tx.last_nref() + 1, bool)
        is_source[frame.nodes(step.source).index] = True
        return (
            # The ids of other labels' pairs have no values here, like id 0.
            not self._passing_pairs(run, range(1))[0]
            and _covers(run, is_source, lane.label, lane.row)
            and self._passing_nodes(run, lane) is None
        )

    def _passing_frames(self, run: Run) -> Iterator[Frame]:
        ids, size = range(1, run.graph.tx.last_pair_id() + 1), _MOST * vectors.BATCH
        for start in range(0, len(ids), size):
            span = ids[start : start + size]
            pairs = Frame(len(span), {self.step.relationship: Edges(span, None)})
            yield pairs.where(self._passing_pairs(run, span), self.keep)

    def _all_pairs(self, run: Run, frame: Frame, lane: Lane) -> Ends | None:
        """Pairs in the order of their ids have their values side by side, so those read faster."""
        tx, step = run.graph.tx, self.step
        if not self.reads_pairs or step.into or frame.unique != step.source:
            return None
        if frame.size * _MOST < min(tx.count(Count.INSTANCES), tx.count(Count.PAIRS, lane.label)):
            return None
        return run.arrays.pair_ends(lane.label, frame.size)

    def _by_pair(self, run: Run, frame: Frame, lane: Lane, ends: Ends) -> Iterator[Hits]:
        near, far = (ends.starts, ends.ends)[:: 1 if lane.row == FIRST_ROW else -1]
        row_of = np.full(run.graph.tx.last_nref() + 1, -1)
        row_of[frame.nodes(self.step.source).index] = np.arange(frame.size)
        size = vectors.BATCH * (4 if self.pair_tests else 1)
        for start in ends.span[::size]:
            span = range(start, min(start + size, ends.span.stop))
            if self.pair_tests:
                ids = self._passing_pairs(run, span).nonzero()[0] + start
                places: Ints | slice = ids
            else:
                ids, places = np.arange(span.start, span.stop), slice(span.start, span.stop)
            rows = row_of.take(near[places])
            if not (is_hit := rows >= 0).all():
                places = ids = ids.compress(is_hit)
                rows = rows.compress(is_hit)
            yield Hits(frame, rows, far[places].astype(np.int64), ids)

    def _frames(
        self, run: Run, found: Iterator[Hits], lane: Lane, keep: set[str]
    ) -> Iterator[Frame]:
        step = self.step
        for hits in found:
            run.context.tick()
            frame = hits.frame
            sources = frame.nodes(step.source)
            for earlier in self._earlier(frame):
                hits = _where(hits, earlier.ids.take(hits.rows) != hits.ids)
            if not lane.loops:
                hits = _where(hits, hits.targets != sources.ids.take(hits.rows))
            if self.tests:
                hits = self._with_passing_targets(run, hits, lane)
            result = frame.take(hits.rows, keep)
            if step.target in keep and not step.into:
                result.columns[step.target] = Nodes(hits.targets)
            if step.relationship in keep and hits.ids is not None:
                details = None
                if step.relationship in self.whole_edges:
                    ends = [sources.ids.take(hits.rows), hits.targets]
                    labels = np.full(result.size, lane.label)
                    details = np.stack([labels, *ends[:: 1 if lane.row == FIRST_ROW else -1]])
                result.columns[step.relationship] = Edges(hits.ids, details)
            yield result

    def _with_passing_targets(self, run: Run, hits: Hits, lane: Lane) -> Hits:
        if len(hits.targets) < run.graph.tx.last_nref():
            return _where(hits, self._passing(run, hits.targets))
        flags = self._passing_nodes(run, lane)
        return hits if flags is None else _where(hits, flags.take(hits.targets))

    # Counting

    def _counted(
        self, run: Run, frame: Frame, lane: Lane, csr: Csr, keep: set[str], has_loops: bool
    ) -> Frame:
        sources = frame.nodes(self.step.source)
        counts = self._passing_degrees(run, lane, csr, sources)
        if has_loops and not lane.loops:
            counts = counts - sources.pick(csr.loops) * self._passing(run, sources.ids)
        for earlier in self._earlier(frame):
            assert earlier.details is not None
            label, near, far = earlier.details[[0, 1, 2] if lane.row == FIRST_ROW else [0, 2, 1]]
            again = (label == lane.label) & (near == sources.ids) & (lane.loops | (near != far))
            counts = counts - (again & self._passing(run, far))
        weighted = Frame(frame.size, frame.columns, frame.times(counts), frame.unique)
        return weighted.where(counts > 0, keep)

    def _passing_degrees(self, run: Run, lane: Lane, csr: Csr, sources: Nodes) -> Ints:
        degrees = sources.pick(csr.degrees)
        if self.tests is None:
            return degrees
        total, by_node = int(degrees.sum()), None
        # Where most nodes are met, each is tested once, whichever rows lead to it.
        if (
            total * _MOST >= len(csr.degrees)
            and (by_node := self._passing_nodes(run, lane)) is None
        ):
            return degrees
        starts = sources.pick(csr.starts)
        if by_node is not None and total * 2 >= csr.size:
            return _sums(by_node.take(csr.targets[: csr.size], mode="clip"), starts, degrees)
        counts = np.zeros(len(degrees), np.int64)
        for some in batches(degrees):
            far = csr.targets[places_of(starts[some], degrees[some])]
            passing = self._passing(run, far) if by_node is None else by_node.take(far)
            counts[some] = _sums(passing, degrees[some].cumsum() - degrees[some], degrees[some])
        return counts

    def _passing_nodes(self, run: Run, lane: Lane) -> Ints | None:
        """A flag for each node, or None if all pass that any row leads to."""
        flags = self._passing(run, range(run.graph.tx.last_nref() + 1))
        return None if _covers(run, flags, lane.label, lane.row ^ 1) else flags

    def _passing(self, run: Run, nodes: Ints | range) -> Ints:
        if self.tests is None or not len(nodes):
            return np.ones(len(nodes), bool)
        return self.tests(run, Frame(len(nodes), {self.step.target: Nodes(nodes)}))

    def _passing_pairs(self, run: Run, ids: Ints | range) -> Ints:
        assert self.pair_tests is not None
        return self.pair_tests(run, Frame(len(ids), {self.step.relationship: Edges(ids, None)}))


def _covers(run: Run, flags: Ints, label: int, row: int) -> bool:
    """Whether every node that has such rows is flagged. It may say no where that is dear to see."""
    tx, changes = run.graph.tx, flags[1:] != flags[:-1]
    if np.count_nonzero(changes) <= 2 * _FEW_RUNS:
        # Classes that were loaded one after another lie in runs, and one seek covers each.
        bounds = [0, *(changes.nonzero()[0] + 1).tolist(), len(flags)]
        others = list(pairwise(bounds))[int(flags[0]) :: 2]
        return not any(tx.has_rows(label, row, range(*each)) for each in others)
    csr = run.arrays.adjacency(label, row, len(flags))
    return csr is not None and not (csr.degrees[: len(flags)].astype(bool) > flags).any()


def _where(hits: Hits, mask: Ints) -> Hits:
    if mask.all():
        return hits
    some = mask.nonzero()[0]
    ids = None if hits.ids is None else hits.ids.take(some)
    return Hits(hits.frame, hits.rows.take(some), hits.targets.take(some), ids)


def _sums(flags: Ints, starts: Ints, counts: Ints) -> Ints:
    # A running total may wrap around, as long as no one list is long enough to.
    before: Ints = np.zeros(len(flags) + 1, np.min_scalar_type(int(counts.max(initial=0))))
    before[1:] = flags
    before.cumsum(dtype=before.dtype, out=before)
    return np.subtract(before.take(starts + counts), before.take(starts)).astype(np.int64)


def _merged_by_node(frames: Iterator[Frame], name: str, csr: Csr) -> Frame:
    """One row for each node, weighted. A single small batch is left as it is."""
    first = next(frames, Frame(0, {}))
    second = next(frames, None)
    if second is None and first.size * _MOST <= len(csr.degrees):
        return first
    totals = np.zeros(len(csr.degrees), np.int64)
    for some in ([first], [second] if second else [], frames):
        for frame in some:
            np.add.at(totals, frame.nodes(name).ids, 1 if frame.weights is None else frame.weights)
    nodes = totals.astype(bool).nonzero()[0]
    return Frame(len(nodes), {name: Nodes(nodes)}, totals[nodes], name)
