import datetime

import networkx
import numpy as np
import pytest

import graphdb


def test_nodes_are_nrefs_and_parallel_edges_stay_apart(env, db):
    env.query("CREATE CLASS Vehicle {wheels: 4}")
    env.create_class("Car", "Vehicle")
    car = db.create_instance("van", "Car")
    door = db.create_instance("door", None, car)
    ids = [db.add_relationship(car, "TOWS", car, values={"kg": kg}).id for kg in (1, 2)]
    graph = db.to_networkx()
    assert dict(graph.nodes) == {
        car: {"labels": ["Car"], "name": "van"},
        door: {"labels": [], "name": "door"},
    }
    assert dict(graph[car][car]) == {
        id_: {"type": "TOWS", "kg": n + 1} for n, id_ in enumerate(ids)
    }
    assert list(graph[car][door].values()) == [{"type": "Child"}]
    assert [db.get_node(node).name for node in graph] == ["van", "door"]
    assert db.to_networkx(values="resolved").nodes[car] == {
        "labels": ["Car", "Vehicle"],
        "name": "van",
        "wheels": 4,
    }


def test_what_is_left_out_is_a_warning(db):
    node = db.create_instance("a", None)
    db.add_relationship(node, "R", node, reciprocal_values={"x": 1})
    with pytest.warns(UserWarning, match="left out values on the reciprocal side of R: 1"):
        db.to_networkx()


def test_a_graph_from_elsewhere(db):
    graph = networkx.DiGraph()
    graph.add_node("Ann", labels="Person", born=datetime.date(1990, 1, 2), home={"zip": "007"})
    graph.add_node((0, 1), id="own", rank=np.int32(3), tags={"b", "a"}, none=None)
    graph.add_edge("Ann", (0, 1), type="AT", since=2020)
    report = db.import_graph(graph)
    assert list(db.query("MATCH (a:Person)-[r:AT]->(b) RETURN a {.*}, r {.*}, b {.*}")) == [
        (
            {"id": "Ann", "born": graphdb.Date.parse("1990-01-02"), "home.zip": "007"},
            {"since": 2020},
            {"id": "own", "_id": [0, 1], "rank": 3, "tags": ["a", "b"]},
        )
    ]
    assert (report.classes, report.relationships) == (["Person"], ["AT"])
    assert graph.nodes["Ann"]["labels"] == "Person"


def test_the_karate_club(db):
    report = db.import_graph(networkx.karate_club_graph())
    assert (report.stats["nodes_created"], report.stats["relationships_created"]) == (34, 78)
    assert db.query("MATCH ({id: 33})--(b) RETURN count(b)").scalar() == 17


def test_a_value_that_cannot_be_stored_names_its_node(db):
    graph = networkx.path_graph(["a", "b"])
    graph.nodes["b"]["x"] = object()
    with pytest.raises(graphdb.ValidationError, match=r"^the graph, node 'b': .*can't be stored"):
        db.import_graph(graph)
    assert not db.query("MATCH (n) RETURN n")
