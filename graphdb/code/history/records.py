"""Syncs and versions of files, as they are in the graph.

A `FileVersion` is in each complete sync of its repository from `first_sync_id` to `last_sync_id`,
which it lacks while it is current. So a sync writes nothing for a file that has not changed.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from graphdb import DateTime, Project, Result
from graphdb.code import writes
from graphdb.errors import StorageError

T = TypeVar("T")

COMPLETE = "complete"
_FEW = 64  # For fewer nodes than this, a bulk write takes longer to start than it saves.


class Sync(Struct, frozen=True):
    """One run. `status` is `complete`, `failed` or `interrupted`, and only the first has files.

    `git_revision` is the commit that was read or checked out, and `git_ref` the `rev` that was
    asked for. `file_count` counts all the files that it remembers, and `changed_count` those that
    it found added, changed or removed. The other counts are those of its `IndexReport`.
    """

    sync_id: int
    repository: str
    started_at: datetime
    status: str
    git_revision: str | None = None
    git_ref: str | None = None
    file_count: int = 0
    changed_count: int = 0
    source_file_count: int = 0
    symbol_count: int = 0
    relationship_count: int = 0
    problem_count: int = 0
    failure: str | None = None


class Version(Struct, gc=False):
    """A `FileVersion`'s values. The four lists of its symbols are in step."""

    repository: str
    file_path: str
    content_hash: str
    byte_count: int
    chunk_hashes: list[str]
    symbol_names: list[str]
    symbol_classes: list[str]
    symbol_lines: list[int]
    symbol_end_lines: list[int]
    dependency_paths: list[str]
    first_sync_id: int
    last_sync_id: int | None = None
    _outline: str = ""  # A hash of the symbols and dependencies.

    def is_in(self, sync_id: int) -> bool:
        return self.first_sync_id <= sync_id <= (self.last_sync_id or sync_id)


def span(values: dict[str, Any]) -> tuple[int, int]:
    """A symbol's first and last line, or zeros."""
    first = line if type(line := values.get("line")) is int else 0
    return first, last if type(last := values.get("end_line")) is int else first


def query(db: Project, text: str, **parameters: Any) -> Result:
    """It never stops to build a whole graph's arrays."""
    return db.query(f"CYPHER runtime=slotted {text}", parameters)


def create(db: Project, cls: str, rows: list[dict[str, Any]]) -> list[int]:
    if len(rows) < _FEW:
        rows = [{name: row[name] for name in row if row[name] is not None} for row in rows]
        return [int(db.create_instance(None, cls, values=row)) for row in rows]
    with db.bulk() as bulk:
        return list(map(int, bulk.create_instances([cls] * len(rows), writes.columns(rows))))


def next_sync_id(db: Project) -> int:
    last = query(db, "MATCH (s:Sync) RETURN max(toInteger(s.sync_id))").scalar()
    return int(last or 0) + 1


def unused_sync_id(db: Project) -> int:
    """The same, but past what versions refer to, even if users have deleted those syncs."""
    sync_id = next_sync_id(db)
    for name in "first_sync_id", "last_sync_id":
        text = f"MATCH (v:FileVersion) WHERE v.{name} >= $id RETURN max(v.{name})"
        sync_id = max(sync_id, int(query(db, text, id=sync_id).scalar() or 0) + 1)
    return sync_id


def all_syncs(db: Project) -> list[Sync]:
    """The oldest first. A `Sync` with no `sync_id` is another tool's."""
    found = []
    for nref, values in query(
        db, "MATCH (s:Sync) WHERE s.sync_id IS NOT NULL RETURN id(s), properties(s)"
    ):
        if isinstance(values.get("started_at"), DateTime):
            values["started_at"] = values["started_at"].to_python()
        found.append(_checked(nref, values, Sync))
    return sorted(found, key=lambda sync: sync.sync_id)


def versions(db: Project, repository: str, first: int, last: int) -> list[Version]:
    """Those that are in any sync from `first` to `last`."""
    return _versions(
        db,
        "MATCH (v:FileVersion {repository: $repository}) "
        "WHERE v.first_sync_id <= $last AND coalesce(v.last_sync_id, $first) >= $first",
        repository=repository,
        first=first,
        last=last,
    )


def versions_at(db: Project, repository: str, paths: Iterable[str], sync_id: int) -> list[Version]:
    return _versions(
        db,
        "UNWIND $paths AS path MATCH (v:FileVersion {file_path: path}) "
        "WHERE v['repository'] = $repository "
        "AND v['first_sync_id'] <= $id <= coalesce(v.last_sync_id, $id)",
        repository=repository,
        paths=sorted(paths),
        id=sync_id,
    )


def _versions(db: Project, match: str, **parameters: Any) -> list[Version]:
    rows = query(db, f"{match} RETURN id(v), properties(v)", **parameters)
    return [_checked(nref, values, Version) for nref, values in rows]


def _checked(nref: int, values: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise StorageError(
            f"node {int(nref)} of the history has been altered ({error}); mend or delete it"
        ) from None
