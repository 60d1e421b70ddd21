"""Which operators the planner picks, as EXPLAIN shows them."""

import numpy  # noqa: F401  Plans differ until it has been imported.
import pytest

import graphdb


@pytest.fixture(scope="module")
def town():
    with graphdb.temporary() as env:
        db = env.project()
        db.query("UNWIND range(0, 1999) AS n CREATE (:Person {id: n, age: n % 60, kind: 'x'})")
        db.query("UNWIND range(0, 2) AS n CREATE (:Club {title: 'club ' + n})")
        db.query(
            "MATCH (a:Person) UNWIND [1, 7, 31] AS step MATCH (b {id: (a.id * 3 + step) % 2000}) "
            "CREATE (a)-[:KNOWS]->(b)"
        )
        db.query("MATCH (a:Person), (c:Club) WHERE a.id < 4 CREATE (a)-[:IN]->(c)")
        yield db


def plan(db, text):
    return [row["plan"].rpartition("  (~")[0] for row in db.query(f"EXPLAIN {text}")][:-1]


def test_a_point_query_seeks_and_uses_no_arrays(town):
    assert plan(town, "MATCH (a)<-[:KNOWS]-(b:Person {id: $id}) RETURN a.age") == [
        "IndexSeek b.id = $id",
        "Filter b:Person",
        "Filter b.id = $id",
        "Expand (b)-[:KNOWS]->(a)",
        "Project a.age",
    ]


def test_a_match_starts_from_its_rarest_end(town):
    steps = plan(town, "MATCH (p:Person {kind: 'x'})-[:IN]->(c:Club) RETURN p")
    assert steps[:2] == ["Scan (c:Club)", "Expand (c)<-[:IN]-(p)"]


def test_a_join_on_values_uses_the_index(town):
    assert "IndexSeek b.id = a.age" in plan(
        town, "MATCH (a {id: 1}), (b) WHERE b.id = a.age RETURN b"
    )


def test_grouping_the_whole_graph_runs_on_arrays(town):
    assert plan(town, "MATCH (p:Person) WHERE p.age <> 3 RETURN p.age AS age, count(p) AS n") == [
        "ArrayScan (p:Person) WHERE p.age <> 3",
        "ArrayProject p.age AS age",
        "ArrayAggregate count(*) AS n BY age",
    ]


def test_degrees_are_counted_without_listing_pairs(town):
    steps = plan(town, "MATCH (a)-[:KNOWS]->(b) RETURN b, count(a) AS n ORDER BY n DESC LIMIT 3")
    assert steps[1:4] == [
        "ArrayCountExpand (b)<-[:KNOWS]-(a)",
        "ArrayAggregate count(*) AS n BY b",
        "ArrayTop 3 BY n DESC",
    ]


def test_a_limit_keeps_a_scan_in_loops(town):
    assert plan(town, "MATCH (p:Person) RETURN p.age LIMIT 2")[0] == "Scan (p:Person)"


@pytest.mark.parametrize(("result", "operator"), [("DISTINCT b", "Reach"), ("b", "Trails")])
def test_distinct_ends_need_no_trails(town, result, operator):
    steps = plan(town, f"MATCH (a {{id: 1}})-[:KNOWS*1..2]->(b) RETURN {result}")
    assert f"{operator} (a)-[:KNOWS*1..2]->(b)" in steps


def test_a_far_end_is_not_scanned_when_a_walk_leads_there(town):
    steps = plan(town, "MATCH (a {id: 1})-[:KNOWS*1..7]->(b:Person) RETURN count(DISTINCT b)")
    assert not any("Scan" in step for step in steps)


def test_a_query_moves_to_arrays_once_it_is_seen_to_meet_many_rows(db):
    db.query("UNWIND range(1, 2000) AS n CREATE (:Person {id: n})")
    db.query("MATCH (a), (b) WHERE a.id <= 50 AND b.id <= 50 CREATE (a)-[:KNOWS]->(b)")
    text = "MATCH ({id: $id})-[:KNOWS]->()-[:KNOWS]->(c:Person) WHERE c.id > 1 RETURN count(*)"
    assert not plan(db, text)[0].startswith("Array")
    assert {db.query(text, {"id": 5}).scalar() for _ in range(12)} == {50 * 49 - 1}
    assert plan(db, text)[0].startswith("Array")


def test_a_top_k_over_a_range_stops_early(town):
    text = "MATCH (p:Person) WHERE p.id > 100 RETURN p.id AS id ORDER BY id LIMIT 3"
    rows = dict(town.query(f"PROFILE {text}"))
    assert next(iter(rows.values())) == 5
    assert list(town.query(text)) == [(101,), (102,), (103,)]


def test_a_relationships_tests_go_into_its_expansion(town):
    steps = plan(town, "MATCH (a)-[k:KNOWS]->(b) WHERE k.age = 3 RETURN count(*)")
    assert steps[1] == "ArrayExpand (a)-[k:KNOWS]->(b) WHERE k.age = 3"


def test_an_optional_match_runs_on_arrays(town):
    steps = plan(town, "MATCH (a:Person) OPTIONAL MATCH (a)-[:IN]->(c) RETURN a.age, count(c)")
    assert steps[1:3] == ["ArrayOptional", "  ArrayExpand (a)-[:IN]->(c)"]


def test_merge_into_an_empty_class_seeks(db):
    steps = plan(db, "UNWIND $rows AS row MERGE (n:New {kind: 'x', id: row.id})")
    assert "  IndexSeek n.kind = 'x', n.id = id" in steps


def test_explain_changes_nothing(env, db):
    assert plan(db, "CREATE (:New {x: 1})") == ["CreateNode (#1:New {x: 1})"]
    assert env.children(3) == []
