import pytest

import graphdb
from graphdb import ImmutableError, LimitError, NotFoundError, QueryError, ValidationError
from tests.api.support import everyone, in_thread, refused, rolled_back

NAMES = "MATCH (n) RETURN n.name"


@pytest.fixture(autouse=True)
def letters(db):
    db.query("UNWIND ['a', 'b', 'c'] AS name CREATE (:Car {name: name})")


def test_a_result(db):
    result = db.query("MATCH (n:Car) RETURN n.name AS name, 1 AS one ORDER BY name LIMIT 2")
    assert (result.columns, len(result), result.scalar()) == (["name", "one"], 2, "a")
    assert list(result) == list(result) == [("a", 1), ("b", 1)]
    assert [row["name"] for row in result] == ["a", "b"]
    assert result.dicts() == [{"name": "a", "one": 1}, {"name": "b", "one": 1}]
    assert result.warnings == [] and not any(result.stats.values())
    assert db._access.store.users == 0
    with pytest.raises(NotFoundError, match="did you mean 'name'"):
        result[0]["nam"]


def test_stats_and_warnings(db):
    stats = db.query("CREATE (:Bus {seats: 9})-[:tows]->()").stats
    assert {key: count for key, count in stats.items() if count} == {
        "nodes_created": 2,
        "relationships_created": 1,
        "properties_set": 1,
        "labels_added": 1,
    }
    result = db.query("MATCH (n:Cra) RETURN n")
    assert result.scalar() is None and "did you mean 'Car'" in result.warnings[0]


def test_a_parsed_query_runs_on_any_project(env, db):
    query = graphdb.parse_query("MATCH (n:Car) WHERE n.name > $least RETURN count(*)")
    found = [view.query(query, {"least": "a"}).scalar() for view in (db, env.project("other"))]
    assert found == [2, 0]
    with pytest.raises(QueryError) as caught:
        graphdb.parse_query("MATCH (n)\nRETURN m")
    error = caught.value
    assert (error.line, error.column) == (2, 8)
    assert (error.kind, error.phase) == ("SyntaxError", "compile time")


def test_a_query_that_fails_changes_nothing(env, db):
    with refused(env, QueryError, "zero"):
        db.query("UNWIND [1, 0] AS n CREATE (:New {share: 1 / n})")
    with refused(env, ImmutableError, "read-only"):
        db.query("CREATE (:New)", readonly=True)
    with refused(env, LimitError):
        db.query("UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b CREATE (:New)", timeout=0)
    with refused(env, ValidationError, "run it on a project"):
        env.query("CREATE (:New)")


def test_the_environment_has_instances_of_its_own(env):
    assert everyone(env) == ["default"]


def test_a_snapshot_keeps_its_data_and_its_ontology(env, db):
    env.set_value("Car", "wheels", 4)
    with db.snapshot() as snapshot:
        db.delete_node(1)
        env.set_value("Car", "wheels", 3)
        assert everyone(snapshot) == in_thread(everyone, snapshot) == ["a", "b", "c"]
        assert snapshot.resolve_value(1, "wheels") == 4
        for write in snapshot.delete_node, lambda _: snapshot.query("CREATE ()"):
            with refused(env, ImmutableError, "read-only"):
                write(2)
    snapshot.close()
    with pytest.raises(ValidationError, match="closed"):
        snapshot.get_node(2)


def test_a_snapshot_taken_in_a_transaction_shows_what_is_committed(db):
    with db.transaction() as tx:
        tx.delete_node(1)
        with tx.snapshot() as snapshot:
            assert everyone(snapshot) == ["a", "b", "c"]


def test_a_snapshot_does_not_show_an_ontology_that_is_rolled_back(env, db):
    with rolled_back(env):
        env.set_value("Car", "wheels", 4)
        snapshot = db.snapshot()
    with snapshot:
        assert snapshot.resolve_value(1, "wheels") is None


def test_a_stream_reads_one_snapshot_while_the_project_changes(db):
    stream, seen = db.stream(NAMES), []
    for (name,) in stream:
        db.query("MATCH (n) DELETE n")
        seen.append(name)
    assert (stream.columns, seen, everyone(db)) == (["n.name"], ["a", "b", "c"], [])


def test_a_stream_is_lazy(db):
    stream = db.stream("UNWIND [1, 0] AS n RETURN 1 / n")
    assert next(stream) == (1,)
    with pytest.raises(QueryError, match="zero"):
        next(stream)
    assert list(stream) == []


def test_a_stream_gives_up_its_snapshot_however_it_ends(db):
    store = db._access.store
    with db.stream(NAMES) as closed:
        next(closed)
        assert store.users == 1
    finished = db.stream(NAMES)
    assert len(list(finished)) == 3
    next(db.stream(NAMES))
    with pytest.raises(QueryError):
        db.stream("RETURN $missing")
    assert store.users == 0


def test_a_stream_outlives_its_snapshot_or_transaction(db):
    with db.snapshot() as snapshot:
        before = snapshot.stream(NAMES)
    with db.transaction():
        db.delete_node(1)
        inside = db.stream(NAMES)
    db.stream("CREATE ({name: 'd'})")
    assert (len(list(before)), len(list(inside)), everyone(db)) == (3, 2, ["b", "c", "d"])
