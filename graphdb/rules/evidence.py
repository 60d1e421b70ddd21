"""How strongly a path joins two nodes, and how often pairs that are joined so are related.

Strength is resource allocation: a walk counts for 1 over the number of ways on from each node in
its middle, so one through a hub counts for little.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.rules.checking import Way
from graphdb.rules.walks import Walker, batches, found_in, packed, runs, unpacked
from graphdb.storage.arrays import Ints
from graphdb.storage.extents import members_of

T = TypeVar("T")

MOST_WALKS = 1 << 18  # From one node in one step, when guessing. The strongest are kept.
_PEERS = 1024
_PEER_WALKS = 1 << 19
_BANDS = 2  # For each doubling of strength.
_SMALLEST_BAND = 20


class Reach(NamedTuple):
    """Where walks end. `places` say which start each is from."""

    places: Ints
    ends: Ints
    walks: Ints
    strengths: Ints
    via: Ints  # The first node on one of the strongest walks.

    def only(self, kept: Ints) -> Reach:
        return Reach(*(each[kept] for each in self))

    def shares(self) -> Ints:
        """Each strength as a part of all that its start has."""
        return self.strengths / np.bincount(self.places, self.strengths)[self.places]

    def merged(self) -> Reach:
        """With each start and end once, in order."""
        keys = packed(self.places, self.ends)
        order = keys.argsort()
        firsts, lengths = runs(keys[order])
        places, ends, walks, strengths, via = self.only(order)
        is_best = strengths == np.maximum.reduceat(strengths, firsts).repeat(lengths)
        best = np.minimum.reduceat(np.where(is_best, via, np.iinfo(np.int64).max), firsts)
        totals = np.add.reduceat(walks, firsts), np.add.reduceat(strengths, firsts)
        return Reach(places[firsts], ends[firsts], *totals, best)


class Trail(NamedTuple):
    """A path to follow: a rule's own, with its `min_paths`, or else one to guess by.

    A guess leaves out walks that double back, and the weakest where there are too many.
    """

    ways: tuple[Way, ...]
    min_paths: int | None = None

    def follow(self, walker: Walker, starts: Ints) -> Reach:
        places, ends = unpacked(walker.pairs(self.ways[0], starts))
        reach = Reach(places, ends, np.ones(len(ends)), np.ones(len(ends)), ends)
        for way in self.ways[1:]:
            if self.min_paths is None:
                reach = reach.only(reach.ends != starts[reach.places])
                reach = _strongest(reach, walker.degrees(way, reach.ends))
            degrees, ends = walker.hop(way, reach.ends)
            places, _, walks, strengths, via = (each.repeat(degrees) for each in reach)
            reach = Reach(places, ends, walks, strengths / degrees.repeat(degrees), via)
            reach = reach.merged() if self.min_paths else reach.only(ends != via)
        reach = reach if self.min_paths else reach.merged()
        return reach.only(
            (reach.ends != starts[reach.places]) & (reach.walks >= (self.min_paths or 1))
        )


def _strongest(reach: Reach, degrees: Ints) -> Reach:
    if degrees.sum() <= MOST_WALKS:
        return reach
    order = np.argsort(degrees / reach.strengths, kind="stable")
    return reach.only(order[degrees[order].cumsum() <= MOST_WALKS])


class Curve(NamedTuple):
    """The share of pairs that are related, which never falls as their strength rises."""

    strengths: Ints  # Logarithms.
    rates: Ints
    by_share: bool  # Whether a strength is taken as a part of its start's total.
    error: float

    def at(self, reach: Reach) -> Ints:
        return np.interp(_scale(reach, self.by_share), self.strengths, self.rates)


def calibrate(walker: Walker, family: frozenset[int], trail: Trail, head: Way) -> Curve:
    """Measure, on some members of the classes, how often the trail's ends are also the head's."""

    def measure() -> Curve:
        starts = peers(walker.graph, family)
        if trail.min_paths is None:  # One with none at all says nothing about which it would have.
            starts = starts[walker.degrees(head, starts) > 0]
        starts = starts[walker.degrees(trail.ways[0], starts) > 0]
        scales: tuple[list[Ints], list[Ints]] = [np.ones(0)], [np.ones(0)]
        related, spent = [np.ones(0, bool)], 0
        costs = _costs(walker, trail.ways, starts)
        for batch in batches(costs, MOST_WALKS // 4):
            reach = trail.follow(walker, starts[batch])
            for by_share, scale in enumerate(scales):
                scale.append(_scale(reach, bool(by_share)))
            related.append(np.zeros(len(reach.ends), bool))
            keys = packed(reach.places, reach.ends)
            related[-1][found_in(keys, walker.pairs(head, starts[batch]))] = True
            if (spent := spent + costs[batch].sum()) > _PEER_WALKS:
                break
        hits = np.concatenate(related)
        curves = [_fit(np.concatenate(s), hits, bool(n)) for n, s in enumerate(scales)]
        return min(curves, key=lambda curve: curve.error)

    return _remembered(walker.graph, (calibrate, family, trail, head), measure)


def peers(graph: Graph, family: frozenset[int]) -> Ints:
    """Some members of the classes, in a shuffled order that is always the same."""

    def draw() -> Ints:
        extents = [members_of(graph.tx, cls) for cls in graph.populated(family)]
        members = np.sort(np.concatenate([np.zeros(0, np.int64), *extents]))
        members = members[runs(members)[0]]
        return np.random.default_rng(0).choice(members, min(len(members), _PEERS), replace=False)

    return _remembered(graph, (peers, family), draw)


def _costs(walker: Walker, ways: Sequence[Way], starts: Ints) -> Ints:
    """About how many walks each start has, up to the most that a guess follows."""
    costs, nodes, places = np.ones(len(starts)), starts, np.arange(len(starts))
    total = np.ones(len(starts))
    for number, way in enumerate(ways, 1):
        degrees = walker.degrees(way, nodes)
        sums, counts = (np.bincount(places, w, len(starts)) for w in (degrees, None))
        costs *= sums / counts.clip(min=1)
        total += costs
        if number < len(ways):
            is_read = np.cumsum(degrees) <= _PEER_WALKS
            total[places[~is_read]] += MOST_WALKS
            rows, nodes = walker.rows(way, nodes[is_read])
            places = places[is_read][rows]
    return total.clip(max=MOST_WALKS).astype(np.int64)


def _scale(reach: Reach, by_share: bool) -> Ints:
    return np.log2(reach.shares() if by_share else reach.strengths).round(9)


def _fit(scale: Ints, related: Ints, by_share: bool) -> Curve:
    """Isotonic regression over bands of strength, by pooling adjacent violators."""
    bands = np.floor(scale * _BANDS).astype(np.int64)
    bands -= bands.min(initial=0)
    pools: list[Ints] = []  # Cases, hits, and the sum of strengths; the strongest first.
    for band in np.stack([np.bincount(bands, w) for w in (None, related, scale)], axis=1)[::-1]:
        if band[0]:
            pools.append(band)
        while len(pools) > 1 and (
            pools[-2][0] < _SMALLEST_BAND
            or pools[-1][1] / pools[-1][0] >= pools[-2][1] / pools[-2][0]
        ):
            pools.append(pools.pop() + pools.pop())
    if len(pools) > 1 and pools[-1][0] < _SMALLEST_BAND:
        pools.append(pools.pop() + pools.pop())
    if not pools:
        return Curve(np.zeros(1), np.zeros(1), by_share, 0)
    cases, hits, sums = np.array(pools[::-1]).T
    # One more case that fails, so that a few lucky ones don't make a certainty.
    rates = np.maximum.accumulate(hits / (cases + 1))
    return Curve(sums / cases, rates, by_share, float((hits * (1 - hits / cases)).sum()))


def _remembered(graph: Graph, key: Hashable, work_out: Callable[[], T]) -> T:
    """Kept until the project's next commit."""
    if graph.tx.dirty:
        return work_out()
    if key not in graph.tx.memo:
        graph.tx.memo[key] = work_out()
    return graph.tx.memo[key]  # type: ignore[no-any-return]
