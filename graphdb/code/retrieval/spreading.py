"""Spreading relevance from the starting symbols along relationships."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from graphdb.code.retrieval.entities import FILES, Entities


class _Way(NamedTuple):
    """One direction of a relationship: what it makes of the far end, and how much that matters."""

    phrase: str
    weight: float


# Forwards and backwards. What code uses says more about it than what uses it does.
WAYS = {
    "CALLS": (_Way("called by", 1.0), _Way("calls", 0.4)),
    "REFERENCES": (_Way("used by", 0.4), _Way("uses", 0.2)),
    "INHERITS": (_Way("base of", 0.5), _Way("inherits from", 0.2)),
    "OVERRIDES": (_Way("overridden by", 0.5), _Way("overrides", 0.3)),
    "HAS_METHOD": (_Way("method of", 0.5), _Way("class of", 0.3)),
    "DEFINES": (_Way("defined in", 0.5), _Way("defines", 0.0)),
    "READS": (_Way("read by", 1.0), _Way("reads", 0.4)),
    "WRITES": (_Way("written by", 1.0), _Way("writes", 0.4)),
    "CREATES": (_Way("inserted into by", 1.0), _Way("inserts into", 0.4)),
    "DELETES": (_Way("deleted from by", 1.0), _Way("deletes from", 0.4)),
    "REFERENCES_FIELD": (_Way("used by", 0.4), _Way("uses", 0.2)),
    "CALLS_ENDPOINT": (_Way("called by", 1.0), _Way("calls", 0.4)),
    "SERVES": (_Way("served by", 0.5), _Way("serves", 1.0)),
    "DRAWS": (_Way("drawn by", 0.0), _Way("draws", 1.0)),
    "IMPLEMENTS": (_Way("implemented by", 0.4), _Way("implements", 1.0)),
}
DECAY = 0.5

_LINKS = """UNWIND $nrefs AS nref MATCH (n)%s(other) WHERE id(n) = nref
WITH nref, type(r) AS type, collect([r, other]) AS links WHERE size(links) <= $most
UNWIND links AS link WITH nref, type, link[0] AS r, link[1] AS other
WHERE NOT (other:External OR other:SourceFile OR other:Script OR other:Parameter)
RETURN nref, type, id(other), r.dispatch = true OR r.confidence = 'regex'"""
_ARROWS = ("-[r:%s]->", "<-[r:%s]-")

_STARTS = 30
_SHARPNESS = 3.0  # A match half as good as the best is much less than half as likely to be meant.
_FRONTIER = 30
_FLOOR = 0.03  # What scores less is noise, even if there is room for it.
_HUB = 200  # More relationships of one type and direction than this say nothing of any one.
_CROWDS = (12, 2)  # Beyond so many, forwards and backwards, they share what is passed on.
_DOUBTFUL = 0.3  # For a call that was matched by name alone, or goes through an override.


class Ranked(NamedTuple):
    nref: int
    score: float
    hops: int
    reason: str = "matches the task"
    via: str | None = None


def spread(
    entities: Entities, relevance: dict[int, float], types: Collection[str], hops: int, limit: int
) -> list[Ranked]:
    """The best first. A score is the entity's own relevance and all that has reached it."""
    scores = sharpened(relevance)
    frontier = dict(list(scores.items())[: _STARTS if hops else limit])
    found = {nref: Ranked(nref, 0, 0) for nref in frontier}
    for hop in range(1, hops + 1):
        gains: dict[int, float] = {}
        best: dict[int, tuple[float, str, str]] = {}
        for start, end, way, share in _steps(entities, list(frontier), types):
            gain = frontier[start] * DECAY * share
            gains[end] = gains.get(end, 0) + gain
            lead = gain, way.phrase, _short(entities, start)
            best[end] = max(best.get(end, lead), lead)
        # No crowd of weak leads makes an entity matter more than one hop from the best does.
        gains = {nref: min(gain, DECAY**hop) for nref, gain in gains.items()}
        ahead = sorted(gains, key=lambda nref: (-gains[nref] - scores.get(nref, 0), nref))
        reached = [each.nref for each in entities.read(ahead[: _STARTS + 2 * limit])]
        new = sorted((n for n in reached if n not in found), key=lambda n: (-gains[n], n))
        for nref in reached:
            scores[nref] = scores.get(nref, 0) + gains[nref]
            found.setdefault(nref, Ranked(nref, 0, hop, *best[nref][1:]))
        frontier = {nref: gains[nref] for nref in new[:_FRONTIER]}
    ranked = [found[n]._replace(score=scores[n]) for n in found if scores[n] >= _FLOOR]
    ranked.sort(key=lambda each: (-each.score, entities[each.nref].qualified_name, each.nref))
    return ranked[:limit]


def sharpened(relevance: dict[int, float]) -> dict[int, float]:
    top = max(relevance.values(), default=1)
    return {nref: (score / top) ** _SHARPNESS for nref, score in relevance.items()}


def _steps(
    entities: Entities, nrefs: list[int], types: Collection[str]
) -> Iterator[tuple[int, int, _Way, float]]:
    """Each from one of the nrefs, with the share of its score that it passes on."""
    files = [nref for nref in nrefs if entities[nref].kind in FILES]
    others = [nref for nref in nrefs if nref not in files]
    # A file's other relationships only repeat those of its symbols.
    for starts, are_files in (others, False), (files, True):
        for side, arrow in enumerate(_ARROWS):
            taken = [t for t in types if WAYS[t][side].weight and (t == "DEFINES") == are_files]
            if not (starts and taken):
                continue
            query = _LINKS % (arrow % "|".join(taken))
            rows = entities.scope.query(query, nrefs=starts, most=_HUB)
            degrees = Counter((start, type_) for start, type_, _, _ in rows)
            for start, type_, end, is_doubtful in rows:
                way = WAYS[type_][side]
                share = way.weight * min(1, _CROWDS[side] / degrees[start, type_]) ** 0.5
                if start != end:
                    yield start, end, way, share * (_DOUBTFUL if is_doubtful else 1)


def _short(entities: Entities, nref: int) -> str:
    entity = entities[nref]
    if entity.kind == "Method":
        return ".".join(entity.qualified_name.split(".")[-2:])
    return entity.name
