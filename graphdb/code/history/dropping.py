"""Forgetting: some of a repository's syncs, or all of its history."""

from __future__ import annotations

from bisect import bisect_left

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code import writes
from graphdb.code.history import chunks, records
from graphdb.code.history.archiving import ARCHIVED_VALUES
from graphdb.code.history.reading import by_ids, of_repository
from graphdb.code.history.records import COMPLETE, Sync, Version, query
from graphdb.code.runs import project_of
from graphdb.errors import ValidationError

_ALL = (
    "MATCH (n:Sync|FileVersion|ArchivedEntity {repository: $repository}) "
    "WHERE coalesce(n.sync_id, n.first_sync_id) IS NOT NULL"
)
_VALUES = sorted({*Sync.__struct_fields__, *Version.__struct_fields__, *ARCHIVED_VALUES})


class Dropped(Struct, frozen=True):
    """The syncs that went, and how many versions of files and chunks only they had."""

    sync_ids: list[int]
    versions: int
    chunks: int


def drop_syncs(
    db: Project | Environment,
    *sync_ids: int,
    keep: int | None = None,
    repository: str | None = None,
) -> Dropped:
    """Delete these syncs, or else those before each repository's last `keep` complete ones.

    A repository's latest complete sync is what its graph holds, and can't be dropped.
    """
    if (keep is None) != bool(sync_ids):
        raise ValidationError("give either the syncs to drop or how many to keep")
    if keep is not None and (type(keep) is not int or keep < 1):
        raise ValidationError("keep must be a whole number above zero")
    with project_of(db).transaction() as tx:
        known = of_repository(records.all_syncs(tx), repository)
        complete: dict[str, list[int]] = {}
        for each in known:
            if each.status == COMPLETE:
                complete.setdefault(each.repository, []).append(each.sync_id)
        doomed = by_ids(known, sync_ids, repository)
        if keep is not None:
            oldest = {name: ids[-keep] for name, ids in complete.items() if len(ids) >= keep}
            doomed = [each for each in known if each.sync_id < oldest.get(each.repository, 0)]
        for each in doomed:
            if [each.sync_id] == complete.get(each.repository, [])[-1:]:
                raise ValidationError(
                    f"sync {each.sync_id} is the latest of {each.repository}, and can't be "
                    "dropped; a wipe clears all its history"
                )
        ids = {each.sync_id for each in doomed}
        query(tx, "UNWIND $ids AS id MATCH (s:Sync {sync_id: id}) DETACH DELETE s", ids=list(ids))
        versions = sum(
            _drop_versions(tx, name, sorted(set(complete[name]) - ids))
            for name in complete.keys() & {each.repository for each in doomed}
        )
        return Dropped(sorted(ids), versions, chunks.free(tx) if versions else 0)


def clear(db: Project, repository: str) -> list[str]:
    """Delete a repository's history, and return what users had added to it."""
    rows = query(
        db,
        f"{_ALL} WITH n, [key IN keys(n) WHERE NOT key IN $values] + labels(n)[1..] "
        "+ [(n)-[r]-() | type(r)] "
        "+ [(n)-[:Parent|Child]->(other) WHERE other._producer IS NULL | 'part-of'] AS own "
        "UNWIND own AS what RETURN what, labels(n)[0], "
        "coalesce(n.qualified_name, n.file_path, n.sync_id)",
        repository=repository,
        values=_VALUES,
    )
    if query(db, f"{_ALL} DETACH DELETE n", repository=repository).stats["nodes_deleted"]:
        chunks.free(db)
    return [f"{what} at {cls} {name}" for what, cls, name in rows]


def _drop_versions(db: Project, repository: str, kept: list[int]) -> int:
    rows = query(
        db,
        "MATCH (v:FileVersion {repository: $repository}) WHERE v.first_sync_id > 0 "
        "AND v.last_sync_id > 0 RETURN id(v), v.first_sync_id, v.last_sync_id",
        repository=repository,
    )
    unused = [
        n for n, first, last in rows if bisect_left(kept, first) == bisect_left(kept, last + 1)
    ]
    writes.delete_nodes(db, unused)
    return len(unused)
