"""Searching code by its words, by its meaning, or by both."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code.answers.scope import reading
from graphdb.code.retrieval import lexical
from graphdb.code.retrieval.entities import Entities, Entity
from graphdb.code.retrieval.sources import Sources
from graphdb.errors import ValidationError, did_you_mean

if TYPE_CHECKING:
    from graphdb.code.retrieval.models import Given

MODES = ("text", "semantic", "hybrid")
_TEXT_SHARE = 0.6


class Match(NamedTuple):
    """An entity that a search found. `summary` is the first line of its docstring."""

    score: float
    qualified_name: str
    kind: str
    file: str | None
    line: int | None
    signature: str | None
    summary: str | None
    repository: str | None
    nref: int


class Matches(Struct):
    """The best is first."""

    matches: list[Match]
    warnings: list[str]


def search(
    db: Project | Environment,
    text: str,
    *,
    mode: str = "text",
    repository: str | None = None,
    limit: int = 10,
    model: Given | None = None,
) -> Matches:
    """The symbols, files, tables, screens and the like that fit a text best. None is stale.

    The modes "semantic" and "hybrid" need `embed` to have run, and take the model that it
    remembered. If that was a function, give it as `model`.
    """
    check_count("limit", limit, 1)
    with reading(db, repository, "regex") as scope:
        entities = Entities(scope)
        scores, warnings = relevance(entities, Sources(scope.db), text, mode, model, limit)
        found = list(scores.items())[:limit]
        return Matches([_match(entities[nref], score) for nref, score in found], warnings)


def relevance(
    entities: Entities, sources: Sources, text: str, mode: str, model: Given | None, limit: int
) -> tuple[dict[int, float], list[str]]:
    """Scores by nref, the best first, and warnings. There may be more than `limit`."""
    if not isinstance(text, str) or not text.strip():
        raise ValidationError(f"expected some text to search for, got {text!r:.60}")
    if mode not in MODES:
        hint = did_you_mean(str(mode), MODES)
        raise ValidationError(f"mode must be one of {', '.join(MODES)}, not {mode!r:.60}{hint}")
    if mode == "text" and model is not None:
        raise ValidationError("a model is of use only in the modes semantic and hybrid")
    text, limit = text.encode(errors="replace").decode(), min(limit, lexical.EVERY)
    scores = {} if mode == "semantic" else lexical.scores(entities, sources, text, limit)
    warnings = []
    if mode != "text":
        from graphdb.code.retrieval import semantic

        cosines = semantic.scores(entities.scope, text, model, limit, list(scores))
        scores = cosines if mode == "semantic" else _fused(scores, cosines)
        warnings = semantic.warnings(entities.scope)
    found = entities.read(nref for nref, score in scores.items() if score > 0)
    found.sort(key=lambda each: (-scores[each.nref], each.qualified_name, each.nref))
    return {each.nref: scores[each.nref] for each in found}, warnings


def check_count(name: str, value: object, least: int, most: int | None = None) -> None:
    if type(value) is not int or value < least or (most is not None and value > most):
        bounds = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise ValidationError(f"{name} must be an integer {bounds}, not {value!r:.60}")


def _fused(by_text: dict[int, float], cosines: dict[int, float]) -> dict[int, float]:
    """Each counts as a share of the best of its kind."""
    top = max([*cosines.values(), 1e-9])
    return {
        nref: _TEXT_SHARE * by_text.get(nref, 0)
        + (1 - _TEXT_SHARE) * max(cosines.get(nref, 0), 0) / top
        for nref in by_text.keys() | cosines.keys()
    }


def _match(entity: Entity, score: float) -> Match:
    file, summary = entity.file, entity.docstring.strip().partition("\n")[0]
    return Match(
        score=score,
        qualified_name=entity.qualified_name,
        kind=entity.kind,
        file=file.path if file else None,
        line=entity.line,
        signature=entity.signature or None,
        summary=summary or None,
        repository=file.repository if file else None,
        nref=int(entity.nref),
    )
