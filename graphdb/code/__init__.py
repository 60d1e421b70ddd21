"""Source code as instances: index a repository, and ask about it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdb.code.facts import Problem
    from graphdb.code.indexer import index
    from graphdb.code.reports import IndexReport, Stale

__all__ = ["IndexReport", "Problem", "Stale", "index"]

# Each is imported at its first use, so that a question doesn't wait for the indexer.
_HOMES = {
    "IndexReport": "reports",
    "Problem": "facts",
    "Stale": "reports",
    "index": "indexer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
