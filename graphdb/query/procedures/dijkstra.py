"""Dijkstra's algorithm. It costs what it visits, however large the rest of the graph is."""

from __future__ import annotations

from heapq import heappop, heappush

from graphdb.query.procedures.subgraph import Subgraph, Tick
from graphdb.values.refs import PathRef


def cheapest_path(
    subgraph: Subgraph, source: int, target: int, tick: Tick
) -> tuple[PathRef, float] | None:
    # A memoryview gives Python's own numbers, and slices faster than an array.
    bounds, targets, weights = subgraph.bounds.data, subgraph.targets.data, subgraph.weights.data
    costs, arrivals, queue = {source: 0.0}, dict[int, int](), [(0.0, source)]
    while queue:
        tick()
        cost, node = heappop(queue)
        if node == target:
            return _path(subgraph, arrivals, target), cost
        if cost > costs[node]:
            continue
        for step in range(bounds[node], bounds[node + 1]):
            other, offer = targets[step], cost + weights[step]
            if other not in costs or offer < costs[other]:
                costs[other], arrivals[other] = offer, step
                heappush(queue, (offer, other))
    return None


def _path(subgraph: Subgraph, arrivals: dict[int, int], target: int) -> PathRef:
    """Walk back along the step by which each node was reached."""
    nodes, edges = [target], []
    while (step := arrivals.get(nodes[-1])) is not None:
        nodes.append(int(subgraph.sources[step]))
        edges.append(subgraph.edge(step))
    return PathRef(tuple(subgraph.nodes[nodes[::-1]].tolist()), tuple(reversed(edges)))
