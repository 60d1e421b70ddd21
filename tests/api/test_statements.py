import pytest

import graphdb
from graphdb import ConstraintError, ImmutableError, NotFoundError, QueryError, ValidationError
from tests.api.support import names, refused, rolled_back
from tests.storage.integrity import assert_sound, contents

SCHEMA = (
    "CREATE ATTRIBUTE color STRING INHERIT PARENT",
    "CREATE ATTRIBUTE since DATE FOR RELATIONSHIPS",
    "CREATE NAME ATTRIBUTE nickname",
    "CREATE ABSTRACT CLASS Vehicle HAS color {wheels: 4}",
    "CREATE CLASS Asset",
    "CREATE CLASS Car EXTENDS Vehicle, Asset HAS mass {doors: 2 + 3}",
    "CREATE RELATIONSHIP GROUP Supply",
    "CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY IN Supply",
    "CREATE RELATIONSHIP REPAIRS RECIPROCAL REPAIRED_BY TARGET CLASS",
    "CREATE STRICT PROJECT depot",
)


@pytest.fixture(params=["environment", "project"])
def target(request, env, db):
    target = env if request.param == "environment" else db
    for text in SCHEMA:
        target.query(text)
    return target


def shown(target, what):
    return {row.pop("name"): row for row in target.query(f"SHOW {what}").dicts()}


def test_declarations_agree_with_the_api_and_can_be_repeated(env, target):
    before = [row for what in ("CLASSES", "ATTRIBUTES") for row in target.query(f"SHOW {what}")]
    for text in SCHEMA:
        assert not target.query(text).columns
    env.create_literal_attribute("color", "string", inherit="parent")
    env.create_literal_attribute("since", "date", relationship_avp=True)
    env.create_class("Car", ["Vehicle", "Asset"])
    env.create_relationship_attribute("MAKES", "MADE_BY", group="Supply")
    env.create_relationship_attribute("REPAIRS", "REPAIRED_BY", "class")
    assert [*target.query("SHOW CLASSES"), *target.query("SHOW ATTRIBUTES")] == before
    assert names(env.inherited_attributes("Car")) == ["mass", "color"]
    assert env.get_class("Car")["doors"] == 5
    assert env.get_attribute("mass").declaration["implicit"]
    assert_sound(env)


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("CREATE CLASS Bus HAS seats {color: 1}", ValidationError, "expected string"),
        ("CREATE CLASS Bus {name: 'x'}", ValidationError, "RENAME TO"),
        ("CREATE CLASS Bus EXTENDS Vehicel", NotFoundError, "did you mean 'Vehicle'"),
        ("CREATE ABSTRACT CLASS Vehicle {wheels: 3}", ValidationError, "wheels = 4"),
        ("CREATE CLASS Vehicle {novel: 1}", ValidationError, "already declared"),
        ("CREATE ATTRIBUTE color INTEGER", ValidationError, "already declared"),
        ("ALTER CLASS Vehicle ADD SUPERCLASS Asset, Car", ValidationError, "cycle"),
        ("ALTER CLASS Car DROP ATTRIBUTE mass, color", NotFoundError, "does not itself declare"),
        ("ALTER CLASS Car RENAME TO Asset", ValidationError, "taken"),
        ("ALTER ATTRIBUTE name TYPE STRING", ImmutableError, "built in"),
        ("ALTER ATTRIBUTE nickname INHERIT CLASS", ValidationError, "never inherit"),
        ("ALTER ATTRIBUTE wheels TYPE STRING", ConstraintError, "'Vehicle' has the value 4"),
        ("ALTER RELATIONSHIP Parent IN Supply", ImmutableError, "built in"),
        ("ALTER RELATIONSHIP Supply IN Supply", ValidationError, "one relationship"),
        ("ALTER RELATIONSHIP MAKES IN REPAIRS", ValidationError, "expected a group"),
        ("DROP CLASS Vehicle", ConstraintError, "'Car' is under it"),
        ("DROP PROJECT depots", NotFoundError, "did you mean"),
        ("DESCRIBE CLASS Cars", NotFoundError, "did you mean"),
    ],
)
def test_a_refused_statement_leaves_nothing(env, target, text, error, cause):
    with refused(env, error, cause) as caught:
        target.query(text)
    assert isinstance(caught.value, QueryError)


def test_altering_a_class(env, target):
    for change in (
        "SET wheels = $n, color = 'red'",
        "REMOVE doors, color",
        "DROP SUPERCLASS Asset",
        "ADD ATTRIBUTE vin, nickname",
        "DROP ATTRIBUTE mass",
        "ABSTRACT",
        "RENAME TO Auto",
    ):
        target.query(f"ALTER CLASS Car {change}", {"n": 3})
    assert shown(env, "CLASSES")["Auto"] == {
        "parents": ["Vehicle"],
        "abstract": True,
        "implicit": False,
        "attributes": ["vin", "nickname"],
        "values": {"wheels": 3},
        "aliases": ["Car"],
        "instances": None,
    }


def test_changes_are_checked_against_every_project(env, target):
    depot = env.project("depot")
    car = depot.create_instance("van", "Car", values={"color": "red"})
    for text in (
        "ALTER ATTRIBUTE color TYPE INTEGER",
        "ALTER CLASS Car ABSTRACT",
        "ALTER CLASS Vehicle DROP ATTRIBUTE color",
        "DROP CLASS Car",
    ):
        with refused(env, ConstraintError, r"\('van'\) of .*project 'depot'"):
            target.query(text)
    target.query("ALTER ATTRIBUTE color TYPE ANY")
    target.query("ALTER PROJECT depot NOT STRICT")
    target.query("ALTER CLASS Vehicle DROP ATTRIBUTE color")
    depot.set_value(car, "color", 7)
    target.query("ALTER ATTRIBUTE color TYPE INTEGER")
    assert shown(target, "ATTRIBUTES")["color"]["type"] == "integer"


def test_inherit_changes_what_a_query_reads(db, target):
    db.query("CREATE (:Car {color: 'red'})-[:Child]->(:Door)")
    for inherit, color in ("DEFAULT", None), ("PARENT", "red"), ("NONE", None):
        target.query(f"ALTER ATTRIBUTE color INHERIT {inherit}")
        assert db.query("MATCH (d:Door) RETURN d.color").scalar() == color


def test_moving_between_groups(db, target):
    db.query("CREATE ()-[:MAKES]->()-[:SELLS]->()")

    def members(group):
        return sorted(name for (name,) in db.query(f"MATCH ()-[r:{group}]->() RETURN type(r)"))

    target.query("ALTER RELATIONSHIP SELLS IN Supply")
    target.query("CREATE RELATIONSHIP SELLS RECIPROCAL SOLD_BY")
    assert members("Supply") == ["MAKES", "SELLS"]
    target.query("CREATE RELATIONSHIP GROUP Trade")
    target.query("ALTER RELATIONSHIP SOLD_BY IN Trade")
    target.query("ALTER RELATIONSHIP SELLS NOT IN Supply")
    target.query("ALTER RELATIONSHIP MADE_BY NOT IN Supply")
    assert (members("Supply"), members("Trade")) == ([], ["SELLS"])


def test_renaming_and_dropping(env, target):
    target.query("ALTER PROJECT depot SET owner = 'Ada'")
    target.query("ALTER PROJECT depot RENAME TO yard")
    assert shown(target, "PROJECTS")["yard"] == {"strict": True, "values": {"owner": "Ada"}}
    for what in "PROJECT yard", "CLASS Car", "ATTRIBUTE mass", "RELATIONSHIP MADE_BY":
        target.query(f"DROP {what}")
        target.query(f"DROP {what} IF EXISTS")
    assert env.projects() == ["default"]
    assert list(shown(target, "CLASSES")) == ["Asset", "Vehicle"]
    assert "mass" not in shown(target, "ATTRIBUTES")
    assert list(shown(target, "RELATIONSHIPS")) == ["REPAIRED_BY", "REPAIRS", "Supply"]


@pytest.mark.parametrize(
    "text",
    [
        "CREATE CLASS Van EXTENDS Asset",
        "CREATE CLASS Asset",
        "CREATE CLASS Van HAS color {color: 'red'}",
        "CREATE ATTRIBUTE color STRING INHERIT PARENT",
        "CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY",
        "CREATE CONSTRAINT FOR (n:Asset) REQUIRE n.mass IS UNIQUE",
        "ALTER CLASS Car SET color = 'red'",
        "DESCRIBE RELATIONSHIP MAKES",
    ],
)
def test_an_alias_warns_in_the_result(db, target, text):
    for what in "CLASS Asset", "ATTRIBUTE color", "RELATIONSHIP MAKES":
        target.query(f"ALTER {what} RENAME TO renamed")
    (warning,) = db.query(text).warnings
    assert "is now" in warning


def test_a_new_database_shows_none_of_the_engine_s_names(env):
    for what in "CLASSES", "ATTRIBUTES", "RELATIONSHIPS", "PROJECTS", "RULES", "INDEXES":
        result = env.query(f"SHOW {what}")
        assert (result.columns[0], len(result)) == ("name", 0)


def test_counts_are_the_project_s(db, target):
    db.query("CREATE (:Car:Asset)-[:MADE_BY]->(:Asset)")
    assert [row["instances"] for row in db.query("SHOW CLASSES")] == [2, 1, 1]
    assert [row["count"] for row in db.query("SHOW RELATIONSHIPS")] == [1, 1, 0, 0, 1]


def test_index_statements_change_nothing(env, db):
    before = contents(env)
    for text, notice in (
        ("CREATE INDEX FOR (n:Car) ON (n.vin)", "already indexed"),
        ("CREATE INDEX lots FOR ()-[r:MAKES]-() ON (r.lot)", "by column"),
        ("DROP INDEX lots", "already indexed"),
        ("SHOW INDEXES", "already indexed"),
    ):
        assert notice in db.query(text).warnings[0]
    assert contents(env) == before


def test_statements_join_the_environment_s_transaction(env, db):
    with rolled_back(env):
        db.query("CREATE CLASS Car")
        assert list(shown(env, "CLASSES")) == ["Car"]
    with rolled_back(db) as tx:
        tx.query("CREATE CLASS Bus")
    assert list(shown(env, "CLASSES")) == ["Bus"]


@pytest.mark.parametrize(
    "text",
    ["CREATE CLASS Car", "DROP PROJECT default", "CREATE CONSTRAINT FOR (n:A) REQUIRE n.a IS KEY"],
)
def test_what_is_read_only_refuses_to_write(path, impatient, text):
    with impatient.project().snapshot() as snapshot, graphdb.open(path, readonly=True) as reader:
        for view in snapshot, reader.project():
            with refused(impatient, ImmutableError):
                view.query(text)
            assert list(shown(view, "PROJECTS")) == ["default"]


@pytest.mark.parametrize(
    "text",
    [
        "CREATE CLASS Vehicle IF NOT EXISTS EXTENDS Nope HAS extra {wheels: 6}",
        "CREATE ATTRIBUTE IF NOT EXISTS color INTEGER",
        "CREATE NAME ATTRIBUTE color IF NOT EXISTS",
        "CREATE RELATIONSHIP MAKES IF NOT EXISTS RECIPROCAL BUILT_BY",
        "CREATE RELATIONSHIP GROUP MAKES IF NOT EXISTS",
        "CREATE STRICT PROJECT yard IF NOT EXISTS",
    ],
)
def test_if_not_exists_leaves_a_declared_name_alone(target, text):
    target.query("CREATE PROJECT yard")
    kinds = "CLASSES", "ATTRIBUTES", "RELATIONSHIPS", "PROJECTS"
    before = [shown(target, what) for what in kinds]
    target.query(text)
    assert [shown(target, what) for what in kinds] == before


def test_if_not_exists_declares_a_new_or_implicit_name(target):
    target.query("CREATE ATTRIBUTE mass IF NOT EXISTS FLOAT")
    target.query("CREATE CLASS IF NOT EXISTS Van EXTENDS Car")
    mass = shown(target, "ATTRIBUTES")["mass"]
    assert (mass["type"], mass["implicit"]) == ("float", False)
    assert shown(target, "CLASSES")["Van"]["parents"] == ["Car"]


@pytest.mark.parametrize(
    "text", ["CREATE RELATIONSHIP A RECIPROCAL B IN Suply", "ALTER RELATIONSHIP MAKES IN Suply"]
)
def test_an_unknown_group_is_called_a_group(target, text):
    with pytest.raises(NotFoundError, match=r"no relationship group 'Suply'.*'Supply'"):
        target.query(text)


@pytest.mark.parametrize("what", ["PROCEDURES", "FUNCTIONS"])
def test_show_lists_what_a_query_can_call(target, what):
    assert target.query(f"SHOW {what}").dicts() == target.query(f"CALL db.{what}()").dicts() != []
