"""What both searches share: the instances that may be found, and the best of the scored."""

from __future__ import annotations

import numpy as np

from graphdb.instances.graph import Graph
from graphdb.storage.arrays import Ints
from graphdb.storage.keys import FIRST_ROW
from graphdb.storage.transaction import MEMBERSHIP

Ranked = list[tuple[int, float]]  # Nodes with their scores.


def members(graph: Graph, cls: int) -> Ints:
    """Those of the class and its subclasses, sorted. One may be there several times."""
    classes = graph.populated(graph.ontology.family(cls))
    rows = b"".join(graph.tx.row_entries(MEMBERSHIP, FIRST_ROW, -each) for each in classes)
    return np.sort(np.frombuffer(rows, np.int64)[::2], kind="stable")


def among(nodes: Ints, ordered: Ints) -> Ints:
    """A mask of the nodes that are in a sorted array."""
    mask: Ints = ordered.searchsorted(nodes, "right") > ordered.searchsorted(nodes)
    return mask


def contenders(scores: Ints, limit: int | None, margin: float = 0) -> Ints:
    """The places of the best scores, and of all that are within the margin of the last of them."""
    if limit is None or limit >= len(scores):
        return np.arange(len(scores))
    if not limit:
        return np.arange(0)
    return np.flatnonzero(scores >= np.partition(scores, -limit)[-limit] - margin)


def best(nodes: Ints, scores: Ints, limit: int | None) -> Ranked:
    """The highest score first, and among equals the lowest nref."""
    places = contenders(scores, limit)
    places = places[np.lexsort((nodes[places], -scores[places]))][:limit]
    return list(zip(nodes[places].tolist(), scores[places].tolist(), strict=True))
