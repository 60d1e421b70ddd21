"""An export, imported again, gives the same graph."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings

import graphdb
from graphdb.formats.graphs import loader, spill
from tests.exchange.support import build, contents, graphs

AIR_ROUTES = os.environ.get("AIR_ROUTES")


def again(db, format_, env):
    copy = env.project("copy")
    with tempfile.TemporaryDirectory() as directory:
        if format_ == "networkx":
            copy.import_graph(db.to_networkx())
        else:
            db.export(Path(directory, "out"), format_)
            copy.import_graph(Path(directory, "out"))
    return copy


@pytest.mark.parametrize("format_", ["jsonl", "graphml", "networkx"])
@settings(max_examples=30)
@given(graphs)
def test_any_graph(format_, graph):
    with graphdb.temporary() as env, graphdb.temporary() as other:
        build(env.project(), graph)
        assert contents(again(env.project(), format_, other)) == contents(env.project())


@pytest.fixture(scope="module")
def air_routes():
    if not AIR_ROUTES:
        pytest.skip("set AIR_ROUTES to a folder with air-routes' nodes.csv and edges.csv")
    with graphdb.temporary() as env:
        env.project().import_graph(AIR_ROUTES)
        yield env.project(), contents(env.project())


@pytest.mark.parametrize("format_", ["jsonl", "graphml", "networkx"])
def test_air_routes(air_routes, env, format_):
    db, expected = air_routes
    assert contents(again(db, format_, env)) == expected


@pytest.fixture
def fleet(env, db):
    for statement in [
        "CREATE ATTRIBUTE color STRING INHERIT PARENT",
        "CREATE ABSTRACT CLASS Vehicle {color: 'grey', wheels: 4}",
        "CREATE CLASS Car EXTENDS Vehicle",
        "CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY",
        "CREATE RELATIONSHIP NEAR RECIPROCAL NEAR",
        "CREATE RELATIONSHIP LIKES RECIPROCAL LIKED_BY TARGET CLASS",
    ]:
        env.query(statement)
    van = db.create_instance("van", "Car", values={"wheels": graphdb.UNKNOWN})
    door = db.create_instance("door", "Door")
    db.add_relationship(door, "Parent", van, values={"a": 1}, reciprocal_values={"a": 2})
    db.create_instance("latch", None, door)
    firm = db.create_instance("Acme", "Firm")
    db.add_relationship(van, "MADE_BY", firm, values={"paid": 1}, reciprocal_values={"cost": 2})
    db.add_relationship(firm, "NEAR", van, values={"km": 1}, reciprocal_values={"km": 2})
    db.add_relationship(firm, "LIKES", "Car", values={"much": True})
    return db


def test_json_lines_and_terms_lose_nothing(fleet, tmp_path):
    assert fleet.export(tmp_path / "fleet.jsonl.gz", "jsonl").notes == []
    fleet.export(tmp_path / "fleet.terms", "terms")
    with graphdb.open(tmp_path / "new", bootstrap_file=tmp_path / "fleet.terms") as env:
        report = env.project().import_graph(tmp_path / "fleet.jsonl.gz")
        assert report.classes == report.attributes == report.relationships == []
        assert contents(env.project()) == contents(fleet)
        query = "MATCH (n {name: 'latch'})-[:Parent*]->(v:Vehicle)-[:MADE_BY]->(f) "
        assert list(env.project().query(query + "RETURN n.color, v.wheels, f.name")) == [
            ("grey", None, "Acme")
        ]
        assert not env.check().damage


def test_an_edge_to_a_class_needs_its_declaration(fleet, tmp_path):
    fleet.export(tmp_path / "fleet.jsonl", "jsonl")
    with (
        graphdb.temporary() as env,
        pytest.raises(graphdb.ValidationError, match=r"line 9: .*terms"),
    ):
        env.project().import_graph(tmp_path / "fleet.jsonl")


def test_other_formats_say_what_they_leave_out(fleet, tmp_path):
    assert sorted(fleet.export(tmp_path / "out", "graphml").notes) == [
        "left out LIKES relationships, which lead into the ontology: 1",
        "left out UNKNOWN values: 1",
        "left out values on the reciprocal side of Child: 1",
        "left out values on the reciprocal side of MAKES: 1",
        "left out values on the reciprocal side of NEAR: 1",
    ]


def test_resolved_values_and_superclasses(fleet, tmp_path):
    fleet.export(tmp_path / "out", "graphml", values="resolved")
    with graphdb.temporary() as env:
        env.project().import_graph(tmp_path / "out")
        rows = env.project().query("MATCH (n) RETURN labels(n), n.color, n.wheels")
        assert list(rows) == [
            (["Car", "Vehicle"], "grey", None),
            (["Door"], "grey", None),
            ([], "grey", None),
            (["Firm"], None, None),
        ]


def test_what_outgrows_memory_goes_to_disk(env, db, tmp_path, monkeypatch):
    monkeypatch.setattr(loader, "MOST_CELLS", 50)
    monkeypatch.setattr(spill, "MOST_IDS", 7)
    monkeypatch.setattr(spill, "MOST_ITEMS", 4)
    db.query("UNWIND range(1, 40) AS i CREATE (:A {i: i})")
    db.query("MATCH (a), (b) WHERE b.i = a.i * 7 % 41 CREATE (a)-[:R {w: a.i}]->(b)")
    db.export(tmp_path / "out", "jsonl")
    lines = (tmp_path / "out").read_text().splitlines(keepends=True)
    (tmp_path / "out").write_text("".join(lines[50:] + lines[:50]))
    env.project("copy").import_graph(tmp_path / "out")
    assert contents(env.project("copy")) == contents(db)
    (tmp_path / "out").write_text("".join(lines + lines[:1]))
    with pytest.raises(graphdb.ValidationError, match="line 81: an earlier node has the id '1'"):
        db.import_graph(tmp_path / "out")
