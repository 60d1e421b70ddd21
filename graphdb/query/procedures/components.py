"""Connected components. Each function gives, for every node, the least node of its component."""

from __future__ import annotations

import numpy as np

from graphdb.query.procedures.subgraph import Subgraph, Tick, bounds_of
from graphdb.storage.arrays import Ints

# A sweep passes over every step, so a long thin graph must not get one for each node.
_SWEEPS = 12


def weak(subgraph: Subgraph, tick: Tick) -> Ints:
    """Hook each tree to its least neighbour, then flatten it: a logarithmic number of rounds."""
    roots: Ints = np.arange(len(subgraph.nodes))
    ones, others = subgraph.sources, subgraph.targets
    while len(ones):
        tick()
        np.minimum.at(roots, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(further := roots[roots], roots):
            roots = further
        ones, others = _between(roots, ones, others)
    return roots


def strong(subgraph: Subgraph, tick: Tick) -> Ints:
    """Merge the cycles through the busiest node on arrays, then give the rest to Tarjan.

    Most large graphs have one component that holds nearly all the steps, so little is left.
    """
    size, sources, targets = len(subgraph.nodes), subgraph.sources, subgraph.targets
    merged = np.arange(size)
    if not len(sources):
        return merged
    hub = int(np.argmax(np.diff(subgraph.bounds) * np.bincount(targets, minlength=size)))
    ahead, behind = (
        _near(hub, sources, targets, size, tick),
        _near(hub, targets, sources, size, tick),
    )
    merged[ahead & behind] = hub
    sources, targets = _between(merged, sources, targets)
    by_source = targets[np.argsort(sources, kind="stable")]
    leaders = np.array(_tarjan(bounds_of(sources, size).tolist(), by_source.tolist(), tick))[merged]
    least = np.full(size, size)
    np.minimum.at(least, leaders, np.arange(size))
    return least.take(leaders)


def _between(groups: Ints, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """The steps from one group of nodes to another."""
    sources, targets = groups[sources], groups[targets]
    crossing = sources != targets
    return sources[crossing], targets[crossing]


def _near(node: int, sources: Ints, targets: Ints, size: int, tick: Tick) -> Ints:
    """The mask of the nodes that are a few steps from one."""
    reached = np.zeros(size, bool)
    reached[node] = True
    for _ in range(_SWEEPS):
        tick()
        before = np.count_nonzero(reached)
        reached[targets[reached[sources]]] = True
        if np.count_nonzero(reached) == before:
            break
    return reached


def _tarjan(bounds: list[int], targets: list[int], tick: Tick) -> list[int]:
    """For each node, the first of its strong component that a depth-first search meets."""
    size = len(bounds) - 1
    leaders = list(range(size))
    # 0 until a node is met, then the lowest place on `pending` that it is known to reach.
    lows, finished = [0] * size, size + 1
    pending: list[int] = []
    for root in range(size):
        if lows[root] or bounds[root] == bounds[root + 1]:
            continue
        pending.append(root)
        lows[root] = 1
        trail = [(root, 1, iter(targets[bounds[root] : bounds[root + 1]]))]
        while trail:
            tick()
            node, place, rest = trail[-1]
            for other in rest:
                low = lows[other]
                if not low:
                    pending.append(other)
                    lows[other] = len(pending)
                    onward = iter(targets[bounds[other] : bounds[other + 1]])
                    trail.append((other, len(pending), onward))
                    break
                if low < lows[node]:
                    lows[node] = low
            else:
                trail.pop()
                if lows[node] == place:
                    for member in pending[place - 1 :]:
                        leaders[member], lows[member] = node, finished
                    del pending[place - 1 :]
                else:
                    caller = trail[-1][0]
                    lows[caller] = min(lows[caller], lows[node])
    return leaders
