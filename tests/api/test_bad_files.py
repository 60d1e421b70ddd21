"""Files that can't be used, and disks that can't be written: each error names its cause."""

import os
import shutil
import subprocess

import lmdb
import pytest

import graphdb
from graphdb import StorageError
from graphdb.storage import keys
from tests.api.support import everyone, in_process, run_python


@pytest.fixture
def data_file(path):
    graphdb.open(path, sync=False).close()
    return path / "environment" / "data.mdb"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"junk" * 4096, "not an LMDB file"), (b"x", "LMDB")]
)
def test_a_data_file_that_is_not_lmdb_is_refused_and_left_alone(path, data_file, content, cause):
    data_file.write_bytes(content)
    with pytest.raises(StorageError, match=cause):
        graphdb.open(path)
    assert data_file.read_bytes() == content


@pytest.mark.parametrize(
    ("stamp", "cause"), [(b"graphdb 99", "format version 99"), (b"other", "not graphdb's")]
)
def test_the_format_is_checked(path, data_file, stamp, cause):
    with lmdb.open(str(data_file.parent), map_size=1 << 24) as raw, raw.begin(write=True) as txn:
        txn.put(keys.FORMAT, stamp)
    with pytest.raises(StorageError, match=cause):
        graphdb.open(path)


def test_a_damaged_record_is_a_storage_error(path):
    with graphdb.open(path, sync=False) as env:
        van = env.project().create_instance("van", "Car")
    (directory,) = (path / "projects").iterdir()
    with lmdb.open(str(directory), map_size=1 << 24) as raw, raw.begin(write=True) as txn:
        txn.put(keys.record_key(keys.RECORDS, van), b"\xc1")
    with graphdb.open(path, sync=False) as env:
        db = env.project()
        for call in db.get_node, db.delete_node, lambda _: everyone(db):
            with pytest.raises(StorageError, match="damaged"):
                call(van)


def test_a_missing_project_directory_is_not_made_anew(path):
    with graphdb.open(path, sync=False) as env:
        env.project()
    shutil.rmtree(path / "projects")
    with graphdb.open(path, sync=False) as env:
        for call in everyone, lambda db: db.create_instance("van", None):
            with pytest.raises(StorageError, match="projects"):
                call(env.project())


def test_a_file_is_not_a_database(path):
    path.write_text("notes")
    with pytest.raises(StorageError, match="is a file"):
        graphdb.open(path)
    with pytest.raises(StorageError, match="Not a directory"):
        graphdb.open(path / "below")


def test_an_environment_without_its_data_file_is_not_founded_anew(path, data_file):
    data_file.unlink()
    for readonly in False, True:
        with pytest.raises(StorageError, match="data file is missing"):
            graphdb.open(path, readonly=readonly)
    assert not data_file.exists()


def test_another_programs_lmdb_directory_is_left_alone(tmp_path):
    lmdb.open(str(tmp_path)).close()
    with pytest.raises(StorageError, match="another LMDB database"):
        graphdb.open(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["data.mdb", "lock.mdb"]


def test_a_truncated_file_is_refused_wherever_it_was_cut(path):
    with graphdb.open(path, sync=False) as env:
        env.project().query("UNWIND range(1, 300) AS i CREATE ({name: 'car ' + toString(i)})")
    for file in path.glob("**/data.mdb"):
        whole = file.read_bytes()
        for size in 200, 4096, 5000, 8192, 8193, len(whole) // 2, len(whole) - 1:
            file.write_bytes(whole[:size])
            with pytest.raises(StorageError, match="truncated"), graphdb.open(path) as env:
                everyone(env.project())
            assert file.stat().st_size == size
        file.write_bytes(whole)
    with graphdb.open(path) as env:
        assert len(everyone(env.project())) == 300


def test_a_project_whose_files_are_ruined_can_be_dropped(path):
    with graphdb.open(path, sync=False) as env:
        env.project("ruined")
    next(path.glob("projects/*/data.mdb")).write_bytes(b"")
    with graphdb.open(path, sync=False) as env:
        env.drop_project("ruined")
        assert (env.projects(), os.listdir(path / "projects")) == ([], [])


def test_nothing_is_written_to_a_database_that_was_deleted_while_open(impatient, path):
    db = impatient.project()
    db.create_instance("van", None)
    shutil.rmtree(path)
    in_process(path, "env.project().create_instance('new', None)")
    for write in lambda: db.create_instance("lost", None), lambda: impatient.create_class("Lost"):
        with pytest.raises(StorageError, match="deleted or replaced"):
            write()
    with graphdb.open(path) as env:
        assert everyone(env.project()) == ["new"]


def test_a_transaction_whose_database_is_deleted_does_not_commit(impatient, path):
    with pytest.raises(StorageError, match="deleted"), impatient.project().transaction() as tx:
        tx.create_instance("lost", None)
        shutil.rmtree(path)


def test_a_database_that_was_moved_opens_at_its_new_place(impatient, path, tmp_path):
    impatient.project().create_instance("van", None)
    with graphdb.open(path.rename(tmp_path / "moved")) as env:
        env.project().create_instance("bus", "Car")
        assert (everyone(env.project()), env.check().ok) == (["bus", "van"], True)


def test_projects_without_their_environment_are_not_taken_for_a_new_database(path):
    with graphdb.open(path, sync=False) as env:
        env.project().create_instance("van", None)
    shutil.rmtree(path / "environment")
    with pytest.raises(StorageError, match="environment is missing"):
        graphdb.open(path)


def test_few_descriptors_are_enough_and_too_few_are_no_damage(path):
    code = """
import os, resource
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
env = graphdb.open(sys.argv[1], sync=False)
for number in range(30):
    env.project(str(number)).create_instance("van", None)
print(env.check().ok)
held = []
attempt(lambda: [held.append(env.project(str(n)).snapshot()) for n in range(30)])
attempt(env.check)
"""
    ok, *errors = run_python(ATTEMPTS + code, path).splitlines()
    assert (ok, ["Too many open files" in line for line in errors]) == ("True", [True, True])


def test_a_programs_own_errors_pass_through_a_transaction(env, db):
    for view in env, db:
        for error in lmdb.MapFullError, StopIteration:
            with pytest.raises(error), view.transaction():
                raise error


# Without its capabilities, root is held to a file's mode like any owner.
AS_PLAIN_USER = """
import ctypes, os
if os.geteuid() == 0:
    assert not ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)())
"""
ATTEMPTS = """
import graphdb, sys
def attempt(call):
    try:
        call()
        print("done")
    except graphdb.StorageError as error:
        print(error)
"""


def test_a_read_only_directory(path):
    with graphdb.open(path, sync=False) as env:
        env.project().create_instance("van", None)
    code = """
attempt(lambda: graphdb.open(sys.argv[1] + "/new"))
attempt(lambda: graphdb.open(sys.argv[1]).project().create_instance("bus", None))
attempt(lambda: graphdb.open(sys.argv[1], readonly=True))
"""
    subprocess.run(["chmod", "-R", "a-w", path], check=True)
    try:
        said = run_python(AS_PLAIN_USER + ATTEMPTS + code, path).splitlines()
    finally:
        subprocess.run(["chmod", "-R", "u+w", path], check=True)
    assert len(said) == 3
    assert all("read-only" in line and str(path) in line for line in said), said
    with graphdb.open(path) as env:
        assert everyone(env.project()) == ["van"]


OVERFLOW = """
env = graphdb.open(sys.argv[1] + "/db")
db = env.project()
db.create_instance("van", None)
attempt(lambda: db.create_instance("x" * 9_000_000, None))
attempt(lambda: env.create_class("Car") and env.set_value("Car", "notes", "x" * 9_000_000))
"""
RECOVER = """
db.create_instance("bus", None)
print(sorted(name for name, in db.query("MATCH (n) RETURN n.name")), env.check().ok)
"""


def test_a_limit_on_the_size_of_files(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))"
    *errors, after = run_python(limit + ATTEMPTS + OVERFLOW + RECOVER, tmp_path).splitlines()
    assert ["ulimit -f" in line for line in errors] == [True, True]
    assert after == "['bus', 'van'] True"


def test_a_full_disk(tmp_path):
    mount = 'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@"'
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(tmp_path)]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    code = """
import contextlib, os
ballast = open(sys.argv[1] + "/ballast", "wb", 0)
ballast.write(bytes(2 << 20))
OVERFLOW
with contextlib.suppress(OSError):
    while True:
        ballast.write(bytes(4096))
attempt(lambda: env.project("new"))
attempt(lambda: graphdb.open(sys.argv[1] + "/new"))
env.close()
env = graphdb.open(sys.argv[1] + "/db")
db = env.project()
assert db.get_node(1).name == "van"
ballast.truncate(0)
""".replace("OVERFLOW", OVERFLOW)
    *errors, after = run_python(ATTEMPTS + code + RECOVER, tmp_path, under=small_disk).splitlines()
    assert ["the disk is full" in line for line in errors] == [True] * 4, errors
    assert after == "['bus', 'van'] True"
