"""A check among writers."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import graphdb
from graphdb.api.checking import check
from graphdb.integrity import Report
from graphdb.storage import keys, pages
from tests.integrity.support import put

CHURN = """
import graphdb, sys
with graphdb.open(sys.argv[1], sync=False) as env:
    print(flush=True)
    for n in range(12):
        db, cls = env.project("brief"), env.create_class(f"C{n}")
        nodes = [db.create_instance("x" * 5000, cls, values={f"p{n}": n}) for _ in range(3)]
        for node in nodes:
            db.delete_node(node)
        env.delete_node(cls)
        env.delete_node(env.get_attribute(f"p{n}"))
        if n % 3 == 0:
            env.drop_project("brief")
"""


def test_no_false_damage_while_another_process_writes_and_drops(fleet):
    root = Path(graphdb.__file__).parent.parent
    command = [sys.executable, "-c", CHURN, fleet.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=root) as writer:
        writer.stdout.readline()
        while writer.poll() is None:
            assert fleet.check(repair=True).damage == []
    assert writer.returncode == 0
    assert fleet.check() == Report()


def test_a_check_does_not_wait_for_a_writer(fleet):
    with graphdb.open(fleet.path, readonly=True, timeout=0) as reader, fleet.db.transaction():
        fleet.db.create_instance("pending", "Car")
        assert check(reader._handle, repair=False) == Report()


def test_a_page_fault_counts_only_with_writers_excluded(fleet, monkeypatch):
    def faults_unless_locked(path):
        store = fleet.store if path == fleet.store.path else fleet.environment
        try:
            store.lock(0).close()
        except graphdb.BusyError:
            return []
        return ["a commit got in the way"]

    monkeypatch.setattr(pages, "page_faults", faults_unless_locked)
    assert fleet.check() == Report()


def test_a_repair_needs_a_writable_handle_and_its_turn(fleet):
    put(fleet.store, keys.NEXT_NREF, None)
    with graphdb.open(fleet.path, readonly=True) as env, pytest.raises(graphdb.ImmutableError):
        check(env._handle, repair=True)
    with (
        graphdb.open(fleet.path, timeout=0) as env,
        closing(fleet.store.lock(0)),
        pytest.raises(graphdb.BusyError),
    ):
        check(env._handle, repair=True)


def test_refusals(fleet):
    with pytest.raises(graphdb.ValidationError, match="True or False"):
        fleet.check(repair="no")
    with fleet.env.transaction(), pytest.raises(graphdb.ValidationError, match="inside"):
        fleet.check()
    fleet.env.close()
    with pytest.raises(graphdb.StorageError, match="closed"):
        fleet.check()
