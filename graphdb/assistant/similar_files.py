"""The files of a repository that are most like one: by embeddings, or by the graph and words."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from graphdb import Vector
from graphdb.code.answers.scope import Scope
from graphdb.code.history.records import Version
from graphdb.code.retrieval import words
from graphdb.code.retrieval.embedding import array_of
from graphdb.code.retrieval.models import Matrix

_VECTORS = """UNWIND $nrefs AS nref MATCH (file)<-[:Parent*0..]-(n)
WHERE id(file) = nref AND n._text_vector IS NOT NULL AND n.stale IS NULL
RETURN nref, n._text_vector"""
_NEAREST = """CALL db.searchVectors($vector, '_text_vector', {limit: $among}) YIELD node
OPTIONAL MATCH (node)-[:Parent*0..]->(file:SourceFile) RETURN id(file)"""
_CANDIDATES = 50  # Files.


def most_similar(
    scope: Scope, path: str, versions: Mapping[str, Version], nrefs: Mapping[str, int], count: int
) -> list[str]:
    """Paths among `nrefs`, the nearest first. Those with no vectors come after those with some."""
    others = {p: n for p, n in nrefs.items() if p != path and versions[p].byte_count}
    found = _by_vectors(scope, nrefs[path], others) if path in nrefs else []
    if len(found) < count:
        found += _by_graph_and_words(path, versions, others)
    return list(dict.fromkeys(found))[:count]


def _by_vectors(scope: Scope, nref: int, others: Mapping[str, int]) -> list[str]:
    """The entities nearest to a file's centroid name the files whose centroids are compared."""
    own = _centroids(scope, [nref]).get(nref)
    if own is None:
        return []
    paths, among = {nref: path for path, nref in others.items()}, 4 * _CANDIDATES
    while True:
        rows = scope.query(_NEAREST, vector=Vector(own.tolist()), among=among)
        near = list(dict.fromkeys(file for (file,) in rows if file in paths))
        if len(near) >= min(_CANDIDATES, len(paths)) or len(rows) < among:
            break
        among *= 4
    centroids = _centroids(scope, near[:_CANDIDATES])
    return _ranked({paths[n]: float(c @ own) for n, c in centroids.items() if len(c) == len(own)})


def _centroids(scope: Scope, nrefs: list[int]) -> dict[int, Matrix]:
    """The direction of each file with all it defines. Its own vector tells little but its name."""
    sums: dict[int, Matrix] = {}
    for nref, vector in scope.query(_VECTORS, nrefs=nrefs):
        if isinstance(vector, Vector) and len(vector) == len(sums.get(nref, vector)):
            sums[nref] = sums.get(nref, 0) + array_of(vector)
    return {nref: each / np.linalg.norm(each) for nref, each in sums.items() if each.any()}


def _by_graph_and_words(
    path: str, versions: Mapping[str, Version], others: Collection[str]
) -> list[str]:
    """A file is among its own links, so a direct dependency counts as well as a shared one."""
    links = {each: {each} for each in (path, *others)}
    terms = {}
    for each in links:
        for other in versions[each].dependency_paths:
            links[each].add(other)
            links.get(other, set()).add(each)
        names = [name.rpartition(".")[2] for name in versions[each].symbol_names]
        terms[each] = set(words.terms(" ".join([each, *names])))
    by_links, by_terms = _cosines(path, links), _cosines(path, terms)
    return _ranked({each: by_links[each] + by_terms[each] for each in others})


def _cosines(path: str, features: Mapping[str, set[str]]) -> dict[str, float]:
    """Each feature is weighted by its rarity."""
    holders = Counter(feature for each in features.values() for feature in each)
    squares = {feature: math.log(1 + len(features) / n) ** 2 for feature, n in holders.items()}

    def weight(some: Iterable[str]) -> float:
        return math.fsum(squares[each] for each in some)  # Exact, so a set's order breaks no tie.

    own, found = features[path], defaultdict[str, float](float)
    own_weight = weight(own)
    for other, each in features.items():
        if shared := own & each:
            found[other] = weight(shared) / math.sqrt(own_weight * weight(each))
    return found


def _ranked(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores, key=lambda path: (-scores[path], path))
