"""Loading and dropping test reports."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code import ontology, runs
from graphdb.code.application.markup import MarkupError
from graphdb.code.collecting import without_collection
from graphdb.code.discovery import storable
from graphdb.code.facts import Problem
from graphdb.code.history.records import query
from graphdb.code.outcomes import junit, scoring, store, upkeep
from graphdb.errors import NotFoundError, ValidationError, did_you_mean

File = str | os.PathLike[str]


class ResultsReport(Struct, frozen=True):
    """What a call did, and the test history that the repository has now.

    `loaded` and `repeated` are the files that were new and those that were not, and `outcomes`
    counts the cases of the new ones. `dropped` are the names of reports. `problems` are the files
    that could not be read. The rest is of the whole history: `unmatched` are the tests whose code
    is not found, `unmatched_hints` the hints that fit no one screen or transition, and `scored` is
    how many entities have scores. `repository` is None until there is one.
    """

    repository: str | None
    loaded: list[str]
    repeated: list[str]
    dropped: list[str]
    outcomes: dict[str, int]
    problems: list[Problem]
    reports: int
    tests: int
    unmatched: list[str]
    unmatched_hints: list[str]
    scored: int


def results(
    db: Project | Environment, *reports: File, repository: str | None = None
) -> ResultsReport:
    """Add JUnit XML reports to a repository's test history, and score it, in one transaction.

    `repository` defaults to the project's only one. A file that can't be read is listed in
    `problems`, and the others are loaded. With no files, the scores are only worked out again.
    """
    paths = _paths(reports)
    db = runs.project_of(db)
    ontology.declare(db)
    loaded, repeated, problems = [], [], list[Problem]()
    outcomes: dict[str, int] = dict.fromkeys(("passed", "failed", "flaky", "skipped"), 0)
    with without_collection(), db.transaction() as tx:
        name = _repository(tx, repository)
        adder = store.Adder(tx, name)
        for path, report, moment in _read(paths, problems):
            if adder.add(os.path.basename(path), report, moment):
                loaded.append(path)
                for case in report.cases.values():
                    outcomes[case.outcome] += 1
            else:
                repeated.append(path)
        summary = scoring.refresh(tx, name)
    return ResultsReport(name or None, loaded, repeated, [], outcomes, problems, *summary)


def drop_results(
    db: Project | Environment,
    *reports: File,
    before: datetime | None = None,
    repository: str | None = None,
) -> ResultsReport:
    """Forget reports, and score the rest, in one transaction.

    Each is given by its file, or by the name or qualified name of its `TestReport`. `before` drops
    those that began earlier than that, which is in UTC unless it has a zone.
    """
    paths = _paths(reports)
    if before is not None and not isinstance(before, datetime):
        raise ValidationError(f"before must be a datetime, not {before!r:.60}")
    if before is None and not paths:
        raise ValidationError("name the reports to drop, or give a time that they began before")
    db = runs.project_of(db)
    ontology.declare(db)
    with without_collection(), db.transaction() as tx:
        name = _repository(tx, repository)
        held = store.reports(tx, name)
        doomed = {each.nref: each for path in paths for each in [_named(held, path)]}
        if before is not None:
            limit = before if before.tzinfo else before.replace(tzinfo=UTC)
            doomed |= {each.nref: each for each in held if each.started_at < limit}
        store.drop(tx, name, doomed.values())
        summary = scoring.refresh(tx, name)
    dropped = [each.name for each in held if each.nref in doomed]
    return ResultsReport(name or None, [], [], dropped, {}, [], *summary)


def _paths(reports: tuple[File, ...]) -> list[str]:
    for each in reports:
        if not isinstance(each, str | os.PathLike):
            raise ValidationError(f"expected the path of a report, got {each!r:.60}")
    return list(map(os.fsdecode, reports))


def _read(
    paths: list[str], problems: list[Problem]
) -> Iterator[tuple[str, junit.Report, datetime]]:
    """One that doesn't say when it began is taken to be as old as its file."""
    for path in paths:
        try:
            with open(path, "rb") as file:
                report = junit.read(file.read())
                written = datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
        except MarkupError as error:
            problems.append(Problem(storable(path), error.line, error.message))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            problems.append(Problem(storable(path), 0, f"it can't be read: {cause}"))
        else:
            yield storable(path), report, report.started_at or written


def _named(held: list[store.Report], given: str) -> store.Report:
    hashes = [report.content_hash for _, report, _ in _read([given], [])]
    found = [each for each in held if each.content_hash in hashes]
    if not hashes:
        found = [each for each in held if given in (each.name, each.title)]
    if not found:
        hint = "" if hashes else did_you_mean(given, [each.name for each in held])
        raise NotFoundError(f"the report {storable(given)} has not been loaded{hint}")
    if len(found) > 1:
        some = ", ".join(each.title for each in found[:3])
        raise ValidationError(f"{len(found):,} reports are named {given}; give one, as in {some}")
    return found[0]


def _repository(db: Project, given: str | None) -> str:
    def names(match: str) -> list[str]:
        rows = query(db, f"MATCH {match} WHERE name <> '' RETURN DISTINCT name ORDER BY name")
        return [str(name) for (name,) in rows]

    if given is None:
        known = names("(r:Repository) WHERE r._key IS NOT NULL WITH r.name AS name")
        known = known or names("(r:TestReport) WITH r.repository AS name")
        if len(known) > 1:
            raise ValidationError(
                f"name the repository with --repository (repository= in Python): {', '.join(known)}"
            )
        return known[0] if known else upkeep.UNNAMED
    upkeep.adopt(db, runs.checked_name(given, "repository"))
    return given
