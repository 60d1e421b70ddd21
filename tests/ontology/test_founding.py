"""Bootstrap files, loaded into real databases."""

import re
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import pytest

import graphdb
from graphdb import BootstrapError, ConstraintError, ImmutableError
from tests.api.support import everyone, names, refused
from tests.storage.integrity import assert_sound

FIRST = resources.files("graphdb.schemas").joinpath("bootstrap.terms").read_text(encoding="utf-8")
LATER = re.sub(r"(?m)^(\{node, \d+, \w+), \w+,", r"\1,", FIRST)
LATER = re.sub(r"(?m)^(\{relationship, .*)\}\.", r"\1, taxonomy}.", LATER)
LATER = LATER.replace("{nref_start, 10000}.", "")

CHILDREN = {
    1: {2: "Attributes", 3: "Classes", 4: "Languages", 5: "Projects"},
    2: {6: "Names", 7: "Literals", 8: "Relationships"},
    6: {
        9: "Category Name Attributes",
        10: "Attribute Name Attributes",
        11: "Class Name Attributes",
        12: "Instance Name Attributes",
    },
    7: {10000: "target_kind", 10001: "relationship_avp", 10002: "qualifying_characteristic"},
    8: {
        13: "Category Relationships",
        14: "Attribute Relationships",
        15: "Class Relationships",
        16: "Instance Relationships",
    },
    9: {17: "Name"},
    10: {18: "Name"},
    11: {19: "Name"},
    12: {20: "Name"},
    13: {21: "Parent", 22: "Child"},
    14: {23: "Parent", 24: "Child"},
    15: {25: "Parent", 26: "Child"},
    16: {27: "Parent", 28: "Child", 29: "Class", 30: "Instance"},
}

FLEET = """
{relationship, 300, 111, [{100, "out"}], 112, 301, [{100, "back"}]}.
{relationship, 300, 114, [], 115, 201, []}.
{relationship, 300, 29, [{100, "member"}], 30, 200, []}.
{relationship, 202, 26, [{100, "down"}], 25, 200, []}.
{node, 301, instance, 300, {20, "door"}, []}.
{node, 300, instance, undefined, {20, "van"}, [{101, "Bess"}]}.
{node, 302, instance, 5, {20, "depot"}, []}.
{node, 200, class, 201, {19, "Car"}, []}.
{node, 201, class, 3, {19, "Vehicle"}, [{100, grey}, {101, "motor"}]}.
{node, 202, class, 3, {19, "Asset"}, []}.
{node, 100, attribute, 7, {18, "color"}, []}.
{node, 101, attribute, 12, {18, "nickname"}, []}.
{node, 110, attribute, 16, {18, "Supply"}, []}.
{node, 111, attribute, 110, {18, "makes"}, []}.
{node, 112, attribute, 110, {18, "made_by"}, []}.
{node, 113, attribute, 16, {18, "near"}, []}.
{node, 114, attribute, 16, {18, "fits"}, []}.
{node, 115, attribute, 16, {18, "fitted_by"}, []}.
"""


@pytest.fixture
def found(tmp_path):
    def found(text):
        (tmp_path / "own.terms").write_text(text, encoding="utf-8")
        return graphdb.open(tmp_path / "db", bootstrap_file=tmp_path / "own.terms", sync=False)

    return found


@pytest.fixture
def fleet(found):
    with found(FLEET + FIRST) as env:
        yield env


@pytest.mark.parametrize("text", [FIRST, LATER], ids=["first", "later"])
def test_the_scaffold(found, text):
    with found(text) as env:
        assert (env.get_node(1).name, env.get_node(1).parent) == ("Root", None)
        for nref in range(1, 31):
            children = CHILDREN.get(nref, {})
            assert env.get_node(nref).kind == ("category" if nref <= 5 else "attribute")
            assert {node.nref: node.name for node in env.children(nref)} == children
            assert all(node.parent == nref for node in env.children(nref))
            rows = [row for row in env.get_relationships(nref) if row.type == "Child"]
            assert {row.end: row.reciprocal for row in rows} == dict.fromkeys(children, "Parent")
        kinds = [env.get_node(nref)["target_kind"] for nref in range(21, 31)]
        assert kinds == [
            *("category", "category", "attribute", "attribute", "class", "class"),
            *("instance", "instance", "class", "instance"),
        ]
        assert (env.projects(), env.create_class("Car")) == ([], 10003)
        assert_sound(env)


def test_a_file_gives_an_ontology_that_projects_use(fleet):
    db = fleet.project("depot", create=False)
    assert names(fleet.ancestors("Car")) == ["Vehicle", "Asset"]
    assert names(fleet.list_relationship_types()) == ["Supply"]
    cab = db.create_instance("cab", "Car")
    assert db.get_node(cab).resolved == {"name": "cab", "color": "grey"}
    assert db.add_relationship(cab, "made_by", cab).reciprocal == "makes"
    assert db.add_relationship(cab, "fits", "Asset").end == 202
    assert db.query("MATCH ()-[r:Supply]->() RETURN type(r)").scalar() == "makes"


def test_start_up_code_may_repeat_what_the_file_declares(fleet):
    assert fleet.create_class("Car", ["Asset", "Vehicle"]) == 200
    assert fleet.create_literal_attribute("color") == 100
    assert fleet.create_name_attribute("nickname") == 101
    assert fleet.create_relationship_attribute("makes", "made_by", group="Supply") == (111, 112)
    assert fleet.create_relationship_attribute("near", "near") == (113, 113)


def test_a_file_gives_the_environment_instances_and_pairs(fleet):
    van = fleet.get_node(300)
    assert (van.labels, van["color"], names(fleet.children(van))) == (["Car"], "grey", ["door"])
    rows = {row.type: (row.end, row["color"]) for row in fleet.get_relationships(van)}
    assert rows == {
        "Class": (200, "member"),
        "Child": (301, None),
        "makes": (301, "out"),
        "fits": (201, None),
    }
    assert [row["color"] for row in fleet.get_relationships(202) if row.end == 200] == ["down"]
    query = "MATCH (:Asset {color: 'grey'})<-[r:made_by]-(b) RETURN b.name, reciprocal(r).color"
    assert list(fleet.query(query)) == [("door", "back")]
    query = "MATCH ()-[:fits]->(c) RETURN c.name, c.color, properties(c).name"
    assert list(fleet.query(query)) == [("Vehicle", "grey", "Vehicle")]
    assert_sound(fleet)


def test_the_environments_instances_are_changed_and_deleted(fleet):
    fleet.update_node_avps(301, {"name": "hatch", "color": "red"})
    assert fleet.query("MATCH (n {color: 'red'}) RETURN n.name").scalar() == "hatch"
    for node, options in (300, {"detach": True}), (300, {"parts": True}), ("Car", {}):
        with refused(fleet, ConstraintError):
            fleet.delete_node(node, **options)
    fleet.delete_node(300, detach=True, parts=True)
    fleet.delete_node("Car")
    assert everyone(fleet) == ["depot"]
    assert_sound(fleet)


def test_the_later_dialect(found):
    additions = """
    {node, 31, category, {17, "Human Languages"}, []}.
    {node, 20000, instance, {20, "English"}, [{code, <<"en">>}]}.
    {node, language, class, {19, "Language"}, []}.
    {node, code, attribute, {18, "code"}, []}.
    {relationship, 4, 22, [], 21, 31, [], composition}.
    {relationship, 31, 22, [], 21, 20000, [], composition}.
    {relationship, 7, 24, [], 23, code, [], taxonomy}.
    {relationship, 20000, 29, [], 30, language, [], instantiation}.
    """
    with found(LATER + additions) as env:
        (english,) = env.children(31)
        assert (english.nref, english.parent, english["code"]) == (20000, 31, "en")
        assert env.query("MATCH (n:Language) RETURN n").scalar() == english
        assert 20000 < env.get_class("Language").nref < env.create_class("Car")
        with refused(env, ImmutableError):
            env.delete_node(31)
        assert_sound(env)


def test_nref_start_is_the_floor(found):
    with found(FIRST.replace("10000", "500")) as env:
        assert env.get_attribute("target_kind").nref == 500


def test_a_file_loads_once(found):
    with found(FIRST + FLEET) as env:
        env.delete_node("near")
    for text in FIRST + FLEET, "not even a term":
        with found(text) as env:
            assert "near" not in names(env.list_attributes())


def test_a_bad_file_creates_nothing(found, tmp_path):
    with pytest.raises(BootstrapError, match=r"own\.terms, line 2: missing parent 999"):
        found('\n{node, 400, class, 999, {19, "Lost"}, []}.' + FLEET + FIRST)
    with pytest.raises(BootstrapError, match="can't read"):
        graphdb.open(tmp_path / "db", bootstrap_file=tmp_path / "absent.terms")
    assert not (tmp_path / "db").exists()


def test_founders_that_race_share_one_database(tmp_path):
    def start(number):
        with graphdb.open(tmp_path / "db", sync=False) as env:
            return env.project().create_instance(number, "Car")

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(start, range(4))) == [1, 2, 3, 4]
    assert sorted(path.name for path in (tmp_path / "db").iterdir()) == ["environment", "projects"]


def test_a_files_property_can_be_given_a_type_once(tmp_path):
    (tmp_path / "fleet.terms").write_text(FIRST + FLEET, encoding="utf-8")
    with graphdb.open(tmp_path / "db", bootstrap_file=tmp_path / "fleet.terms") as env:
        with pytest.raises(ConstraintError, match="has the value 'grey'"):
            env.create_literal_attribute("color", "integer")
        assert env.create_literal_attribute("color", "string") == 100
        with pytest.raises(graphdb.ValidationError, match="already declared"):
            env.create_literal_attribute("color")
