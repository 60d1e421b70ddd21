"""The mechanism, tried with a made-up next format that leaves a mark."""

from concurrent.futures import ThreadPoolExecutor

import lmdb
import pytest

import graphdb
from graphdb import StorageError
from graphdb.storage import keys, migrations
from tests.api.support import everyone, run_python

MARK = keys.META + b"mark"
NOW = keys.FORMAT_VERSION


@pytest.fixture
def path(tmp_path):
    with graphdb.open(tmp_path / "db", sync=False) as env:
        env.project().create_instance("van", "Car")
    return tmp_path / "db"


def release(monkeypatch, *steps):
    monkeypatch.setattr(keys, "FORMAT_VERSION", NOW + len(steps))
    monkeypatch.setattr(migrations, "STEPS", dict(enumerate(steps, NOW)))


def marking(mark):
    return lambda txn: txn.put(MARK, txn.get(MARK, b"") + mark)


def stored(path):
    found = set()
    for file in path.glob("**/data.mdb"):
        with lmdb.open(str(file.parent), readonly=True) as env, env.begin() as txn:
            found.add((txn.get(keys.FORMAT), txn.get(MARK)))
    return found


def test_every_version_has_its_step():
    assert sorted(migrations.STEPS) == list(range(1, keys.FORMAT_VERSION))


@pytest.mark.parametrize("readonly", [False, True])
def test_steps_run_once_and_in_order(monkeypatch, path, readonly):
    release(monkeypatch, marking(b"a"), marking(b"b"))

    def read(_):
        with graphdb.open(path, readonly=readonly) as env:
            return everyone(env.project())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(8))) == [["van"]] * 8
    assert stored(path) == {(b"graphdb %d" % (NOW + 2), b"ab")}


def test_a_step_that_fails_leaves_the_old_format_whole(monkeypatch, path):
    def fail(txn):
        raise lmdb.DiskError("no space")

    before = stored(path)
    with monkeypatch.context() as patch:
        release(patch, marking(b"a"), fail)
        with pytest.raises(StorageError, match="no space"):
            graphdb.open(path)
    assert stored(path) == before
    with graphdb.open(path) as env:
        assert everyone(env.project()) == ["van"]


def test_a_running_program_stops_when_a_newer_one_migrates(path):
    newer = f"""
import graphdb, sys
from graphdb.storage import keys, migrations
keys.FORMAT_VERSION += 1
migrations.STEPS[{NOW}] = lambda txn: None
graphdb.open(sys.argv[1]).project().get_node(1)
"""
    with graphdb.open(path) as env:
        db = env.project()
        assert everyone(db) == ["van"]
        run_python(newer, path)
        for call in env.projects, lambda: everyone(db), lambda: db.create_instance("bus", None):
            with pytest.raises(StorageError, match="upgrade graphdb"):
                call()
