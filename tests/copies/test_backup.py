import os
import subprocess
import sys
from pathlib import Path

import pytest

import graphdb
from tests.copies.support import dump_of
from tests.soak.support import assert_sound


def test_a_backup_is_the_same_database(source, sample_dump):
    steps = []
    source.backup(Path("new/parent/copy"), progress=lambda *step: steps.append(step))
    assert dump_of("new/parent/copy") == sample_dump
    assert os.listdir("new/parent") == ["copy"]
    assert steps == sorted(steps) and steps[0][0] == 0 and steps[-1][0] == steps[-1][1]
    with graphdb.open("new/parent/copy") as copy:
        assert_sound(copy)


def test_a_backup_is_compact(env, db):
    db.query("UNWIND range(1, 20) AS i CREATE ({text: $text})", {"text": "x" * 100_000})
    db.query("MATCH (n) DELETE n")
    env.backup("copy")
    assert sum(file.stat().st_size for file in Path("copy/projects").rglob("data.mdb")) < 500_000


def test_a_copy_and_its_original_diverge(env, db):
    node = db.create_instance("shared", "Thing", values={"n": 1})
    env.backup("copy")
    with graphdb.open("copy", sync=False) as copy:
        for project, n in (db, 2), (copy.project(), 3):
            project.query("UNWIND range(1, 3000) AS i CREATE (:Thing {n: $n})", {"n": n})
        total = "MATCH (t:Thing) RETURN sum(t.n)"
        assert [each.query(total).scalar() for each in (db, copy.project())] == [6001, 9001]
        assert copy.project().get_node(int(node)).name == "shared"
        with pytest.raises(graphdb.ValidationError):
            copy.project().get_node(node)


def test_an_empty_directory_is_filled_and_keeps_its_mode(source, sample_dump):
    os.mkdir("copy", 0o700)
    source.backup("copy")
    assert sorted(os.listdir("copy")) == ["environment", "projects"]
    assert os.stat("copy").st_mode & 0o777 == 0o700
    assert dump_of("copy") == sample_dump


@pytest.mark.parametrize(
    ("destination", "cause"),
    [
        ("full/file", "is a file"),
        ("full", "not empty"),
        ("other", "is a database"),
        ("source", "inside the database"),
        ("source/projects/copy", "inside the database"),
        ("link/copy", "inside the database"),
        ("full/file/copy", "can't write"),
        ("", "expected a path"),
        (None, "expected a path"),
    ],
)
def test_a_destination_is_refused(source, destination, cause):
    os.mkdir("full")
    Path("full/file").write_text("precious")
    os.symlink("source", "link")
    os.makedirs("other/environment")
    before = sorted(Path().rglob("*"))
    with pytest.raises(graphdb.GraphDBError, match=cause):
        source.backup(destination)
    assert sorted(Path().rglob("*")) == before


def test_data_that_arrives_at_the_destination_meanwhile_stays(source):
    def arrive(done, total):
        os.makedirs("copy/theirs", exist_ok=True)

    with pytest.raises(graphdb.ValidationError, match="not empty"):
        source.backup("copy", progress=arrive)
    assert sorted(os.listdir()) == ["copy", "source"] and os.listdir("copy") == ["theirs"]


def test_an_interrupted_backup_leaves_nothing(source):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        source.backup("new/copy", progress=interrupt)
    assert os.listdir() == ["source"]


def test_a_closed_handle_is_refused(source):
    source.close()
    with pytest.raises(graphdb.StorageError, match="closed"):
        source.backup("copy")


NO_ROOM = """
import resource, graphdb
with graphdb.open("source", readonly=True) as env:
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    for copy, *arguments in (
        (env.backup, "copy"), (env.dump, "dump"), (graphdb.restore, "dump", "copy")
    ):
        try:
            copy(*arguments)
        except graphdb.StorageError:
            print(copy.__name__)
"""


def test_a_full_disk_leaves_nothing(source, sample_dump, monkeypatch):
    Path("dump").write_bytes(sample_dump)
    monkeypatch.setenv("PYTHONPATH", str(Path(graphdb.__file__).parent.parent))
    done = subprocess.run([sys.executable, "-B", "-c", NO_ROOM], capture_output=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == ([b"backup", b"dump", b"restore"], b"")
    assert sorted(os.listdir()) == ["dump", "source"]
    assert Path("dump").read_bytes() == sample_dump
