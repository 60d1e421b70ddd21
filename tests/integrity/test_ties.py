"""Warnings of inherited values that only the lowest nref chooses between."""

import pytest

import graphdb
from graphdb.api.checking import check


def ties(env):
    found = check(env._handle, repair=False)
    assert found.ok
    return [each.message for each in found.warnings if each.kind == "ties"]


@pytest.fixture
def colours(env):
    for name, colour in ("A", "red"), ("B", "blue"), ("C", "red"):
        env.set_value(env.create_class(name), "colour", colour)


def test_classes_of_an_instance(env, db, colours):
    db.create_instance("tied", ["B", "A"])
    db.create_instance("agreed", ["A", "C"])
    db.create_instance("local", ["A", "B"], values={"colour": "green"})
    assert ties(env) == [
        "instance 1 inherits colour = 'red' from class 'A', and not 'blue' from class 'B', "
        "only by the lower nref"
    ]


def test_a_nearer_class_or_a_subclass_is_no_tie(env, db, colours):
    env.create_class("Below A", "A")
    env.set_value(env.create_class("Below B", "B"), "colour", "teal")
    db.create_instance("nearer", ["Below A", "B"])
    db.create_instance("overridden", ["B", "Below B"])
    assert ties(env) == []


def test_superclasses_warn_once_and_not_for_each_member(env, db, colours):
    both = env.create_class("Both", "A")
    env.add_superclass(both, "B")
    db.create_instance("member", both)
    assert [each[:31] for each in ties(env)] == ["class 'Both' inherits colour = "]
    env.set_value(both, "colour", "purple")
    assert ties(env) == []


@pytest.mark.parametrize(("inherit", "tied"), [("connected", [4, 5]), ("parent", []), (None, [])])
def test_neighbours(env, db, inherit, tied):
    env.create_literal_attribute("zone", inherit=inherit)
    env.create_class("Thing")
    env.set_value(env.create_class("Southern"), "zone", 2)
    north = db.create_instance("north", "Thing", values={"zone": 1})
    south = db.create_instance("south", "Southern")
    unknown = db.create_instance("unknown", "Thing", values={"zone": graphdb.UNKNOWN})

    def between(first, second, parent=None, **values):
        node = db.create_instance("between", "Thing", parent, values=values)
        db.add_relationship(node, "NEXT", first)
        db.add_relationship(second, "NEXT", node)

    between(north, south)
    between(north, unknown)
    between(north, north)
    between(north, south, zone=3)
    between(north, south, db.create_instance("part", "Thing", north))
    assert [int(each.split()[1]) for each in ties(env)] == tied
