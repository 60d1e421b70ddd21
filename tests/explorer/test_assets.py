"""What can be told from the explorer's files, without a browser."""

import hashlib
import re
import tomllib
from pathlib import Path

import pytest

from tests.explorer.driver import chromium

ROOT = Path(__file__).parents[2]
SERVER = ROOT / "graphdb" / "server"
EXPLORER = SERVER / "explorer"


def test_every_file_is_package_data():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = settings["package-data"]["graphdb.server"]
    packaged = {path for pattern in patterns for path in SERVER.glob(pattern)}
    assert {path for path in EXPLORER.rglob("*") if path.is_file()} <= packaged


def test_cytoscape_is_the_recorded_release():
    record = (EXPLORER / "vendor" / "README.txt").read_text()
    script = (EXPLORER / "vendor" / "cytoscape.js").read_bytes()
    assert hashlib.sha256(script).hexdigest() in record
    assert f'version="{record.split()[1]}"'.encode() in script
    assert "The Cytoscape Consortium" in (EXPLORER / "vendor" / "cytoscape.LICENSE.txt").read_text()


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_without_chromium_the_tests_skip_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises(BaseException, match="need chromium on PATH") as stopped, chromium():
        pass
    assert stopped.type is outcome.Exception


def test_no_module_turns_text_into_markup_or_code():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|DOMParser|\.write\(|\beval\(")
    modules = list(EXPLORER.glob("*.js"))
    assert modules
    assert [path.name for path in modules if sinks.search(path.read_text())] == []
