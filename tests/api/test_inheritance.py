import pytest

from graphdb import UNKNOWN, ValidationError
from tests.api.support import refused
from tests.storage.integrity import contents

LEVELS = ["local", "class", "parent", "connected"]


def surround(env, db):
    """A door with a value of `x` at each level: the level's name."""
    van = db.create_instance("van", None, values={"x": "parent"})
    door = db.create_instance("door", "Door", van, values={"x": "local"})
    key = db.create_instance("key", None, values={"x": "connected"})
    db.add_relationship(key, "opens", door)
    env.set_value("Door", "x", "class")
    return door, [(db, door), (env, env.get_class("Door").nref), (db, van), (db, key)]


def plain(db, name):
    return db.query("MATCH (n {name: $name}) RETURN n.x", {"name": name}).scalar()


@pytest.mark.parametrize(
    ("inherit", "asked_for", "in_a_query"),
    [(None, 4, 2), ("none", 1, 1), ("class", 2, 2), ("parent", 3, 3), ("connected", 4, 4)],
)
def test_each_level_in_turn_as_far_as_the_attribute_allows(env, db, inherit, asked_for, in_a_query):
    env.create_literal_attribute("x", inherit=inherit)
    door, holders = surround(env, db)
    for depth, (level, (view, holder)) in enumerate(zip(LEVELS, holders, strict=True)):
        found = db.explain_value(door, "x")
        expected = (level, level, holder) if depth < asked_for else (None, None, None)
        assert (found.value, found.level, found.source) == expected
        assert [each.level for each in found.shadowed] == LEVELS[depth + 1 : asked_for]
        assert db.resolve_value(door, "x") == found.value
        assert found.source is None or view.get_node(found.source)["x"] == level
        seen = level if depth < in_a_query else None
        assert plain(db, "door") == db.get_node(door)["x"] == seen
        assert ("x" in db.get_node(door).properties) == (level == "local")
        view.set_value(holder, "x", None)
    assert db.resolve_value(door, "x") is None


@pytest.mark.parametrize("depth", range(3))
def test_unknown_reads_as_null_and_stops_the_search(env, db, depth):
    env.create_literal_attribute("x", "string", inherit="connected")
    door, holders = surround(env, db)
    for view, holder in holders[:depth]:
        view.set_value(holder, "x", None)
    view, holder = holders[depth]
    view.set_value(holder, "x", UNKNOWN)
    found = db.explain_value(door, "x")
    assert (found.value, found.level, found.shadowed[-1].value) == (None, LEVELS[depth], LEVELS[3])
    assert db.resolve_value(door, "x") is db.get_node(door)["x"] is plain(db, "door") is None
    assert db.query("MATCH (n:Door) WHERE n.x IS NULL RETURN count(*)").scalar() == 1


def test_a_subclass_beats_its_ancestors_then_the_nearest_then_the_lowest_nref(env, db):
    for name, parents in (
        ("Top", []),
        ("Far", []),
        ("Sub", ["Top"]),
        ("Gap", ["Sub", "Far"]),
        ("A", []),
        ("B", []),
    ):
        env.create_class(name, parents)
        if name != "Gap":
            env.set_value(name, "x", name)

    def ranking(*classes):
        found = db.explain_value(db.create_instance(None, classes), "x")
        return [found.value, *(each.value for each in found.shadowed)]

    assert ranking("Top", "Gap") == ["Far", "Sub", "Top"]
    assert ranking("Gap", "B") == ["B", "Far", "Sub", "Top"]
    assert ranking("B", "A") == ["A", "B"]


def test_the_nearest_whole_gives_its_own_value_even_from_its_class(env, db):
    depot = db.create_instance("depot", None, values={"x": "far"})
    van = db.create_instance("van", "Car", depot)
    lock = db.create_instance("lock", None, db.create_instance("door", None, van))
    assert db.resolve_value(lock, "x") == "far"
    env.set_value("Car", "x", "near")
    found = db.explain_value(lock, "x")
    assert (found.value, found.level, found.source) == ("near", "parent", van)


def test_a_neighbour_gives_only_its_own_value_and_the_lowest_nref_wins(env, db):
    far = db.create_instance("far", None, values={"x": "far"})
    low, high, centre = (db.create_instance(name, name, None) for name in ("Low", "High", "Centre"))
    db.set_parent(low, far)
    db.add_relationship(centre, "to", high)
    db.add_relationship(low, "from", centre)
    db.add_relationship(low, "to", far)
    assert db.resolve_value(centre, "x") is None
    db.set_value(high, "x", "high")
    assert db.resolve_value(centre, "x") == "high"
    env.set_value("Low", "x", "low")
    assert db.resolve_value(centre, "x") == "low"


def test_nothing_is_inherited_from_parts_or_from_a_connected_class(env, db):
    van = db.create_instance("van", None)
    db.create_instance("door", None, van, values={"x": 1})
    env.set_value(env.create_class("Model"), "x", 2)
    env.create_relationship_attribute("fits", "fitted_by", "class")
    db.add_relationship(van, "fits", "Model")
    assert db.resolve_value(van, "x") is None


def test_names_and_relationship_values_never_inherit(env, db):
    van = db.create_instance("van", "Car")
    door = db.create_instance(None, "Car", van)
    db.add_relationship(door, "near", van, values={"x": 1})
    assert db.resolve_value(door, "name") is db.resolve_value(door, "x") is None
    env.set_value("near", "y", 1)
    assert db.query("MATCH ()-[r]->() RETURN r.y").scalar() is None
    with refused(env, ValidationError, "can't hold UNKNOWN"):
        db.add_relationship(door, "near", van, values={"x": UNKNOWN})


def test_changing_a_class_value_writes_nothing_to_the_project(env, db):
    db.create_instance("van", "Car")
    before = contents(env)[1]
    for value in "grey", "red":
        env.set_value("Car", "x", value)
        assert plain(db, "van") == value
    assert contents(env)[1] == before
