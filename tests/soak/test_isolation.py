"""Project names are data, and one project's queries can't reach another's instances."""

import os

import pytest

import graphdb
from graphdb.query import programs
from tests.soak.support import assert_check_passes, assert_sound

NAMES = [
    *("../x", "../../x", "a/b", "a\\b", ".", "..", "environment", "projects", "10003", "data.mdb"),
    *("CON", "NUL", "con", "Depot", "depot", "DEPOT", "depot ", "depot.", " ", "\n", "`'\"$;"),
    *("\0", "a\0", "a\0b", "caf\u00e9", "cafe\u0301", "\u212b", "\u00c5", "\U0001f69a"),
    *("x" * 511, "x" * 100_000 + "a", "x" * 100_000 + "b"),
]


def test_project_names_are_data(tmp_path):
    path = tmp_path / "outer" / "db"
    names = [*NAMES, str(tmp_path / "absolute")]
    with graphdb.open(path, sync=False) as env:
        for name in names:
            env.project(name).create_instance(name, "Item")
    with graphdb.open(path, sync=False) as env:
        assert sorted(env.projects()) == sorted(names)
        for name in names[::2]:
            env.drop_project(name)
        for name in names[1::2]:
            assert list(env.project(name, create=False).query("MATCH (n) RETURN n.name")) == [
                (name,)
            ]
        nrefs = {str(node.nref) for node in env.children(5)}
    assert set(os.listdir(path / "projects")) == nrefs and len(nrefs) == len(names) // 2
    assert (os.listdir(tmp_path), os.listdir(path.parent)) == (["outer"], ["db"])
    assert_check_passes(path)


@pytest.fixture
def projects(env):
    """Two projects of one shape, so that every nref and id of one is valid in the other."""
    for name in "ours", "theirs":
        env.project(name).query(
            "CREATE (:Car {name: $x})-[:TOWS {owner: $x}]->(:Car {name: $x})", {"x": name}
        )
    yield env.project("ours"), env.project("theirs")
    assert_sound(env)


@pytest.mark.parametrize("arrays", ["always", "never"])
def test_plans_and_arrays_are_not_shared(projects, monkeypatch, arrays):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays=arrays))
    query = graphdb.parse_query("MATCH (a:Car)-[r]->(b) RETURN a.name, r.owner, b.name, count(*)")
    for db in projects * 2:
        assert list(db.query(query)) == [(db.name, db.name, db.name, 1)]


def test_a_project_that_replaces_a_dropped_one_gets_none_of_its_arrays(env, monkeypatch):
    monkeypatch.setattr(programs, "tuning", programs.Tuning(arrays="always"))
    for n in 1, 2:
        env.project("depot").create_instance(None, "Car", values={"n": n})
        assert env.project("depot").query("MATCH (c:Car) RETURN sum(c.n)").scalar() == n
        env.drop_project("depot")


def test_ids_mean_the_project_that_is_asked(env, projects):
    ours, theirs = projects
    extra = theirs.create_instance("theirs", "Car")
    query = "MATCH (n) WHERE id(n) = $id OR elementId(n) = $element RETURN n.name"
    for number, element in theirs.query("MATCH (n) RETURN id(n), elementId(n)"):
        given = {"id": int(number), "element": element}
        assert list(ours.query(query, given)) == ([] if number == extra else [("ours",)])
        assert ("theirs",) not in list(env.query(query, given))


def test_another_projects_entities_are_refused_as_parameters(env, projects):
    ours, theirs = projects
    ((node, row, path),) = theirs.query("MATCH p = (a)-[r]->() RETURN a, r, p")
    for foreign in node, node.nref, row, path:
        for given in foreign, [foreign], {"key": [foreign]}:
            for view in ours, env:
                with pytest.raises(graphdb.GraphDBError, match="belongs to"):
                    view.query("RETURN $x", {"x": given})
    for call in (
        lambda: ours.remove_relationship(row),
        lambda: ours.add_relationship(1, "TOWS", node),
        lambda: ours.set_parent(2, node),
        lambda: ours.find_path(1, node),
        lambda: ours.resolve_value(node, "name"),
    ):
        with pytest.raises(graphdb.ValidationError, match="another project"):
            call()


def test_a_class_that_both_point_at_is_no_bridge(env, projects):
    env.create_relationship_attribute("LIKES", "LIKED_BY", "class")
    for db in projects:
        db.add_relationship(1, "LIKES", "Car")
    ours, theirs = projects
    theirs.set_value(1, "secret", "theirs")
    reached = ours.query("MATCH (:Car)-[*]-(n) RETURN DISTINCT n.name, resolve(n, 'secret')")
    assert sorted(reached) == [("Car", None), ("ours", None)]
