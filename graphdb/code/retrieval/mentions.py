"""Finding words that are only in code. The files are read, so that indexing pays nothing for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.answers.question import within
from graphdb.code.retrieval import words
from graphdb.code.retrieval.entities import Entities, Entity
from graphdb.code.retrieval.sources import Sources

_FILES = f"""MATCH (n:SourceFile) WHERE n.stale IS NULL AND {within("n")}
RETURN id(n) ORDER BY n.path, id(n)"""
_DEFINED = "MATCH (file)-[:DEFINES]->(n) WHERE id(file) = $file RETURN id(n) ORDER BY id(n)"

_PART_START = r"(?:(?<![A-Za-z])|(?=[A-Z][a-z])|(?<![A-Z])(?=[A-Z]))"
_MOST_WORDS = 3  # A longer text is prose, and nearly always has some word that the index lacks.


def holders(
    entities: Entities, sources: Sources, text: str, candidates: list[Entity], limit: int
) -> dict[int, float]:
    """Those whose code has a word that no candidate is named or documented by, `limit` a word.

    Each comes with the share of the text's words that it was found for.
    """
    given = {word.lower(): words.terms(word) for word in words.identifiers(text)}
    if len(given) > _MOST_WORDS:
        return {}
    known = {
        term
        for each in candidates
        for term in words.terms(f"{each.qualified_name} {each.signature} {each.docstring}")
    }
    found = {word: set[int]() for word, terms in given.items() if terms and terms[-1] not in known}
    if not found:
        return {}
    for nref, file in entities.files(nref for (nref,) in entities.scope.query(_FILES)).items():
        if not (wanted := [word for word in found if len(found[word]) < limit]):
            break
        code = sources.text(file) or ""
        lowered = code.lower()
        for word in wanted:
            if word in lowered and (lines := list(_lines_with(word, code))):
                found[word].update(_innermost(entities, nref, lines))
    shares: dict[int, float] = {}
    for nrefs in found.values():
        for nref in nrefs:
            shares[nref] = shares.get(nref, 0) + 1 / len(given)
    return shares


def _lines_with(word: str, code: str) -> Iterator[int]:
    """As whole parts of an identifier: `urlsafe` is in `URLSafeSigner`, and `rl` is not."""
    pattern = re.compile(rf"{_PART_START}(?i:{re.escape(word)})(?![a-z])")
    for number, line in enumerate(code.split("\n"), 1):
        if word in line.lower() and pattern.search(line):
            yield number


def _innermost(entities: Entities, file: int, lines: list[int]) -> Iterator[int]:
    defined = entities.read(nref for (nref,) in entities.scope.query(_DEFINED, file=file))
    spans = [(range(each.line or 0, (each.end_line or 0) + 1), each) for each in defined]
    spans.sort(key=lambda pair: (pair[1].kind == "Script", len(pair[0])))
    for line in lines:
        yield next((each.nref for span, each in spans if line in span), file)
