"""Arrays belong to a snapshot, follow commits, and keep to their budget."""

import subprocess
import sys

import pytest

import graphdb
from graphdb.query import programs
from graphdb.storage import adjacency, changes, columns, extents

TOTALS = "MATCH (a:N)-[r:R]->(b) RETURN count(*), sum(a.x), sum(r.w)"


@pytest.fixture
def ring(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    with graphdb.open(tmp_path, sync=False) as env:
        db = env.project()
        db.query("UNWIND range(0, 9) AS x CREATE (:N {x: x})")
        db.query("MATCH (a), (b {x: (a.x + 1) % 10}) CREATE (a)-[:R {w: 1}]->(b)")
        assert list(db.query(TOTALS)) == [(10, 45, 10)]
        yield db


def test_another_processs_commit_patches_the_arrays(ring, tmp_path, monkeypatch):
    write = "MATCH (a {x: 9}) SET a.x = 19 CREATE (a)-[:R {w: 5}]->(:N {x: 100})"
    program = "import graphdb, sys; graphdb.open(sys.argv[1]).project().query(sys.argv[2])"
    subprocess.run([sys.executable, "-c", program, tmp_path, write], check=True)
    for recipe in adjacency.PairEnds, columns.LocalValues, columns.EdgeValues, extents.Extent:
        monkeypatch.delattr(recipe, "build")
    assert list(ring.query(TOTALS)) == [(11, 74, 15)]


def test_arrays_older_than_the_log_are_built_again(ring):
    ring.query("MATCH (a {x: 9}) SET a.x = 19")
    for _ in range(changes.LOG_LENGTH):
        ring.create_instance(None, None)
    assert list(ring.query(TOTALS)) == [(10, 55, 10)]


def test_a_snapshot_keeps_its_own_answer(ring):
    with ring.snapshot() as before:
        ring.query("MATCH (a {x: 0}) DETACH DELETE a")
        answers = [list(view.query(TOTALS)) for view in (ring, before, ring)]
    assert answers == [[(8, 36, 8)], [(10, 45, 10)], [(8, 36, 8)]]


def test_a_rolled_back_write_leaves_no_trace(ring):
    with pytest.raises(ZeroDivisionError), ring.transaction():
        ring.query("MATCH (a:N) SET a.x = 1")
        assert list(ring.query(TOTALS)) == [(10, 10, 10)]
        raise ZeroDivisionError
    assert list(ring.query(TOTALS)) == [(10, 45, 10)]


def test_the_cache_keeps_to_its_budget(ring):
    cache = ring._access.store.arrays
    cache.resize(cache.nbytes // 2)
    assert list(ring.query(TOTALS)) == [(10, 45, 10)]
    assert 0 < cache.nbytes <= cache.budget


def test_a_branch_sees_an_earlier_branchs_writes_and_caches_none(ring):
    count = "MATCH (n:N) WHERE n.x < 99 RETURN count(n) AS n"
    with pytest.raises(ZeroDivisionError), ring.transaction():
        assert list(ring.query(f"CREATE (:N {{x: 1}}) RETURN 0 AS n UNION {count}")) == [
            (0,),
            (11,),
        ]
        raise ZeroDivisionError
    assert ring.query(count).scalar() == 10
