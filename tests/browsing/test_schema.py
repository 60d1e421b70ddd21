import msgspec

from graphdb.browsing import schema
from graphdb.browsing.schema import Attribute, Join, describe


def by_name(items):
    return {each.name: each for each in items}


def types(holder):
    return {each.name: each.types for each in holder.properties}


def test_classes_have_exact_counts_and_their_instances_properties(fleet):
    found = describe(fleet)
    classes = by_name(found.classes)
    counts = {"Car": 2, "Door": 1, "Maker": 1, "Truck": 1, "Vehicle": 2}
    assert {name: each.count for name, each in classes.items()} == counts
    vehicle = classes["Vehicle"]
    assert (vehicle.abstract, vehicle.attributes) == (True, ["color"])
    assert classes["Car"].parents == ["Vehicle"]
    assert types(vehicle) == {
        "color": ["string"],
        "name": ["string"],
        "region": ["string"],
        "seats": ["integer", "float"],
        "wheels": ["integer"],
    }
    assert by_name(classes["Door"].properties)["color"].examples == ["red"]
    assert [each.name for each in found.unclassified] == ["x"]
    assert Attribute("color", "string", "parent") in found.attributes
    assert b'"_' not in msgspec.json.encode(found)


def test_relationships_say_what_they_join(fleet):
    found = describe(fleet)
    assert [(r.name, r.reciprocal, r.group, r.count) for r in found.relationships] == [
        ("MAKES", "MADE_BY", "Supply", 2),
        ("SELLS", "SOLD_BY", None, 1),
        ("TOWS", None, None, 1),
    ]
    makes = found.relationships[0]
    assert makes.joins == [Join("Maker", "Car"), Join("Maker", "Truck")]
    assert types(makes) == {"since": ["integer"]}
    assert set(found.part_of.joins) == {Join("Car", "Door"), Join("Truck", "Door")}


def test_samples_find_what_is_rare(env, db, monkeypatch):
    monkeypatch.setattr(schema, "_FEW_MEMBERS", 100)
    env.create_class("Rare", env.create_class("Common"))
    with db.bulk() as bulk:
        many = bulk.create_instances(["Common"] * 3000, {"n": list(range(3000))})
        bulk.add_relationships("TO", many[1:], many[:-1])
    db.query("MATCH (a {n: 1234}), (b {n: 777}) SET a.odd = true, b:Rare")
    found = describe(db)
    common = by_name(found.classes)["Common"]
    assert (common.count, types(common)) == (3000, {"n": ["integer"], "odd": ["boolean"]})
    assert found.relationships[0].joins[0] == Join("Common", "Common")
    assert Join("Rare", "Common") in found.relationships[0].joins


def test_an_empty_project(db):
    found = describe(db)
    assert (found.classes, found.relationships, found.instances) == ([], [], 0)
