"""Arrays belong to a snapshot, follow commits, and keep to their budget."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphdb
from graphdb.query import programs
from graphdb.query.arrays import vectors
from graphdb.storage import adjacency, cache, changes, columns, extents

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
    arrays = ring._access.store.arrays
    arrays.resize(arrays.nbytes // 2)
    assert list(ring.query(TOTALS)) == [(10, 45, 10)]
    assert 0 < arrays.nbytes <= arrays.budget


def test_a_graph_past_the_budget_is_read_in_batches(ring, tmp_path, monkeypatch):
    monkeypatch.delattr(cache.ArrayCache, "get")  # So nothing whole can be built, even briefly.
    monkeypatch.setattr(vectors, "BATCH", 4)
    with graphdb.open(tmp_path, cache_size=0) as env:
        assert list(env.project().query(TOTALS)) == [(10, 45, 10)]
        steps = dict(env.project().query(f"PROFILE {TOTALS}"))
    assert all(step.startswith(("Array", "Return")) for step in steps)
    assert ring._access.store.arrays.nbytes == 0


@pytest.mark.parametrize("size", [-1, 1.5, "1 GB", True])
def test_the_budget_is_a_number_of_bytes(tmp_path, size):
    with pytest.raises(graphdb.ValidationError, match="cache_size"):
        graphdb.open(tmp_path / "new", cache_size=size)


def test_a_patch_copies_nothing_unless_a_snapshot_is_open(ring):
    def column():
        with ring._reading() as graph:
            recipe = columns.LocalValues(graph.ontology.names["property"]["x"])
            return graph.tx.store.arrays.get(graph.tx, recipe).codes

    first = column()
    ring.query("MATCH (a {x: 1}) SET a.x = 11")
    assert column() is first
    with ring.snapshot() as before:
        rows = before.stream("MATCH (a:N) RETURN a.x")
        seen = [next(rows)]
        ring.query("MATCH (a {x: 9}) SET a.x = 19")
        assert column() is not first
        assert sum(x for (x,) in [*seen, *rows]) == 55


def test_a_list_that_keeps_growing_is_moved_and_at_last_built_again(ring):
    degree = "MATCH (a:N)-[:R]->(b:N) WHERE b.x >= 0 RETURN a.x, count(*) ORDER BY a.x LIMIT 1"
    for round_ in range(1, 12):
        ring.query("MATCH (a {x: 0}), (b {x: 5}) UNWIND range(1, 100) AS _ CREATE (a)-[:R]->(b)")
        assert list(ring.query(degree)) == [(0, 1 + 100 * round_)]


def test_a_column_widens_and_takes_other_types(ring):
    ring.query("UNWIND range(10, 299) AS x CREATE (:N {x: x})")
    assert ring.query("MATCH (a:N) WHERE a.x > 7.5 RETURN count(*)").scalar() == 292
    ring.query("CREATE (:N {x: 8.0}), (:N {x: '8'})")
    assert ring.query("MATCH (a:N) RETURN count(DISTINCT a.x)").scalar() == 301


def test_a_class_value_that_was_rolled_back_is_not_patched_in(ring, tmp_path):
    wheels = "MATCH (n:N) RETURN sum(n.wheels)"
    with graphdb.open(tmp_path) as env:
        env.set_value("N", "wheels", 2)
        with pytest.raises(ZeroDivisionError), env.transaction():
            assert ring.query(wheels).scalar() == 20
            env.set_value("N", "wheels", 3)
            raise ZeroDivisionError
        ring.create_instance(None, "N")
        assert ring.query(wheels).scalar() == 22
        for value in 4, 5, 2:
            env.set_value("N", "wheels", value)
            assert ring.query(wheels).scalar() == 11 * value


def test_arrays_are_built_once_reading_without_them_has_cost_as_much(db):
    db.query("UNWIND range(1, 5000) AS n CREATE (:N {id: n, name: 'n' + n})")
    db.query("MATCH (a {id: 1}), (b) WHERE b.id <= 20 CREATE (a)-[:R]->(b)")
    db.query("MATCH (a) WHERE a.id > 4900 MATCH (b) WHERE b.id <= 200 CREATE (a)-[:R]->(b)")
    arrays = db._access.store.arrays
    arrays.resize(0)
    arrays.resize(cache.DEFAULT_BUDGET)
    sizes = []
    for _ in range(40):
        assert len(db.query("MATCH ({id: 1})-[:R]->(b) RETURN b.name")) == 20
        sizes.append(arrays.nbytes)
    assert sizes[0] == 0 < sizes[-1]


def test_threads_read_whole_commits_while_arrays_are_patched(ring):
    done = threading.Event()

    def read():
        seen = set()
        while not done.is_set():
            ((pairs, xs, ws),) = ring.query(TOTALS)
            seen.add((xs, ws - pairs))
        return seen

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for step in range(1, 150):
                ring.query(
                    "MATCH (a:N), (b:N) WHERE id(a) = 1 AND id(b) = 2 "
                    "SET a.x = 0, b.x = 1 CREATE (a)-[:R {w: 1}]->(:N {x: $x})",
                    {"x": 100 + step},
                )
                assert ring.query(TOTALS).scalar() == 10 + step
        finally:
            done.set()
    assert set().union(*(each.result() for each in readers)) == {(45, 0)}


def test_a_branch_sees_an_earlier_branchs_writes_and_caches_none(ring):
    count = "MATCH (n:N) WHERE n.x < 99 RETURN count(n) AS n"
    with pytest.raises(ZeroDivisionError), ring.transaction():
        assert list(ring.query(f"CREATE (:N {{x: 1}}) RETURN 0 AS n UNION {count}")) == [
            (0,),
            (11,),
        ]
        raise ZeroDivisionError
    assert ring.query(count).scalar() == 10


def test_the_slotted_runtime_uses_no_arrays(db):
    db.query("UNWIND range(1, 5000) AS n CREATE (:Crate {size: n % 5})")
    query = "MATCH (c:Crate) RETURN c.size AS size, count(*) ORDER BY size"
    slotted = f"CYPHER runtime=slotted {query}"
    for _ in range(5):
        assert list(db.query(slotted)) == list(db.query(query))
    assert any("Array" in line for (line,) in db.query(f"EXPLAIN {query}"))
    assert not any("Array" in line for (line,) in db.query(f"EXPLAIN {slotted}"))
