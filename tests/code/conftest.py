"""A repository on disk, and its graph."""

from collections import Counter
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import pytest

import graphdb
from graphdb.code import index, ontology, workers
from graphdb.code.application.registry import READERS
from graphdb.code.registry import LANGUAGES

BOOKKEEPING = {"_key", "_producer", "_values", "_callers", "_graph_run", "root"}
ROLLED_UP = {"CALLS", "READS", "WRITES", "CREATES", "DELETES", "REFERENCES_FIELD", "DataAccess"}


def facts_of(db):
    """All but history, by class, qualified name and path, so that two can be compared."""
    names, found = {}, Counter()
    rows = db.query(
        "MATCH (n) WHERE NOT n:Sync|FileVersion|FileChunk|ArchivedEntity "
        "OPTIONAL MATCH (n)-[:Parent]->(p) "
        "RETURN id(n), labels(n), n.qualified_name, n.path, id(p), properties(n)"
    )
    for nref, labels, name, path, _, _ in rows:
        names[nref] = (*labels, name, path)
    for nref, *_, parent, values in rows:
        found[names[nref], names.get(parent), _frozen(values)] += 1
    for start, type_, end, values in db.query(
        "MATCH (a)-[r]->(b) RETURN id(a), type(r), id(b), properties(r)"
    ):
        found[names[start], type_, names[end], _frozen(values)] += 1
    return {(*fact, count) for fact, count in found.items()}


def _frozen(values):
    return repr(sorted(each for each in values.items() if each[0] not in BOOKKEEPING))


class Repo:
    """`files` are text or bytes by path, and None deletes one."""

    def __init__(self, db, root, another=graphdb.temporary):
        self.db, self.root, self.report, self._another = db, root, None, another
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def index(self, files=None, **options):
        """Write the files and index. An analyzer's own fault fails the test."""
        self.write(files or {})
        self.report = index(self.db, self.root, **options)
        faults = ("is not declared", "does not declare", "internal error")
        assert not [p for p in self.report.problems if any(f in p.message for f in faults)]
        return self

    def edit(self, files):
        """Change the files, and check that an incremental run gives what a fresh one does."""
        self.index(files, prune=True)
        with self._another() as env:
            fresh = index(env, self.root)
            expected = facts_of(env.project())
        found = self.facts()
        assert (found - expected, expected - found) == (set(), set())
        for name in "problems", "files", "symbols", "relationships", "unresolved_calls":
            assert getattr(self.report, name) == getattr(fresh, name)
        return self

    def facts(self):
        return facts_of(self.db)

    def links(self, type_, *, files=None):
        """Confidence by (start, end), as qualified names, or paths for files.

        Of the kinds that are rolled up, `files=True` gives those from files, and the default the
        others.
        """
        if files is None and type_ in ROLLED_UP:
            files = False
        name = "CASE WHEN {0}:SourceFile THEN {0}.path ELSE {0}.qualified_name END".format
        rows = self.db.query(
            f"MATCH (a)-[r:{type_}]->(b) WHERE $files IS NULL OR (a:SourceFile) = $files "
            f"RETURN {name('a')}, {name('b')}, r.confidence",
            {"files": files},
        )
        return {(start, end): confidence for start, end, confidence in rows}

    def names(self, cls):
        """The qualified names of a class's members that are not stale."""
        rows = self.db.query(f"MATCH (n:{cls}) WHERE n.stale IS NULL RETURN n.qualified_name")
        return {name for (name,) in rows}

    def node(self, qualified_name, cls="CodeEntity"):
        query = f"MATCH (n:{cls} {{qualified_name: $name}}) RETURN n"
        ((node,),) = self.db.query(query, {"name": qualified_name})
        return node

    def unresolved(self):
        """Pairs of a caller's qualified name and the name that it calls."""
        query = "MATCH (n:Symbol) UNWIND n.unresolved_calls AS name RETURN n.qualified_name, name"
        return set(map(tuple, self.db.query(query)))


@pytest.fixture(autouse=True)
def _few_files_need_no_workers(monkeypatch):
    """Starting a process for each run would take most of these tests' time."""
    analyzers = {"", *(each.analyzer for each in LANGUAGES)}
    readers = {f"application.{each.module}" for each in READERS}
    monkeypatch.setattr(workers, "IN_PROCESS", analyzers | readers)


@pytest.fixture(scope="session")
def another_env():
    """Makes databases that have the ontology of code: copying it is quicker than declaring it."""

    @contextmanager
    def copy():
        with TemporaryDirectory() as directory:
            original.backup(directory)
            with graphdb.open(directory, sync=False) as env:
                yield env

    with graphdb.temporary() as original:
        ontology.declare(original.project())
        original.drop_project("default")
        yield copy


@pytest.fixture
def env(another_env):
    with another_env() as environment:
        yield environment


@pytest.fixture
def repo(db, tmp_path, another_env):
    """An empty repository named `repo`: `repo.index({"a.py": "..."}).links("CALLS")`."""
    return Repo(db, tmp_path / "repo", another_env)
