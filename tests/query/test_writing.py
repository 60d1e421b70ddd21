import pytest

import graphdb

pytestmark = pytest.mark.usefixtures("every_way")


def changed(result):
    return {name: count for name, count in result.stats.items() if count}


def everything(db):
    nodes = db.query("MATCH (n) RETURN labels(n), properties(n) ORDER BY id(n)")
    return list(nodes), list(db.query("MATCH ()-[r]->() RETURN type(r), properties(r)"))


def test_create_reports_what_it_made(db):
    result = db.query(
        "CREATE (:A {x: 1, y: null})-[:R {w: 2}]->(:A:B $values)", {"values": {"z": 3}}
    )
    assert list(result) == []
    assert changed(result) == {
        "nodes_created": 2,
        "relationships_created": 1,
        "labels_added": 3,
        "properties_set": 3,
    }
    assert everything(db) == ([(["A"], {"x": 1}), (["A", "B"], {"z": 3})], [("R", {"w": 2})])


def test_a_clause_does_not_see_its_own_writes(db):
    db.query("CREATE (:A), (:A)")
    db.query("MATCH (:A) CREATE (:A)")
    assert db.query("MATCH (n:A) RETURN count(n)").scalar() == 4


def test_a_later_clause_sees_all_earlier_writes(db):
    rows = db.query(
        "UNWIND [1, 2] AS n CREATE (:A) WITH n MATCH (a:A) RETURN n, count(a) ORDER BY n"
    )
    assert list(rows) == [(1, 2), (2, 2)]


@pytest.mark.parametrize("rows", ["", "UNWIND [1] AS n "])
def test_limit_does_not_stop_writes(db, rows):
    assert list(db.query(f"{rows}CREATE (a:A) RETURN a LIMIT 0")) == []
    assert len(db.instances("A")) == 1


def test_merge_sees_what_it_created_for_earlier_rows(db):
    db.query(
        "UNWIND ['a', 'b', 'a'] AS key MERGE (n:Tag {key: key}) "
        "ON CREATE SET n.seen = 1 ON MATCH SET n.seen = n.seen + 1"
    )
    assert list(db.query("MATCH (n:Tag) RETURN n.key, n.seen ORDER BY n.key")) == [
        ("a", 2),
        ("b", 1),
    ]


def test_merge_of_a_relationship_creates_it_once(db):
    db.query("CREATE (:A), (:B)")
    text = "MATCH (a:A), (b:B) MERGE (a)-[:R {w: 1}]->(b)"
    assert [db.query(text).stats["relationships_created"] for _ in range(2)] == [1, 0]


def test_a_script_of_hundreds_of_merges(db):
    db.query(" ".join(f"MERGE (n{n}:A {{key: {n % 300}}})" for n in range(400)))
    assert len(db.instances("A")) == 300


def test_set_and_remove(db):
    db.query("CREATE (:A {x: 1, y: 2})-[:R {w: 1}]->()")
    db.query(
        "MATCH (n:A)-[r]->(m) SET n += {x: null, z: 3}, n:B, r = {v: 2}, m = n REMOVE n:A, n.y"
    )
    assert everything(db) == ([(["B"], {"z": 3}), ([], {"y": 2, "z": 3})], [("R", {"v": 2})])
    assert db.query("MATCH (n {z: 3}) RETURN count(n)").scalar() == 2
    assert db.query("MATCH (n {x: 1}) RETURN count(n)").scalar() == 0


def test_a_key_added_from_a_map_can_be_read_by_the_same_statement(db):
    assert db.query("CREATE (n) SET n += $m RETURN n.fresh", {"m": {"fresh": 1}}).scalar() == 1


def test_a_node_and_its_relationships_can_be_deleted_in_any_order(db):
    db.query("CREATE (a)-[:R]->(b), (a)-[:R]->(b), (a)-[:Child]->()-[:Child]->()")
    result = db.query("MATCH (n) OPTIONAL MATCH (n)-[r]-() DELETE n DELETE r")
    assert result.stats["nodes_deleted"] == 4
    assert everything(db) == ([], [])


FAILURES = {
    "MATCH (n:A) DELETE n": (graphdb.ConstraintError, "has a R connection", 13),
    "MATCH (n:A) SET n.new = 1, n.typed = 'x'": (graphdb.ValidationError, "expected integer", 28),
    "MATCH (n:A) CREATE (:New {map: {a: 1}})": (graphdb.ValidationError, "can't be stored", 20),
    "UNWIND [1, 0] AS n CREATE (:New {x: 1 / n})": (graphdb.QueryError, "by zero", 27),
    "MERGE (:New {x: null})": (graphdb.QueryError, "null value for 'x'", 17),
    "MERGE (a:New)-[:R]->({x: a.no})": (graphdb.QueryError, "null value for 'x'", 26),
    "MERGE (:New {x: [0.0 / 0.0]})": (graphdb.QueryError, "NaN value for 'x'", 17),
    "MATCH (n:A) DETACH DELETE n RETURN n.typed": (graphdb.NotFoundError, "no instance 1", 36),
    "MATCH ()-[r]->() DELETE r SET r.w = 1": (graphdb.NotFoundError, "has been deleted", 31),
    "OPTIONAL MATCH (n:None) CREATE (n)-[:R]->()": (graphdb.QueryError, "end is null", 35),
    "CREATE (:New {x: $missing})": (graphdb.QueryError, r"no value was given for \$missing", 18),
}


@pytest.mark.parametrize("text", FAILURES)
def test_a_failed_statement_names_its_place_and_changes_nothing(env, db, text):
    env.create_literal_attribute("typed", "integer")
    db.query("CREATE (:A {typed: 1})-[:R]->()")
    before = everything(db), env.list_attributes(), env.children(3)
    kind, message, column = FAILURES[text]
    with pytest.raises(kind, match=message) as caught:
        db.query(text)
    assert isinstance(caught.value, graphdb.QueryError)
    assert (caught.value.line, caught.value.column) == (1, column)
    assert (everything(db), env.list_attributes(), env.children(3)) == before


def test_a_read_only_query_refuses_to_write(db):
    with pytest.raises(graphdb.QueryError, match="line 1, column 11: this query writes"):
        db.query("MATCH (n) SET n.x = 1", readonly=True)
