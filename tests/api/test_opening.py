import gc
import os
import shutil

import pytest

import graphdb
from graphdb import ImmutableError, NotFoundError, StorageError
from tests.api.support import everyone, in_process, refused


def test_the_fleet_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with graphdb.open("fleet.db") as env:
        env.create_literal_attribute("color", "string", inherit="parent")
        vehicle = env.create_class("Vehicle")
        env.create_class("Car", vehicle)
        env.create_class("Door")
        env.set_value(vehicle, "color", "grey")

        db = env.project("depot")
        with db.transaction():
            car = db.create_instance("Van 7", "Car", values={"color": "red"})
            door = db.create_instance("rear door", "Door", car)

        assert db.resolve_value(door, "color") == "red"
        assert db.explain_value(door, "color").level == "parent"
        found = db.query("MATCH (d:Door {color: $c}) RETURN d.name", {"c": "red"})
        assert list(found) == [("rear door",)]


def test_data_and_nrefs_outlive_their_handle(path):
    with graphdb.open(path) as env:
        van = env.project().create_instance("van", "Car", values={"seats": 2})
    with graphdb.open(path) as env:
        node = env.project().get_node(van)
    assert (node.labels, node.properties) == (["Car"], {"name": "van", "seats": 2})


def test_a_second_handle_shares_the_data_and_closes_alone(path, tmp_path):
    first = graphdb.open(path, sync=False)
    (tmp_path / "link").symlink_to(path)
    with graphdb.open(tmp_path / "link") as second:
        van = first.project().create_instance("van", "Car")
        first.close()
        first.close()
        assert second.project().get_node(van).name == "van"
        second.project().create_instance("bus", "Car")
        assert everyone(second.project()) == ["bus", "van"]


def test_a_closed_handle_refuses_everything(env, db):
    van = db.create_instance("van", "Car")
    env.close()
    for call in (
        env.project,
        env.projects,
        db.snapshot,
        env.transaction().__enter__,
        db.transaction().__enter__,
        lambda: env.get_node(1),
        lambda: env.create_class("Bus"),
        lambda: env.drop_project("default"),
        lambda: db.get_node(van),
        lambda: db.delete_node(van),
        lambda: db.query("RETURN 1"),
        lambda: db.stream("RETURN 1"),
    ):
        with pytest.raises(StorageError, match="has been closed"):
            call()


def test_a_project_keeps_its_database_open_and_the_collector_closes_it():
    db = graphdb.temporary().project()
    gc.collect()
    directory = db._handle.database.path
    assert db.create_instance("van", "Car") == 1
    del db
    gc.collect()
    assert not os.path.exists(directory)


def test_a_database_reopens_while_a_snapshot_of_the_closed_one_lives(path):
    with graphdb.open(path, sync=False) as env:
        env.project().create_instance("van", "Car")
        snapshot = env.project().snapshot()
    with snapshot, graphdb.open(path, sync=False) as env:
        env.project().create_instance("bus", "Car")
        assert (everyone(snapshot), everyone(env.project())) == (["van"], ["bus", "van"])


def test_a_database_is_not_taken_for_a_deleted_one_whose_files_had_its_inodes(tmp_path):
    snapshots = []
    for name in "abc":
        with graphdb.open(tmp_path / name, sync=False) as env:
            env.project().create_instance(name, "Car")
            assert everyone(env.project()) == [name]
            snapshots.append(env.project().snapshot())
        shutil.rmtree(tmp_path / name)
    assert [everyone(snapshot) for snapshot in snapshots] == [["a"], ["b"], ["c"]]


def test_readonly_never_creates(path):
    with pytest.raises(NotFoundError, match="no database at"):
        graphdb.open(path, readonly=True)
    assert not path.exists()


def test_readonly_reads_and_refuses_writes(impatient, path):
    van = impatient.project().create_instance("van", "Car")
    with graphdb.open(path, readonly=True) as env:
        db = env.project()
        assert db.get_node(van).name == "van"
        for call in (
            lambda: env.create_class("Bus"),
            lambda: env.drop_project("default"),
            lambda: env.project(strict=True),
            lambda: env.transaction().__enter__(),
            lambda: db.transaction().__enter__(),
            lambda: db.set_value(van, "seats", 2),
            lambda: db.query("CREATE (:Bus)"),
        ):
            with refused(impatient, ImmutableError, "read-only"):
                call()
        with refused(impatient, NotFoundError, "no project 'other'"):
            env.project("other")


def test_readonly_sees_the_default_project_come_into_being(impatient, path):
    with graphdb.open(path, readonly=True) as env:
        db = env.project()
        assert (everyone(db), list(db.stream("MATCH (n) RETURN n")), env.projects()) == ([], [], [])
        with pytest.raises(NotFoundError):
            db.get_node(1)
        impatient.project().create_instance("van", "Car")
        assert everyone(db) == ["van"]


def test_commits_of_another_process_are_seen(impatient, path):
    db = impatient.project()
    van = db.create_instance("van", "Car")
    gone = impatient.project("gone")
    query = "MATCH (n:Car {wheels: 4}) RETURN n.name ORDER BY n.name"
    assert list(db.query(query)) == []
    in_process(
        path,
        "env.set_value('Car', 'wheels', 4)\n"
        "env.project().create_instance('cab', env.create_class('Taxi', 'Car'))\n"
        "env.drop_project('gone')\n"
        "env.project('new')",
    )
    assert list(db.query(query)) == [("cab",), ("van",)]
    assert (db.resolve_value(van, "wheels"), impatient.projects()) == (4, ["default", "new"])
    assert db.create_instance("bus", "Car") == 3
    with pytest.raises(NotFoundError, match="no longer exists"):
        everyone(gone)


def test_a_killed_writer_leaves_nothing_and_blocks_no_one(impatient, path):
    db = impatient.project()
    code = "with env.project().transaction() as tx:\n tx.create_instance('lost', 'Car')\n"
    in_process(path, code + " import os; os.kill(os.getpid(), 9)")
    db.create_instance("van", "Car")
    assert everyone(db) == ["van"]
