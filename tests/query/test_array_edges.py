"""Where NumPy is not exact, or a shortcut must not be taken, arrays answer as loops do."""

import tracemalloc

import pytest

import graphdb
from graphdb.query import programs
from graphdb.query.arrays import vectors

pytestmark = pytest.mark.usefixtures("every_way")

BIG = 2**53


def column(db, text, **parameters):
    return [row[0] for row in db.query(text, parameters)]


def test_large_integers_stay_exact(db):
    db.query("UNWIND $ns AS n CREATE ({n: n, x: $x})", {"ns": [BIG + 1, BIG + 3], "x": float(BIG)})
    assert column(db, "MATCH (a) WHERE a.n > a.x RETURN count(*)") == [2]
    db.query("UNWIND [1, 2] AS _ CREATE ({n: $n})", {"n": 2**62})
    assert column(db, "MATCH (a) RETURN avg(a.n)") == [(2**63 + 2 * BIG + 4) / 4]
    for text in "MATCH (a) RETURN a.n * 2", "MATCH (a) RETURN sum(a.n)":
        with pytest.raises(graphdb.QueryError, match="64") as caught:
            db.query(text)
        assert caught.value.column >= len("MATCH (a) RETURN ")


@pytest.mark.parametrize("batch", [2, 1 << 20])
def test_sums_in_parts(db, monkeypatch, batch):
    monkeypatch.setattr(vectors, "BATCH", batch)
    day = graphdb.Duration(days=1)
    rows = [("n", n) for n in (2**62, 2**62, -(2**62), 1)] + [
        ("d", v) for v in (None, None, day) * 2
    ]
    db.query("UNWIND $rows AS row CREATE ({k: row[0], v: row[1]})", {"rows": [*rows, ("z", None)]})
    assert list(db.query("MATCH (a) RETURN a.k AS k, sum(a.v), avg(a.v) ORDER BY k")) == [
        ("d", graphdb.Duration(days=2), day),
        ("n", 2**62 + 1, (2**62 + 1) / 4),
        ("z", 0, None),
    ]


def test_groups_by_several_sparse_keys(db):
    db.query(
        "UNWIND range(0, 299) AS n CREATE ({a: n / 3 * 1000, b: n / 3 % 7 * 1000, c: n % 2 * 999})"
    )
    text = "MATCH (n) WITH n.a + 0 AS a, n.b + 0 AS b, n.c + 0 AS c, count(*) AS k "
    assert list(db.query(text + "RETURN k, count(*) ORDER BY k")) == [(1, 100), (2, 100)]


def test_an_unknown_key_is_null_on_every_node_and_pair(db):
    db.query("CREATE (a:A)-[:R]->(b), (gone), (:A)-[:R]->(a) DELETE gone")
    for holder in "arb":
        text = f"MATCH (a:A)-[r:R]->(b) WHERE {holder}.nothing IS NULL OR {holder}.none = 1"
        assert column(db, text + " RETURN count(*)") == [2]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("MATCH (n {x: 1}) SET n.x = 2 WITH n WHERE n.x = 1 RETURN count(*)", 0),
        ("OPTIONAL MATCH (n {x: 9}) WITH n WHERE n.x = 9 RETURN count(*)", 0),
        ("OPTIONAL MATCH (n {x: 9}) RETURN EXISTS { MATCH (m) WHERE n.x = 9 }", False),
    ],
)
def test_a_seek_settles_only_its_own_condition(db, text, answer):
    db.query("UNWIND range(1, 5) AS x CREATE ({x: x})")
    assert column(db, text) == [answer]


def test_ids_that_a_savepoint_took_back_are_not_patched_in(db):
    db.query("CREATE ({w: 1})-[:R {w: 1}]->({w: 1})")
    text = "MATCH (a)-[r]->(b) RETURN sum(a.w + r.w)"
    assert column(db, text) == [2]
    with db.transaction():
        with pytest.raises(graphdb.QueryError):
            db.query("UNWIND range(150, 0, -1) AS n CREATE (:N {w: 1})-[:R {w: 1}]->({w: 1 / n})")
        db.query("CREATE ({w: 2})-[:R {w: 2}]->()")
    assert column(db, text) == [6]


def test_an_aggregates_memory_follows_its_groups_and_not_its_rows(db, monkeypatch):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    monkeypatch.setattr(vectors, "BATCH", 1000)
    db.query("UNWIND range(1, 400) AS n CREATE ({n: n})")
    text = "MATCH (a), (b) WHERE a.n <= $most RETURN sum(a.n * 1000 + b.n), max(b.n)"
    peaks = []
    for most in 400, 40, 400:
        tracemalloc.start()
        assert db.query(text, {"most": most})[0][1] == 400
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 3 * peaks[1]


def test_the_cache_counts_what_it_holds(db, monkeypatch):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    db.query("UNWIND range(1, 2000) AS n CREATE ({s: $text + n})", {"text": "😀" + "x" * 40})
    arrays = db._access.store.arrays
    tracemalloc.start()
    assert column(db, "MATCH (a) WHERE a.s CONTAINS 'x19' RETURN max(a.s)")[0].endswith("1999")
    counted, held = arrays.nbytes, tracemalloc.get_traced_memory()[0]
    arrays.resize(0)
    freed = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert counted / 2 < freed < 1.2 * counted
