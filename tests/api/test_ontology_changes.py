import pytest

from graphdb import BusyError, ConstraintError, ImmutableError, NotFoundError, ValidationError
from graphdb.instances.graph import Graph
from tests.api.support import in_thread, names, refused, rolled_back
from tests.storage.integrity import assert_sound


@pytest.mark.parametrize("category", range(1, 6))
def test_a_category_is_immutable_by_every_route(env, db, category):
    car = env.create_class("Car")
    env.create_relationship_attribute("about", "topic_of", "category")
    db.add_relationship(db.create_instance("note", car), "about", category)
    match = "MATCH ()-[:about]->(c) "
    for change in (
        lambda: env.set_value(category, "name", "Other"),
        lambda: env.set_value(category, 17, "Other"),
        lambda: env.set_value(category, "color", "red"),
        lambda: env.update_node_avps(category, {"color": None}),
        lambda: env.delete_node(category, detach=True, parts=True),
        lambda: env.add_superclass(category, car),
        lambda: env.remove_superclass(category, car),
        lambda: env.add_qualifying_characteristic(category, "name"),
        lambda: db.query(match + "SET c.color = 'red'"),
        lambda: db.query(match + "SET c = {}"),
        lambda: db.query(match + "SET c:Car"),
        lambda: db.query(match + "REMOVE c.name"),
        lambda: db.query(match + "DELETE c"),
        lambda: db.query(match + "DETACH DELETE c"),
    ):
        with refused(env, ImmutableError, "category"):
            change()


def test_the_engines_attributes_cannot_be_renamed_or_deleted(env):
    for node in env.list_attributes():
        with refused(env, ImmutableError, "can't be renamed"):
            env.set_value(node, "name", "Other")
        with refused(env, ImmutableError, "can't be deleted"):
            env.delete_node(node, detach=True, parts=True)
    with refused(env, ImmutableError, "keeps attribute 'target_kind' itself"):
        env.set_value(27, env.get_attribute("target_kind"), "class")


def test_a_former_name_is_an_alias_that_warns(env, db):
    van = db.create_instance("van", "Car", values={"colour": "red"})
    db.add_relationship(van, "pulls", van, "pulled_by")
    for old, new in ("Car", "Auto"), ("colour", "color"), ("pulls", "tows"):
        env.set_value(old, "name", new)
    node = db.get_node(van)
    assert (node.labels, node.properties) == (["Auto"], {"name": "van", "color": "red"})
    with pytest.warns(FutureWarning, match="'Car' is now class 'Auto'") as caught:
        assert db.instances("Car") == [node]
    assert caught[0].filename == __file__
    with pytest.warns(FutureWarning, match="'colour' is now attribute 'color'"):
        db.set_value(van, "colour", "blue")
    with pytest.warns(FutureWarning, match="'pulls' is now relationship 'tows'"):
        assert db.add_relationship(van, "pulled_by", van, "pulls").reciprocal == "tows"
    result = db.query("MATCH (n:Car)-[:pulls]->() RETURN n.colour")
    assert (list(result), len(result.warnings)) == ([("blue",)] * 2, 3)


def test_a_name_or_alias_cannot_be_taken_by_another(env):
    car = env.create_class("Car")
    env.set_value(car, "name", "Auto")
    bus, tows = env.create_class("Bus"), env.create_relationship_attribute("tows", "towed")[0]
    for node, name in (bus, "Auto"), (bus, "Car"), (tows, "Parent"):
        with refused(env, ValidationError, "is taken"):
            env.set_value(node, "name", name)
    with refused(env, ValidationError, "non-empty string"):
        env.set_value(bus, "name", None)
    env.set_value(car, "name", "Car")
    assert env.get_class("Car").nref == car


def test_a_type_is_checked_against_every_project(env, db):
    other = env.project("other")
    db.create_instance("van", None, values={"size": 1})
    other.create_instance("bus", None, values={"size": "big"})
    example = r"instance 1 \('bus'\) of project 'other' has the value 'big'"
    with refused(env, ConstraintError, example):
        env.create_literal_attribute("size", "integer")
    other.set_value(1, "size", 2)
    row = db.add_relationship(1, "tows", 1, reciprocal_values={"size": 1.5})
    with refused(env, ConstraintError, r"a tows of project 'default' has the value 1\.5"):
        env.create_literal_attribute("size", "integer")
    db.remove_relationship(row)
    env.set_value(env.create_class("Car"), "size", True)
    with refused(env, ConstraintError, "class 'Car' has the value True"):
        env.create_literal_attribute("size", "integer")
    env.set_value("Car", "size", None)
    assert env.get_node(env.create_literal_attribute("size", "integer")).declaration["type"]


def test_a_refusal_gives_a_few_examples_and_holds_no_snapshot(env, db):
    db.query("UNWIND range(1, 50) AS n CREATE (:Car)")
    with pytest.raises(ConstraintError) as caught:
        env.delete_node("Car", detach=True, parts=True)
    assert str(caught.value).count("instance") == 3
    assert db._access.store.users == 0


@pytest.mark.parametrize(
    ("name", "example"),
    [
        ("Car", "instance 1 .* is a Car"),
        ("Vehicle", "class 'Car' is under it"),
        ("Model", "has a fits to it"),
        ("seats", "has the value 2"),
        ("km", "a tows of project 'other' has the value 5"),
        ("wheels", "class 'Vehicle' has the value 4"),
        ("mass", "class 'Car' declares it"),
        ("tows", "project 'other' has a tows"),
        ("towed_by", "project 'other' has a tows"),
        ("Haulage", "relationship 'tows' is under it"),
    ],
)
def test_what_is_in_use_cannot_be_deleted(env, db, name, example):
    env.create_class("Car", env.create_class("Vehicle"))
    env.set_value("Vehicle", "wheels", 4)
    env.add_qualifying_characteristic("Car", env.create_literal_attribute("mass"))
    group = env.create_relationship_type("Haulage")
    env.create_relationship_attribute("tows", "towed_by", group=group)
    env.create_relationship_attribute("fits", "fitted_by", "class")
    other = env.project("other")
    van = other.create_instance("van", "Car", values={"seats": 2})
    other.add_relationship(van, "tows", van, values={"km": 5})
    other.add_relationship(van, "fits", env.create_class("Model"))
    with refused(env, ConstraintError, example):
        env.delete_node(name, detach=True, parts=True)


def test_a_deleted_name_is_free_and_its_nref_is_not(env):
    car = env.create_class("Car")
    env.set_value(car, "name", "Auto")
    env.create_relationship_attribute("tows", "towed_by")
    env.delete_node(car)
    env.delete_node("towed_by")
    for lookup, given in (env.get_node, car), (env.get_class, "Car"), (env.get_attribute, "tows"):
        with pytest.raises(NotFoundError):
            lookup(given)
    assert env.children(3) == [] and "tows" not in names(env.list_attributes())
    assert env.create_class("Car") > car
    assert_sound(env)


def test_an_older_snapshot_still_reads_dropped_names(env, db):
    van = db.create_instance("van", "Car", values={"seats": 2})
    db.add_relationship(van, "tows", van, "towed_by")
    with db.snapshot() as old:
        db.delete_node(van, detach=True)
        for name in "Car", "seats", "tows":
            env.delete_node(name)
        assert old.query("MATCH (n:Car)-[:tows]->() RETURN n.seats").scalar() == 2

        # A snapshot's ontology may be newer than its data, if the drop comes between the two.
        graph = old._access._graph
        old._access._graph = Graph(graph.tx, db._access.ontology(), graph.home)
        node = old.get_node(van)
        assert (node.labels, node["seats"]) == (["Car"], 2)
        assert {row.type for row in old.get_relationships(van)} == {"Class", "tows", "towed_by"}


def test_a_check_inside_a_transaction_sees_both_of_its_outcomes(env, db):
    van = db.create_instance("van", "Car")
    with rolled_back(db):
        db.create_instance("bus", "Bus", values={"size": "big"})
        db.delete_node(van)
        for change in (
            lambda: env.delete_node("Car"),
            lambda: env.delete_node("Bus"),
            lambda: env.create_literal_attribute("size", "integer"),
        ):
            with refused(env, ConstraintError, "instance"):
                change()
        env.create_literal_attribute("size", "string")
        with pytest.raises(ValidationError, match="expected string"):
            db.create_instance("cab", None, values={"size": 1})
    assert env.get_attribute("size").declaration["type"] == "string"


def test_a_check_does_not_miss_what_a_savepoint_would_bring_back(env, db):
    with db.transaction():
        van = db.create_instance("van", "Car")
        with rolled_back(db):
            db.create_instance("bus", "Bus", values={"size": 1})
            env.create_literal_attribute("size", "integer")
            db.delete_node(van)
            with refused(env, ValidationError, "nested transaction"):
                env.delete_node("Car")
        env.delete_node("Bus")
    assert db.instances("Car") == [db.get_node(van)]


def test_a_check_waits_for_writers_and_other_changes_do_not(impatient):
    env, db, other = impatient, impatient.project(), impatient.project("other")
    env.create_class("Unused")
    with db.transaction():
        env.delete_node(env.create_class("Brief"))  # The writer is still known after its own check.
        with refused(env, BusyError, "checked against every project"):
            in_thread(env.delete_node, "Unused")
        in_thread(env.create_literal_attribute, "size", "integer")
        one = in_thread(other.create_instance, "one", "Car")
        assert in_thread(other.add_relationship, one, "tows", one, "towed_by").reciprocal
    in_thread(env.delete_node, "Unused")


def test_no_project_is_written_between_a_check_and_its_commit(impatient):
    env, db = impatient, impatient.project()
    car = env.create_class("Car")
    with env.transaction():
        env.delete_node(car)
        with pytest.raises(BusyError, match="checked against the data"):
            in_thread(db.create_instance, "van", car)
    with pytest.raises(NotFoundError):
        db.create_instance("van", car)
