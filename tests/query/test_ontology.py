"""What the ontology means in a query."""

import pytest

import graphdb

pytestmark = pytest.mark.usefixtures("every_way")


@pytest.fixture
def fleet(env, db):
    env.create_literal_attribute("color", "string", inherit="parent")
    env.create_literal_attribute("country", inherit="connected")
    env.create_class("Vehicle", abstract=True)
    env.create_class("Car", "Vehicle")
    env.create_class("Bike", "Vehicle")
    env.update_node_avps("Vehicle", {"wheels": 4, "color": "grey"})
    env.set_value("Bike", "wheels", 2)
    env.create_relationship_type("Supply")
    env.create_relationship_attribute("MAKES", "MADE_BY", group="Supply")
    env.create_relationship_attribute("RIVALS", "RIVALS")
    env.create_relationship_attribute("REPAIRS", "REPAIRED_BY", "class")
    van = db.create_instance("van", "Car", values={"color": "red", "cost": 9})
    db.create_instance("latch", "Part", db.create_instance("door", "Part", van))
    db.create_instance("trike", "Bike", values={"wheels": 3})
    db.create_instance("wreck", "Car", values={"wheels": graphdb.UNKNOWN})
    acme = db.create_instance("acme", "Firm", values={"country": "SE"})
    db.add_relationship(acme, "MAKES", van, values={"since": 1}, reciprocal_values={"batch": 7})
    db.add_relationship(acme, "RIVALS", db.create_instance("bolt", "Firm"))
    db.add_relationship(acme, "REPAIRS", "Bike")
    return db


CASES = {
    "MATCH (n) RETURN count(n)": [(7,)],
    "MATCH (v:Vehicle) RETURN v.name, labels(v), v.wheels ORDER BY v.name": [
        ("trike", ["Bike"], 3),
        ("van", ["Car"], 4),
        ("wreck", ["Car"], None),
    ],
    "MATCH (n {wheels: 4}) RETURN n.name": [("van",)],
    "MATCH (n {color: 'red'}) RETURN n.name ORDER BY n.name": [("door",), ("latch",), ("van",)],
    "MATCH (n) RETURN n.color, count(*) ORDER BY n.color": [("grey", 2), ("red", 3), (None, 2)],
    "MATCH (n {country: 'SE'}) RETURN n.name ORDER BY n.name": [("acme",), ("bolt",), ("van",)],
    "MATCH (n) RETURN sum(n.cost)": [(9,)],
    "MATCH (n {name: 'door'}) RETURN n.cost, resolve(n, 'cost'), origin(n, 'cost').level": [
        (None, 9, "parent")
    ],
    "MATCH (n {name: 'door'}) RETURN properties(n), n {.*}": [
        ({"name": "door"}, {"name": "door", "color": "red"})
    ],
    "MATCH (n {name: 'wreck'}) RETURN keys(n)": [(["name"],)],
    "MATCH (v)-[r:MADE_BY]->(f) RETURN v.name, f.name, type(r), r.since, reciprocal(r)": [
        ("van", "acme", "MAKES", 1, {"batch": 7})
    ],
    "MATCH (a)-[r]->(b) RETURN a.name, type(r), b.name ORDER BY type(r)": [
        ("acme", "MAKES", "van"),
        ("acme", "REPAIRS", "Bike"),
        ("acme", "RIVALS", "bolt"),
    ],
    "MATCH (a)-[:RIVALS]->() RETURN a.name ORDER BY a.name": [("acme",), ("bolt",)],
    "MATCH (a)-[:Supply]->(b) RETURN a.name, b.name": [("acme", "van")],
    "MATCH ({name: 'latch'})-[:Parent*]->(w) RETURN w.name ORDER BY w.name": [("door",), ("van",)],
    "MATCH (w)-[:Child*2]->(p) RETURN w.name, p.name": [("van", "latch")],
    "MATCH (c {name: 'Bike'})-[:REPAIRED_BY]->(f) RETURN f.name, c.wheels, c.color": [
        ("acme", 2, "grey")
    ],
}


@pytest.mark.parametrize("text", CASES)
def test_rows(fleet, text):
    assert list(fleet.query(text)) == CASES[text]


@pytest.mark.parametrize("label", ["Wide:Narrow", "Narrow:Wide", "Other:Narrow"])
def test_a_member_of_several_classes_takes_the_winning_value(env, db, label):
    for name in "Narrow", "Other", "Wide":
        env.set_value(env.create_class(name), "size", name)
    env.add_superclass("Narrow", "Wide")
    db.query(f"CREATE (:{label})")
    assert list(db.query("MATCH (n) RETURN n.size, count(*)")) == [("Narrow", 1)]


def test_a_changed_ontology_shows_in_a_cached_query(env, fleet):
    text = "MATCH (v:Vehicle) WHERE v.wheels > 3 RETURN count(v)"
    assert fleet.query(text).scalar() == 1
    env.add_superclass("Firm", "Vehicle")
    assert fleet.query(text).scalar() == 3
    env.set_value("Vehicle", "wheels", 1)
    assert fleet.query(text).scalar() == 0


def test_merge_matches_inherited_values_and_reciprocal_names(fleet):
    result = fleet.query(
        "MERGE (:Vehicle {wheels: 4})-[:MADE_BY {since: 1}]->(f:Firm) RETURN f.name"
    )
    assert (list(result), result.stats["nodes_created"]) == ([("acme",)], 0)


def test_a_second_name_writes_the_first_names_pair(fleet):
    fleet.query("MATCH (v:Bike), (f {name: 'bolt'}) CREATE (v)-[:MADE_BY {since: 5}]->(f)")
    assert fleet.query("MATCH ({name: 'bolt'})-[r:MAKES]->(:Bike) RETURN r.since").scalar() == 5


def test_removing_a_local_value_uncovers_the_inherited_one(fleet):
    assert fleet.query("MATCH (v:Bike) REMOVE v.wheels RETURN v.wheels").scalar() == 2


def test_detach_delete_makes_parts_top_level(fleet):
    fleet.query("MATCH (n {name: 'door'}) DETACH DELETE n")
    latch = fleet.query("MATCH (n {name: 'latch'}) RETURN n").scalar()
    assert (latch.parent, latch["color"]) == (None, None)


REFUSED = {
    "MATCH (n {name: 'door'}) DELETE n": "'latch'.* is a part of it",
    "MATCH (n {name: 'door'}), (b:Bike) CREATE (n)-[:Parent]->(b)": "only one parent",
    "MATCH (n {name: 'latch'}), (v {name: 'van'}) CREATE (n)-[:Child]->(v)": "cycle",
    "MATCH (v:Bike) REMOVE v:Vehicle": "only through its class Bike",
    "CREATE (:Vehicle)": "abstract",
    "CREATE ()-[:Supply]->()": "relationship group",
    "CREATE ()-[:REPAIRS]->()": "must be of kind class",
    "MATCH ()-[:REPAIRS]->(c) SET c.wheels = 1": "only be changed in the environment",
}


@pytest.mark.parametrize("text", REFUSED)
def test_the_models_rules_hold_in_queries(fleet, text):
    with pytest.raises(graphdb.ValidationError, match=REFUSED[text]):
        fleet.query(text)


def test_a_category_is_immutable_in_a_query(env, db):
    env.create_relationship_attribute("FILED_UNDER", "FILES", "category")
    db.add_relationship(db.create_instance("memo", "Note"), "FILED_UNDER", 4)
    with pytest.raises(graphdb.ImmutableError, match="Languages"):
        db.query("MATCH ()-->(c) SET c.name = 'Tongues'")


def test_a_strict_project_refuses_unknown_names(env):
    with pytest.raises(graphdb.ValidationError, match="column 8: the project is strict"):
        env.project("tight", strict=True).query("CREATE (:Unheard)")


WARNINGS = {
    "MATCH (n:Vehicel) RETURN n": "there is no class 'Vehicel'; did you mean 'Vehicle'?",
    "MATCH ()-[r:MAKE]->() RETURN r": "there is no relationship 'MAKE'; did you mean 'MAKES'?",
    "MATCH (n {colour: 1}) RETURN n": "there is no attribute 'colour'; did you mean 'color'?",
    "MATCH ()-[r]->() WHERE type(r) = 'MADE_BY' RETURN r": (
        "type() gives a relationship's first name, 'MAKES', and never 'MADE_BY'"
    ),
}


@pytest.mark.parametrize("text", WARNINGS)
def test_a_name_that_can_match_nothing_warns(fleet, text):
    result = fleet.query(text)
    assert (list(result), result.warnings) == ([], [WARNINGS[text]])


def test_an_alias_works_and_warns(env, fleet):
    env.set_value("Bike", "name", "Cycle")
    result = fleet.query("MATCH (n:Bike) RETURN labels(n)")
    assert (list(result), result.warnings) == ([(["Cycle"],)], ["'Bike' is now class 'Cycle'"])


def test_the_environments_instances_are_its_projects(env, fleet):
    assert list(env.query("MATCH (n) RETURN n.name")) == [("default",)]
