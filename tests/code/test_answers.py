"""Questions, impact and loaded facts on code that was indexed."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.code import subjects
from benchmarks.code.cli import main as benchmark
from graphdb.cli import main
from graphdb.code import ask, impact, load, questions

ROOT = Path(__file__).parents[2]
SHOP = {
    "schema.sql": "CREATE TABLE orders (id int, status text);\n",
    "shop/__init__.py": "from shop.store.cart import Cart\n",
    "shop/store/__init__.py": "",
    "shop/store/cart.py": """# The shop.

class Cart:
    def __init__(self, db): self.db = db
    def save(self): self.db.execute("UPDATE orders SET status = 'paid'")
    @staticmethod
    def forgotten(): pass
class Gift(Cart):
    def save(self): pass
def tax(): return 1
""",
    "till.py": """from shop import Cart
def pay(cart: Cart): cart.save()
def guess(thing): thing.save()
if __name__ == "__main__": pay(Cart(None))
""",
}


def test_questions_on_python_and_sql(db, repo):
    repo.index(SHOP)
    answer = ask(db, "callers", "shop.Cart.save", min_confidence="compiler")
    assert [row[:3] for row in answer] == [("till.pay", "till.py", 2)]
    assert answer.unresolved == repo.report.unresolved_calls
    assert answer.unresolved_calls == [("save", "till.guess", "till.py", 3)]
    assert [row[:2] for row in ask(db, "table_writers", "orders")] == [("shop/store/cart.py", 5)]
    assert [row["symbol"].rpartition(".")[2] for row in ask(db, "unused")] == [
        *("forgotten", "Gift", "tax", "guess")
    ]
    found = impact(db, "orders.status", depth=2, min_confidence="schema").reached
    assert {each.qualified_name: each.depth for each in found} == {
        "shop.store.cart.Cart.save": 1,
        "shop.store.cart.Gift.save": 2,
        "till.pay": 2,
    }


def test_the_count_of_unresolved_calls_follows_edits(db, repo):
    repo.index(SHOP).index({"till.py": "def guess(thing): thing.load()\n"})
    answer = ask(db, "callers", "Cart.save")
    assert (answer.unresolved, answer.unresolved_calls) == (repo.report.unresolved_calls, [])
    repo.index({"till.py": None})
    assert ask(db, "callers", "Cart.save").unresolved == answer.unresolved - 1


@pytest.mark.parametrize("mode", [{}, {"prune": True}, {"wipe": True}])
def test_indexing_and_loading_keep_each_others_facts(db, repo, tmp_path, mode):
    lines = [
        {"entity": "Function", "qualified_name": "job", "file": "shop/job.p"},
        {"entity": "Function", "qualified_name": "till.pay", "file": "till.py", "line": 2},
        {"relationship": "CALLS", "from": "job", "to": "shop.store.cart.tax", "line": 3},
        {"relationship": "CALLS", "from": "till.guess", "to": "shop.store.cart.tax", "line": 3},
        {"relationship": "READS", "from": "job", "to": "TABLE"},
        {"unresolved": "tax", "from": "job", "line": 4},
    ]
    repo.index(SHOP)
    text = "\n".join(map(json.dumps, lines)).replace("TABLE", repo.names("Table").pop())
    (tmp_path / "x.jsonl").write_text(text)
    indexed = repo.facts()
    assert load(db, tmp_path / "x.jsonl").problems == []
    both = repo.facts()
    assert indexed < both
    assert [row[0] for row in ask(db, "callers", "tax")] == ["job", "till.guess"]
    assert ask(db, "callers", "tax").unresolved_calls == [("tax", "job", "shop/job.p", 4)]
    assert ("shop/job.p", "shop/store/cart.py") in repo.links("CALLS", files=True)
    assert repo.index(**mode).facts() == both
    load(db, tmp_path / "x.jsonl", **mode)
    assert repo.facts() == both
    (tmp_path / "x.jsonl").write_text("")
    load(db, tmp_path / "x.jsonl", prune=True)
    assert repo.facts() == indexed


def test_the_readme_asks_about_this_project(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("__pycache__")
    for package in "storage", "ontology":  # Enough of it for the answers.
        shutil.copytree(ROOT / "graphdb" / package, tmp_path / "graphdb" / package, ignore=ignored)
    (tmp_path / "graphdb/__init__.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_PATH", raising=False)
    section = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Source code")[2]
    session = re.search(r"```console\n(.*?)```", section, re.DOTALL)[1]
    steps = session.split("$ graphdb ")[1:]
    assert len(steps) > 1
    for command, *expected in map(str.splitlines, steps):
        result = CliRunner().invoke(main, shlex.split(command, comments=True))
        assert result.exit_code == 0, result.output
        # Lines move with every edit.
        printed = re.sub(r"\d+", "0", result.stdout).splitlines()
        assert {re.sub(r"\d+", "0", line) for line in expected} <= {*printed, "..."}


def test_the_benchmark_asks_every_question(db, repo):
    repo.index(SHOP)
    db.query("MATCH (f {name: 'pay'}) CREATE (f)-[:DRAWS]->(:Screen {qualified_name: 'ui:till'})")
    cases = list(subjects.cases(db, ["tax"]))
    assert {case[0] for case in cases} == {"impact", *questions()}
    assert ("subclasses_with_method", "shop.store.cart.Cart", "__init__") in cases


def test_the_benchmark_at_a_tiny_size(repo, tmp_path, monkeypatch):
    repo.write(SHOP)
    monkeypatch.setattr(subjects, "cases", lambda *_: [("callers", "Cart"), ("impact", "orders")])
    peer = tmp_path / "graphify"
    peer.write_text(f"#!{sys.executable}\nimport sys; assert sys.argv[1] == 'extract'\n")
    peer.chmod(0o755)
    options = "--graphify", str(peer), "--repeats", "1", "--warm", "1"
    result = CliRunner().invoke(benchmark, [str(repo.root), *options])
    assert result.exit_code == 0, result.output
    assert "| `ask callers Cart` | 1 |" in result.stdout
    assert "| `impact orders --depth 3` | 5 |" in result.stdout
    assert result.stdout.count("A new function") == 2
    assert (repo.root / "till.py").read_text() == SHOP["till.py"]
