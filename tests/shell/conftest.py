import os

import pytest
from click.testing import CliRunner

import graphdb
from graphdb.cli import main
from tests.shell.terminal import Terminal


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(tmp_path)
    for name in (
        "GRAPHDB_PATH",
        "GRAPHDB_HISTORY",
        "NO_COLOR",
        "PAGER",
        "LESS",
        "LINES",
        "COLUMNS",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("TERM", "linux")  # The one that pyte emulates.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def script():
    """Pipe a script to the shell in this process, and check its exit status."""

    def script(text, *arguments, status=0):
        result = CliRunner().invoke(main, ["shell", *arguments], text, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return script


@pytest.fixture
def terminal():
    """Start the shell on a terminal, and wait for its prompt."""
    started = []

    def terminal(*arguments, **options):
        started.append(each := Terminal(*arguments, **options))
        each.idle()
        return each

    yield terminal
    for each in started:
        each.child.close(force=True)


@pytest.fixture
def other():
    """Another handle on the shell's database, which never waits for a lock."""
    with graphdb.open(".graphdb", timeout=0, sync=False) as env:
        yield env
