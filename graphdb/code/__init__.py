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
    from graphdb.code.indexer import index
    from graphdb.code.loading.loader import FactsError, load
    from graphdb.code.reports import IndexReport, Stale

__all__ = [
    "AmbiguousNameError",
    "Answer",
    "FactsError",
    "Impact",
    "IndexReport",
    "Problem",
    "Question",
    "Slice",
    "Stale",
    "ask",
    "impact",
    "index",
    "load",
    "questions",
    "slice",
]

# Each is imported at its first use, so that a question doesn't wait for the indexer.
_HOMES = {
    "AmbiguousNameError": "answers.names",
    "Answer": "answers.asking",
    "FactsError": "loading.loader",
    "Impact": "answers.reach",
    "IndexReport": "reports",
    "Problem": "facts",
    "Question": "answers.catalog",
    "Slice": "flow.slicing",
    "Stale": "reports",
    "ask": "answers.asking",
    "impact": "answers.reach",
    "index": "indexer",
    "load": "loading.loader",
    "questions": "answers.asking",
    "slice": "flow.slicing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
