"""Ranking by words. The engine's index finds candidates, which are then read, code and all."""

from __future__ import annotations

import math
from collections import Counter

from graphdb.code.facts import PROSE
from graphdb.code.retrieval import mentions, words
from graphdb.code.retrieval.entities import IN_SCOPE, Entities, Entity
from graphdb.code.retrieval.sources import Sources

_HITS = f"""CALL db.searchText($words, $attributes, {{limit: $every}}) YIELD node AS n, score
WITH n, score WHERE {IN_SCOPE} RETURN id(n), score LIMIT $limit"""
_AROUND = """UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref
  AND COUNT { (n)%(arrow)s() } <= $most
MATCH (n)%(arrow)s(other:Function) RETURN id(other)"""

EVERY = 1 << 40
_CANDIDATES = 120  # From each search of the index.
_LEADS = 20  # The best of those also bring their methods and their users, if they have few.
_FEW = 30
_LONGEST_BODY = 12_000  # Characters.

# Of BM25F: each field's weight, and how far its length counts against it.
_K1 = 2.0
_FIELDS = {
    "name": (4.0, 0.5),
    "owner": (1.5, 0.3),
    "signature": (1.0, 0.5),
    "docstring": (0.5, 0.9),
    "body": (0.6, 0.75),
}
_INDEX_SHARE = 0.05  # The engine knows more scripts than `words` does.
_PRIORS = {"Function": 1.0, "Method": 1.0, "Class": 0.9}
_OTHER_PRIOR = 0.7


def scores(entities: Entities, sources: Sources, text: str, limit: int) -> dict[int, float]:
    """Above 0, and 1 for the best. An entity that the text names exactly is ahead of the rest."""
    wanted = words.without_stop_words(text)
    indexed = _candidates(entities, words.with_inflections(wanted), max(limit, _CANDIDATES))
    pool = entities.read(indexed)
    mentioning = mentions.holders(entities, sources, wanted, pool, max(limit, _CANDIDATES))
    pool = entities.read([*indexed, *mentioning])
    read = _bm25f(Counter(words.terms(wanted)), [_fields(each, sources) for each in pool])
    top_read, top_indexed = max(read, default=0) or 1, max(indexed.values(), default=1)
    name, found = text.strip().removesuffix("()"), {}
    for each, score in zip(pool, read, strict=True):
        score = score / top_read + _INDEX_SHARE * indexed.get(each.nref, 0) / top_indexed
        score += mentioning.get(each.nref, 0)
        score *= _PRIORS.get(each.kind, _OTHER_PRIOR)
        if name == each.name or f".{each.qualified_name}".endswith(f".{name}"):
            score += 1 + _INDEX_SHARE
        if score:
            found[each.nref] = score
    top = max(found.values(), default=1)
    return {nref: score / top for nref, score in found.items()}


def _candidates(entities: Entities, text: str, limit: int) -> dict[int, float]:
    """With the engine's scores. Long docstrings would crowd out names in a single search."""
    scope, found = entities.scope, dict[int, float]()
    leads = []
    for attributes in ["name", "signature"], PROSE:
        rows = scope.query(_HITS, words=text, attributes=attributes, every=EVERY, limit=limit)
        leads += [nref for nref, _ in rows[:_LEADS]]
        for nref, score in rows:
            found[nref] = found.get(nref, 0) + score
    for arrow in "-[:HAS_METHOD]->", "<-[:CALLS|REFERENCES]-":
        for (nref,) in scope.query(_AROUND % {"arrow": arrow}, nrefs=leads, most=_FEW):
            found.setdefault(nref, 0)
    return found


def _fields(entity: Entity, sources: Sources) -> list[list[str]]:
    body = ""
    if entity.kind in ("Function", "Method", "Variable") and entity.file and entity.line:
        lines = sources[entity.file] or []
        body = "\n".join(lines[entity.line - 1 : entity.end_line or entity.line])[:_LONGEST_BODY]
    owner = " ".join(entity.qualified_name.split(".")[-3:-1])
    signature = entity.signature.replace(entity.name, "", 1)
    return [words.terms(each) for each in (entity.name, owner, signature, entity.docstring, body)]


def _bm25f(query: Counter[str], documents: list[list[list[str]]]) -> list[float]:
    """A term's rarity is that among the candidates, which is what tells them apart."""
    means = [
        sum(map(len, field)) / (sum(map(bool, field)) or 1)
        for field in zip(*documents, strict=True)
    ]
    weighted = []
    for document in documents:
        frequencies: dict[str, float] = {}
        for terms, mean, (weight, b) in zip(document, means, _FIELDS.values(), strict=True):
            for term in filter(query.__contains__, terms):
                share = weight / (1 - b + b * len(terms) / mean)
                frequencies[term] = frequencies.get(term, 0) + share
        weighted.append(frequencies)
    holders = Counter(term for each in weighted for term in each)
    worth = {
        term: math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) * (1 + math.log(query[term]))
        for term, n in holders.items()
    }
    return [sum(worth[term] * f / (f + _K1) for term, f in each.items()) for each in weighted]
