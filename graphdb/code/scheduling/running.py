"""One scheduled run, and what it leaves in the graph."""

from __future__ import annotations

import os
import re
from datetime import datetime, timedelta
from typing import Any

from graphdb import Project
from graphdb.code import ontology
from graphdb.code.history.dropping import drop_syncs
from graphdb.code.history.records import COMPLETE, Sync, all_syncs, query
from graphdb.code.indexer import index
from graphdb.code.reports import IndexReport
from graphdb.code.scheduling import records
from graphdb.code.scheduling.records import Schedule
from graphdb.errors import NotFoundError, ValidationError

_ESCAPE = re.compile(r"\\x([89a-f][0-9a-f])")
_BARE = ("HEAD", "objects/info", "refs/heads")
_UNADORNED = """MATCH (s:Sync {sync_id: $id})
WHERE size(labels(s)) = 1 AND all(key IN keys(s) WHERE key IN $values)
  AND NOT (s)--() AND NOT (s)-[:Parent|Child]->() RETURN 1"""


def directory_of(schedule: Schedule) -> str | None:
    """On the disk. In the graph, bytes that are not UTF-8 are escapes."""
    root = schedule.root
    if root is None or os.path.lexists(root):
        return root
    return _ESCAPE.sub(lambda match: os.fsdecode(bytes.fromhex(match[1])), root)


def run(db: Project, schedule: Schedule, jobs: int | None) -> IndexReport:
    name, root = schedule.repository, directory_of(schedule)
    if root is None:
        raise NotFoundError(
            "the repository is no longer in the project; index it again, or remove its schedule"
        )
    # A disk that is not mounted leaves an empty directory, and everything would go stale.
    if not os.path.isdir(root) or not os.listdir(root):
        raise NotFoundError(
            f"{schedule.root} is missing or empty; if it has moved, index it where it is now "
            f"with --repository {name!r}"
        )
    if all(os.path.exists(os.path.join(root, each)) for each in _BARE):
        raise ValidationError(f"{schedule.root} is a bare git repository; watch a checkout of it")
    return index(db, root, repository=name, prune=schedule.prunes, jobs=jobs)


def record(
    db: Project, name: str, started: datetime, report: IndexReport | None, failure: str | None
) -> None:
    """Note the run in its schedule, as that is now, and drop the syncs that it has made needless.

    Of runs that found nothing new, only the latest keeps its sync. So with a row of failures.
    """
    ontology.declare(db)
    with db.transaction() as tx:
        schedule = next((each for each in records.read(tx)[0] if each.repository == name), None)
        if schedule is None or (nref := records.nref_of(tx, name)) is None:
            return
        before = tx.get_node(nref).properties
        changes: dict[str, Any] = {
            "last_run_at": started,
            "next_run_at": started + timedelta(seconds=schedule.interval_seconds),
            "failure": failure,
        }
        syncs = [each for each in all_syncs(tx) if each.repository == name]
        needless = None
        if report is not None:
            needless = before.get("_idle_sync_id")
            changes["_idle_sync_id"] = report.sync_id if _is_idle(report, syncs) else None
            changes["_failed_sync_id"] = None
        elif syncs and syncs[-1].status == "failed":
            needless = before.get("_failed_sync_id")
            changes["_failed_sync_id"] = syncs[-1].sync_id
        tx.update_node_avps(nref, changes)
        for each in syncs[:-1]:
            if each.sync_id == needless and _is_only_ours(tx, each):
                drop_syncs(tx, each.sync_id)
        if report is not None and schedule.keep_count is not None:
            drop_syncs(tx, keep=schedule.keep_count, repository=name)


def _is_only_ours(db: Project, sync: Sync) -> bool:
    """Whether no user has added anything to it."""
    return bool(query(db, _UNADORNED, id=sync.sync_id, values=list(Sync.__struct_fields__)))


def _is_idle(report: IndexReport, syncs: list[Sync]) -> bool:
    """A new commit counts as news, even if it has the files that the last sync saw."""
    complete = [s for s in syncs if s.status == COMPLETE and s.sync_id <= (report.sync_id or 0)]
    if len(complete) < 2 or any(report.stats.values()):
        return False
    earlier, this = complete[-2:]
    return not this.changed_count and this.git_revision == earlier.git_revision
