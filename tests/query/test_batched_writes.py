"""A statement does the same whether its writes are batched or go straight to LMDB."""

import math
from contextlib import nullcontext, suppress
from random import Random

import pytest

import graphdb
from graphdb import GraphDBError, QueryError, StorageError
from graphdb.query import programs
from graphdb.query.programs import Tuning
from graphdb.storage import batch, blocks, writing
from graphdb.storage.keys import ADJACENCY, INDEX
from tests.api.test_interrupts import at_each_moment
from tests.storage.integrity import assert_sound

VALUES = [0, 1, 1.0, 2, 3, -7, 2**53 + 1, 0.5, True, "a", "b", "é", "x" * 300, [1], [True], None]
ENDS = "UNWIND $rows AS r MATCH (a:A {k: r.k}), (b:A {k: r.j})"
STATEMENTS = (
    "UNWIND $rows AS r CREATE (:A {k: r.k, v: r.v})",
    "UNWIND $rows AS r CREATE (n:A:B) SET n = r",
    "UNWIND $rows AS r CREATE (:B {k: r.k})-[:R {w: r.v}]->(:A {k: r.j, size: r.k})",
    "UNWIND $rows AS r MERGE (n:A {k: r.k}) SET n.v = r.v, n.s = r.s",
    "UNWIND $rows AS r MERGE (n:A {s: r.s}) ON CREATE SET n += r ON MATCH SET n.k = r.j",
    "UNWIND $rows AS r MERGE (n:A {k: r.k}) ON MATCH SET n.k = r.j RETURN id(n), n.k",
    "UNWIND $rows AS r MERGE (n {k: r.k, s: r.s}) ON CREATE SET n:B ON MATCH SET n:A",
    "UNWIND $rows AS r MERGE (n:B {v: coalesce(r.v, 0)}) ON MATCH SET n.v = r.k",
    "UNWIND $rows AS r MERGE (n:B {v: r.v})",
    "UNWIND $rows AS r MERGE (n:A {colour: r.s}) SET n.v = n.colour",
    "UNWIND $rows AS r MERGE (n:B) ON MATCH SET n.v = r.v",
    "UNWIND $rows AS r MERGE (n:A {k: r.k}) SET n.size = r.v",
    "UNWIND $rows AS r MERGE (n:U {code: r.k}) SET n.code = r.j + 100 * id(n)",
    "UNWIND $rows AS r CREATE (:U {code: r.k})",
    "UNWIND $rows AS r MERGE (a:A {k: r.k}) MERGE (a)-[:R]->(:B {s: r.s})",
    "UNWIND $rows AS r MERGE (a:A {k: r.k}) CREATE (a)-[:Child]->(p:B) SET p.v = p.colour",
    f"{ENDS} WITH * LIMIT 60 CREATE (a)-[:R {{w: r.v}}]->(b)",
    f"{ENDS} WITH * LIMIT 60 CREATE (a)-[:ONCE {{w: id(a) * 1000 + id(b)}}]->(b)",
    f"{ENDS} WITH * LIMIT 60 MERGE (a)-[e:R]-(b) ON CREATE SET e.w = 0 ON MATCH SET e.n = e.w",
    f"{ENDS} WITH * LIMIT 60 MERGE (a)-[e:R {{w: r.s}}]->(b) RETURN id(e), properties(e)",
    f"{ENDS} WITH * LIMIT 60 MERGE (a)-[e:R]->(b) ON CREATE SET a.v = COUNT {{ (a)-->() }}",
    f"{ENDS} WITH * LIMIT 3 MERGE (a)-[:Child]->(b)",
    f"{ENDS} WITH * LIMIT 9 CREATE (a)-[:R]->(b) DETACH DELETE b CREATE (a)-[:R]->(b)",
    "MATCH (n:A) SET n.k = coalesce(n.k, 0) % 7 + 1, n.colour = n.s",
    "MATCH (n:B) SET n.v = COUNT { MATCH (m) WHERE m.v >= 2 }",
    "MATCH (n:B) SET n.k = n.k + 1, n.v = COUNT { ({k: 3}) }",
    "MATCH (n) WHERE id(n) % 3 = 0 REMOVE n.v, n:B SET n:A",
    "MATCH ()-[e:R]->() SET e.w = null, e += $rows[id(e) % size($rows)]",
    "MATCH (n) WHERE id(n) % 2 = 0 SET n.v = 1 DETACH DELETE n",
)


@pytest.fixture
def batched_at_once(monkeypatch):
    monkeypatch.setattr(writing, "DIRECT_WRITES", 0)


def random_rows(random):
    return [
        {
            "k": random.randrange(20),
            "j": random.randrange(20),
            "s": random.choice("abcdefg"),
            "v": random.choice(VALUES),
        }
        for _ in range(random.choice([1, 5, 40]))
    ]


def contents(db):
    """Lists are read whole, as the two ways cut them into blocks at different places."""
    with db._reading() as graph:
        tx = graph.tx
        lists = [list(blocks.lists(tx.txn, table)) for table in (INDEX, ADJACENCY)]
        return (
            repr(list(tx.records())),
            lists,
            {key: tx.count(*key) for key in tx.counted() if tx.count(*key)},
            db.query("MATCH ()-[e]->() RETURN id(e), properties(e) ORDER BY id(e)")[:],
            (tx.last_nref(), tx.last_pair_id()),
        )


def outcome(db, text, rows):
    try:
        result = db.query(text, {"rows": rows})
    except GraphDBError as error:
        return type(error), str(error)
    return sorted(map(repr, result)), result.stats, result.warnings


def history(seed):
    random, seen = Random(seed), []
    with graphdb.temporary() as env:
        env.create_literal_attribute("colour", inherit="connected")
        env.create_literal_attribute("size", int)
        db = env.project()
        db.query("CREATE CONSTRAINT FOR (n:U) REQUIRE n.code IS UNIQUE" if seed % 2 else "RETURN 1")
        if seed % 4 == 1:
            db.query("CREATE CONSTRAINT FOR ()-[e:ONCE]-() REQUIRE e.w IS UNIQUE")
        for _ in range(8):
            seen.append(outcome(db, random.choice(STATEMENTS), random_rows(random)))
            with db.transaction():  # A statement that fails is undone by its savepoint.
                for _ in range(2):
                    seen.append(outcome(db, random.choice(STATEMENTS), random_rows(random)))
                    seen.append(contents(db))
            # Cached arrays are patched from the change log.
            seen.append(db.query("MATCH (n:A) RETURN n.k, count(*) ORDER BY n.k")[:])
        assert_sound(db)
    return seen


@pytest.mark.parametrize("seed", range(40))
def test_random_statements(monkeypatch, seed):
    monkeypatch.setattr(programs, "tuning", Tuning(arrays="always"))
    monkeypatch.setattr(blocks, "BLOCK_SIZE", Random(seed).choice([32, 96, 4064]))
    monkeypatch.setattr(writing, "DIRECT_WRITES", math.inf)
    direct = history(seed)
    monkeypatch.setattr(writing, "DIRECT_WRITES", [0, 0, 3][seed % 3])
    monkeypatch.setattr(batch, "CAPACITY", [1000, 1000, 25, 1000, 4][seed % 5])
    for batched, expected in zip(history(seed), direct, strict=True):
        assert batched == expected


@pytest.fixture
def stored_batches(monkeypatch):
    """How many records each batch held."""
    sizes, store = [], batch.Batch.store

    def counting(self, tx):
        sizes.append(len(self.records))
        store(self, tx)

    monkeypatch.setattr(batch.Batch, "store", counting)
    return sizes


@pytest.mark.parametrize(
    "text",
    [
        "UNWIND range(1, 500) AS i MERGE (n:A {k: i % 300}) SET n.v = i, n.w = n.k",
        "UNWIND range(1, 500) AS i MERGE (a:A {k: i}) MERGE (b:A {k: i / 2}) "
        "MERGE (a)-[e:R]->(b) SET e.w = i",
    ],
)
def test_a_merge_reads_its_own_writes_without_storing_them(db, stored_batches, text):
    db.query(text)
    assert 1 <= len(stored_batches) <= 4
    assert_sound(db)


def test_a_small_statement_makes_no_batch(db, stored_batches):
    db.query("CREATE (:A {k: 1})-[:R {w: 1}]->(:A {k: 2})")
    assert stored_batches == []


def test_a_batch_holds_few_large_records(db, stored_batches):
    db.query("UNWIND range(1, 300) AS i CREATE ({text: $text + i})", {"text": "x" * 100_000})
    assert 0 < max(stored_batches) < 100


@pytest.mark.usefixtures("batched_at_once")
def test_a_function_sees_the_batch_and_can_write_beside_it(env, db):
    def add(k):
        db.query("UNWIND [1, 2] AS i CREATE (:B {k: $k})", {"k": k})
        with pytest.raises(QueryError):
            db.query("UNWIND [1, 0] AS i CREATE (:B {k: 1 / i})")
        return db.query("MATCH (n) WHERE n.k >= 0 RETURN count(n)").scalar()

    db.query("CREATE (n:A:B {k: 0, v: 0}) DELETE n")
    env.register_function("my.add", add)
    made = db.query("UNWIND range(1, 3) AS k CREATE (n:A {k: k, v: my.add(k)}) RETURN n.v")
    assert [row[0] for row in made] == [2, 5, 8]
    assert_sound(db)


@pytest.mark.usefixtures("batched_at_once")
def test_a_batch_that_was_stored_in_part_is_never_committed(env, db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def careless():
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(blocks, "edit_all", interrupt)
            db.query("MATCH (n) RETURN count(n.k)")

    env.register_function("my.careless", careless)
    with pytest.raises(StorageError, match="interrupted"):
        db.query("UNWIND [1, 2] AS k CREATE (:A {k: k, v: my.careless()})")
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 0


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.usefixtures("batched_at_once")
@pytest.mark.parametrize("in_transaction", [False, True])
def test_ctrl_c_leaves_all_of_a_batch_or_none(db, in_transaction):
    def write():
        db.query("UNWIND [1, 2] AS k CREATE (:A {k: k})-[:R {w: k}]->()")

    write()
    with db.transaction() if in_transaction else nullcontext():
        for _ in at_each_moment(write, stride=3):
            write()
    nodes, edges = db.query("RETURN COUNT { () }, COUNT { ()-->() }")[0]
    assert (nodes, edges % 2) == (2 * edges, 0)
    assert_sound(db)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"k": 2**63}, "64 bits"),
        ({"k": "\ud800"}, "surrogate"),
        ({"\ud800": 1}, "surrogate"),
        ({1: 1}, "keys must be strings"),
        ({"k": object()}, "can't take a value"),
    ],
)
def test_each_row_of_a_long_parameter_is_checked(db, last, message):
    with pytest.raises(GraphDBError, match=message):
        db.query("RETURN size($rows)", {"rows": [{"k": "é", "j": 1}] * 50 + [last]})


@pytest.mark.parametrize("last", ["size: 'large'", "size: true", "size: 1.5"])
def test_a_type_is_checked_after_many_values_that_fit(env, db, last):
    env.create_literal_attribute("size", int)
    with pytest.raises(QueryError, match="expected integer"):
        db.query(f"UNWIND range(1, 50) AS i CREATE ({{size: i}}) CREATE ({{{last}}})")


def test_a_deleted_node_is_no_end_after_many_that_were(db):
    with pytest.raises(QueryError, match="there is no instance"):
        db.query("CREATE (a)-[:R]->(b), (c) DELETE c CREATE (a)-[:R]->(c)")
