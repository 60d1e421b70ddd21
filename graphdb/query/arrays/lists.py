"""Where the pairs of each row of a batch lie, in cached adjacency or in lists that were fetched."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphdb.instances.routes import Lane
from graphdb.query.arrays import vectors
from graphdb.query.arrays.grouping import group
from graphdb.query.arrays.run import Run
from graphdb.query.arrays.vectors import Frame
from graphdb.query.planning import operators as op
from graphdb.storage.arrays import Ints, ranges

_AS_MANY = 4  # Looking at this many times the rows costs about what searching for each does.


class Lists(NamedTuple):
    """Some rows of a frame, and where in `targets` and `ids` each one's pairs are."""

    frame: Frame
    starts: Ints
    counts: Ints
    targets: Ints
    ids: Ints


def fetched(run: Run, frame: Frame, source: str, lane: Lane) -> Iterator[Lists]:
    """The lists of a frame's own nodes, read from the database about a batch of pairs at a time."""
    groups = group([frame.nodes(source)], frame.size, exact=True)
    held, size, first = list[bytes](), 0, 0
    for stop, node in enumerate(run.context.paced(groups.used.tolist()), 1):
        held.append(run.graph.tx.row_entries(lane.label, lane.row, node))
        size += len(held[-1]) >> 4
        if size >= vectors.BATCH or stop == groups.count:
            is_here = (groups.of_row >= first) & (groups.of_row < stop)
            owners, lengths = groups.of_row[is_here] - first, np.array(list(map(len, held))) >> 4
            starts, entries = lengths.cumsum() - lengths, np.frombuffer(b"".join(held), np.int64)
            some = frame.where(is_here, frame.columns)
            yield Lists(some, starts[owners], lengths[owners], entries[::2].copy(), entries[1::2])
            held, size, first = [], 0, stop


def places_of(starts: Ints, counts: Ints) -> Ints | slice:
    """Lists that lie end to end, as those of a scan do, are read without a copy."""
    first, stop = starts[0], starts[-1] + counts[-1]
    if len(starts) == 1 or (
        stop - first == counts.sum() and np.array_equal(starts[1:], starts[:-1] + counts[:-1])
    ):
        return slice(first, stop)
    return ranges(starts, counts)


def narrowed(step: op.Expand, lists: Lists) -> Lists:
    """Where the target is bound, the part of each list that leads to it."""
    if not step.into:
        return lists
    wanted = lists.frame.nodes(step.target).ids
    first, stop = (_first_at_least(lists, bound) for bound in (wanted, wanted + 1))
    return lists._replace(starts=first, counts=stop - first)


def from_targets(run: Run, step: op.Expand, frame: Frame, lane: Lane) -> Lists | None:
    """The same by a search of the bound targets' own lists, if those are few enough."""
    groups = group([frame.nodes(step.target)], frame.size, exact=True)
    back = run.arrays.adjacency(lane.label, lane.row ^ 1, frame.size)
    if back is None or (degrees := back.degrees.take(groups.used)).sum() > _AS_MANY * frame.size:
        return None
    places, size = ranges(back.starts.take(groups.used), degrees), len(back.degrees)
    owners = np.arange(groups.count).repeat(degrees)
    held = owners * size + back.targets.take(places)
    wanted = groups.of_row * size + frame.nodes(step.source).ids
    if groups.count * size <= _AS_MANY * frame.size:
        table = np.bincount(held, minlength=groups.count * size)
        first, counts = (table.cumsum() - table).take(wanted), table.take(wanted)
    else:
        first = held.searchsorted(wanted)
        counts = held.searchsorted(wanted, "right") - first
    return Lists(frame, first, counts, groups.used.take(owners), back.ids.take(places))


def _first_at_least(lists: Lists, bounds: Ints) -> Ints:
    """A binary search of each row's sorted targets, all in step."""
    low, high = lists.starts, lists.starts + lists.counts
    for _ in range(int(lists.counts.max(initial=0)).bit_length()):
        middle = (low + high) >> 1
        below = (lists.targets.take(middle, mode="clip") < bounds) & (low < high)
        low, high = np.where(below, middle + 1, low), np.where(below, high, middle)
    return low
