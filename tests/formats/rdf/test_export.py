"""An export is Turtle to rdflib, and the same graph to our own import."""

import subprocess
import sys
from pathlib import Path

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb

EX = rdflib.Namespace("http://example.org/")
FLEET = [
    "CREATE ATTRIBUTE color STRING INHERIT PARENT",
    "CREATE ATTRIBUTE wheels INTEGER",
    "CREATE ATTRIBUTE shape VECTOR",
    "CREATE ABSTRACT CLASS Vehicle HAS color {wheels: 4}",
    "CREATE CLASS Asset HAS color",
    "CREATE CLASS Car EXTENDS Vehicle, Asset {tags: ['a', 'a']}",
    "CREATE RELATIONSHIP GROUP Supply",
    "CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY IN Supply",
    "CREATE RELATIONSHIP NEAR RECIPROCAL NEAR",
    "CREATE RELATIONSHIP REPAIRS RECIPROCAL REPAIRED_BY TARGET CLASS",
    """CREATE (a:Car {name: 'van', color: 'red', shape: [0.1, 2]})-[:Child {slot: 1}]->(b:color),
    (c {name: 'plant', color: 'grey'})-[:MAKES]->(a), (c)-[:MAKES]->(a), (a)-[:MADE_BY {n: 1}]->(c),
    (b)-[:NEAR]->(a), (a)-[:NEAR]->(b), (c)-[:NEAR]->(a), (b)-[:color]->(b), ()""",
]


@pytest.fixture
def copy(db, tmp_path):
    with graphdb.temporary() as other:

        def copy(**options):
            db.export(tmp_path / "out.ttl", "turtle", **options)
            other.project().import_graph(tmp_path / "out.ttl")
            return other.project()

        yield copy


def parsed(path):
    return rdflib.Graph().parse(path, format="turtle")


def test_the_model_survives(env, db, copy, contents, tmp_path):
    for text in FLEET:
        db.query(text)
    db.add_relationship(3, "MAKES", 2, values={"n": 2}, reciprocal_values={"n": [3]})
    db.add_relationship(3, "REPAIRS", env.get_class("Car"), values={"n": 5})
    db.set_value(1, "wheels", graphdb.UNKNOWN)
    other = copy()
    assert contents(other) == contents(db)
    for text in (
        "MATCH (n) RETURN n.name, n.color, n.wheels, n.tags",
        "MATCH (c)-[r:REPAIRED_BY]->(a) RETURN a.name, r.n, c.name",
        "SHOW CLASSES",
        "SHOW ATTRIBUTES",
        "SHOW RELATIONSHIPS",
    ):
        ours, theirs = (
            sorted(repr({k: v for k, v in row.items() if k != "nref"}) for row in result.dicts())
            for result in (db.query(text), other.query(text))
        )
        assert theirs == ours
    assert (None, rdflib.RDFS.subClassOf, None) in parsed(tmp_path / "out.ttl")


def test_every_kind_of_value_survives(db, copy, contents, tmp_path):
    db.query(
        """CREATE ({v: [date('2020-01-02'), date('+12345-01-02'), date('-0001-01-02'),
        localtime('10:00'), time('10:00+01:00'), time('10:00:01.5-17:00'), time('10:00+01:00:30'),
        localdatetime('2020-01-02T00:00'), datetime('2020-01-02T03:04:05.000000001Z'),
        datetime('2020-10-25T02:30+01:00[Europe/Berlin]'), duration('P1Y2DT3.5S'),
        duration('P-1Y-2D'), duration('P1M-2D'), duration('PT0S')], w: $w})""",
        {"w": [float("nan"), float("-inf"), -0.0, 1e300, 2.0, 2, True, b"\0\xff", "", [[], [1]]]},
    )
    db.query("CREATE ({v: $v})", {"v": graphdb.Vector([0.1, float("inf")])})
    assert contents(copy()) == contents(db)
    text = (tmp_path / "out.ttl").read_text()
    for literal in (
        '"10:00:00+01:00"^^xsd:time',
        '"-P1Y2D"^^xsd:duration',
        '"12345-01-02"^^xsd:date',
    ):
        assert literal in text


@settings(max_examples=15)
@given(st.lists(st.text(min_size=1) | st.text('"\\<>.#/%: \r\n\0', min_size=1), max_size=4))
def test_any_name_and_text_survives(tmp_path_factory, contents, texts):
    path = tmp_path_factory.mktemp("turtle") / "out.ttl"
    with graphdb.temporary() as env, graphdb.temporary() as other:
        db = env.project()
        for text in texts:
            node = db.create_instance(text, text, values={text: text, "iri": "a:" + text})
            db.add_relationship(node, text, node, values={text: text})
        db.export(path, "turtle")
        other.project().import_graph(path)
        assert contents(other.project()) == contents(db)
    assert set(map(rdflib.Literal, texts)) <= set(parsed(path).objects())


def test_imported_iris_go_back_out(db, turtle, copy, contents, tmp_path):
    turtle(
        """:Dog rdfs:subClassOf other:Pet ; rdfs:label "dog" . :owns owl:inverseOf :ownedBy .
        :age rdfs:range xsd:int ; rdfs:domain :Dog .
        :rex a :Dog ; :age 3 ; :nick "R", "X" ; :ownedBy :ann, "nobody" ; :toy [ :name "ball" ] ."""
    )
    other = copy()
    assert contents(other) == contents(db)
    assert len(other.query("MATCH (n:other_Pet) RETURN n")) == 1
    graph = parsed(tmp_path / "out.ttl")
    assert set(graph.objects(EX.rex, EX.nick)) == {rdflib.Literal("R"), rdflib.Literal("X")}
    assert {(EX.ann, EX.owns, EX.rex), (EX.age, rdflib.RDFS.range, rdflib.XSD.int)} <= set(graph)
    assert not any(db.import_graph(tmp_path / "out.ttl").stats.values())


def test_resolved_values(db, copy):
    for text in FLEET:
        db.query(text)
    assert list(
        copy(values="resolved").query("MATCH (n:Car) RETURN size(labels(n)), properties(n).wheels")
    ) == [(3, 4)]


def test_what_is_lost_is_said(env, db, tmp_path):
    db.query("CREATE (:Car {vin: 1})")
    db.query("CREATE CONSTRAINT FOR (c:Car) REQUIRE c.vin IS UNIQUE")
    env.create_relationship_attribute("READS", "READ_BY", "attribute")
    db.add_relationship(1, "READS", env.get_attribute("vin"))
    assert db.export(tmp_path / "out.ttl", "turtle").notes == [
        "left out READS relationships, which lead to no instance or class: 1",
        "left out constraints: 1",
    ]


def test_what_the_environment_loses_is_noted(tmp_path):
    bootstrap = tmp_path / "own.terms"
    bootstrap.write_text(
        (Path(__file__).parents[3] / "bootstrap" / "bootstrap.terms").read_text()
        + """
        {node, 100, class, 3, {19, "Language"}, []}.
        {node, 101, instance, 4, {20, "English"}, []}.
        {node, 102, instance, 4, {20, "German"}, []}.
        {node, 103, attribute, 16, {18, "LIKE"}, []}.
        {relationship, 101, 103, [], 103, 102, []}.
        """
    )
    with graphdb.open(tmp_path / "db", bootstrap_file=bootstrap) as env:
        env.set_value(env.create_class("Auto"), "name", "Car")
        env.create_relationship_type("Unused")
        env.create_relationship_attribute("A", "B", group=env.create_relationship_type("Used"))
        assert env.project().export(tmp_path / "out.ttl", "turtle").notes == [
            "left out former names: 1",
            "left out relationship groups that are empty: 1",
            "left out the environment's own instances: 2",
            "left out the environment's own connections: 1",
        ]


def test_the_export_needs_no_rdflib():
    program = (
        "import sys, graphdb; sys.modules['rdflib'] = None\n"
        "with graphdb.temporary() as env:\n"
        "    env.project().query('CREATE (:Car)'); env.project().export('-', 'turtle')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"node:1 a class:Car ." in done.stdout
