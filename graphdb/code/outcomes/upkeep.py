"""Keeping the scores in step with the code. A repository without reports pays one look-up."""

from __future__ import annotations

from contextlib import suppress

from graphdb import Project
from graphdb.code.history.records import query
from graphdb.errors import StorageError

UNNAMED = ""  # The repository of reports that were loaded before there was any.


def before_wipe(db: Project, repository: str) -> None:
    """Scores are not users' own values, so a wipe needn't ask about them."""
    if _has_reports(db, repository):
        from graphdb.code.outcomes import scoring

        scoring.clear(db, repository)


def after_run(db: Project, repository: str) -> None:
    if _has_reports(db, repository):
        from graphdb.code.outcomes import scoring

        adopt(db, repository)
        with suppress(StorageError):  # A report that users have spoilt doesn't stop a run.
            scoring.refresh(db, repository)


def adopt(db: Project, repository: str) -> None:
    text = "MATCH (n:TestReport|TestCase {repository: $unnamed}) SET n.repository = $repository"
    query(db, text, unnamed=UNNAMED, repository=repository)


def _has_reports(db: Project, repository: str) -> bool:
    text = "MATCH (r:TestReport) WHERE r['repository'] IN $names RETURN 1 LIMIT 1"
    return bool(query(db, text, names=[repository, UNNAMED]))
