import random
from collections import Counter

import pytest

from graphdb import UNKNOWN, NotFoundError, ValidationError
from graphdb.browsing.elements import node_id
from graphdb.browsing.nodes import details, neighbours


def origins(node):
    return {v.name: (v.value, v.origin.level, v.origin.label) for v in node.values}


def pages(db, node, limit, type=None, cursor=None):
    while True:
        page = neighbours(db, node, type, cursor, limit)
        assert 0 < len(page.neighbours) <= limit
        yield from page.neighbours
        if (cursor := page.next_cursor) is None:
            return


def test_values_say_where_they_come_from(fleet, ids):
    van = details(fleet, ids["Van 7"])
    assert origins(van) == {
        "name": ("Van 7", "local", "Van 7"),
        "color": ("red", "local", "Van 7"),
        "region": ("north", "connected", "Volta Works"),
        "seats": (2, "local", "Van 7"),
        "wheels": (4, "class", "Vehicle"),
    }
    assert [v.origin.via for v in van.values if v.origin.via] == ["MADE_BY"]
    assert origins(details(fleet, ids["rear door"]))["color"] == ("red", "parent", "Van 7")


@pytest.mark.parametrize("holders", [0.03, 0.6])
def test_origins_agree_with_explain_value(env, db, holders):
    chance = random.Random(5)
    env.create_literal_attribute("x", inherit="connected")
    env.set_value(env.create_class("Bound"), "x", "bound")
    with db.transaction():
        made = []
        for n in range(60):
            value = chance.choice([n, n, UNKNOWN]) if chance.random() < holders else None
            whole = chance.choice([None, None, None, *made[-1:]])
            cls = "Bound" if chance.random() < holders else "Plain"
            made.append(db.create_instance(None, cls, whole, values={"x": value}))
        for _ in range(150):
            db.add_relationship(chance.choice(made[:4]), "NEAR", chance.choice(made))
    for node in made:
        told = db.explain_value(node, "x")
        expected = [(told.value, told.level, node_id(told.source))] if told.level else []
        assert [
            (v.value, v.origin.level, v.origin.id) for v in details(db, node).values
        ] == expected


def test_long_values_are_cut_and_marked(db):
    values = {
        "a": "x" * 11,
        "b": "x" * 10,
        "c": list(range(99)),
        "d": [["x" * 99]],
        "e": b"\0" * 99,
    }
    node = details(db, db.create_instance(None, None, values=values), longest=10)
    assert [(v.value, v.truncated) for v in node.values] == [
        ("x" * 10, True),
        ("x" * 10, False),
        ([0, 1, 2, 3, 4], True),
        ([["x" * 10]], True),
        ("AAAAAAAAAAAAAA==", True),
    ]


def test_neighbours_go_by_their_real_names(fleet, ids):
    van, car = details(fleet, ids["Van 7"]), details(fleet, ids["Volta"])
    assert [(n.type, n.node.label) for n in van.neighbours] == [
        ("MADE_BY", "Volta Works"),
        ("TOWS", "Volta"),
        ("Child", "rear door"),
    ]
    assert (car.neighbours[1].type, car.neighbours[1].edge) == (
        "TOWS (incoming)",
        van.neighbours[1].edge,
    )
    assert [g.type for g in details(fleet, ids["rear door"]).groups] == ["Parent"]


def test_a_class_is_a_node(fleet, ids):
    car = details(fleet, details(fleet, ids["Volta"]).class_ids[0])
    assert (car.label, car.kind, origins(car)["wheels"]) == (
        "Car",
        "class",
        (4, "class", "Vehicle"),
    )
    assert {g.type: g.count for g in car.groups} == {"Parent": 1, "SOLD_BY": 1, "Instance": 2}
    vehicle = car.neighbours[0].node.id
    below = list(pages(fleet, vehicle, 1))
    assert {n.node.label for n in below} == {"Car", "Truck"}
    assert car.neighbours[0].edge in [n.edge for n in below]
    assert len({n.edge.id for n in car.neighbours}) == 4


def test_a_class_and_an_instance_of_one_number_differ(db):
    db.create_instance("first", None)
    assert (details(db, "1").label, details(db, "c1").label) == ("first", "Root")


@pytest.mark.parametrize("limit", [7, 254, 1000])
def test_pages_list_each_neighbour_once(env, db, limit):
    env.create_relationship_attribute("NEAR", "NEAR")
    with db.bulk() as bulk:
        hub, *others = bulk.create_instances(["N"] * 601, {"n": list(range(601))})
        bulk.add_relationships("TO", [hub] * 1201, [hub, *others, *[others[9]] * 600])
        bulk.add_relationships("NEAR", [hub, hub, others[1]], [hub, others[0], hub])
    first = details(db, hub, 0)
    found = list(pages(db, hub, limit, cursor=first.next_cursor))
    counts = {"NEAR": 3, "TO": 1201, "TO (incoming)": 1}
    assert {g.type: g.count for g in first.groups} == Counter(n.type for n in found) == counts
    assert len({(n.type, n.edge.id) for n in found}) == len(found)
    assert list(pages(db, hub, limit, "NEAR")) == [n for n in found if n.type == "NEAR"]


def test_a_cursor_outlives_its_neighbour(db):
    db.query("CREATE (h) WITH h UNWIND range(1, 5) AS n CREATE (h)-[:TO]->({name: n})")
    page = neighbours(db, "1", limit=2)
    db.query("MATCH (n) WHERE n.name <= 2 DETACH DELETE n")
    assert [n.node.label for n in pages(db, "1", 2, cursor=page.next_cursor)] == ["3", "4", "5"]


@pytest.mark.parametrize(
    ("cls", "values", "label"),
    [
        ("Book", {"blurb": "b", "title": "Emma"}, "Emma"),
        ("Person", {"city": "Oslo", "firstName": "Ada"}, "Ada"),
        ("Order", {"id": 7, "note": "n"}, "Order 7"),
        ("Note", {"name": " ", "_key": "k", "body": "two\nlines"}, "two lines"),
        ("Point", {"x": 1.5}, "Point #1"),
        (None, {}, "node #1"),
        (None, {"name": "x" * 500}, "x" * 119 + "…"),
    ],
)
def test_every_node_has_a_label(db, cls, values, label):
    assert details(db, db.create_instance(None, cls, values=values)).label == label


@pytest.mark.parametrize("id", ["", "0", "-1", "01", "1\n", "999", "c999", "9" * 19, None, True, 0])
def test_no_such_node(fleet, id):
    with pytest.raises(NotFoundError, match="there is no node"):
        details(fleet, id)


def test_a_project_is_no_node(fleet):
    for project in fleet.environment.children(5):
        with pytest.raises(NotFoundError):
            details(fleet, f"c{project.nref}")


@pytest.mark.parametrize(
    "given", [{"cursor": "x"}, {"cursor": "1_1_0_" + "9" * 19 + "_1"}, {"limit": 0}, {"type": 3}]
)
def test_bad_arguments(fleet, given):
    with pytest.raises(ValidationError):
        neighbours(fleet, "1", **given)
