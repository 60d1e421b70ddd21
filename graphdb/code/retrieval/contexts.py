"""The code that matters for a task, within a budget."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code.answers.scope import reading
from graphdb.code.retrieval import pieces
from graphdb.code.retrieval.entities import Entities
from graphdb.code.retrieval.packing import pack
from graphdb.code.retrieval.pieces import Piece
from graphdb.code.retrieval.searching import check_count, relevance
from graphdb.code.retrieval.sources import Sources
from graphdb.code.retrieval.spreading import WAYS, spread
from graphdb.errors import ValidationError, did_you_mean

if TYPE_CHECKING:
    from graphdb.code.retrieval.models import Given

_MOST_HOPS = 3
_MOST_NODES = 100
_MOST_NAMED = 3


class Context(Struct):
    """`pieces` has the best first. `tokens` is the size of their `markdown`, at 4 bytes each.

    `truncated` says that a larger budget would show more.
    """

    pieces: list[Piece]
    markdown: str
    tokens: int
    warnings: list[str]
    truncated: bool = False

    def __repr__(self) -> str:
        return f"<Context: pieces={len(self.pieces)}, tokens={self.tokens}>"


def context(
    db: Project | Environment,
    task: str,
    *,
    budget: int = 8000,
    hops: int = _MOST_HOPS,
    limit: int = _MOST_NODES,
    relationships: Collection[str] | None = None,
    mode: str = "text",
    repository: str | None = None,
    model: Given | None = None,
) -> Context:
    """Search for the task, follow relationships from what is found, and fill `budget` tokens.

    At most `limit` entities are given, none more than `hops` from a match. `relationships` are the
    types to follow, in both directions. `mode` and `model` are as for `search`.
    """
    check_count("budget", budget, 1)
    check_count("hops", hops, 0, _MOST_HOPS)
    check_count("limit", limit, 1, _MOST_NODES)
    types = _types(relationships)
    with reading(db, repository, "regex") as scope:
        entities, sources = Entities(scope), Sources(scope.db)
        scores, warnings = relevance(entities, sources, task, mode, model, limit)
        ranked = spread(entities, scores, types, hops, limit)
        found, truncated = pack(entities, sources, ranked, min(budget, 1 << 40))
        files = {file for each in found if (file := entities[each.nref].file)}
        lost = sorted(file.path for file in files if sources[file] is None)
    if lost:
        more = f" and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
        warnings.append(
            f"no code is shown from {', '.join(lost[:_MOST_NAMED])}{more}, as the text that was "
            "indexed is not to be had; run `graphdb code index`"
        )
    if ranked and not found:
        warnings.append(f"nothing that was found fits a budget of {budget:,}")
    text = pieces.markdown(found, entities.has_several_repositories)
    return Context(
        found, text, -(-pieces.size(text) // pieces.BYTES_PER_TOKEN), warnings, truncated
    )


def _types(given: Collection[str] | None) -> list[str]:
    if given is None:
        return list(WAYS)
    if isinstance(given, str) or not isinstance(given, Collection):
        raise ValidationError(f"relationships must be a list of types, not {given!r:.60}")
    for each in given:
        if not isinstance(each, str) or each not in WAYS:
            hint = did_you_mean(str(each).upper(), WAYS) or f"; it follows {', '.join(WAYS)}"
            raise ValidationError(f"a context can't follow {each!r:.60}{hint}")
    return [each for each in WAYS if each in given]
