"""`graphdb check`."""

import json

import pytest
from click.testing import CliRunner

from graphdb.cli.check import check
from graphdb.errors import NotFoundError
from graphdb.storage import keys
from tests.integrity.support import put


@pytest.fixture
def run(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    return lambda *more: CliRunner().invoke(check, ["--db", path, *more], catch_exceptions=False)


def test_damage_and_its_repair(fleet, run):
    put(fleet.store, keys.NEXT_NREF, None)
    line = "project 'depot': allocators: the next nref is 1, but 4 is in use\n"
    outcomes = [(r.exit_code, r.stdout, r.stderr) for r in (run(), run("--repair"), run())]
    assert outcomes == [
        (1, f"damage: {line}", "1 fault\n"),
        (0, f"repaired: {line}", "No damage, 1 repaired\n"),
        (0, "", "No damage\n"),
    ]


def test_warnings_alone_succeed(path, run):
    (path / "projects" / "20000").mkdir()
    result = run("--format", "json")
    (row,) = json.loads(result.stdout)
    assert (result.exit_code, row["status"], row["kind"]) == (0, "warning", "leftovers")


def test_one_project(fleet, run):
    fleet.env.project("other")
    put(fleet.store, keys.NEXT_NREF, None)
    assert [run("--project", name).exit_code for name in ("other", "depot")] == [0, 1]
    with pytest.raises(NotFoundError, match="depot"):
        run("--project", "depots")
