"""A run in an environment that lacks the `code` extra."""

import subprocess
import sys

import pytest

import graphdb
from graphdb.code import index

LIBRARIES = ("tree_sitter", "sqlglot", "yaml")
FILES = {
    "a.ts": "export function f() {}",
    "s.sql": "CREATE TABLE t (a INT);\nSELECT a FROM t;",
    "api.yaml": "openapi: 3.1.0\npaths:\n  /carts:\n    get: {}\n",
}


def index_without_libraries(folder):
    """In a process of its own, and without the cache, whose version the libraries are part of."""
    program = f"""
import shutil, sys
sys.modules.update(dict.fromkeys({LIBRARIES}))
import graphdb
from graphdb.code import index, workers
workers._in_workers = lambda *_: None
with graphdb.open(sys.argv[1] + "/db", sync=False) as env:
    shutil.rmtree(env.project().cache_directory, ignore_errors=True)
    index(env, sys.argv[1] + "/repo", prune=True)
"""
    return subprocess.run([sys.executable, "-c", program, folder], capture_output=True, text=True)


def values(folder, query):
    with graphdb.open(folder / "db", sync=False) as env:
        return list(env.project().query(query))


@pytest.mark.parametrize("path", FILES)
def test_what_an_earlier_run_found_is_not_lost(tmp_path, path):
    (root := tmp_path / "repo").mkdir()
    (root / path).write_text(FILES[path])
    with graphdb.open(tmp_path / "db", sync=False) as env:
        index(env, root)
    mine = values(tmp_path, "MATCH (n:Function|Table|Endpoint) SET n.note = 'mine' RETURN id(n)")
    errors = index_without_libraries(tmp_path).stderr
    assert f"nothing was changed, as {path} was indexed before" in errors
    assert "graphdb-engine[code]" in errors
    kept = values(tmp_path, "MATCH (n {note: 'mine'}) WHERE n.stale IS NULL RETURN id(n)")
    assert kept == mine != []


def test_python_is_indexed_beside_files_that_never_were(tmp_path):
    (root := tmp_path / "repo").mkdir()
    for path, text in FILES.items():
        (root / path).write_text(text)
    for name in "old", "new":
        (root / "b.py").write_text(f"def {name}(db): db.execute('DELETE FROM {name};')")
        assert index_without_libraries(tmp_path).stderr == ""
        assert values(tmp_path, "MATCH (f:Function) RETURN f.name") == [(name,)]
