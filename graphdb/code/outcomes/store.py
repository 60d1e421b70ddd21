"""Reports and cases, as they are in the graph.

A `TestReport` lists its cases by `case_id`, under their outcomes, so that a pass takes a few bytes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from graphdb import DateTime, Project
from graphdb.code import writes
from graphdb.code.history.records import create, query
from graphdb.code.outcomes import junit
from graphdb.code.outcomes.formulas import FAILED, FLAKY, PASSED
from graphdb.code.stored import Numbers
from graphdb.errors import StorageError

T = TypeVar("T")

# With these, a wipe joins the cases to the new nodes, as it does another tool's facts.
_NUMBERS = Numbers("")
PRODUCER = _NUMBERS.of_producer("results")


class Report(Struct):
    nref: int
    name: str
    content_hash: str
    started_at: datetime
    passed_ids: list[int]
    flaky_ids: list[int]
    failed_ids: list[int]
    skipped_ids: list[int]

    @property
    def title(self) -> str:
        return _report_title(self.name, self.content_hash)

    def case_ids(self) -> list[int]:
        return [*self.passed_ids, *self.flaky_ids, *self.failed_ids, *self.skipped_ids]


class Case(Struct, gc=False):
    nref: int
    case_id: int
    classname: str
    name: str
    file_path: str = ""
    screen_hints: list[str] = []
    transition_hints: list[str] = []

    @property
    def title(self) -> str:
        return _title(self.classname, self.name)


def reports(db: Project, repository: str) -> list[Report]:
    """The oldest first, whatever the order in which they were loaded."""
    found = _all(db, "TestReport", repository, Report)
    return sorted(found, key=lambda each: (each.started_at, each.name, each.content_hash))


def cases(db: Project, repository: str) -> list[Case]:
    return sorted(_all(db, "TestCase", repository, Case), key=lambda c: (c.classname, c.name))


def histories(found: Iterable[Report], series: dict[int, int]) -> dict[int, bytearray]:
    """The outcomes of each series, which `series` gives by `case_id`."""
    outcomes = {each: bytearray() for each in series.values()}
    for report in found:
        worst = dict.fromkeys(map(series.get, report.passed_ids), PASSED)
        worst.update(dict.fromkeys(map(series.get, report.flaky_ids), FLAKY))
        worst.update(dict.fromkeys(map(series.get, report.failed_ids), FAILED))
        for each, outcome in worst.items():
            if each is not None:
                outcomes[each].append(outcome)
    return outcomes


class Adder:
    """Adds reports to a repository, in the caller's transaction."""

    def __init__(self, db: Project, repository: str) -> None:
        self._db, self._repository = db, repository
        self._cases = {(each.classname, each.name): each for each in cases(db, repository)}
        held = reports(db, repository)
        self._hashes = {each.content_hash for each in held}
        last = query(db, "MATCH (t:TestCase) RETURN max(toInteger(t.case_id))").scalar()
        # Reports may still list a case that a user has deleted.
        self._last_id = max([last or 0, *(max(each.case_ids(), default=0) for each in held)])

    def add(self, name: str, report: junit.Report, started_at: datetime) -> bool:
        """False if it is there already."""
        if report.content_hash in self._hashes:
            return False
        self._hashes.add(report.content_hash)
        self._add_cases([each for each in report.cases if each not in self._cases])
        self._add_hints(report)
        ids: dict[str, list[int]] = {f"{outcome}_ids": [] for outcome in junit.OUTCOMES}
        for key, case in report.cases.items():
            ids[f"{case.outcome}_ids"].append(self._cases[key].case_id)
        values = {
            "name": name,
            "qualified_name": _report_title(name, report.content_hash),
            "repository": self._repository,
            "content_hash": report.content_hash,
            "started_at": started_at,
            "test_count": len(report.cases),
            "failure_count": len(ids["failed_ids"]),
        }
        (nref,) = create(self._db, "TestReport", [values | ids])
        failures = [
            [self._cases[key].nref, case.outcome, case.message]
            for key, case in report.cases.items()
            if case.outcome in ("failed", "flaky")
        ]
        query(
            self._db,
            "MATCH (r) WHERE id(r) = $report UNWIND $rows AS row MATCH (t) WHERE id(t) = row[0] "
            "CREATE (t)-[:FAILED_IN {status: row[1], failure: row[2], source: 'derived', "
            "confidence: 'derived', source_file: r.name, source_line: 0}]->(r)",
            report=nref,
            rows=failures,
        )
        return True

    def _add_cases(self, names: Sequence[junit.Name]) -> None:
        ids = range(self._last_id + 1, self._last_id + 1 + len(names))
        self._last_id += len(names)
        rows = [
            {
                **name._asdict(),
                "qualified_name": _title(*name),
                "repository": self._repository,
                "case_id": case_id,
                "_key": _NUMBERS[f"TestCase:{case_id}"],
                "_producer": PRODUCER,
            }
            for name, case_id in zip(names, ids, strict=True)
        ]
        for name, case_id, nref in zip(names, ids, create(self._db, "TestCase", rows), strict=True):
            self._cases[name] = Case(nref, case_id, *name)

    def _add_hints(self, report: junit.Report) -> None:
        changes: dict[int, dict[str, Any]] = {}
        for key, given in report.cases.items():
            case = self._cases[key]
            for name, value in (
                ("file_path", case.file_path or given.file),
                ("screen_hints", sorted(given.screens.union(case.screen_hints))),
                ("transition_hints", sorted(given.transitions.union(case.transition_hints))),
            ):
                if value != getattr(case, name):
                    setattr(case, name, value)
                    changes.setdefault(case.nref, {})[name] = value
        writes.update_nodes(self._db, changes)


def drop(db: Project, repository: str, doomed: Iterable[Report]) -> None:
    """The cases that no other report has go too."""
    writes.delete_nodes(db, [each.nref for each in doomed])
    used = {case_id for each in reports(db, repository) for case_id in each.case_ids()}
    writes.delete_nodes(db, [c.nref for c in cases(db, repository) if c.case_id not in used])


def _report_title(name: str, content_hash: str) -> str:
    return f"{name}@{content_hash[:12]}"


def _title(classname: str, name: str) -> str:
    return f"{classname}::{name}" if classname not in ("", name) else name


def _all(db: Project, cls: str, repository: str, kind: type[T]) -> list[T]:
    found = []
    text = f"MATCH (n:{cls} {{repository: $repository}}) RETURN id(n), properties(n)"
    for nref, values in query(db, text, repository=repository):
        if isinstance(values.get("started_at"), DateTime):
            values["started_at"] = values["started_at"].to_python()
        try:
            found.append(msgspec.convert(values | {"nref": int(nref)}, kind))
        except msgspec.ValidationError as error:
            raise StorageError(
                f"the {cls} {int(nref)} has been altered ({error}); mend or delete it"
            ) from None
    return found
