"""Source code as instances: index a repository, and ask about it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdb.code.answers.asking import Answer, ask, questions
    from graphdb.code.answers.catalog import Question
    from graphdb.code.answers.names import AmbiguousNameError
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
    from graphdb.code.reports import IndexReport, Rename, Stale

__all__ = [
    "AmbiguousNameError",
    "Answer",
    "Change",
    "Dropped",
    "FactsError",
    "FileContent",
    "Impact",
    "IndexReport",
    "MergedFile",
    "MergedSyncs",
    "Problem",
    "Question",
    "Rename",
    "Slice",
    "Stale",
    "Sync",
    "ask",
    "cat",
    "diff",
    "drop_syncs",
    "impact",
    "index",
    "load",
    "questions",
    "slice",
    "snapshot",
    "syncs",
]

# Each is imported at its first use, so that a question doesn't wait for the indexer.
_HOMES = {
    "AmbiguousNameError": "answers.names",
    "Answer": "answers.asking",
    "Change": "history.reading",
    "Dropped": "history.dropping",
    "FactsError": "loading.loader",
    "FileContent": "history.reading",
    "Impact": "answers.reach",
    "IndexReport": "reports",
    "MergedFile": "history.reading",
    "MergedSyncs": "history.reading",
    "Problem": "facts",
    "Question": "answers.catalog",
    "Rename": "reports",
    "Slice": "flow.slicing",
    "Stale": "reports",
    "Sync": "history.records",
    "ask": "answers.asking",
    "cat": "history.reading",
    "diff": "history.reading",
    "drop_syncs": "history.dropping",
    "impact": "answers.reach",
    "index": "indexer",
    "load": "loading.loader",
    "questions": "answers.asking",
    "slice": "flow.slicing",
    "snapshot": "history.reading",
    "syncs": "history.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
