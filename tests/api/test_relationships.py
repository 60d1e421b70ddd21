import pytest

from graphdb import NotFoundError, ValidationError
from tests.api.support import names, refused
from tests.storage.integrity import assert_sound


@pytest.fixture(autouse=True)
def nodes(env, db):
    env.create_relationship_type("Supply")
    env.create_relationship_attribute("makes", "made_by", group="Supply")
    env.create_relationship_attribute("near", "near")
    return [db.create_instance(name, None) for name in "abcd"]


def rows(db, node, *direction):
    found = db.get_relationships(node, *direction)
    return sorted((row.start, row.type or "", row.end) for row in found)


def test_a_pair_has_a_row_each_way_with_values_of_its_own(db):
    row = db.add_relationship(1, "makes", 2, values={"x": 1}, reciprocal_values={"x": 2, "y": 3})
    assert (row.start, row.type, row.end, row.reciprocal) == (1, "makes", 2, "made_by")
    assert (row.properties, row.reciprocal_properties) == ({"x": 1}, {"x": 2, "y": 3})
    (back,) = db.get_relationships(2)
    assert (back.id, back.start, back.type, back.end) == (row.id, 2, "made_by", 1)
    assert (back.properties, back.reciprocal_properties) == ({"x": 2, "y": 3}, {"x": 1})
    assert db.get_relationships(1) == db.get_relationships(2, "incoming") == [row]
    assert db.get_relationships(1, "both") == [row, back]


def test_the_second_name_writes_the_same_pair(db):
    row = db.add_relationship(2, "made_by", 1, "makes", values={"x": 2}, reciprocal_values={"x": 1})
    assert (row.start, row.type, row["x"]) == (2, "made_by", 2)
    found = db.query("MATCH (a)-[r]->(b) RETURN a.name, type(r), r.x, reciprocal(r)")
    assert list(found) == [("a", "makes", 1, {"x": 2})]


def test_a_symmetric_pair_remembers_which_row_came_first(db):
    db.add_relationship(2, "near", 1, values={"x": 2}, reciprocal_values={"x": 1})
    assert [(row.type, row["x"]) for n in (1, 2) for row in db.get_relationships(n)] == [
        ("near", 1),
        ("near", 2),
    ]
    assert list(db.query("MATCH (a)-[r]->() RETURN a.name, r.x")) == [("b", 2)]


@pytest.mark.parametrize("label", ["makes", "near", "implicit"])
def test_a_self_loop_has_two_rows(db, label):
    db.add_relationship(1, label, 1, values={"x": 1}, reciprocal_values={"x": 2})
    for direction in "outgoing", "incoming", "both":
        assert sorted(row["x"] for row in db.get_relationships(1, direction)) == [1, 2]
    assert list(db.query("MATCH ()-[r]->() RETURN r.x")) == [(1,)]
    db.remove_relationship(1, label, 1)
    assert rows(db, 1) == []


def test_parallel_pairs_are_removed_one_by_one_or_together(env, db):
    added = [db.add_relationship(1, "makes", 2, values={"x": x}) for x in range(5)]
    db.remove_relationship(added[0])
    db.remove_relationship(added[1].id)
    db.remove_relationship(db.get_relationships(2)[0])
    assert [row["x"] for row in db.get_relationships(1)] == [3, 4]
    with refused(env, NotFoundError, "no makes from instance 2"):
        db.remove_relationship(2, "makes", 1)
    db.remove_relationship(2, "made_by", 1)
    assert rows(db, 1) == rows(db, 2) == []
    for given in added[0], added[0].id:
        with refused(env, NotFoundError, "no relationship"):
            db.remove_relationship(given)
    assert db.add_relationship(1, "makes", 2).id > added[-1].id
    assert_sound(db)


def test_what_is_not_a_relationship_here_is_not_removed(env, db, nodes):
    row, other = db.add_relationship(1, "makes", 2), env.project("other")
    other.add_relationship(other.create_instance("a", None), "makes", 1)
    for view, arguments in (other, (row,)), (db, (nodes[0],)), (db, (1, "makes")):
        with refused(env, ValidationError):
            view.remove_relationship(*arguments)


def test_a_reciprocal_must_agree_with_the_declared_one(env, db):
    assert db.add_relationship(1, "makes", 2, env.get_attribute("made_by")).reciprocal == "made_by"
    for wrong in "near", "new", env.get_attribute("makes"):
        with refused(env, ValidationError, "the reciprocal of relationship 'makes' is 'made_by'"):
            db.add_relationship(1, "makes", 2, wrong)
    for wrong, cause in ("makes", "already has the reciprocal"), ("Child", "reserved"):
        with refused(env, ValidationError, cause):
            db.add_relationship(1, "new", 2, wrong)
    db.add_relationship(3, "likes", 4, "liked_by")
    db.add_relationship(3, "knows", 4, "knows")
    assert rows(db, 4) == [(4, "knows", 3), (4, "liked_by", 3)]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ((1, "new", 99), NotFoundError, "no instance 99"),
        ((1, "Supply", 2), ValidationError, "expected one relationship"),
        ((1, 20, 2), ValidationError, "expected a relationship"),
        ((1, 22, 2), ValidationError, "expected a relationship"),
    ],
)
def test_a_wrong_pair_is_refused(env, db, arguments, error, cause):
    with refused(env, error, cause):
        db.add_relationship(*arguments)


@pytest.mark.parametrize("kind", ["class", "attribute", "category"])
def test_target_kind_says_where_the_target_lives(env, db, nodes, kind):
    targets = {"class": env.create_class("Car"), "attribute": 20, "category": 4}
    target = env.get_node(targets.pop(kind))
    env.create_relationship_attribute("about", "topic_of", kind)
    before = env.get_relationships(target)
    row = db.add_relationship(1, "about", int(target.nref), reciprocal_values={"x": 1})
    assert env.get_node(row.end) == target and row.reciprocal_properties == {"x": 1}
    db.add_relationship(target, "topic_of", 2)
    assert rows(db, 2) == [(2, "about", target.nref)]
    assert list(db.query("MATCH ()-[:about]->(t) RETURN t")) == [(target,)] * 2
    assert env.get_relationships(target) == before
    for wrong in nodes[0], *targets.values():
        with refused(env, ValidationError):
            db.add_relationship(1, "about", wrong)
    db.remove_relationship(db.get_relationships(1, "incoming")[0])
    db.remove_relationship(2, "about", target)
    assert rows(db, 1) == rows(db, 2) == []
    assert_sound(db)


def test_membership_and_part_of_are_pairs_too(env, db):
    door = db.create_instance("door", "Door", 1)
    cls = env.get_class("Door").nref
    assert rows(db, door) == [(door, "Class", cls), (door, "Parent", 1)]
    assert rows(db, door, "incoming") == [(1, "Child", door), (cls, "Instance", door)]
    assert db.query("MATCH ()-[r]->() RETURN count(r)").scalar() == 0
    for row in db.get_relationships(door):
        db.remove_relationship(row)
    assert (db.get_node(door).labels, db.get_node(door).parent) == ([], None)

    db.add_relationship(door, 29, cls, values={"x": 1})
    db.add_relationship(door, "Parent", 2, values={"x": 2})
    assert (db.get_node(door).labels, db.get_node(door).parent) == (["Door"], 2)
    assert [row["x"] for row in db.get_relationships(door)] == [1, 2]
    db.remove_relationship(door, 29, cls)
    db.remove_relationship(2, "Child", door)
    assert rows(db, door) == []
    assert_sound(db)


def test_find_path_gives_a_shortest_one(db):
    for start, end in (1, 2), (2, 3), (3, 4):
        db.add_relationship(start, "makes", end)
    assert names(db.find_path(1, 4).nodes) == list("abcd")
    db.add_relationship(3, "near", 1)
    path = db.find_path(4, 1)
    assert names(path.nodes) == list("dca")
    assert [(r.start, r.type, r.end) for r in path.relationships] == [
        (4, "made_by", 3),
        (3, "near", 1),
    ]
    assert (names(db.find_path(1, 1).nodes), db.find_path(1, 1).relationships) == (["a"], [])


@pytest.mark.parametrize(
    ("start", "end", "via", "found"),
    [
        (1, 2, "makes", "ab"),
        (2, 1, "makes", None),
        (2, 1, "made_by", "ba"),
        (1, 2, "Supply", "ab"),
        (1, 3, "makes", None),
        (1, 3, ["makes", "near"], "abc"),
        (1, 4, None, None),
        (1, 4, ["Supply", "near", "Child"], "abcd"),
        (1, 2, [], None),
    ],
)
def test_find_path_follows_only_what_it_is_told_to(db, start, end, via, found):
    db.add_relationship(1, "makes", 2)
    db.add_relationship(3, "near", 2)
    db.set_parent(4, 3)
    path = db.find_path(start, end, via)
    assert (path and "".join(names(path.nodes))) == found


def test_find_path_does_not_cut_through_a_class(env, db):
    env.create_relationship_attribute("fits", "fitted_by", "class")
    for node in 1, 2:
        db.set_classes(node, "Car")
        db.add_relationship(node, "fits", "Car")
    assert db.find_path(1, 2) is None
    with pytest.raises(NotFoundError, match="did you mean 'makes'"):
        db.find_path(1, 2, "make")
