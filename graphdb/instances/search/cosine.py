"""The instances whose vectors are nearest to one, by cosine. Every vector is compared."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from graphdb.errors import ValidationError
from graphdb.instances.graph import Graph
from graphdb.instances.search.ranking import Ranked, among, best, contenders, members
from graphdb.storage import matrices
from graphdb.storage.arrays import Ints
from graphdb.values.types import brief

_ROUNDING = 2.0**-22  # More than each coordinate can add to the gap between two float32 products.


def direction(vector: Any) -> Ints:
    """What is searched for, at length 1."""
    given = matrices.coordinates(vector)
    if given is None:
        raise ValidationError(f"expected a vector or a list of numbers, got {brief(vector)}")
    if not np.isfinite(given).all():
        raise ValidationError("the vector to search for must hold finite numbers only")
    if not given.any():
        raise ValidationError("the vector to search for is all zeros, so it has no direction")
    unit: Ints = matrices.directions(given[None])[1][0]
    return unit


def search(
    graph: Graph,
    unit: Ints,
    attribute: int,
    cls: int | None,
    limit: int | None,
    tick: Callable[[], None],
) -> Ranked:
    scope = None if cls is None else members(graph, cls)
    rough, nodes, scores = unit.astype(np.float32), [], []
    for slab in matrices.slabs(graph.tx, attribute, tick):
        tick()
        places = np.arange(len(slab.nodes))
        if scope is not None and not len(places := places[among(slab.nodes, scope)]):
            continue
        if slab.rows.shape[1] != len(unit):
            raise ValidationError(
                f"the vector to search for has {len(unit)} dimensions, but the "
                f"{graph.ontology.name(attribute)!r} of "
                f"{graph.describe(int(slab.nodes[places[0]]))} has {slab.rows.shape[1]}"
            )
        # How BLAS rounds depends on a row's place, so it only chooses the rows to be scored.
        places = places[contenders((slab.rows @ rough)[places], limit, _ROUNDING * (len(unit) + 1))]
        nodes.append(slab.nodes[places])
        scores.append((slab.rows[places] * unit).sum(axis=1).clip(-1, 1))
    return best(np.concatenate(nodes), np.concatenate(scores), limit) if nodes else []
