import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import graphdb
from graphdb.cli import main


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_PATH", raising=False)


@pytest.fixture
def run():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def spawn(monkeypatch):
    """Start a command as a process of its own."""
    monkeypatch.setenv("PYTHONPATH", str(Path(graphdb.__file__).parent.parent))

    def spawn(*arguments, python=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([sys.executable, *python, "-m", "graphdb", *arguments], **options)

    return spawn


@pytest.fixture
def sample():
    Path("nodes.csv").write_text("~id,~label,name,age:int\n1,Person,Ada,36\n2,Person,Bo,\n")
    Path("edges.csv").write_text("~from,~to,~label,since:int\n1,2,KNOWS,1999\n")
    return "edges.csv", "nodes.csv"
