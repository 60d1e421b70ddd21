"""Revisions, with git itself as the judge."""

import os
import random
import shutil
import subprocess

import pytest

import graphdb
from graphdb import code

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

FIRST = {
    ".gitignore": "made/\n",
    "made/x.py": "X = 1\n",
    "node_modules/m/index.py": "Y = 1\n",
    "pkg/__init__.py": "",
    "pkg/a.py": "def f(): ...\n",
    "pkg/b.py": "from pkg.a import f\r\nf()",
    "-odd name\t\n\udce9": b"\0\1\2",
    "image": random.Random(2).randbytes(200_000),
    "gone.txt": "gone",
}
SECOND = {"pkg/a.py": "def f(x): ...\n", "image": b"", "gone.txt": None, "pkg/c.py": "import pkg.b"}


def git(repo, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    user = "-c", "user.name=T", "-c", "user.email=t@example.com"
    return subprocess.check_output(["git", *user, "-C", repo.root, *arguments], env=env)


def paths(output):
    return [os.fsdecode(each) for each in output.split(b"\0")[:-1]]


@pytest.fixture
def repo(repo):
    git(repo, "init", "-q")
    (repo.root / "link.py").symlink_to("pkg/a.py")
    for message, files in ("first", FIRST), ("second", SECOND):
        repo.write(files)
        git(repo, "add", "--all", "--force")
        git(repo, "commit", "-qm", message)
    return repo


def test_every_file_comes_back_and_divergent_agrees_with_git(repo):
    repo.write({"pkg/a.py": "not committed"})
    status = git(repo, "status", "--porcelain")
    revs = {repo.index(rev=rev).report.sync_id: rev for rev in (":/first", "HEAD")}
    for sync in code.syncs(repo.db):
        commit = git(repo, "rev-parse", revs[sync.sync_id]).decode().strip()
        assert (sync.git_revision, sync.git_ref) == (commit, revs[sync.sync_id])
        listed = paths(git(repo, "ls-tree", "-rz", "--name-only", commit))
        assert len(listed) == sync.file_count == len(code.snapshot(repo.db, sync.sync_id).files)
        for path in listed:
            expected = git(repo, "cat-file", "blob", f"{commit}:{path}")
            assert code.cat(repo.db, path, sync=sync.sync_id).data == expected
    changed = paths(git(repo, "diff", "-z", "--no-renames", "--name-status", "HEAD~", "HEAD"))
    changed = dict(zip(changed[1::2], changed[::2], strict=True))
    divergent = {path for path, f in code.snapshot(repo.db, 1, 2).files.items() if f.divergent}
    assert divergent == {path for path in changed if changed[path] == "M"} == {"pkg/a.py", "image"}
    letters = {"added": "A", "removed": "D", "modified": "M"}
    assert {
        c.path: letters[c.change] for c in code.diff(repo.db, 1, 2) if c.cls == "File"
    } == changed
    assert git(repo, "status", "--porcelain") == status


def test_a_revision_gives_the_graph_that_its_checkout_does(repo):
    facts = repo.index(rev="HEAD~").index(rev="HEAD", prune=True).facts()
    assert repo.report.parsed == 2
    assert (repo.edit({}).report.parsed, repo.facts()) == (0, facts)
    before, after = code.syncs(repo.db)[1:]
    assert (after.git_revision, after.git_ref) == (before.git_revision, None)
    removed = {change.path for change in code.diff(repo.db, 2, 3)}
    assert removed == {"made/x.py", "node_modules/m/index.py"}


def test_a_subdirectory_and_a_bare_clone(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    code.index(repo.db, repo.root / "pkg", rev="HEAD~")
    assert list(code.snapshot(repo.db, 1).files) == ["__init__.py", "a.py", "b.py"]
    git(repo, "clone", "-q", "--bare", ".", tmp_path / "bare")
    assert code.index(repo.db, tmp_path / "bare", rev="HEAD").files == 4
    repo.write({"new/a.py": ""})
    with pytest.raises(graphdb.NotFoundError, match="has no files under"):
        code.index(repo.db, repo.root / "new", rev="HEAD")


def test_a_partial_clone_fetches_nothing(repo, tmp_path):
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", "-qn", "--filter=blob:none", repo.root.as_uri(), tmp_path / "partial")
    with pytest.raises(graphdb.StorageError, match="partial"):
        code.index(repo.db, tmp_path / "partial", rev="HEAD")


def test_no_program_of_the_repository_runs(repo, tmp_path):
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    (repo.root / ".git/info").mkdir(exist_ok=True)
    repo.write({".git/info/attributes": "* filter=x diff=x\n"})
    for name in "core.fsmonitor", "core.pager", "filter.x.smudge", "diff.x.textconv":
        git(repo, "config", name, program)
    repo.index(rev="HEAD").index()
    with pytest.raises(graphdb.NotFoundError):
        repo.index(rev=":pkg/a.py")
    assert not (tmp_path / "ran").exists()


def test_bad_revisions_leave_no_sync(repo, tmp_path):
    for rev in "--all", "", 1, "a\0", "^HEAD", "nothing", "HEAD~..HEAD", "HEAD:pkg":
        with pytest.raises((graphdb.ValidationError, graphdb.NotFoundError)):
            repo.index(rev=rev)
    with pytest.raises(graphdb.ValidationError, match="git can't read"):
        code.index(repo.db, tmp_path, rev="HEAD")
    assert code.syncs(repo.db) == []


def test_a_missing_object_fails_the_run(repo):
    blob = git(repo, "rev-parse", "HEAD:pkg/a.py").decode().strip()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(graphdb.StorageError, match=r"pkg/a\.py"):
        repo.index(rev="HEAD")
    assert ([sync.status for sync in code.syncs(repo.db)], repo.facts()) == (["failed"], set())
