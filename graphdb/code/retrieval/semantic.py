"""Ranking by meaning: an entity's own vector and its neighbours', fused."""

from __future__ import annotations

from graphdb import Vector
from graphdb.code.answers.scope import Scope
from graphdb.code.retrieval.embedding import Remembered, array_of
from graphdb.code.retrieval.entities import IN_SCOPE
from graphdb.code.retrieval.models import Given
from graphdb.errors import NotFoundError

_NEAREST = f"""CALL db.searchVectors($vector, $attribute, {{limit: $among}}) YIELD node AS n
RETURN id(n), {IN_SCOPE}"""
_VECTORS = """UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref
RETURN nref, n._text_vector, n._neighbour_vector"""
_BEHIND = """MATCH (r:Repository) WHERE ($repository IS NULL OR r.name = $repository)
  AND (r._model_probe IS NULL OR coalesce(r._embedded_run, '') <> r._graph_run)
RETURN r.name ORDER BY r.name"""

_CANDIDATES = 100
_NEIGHBOURS_SHARE = 0.25


def scores(
    scope: Scope, text: str, model: Given | None, limit: int, also: list[int]
) -> dict[int, float]:
    """The fused cosines of the nearest entities, and of those in `also`."""
    if (remembered := Remembered.of(scope.db)) is None:
        raise NotFoundError(
            "the code has no vectors; make them with `graphdb code embed`, or search by text"
        )
    query = remembered.model(model)([text], len(remembered.probe))[0]
    if not query.any():
        return {}
    nrefs = set(also)
    for attribute in "_text_vector", "_neighbour_vector":
        nrefs.update(_nearest(scope, Vector(query.tolist()), attribute, max(limit, _CANDIDATES)))
    found = {}
    for nref, *vectors in scope.query(_VECTORS, nrefs=sorted(nrefs)):
        cosines = [float(array_of(each) @ query) for each in vectors if isinstance(each, Vector)]
        if cosines:  # With no neighbours, its own vector stands for them.
            found[nref] = (1 - _NEIGHBOURS_SHARE) * cosines[0] + _NEIGHBOURS_SHARE * cosines[-1]
    return found


def warnings(scope: Scope) -> list[str]:
    return [
        f"{name} has been indexed since it was embedded; run `graphdb code embed`"
        for (name,) in scope.query(_BEHIND)
    ]


def _nearest(scope: Scope, vector: Vector, attribute: str, limit: int) -> list[int]:
    """The search widens until enough of its hits are live and in the repository."""
    among = limit
    while True:
        rows = scope.query(_NEAREST, vector=vector, attribute=attribute, among=among)
        found = [nref for nref, is_in_scope in rows if is_in_scope]
        if len(found) >= limit or len(rows) < among:
            return found[:limit]
        among *= 4
