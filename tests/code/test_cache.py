"""The cache may be lost, damaged or out of step, and the graph comes out the same."""

import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import graphdb
from graphdb.code import cache, discovery, index

FILES = {"a.py": "def f(): ...\n", "b.py": "from a import f\ndef g(): f()\n", "c.py": "x = 1\n"}
CHANGE = {"a.py": "def f(): h()\ndef h(): ...\n"}


@pytest.fixture
def repo(repo):
    return repo.index(FILES)


def file_of(repo):
    (file,) = Path(repo.db.cache_directory).glob("*.sqlite")
    return file


def nrefs(repo):
    query = "MATCH (n) WHERE n._key IS NOT NULL RETURN n.qualified_name, id(n)"
    return set(map(tuple, repo.db.query(query)))


def test_only_changed_files_are_parsed(repo, monkeypatch):
    monkeypatch.setattr(discovery, "_SETTLING_NS", 0)
    assert repo.index(FILES).report.parsed == 0
    before = os.stat(file := repo.root / "c.py")
    while os.stat(file).st_ctime_ns == before.st_ctime_ns:
        file.write_text("y = 1\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.edit({}).report.parsed == 1


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: shutil.rmtree(file.parent),
        lambda file: (shutil.rmtree(file.parent), file.parent.touch()),
        lambda file: file.write_bytes(b"junk" * 100),
        lambda file: os.truncate(file, 20_000),
        lambda file: file.write_bytes(file.read_bytes().replace(b"symbol:", b"symbel:")),
        lambda file: (file.unlink(), file.mkdir()),
    ],
)
def test_a_harmed_cache_costs_only_time(repo, harm):
    before = nrefs(repo)
    harm(file_of(repo))
    assert repo.edit(CHANGE).report.parsed == 3
    assert before < nrefs(repo)


def test_random_damage(repo):
    rng = random.Random(3)
    for round_ in range(15):
        data = bytearray(file_of(repo).read_bytes())
        data[rng.choice([at for at, byte in enumerate(data) if byte])] ^= 1 << rng.randrange(8)
        file_of(repo).write_bytes(data)
        repo.edit((CHANGE, FILES)[round_ % 2])


def test_another_version_starts_again(repo, monkeypatch):
    monkeypatch.setattr(cache, "version", lambda: "next")
    assert [repo.index().report.parsed for _ in range(2)] == [3, 0]


def test_the_callers_rollback(repo):
    before = repo.facts()
    with suppress(ZeroDivisionError), repo.db.transaction():
        repo.index(CHANGE)
        raise ZeroDivisionError
    assert repo.facts() == before
    assert repo.edit({}).report.stats["nodes_created"] == 1


def test_a_crash_between_the_commits(repo):
    old = file_of(repo).read_bytes()
    repo.index(CHANGE)
    file_of(repo).write_bytes(old)
    repo.edit(FILES)


@pytest.mark.parametrize(
    "change",
    [
        "MATCH (n:Variable) DETACH DELETE n",
        "MATCH (n:Repository) DETACH DELETE n",
        "MATCH (n:Function) REMOVE n:Function",
        "MATCH ()-[r:CALLS]->() DELETE r",
        "MATCH (n) DETACH DELETE n",
    ],
)
def test_what_users_delete_comes_back(repo, change):
    repo.db.query(change)
    repo.edit({})


def test_it_is_no_part_of_the_database(repo, env, tmp_path):
    assert env.check().ok
    env.backup(tmp_path / "copy")
    env.dump(tmp_path / "dump.jsonl")
    graphdb.restore(tmp_path / "dump.jsonl", tmp_path / "restored")
    for name in "copy", "restored":
        with graphdb.open(tmp_path / name) as copy:
            report = index(copy, repo.root)
            assert (report.parsed, any(report.stats.values())) == (3, False)
    file = file_of(repo)
    env.drop_project("default")
    assert not file.exists()
