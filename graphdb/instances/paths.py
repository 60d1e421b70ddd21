"""Searches along a route: trails, the nodes in reach, and shortest paths.

A trail may come back to a node, but uses no pair twice. Nothing here recurses, so a path may be
longer than Python's stack is deep.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, count, islice
from operator import length_hint

from graphdb.instances.graph import Graph
from graphdb.instances.routes import Route
from graphdb.values.refs import EdgeRef

Trail = list[EdgeRef]
Hop = tuple[int, EdgeRef]
# For each node that a breadth-first search has reached, the hops that lead back a level.
Tree = dict[int, list[Hop]]

_ROWS_A_PROBE = 16  # So many can be put in a table for the cost of searching for one.
_FEW_NODES = 4
_MANY_ROWS = 1 << 20  # Stands for a list of several blocks, whose length takes a scan to learn.


class Search:
    """`allow(pair)` may rule pairs out. `tick` is called often, and may raise to stop a search."""

    def __init__(
        self,
        graph: Graph,
        route: Route,
        length: tuple[int, int | None],
        tick: Callable[[], None] = lambda: None,
        allow: Callable[[EdgeRef], object] | None = None,
    ) -> None:
        self._graph = graph
        self._route = route
        self._least, self._most = length
        self._tick = tick
        self._allow = allow

    def trails(self, start: int, taken: Collection[int] = ()) -> Iterator[tuple[int, Trail]]:
        """Each trail's end and pairs, without the pairs whose ids are taken.

        The list is reused: copy it to keep it.
        """
        return self._trails(start, self._least, self._most, set(taken))

    def ends(self, start: int, taken: Collection[int] = ()) -> Iterator[int]:
        """Just the end of each trail. The last and widest step is taken a list at a time."""
        if not self._most or self._allow is not None or self._least > self._most:
            return (node for node, _ in self.trails(start, taken))
        return chain.from_iterable(self._ends(start, self._most - 1, set(taken)))

    def _ends(self, start: int, before_last: int, taken: set[int]) -> Iterator[Iterable[int]]:
        lanes, rows = self._graph.lanes(self._route), self._graph.tx.rows
        for node, trail in self._trails(
            start, min(self._least, before_last), before_last, set(taken)
        ):
            if len(trail) >= self._least:
                yield (node,)
            if len(trail) == before_last:
                self._tick()
                used = taken.union([edge.id for edge in trail])
                for label, row, loops in lanes:
                    found = [far for far, pair in rows(label, row, node) if pair not in used]
                    yield found if loops else [far for far in found if far != node]

    def trails_between(self, start: int, end: int, taken: Collection[int] = ()) -> Iterator[Trail]:
        return self._trails_between(start, end, self._least, self._most, set(taken))

    def reachable(self, start: int) -> Iterator[int]:
        """The ends of the trails, each once, without listing the trails. The least is 0 or 1."""
        lanes = self._graph.lanes(self._route)
        # Where a pair can be walked both ways, going there and back is a walk but not a trail.
        retraces = not all(lane.loops for lane in lanes)
        seen, frontier = {start}, {start}
        found_start = self._least == 0
        if found_start:
            yield start
        for _ in self._levels():
            self._tick()
            if self._allow is None:
                frontier = self._graph.neighbours(self._route, frontier)
            else:
                frontier = {end for node in frontier for end, _ in self._hops(self._route, node)}
            if not found_start and not retraces and start in frontier:
                found_start = True
                yield start
            frontier -= seen
            if not frontier:
                break
            seen |= frontier
            yield from frontier
        if not found_start and retraces and self.joins(start, start):
            yield start

    def joins(self, start: int, end: int) -> bool:
        """Whether any trail leads from one node to the other. The least is 0 or 1."""
        return next(self.shortest(start, end), None) is not None

    def shortest(self, start: int, end: int) -> Iterator[Trail]:
        """All of the shortest trails between two nodes. The least is 0 or 1."""
        if start != end:
            return self._meet(start, end, self._most, None)
        return self._shortest_cycles(start) if self._least else iter([[]])

    def shortest_to_all(self, start: int) -> Iterator[tuple[int, Iterator[Trail]]]:
        """Each node that may be in reach, nearest first, with the shortest trails to it."""
        tree: Tree = {start: []}
        frontier = [start]
        yield start, self.shortest(start, start)
        for _ in self._levels():
            frontier = self._grow(tree, frontier)
            if not frontier:
                return
            for node in frontier:
                yield node, (trail[::-1] for trail in _descents(tree, node))

    def shortest_where(
        self, start: int, end: int, accept: Callable[[Trail], object]
    ) -> Iterator[Trail]:
        """The shortest of the trails that are accepted, which may take trying them all."""
        shortest = self.shortest(start, end)
        first = next(shortest, None)
        if first is None:
            return
        candidates: Iterable[Trail] = (trail for some in ([first], shortest) for trail in some)
        for length in count(len(first) + 1):
            accepted = False
            for trail in filter(accept, candidates):
                accepted = True
                yield trail
            if accepted or (self._most is not None and length > self._most):
                return
            if not any(self._trails(start, length, length, set())):
                return
            candidates = map(list, self._trails_between(start, end, length, length, set()))

    def _levels(self) -> Iterator[int]:
        return islice(count(), self._most)

    def _hops(self, route: Route, node: int) -> Iterator[Hop]:
        self._tick()
        hops, allow = self._graph.hops(route, node), self._allow
        return hops if allow is None else (hop for hop in hops if allow(hop[1]))

    def _trails_between(
        self, start: int, end: int, least: int, most: int | None, used: set[int]
    ) -> Iterator[Trail]:
        """A search back from the end, over half the length, shows which steps are hopeless."""
        distances, frontier = {end: 0}, {end}
        radius = sys.maxsize if most is None else most // 2
        for distance in range(1, radius + 1):
            self._tick()
            frontier = self._graph.neighbours(self._route.reversed(), frontier) - distances.keys()
            if not frontier:
                radius = sys.maxsize  # No other node leads there at all.
                break
            distances.update(dict.fromkeys(frontier, distance))

        def hopeless(node: int, hops: int) -> bool:
            left = sys.maxsize if most is None else most - hops
            return distances.get(node, radius + 1) > left

        trails = self._trails(start, least, most, used, hopeless)
        return (trail for node, trail in trails if node == end)

    def _trails(
        self,
        start: int,
        least: int,
        most: int | None,
        used: set[int],
        hopeless: Callable[[int, int], bool] | None = None,
    ) -> Iterator[tuple[int, Trail]]:
        trail: Trail = []
        if most is not None and least > most:
            return
        if least == 0:
            yield start, trail
        stack = [] if most == 0 else [self._hops(self._route, start)]
        while stack:
            for node, edge in stack[-1]:
                if edge.id in used or (hopeless and hopeless(node, len(trail) + 1)):
                    continue
                trail.append(edge)
                if len(trail) >= least:
                    yield node, trail
                if len(trail) != most:
                    used.add(edge.id)
                    stack.append(self._hops(self._route, node))
                    break
                trail.pop()
            else:
                stack.pop()
                if trail:
                    used.remove(trail.pop().id)

    def _grow(self, tree: Tree, frontier: list[int]) -> list[int]:
        level: Tree = {}
        allow = self._allow
        for node in frontier:
            self._tick()
            for other, edge in self._graph.hops(self._route, node):
                if other not in tree and (allow is None or allow(edge)):
                    level.setdefault(other, []).append((node, edge))
        tree.update(level)
        return list(level)

    def _meet(self, start: int, end: int, most: int | None, banned: int | None) -> Iterator[Trail]:
        """Search from both ends, always growing the smaller frontier, until the two meet."""
        routes = [self._route, self._route.reversed()]
        levels, seen = [[{start}], [{end}]], [{start}, {end}]
        for _ in islice(count(), most):
            side = self._cheaper_side([each[-1] for each in levels], routes)
            frontier = self._beyond(levels[side][-1], routes[side], banned) - seen[side]
            if not frontier:
                return
            levels[side].append(frontier)
            if middles := frontier & levels[1 - side][-1]:
                trees = [
                    _LazyTree(partial(self._back, r, banned), n)
                    for r, n in zip(routes, levels, strict=True)
                ]
                for middle in sorted(middles):
                    for before in _descents(trees[0], middle):
                        for after in _descents(trees[1], middle):
                            self._tick()
                            yield before[::-1] + after
                return
            seen[side] |= frontier

    def _beyond(self, nodes: set[int], route: Route, banned: int | None) -> set[int]:
        if self._allow is None and banned is None:
            self._tick()
            return self._graph.neighbours(route, nodes)
        return {far for node in nodes for far, edge in self._hops(route, node) if edge.id != banned}

    def _back(self, route: Route, banned: int | None, node: int, level: set[int]) -> list[Hop]:
        """The hops that lead to a node from a level, found from the side that has fewer."""
        graph, back, allow = self._graph, route.reversed(), self._allow
        if len(level) * _ROWS_A_PROBE > self._rows_leaving((node,), back):
            level = level & graph.neighbours(back, (node,))
        hops = ((near, e) for near in sorted(level) for e in graph.hops_to(route, near, node))
        return [hop for hop in hops if hop[1].id != banned and (allow is None or allow(hop[1]))]

    def _cheaper_side(self, frontiers: list[set[int]], routes: list[Route]) -> int:
        """Small frontiers are compared by their rows, since one node may be a hub."""
        sizes = list(map(len, frontiers))
        if max(sizes) <= _FEW_NODES:
            sizes = list(map(self._rows_leaving, frontiers, routes))
        return int(sizes[1] < sizes[0])

    def _rows_leaving(self, nodes: Iterable[int], route: Route) -> int:
        rows, lanes = self._graph.tx.rows, self._graph.lanes(route)
        return sum(
            length_hint(rows(label, row, node), _MANY_ROWS)
            for node in nodes
            for label, row, _ in lanes
        )

    def _shortest_cycles(self, start: int) -> Iterator[Trail]:
        if self._most == 0:
            return
        most = None if self._most is None else self._most - 1
        best: list[tuple[Trail, Iterator[Trail]]] = []
        for node, edge in list(self._hops(self._route, start)):
            ways_back = iter([[]]) if node == start else self._meet(node, start, most, edge.id)
            back: Trail | None = next(ways_back, None)
            if back is not None:
                if len(back) != most:
                    best, most = [], len(back)
                best.append(([edge, *back], ways_back))
        for cycle, others in best:
            yield cycle
            yield from ([cycle[0], *back] for back in others)


class _LazyTree(Tree):
    """Works out a node's hops back only when a shortest trail passes through it."""

    def __init__(self, back: Callable[[int, set[int]], list[Hop]], levels: list[set[int]]) -> None:
        super().__init__({root: [] for root in levels[0]})
        self._back = back
        self._levels = levels
        self._depths = dict.fromkeys(levels[0], 0)

    def __missing__(self, node: int) -> list[Hop]:
        depth = self._depths.get(node, len(self._levels) - 1)  # A descent starts at the last level.
        self[node] = hops = self._back(node, self._levels[depth - 1])
        self._depths.update((near, depth - 1) for near, _ in hops)
        return hops


def pair_finder(
    graph: Graph, route: Route, turned: bool
) -> Callable[[int, int], Iterable[EdgeRef]]:
    """Finds the pairs from a node to an anchor that seldom changes; from the anchor, if `turned`.

    Once an anchor has been asked for often enough, its pairs are put in a hash table.
    """
    from_anchor = route if turned else route.reversed()
    anchor, probes = 0, 0
    table: dict[int, list[EdgeRef]] | None = None

    def find(node: int, other: int) -> Iterable[EdgeRef]:
        nonlocal anchor, probes, table
        if other != anchor:
            anchor, probes, table = other, 0, None
        if table is not None:
            return table.get(node, ())
        probes += 1
        if probes > 1 and not probes & (probes - 1):
            hops = list(islice(graph.hops(from_anchor, anchor), most := probes * _ROWS_A_PROBE))
            if len(hops) < most:
                table = {}
                for far, edge in hops:
                    table.setdefault(far, []).append(edge)
        return graph.hops_to(route, *((other, node) if turned else (node, other)))

    return find


def nodes_along(start: int, trail: Iterable[EdgeRef]) -> list[int]:
    nodes = [start]
    for edge in trail:
        nodes.append(edge.end if edge.start == nodes[-1] else edge.start)
    return nodes


def _descents(tree: Tree, node: int) -> Iterator[Trail]:
    """Each way from a node of the tree down to its root."""
    if not tree[node]:
        yield []
        return
    trail: Trail = []
    stack = [iter(tree[node])]
    while stack:
        hop = next(stack[-1], None)
        del trail[len(stack) - 1 :]
        if hop is None:
            stack.pop()
            continue
        trail.append(hop[1])
        if tree[hop[0]]:
            stack.append(iter(tree[hop[0]]))
        else:
            yield list(trail)
