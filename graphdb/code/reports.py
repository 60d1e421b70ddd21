"""What a run says when it is done."""

from __future__ import annotations

from msgspec import Struct

from graphdb.code.facts import Problem
from graphdb.errors import ConstraintError


class Stale(Struct, frozen=True):
    """An entity that is no longer found. `callers` called it, and now can't resolve that call."""

    cls: str
    qualified_name: str
    path: str | None
    callers: list[str]


class Rename(Struct, frozen=True):
    """An entity that has another qualified name or path. `callers` still use the old name."""

    cls: str
    old_name: str
    new_name: str
    old_path: str
    new_path: str
    similarity: float
    callers: list[str]


class IndexReport(Struct, frozen=True):
    """What a run left in the graph, and what it changed.

    `files`, `symbols`, `relationships` and `unresolved_calls` count all that the repository now has
    from this producer. `parsed` is how many files were read anew. `stats` has `nodes_created`,
    `nodes_updated` and `nodes_deleted`, and the same for relationships. `stale` lists what is no
    longer found, and with `pruned` has just been deleted. `undeclared` is a wipe's audit: the
    classes and relationships in the project that nobody has declared. `sync_id` and `renamed`
    come from indexing, and not from loading facts.
    """

    repository: str
    run: str
    files: int
    parsed: int
    symbols: int
    relationships: int
    unresolved_calls: int
    stats: dict[str, int]
    stale: list[Stale]
    pruned: bool
    problems: list[Problem]
    undeclared: list[str] = []
    renamed: list[Rename] = []
    sync_id: int | None = None


class WipeRefused(ConstraintError):
    """A wipe would delete what users have added. `loss` says what."""

    def __init__(self, loss: str, remedy: str = "force=True") -> None:
        super().__init__(f"{loss}; nothing was changed, and {remedy} wipes all the same")
        self.loss = loss
