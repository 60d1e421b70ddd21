"""Damaged pages, missing files, and what crashes leave behind."""

import os
import shutil
import subprocess
import sys

import lmdb
import pytest

import graphdb
from graphdb.api.checking import check_path
from graphdb.storage import keys, pages, store
from tests.integrity.support import assert_mentions, put

DRAFT = "0123456789abcdef" * 2


def data_file(path):
    return next((path / "projects").iterdir()) / "data.mdb"


def garble(file):
    data = file.read_bytes()
    start = 2 * os.sysconf("SC_PAGESIZE")
    file.write_bytes(data[:start] + b"\x02\xff" * ((len(data) - start) // 2))


@pytest.mark.parametrize(
    ("harm", "kind"),
    [
        (garble, "pages"),
        (lambda file: os.truncate(file, 2 * os.sysconf("SC_PAGESIZE")), "pages"),
        (lambda file: file.write_text("foreign" * 2000), "pages"),
        (lambda file: file.write_bytes(b""), "files"),
        (lambda file: file.unlink(), "files"),
        (lambda file: shutil.rmtree(file.parent), "files"),
    ],
)
def test_a_bad_project_is_reported_and_the_next_is_checked(fleet, path, harm, kind):
    file = data_file(path)
    fleet.env.project("later").create_instance("one", "Car")
    later = fleet.env._handle.database.store_of(fleet.nref("project", "later"))
    put(later, keys.NEXT_NREF, None)
    fleet.env.close()
    harm(file)
    found = check_path(str(path), repair=True)
    assert {(each.database, each.kind) for each in found.damage} == {("project 'depot'", kind)}
    assert [each.database for each in found.repaired] == ["project 'later'"]


def test_each_garbage_page_is_found_without_a_crash(fleet, path):
    file = data_file(path)
    fleet.db.query("UNWIND range(1, 200) AS n CREATE (:Thing {name: 'thing ' + n})")
    fleet.env.close()
    data, size, seen = file.read_bytes(), os.sysconf("SC_PAGESIZE"), set()
    for at in range(0, len(data), size):
        file.write_bytes(data[:at] + b"\x02\xff" * (size // 2) + data[at + size :])
        kinds = {each.kind for each in check_path(str(path), repair=False).damage}
        assert kinds == ({"pages"} if pages.page_faults(str(file.parent)) else set())
        seen.add((pages.safe_to_open(str(file.parent)), *kinds))
    assert seen == {(False, "pages"), (True, "pages"), (True,)}  # The last is a free page.


def test_a_garbled_environment_never_reaches_lmdb_and_nothing_is_removed(path, monkeypatch):
    garble(path / "environment" / "data.mdb")
    opened, real_open = [], lmdb.open
    monkeypatch.setattr(lmdb, "open", lambda at, **how: opened.append(at) or real_open(at, **how))
    found = check_path(str(path), repair=True)
    assert opened == [str(data_file(path).parent)]
    assert {(each.database, each.kind) for each in found.damage} == {("the environment", "pages")}
    assert data_file(path).exists()


def test_dead_leftovers_warn_and_are_removed(fleet, path):
    fleet.env.project("old").create_instance("one", "Car")
    dropped = path / "projects" / str(fleet.nref("project", "old"))
    shutil.copytree(dropped, path.parent / "kept")
    fleet.env.drop_project("old")
    (path.parent / "kept").rename(dropped)
    store.create(str(path / "projects" / "20000"), sync=False)
    drafts = [path / "projects" / f".20001-{DRAFT}", path / f".environment-{DRAFT}"]
    for draft in drafts:
        draft.mkdir()
        os.utime(draft, (0, 0))

    found = fleet.check()
    assert found.ok
    assert [each.kind for each in found.warnings] == ["leftovers"] * 4
    assert_mentions(found.warnings, "leftovers", "remains of a dropped project")
    mended = fleet.check(repair=True)
    assert (mended.repaired, mended.warnings) == (found.warnings, [])
    assert not any(each.exists() for each in [dropped, path / "projects" / "20000", *drafts])


def test_leftovers_that_may_be_needed_stay(fleet, path):
    projects = path / "projects"
    for nref in 77, fleet.car, 30000:
        shutil.copytree(fleet.store.path, projects / str(nref))
    (projects / "30001").mkdir()
    (projects / "30001" / "notes.txt").write_text("mine")
    (path / f".environment-{DRAFT}").mkdir()
    shutil.copytree(projects, path / f".graphdb-draft-{DRAFT}")
    store.create(str(projects / "30002"), sync=False)
    hold = "import lmdb, sys; env = lmdb.open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, projects / "30002"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        found = fleet.check(repair=True)
    assert (found.ok, found.repaired, len(found.warnings)) == (True, [], 7)


def test_a_project_whose_node_is_lost_is_never_taken_for_dropped(fleet, path):
    put(fleet.environment, keys.record_key(keys.RECORDS, fleet.nref("project", "depot")), None)
    for _ in range(3):
        found = fleet.check(repair=True)
        assert_mentions(found.damage, "ontology", "has files but is not a project")
        assert_mentions(found.warnings, "leftovers", "holds data")
    assert data_file(path).exists()


def test_a_check_creates_no_database(tmp_path):
    with pytest.raises(graphdb.NotFoundError):
        check_path(str(tmp_path / "none"), repair=True)
    assert list(tmp_path.iterdir()) == []
