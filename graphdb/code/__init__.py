"""Source code as instances: index a repository, and ask about it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdb.code.answers.asking import Answer, ask, questions
    from graphdb.code.answers.names import AmbiguousNameError
    from graphdb.code.answers.question import Question
    from graphdb.code.answers.reach import Impact, impact
    from graphdb.code.facts import Problem
    from graphdb.code.flow.slicing import Slice, slice
    from graphdb.code.history.dropping import Dropped, drop_syncs
    from graphdb.code.history.reading import (
        Change,
        FileContent,
        MergedFile,
        MergedSyncs,
        cat,
        diff,
        snapshot,
        syncs,
    )
    from graphdb.code.history.records import Sync
    from graphdb.code.indexer import index
    from graphdb.code.loading.loader import FactsError, load
    from graphdb.code.outcomes.loading import ResultsReport, drop_results, results
    from graphdb.code.reports import IndexReport, Rename, Stale
    from graphdb.code.retrieval.contexts import Context, context
    from graphdb.code.retrieval.embedding import EmbedReport, embed
    from graphdb.code.retrieval.pieces import Piece
    from graphdb.code.retrieval.searching import Match, Matches, search
    from graphdb.code.scheduling.records import Schedule, drop_schedule, schedule, schedules
    from graphdb.code.scheduling.watching import WatchEvent, watch

__all__ = [
    "AmbiguousNameError",
    "Answer",
    "Change",
    "Context",
    "Dropped",
    "EmbedReport",
    "FactsError",
    "FileContent",
    "Impact",
    "IndexReport",
    "Match",
    "Matches",
    "MergedFile",
    "MergedSyncs",
    "Piece",
    "Problem",
    "Question",
    "Rename",
    "ResultsReport",
    "Schedule",
    "Slice",
    "Stale",
    "Sync",
    "WatchEvent",
    "ask",
    "cat",
    "context",
    "diff",
    "drop_results",
    "drop_schedule",
    "drop_syncs",
    "embed",
    "impact",
    "index",
    "load",
    "questions",
    "results",
    "schedule",
    "schedules",
    "search",
    "slice",
    "snapshot",
    "syncs",
    "watch",
]

# Each is imported at its first use, so that a question doesn't wait for the indexer.
_HOMES = {
    "AmbiguousNameError": "answers.names",
    "Answer": "answers.asking",
    "Change": "history.reading",
    "Context": "retrieval.contexts",
    "Dropped": "history.dropping",
    "EmbedReport": "retrieval.embedding",
    "FactsError": "loading.loader",
    "FileContent": "history.reading",
    "Impact": "answers.reach",
    "IndexReport": "reports",
    "Match": "retrieval.searching",
    "Matches": "retrieval.searching",
    "MergedFile": "history.reading",
    "MergedSyncs": "history.reading",
    "Piece": "retrieval.pieces",
    "Problem": "facts",
    "Question": "answers.question",
    "Rename": "reports",
    "ResultsReport": "outcomes.loading",
    "Schedule": "scheduling.records",
    "Slice": "flow.slicing",
    "Stale": "reports",
    "Sync": "history.records",
    "WatchEvent": "scheduling.watching",
    "ask": "answers.asking",
    "cat": "history.reading",
    "context": "retrieval.contexts",
    "diff": "history.reading",
    "drop_results": "outcomes.loading",
    "drop_schedule": "scheduling.records",
    "drop_syncs": "history.dropping",
    "embed": "retrieval.embedding",
    "impact": "answers.reach",
    "index": "indexer",
    "load": "loading.loader",
    "questions": "answers.asking",
    "results": "outcomes.loading",
    "schedule": "scheduling.records",
    "schedules": "scheduling.records",
    "search": "retrieval.searching",
    "slice": "flow.slicing",
    "snapshot": "history.reading",
    "syncs": "history.reading",
    "watch": "scheduling.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
