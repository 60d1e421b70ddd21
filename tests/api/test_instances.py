import pytest

from graphdb import ConstraintError, NotFoundError, ValidationError
from tests.api.support import everyone, names, refused
from tests.storage.integrity import assert_sound


def test_an_instance(db):
    van = db.create_instance("van", ["Car", "Asset", "Car"], values={"seats": 2})
    node = db.get_instance(van)
    assert (node.nref, node.kind, node.name, node.parent) == (van, "instance", "van", None)
    assert (node.labels, node["seats"], node["absent"]) == (["Car", "Asset"], 2, None)
    assert node.properties == node.resolved == {"name": "van", "seats": 2}
    assert {node, db.get_node(node)} == {node}
    with pytest.raises(NotFoundError, match="no instance 2"):
        db.get_node(2)


def test_a_name_is_an_optional_label_of_any_type(env, db):
    for name in "van", "van", None, 7:
        db.create_instance(name, "Car")
    db.create_instance(None, "Car", values={"name": "bus"})
    db.create_instance("cab", "Car", values={"name": "cab"})
    db.set_value(1, "name", None)
    assert names(db.instances("Car")) == [None, "van", None, 7, "bus", "cab"]
    with refused(env, ValidationError, "given twice"):
        db.create_instance("van", "Car", values={"name": "bus"})


def test_values_are_set_and_removed(env, db):
    van = db.create_instance("van", None, values={"seats": 2, "color": "red"})
    db.update_node_avps(van, {"seats": None, "mass": 1.5, env.get_attribute("color"): "blue"})
    db.set_value(van, env.get_attribute("mass").nref, 2.5)
    assert db.get_node(van).properties == {"name": "van", "color": "blue", "mass": 2.5}
    with refused(env, ValidationError, "attribute 'bad'"):
        db.update_node_avps(van, {"color": "green", "bad": {}})
    with refused(env, ValidationError, "expected a literal attribute"):
        db.set_value(van, 27, 1)


def test_instances_include_those_of_subclasses_once(env, db):
    env.create_class("Taxi", env.create_class("Car"))
    for name, classes in ("a", "Taxi"), ("b", "Car"), ("c", ["Car", "Taxi"]), ("d", "Bus"):
        db.create_instance(name, classes)
    assert (names(db.instances("Car")), names(db.instances("Taxi"))) == (list("abc"), list("ac"))
    db.set_classes(1, ["Bus", "Asset"])
    db.set_classes(3, [])
    assert (names(db.instances("Car")), names(db.instances("Bus"))) == (["b"], ["a", "d"])
    with pytest.raises(NotFoundError, match="no class 'Ship'"):
        db.instances("Ship")


@pytest.fixture
def tree(db):
    van = db.create_instance("van", "Car")
    door = db.create_instance("door", "Part", van)
    return van, door, db.create_instance("lock", "Part", door), db.create_instance("bus", "Car")


def test_the_part_of_tree(db, tree):
    van, door, lock, bus = tree
    assert names(db.compositional_ancestors(lock)) == ["door", "van"]
    assert (names(db.children(van)), db.compositional_ancestors(van)) == (["door"], [])
    db.set_parent(door, bus)
    assert (db.children(van), db.get_node(door).parent) == ([], bus)
    db.set_parent(door, None)
    assert (db.children(bus), db.get_node(door).parent) == ([], None)


def test_part_of_cycles_and_second_parents_are_refused(env, db, tree):
    van, door, lock, bus = tree
    for part, whole in (van, van), (van, lock), (door, lock):
        with refused(env, ValidationError, "cycle"):
            db.set_parent(part, whole)
    with refused(env, ValidationError, "only one parent"):
        db.add_relationship(door, "Parent", bus)
    with refused(env, NotFoundError, "no instance 99"):
        db.create_instance("x", "New", 99)


def test_a_node_with_parts_or_connections_is_not_simply_deleted(env, db, tree):
    van, _, lock, bus = tree
    with refused(env, ConstraintError, r"\('door'\) is a part of it"):
        db.delete_node(van)
    db.add_relationship(bus, "near", lock)
    for node, parts in (bus, False), (lock, False), (van, True):
        with refused(env, ConstraintError, "has a near connection"):
            db.delete_node(node, parts=parts)


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ({"detach": True}, ["bus", "lock", "van"]),
        ({"parts": True}, ["bus", "van"]),
        ({"detach": True, "parts": True}, ["bus", "van"]),
    ],
)
def test_deleting(db, tree, options, left):
    _, door, _, bus = tree
    if "detach" in options:
        db.add_relationship(door, "near", bus, values={"km": 1})
        db.add_relationship(door, "near", door)
    db.delete_node(door, **options)
    assert everyone(db) == left
    for (node,) in db.query("MATCH (n) RETURN n"):
        assert [row.type for row in db.get_relationships(node)] == ["Class"]
    assert_sound(db)


def test_depth_is_not_limited_by_the_stack(env, db):
    env.create_literal_attribute("color", inherit="parent")
    with db.transaction():
        top = leaf = db.create_instance("top", "Part", values={"color": "red"})
        for _ in range(5000):
            leaf = db.create_instance(None, "Part", leaf)
    assert len(db.compositional_ancestors(leaf)) == 5000
    assert (db.resolve_value(leaf, "color"), db.explain_value(leaf, "color").source) == ("red", top)
    assert db.query("MATCH (n {color: 'red'}) RETURN count(*)").scalar() == 5001
    assert len(db.find_path(leaf, top, "Parent").relationships) == 5000
    with pytest.raises(ValidationError, match="cycle"):
        db.set_parent(top, leaf)
    db.delete_node(top, parts=True)
    assert everyone(db) == []
