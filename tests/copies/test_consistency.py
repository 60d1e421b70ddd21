"""Backups and dumps of a database that changes while they are taken."""

import os
import threading

import pytest

import graphdb
from graphdb.api import capture
from tests.soak.support import assert_sound


@pytest.fixture(params=["backup", "dump"])
def copy(request):
    """Copy a database in one of the two ways, and give the names of each project's nodes."""

    def copy(env, **options):
        if request.param == "backup":
            env.backup("copy", **options)
        else:
            env.dump("dump", **options)
            graphdb.restore("dump", "copy")
        with graphdb.open("copy", readonly=True) as result:
            assert_sound(result)
            assert len(os.listdir("copy/projects")) == len(result.projects())
            return {
                name: [row[0] for row in result.project(name).query("MATCH (n) RETURN n.name")]
                for name in result.projects()
            }

    return copy


@pytest.fixture(params=["held", "copied aside"])
def projects(request, env, monkeypatch):
    if request.param == "copied aside":
        monkeypatch.setattr(capture, "MOST_HELD", 1)
    for name in "abc":
        env.project(name).create_instance(name, name.upper())
    return {name: [name] for name in "abc"}


def after_snapshots(monkeypatch, *changes):
    """Make a change after each snapshot of a project in turn. None skips one."""
    pending, read = list(changes), capture.Capture._read

    def read_then_change(self, project):
        tx = read(self, project)
        if pending and (change := pending.pop(0)):
            change()
        return tx

    monkeypatch.setattr(capture.Capture, "_read", read_then_change)
    return pending


def test_an_open_transaction_is_left_out(env, projects, copy):
    with env.project("a").transaction() as tx:
        tx.create_instance("uncommitted", "New")
        assert copy(env) == projects


def test_an_open_checked_change_is_left_out(env, projects, copy):
    unused = env.create_class("Unused")
    with env.transaction():
        env.delete_node(unused)
        env.project("uncommitted")
        assert copy(env) == projects
    with graphdb.open("copy") as result:
        assert result.get_class("Unused").nref == unused


def test_a_writer_in_another_thread_is_not_waited_for(env, projects, copy):
    began, copied = threading.Event(), threading.Event()

    def write():
        with env.project("b").transaction() as tx:
            tx.create_instance("uncommitted", "B")
            began.set()
            copied.wait()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        began.wait()
        assert copy(env) == projects
    finally:
        copied.set()
        writer.join()


def test_a_class_dropped_meanwhile_takes_its_members_along(env, projects, copy, monkeypatch):
    def drop():
        for name in projects:
            env.project(name).query("MATCH (n) DELETE n")
            env.delete_node(name.upper())

    after_snapshots(monkeypatch, drop)
    assert copy(env) == {"a": [], "b": [], "c": []}


def test_the_second_try_holds_checked_changes_back(env, projects, copy, monkeypatch):
    def drop():
        env._handle.timeout = 0
        with pytest.raises(graphdb.BusyError):
            env.delete_node("Unused")
        env.project("a").query("MATCH (n) SET n.unheard_of = 1")

    pending = after_snapshots(monkeypatch, lambda: env.create_class("Unused"), None, None, drop)
    assert copy(env) == projects
    assert not pending


def test_projects_come_and_go(env, projects, copy, monkeypatch):
    def swap(old, new):
        env.drop_project(old)
        env.project(new).create_instance(new, "A")

    pending = after_snapshots(
        monkeypatch, lambda: swap("c", "d"), None, None, lambda: swap("b", "e"), None
    )
    assert copy(env) == {"a": ["a"], "d": ["d"], "e": ["e"]}
    assert not pending


def test_a_project_created_at_the_last_moment_is_empty(env, projects, copy, monkeypatch):
    monkeypatch.setattr(capture, "_ROUNDS", 1)
    after_snapshots(monkeypatch, lambda: env.project("d"), None, None, lambda: env.project("e"))
    assert copy(env) == projects | {"d": [], "e": []}


def test_all_projects_are_as_of_one_moment(env, copy, monkeypatch):
    first, second = env.project("first"), env.project("second")
    first.create_instance("old", "Thing")

    def write():
        first.create_instance("cause", "Thing")
        second.create_instance("effect", "Thing")

    after_snapshots(monkeypatch, write)
    assert copy(env) == {"first": ["old", "cause"], "second": ["effect"]}


def test_nothing_is_held_up_while_the_data_is_copied(env, projects, copy):
    def drop_everything(done, total):
        for name in env.projects():
            env.drop_project(name)
            env.delete_node(name.upper())

    assert copy(env, progress=drop_everything) == projects
    assert env.projects() == []
