import pytest

from graphdb import ConstraintError, NotFoundError, ValidationError
from tests.api.support import names, refused


def test_a_literal_attribute(env):
    color = env.create_literal_attribute("color", str, inherit="parent")
    node = env.get_attribute("color")
    assert (node.nref, node.kind, node.name, node.parent) == (color, "attribute", "color", 7)
    assert node.declaration == {"implicit": False, "type": "string", "inherit": "parent"}
    assert node == env.get_attribute(color) == env.get_attribute(node) == env.list_attributes()[-1]
    assert node["relationship_avp"] is None
    assert env.get_node(env.create_literal_attribute("km", relationship_avp=True))[
        "relationship_avp"
    ]


def test_a_name_attribute_never_inherits(env, db):
    nickname = env.create_name_attribute("nickname")
    assert env.get_node(nickname).parent == 6
    van = db.create_instance("van", "Car", values={"nickname": "Bess"})
    env.set_value("Car", "nickname", "motor")
    assert db.resolve_value(db.create_instance("door", "Car", van), nickname) is None


def test_name_is_attribute_20(env):
    assert env.create_name_attribute("name") == env.create_literal_attribute("name") == 20
    with refused(env, ValidationError, "built in"):
        env.create_literal_attribute("name", "string")


def test_relationships_and_groups(env):
    supply = env.create_relationship_type("Supply")
    makes, made_by = env.create_relationship_attribute("makes", "made_by", "class", group="Supply")
    assert names(env.children(supply)) == ["makes", "made_by"]
    assert [env.get_node(n)["target_kind"] for n in (makes, made_by)] == ["class", "instance"]
    assert env.get_node(made_by).declaration["reciprocal"] == "makes"
    assert names(env.list_relationship_types()) == ["Supply"]
    assert len(set(env.create_relationship_attribute("near", "near"))) == 1


DECLARATIONS = [
    lambda env: env.create_name_attribute("nickname"),
    lambda env: env.create_literal_attribute("mass", "float", inherit="none"),
    lambda env: env.create_relationship_type("Supply"),
    lambda env: env.create_relationship_attribute("makes", "made_by", group="Supply"),
    lambda env: env.create_relationship_attribute("near", "near"),
    lambda env: env.create_relationship_type("Other"),
]


def test_start_up_code_can_run_twice(env):
    first = [declare(env) for declare in DECLARATIONS]
    assert [declare(env) for declare in DECLARATIONS] == first
    assert env.create_relationship_attribute("made_by", "makes") == first[3][::-1]


@pytest.mark.parametrize(
    ("method", "arguments", "options", "cause"),
    [
        ("literal_attribute", ("mass", "string"), {"inherit": "none"}, "type='float', not 'str"),
        ("literal_attribute", ("mass", "float"), {}, "inherit='none', not None"),
        (
            "literal_attribute",
            ("mass", float),
            {"inherit": "none", "relationship_avp": True},
            "relationship_avp=False",
        ),
        ("literal_attribute", ("size", "strng"), {}, "did you mean 'string'"),
        ("literal_attribute", ("size",), {"inherit": "all"}, "inherit must be one of"),
        ("name_attribute", ("mass",), {}, "already declared"),
        ("name_attribute", ("",), {}, "non-empty string"),
        ("relationship_type", ("makes",), {}, "not as a group"),
        ("relationship_type", ("Parent",), {}, "reserved"),
        ("relationship_attribute", ("makes", "other"), {}, "has the reciprocal 'made_by'"),
        ("relationship_attribute", ("other", "makes"), {}, "has the reciprocal 'made_by'"),
        ("relationship_attribute", ("makes", "near"), {}, "has the reciprocal 'made_by'"),
        ("relationship_attribute", ("makes", "made_by", "class"), {}, "target_kind='instance'"),
        ("relationship_attribute", ("makes", "made_by"), {"group": "Other"}, "group='Supply'"),
        ("relationship_attribute", ("Supply", "b"), {}, "declared as a group"),
        ("relationship_attribute", ("a", "Child"), {}, "reserved"),
        ("relationship_attribute", ("a", "a", "class"), {}, "symmetric"),
        ("relationship_attribute", ("a", "b", "node"), {}, "target_kind must be one of"),
        ("relationship_attribute", ("a", "b"), {"group": "near"}, "expected a group"),
    ],
)
def test_a_conflicting_or_wrong_declaration_raises(env, method, arguments, options, cause):
    for declare in DECLARATIONS:
        declare(env)
    with refused(env, ValidationError, cause):
        getattr(env, f"create_{method}")(*arguments, **options)


def test_there_are_three_case_sensitive_namespaces(env):
    nrefs = [
        env.create_class("owner"),
        env.create_class("Owner"),
        env.create_literal_attribute("owner"),
        env.create_relationship_attribute("owner", "owns")[0],
    ]
    found = [env.get_class("owner"), env.get_class("Owner")]
    found += [env.get_attribute("owner", kind) for kind in ("literal", "relationship")]
    assert [node.nref for node in found] == nrefs == sorted(set(nrefs))
    with pytest.raises(ValidationError, match="both the attribute and the relationship"):
        env.get_attribute("owner")
    with pytest.raises(NotFoundError, match="did you mean 'owns'"):
        env.get_attribute("OWNS")


def test_the_engines_names_take_none_from_users(env, db):
    engines = env.get_attribute("target_kind")
    one = db.create_instance("one", ["Class", "Root"], values={"target_kind": 1, "Name": 2})
    db.add_relationship(one, "Instance", one, "Class")
    env.set_value(env.get_attribute("Instance"), "target_kind", "class")
    db.add_relationship(one, "Instance", one)
    assert env.get_attribute("target_kind") != engines
    query = "MATCH (a:Class)-[:Instance]->(:Root) RETURN a.target_kind, a.Name, a.name"
    assert list(db.query(query)) == [(1, 2, "one")] * 2


@pytest.mark.parametrize("name", ["a b", "名前", "a\0b", "x" * 5000], ids=len)
def test_any_text_is_a_name(env, db, name):
    one = db.create_instance(name, name, values={name: 1, name + "2": 2})
    assert db.add_relationship(one, name, one).type == env.get_class(name).name == name
    assert db.get_node(one).properties == {"name": name, name: 1, name + "2": 2}


def test_a_write_adds_implicit_names(env, db):
    van = db.create_instance("van", "Car", values={"seats": 2, "absent": None})
    db.set_value(van, "seats", "two")
    assert db.add_relationship(van, "tows", van).reciprocal is None
    assert env.get_class("Car").declaration == {"implicit": True, "abstract": False}
    assert env.get_attribute("seats").declaration["type"] is None
    assert env.get_attribute("tows").declaration == {"implicit": True, "reciprocal": None}
    assert db.resolve_value(van, "absent") is None
    assert "absent" not in names(env.list_attributes())


def test_declaring_an_implicit_property_upgrades_it(env, db):
    van = db.create_instance("van", "Car", values={"seats": 2})
    seats = env.get_attribute("seats").nref
    assert env.create_literal_attribute("seats", "integer", inherit="parent") == seats
    assert db.get_node(db.create_instance("cab", "Cab", van))["seats"] == 2
    with refused(env, ValidationError, "attribute 'seats': expected integer"):
        db.set_value(van, "seats", "two")


@pytest.mark.parametrize("order", [("tows", "towed_by"), ("towed_by", "tows")])
def test_declaring_an_implicit_relationship_names_the_rows_that_exist(env, db, order):
    van, cart = db.create_instance("van", None), db.create_instance("cart", None)
    db.add_relationship(van, "tows", cart, values={"km": 1}, reciprocal_values={"km": 2})
    env.create_relationship_attribute(*order)
    (row,) = db.get_relationships(cart)
    assert (row.type, row.reciprocal, row.end, row["km"]) == ("towed_by", "tows", van, 2)
    assert db.query("MATCH (a)-[:towed_by]->() RETURN a.name").scalar() == "cart"


def test_two_names_that_both_hold_data_cannot_be_paired(env, db):
    other = env.project("other")
    db.add_relationship(db.create_instance("van", None), "tows", 1)
    row = other.add_relationship(other.create_instance("cart", None), "towed_by", 1)
    with refused(env, ConstraintError, "both hold data: project 'default' .* project 'other'"):
        env.create_relationship_attribute("tows", "towed_by")
    with refused(env, ConstraintError, "both hold data"):
        db.add_relationship(1, "tows", 1, "towed_by")
    other.remove_relationship(row)
    env.create_relationship_attribute("tows", "towed_by")
    assert [row.type for row in db.get_relationships(1)] == ["tows", "towed_by"]


def test_a_relationship_with_data_keeps_its_target_kind_and_is_no_group(env, db):
    row = db.add_relationship(db.create_instance("van", None), "tows", 1)
    with refused(env, ConstraintError, "lead to a class"):
        env.create_relationship_attribute("tows", "towed_by", "class")
    with refused(env, ConstraintError, "a group"):
        env.create_relationship_type("tows")
    db.remove_relationship(row)
    assert [env.create_relationship_type("tows")] == [n.nref for n in env.list_relationship_types()]
