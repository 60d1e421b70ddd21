"""The run modes, which are the same whoever supplies the facts."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from graphdb import Environment, Project
from graphdb.code import ontology, staleness
from graphdb.code.collecting import without_collection
from graphdb.code.facts import PROSE, REPOSITORY, Facts, Key, Problem
from graphdb.code.layout import layout
from graphdb.code.outcomes import upkeep
from graphdb.code.reports import IndexReport, Rename
from graphdb.code.sheets import Sheet, Totals, included, merged, sheet_of, totals_of
from graphdb.code.stored import INDEXER, Numbers
from graphdb.code.writer import Writer
from graphdb.errors import BusyError, ValidationError


class Modes(NamedTuple):
    wipe: bool
    prune: bool
    force: bool

    @classmethod
    def checked(cls, wipe: bool, prune: bool, force: bool) -> Modes:
        modes = cls(wipe, prune, force)
        for name, value in modes._asdict().items():
            if type(value) is not bool:
                raise ValidationError(f"{name} must be True or False")
        return modes


def apply(
    db: Project | Environment,
    facts: Mapping[str, Facts],
    *,
    repository: str,
    producer: str,
    wipe: bool = False,
    prune: bool = False,
    force: bool = False,
) -> IndexReport:
    """Replace all that a producer has said of a repository, in one transaction.

    `facts` are by path, with "" for those of no file. The repository is made if it is missing, and
    so is each file whose key the facts use, with its directories. A link may use the key of any
    entity of the repository, and must give a relationship's first name. An entity that another
    producer has declared is left as it is. A link whose end is nowhere is reported as a problem.
    """
    modes, numbers = (
        Modes.checked(wipe, prune, force),
        Numbers(checked_name(repository, "repository")),
    )
    if checked_name(producer, "producer") == INDEXER:
        raise ValidationError(f"the producer {INDEXER!r} is the indexer; choose another name")
    db = project_of(db)
    ontology.declare(db)
    with without_collection():
        sheets = [sheet_of(path, facts[path]) for path in sorted(facts)]
        used = {key for sheet in sheets for key in (*sheet.nodes, *sheet.undeclared())}
        paths = {key.removeprefix("file:") for key in used if key.startswith("file:")}
        usage = Counter(key for sheet in sheets for key in included(sheet))
        total = merged([*sheets, sheet_of("", layout(repository, paths, usage))])
        with db.transaction() as tx:
            report = Run(tx, numbers, producer, modes).write(
                total,
                None,
                files=len(paths),
                parsed=0,
                totals=totals_of(total),
                problems=[problem for sheet in sheets for problem in sheet.problems],
            )
            upkeep.after_run(tx, repository)
            return report


class Run:
    """One producer's run on one repository, in the caller's transaction."""

    def __init__(self, db: Project, numbers: Numbers, producer: str, modes: Modes) -> None:
        self._db, self._numbers, self._modes = db, numbers, modes
        self._writer = Writer(db, numbers, producer)
        self.producer = self._writer.producer

    def write(
        self,
        sheet: Sheet,
        scope: Collection[Key] | None,
        *,
        files: int,
        parsed: int,
        totals: Totals,
        problems: Collection[Problem],
        root: str | None = None,
        relationships: int = 0,
        renaming: Callable[[Writer], list[Rename]] = lambda _: [],
    ) -> IndexReport:
        """Given a `scope`, `relationships` is how many the producer had before."""
        db, writer, token, undeclared = self._db, self._writer, _new_token(), []
        if self._modes.wipe:
            from graphdb.code import wiping

            upkeep.before_wipe(db, self._numbers.repository)
            with wiping.afresh(writer, force=self._modes.force):
                writer.write(sheet)
            undeclared = wiping.audit(db)
        else:
            writer.write(sheet, scope)
            staleness.refuse_if_only_unread(db, writer.lost, problems)
        db.query(
            "MATCH (f:SourceFile {_producer: $producer}) WHERE f.stale IS NULL "
            "SET f._graph_run = $run",
            {"producer": self.producer, "run": token},
        )
        if not any(writer.stats.values()):  # Vectors that were up to date still are.
            db.query(
                "MATCH (r:Repository {_producer: $producer}) WHERE r._embedded_run = r._graph_run "
                "SET r._embedded_run = $run",
                {"producer": self.producer, "run": token},
            )
        db.query(
            "MATCH (r {_key: $key}) WHERE r._producer = $producer "
            "SET r._graph_run = $run, r.root = $root",
            {
                "key": self._numbers[REPOSITORY],
                "producer": self.producer,
                "run": token,
                "root": root,
            },
        )
        renamed = renaming(writer) if writer.lost and writer.made else []
        stale = staleness.report(db, self.producer)
        if self._modes.prune:
            writer.stats["nodes_deleted"] += staleness.prune(db, self.producer)
        # After the first run's writes, as filling it at once is quicker than keeping it up.
        db.create_text_index("code_search", ["name", "signature", *PROSE], cls="CodeEntity")
        return IndexReport(
            repository=self._numbers.repository,
            run=token,
            files=files,
            parsed=parsed,
            symbols=totals.symbols,
            relationships=writer.written
            + (0 if scope is None else relationships - writer.replaced),
            unresolved_calls=totals.unresolved_calls,
            stats=writer.stats,
            stale=stale,
            pruned=self._modes.prune,
            problems=sorted(
                {*problems, *writer.problems}, key=lambda p: (p.path, p.line, p.message)
            ),
            undeclared=undeclared,
            renamed=renamed,
        )


def project_of(db: object) -> Project:
    """It is found to be writable before any long work begins."""
    if isinstance(db, Environment):
        db = db.project()
    if not isinstance(db, Project):
        raise ValidationError(f"expected a project or an environment, got {type(db).__name__}")
    with suppress(BusyError), db.transaction():
        pass
    return db


def checked_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValidationError(f"the name of a {what} must be printable text, and not empty")
    return name


def _new_token() -> str:
    """Unique, and in the order of time."""
    seconds, rest = divmod(time.time_ns(), 10**9)
    moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{moment}.{rest // 1000:06}Z-{os.urandom(4).hex()}"
