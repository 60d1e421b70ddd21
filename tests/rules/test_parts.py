"""Parts that come with their whole."""

import pytest

from graphdb import ConstraintError, Related, Required, ValidationError


def gets(env, whole, count, part, **options):
    related = Related("Child", part, min=count, create=True)
    return env.create_rule(f"{whole} gets {part}", whole, related, **options)


def census(db):
    return dict(db.query("MATCH (n) RETURN labels(n)[0], count(*)"))


@pytest.mark.parametrize("enforce", [False, True])
def test_a_new_whole_gets_its_parts_and_they_get_theirs(env, db, enforce):
    env.create_class("Bolt")
    gets(env, "Car", 4, "Wheel", enforce=enforce)
    gets(env, "Wheel", 5, "Bolt", enforce=enforce)
    with db.transaction():
        cab = db.create_instance("cab", "Taxi", values={"color": "red"})
        assert [wheel["color"] for wheel in db.children(cab)] == ["red"] * 4
    assert census(db) == {"Taxi": 1, "Wheel": 4, "Bolt": 20}


def test_a_statement_is_given_only_what_it_left_out(env, db):
    db.create_instance("old", "Car")
    gets(env, "Car", 4, "Wheel")
    result = db.query("CREATE (:Car)-[:Child]->(:Wheel), (gone:Car) DELETE gone")
    assert (result.stats["nodes_created"], census(db)) == (6, {"Car": 2, "Wheel": 4})
    db.query("MATCH (w:Wheel) WITH w LIMIT 1 DETACH DELETE w")
    assert census(db) == {"Car": 2, "Wheel": 3}


def test_imports_get_parts_and_an_export_comes_back_as_it_was(env, db, tmp_path):
    gets(env, "Car", 4, "Wheel")
    rows = [{"kind": "Taxi" if i < 20 else "Company"} for i in range(100)]
    assert db.import_table(rows, class_column="kind").stats["nodes_created"] == 180
    db.export(tmp_path / "all.jsonl", "jsonl")
    env.project("copy").import_graph(tmp_path / "all.jsonl")
    assert census(env.project("copy")) == census(db) == {"Taxi": 20, "Wheel": 80, "Company": 80}


def test_a_special_part_counts_among_the_general_ones(env, db):
    env.create_class("Spare", "Wheel")
    gets(env, "Vehicle", 2, "Wheel")
    gets(env, "Car", 5, "Wheel")
    gets(env, "Taxi", 1, "Spare")
    db.create_instance("cab", "Taxi")
    assert census(db) == {"Taxi": 1, "Wheel": 4, "Spare": 1}


def test_parts_must_keep_rules_and_constraints_too(env, db):
    gets(env, "Car", 1, "Wheel")
    env.create_rule("painted", "Wheel", Required("color"), enforce=True)
    with pytest.raises(ConstraintError, match="painted"):
        db.create_instance("van", "Car")
    db.query("CREATE CONSTRAINT FOR (w:Wheel) REQUIRE w.seats IS NOT NULL")
    with pytest.raises(ConstraintError, match="no value for seats"):
        db.create_instance("van", "Car", values={"color": "red"})
    assert census(db) == {}


def test_endless_recursion_is_refused(env):
    with pytest.raises(ValidationError, match="without end: Taxi gets Taxi"):
        gets(env, "Car", 1, "Taxi")
    gets(env, "Car", 4, "Wheel")
    with pytest.raises(ValidationError, match="without end: Wheel gets Taxi gets Wheel"):
        gets(env, "Wheel", 1, "Taxi")
    with pytest.raises(ValidationError, match="without end: Wheel gets Wheel"):
        env.add_superclass("Wheel", "Car")
    gets(env, "Taxi", 1, "Car")  # A Car gets no Car.
    assert len(env.list_rules()) == 2


def test_too_many_parts_and_abstract_ones_are_refused(env):
    gets(env, "Car", 1000, "Wheel")
    with pytest.raises(ValidationError, match="one Car would get over 100,000 parts"):
        gets(env, "Wheel", 1000, "Company")
    with pytest.raises(ValidationError, match=r"spoil rule 'Car gets Wheel'.* abstract"):
        env.query("ALTER CLASS Wheel ABSTRACT")
