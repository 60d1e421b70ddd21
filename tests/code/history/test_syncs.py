"""What syncs remember, and what it costs."""

import json
import random
import shutil
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

import graphdb
from graphdb import code
from graphdb.cli import main
from graphdb.code import Change, discovery
from graphdb.code.history import chunks

FILES = {
    "a.py": b"def f():\n    return 1\n\ndef g(): ...\n",
    "b.py": b"from a import f\r\nf()",
    "c.py": b"",
    "docs/caf\udce9 \n.txt": b"\xff\x00\xfe",
    "blob": random.Random(1).randbytes(3 * discovery.BLOCK + 1),
}
EDIT = {
    "a.py": "\ndef f():\n    return 2\n\ndef g(): ...\nX = 1\n",
    "b.py": "import c",
    "blob": None,
}


@pytest.fixture
def repo(repo, monkeypatch):
    monkeypatch.setattr(discovery, "_SETTLING_NS", 0)
    return repo.index(FILES)


def count(repo, cls):
    return repo.db.query(f"MATCH (n:{cls}) RETURN count(n)").scalar()


def contents(db, sync):
    return {path: code.cat(db, path, sync=sync).data for path in FILES}


def test_files_come_back_even_from_a_dump(repo, env, tmp_path):
    repo.index(EDIT)
    env.dump(tmp_path / "dump")
    graphdb.restore(tmp_path / "dump", tmp_path / "restored")
    with graphdb.open(tmp_path / "restored") as copy:
        assert contents(copy, 1) == contents(repo.db, 1) == FILES
        assert code.syncs(copy) == code.syncs(env)
    assert code.cat(env, "./b.py").data == b"import c"
    with pytest.raises(graphdb.NotFoundError, match="sync 2 of repo has no file 'blob'"):
        code.cat(env, "blob")


def test_many_files_at_once(repo, monkeypatch):
    monkeypatch.setattr(chunks, "_BATCH", 1000)
    monkeypatch.setattr(chunks, "_WORTH_THREADS", 900)
    files = {f"{number}.txt": b"chunk %d" % (number % 130) for number in range(200)}
    repo.index(files)
    assert {path: code.cat(repo.db, path).data for path in files} == files
    assert count(repo, "FileChunk") == 7 + 130


def test_a_sync_writes_only_what_changed(repo):
    before = count(repo, "FileVersion"), count(repo, "FileChunk")
    repo.index()
    shutil.rmtree(repo.db.cache_directory)
    repo.index()
    assert (count(repo, "FileVersion"), count(repo, "FileChunk")) == before == (5, 7)
    repo.index({"blob": FILES["blob"] + b"!", "copy": FILES["a.py"]})
    assert (count(repo, "FileVersion"), count(repo, "FileChunk")) == (7, 8)
    first, *_, last = syncs = code.syncs(repo.db)
    assert [each.changed_count for each in syncs] == [5, 0, 0, 2]
    assert (last.sync_id, last.file_count, last.source_file_count) == (repo.report.sync_id, 6, 3)
    assert (last.symbol_count, last.git_revision) == (repo.report.symbols, None)
    assert first.started_at < last.started_at < datetime.now(UTC)


def test_diff_and_snapshot(repo):
    repo.index(EDIT).index({"a.py": FILES["a.py"]})
    assert code.diff(repo.db, 1, 2) == [
        Change("modified", "File", "a.py"),
        Change("added", "Variable", "a.py", "a.X"),
        Change("modified", "Function", "a.py", "a.f"),
        Change("modified", "File", "b.py"),
        Change("removed", "File", "blob"),
    ]
    assert code.diff(repo.db, 3, 1)[1:] == [Change("added", "File", "blob")]
    merged = code.snapshot(repo.db, 3, 1, 3)
    assert (merged.loaded_sync_ids, merged.latest_sync_id) == ([1, 3], 3)
    assert merged.dependencies == [("b.py", "a.py"), ("b.py", "c.py")]
    assert [path for path, file in merged.files.items() if file.divergent] == ["b.py"]
    assert (merged.files["blob"].loaded_sync_ids, merged.files["blob"].latest_sync_id) == ([1], 1)
    assert merged.files["a.py"].symbols == ["a.f", "a.g"]


def test_dependencies_change_though_the_file_does_not(repo):
    repo.index({"a.py": None})
    assert [code.snapshot(repo.db, at).dependencies for at in (1, 2)] == [[("b.py", "a.py")], []]
    assert not code.snapshot(repo.db, 1, 2).files["b.py"].divergent


@pytest.mark.parametrize(("error", "status"), [(OSError, "failed"), (SystemExit, "interrupted")])
def test_a_failed_run_is_recorded_and_changes_nothing(repo, error, status):
    def fail(done, total):
        if done == total:
            raise error("no")

    before = repo.facts(), count(repo, "FileVersion")
    with pytest.raises(error):
        repo.index(EDIT, progress=fail, wipe=True)
    assert (repo.facts(), count(repo, "FileVersion")) == before
    assert (code.syncs(repo.db)[1].status, code.syncs(repo.db)[1].failure[-4:]) == (status, ": no")
    assert contents(repo.db, None) == FILES
    with pytest.raises(graphdb.ValidationError, match=status):
        code.diff(repo.db, 1, 2)
    assert repo.edit({}).report.sync_id == 3


def test_dropping_frees_only_what_is_unshared(repo, tmp_path):
    repo.index(EDIT).index({"b.py": "y = 1"}).index(FILES)
    assert code.drop_syncs(repo.db, 2) == code.Dropped([2], 1, 1)
    assert code.cat(repo.db, "a.py", sync=3).data.decode() == EDIT["a.py"]
    with pytest.raises(graphdb.ValidationError, match="latest"):
        code.drop_syncs(repo.db, 3, 4)
    assert code.drop_syncs(repo.db, keep=1).sync_ids == [1, 3]
    assert (count(repo, "FileVersion"), count(repo, "FileChunk")) == (5, 7)
    assert contents(repo.db, 4) == FILES


def test_a_wipe_clears_its_own_history_and_asks_first(repo, tmp_path):
    code.index(repo.db, shutil.copytree(repo.root, tmp_path / "other"))
    repo.index(EDIT).index({"b.py": ""})
    repo.db.query("MATCH (s:Sync {sync_id: 1}) SET s.release = '1.0'")
    with pytest.raises(graphdb.ConstraintError, match="release at Sync 1"):
        repo.index(wipe=True)
    assert len(code.syncs(repo.db)) == 4
    repo.index(wipe=True, force=True)
    assert [(s.sync_id, s.repository) for s in code.syncs(repo.db)] == [(2, "other"), (5, "repo")]
    assert (contents(repo.db, 2), count(repo, "FileChunk")) == (FILES, 8)
    for ambiguous in lambda: code.cat(repo.db, "a.py"), lambda: code.snapshot(repo.db, 2, 5):
        with pytest.raises(graphdb.ValidationError, match="other"):
            ambiguous()


@pytest.mark.parametrize("cls", ["FileChunk", "FileVersion", "Sync"])
def test_history_that_users_delete_is_never_misread(repo, cls):
    repo.index(EDIT).index(FILES).db.query(f"MATCH (n:{cls}) DELETE n")
    with pytest.raises(graphdb.GraphDBError):
        code.cat(repo.db, "blob")
    assert contents(repo.db, repo.index().report.sync_id) == FILES


@pytest.mark.parametrize(
    "call",
    [
        lambda db: code.syncs(1),
        lambda db: code.syncs(db, repository="rep"),
        lambda db: code.cat(db, b"a.py"),
        lambda db: code.cat(db, "\ud800"),
        lambda db: code.cat(db, "a.py", sync=True),
        lambda db: code.snapshot(db),
        lambda db: code.snapshot(db, [1]),
        lambda db: code.diff(db, 1, 2**70),
        lambda db: code.drop_syncs(db),
        lambda db: code.drop_syncs(db, keep=0),
    ],
)
def test_bad_arguments(db, call):
    db.query(
        "CREATE (:Sync {sync_id: 1, repository: 'r', status: 'complete', started_at: datetime()})"
    )
    with pytest.raises((graphdb.ValidationError, graphdb.NotFoundError)):
        call(db)


def test_the_commands(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, ["code", *arguments, "--db", str(tmp_path / "db")])
        assert result.exit_code == 0, result.output
        return result

    def rows(*arguments):
        return json.loads(run(*arguments, "--format", "json").stdout)

    (root := tmp_path / "repo").mkdir()
    most = b"\xff\r\n\0" * (5 << 18)
    for data in most, most + b"!":
        (root / "big").write_bytes(data)
        run("index", str(root))
    whole, cut = run("cat", "big", "--sync", "1"), run("cat", "big")
    assert (whole.stdout_bytes == most == cut.stdout_bytes, whole.stderr) == (True, "")
    assert "truncated: these are the first 5,242,880 of its 5,242,881 bytes" in cut.stderr
    assert [row["status"] for row in rows("syncs")] == ["complete"] * 2
    assert rows("snapshot", "1", "2")[0]["divergent"] is True
    assert "big" in run("snapshot", "1").stdout and "complete" in run("syncs").stdout
    assert rows("diff", "1", "2")[0]["change"] == "modified"
    assert "Dropped 1 sync, 1 file version and 0 chunks" in run("drop-syncs", "1").stderr


def test_a_changed_decorator_modifies_its_function(repo):
    source = "@a(\n    1,\n)\n# Why.\n@b\ndef f():\n    pass\n\n\ndef g(): ...\n"
    repo.index({"m.py": source}).index({"m.py": source.replace("1", "2")})
    assert [each.qualified_name for each in code.diff(repo.db, 2, 3)] == [None, "m.f"]


def test_a_near_miss_is_explained(repo):
    repo.index({"shop/cart.py": "", "car.py": ""})
    for path in "cart.py", repo.root / "shop/cart.py":
        with pytest.raises(graphdb.NotFoundError, match=r"did you mean 'shop/cart\.py'"):
            code.cat(repo.db, path)
    code.index(repo.db, repo.root / "shop")
    with pytest.raises(graphdb.NotFoundError, match="no sync 1 of shop;"):
        code.cat(repo.db, "cart.py", sync=1, repository="shop")
    with pytest.raises(graphdb.NotFoundError, match="no sync 1 of shop;"):
        code.drop_syncs(repo.db, 1, repository="shop")
