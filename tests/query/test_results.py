"""Parameters going in, and results coming out."""

import _thread
import datetime
import pickle

import numpy as np
import pytest

import graphdb


def test_a_result_is_rows_that_also_take_column_names(db):
    result = db.query("UNWIND [1, 2] AS n RETURN n, n * 2 AS twice")
    assert (result.columns, len(result), result.scalar()) == (["n", "twice"], 2, 1)
    assert [(row["twice"], row[0]) for row in result] == [(2, 1), (4, 2)]
    assert result.dicts() == [{"n": 1, "twice": 2}, {"n": 2, "twice": 4}]
    assert pickle.loads(pickle.dumps(result[1]))["twice"] == 4
    with pytest.raises(graphdb.NotFoundError, match="did you mean 'twice'"):
        result[0]["twise"]


def test_a_parsed_query_runs_on_any_project(env):
    query = graphdb.parse_query("CREATE (n {x: $x}) RETURN n.x AS x")
    assert (query.columns, query.parameters, query.writes) == (("x",), {"x"}, True)
    assert [env.project(name).query(query, {"x": name}).scalar() for name in "ab"] == ["a", "b"]


def test_changing_a_result_changes_no_later_one(db):
    db.query("CREATE ({list: [1]})")
    text = "MATCH (n) RETURN [1], n.list, n"
    (row,) = db.query(text)
    for value in row[0], row[1], row[2].properties["list"]:
        value.append(2)
    (row,) = db.query(text)
    assert (row[0], row[1], row[2]["list"]) == ([1], [1], [1])


def test_parameters_take_pythons_and_numpys_values(db):
    given = {"day": datetime.date(2024, 2, 29), "n": np.int32(3), "pair": (1, {"k": np.float64(2)})}
    (row,) = db.query("RETURN $day + duration('P1Y'), $n, $pair", given)
    assert (str(row[0]), type(row[1]), row[2]) == ("2025-02-28", int, [1, {"k": 2.0}])


def test_parameters_take_nodes_and_relationships(db):
    a, b = db.create_instance("a", None), db.create_instance("b", None)
    given = {"node": db.get_node(a), "row": db.add_relationship(a, "R", b, values={"w": 1})}
    text = "WITH $node AS n, $row AS r MATCH (n)-[r]->(m) RETURN m.name, r.w"
    assert list(db.query(text, given)) == [("b", 1)]


@pytest.mark.parametrize("value", [2**63, {1: 2}, object(), "\ud800", {1, 2}])
def test_a_parameter_that_is_no_value_is_refused_by_name(db, value):
    with pytest.raises(graphdb.ValidationError, match=r"column 8: parameter \$p"):
        db.query("RETURN $p", {"p": value})


def test_a_node_of_another_project_is_refused(env, db):
    other = env.project("other")
    node = other.get_node(other.create_instance("x", None))
    assert dict(node) == {"name": "x"}
    for given in node, node.nref:
        with pytest.raises(graphdb.ValidationError, match="another project"):
            db.query("RETURN $n", {"n": given})


@pytest.mark.usefixtures("every_way")
@pytest.mark.parametrize(
    "text",
    [
        "UNWIND range(1, 1000000000000) AS n RETURN count(n)",
        "MATCH ()-[*]-() RETURN count(*)",
        f"RETURN '{'a' * 200}cb' =~ '(a|aa)+b'",
        "MATCH (a), (b), (c), (d), (e), (f), (g), (h), (i) RETURN max([a, b, c, d, e, f, g, h, i])",
        "WITH range(1, 100000) AS xs RETURN size([x IN xs WHERE any(y IN xs WHERE y < 0)])",
    ],
)
def test_a_runaway_query_stops_at_its_timeout(db, text):
    db.query(
        "UNWIND range(1, 9) AS n CREATE () WITH count(*) AS n MATCH (a), (b) CREATE (a)-[:R]->(b)"
    )
    with pytest.raises(graphdb.LimitError, match="timeout"):
        db.query(text, timeout=0.05)
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 9


def test_ctrl_c_stops_a_query_and_undoes_its_writes(env, db):
    env.register_function("press", lambda: _thread.interrupt_main())
    with pytest.raises(KeyboardInterrupt):
        db.query("CREATE (:Lost) WITH press() AS p UNWIND range(1, 1000000000000) AS n FINISH")
    db.query("CREATE (:Kept)")
    assert list(db.query("MATCH (n) RETURN labels(n)")) == [(["Kept"],)]


def test_a_stream_computes_rows_as_they_are_read(db):
    with db.stream("UNWIND [1, 0] AS n RETURN 1 / n AS x") as rows:
        assert next(rows)["x"] == 1
        with pytest.raises(graphdb.QueryError, match="column 27"):
            next(rows)
