"""What Neo4j 5 adds to openCypher's clauses."""

import pytest

import graphdb

pytestmark = pytest.mark.usefixtures("every_way")


@pytest.fixture
def band(db):
    db.query(
        """
        CREATE (a:Player {name: 'Ana'}), (b:Player:Singer {name: 'Bo'}), (c:Singer {name: 'Cy'}),
               (x:Song {name: 'x', secs: 90}), (y:Song {name: 'y', secs: 200}), ({name: 'none'}),
               (a)-[:PLAYS]->(x), (a)-[:PLAYS]->(y), (b)-[:SINGS]->(y)
        """
    )
    return db


CASES = {
    "MATCH (p:Player) CALL { WITH p MATCH (p)-->(s) RETURN s ORDER BY s.secs LIMIT 1 } "
    "RETURN p.name, s.name ORDER BY p.name": [("Ana", "x"), ("Bo", "y")],
    "MATCH (p:Singer) CALL (p) { MATCH (p)-->(s) RETURN count(s) AS n } "
    "RETURN p.name, n ORDER BY n": [("Cy", 0), ("Bo", 1)],
    "MATCH (p:Singer) CALL (p) { MATCH (p)-->(s) RETURN s } RETURN p.name": [("Bo",)],
    "MATCH (p:Singer) OPTIONAL CALL (p) { MATCH (p)-->(s) RETURN s } "
    "RETURN p.name, s.name ORDER BY p.name": [("Bo", "y"), ("Cy", None)],
    "CALL { MATCH (n:Player) RETURN n UNION MATCH (n:Singer) RETURN n } "
    "MATCH (n)-->(s) RETURN count(DISTINCT n), count(s)": [(2, 3)],
    "UNWIND [1, 2] AS n CALL (n) { UNWIND [5, 6] AS k WITH n, sum(k) AS t RETURN t * n AS v } "
    "RETURN v": [(11,), (22,)],
    "UNWIND [1, 2] AS n CALL { CREATE (:New) WITH 1 AS one MATCH (m:New) RETURN count(m) AS seen } "
    "RETURN n, seen": [(1, 1), (2, 2)],
    "MATCH (s:Song) CALL (s) { UNWIND [1, 2, 3] AS n CREATE (s)-[:TAKE]->() } "
    "RETURN count(*), COUNT { ()-[:TAKE]->() }": [(2, 6)],
    "MATCH (s:Song) FOREACH (n IN [1, 2] | FOREACH (m IN [n, n] | SET s.secs = s.secs + m)) "
    "RETURN s.secs ORDER BY s.secs": [(96,), (206,)],
    "FOREACH (n IN null | CREATE (:New)) FOREACH (n IN [1, 1] | MERGE (:New {n: n})) "
    "WITH 1 AS one MATCH (n:New) RETURN count(n)": [(1,)],
    "MATCH (p) WHERE EXISTS { MATCH (p)-->(s) WHERE s.secs < 100 } RETURN p.name": [("Ana",)],
    "MATCH (s:Song) RETURN COLLECT { MATCH (p)-->(s) RETURN p.name ORDER BY p.name DESC } "
    "ORDER BY s.name": [(["Ana"],), (["Bo", "Ana"],)],
    "MATCH (n:Player|Singer) RETURN count(n)": [(3,)],
    "MATCH (n:Singer&!Player) RETURN n.name": [("Cy",)],
    "MATCH (n:!%) RETURN n.name": [("none",)],
    "MATCH (p)-[:!PLAYS]->() RETURN p.name": [("Bo",)],
    "MATCH (p WHERE p.name =~ '(?i)a.*')-[r]->(s WHERE s.secs > 100) RETURN s.name": [("y",)],
    "MATCH ({name: 'x'})--{2,3}(n) RETURN n.name ORDER BY n.name": [("Bo",), ("y",)],
}


@pytest.mark.parametrize("text", CASES)
def test_rows(band, text):
    assert list(band.query(text)) == CASES[text]


def test_a_failure_in_a_subquery_undoes_the_whole_statement(db):
    with pytest.raises(graphdb.QueryError, match="by zero"):
        db.query("UNWIND [1, 0] AS n CALL (n) { CREATE ({x: 1 / n}) }")
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 0


def test_profile_runs_the_query_and_counts_each_operators_rows(band):
    result = band.query("PROFILE MATCH (s:Song) WHERE s.secs + 0 <> 90 SET s.long = true RETURN s")
    rows = {step.partition("  (")[0].removeprefix("Array"): count for step, count in result}
    assert result.columns == ["plan", "rows"]
    assert (rows["Filter (s.secs + 0) <> 90"], rows["Set s.long = true"], rows["Return s"]) == (
        1,
        1,
        1,
    )
    assert max(rows.values()) > 1
    assert band.query("MATCH (s {long: true}) RETURN s.name").scalar() == "y"


def test_a_subquery_that_reads_nothing_of_its_row_runs_once(band):
    result = band.query(
        "PROFILE UNWIND [1, 2, 3] AS n CALL { MATCH (s:Song) RETURN s } RETURN COUNT { (:Singer) }"
    )
    scanned = [count for step, count in result if step.startswith("  Scan")]
    assert (len(scanned), result[-1]["rows"]) == (2, 6)
    assert max(scanned) <= 6  # The whole graph, once.
