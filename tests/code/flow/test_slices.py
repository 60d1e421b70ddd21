"""Statements in the graph, from run to run, and slices of them."""

import json

import pytest
from click.testing import CliRunner

from graphdb import code
from graphdb.cli import main
from graphdb.code.flow import statements
from graphdb.errors import NotFoundError, ValidationError

CART = """\
import rates
class Cart:
    def total(self, items, member):
        total = 0
        label = "total"
        for item in items:
            total += item.price
        if member:
            total = rates.discounted(
                total,
            )

        return total
    @property
    def size(self): return 1
    @size.setter
    def size(self, value): return 1
"""
FILES = {"shop/cart.py": CART, "rates.py": "def discounted(x):\n    return x * 0.9\n"}


def lines(found):
    return [(each.line, each.weight, each.why) for each in found.statements]


def test_the_repository_remembers_the_choice(repo):
    plain = repo.index(FILES).facts()
    assert not repo.names("Statement")
    full = repo.index(statements=True).facts()
    assert len(repo.names("Statement")) == 18
    assert len(repo.names("Predicate")) == 2
    assert repo.index().facts() == full
    assert (repo.report.parsed, any(repo.report.stats.values())) == (0, False)
    assert repo.index(wipe=True).facts() == full
    assert repo.report.undeclared == []
    assert repo.index(statements=False).facts() == plain
    assert repo.report.stale == []
    assert repo.index().facts() == plain
    with pytest.raises(ValidationError, match="statements must be"):
        repo.index(statements="no")


@pytest.mark.parametrize(
    "edit",
    [
        {"shop/cart.py": "\n\n" + CART},
        {"shop/cart.py": CART.replace("total = 0", "total = 0; total = 0")},
        {"shop/cart.py": CART.replace("if member:", "while member:")},
        {"shop/cart.py": CART.replace("def total", "def sum")},
        {"shop/cart.py": "def ("},
        {"shop/cart.py": None, "shop/cart/__init__.py": CART},
        {"rates.py": None},
    ],
)
def test_an_incremental_run_equals_a_wipe(repo, edit):
    repo.index(FILES, statements=True).index(edit)
    owners = "MATCH (:Statement {stale: true})-[:Parent]->(f) RETURN f.qualified_name"
    stale = {each.qualified_name for each in repo.report.stale}
    assert {name for (name,) in repo.db.query(owners)} <= stale
    assert not {each.cls for each in repo.report.stale} & {"Statement", "Predicate"}
    found, count = repo.index(prune=True).facts(), repo.report.relationships
    assert (found, count) == (repo.index(wipe=True).facts(), repo.report.relationships)


def test_a_statement_keeps_its_node_when_lines_move(repo):
    repo.index(FILES, statements=True).db.query("MATCH (s {text: 'total = 0'}) SET s.note = 1")
    repo.index({"shop/cart.py": CART.replace("total = 0", "pass\n        total = 0")})
    query = "MATCH (s {note: 1})-[:Parent]->(f) RETURN s.line, s.path, s.variables_defined, f.name"
    assert list(repo.db.query(query)) == [(5, "shop/cart.py", ["total"], "total")]


def test_other_answers_stay_as_they_were(repo):
    def answers():
        reached = [code.impact(repo.db, name).reached for name in ("Cart", "rates.py", "cart.py")]
        rolled = repo.links("DEPENDS_ON"), repo.links("CALLS", files=True), repo.links("DEFINES")
        return reached, rolled, list(code.ask(repo.db, "unused")), repo.report.symbols

    repo.index(FILES)
    before = answers()
    repo.index(statements=True)
    assert answers() == before


def test_a_slice_is_weighted_by_distance(repo):
    db = repo.index(FILES, statements=True).db
    assert lines(code.slice(db, "cart.py", 13)) == [
        (13, 1, "is on line 13"),
        (3, 0.5, "leads to line 13"),
        (4, 0.5, "defines total for line 13"),
        (7, 0.5, "defines total for line 13"),
        (9, 0.5, "defines total for line 13"),
        (6, 0.25, "controls line 7 (true); defines item for line 7"),
        (8, 0.25, "controls line 9 (true)"),
    ]
    assert len(code.slice(db, "cart.py", 13, hops=1).statements) == 5
    cut = code.slice(db, repo.root / "shop/cart.py", 13, limit=2)
    assert ([each.line for each in cut.statements], cut.omitted) == ([13, 3], 5)
    for line in 9, 10, 11:
        assert lines(code.slice(db, "cart.py", line, hops=0)) == [(9, 1, f"is on line {line}")]


def test_a_file_on_disk_is_the_one_that_is_meant(repo, monkeypatch):
    repo.index(FILES | {"cart.py": CART}, statements=True)
    monkeypatch.chdir(repo.root / "shop")
    for given, path in [
        ("cart.py", "shop/cart.py"),
        ("../cart.py", "cart.py"),
        (repo.root / "shop/cart.py", "shop/cart.py"),
    ]:
        assert code.slice(repo.db, given, 13).statements[0].file == path


def test_a_slice_leaves_a_closure(repo):
    source = "def f():\n n = 1\n m = 2\n class C:\n  def g(self):\n   return n\n"
    found = code.slice(repo.index({"a.py": source}, statements=True).db, "a.py", 6)
    assert [each.line for each in found.statements] == [6, 5, 2, 1]


def test_what_cannot_be_sliced(repo):
    db = repo.index(FILES | {"bad.py": "def (", "empty.py": "x = 1", "a.sql": ""}).db
    with pytest.raises(NotFoundError, match="statements of repo are not indexed; run"):
        code.slice(db, "cart.py", 13)
    repo.index(statements=True)
    for file, line, message in [
        ("cart.py", 1, "no statement of a function; the nearest is on line 3"),
        ("cart.py", 12, "line 12 of shop/cart.py has no statement"),
        ("bad.py", 1, "could not be parsed"),
        ("empty.py", 1, "has no functions"),
        ("a.sql", 1, "is not Python"),
        ("carts.py", 1, "did you mean 'shop/cart.py'"),
    ]:
        with pytest.raises(NotFoundError, match=message):
            code.slice(db, file, line)
    for bad in {"line": 0}, {"line": "3"}, {"hops": -1}, {"limit": True}, {"file": None}:
        with pytest.raises(ValidationError):
            code.slice(db, **{"file": "cart.py", "line": 13} | bad)


@pytest.mark.parametrize("body", ["a; a; a; a", "1; 2; 3; 4"])
def test_a_function_that_is_left_out_costs_only_its_statements(repo, monkeypatch, body):
    monkeypatch.setattr(statements, "MOST_DEPENDENCES", 3)
    source = f"def f(a):\n {body}\n"
    repo.index({"a.py": source, "b.py": source + "def g(): f(1)"}, statements=True)
    assert [each.path for each in repo.report.problems] == ["a.py", "b.py"]
    assert code.impact(repo.db, "b.f").warnings == []
    for file in "a.py", "b.py":
        with pytest.raises(NotFoundError, match=f"f in {file} has no statements, as it is too"):
            code.slice(repo.db, file, 2)


def test_an_annotation_alone_makes_a_variable_local(repo):
    source = "def f():\n x = 1\n def g():\n  x: int\n  return x\n"
    found = code.slice(repo.index({"a.py": source}, statements=True).db, "a.py", 5)
    assert [each.line for each in found.statements] == [5, 3]


def test_a_file_in_two_repositories_is_sliced_in_the_one_with_statements(repo):
    repo.index(FILES, statements=True)
    code.index(repo.db, repo.root / "shop")
    assert code.slice(repo.db, repo.root / "shop/cart.py", 13).statements[0].file == "shop/cart.py"


def test_the_commands(repo, tmp_path):
    def run(*words, status=0):
        words = ["code", *words, "--db", str(tmp_path / "cli.db")]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    repo.write(FILES)
    run("index", str(repo.root), "--statements")
    run("index", str(repo.root))
    shown = run("slice", "cart.py:10", "--max", "2")
    assert "total = rates.discounted( total, )" in shown.stdout
    assert "Left out 4 statements" in shown.stderr
    (row,) = json.loads(run("slice", "cart.py:10", "--hops", "0", "--format", "json").stdout)
    assert (row["file"], row["line"], row["end_line"], row["weight"]) == ("shop/cart.py", 9, 11, 1)
    for place in "cart.py", "cart.py:0", "cart.py:x", ":3":
        assert "expected FILE:LINE" in run("slice", place, status=2).stderr
    run("index", str(repo.root), "--no-statements")
    assert "--statements" in run("slice", "cart.py:10", status=1).stderr
