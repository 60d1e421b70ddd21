"""Indexing a directory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from msgspec import Struct, msgpack

from graphdb import Environment, Project
from graphdb.code import cache, ontology, stored
from graphdb.code.analysing import Analysis, Progress
from graphdb.code.application.stage import Stage
from graphdb.code.cache import Cache, CacheError
from graphdb.code.collecting import without_collection
from graphdb.code.discovery import FileTree, WorkingTree, storable
from graphdb.code.facts import REPOSITORY
from graphdb.code.flow import setting
from graphdb.code.history.recording import Attempt, Recorder
from graphdb.code.ledger import Ledger
from graphdb.code.outcomes import upkeep
from graphdb.code.reports import IndexReport
from graphdb.code.runs import Modes, Run, checked_name, project_of
from graphdb.code.stored import INDEXER, Numbers
from graphdb.errors import NotFoundError, ValidationError


class _Mark(Struct):
    """What the graph held when the cache was written."""

    run: str = ""
    counts: tuple[int, int] = (0, 0)
    revision: int | None = None

    def holds(self, db: Project, numbers: Numbers) -> bool:
        """Whether all that the run wrote is still there."""
        if self.run != _last_run(db, numbers):
            return False
        is_untouched = self.revision is not None and self.revision == db.revision
        return is_untouched or self.counts == stored.counts(db, numbers.of_producer(INDEXER))


def index(
    db: Project | Environment,
    directory: str | os.PathLike[str],
    *,
    repository: str | None = None,
    rev: str | None = None,
    wipe: bool = False,
    prune: bool = False,
    force: bool = False,
    statements: bool | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> IndexReport:
    """Bring the graph of a repository up to date with its files, in one transaction.

    An environment stands for its default project. `repository` is the name in the graph, by default
    the one that this directory already has there, or else its own. What is no longer found is
    marked stale, and `prune` deletes it. `wipe` deletes everything first, and raises
    `ConstraintError` if users' own values or relationships would go, unless `force` is set. `jobs`
    is how many files are parsed at once. `progress` is told the steps done and the steps in all.
    `statements` turns the flow graphs of Python functions on or off, for later runs too. `rev` is a
    git revision, to read in place of the files on the disk. The run is recorded as a `Sync`.
    """
    modes, root = Modes.checked(wipe, prune, force), _root(directory)
    if repository is not None:
        checked_name(repository, "repository")
    if statements is not None and type(statements) is not bool:
        raise ValidationError("statements must be True, False or None")
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise ValidationError("jobs must be a whole number above zero")
    if progress is not None and not callable(progress):
        raise ValidationError("progress must be a function of the steps done and the steps in all")
    db = project_of(db)
    name = repository or _name_for(db, root)
    attempt = Attempt.begun(name, root, rev)
    ontology.declare(db)
    with (
        cache.turn(db.cache_directory, name) as path,
        without_collection(),
        attempt.watched(db),
        _tree(root, attempt) as tree,
    ):
        job = _Job(
            db,
            tree,
            attempt,
            root,
            name,
            repository is None,
            modes,
            jobs or _processors(),
            progress,
        )
        job.statements = setting.remembered(db, name) if statements is None else statements
        if path is not None:
            if not wipe:
                with suppress(CacheError):
                    return job.run(path)
            cache.discard(path)
            with suppress(CacheError):
                return job.run(path)
            cache.discard(path)
        return job.run(None)


@contextmanager
def _tree(root: str, attempt: Attempt) -> Iterator[FileTree]:
    if attempt.git_ref and attempt.git_revision:
        from graphdb.code.history import revisions

        with revisions.opened(root, attempt.git_revision) as revision:
            yield revision
        return
    try:
        tree = WorkingTree(root)
    except OSError as error:
        raise ValidationError(f"can't read {storable(root)}: {error.strerror}") from None
    yield tree


class _Job(Struct):
    db: Project
    tree: FileTree
    attempt: Attempt
    root: str
    name: str
    is_default_name: bool
    modes: Modes
    jobs: int
    progress: Progress | None
    statements: bool = False

    def run(self, path: str | None) -> IndexReport:
        """Raises `CacheError`, with the graph as it was, if this cache is of no use."""
        numbers, version = Numbers(self.name), cache.version()
        with closing(Cache(path)) as kept:
            meta, mark = kept.shelf("run"), _Mark()
            if not kept.is_empty():
                if meta.get("version") != version.encode() or "mark" not in meta:
                    raise CacheError("it is of another version")
                mark = msgpack.decode(meta["mark"], type=_Mark)
                if mark.run != _last_run(self.db, numbers):
                    raise CacheError("it is not of the graph's last run")
            ledger = Ledger(kept, numbers)
            analysis = Analysis(self.tree, kept, ledger, self.progress or (lambda *_: None))
            analysis.run(self.jobs, statements=self.statements)
            application = Stage(self.tree, kept, ledger)
            application.run(self.jobs, analysis.files.keys())
            files = analysis.files.keys() | application.documents
            setting.remember(ledger, self.name, self.statements)
            scope = ledger.settle(self.name, files)

            with self.db.transaction() as tx:
                if self.is_default_name:
                    _name_for(tx, self.root)  # A namesake may have been indexed meanwhile.
                run = Run(tx, numbers, INDEXER, self.modes)
                revision = tx.revision
                is_untouched = revision is not None and revision == mark.revision
                recorder = Recorder(tx, self.attempt, self.tree, ledger, is_untouched=is_untouched)
                if scope is not None and not mark.holds(tx, numbers):
                    scope = None
                report = run.write(
                    ledger.sheet(scope),
                    scope,
                    root=storable(self.root),
                    files=len(files),
                    parsed=analysis.parsed + len(application.parsed),
                    totals=ledger.totals(),
                    relationships=mark.counts[1],
                    problems=[*analysis.problems, *ledger.problems()],
                    renaming=recorder.renames,
                )
                report = recorder.record(kept, report)
                if report.parsed or any(report.stats.values()):
                    upkeep.after_run(tx, self.name)
                counts = stored.node_count(tx, run.producer), report.relationships
                analysis.finish()

            # The graph has committed. A cache that is left behind is told by its run.
            self.attempt.is_complete = True
            mark = _Mark(report.run, counts)
            if revision is not None and self.db.revision == revision + 1:
                mark.revision = revision + 1
            with suppress(CacheError):
                meta["version"] = version.encode()
                meta["mark"] = msgpack.encode(mark)
                kept.commit()
        return report


def _root(directory: object) -> str:
    given = os.fspath(directory) if isinstance(directory, os.PathLike) else directory
    try:
        if not isinstance(given, str) or not given or b"\0" in os.fsencode(given):
            raise ValueError
    except ValueError:
        raise ValidationError("directory must be the path of a directory") from None
    if not os.path.exists(given):
        raise NotFoundError(f"there is no directory {storable(given)}")
    if not os.path.isdir(given):
        raise ValidationError(f"{storable(given)} is not a directory")
    return os.path.realpath(given)


def _name_for(db: Project, root: str) -> str:
    """The name that it was indexed under, or else its own, unless another directory has that."""
    own, place = storable(os.path.basename(root)) or "root", storable(root)
    rows = db.query("MATCH (r:Repository) RETURN r.name, r.root, r._key")
    roots = {
        name: str(other)
        for name, other, key in rows
        if other and isinstance(name, str) and key == Numbers(name)[REPOSITORY]
    }
    if names := sorted(name for name in roots if roots[name] == place):
        return own if own in names else names[0]
    with suppress(KeyError, OSError, ValueError):  # If that is gone, the checkout has moved.
        if not os.path.samefile(roots[own], root) and os.listdir(roots[own]):
            raise ValidationError(
                f"the repository {own!r} is {roots[own]}, not {place}; give another name with "
                f"--repository (repository= in Python), or give {own!r} to move it here"
            )
    return own


def _last_run(db: Project, numbers: Numbers) -> object:
    node = stored.nodes_by_key(db, [numbers[REPOSITORY]]).get(numbers[REPOSITORY])
    return node and node.values.get("_graph_run")


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
