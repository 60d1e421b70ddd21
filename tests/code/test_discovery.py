"""Which files are indexed."""

import os
import random
import shutil
import subprocess

import pytest

import graphdb
from graphdb.code.discovery import MAX_BYTES, WorkingTree
from tests.code.conftest import Repo

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

NAMES = ["a", "b", "ab", "a.py", "b.py", "1.c", "é", "a b", "#a", "!a", "a ", "[a]", "x\ny"]
PIECES = [
    *(
        "a",
        "b",
        "ab",
        "*",
        "*",
        "**",
        "***",
        "?",
        "??",
        "*.py",
        "a*",
        "*b*",
        "[ab]",
        "[!a]",
        "[^a]",
    ),
    *("[a-b].py", "é", "[[:digit:]].c", "a b", r"\#a", r"\!a", "a\\ ", r"\[a]", "a\\", "x?y"),
]


def git(folder, *arguments):
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, check=True
    ).stdout


def unignored(folder):
    listed = git(folder, "ls-files", "-z", "--others", "--exclude-standard")
    return set(listed.decode().split("\0")) - {""}


def patterns(rng):
    def pattern():
        body = "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return (
            rng.choice(["", "", "!", "!", "/", "!/"]) + body + rng.choice(["", "", "/", " ", "\r"])
        )

    return "\n".join(pattern() for _ in range(rng.randrange(5))).encode()


@needs_git
def test_it_ignores_what_git_does(tmp_path):
    rng, folders = random.Random(8), [tmp_path]
    git(tmp_path, "init", "--template=")
    (tmp_path / ".git/info").mkdir()
    for _ in range(150):
        if not (path := rng.choice(folders) / rng.choice(NAMES)).exists():
            if len(folders) < 12 and rng.random() < 0.3:
                path.mkdir()
                folders.append(path)
            else:
                path.touch()
    for _ in range(int(os.environ.get("GITIGNORE_ROUNDS", 60))):
        files = [tmp_path / ".git/info/exclude", *(each / ".gitignore" for each in folders[:4])]
        rules = {file: patterns(rng) for file in files}
        for file, text in rules.items():
            file.write_bytes(text)
        assert set(WorkingTree(str(tmp_path)).paths) == unignored(tmp_path), rules
        if inside := unignored(folder := rng.choice(folders)):
            assert set(WorkingTree(str(folder)).paths) == inside, rules


def test_a_directory_that_is_asked_for_is_not_ignored(repo):
    repo.write({".git/HEAD": "", ".gitignore": "*\n", "lib/a.py": ""})
    assert set(WorkingTree(str(repo.root / "lib")).paths) == {"a.py"}


def test_what_is_not_the_projects_own_code_is_skipped(repo, tmp_path):
    skipped = [".git/a.py", "v/pyvenv.cfg", "v/lib/a.py", "node_modules/x/a.js", "c/conda-meta/a"]
    repo.write(dict.fromkeys([*skipped, "pkg/a.py", "environment.py", "notes.txt"], ""))
    graphdb.open(repo.root / "pkg").close()
    (tmp_path / "secret.py").write_text("def secret(): ...")
    (repo.root / "out.py").symlink_to(tmp_path / "secret.py")
    (repo.root / "up").symlink_to(tmp_path)
    (repo.root / "loop").symlink_to("loop")
    os.mkfifo(repo.root / "pipe.py")
    os.mkfifo(repo.root / ".gitignore")
    assert set(WorkingTree(str(repo.root)).paths) == {"pkg/a.py", "environment.py", "notes.txt"}
    assert repo.index().names("SourceFile") == {"pkg:pkg/a.py", "repo:environment.py"}


def test_odd_names(repo):
    names = ["a b.py", "it's\n.py", "é/ü.py", "-.py", "x.PY"]
    repo.write(dict.fromkeys([*names, os.fsdecode(b"caf\xe9/\xff.py")], "def f(): ...\n"))
    paths = {path for (path,) in repo.edit({}).db.query("MATCH (f:SourceFile) RETURN f.path")}
    assert paths == {*names, r"caf\xe9/\xff.py"}


def test_a_bad_file_costs_only_itself_and_is_reported_by_every_run(repo):
    repo.index({"binary.py": b"\0\1", "huge.py": b"#" * (MAX_BYTES + 1), "good.py": "x = 1\ny = 2"})
    expected = [
        "binary.py: not parsed: it is binary",
        "huge.py: not parsed: it is larger than 4 MiB",
    ]
    assert list(map(str, repo.report.problems)) == expected
    assert repo.node("repo:good.py")["line_count"] == 2
    assert list(map(str, repo.edit({"good.py": ""}).report.problems)) == expected
    assert repo.edit({"binary.py": "", "huge.py": None}).report.problems == []


def test_an_unreadable_file_is_tried_again(repo, monkeypatch):
    repo.write({"a.py": "x = 1\n"})
    real = os.open

    def refuse(path, *arguments):
        if str(path).endswith("a.py"):
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        assert str(*repo.index().report.problems) == "a.py: not parsed: Permission denied"
    assert repo.edit({}).report.problems == []


@pytest.mark.parametrize(
    "content",
    ["import a\na.f()\ndef (:", b"\0", b"#" * (MAX_BYTES + 1)],
    ids=["unparsable", "binary", "huge"],
)
def test_an_answer_warns_of_files_that_may_hide_callers(repo, tmp_path, content):
    def warnings(name):
        found = graphdb.code.ask(repo.db, "callers", name).warnings
        assert graphdb.code.impact(repo.db, name).warnings == found
        return found

    repo.index({"a.py": "def f(): ..."}).edit({"b.py": content})
    assert warnings("a.f") == ["the answer may be incomplete, as 1 file was not fully parsed: b.py"]
    repo.edit({"b.py": "import a\na.f()"})
    assert warnings("a.f") == []
    Repo(repo.db, tmp_path / "other").index({"b.py": content})
    assert warnings("a.f") == []


def test_a_broken_manifest_is_reported_by_every_run(repo):
    broken = {"tsconfig.json": '/* a\nb */ {\n"x" 1}', "p/package.json": "{", "q/package.json": ""}
    for files in broken | {"a.ts": ""}, {}:
        problems = repo.edit(files).report.problems
        assert [(p.path, p.line) for p in problems] == [("p/package.json", 1), ("tsconfig.json", 3)]
    assert repo.edit(dict.fromkeys(broken, "{}")).report.problems == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_however_they_end(repo, end):
    repo.index({"a.py": f"x = 1{end}y = 2{end}", "b.py": f"x = 1{end}y = 2"})
    assert [repo.node(f"repo:{name}.py")["line_count"] for name in "ab"] == [2, 2]
