import os
import pickle

import pytest

import graphdb
from graphdb import NotFoundError, ValidationError
from graphdb.storage import store
from tests.api.support import everyone, names, refused, rolled_back


def test_a_project_is_a_node_under_5_and_a_directory_named_by_it(impatient, path):
    impatient.project("../north pole")
    impatient.project()
    assert impatient.projects() == ["../north pole", "default"]
    nodes = impatient.children(5)
    assert names(nodes) == impatient.projects()
    assert sorted(os.listdir(path / "projects")) == [str(node.nref) for node in nodes]


def test_create_false(env):
    env.project("depot")
    assert env.project("depot", create=False).name == "depot"
    with refused(env, NotFoundError, "did you mean 'depot'"):
        env.project("depots", create=False)


def test_projects_share_the_ontology_and_nothing_else(env):
    north, south = env.project("north"), env.project("south")
    assert north.create_instance("van", "Car") == south.create_instance("bus", "Car") == 1
    assert (names(north.instances("Car")), names(south.instances("Car"))) == (["van"], ["bus"])
    assert north.get_node(1) != south.get_node(1)


def test_nrefs_are_dense_and_never_reused(db):
    first, second = db.create_instance("a", "Car"), db.create_instance("b", "Car")
    db.add_relationship(first, "near", second)
    db.delete_node(second, detach=True)
    assert (first, second, db.create_instance("c", "Car")) == (1, 2, 3)


def test_an_nref_knows_its_database(env, db):
    car, other = env.create_class("Car"), env.project("other")
    van = db.create_instance("van", car)
    other.create_instance("bus", car)
    assert isinstance(van, int) and isinstance(car, graphdb.Nref)
    for given in van, db.get_node(van), pickle.loads(pickle.dumps(van)):
        assert db.get_node(given).name == "van"
        with pytest.raises(ValidationError, match="belongs to a project"):
            env.get_node(given)
        with refused(env, ValidationError, "belongs to another project"):
            other.delete_node(given)
        with refused(env, ValidationError, "belongs to a project"):
            db.create_instance("cab", given)
    with pytest.raises(ValidationError, match="belongs to the environment"):
        db.get_node(car)
    with graphdb.temporary() as stranger:
        assert stranger.create_class("Car") > 0
        with pytest.raises(ValidationError, match="another database"):
            stranger.get_node(car)


def test_a_plain_int_means_the_database_that_is_called_for(env, db):
    car = int(env.create_class("Car"))
    van = db.create_instance("van", car)
    assert (env.get_node(1).name, db.get_node(1).name) == ("Root", "van")
    assert db.get_node(db.create_instance("door", car, int(van))).parent == van


def test_drop_project(impatient, path):
    old = impatient.project("depot")
    van = old.create_instance("van", "Car")
    with old.snapshot() as snapshot:
        impatient.drop_project("depot")
        assert everyone(snapshot) == ["van"]
    assert impatient.projects() == impatient.children(5) == os.listdir(path / "projects") == []
    new = impatient.project("depot")
    assert everyone(new) == []
    for call in lambda: everyone(old), lambda: old.create_instance("bus", "Bus"):
        with refused(impatient, NotFoundError, "no longer exists"):
            call()
    with pytest.raises(ValidationError, match="another project"):
        new.get_node(van)


def test_dropping_is_refused(env, db):
    with refused(env, NotFoundError, "no project 'other'"):
        env.drop_project("other")
    for view in env, db:
        with view.transaction(), refused(env, ValidationError, "inside a transaction"):
            env.drop_project("default")
    with refused(env, ValidationError, "drop_project"):
        env.delete_node(env.children(5)[0])


def test_a_project_that_was_rolled_back_is_not_its_successor(env):
    with rolled_back(env):
        lost = env.project("lost")
    env.project("kept").create_instance("van", "Car")
    assert env.projects() == ["kept"]
    with pytest.raises(NotFoundError, match="no longer exists"):
        everyone(lost)


def test_renaming_a_project_keeps_its_data(env, db):
    db.create_instance("van", "Car")
    env.set_value(env.children(5)[0], "name", "depot")
    assert (env.projects(), everyone(env.project("depot"))) == (["depot"], ["van"])


def test_idle_projects_are_closed(env, monkeypatch):
    monkeypatch.setattr(store, "MAX_OPEN", 4)
    busy = env.project("busy")
    with busy.transaction():
        busy.create_instance("van", "Car")
        before = len(os.listdir("/dev/fd"))
        projects = [env.project(str(number)) for number in range(30)]
        for project in projects:
            project.create_instance(project.name, "Car")
        assert len(os.listdir("/dev/fd")) <= before + 3 * 4
    assert [everyone(project) for project in projects] == [[str(n)] for n in range(30)]
    assert everyone(busy) == ["van"]


@pytest.fixture
def strict(env):
    env.create_class("Car", env.create_class("Vehicle"))
    env.create_class("Door")
    env.add_qualifying_characteristic("Vehicle", env.create_literal_attribute("seats", "integer"))
    env.create_literal_attribute("color")
    env.create_relationship_attribute("tows", "towed_by")
    return env.project("strict", strict=True)


def test_a_strict_project_takes_what_is_declared(strict):
    van = strict.create_instance("van", "Car", values={"seats": 2})
    assert strict.add_relationship(van, "tows", van, values={"color": "red"})["color"] == "red"
    strict.set_classes(van, ["Door", "Vehicle"])
    assert strict.get_node(van)["seats"] == 2


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda db: db.create_instance("x", "Cart"), "no class 'Cart'; did you mean 'Car'"),
        (lambda db: db.create_instance("x", "Loose"), "class 'Loose' is not declared"),
        (lambda db: db.create_instance("x", "Door", values={"seats": 1}), r"\(Door\) declares"),
        (lambda db: db.set_value(1, "mass", 1), "no attribute 'mass'"),
        (lambda db: db.set_value(1, "color", "red"), "declares attribute 'color'"),
        (lambda db: db.set_value(1, "seats", "two"), "expected integer"),
        (lambda db: db.set_classes(1, "Door"), "declares attribute 'seats'"),
        (lambda db: db.add_relationship(1, "near", 1), "no relationship 'near'"),
        (lambda db: db.add_relationship(1, "tows", 1, values={"km": 1}), "no attribute 'km'"),
        (lambda db: db.query("CREATE (:Cart)"), "no class 'Cart'"),
        (lambda db: db.query("MATCH (n) SET n.color = 'red'"), "declares attribute 'color'"),
    ],
)
def test_a_strict_project_refuses(env, db, strict, write, cause):
    db.create_instance("x", "Loose")
    strict.create_instance("van", "Car", values={"seats": 2})
    with refused(env, ValidationError, cause):
        write(strict)


def test_strictness_is_kept_until_it_is_changed(env, strict):
    with pytest.raises(ValidationError, match="strict"):
        env.project("strict").create_instance("x", "New")
    env.project("strict", strict=False)
    assert strict.create_instance("x", "New") == 1
