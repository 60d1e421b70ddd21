"""PageRank, by power iteration."""

from __future__ import annotations

import numpy as np

from graphdb.query.procedures.subgraph import Floats, Subgraph, Tick


def iterate(
    subgraph: Subgraph, damping: float, tolerance: float, iterations: int, tick: Tick
) -> tuple[Floats, bool]:
    """The scores, and whether the last iteration moved them by at most the tolerance in all."""
    size = len(subgraph.nodes)
    if not size:
        return np.zeros(0), True
    degrees, shares = np.diff(subgraph.bounds), damping * _shares(subgraph)
    scores: Floats = np.full(size, 1 / size)
    for _ in range(iterations):
        tick()
        passed = np.bincount(subgraph.targets, np.repeat(scores, degrees) * shares, size)
        # What no step carried, from damping or from a node with no way out, goes to all alike.
        previous, scores = scores, passed + max(1 - passed.sum(), 0) / size
        if np.abs(scores - previous).sum() <= tolerance:
            return scores, True
    return scores, False


def _shares(subgraph: Subgraph) -> Floats:
    """The part of its source's score that each step carries."""
    sources, heaviest = subgraph.sources, np.zeros(len(subgraph.nodes))
    np.maximum.at(heaviest, sources, subgraph.weights)
    # Scaled first, so that no total overflows. One that is not zero is then at least 1.
    scaled = subgraph.weights / np.where(heaviest, heaviest, 1)[sources]
    shares: Floats = scaled / np.maximum(np.bincount(sources, scaled), 1)[sources]
    return shares
