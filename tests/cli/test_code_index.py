"""The `code index` command."""

import json
import sys
from pathlib import Path

import pexpect
import pytest


@pytest.fixture(autouse=True)
def shop(empty_directory):
    Path("shop").mkdir()
    Path("shop/a.py").write_text("def f(x): x.y()\n")
    Path("shop/b.py").write_text("from a import f\ndef g(): f(1)\n")


def test_the_summary(run):
    first = run("code", "index", "shop")
    assert first.stdout == ""
    assert " s: 2 files, 5 symbols, " in first.stderr and "and 1 unresolved call\n" in first.stderr
    assert "Nothing has changed" in run("code", "index", "shop", "--incremental").stderr
    Path("shop/a.py").write_text("")
    Path("shop/c.py").write_bytes(b"\0")
    assert run("code", "index", "shop").stderr.splitlines()[-4:] == [
        "1 stale entity, which --prune deletes:",
        "  Function a.f, still called by b.g",
        "1 problem:",
        "  c.py: not parsed: it is binary",
    ]
    (report,) = json.loads(run("code", "index", "shop", "--prune", "--format", "json").stdout)
    assert (report["files"], report["pruned"], report["stale"][0]["callers"]) == (3, True, ["b.g"])
    assert report["problems"] == [
        {"path": "c.py", "line": 0, "message": "not parsed: it is binary"}
    ]


def test_a_failure_creates_no_database(run):
    assert "no directory nowhere" in run("code", "index", "nowhere", status=1).stderr
    run("code", "index", "shop", "--wipe", "--incremental", status=2)
    assert not Path(".graphdb").exists()


@pytest.mark.usefixtures("spawn")
def test_a_wipe_asks_first(run):
    run("code", "index", "shop")
    run("query", "MATCH (f:Function) SET f.note = 1")
    assert "--yes" in run("code", "index", "shop", "--wipe", status=1).stderr
    for answer, outcome in ("n", "nothing was changed"), ("y", "Indexed shop"):
        child = pexpect.spawn(sys.executable, ["-m", "graphdb", "code", "index", "shop", "--wipe"])
        child.expect(r"2 values of your own \(note of a.f, note of b.g\). Go on\?")
        child.sendline(answer)
        child.expect(outcome)
        child.expect(pexpect.EOF)
        child.close()
    run("query", "MATCH (f:Function) SET f.note = 1")
    run("code", "index", "shop", "--wipe", "--yes")
