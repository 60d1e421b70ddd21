import datetime

import pytest

from graphdb import (
    UNKNOWN,
    ConstraintError,
    LimitError,
    NotFoundError,
    QueryError,
    ValidationError,
)
from tests.api.support import everyone, in_process, refused, rolled_back
from tests.storage.integrity import assert_sound


def require(db, condition, pattern="(x:Car)"):
    return db.query(f"CREATE CONSTRAINT rule FOR {pattern} REQUIRE {condition}")


def declared(db):
    return [row["name"] for row in db.query("SHOW CONSTRAINTS")]


@pytest.fixture
def cars(env, db):
    env.create_class("Van", env.create_class("Car"))
    require(db, "x.vin IS UNIQUE")
    db.query("CREATE (:Car {name: 'a', vin: 1}), (:Car {name: 'b', vin: 2}), ({name: 'c', vin: 1})")
    return db


@pytest.mark.parametrize(
    "text",
    [
        "CREATE (:Car {vin: 1})",
        "CREATE (:Van {vin: 1.0})",
        "CREATE (:Car {vin: 7}), (:Car {vin: 7})",
        "MATCH (n {name: 'b'}) SET n.vin = 1",
        "MATCH (n {name: 'b'}) SET n += {vin: 1, novel: true}",
        "MATCH (n {name: 'b'}) SET n = {vin: 1}",
        "MATCH (n {name: 'c'}) SET n:Van",
        "MERGE (:Car {name: 'd', vin: 1})",
        "MERGE (n:Car {vin: 2}) ON MATCH SET n.vin = 1",
    ],
)
def test_a_query_that_makes_a_duplicate_is_undone(env, cars, text):
    with refused(env, ConstraintError, "constraint 'rule'.*both have vin = [17]") as caught:
        cars.query(text)
    assert isinstance(caught.value, QueryError)
    assert caught.value.kind == "ConstraintValidationFailed"


def test_a_call_that_makes_a_duplicate_is_undone(env, cars):
    for call in (
        lambda: cars.create_instance("d", "Van", values={"vin": 1}),
        lambda: cars.set_value(2, "vin", 1),
        lambda: cars.set_classes(3, "Car"),
        lambda: cars.add_relationship(3, 29, "Car"),
    ):
        with refused(env, ConstraintError, r"instance 1 \('a'\) and instance . \('.'\) both"):
            call()


def test_only_the_end_of_a_statement_counts(cars):
    cars.query("MATCH (n:Car) SET n.vin = 3 - n.vin")
    cars.query("MATCH (n:Car {vin: 1}) CREATE (:Car {name: 'd', vin: 1}) DELETE n")
    rows = cars.query("MATCH (n:Car) RETURN n.name, n.vin ORDER BY n.name")
    assert list(rows) == [("a", 2), ("d", 1)]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (1, True, False),
        (1, "1", False),
        (2**53 + 1, float(2**53), False),
        (0.0, -0.0, True),
        (float("nan"), float("nan"), True),
        ([1, [2]], [1.0, [2.0]], True),
        ([0] * 9 + [1], [0] * 9 + [True], False),
        ("x" * 300 + "a", "x" * 300 + "b", False),
        (datetime.date(2020, 1, 1), datetime.date(2020, 1, 1), True),
        (None, None, False),
    ],
)
@pytest.mark.parametrize("pattern", ["(x:Car {v: $v})", "()-[x:R {v: $v}]->()"])
def test_which_values_are_the_same(db, pattern, first, second, same):
    require(db, "x.v IS UNIQUE", pattern.replace(" {v: $v}", ""))
    db.query(f"CREATE {pattern}", {"v": first})
    if same:
        with pytest.raises(ConstraintError):
            db.query(f"CREATE {pattern}", {"v": second})
    else:
        assert db.query(f"CREATE {pattern}", {"v": second}).stats["nodes_created"]


def test_unknown_and_bound_values_are_exempt_from_uniqueness(env, cars):
    env.set_value("Car", "vin", 1)
    for value in None, None, UNKNOWN, UNKNOWN:
        cars.create_instance(None, "Car", values={"vin": value})
    assert cars.query("MATCH (n:Car {vin: 1}) RETURN count(*)").scalar() == 3


def test_several_properties_are_unique_together(db):
    require(db, "(x.a, x.b) IS UNIQUE")
    db.query("UNWIND range(0, 1199) AS i CREATE (:Car {a: i % 2, b: i / 2})")
    db.query("UNWIND range(0, 899) AS i CREATE (:Car {a: 2 + i % 30, b: i / 30})")
    db.query("CREATE (:Car {a: 1}), (:Car {a: 1})")
    for a, b in (1, 599), (31, 29):
        with pytest.raises(ConstraintError, match=f"a = {a}, b = {b}"):
            db.create_instance(None, "Car", values={"a": a, "b": b})


def test_not_null_takes_own_values(env, db):
    env.create_literal_attribute("wheels", inherit="parent")
    env.set_value(env.create_class("Van", env.create_class("Car")), "wheels", 4)
    require(db, "x.wheels IS NOT NULL")
    van = db.create_instance("van", "Van")
    db.query("CREATE (n:Car {name: 'car'}) SET n.wheels = 3")
    for call in (
        lambda: db.create_instance("part", "Car", van),
        lambda: db.set_value(van, "wheels", UNKNOWN),
        lambda: db.set_classes(van, "Car"),
        lambda: db.query("MATCH (n:Car) REMOVE n.wheels"),
    ):
        with refused(env, ConstraintError, "has no value for wheels"):
            call()


def test_a_key_must_be_local(env, db):
    env.set_value(env.create_class("Car"), "vin", 1)
    require(db, "x.vin IS NODE KEY")
    with refused(env, ConstraintError, "no local value for vin"):
        db.create_instance("a", "Car")


def test_a_required_value_may_wait_for_the_commit(env, db):
    require(db, "x.vin IS NODE KEY")
    with db.transaction() as tx:
        car = tx.create_instance("a", "Car")
        tx.delete_node(tx.create_instance("gone", "Car"))
        db.set_value(car, "vin", 1)
        with pytest.raises(ConstraintError, match="both have"):
            tx.create_instance("twin", "Car", values={"vin": 1})
    with refused(env, ConstraintError, r"\('b'\) has no"), db.transaction() as tx:
        tx.create_instance("b", "Car")
        with rolled_back(tx):
            tx.query("MATCH (n {name: 'b'}) SET n.vin = 2")
            tx.query("DROP CONSTRAINT rule")
    assert everyone(db) == ["a"]


def test_a_relationship_is_constrained_under_either_name(env, db):
    env.create_relationship_attribute("MAKES", "MADE_BY")
    db.query("CREATE ()-[:MAKES {lot: 1}]->()")
    require(db, "x.lot IS RELATIONSHIP KEY", "()-[x:MADE_BY]-()")
    for call in (
        lambda: db.query("CREATE ()-[:MADE_BY {lot: 1}]->()"),
        lambda: db.query("MATCH ()-[r]->() REMOVE r.lot"),
        lambda: db.add_relationship(1, "MAKES", 2),
        lambda: db.add_relationship(1, "MADE_BY", 2, reciprocal_values={"lot": 1}),
    ):
        with refused(env, ConstraintError, r"relationship \d+ \(MAKES from"):
            call()
    db.query("MATCH (n) DETACH DELETE n")
    db.query("CREATE ()-[:MAKES {lot: 1}]->()")
    assert_sound(db)
    db.query("DROP CONSTRAINT rule")
    assert_sound(db)


@pytest.mark.parametrize(
    ("pattern", "text", "cause"),
    [
        ("(x:Car)", "~id,~label,k:int\n1,Car,1\n2,Car,2\n3,Car,1\n", "line 4: .*both have k = 1"),
        ("(x:Car)", "~id,~label,k:int\n1,Bus,\n2,Car,\n", "line 3: .*no local value"),
        ("()-[x:R]-()", "~from,~to,~label,k:int\na,b,R,1\na,b,S,1\nb,a,R,1\n", "line 4: .*both"),
        ("()-[x:R]-()", "~from,~to,~label\na,b,R\n", "line 2: .*no value"),
        ("()-[x:Parent]-()", "~from,~to,~label,k:int\na,b,Child,1\na,c,Child,1\n", "line 3: "),
    ],
)
def test_an_import_names_the_line(env, db, tmp_path, pattern, text, cause):
    require(db, "x.k IS KEY", pattern)
    (tmp_path / "ends.csv").write_text("~id\na\nb\nc\n")
    (tmp_path / "bad.csv").write_text(text)
    with refused(env, ConstraintError, f"bad.csv, {cause}"):
        db.import_csv(tmp_path / "ends.csv", tmp_path / "bad.csv")


def test_one_that_the_data_breaks_is_refused_with_examples(env, db):
    db.query("CREATE (:Car {name: 'a', vin: 1})-[:R {k: 1}]->(:Car {vin: 1})-[:R {k: 1}]->()")
    with refused(env, ConstraintError, r"\('a'\) and instance 2 both have vin = 1"):
        require(db, "x.vin IS UNIQUE")
    with refused(env, ConstraintError, "instance 2 has no value for novel"):
        require(db, "x.novel IS NOT NULL")
    with refused(env, ConstraintError, "both have k = 1"):
        require(db, "x.k IS UNIQUE", "()-[x:R]-()")


def test_repeating_and_naming(env, cars):
    assert not require(cars, "x.vin IS UNIQUE").warnings
    cars.query("CREATE CONSTRAINT FOR (n:Car) REQUIRE n.vin IS UNIQUE")
    cars.query("CREATE CONSTRAINT rule IF NOT EXISTS FOR (n:Bus) REQUIRE n.vin IS UNIQUE")
    (warning,) = cars.query("CREATE CONSTRAINT again FOR (n:Car) REQUIRE n.vin IS UNIQUE").warnings
    assert "'rule' says the same" in warning
    with refused(env, ValidationError, "taken by another"):
        require(cars, "x.vin IS NOT NULL")
    cars.query("CREATE CONSTRAINT FOR (n:Car) REQUIRE n.vin IS NOT NULL")
    assert declared(cars) == ["Car_vin_not_null", "rule"]
    with refused(env, NotFoundError, "did you mean 'rule'"):
        cars.query("DROP CONSTRAINT rules")
    cars.query("DROP CONSTRAINT rule")
    cars.query("DROP CONSTRAINT rule IF EXISTS")
    assert cars.create_instance("twin", "Car", values={"vin": 1})


def test_what_can_have_no_constraint(env, db):
    env.create_literal_attribute("color", inherit="parent")
    env.create_relationship_type("Supply")
    strict = env.project("strict", strict=True)
    with refused(env, ValidationError, "can't be unique"):
        require(db, "x.color IS UNIQUE")
    with refused(env, ValidationError, "group"):
        require(db, "x.k IS UNIQUE", "()-[x:Supply]-()")
    with refused(env, ValidationError, "strict"):
        require(strict, "x.k IS UNIQUE")
    with refused(env, ValidationError, "belong to a project"):
        require(env, "x.k IS UNIQUE")


def test_it_belongs_to_its_project_and_transaction(env, cars):
    other = env.project("other")
    with other.snapshot() as before, rolled_back(other) as tx:
        require(tx, "x.vin IS UNIQUE")
        assert (declared(tx), declared(before)) == (["rule"], [])
    assert other.query("CREATE (:Car {vin: 1}), (:Car {vin: 1})").stats["nodes_created"] == 2


def test_another_process_s_constraint_holds_at_the_next_write(path, impatient):
    db = impatient.project()
    db.query("CREATE (:Car {vin: 1})")
    in_process(path, "env.project().query('CREATE CONSTRAINT FOR (n:Car) REQUIRE n.vin IS UNIQUE')")
    with pytest.raises(ConstraintError, match="Car_vin_unique"):
        db.query("CREATE (:Car {vin: 1})")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ALTER CLASS Bus ADD SUPERCLASS Car", "both have vin = 1"),
        ("CREATE CLASS Bus EXTENDS Car", "both have vin = 1"),
        ("ALTER ATTRIBUTE vin INHERIT PARENT", "must be unique"),
        ("CREATE ATTRIBUTE vin INHERIT CONNECTED", "must be unique"),
        ("ALTER CLASS Wheeled REMOVE wheels", "no value for wheels"),
        ("ALTER CLASS Car SET wheels = $unknown", "no value for wheels"),
        ("ALTER CLASS Car DROP SUPERCLASS Wheeled", "no value for wheels"),
        ("ALTER CLASS Car ADD SUPERCLASS Vague", "no value for wheels"),
        ("ALTER ATTRIBUTE wheels INHERIT NONE", "no value for wheels"),
        ("DROP CLASS Empty", "names it"),
        ("DROP ATTRIBUTE k", "names it"),
        ("DROP RELATIONSHIP R", "names it"),
        ("CREATE RELATIONSHIP GROUP R", "names it"),
        ("CREATE RELATIONSHIP S RECIPROCAL R", "names it"),
    ],
)
def test_the_ontology_can_t_break_one(env, text, cause):
    db = env.project("depot")
    env.query("CREATE CLASS Wheeled {wheels: 4}")
    env.set_value(env.create_class("Vague", "Wheeled"), "wheels", UNKNOWN)
    env.create_class("Car", "Wheeled")
    db.query("CREATE (:Car {vin: 1})-[:S]->(:Bus {vin: 1})")
    for pattern, condition in (
        ("(x:Car)", "x.vin IS UNIQUE"),
        ("(x:Car)", "x.wheels IS NOT NULL"),
        ("(x:Empty)", "x.k IS UNIQUE"),
        ("()-[x:R]-()", "x.k IS UNIQUE"),
    ):
        db.query(f"CREATE CONSTRAINT FOR {pattern} REQUIRE {condition}")
    with refused(env, ConstraintError, f"project 'depot'.*{cause}|{cause}.*project 'depot'"):
        env.query(text, {"unknown": UNKNOWN})


def test_it_follows_renaming_and_pairing(env, db):
    require(db, "x.k IS UNIQUE", "()-[x:R]-()")
    env.create_relationship_attribute("S", "R")
    env.query("ALTER ATTRIBUTE k RENAME TO lot")
    with pytest.raises(ConstraintError, match="unique lot of R"):
        db.query("CREATE ()-[:R {lot: 1}]->()-[:S {lot: 1}]->()")


def test_the_check_at_the_end_of_a_statement_heeds_its_timeout(env, db, monkeypatch):
    db.query("CREATE CONSTRAINT FOR (n:Timed) REQUIRE n.id IS UNIQUE")
    env.register_function("dawdle", lambda: monkeypatch.setattr("time.monotonic", lambda: 1e18))
    with pytest.raises(LimitError):
        db.query("CREATE (:Timed {id: 1}) RETURN dawdle()", timeout=1000)
    monkeypatch.undo()
    assert db.query("MATCH (n:Timed) RETURN count(n)").scalar() == 0
