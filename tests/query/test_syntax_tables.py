"""The grammar's tables and their cache."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphdb.query.syntax import parser, tables

TABLES = tables.load()


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The grammars built so far, with an empty cache."""
    built = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(tables, "build", lambda source: built.append(source) or TABLES)
    return built


def test_the_grammar_has_no_conflicts_and_every_rule_yields_a_value():
    built = tables.build(tables.grammar(), strict=True)
    assert all(rule.action or len(rule.kept) == 1 for rule in built.rules)


def test_tables_are_built_once_for_each_grammar(builds, monkeypatch):
    assert tables.load() == tables.load() == TABLES
    assert len(builds) == 1
    monkeypatch.setattr(tables, "grammar", lambda: "another")
    tables.load()
    assert len(builds) == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x00"),
        lambda path: path.chmod(0o666),
    ],
)
def test_a_damaged_or_exposed_file_is_replaced(builds, tmp_path, spoil):
    tables.load()
    (path,) = tmp_path.glob("graphdb/parser/*")
    spoil(path)
    assert tables.load() == tables.load() == TABLES
    assert len(builds) == 2


def test_a_directory_that_others_can_write_is_not_used(builds, tmp_path):
    directory = tmp_path / "graphdb" / "parser"
    directory.mkdir(parents=True)
    directory.chmod(0o777)
    assert tables.load() == TABLES
    assert not list(directory.iterdir())


def test_no_place_for_a_cache_is_no_error(builds, tmp_path):
    (tmp_path / "graphdb").write_text("a file in the way")
    assert tables.load() == TABLES


def test_a_process_with_cached_tables_does_not_import_lark(builds, pytestconfig):
    tables.load()
    program = f"import sys, {parser.__name__} as p; p.parse('RETURN 1'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath)
    assert b"lark" not in modules.split()


def test_threads_share_one_parser(builds, monkeypatch):
    monkeypatch.setattr(parser, "_parser", None)
    with ThreadPoolExecutor(8) as pool:
        parsed = list(pool.map(parser.parse, [f"RETURN {n}" for n in range(200)]))
    assert [each.query.clauses[0].items[0].expression.value for each in parsed] == [*range(200)]
    assert len(builds) == 1
