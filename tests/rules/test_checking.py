"""What each kind of constraint finds, and how it says so."""

import pytest

import graphdb
from graphdb import Implied, Predicate, Related, Required, Rule, Step


@pytest.fixture
def db(db):
    db.query("""
        CREATE (van:Car {name: 'van', seats: 2, color: 'red'}), (cab:Taxi {name: 'cab', seats: 0}),
               (acme:Company {name: 'Acme'}), (zap:Startup {name: 'Zap'}),
               (:Vehicle {name: 'cart'}),
               (van)-[:MADE_BY]->(acme), (zap)-[:MAKES]->(van), (zap)-[:SELLS]->(van),
               (van)-[:Child]->(:Wheel {name: 'left'}), (:Wheel {name: 'loose'})
    """)
    return db


@pytest.mark.parametrize(
    ("cls", "constraint", "expected", "found"),
    [
        (
            "Car",
            Related("MADE_BY", "Company", min=1, max=1),
            "exactly 1 MADE_BY to a Company",
            {"van": "2: instance 3 ('Acme'), instance 4 ('Zap')", "cab": "none"},
        ),
        ("Taxi", Related("MADE_BY"), "at least 1 MADE_BY", {"cab": "none"}),
        (
            "Vehicle",
            Related("MAKES", "Startup", max=0, incoming=True),
            "no MAKES from a Startup",
            {"van": "1: instance 4 ('Zap')"},
        ),
        (
            "Company",
            Related("Supply", min=2, max=3),
            "2 to 3 Supply",
            {"Acme": "1: instance 1 ('van')"},
        ),
        ("Car", Related("Child", "Wheel"), "at least 1 Child to a Wheel", {"cab": "none"}),
        ("Wheel", Related("Parent", "Car"), "at least 1 Parent to a Car", {"loose": "none"}),
        ("Wheel", Required("color"), "a value for color", {"loose": "none"}),
        (
            "Vehicle",
            Predicate("n.seats > 0"),
            "n.seats > 0",
            {"cab": "seats = 0", "cart": "seats = null"},
        ),
        ("Car", Predicate("(n)<--()"), "(n)<--()", {"cab": "it untrue"}),
        (
            "Car",
            Predicate("4 / `a b`.seats = 2", "a b"),
            "4 / `a b`.seats = 2",
            {"cab": "an error: division by zero"},
        ),
        (
            "Car",
            Implied("SOLD_BY", [Step("MADE_BY", "Company")]),
            "a SOLD_BY to each x that (n)-[:MADE_BY]->(x:Company) reaches",
            {"van": "none to instance 3 ('Acme')"},
        ),
        ("Company", Implied("SELLS", ["MAKES", "MADE_BY"], 2), None, {}),
    ],
)
def test_violations(env, db, cls, constraint, expected, found):
    rule = env.create_rule("r", cls, [constraint])
    violations = db.check_rule(rule)
    assert {each.instance.name: each.found for each in violations} == found
    assert all(each.expected == expected for each in violations)
    assert violations == db.validate() == db.check_rule(Rule("r", cls, [constraint]))
    for (node,) in db.query("MATCH (n) RETURN n"):
        own = [each for each in violations if each.instance == node]
        assert db.check_rule("r", node) == db.validate(node) == own


def test_a_violation_as_text(env, db, one_maker):
    env.create_rule("cars have a maker", "Taxi", one_maker)
    assert str(db.validate()[0]) == (
        "instance 2 ('cab') breaks rule 'cars have a maker': "
        "expected exactly 1 MADE_BY to a Company, found none"
    )


def test_validate_takes_every_rule_up_to_a_limit(env, db, one_maker):
    env.create_rule("a", "Car", [*one_maker, Required("color")])
    env.create_rule("b", "Wheel", Required("color"))
    found = [(each.rule, each.instance.name) for each in db.validate()]
    assert found == [("a", "van"), ("a", "cab"), ("a", "cab"), ("b", "loose")]
    assert db.validate(limit=2) == db.validate()[:2]
    assert env.project("other").validate() == []


def test_a_required_value_may_come_from_a_class_but_not_be_unknown(env, db):
    env.create_rule("r", "Vehicle", Required("seats"))
    assert [each.instance.name for each in db.validate()] == ["cart"]
    env.set_value("Vehicle", "seats", 1)
    db.set_value(1, "seats", graphdb.UNKNOWN)
    assert [each.instance.name for each in db.validate()] == ["van"]


def test_a_relationship_to_a_class_counts_that_class_and_its_subclasses(env, db):
    env.create_relationship_attribute("TOWS", "TOWED_BY", "class")
    db.add_relationship(1, "TOWS", "Taxi")
    db.add_relationship(2, "TOWS", "Wheel")
    env.create_rule("r", "Car", Related("TOWS", "Vehicle"))
    assert [each.instance.name for each in db.validate()] == ["cab"]


def test_a_snapshot_is_checked_against_the_rules_of_its_time(env, db, one_maker):
    env.create_rule("r", "Car", one_maker)
    with db.snapshot() as before:
        env.drop_rule("r")
        assert (len(before.validate()), db.validate()) == (2, [])
