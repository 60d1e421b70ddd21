"""What counts as a rename, and what goes over to the new node."""

import pytest

import graphdb
from graphdb import code
from graphdb.code.history import similarity

TOTAL = """def total(cart, rate):
    prices = [item.price * item.count for item in cart.items]
    return round(sum(prices) * (1 + rate), 2)
"""
CART = """class Cart:
    def add(self, item, count=1):
        self.items.append((item, count))
        self.log.info("added %s", item.title)

    def clear(self): ...
"""
USE = "from pkg.lib import total\ndef pay(): total(1, 2)\n"


def renamed(repo):
    return {each.old_name: each.new_name for each in repo.report.renamed}


@pytest.mark.parametrize("prune", [False, True])
def test_what_users_added_goes_over(repo, env, prune):
    repo.index({"pkg/lib.py": TOTAL, "use.py": USE})
    env.query("CREATE CLASS Ticket")
    env.query("CREATE RELATIONSHIP KIND RECIPROCAL KIND_OF TARGET CLASS")
    env.query("CREATE TEMPLATE triage FOR Ticket")
    repo.db.query("CREATE CONSTRAINT FOR (f:Function) REQUIRE f.note IS UNIQUE")
    repo.db.query(
        "MATCH ({name: 'pay'})-[r:CALLS]->(f {name: 'total'})-[:Child]->(p {name: 'rate'}) "
        "SET f:Hot, f.note = 1, p.unit = '%', r.seen = 2 "
        "CREATE (:Ticket)-[:ABOUT UNDER triage {since: 3}]->(f)-[:LIKE]->(f), "
        "(:Note)-[:Parent]->(f)"
    )
    old = repo.node("pkg.lib.total").nref
    repo.db.add_relationship(old, "KIND", env.get_class("Ticket"), reciprocal_values={"x": 4})
    edited = TOTAL.replace("total", "gross").replace("2)", "3)")
    report = repo.index(
        {"pkg/lib.py": edited, "use.py": USE.replace("total", "gross")}, prune=prune
    ).report
    (rename,) = report.renamed
    assert (rename.new_name, rename.callers, report.stale) == ("pkg.lib.gross", [], [])
    assert 0.9 < rename.similarity < 1
    new, archived = repo.node("pkg.lib.gross"), repo.db.get_node(old)
    assert (new.labels, new["note"]) == (["Function", "Hot"], 1)
    assert {(c.labels[0], c["unit"]) for c in repo.db.children(new)} == {
        *(("Parameter", None), ("Parameter", "%"), ("Note", None))
    }
    rows = repo.db.query(
        "MATCH ({name: 'pay'})-[c:CALLS]->(f)<-[a:ABOUT UNDER triage]-(), "
        "(f)-[:LIKE]->(f)-[k:KIND]->() "
        "RETURN id(f), c.seen, a.since, reciprocal(k).x"
    )
    assert list(rows) == [(new.nref, 2, 3, 4)]
    assert (archived.labels, archived["note"], archived["path"]) == (
        ["ArchivedEntity"],
        None,
        "pkg/lib.py",
    )
    assert (archived["archived"], archived["renamed_to"]) == (True, "pkg.lib.gross")
    assert not repo.db.query("MATCH (:ArchivedEntity)-[r]-() RETURN r")
    with pytest.raises(graphdb.NotFoundError):
        code.impact(repo.db, "total")
    assert env.check().ok


def test_a_folder_goes_with_its_files_and_their_members(repo, env):
    files = {"__init__.py": "", "lib.py": TOTAL + CART}
    repo.index({f"pkg/{name}": files[name] for name in files} | {"use.py": USE})
    repo.db.query("MATCH (d:Module), (m {name: 'clear'}) SET d.owner = 'Ann', m.docstring = 'x'")
    env.project(strict=True)
    (repo.root / "pkg").rename(repo.root / "shop")
    repo.index()
    assert renamed(repo) == {
        name: name.replace("pkg", "shop")
        for name in ["pkg", "pkg:pkg/__init__.py", "pkg:pkg/lib.py", "pkg.lib.total"]
        + [f"pkg.lib.Cart{member}" for member in ("", ".add", ".clear")]
    }
    assert [each.callers for each in repo.report.renamed if each.callers] == [["use.pay"]]
    assert (repo.report.stale, repo.node("shop.lib.Cart.clear")["owner"]) == ([], "Ann")
    (repo.root / "shop").rename(repo.root / "pkg")
    assert repo.index().node("pkg", "Module")["owner"] == "Ann"
    repo.db.query("MATCH (d:Module) REMOVE d.owner")
    assert repo.edit({}).db.query("MATCH (n:ArchivedEntity) RETURN n")
    assert not repo.index(wipe=True).db.query("MATCH (n:ArchivedEntity) RETURN n")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            CART,
            CART.replace("Cart", "Bag"),
            {"Cart": "Bag", "Cart.add": "Bag.add", "Cart.clear": "Bag.clear"},
        ),
        (TOTAL, "def other(cart, rate):\n    return max(cart.items, key=len).price / rate\n", {}),
        ("def f(self): pass", "def g(self): pass", {}),
        ("A = 1", "B = 1", {}),
        ("def a(it): return it.x.a1", "def b(it): return it.x.b1", {}),
        (
            "def net(gross): return gross / 1.2",
            "def less(gross): return gross/1.2",
            {"net": "less"},
        ),
        (TOTAL, TOTAL.replace("total", "one") + TOTAL.replace("total", "two"), {}),
        (
            TOTAL,
            TOTAL.replace("total", "a").replace("2", "3") + TOTAL.replace("total", "b"),
            {"total": "b"},
        ),
        (
            TOTAL + TOTAL.replace("total", "a").replace("2", "3"),
            TOTAL.replace("total", "b"),
            {"total": "b"},
        ),
    ],
)
def test_which_are_paired(repo, before, after, expected):
    repo.index({"m.py": before}).edit({"m.py": after})
    assert renamed(repo) == {f"m.{old}": f"m.{new}" for old, new in expected.items()}


def test_a_function_that_moves_to_another_file(repo):
    repo.index({"a.py": TOTAL + CART, "b.py": ""}).edit({"a.py": CART, "b.py": TOTAL})
    assert repo.report.renamed == [
        code.Rename("Function", "a.total", "b.total", "a.py", "b.py", 1, [])
    ]


def test_a_module_that_becomes_a_directory(repo):
    repo.index({"pkg/lib.py": TOTAL, "app/main.py": ""})
    repo.db.query("MATCH (d:Module {name: 'pkg'}) SET d:Hot, d.owner = 'Ann'")
    (repo.root / "pkg").rename(repo.root / "app/pkg")
    folder = repo.index(statements=True).node("app:app/pkg")
    assert (folder.labels, folder["owner"], repo.report.stale) == (["Directory", "Hot"], "Ann", [])


MARK = """MATCH (s:Statement) SET s:Hot, s.note = s.statement_type
          CREATE (:Ticket {on: s.statement_type})-[:ABOUT]->(s)"""
MARKED = """MATCH (t:Ticket)-[:ABOUT]->(s:Hot {note: t.on})-[:Parent]->(f)
            WHERE s.stale IS NULL RETURN f.qualified_name, s.statement_type"""


@pytest.mark.parametrize(
    ("files", "name", "edited"),
    [
        ({"m.py": None, "n.py": TOTAL}, "n.total", None),
        ({"m.py": TOTAL.replace("total", "gross").replace("2)", "3)")}, "m.gross", "return"),
    ],
)
def test_what_users_added_to_statements_goes_over(repo, env, files, name, edited):
    repo.index({"m.py": TOTAL}, statements=True)
    repo.db.query("CREATE CONSTRAINT FOR (s:Statement) REQUIRE s.note IS UNIQUE")
    repo.db.query(MARK)
    repo.db.query("MATCH ({note: 'entry'})-[r:CONTROL_FLOW]->() SET r.seen = 1")
    assert repo.index(files).report.stale == []
    kinds = {"entry", "assign", "return", "exit"} - {edited}
    assert set(repo.db.query(MARKED)) == {(name, kind) for kind in kinds}
    assert len(repo.db.query("MATCH ()-[:CONTROL_FLOW {seen: 1}]->() RETURN 1")) == 1
    assert len(repo.db.query("MATCH (n) WHERE n.name CONTAINS '#' RETURN n")) == 4
    assert env.check().ok


def test_a_function_with_two_entries_keeps_both(repo):
    source = "def total(cart): ...\n" + TOTAL
    repo.index({"m.py": source}, statements=True).db.query(MARK)
    repo.index({"m.py": None, "n.py": source})
    assert list(repo.db.query(MARKED)).count(("n.total", "entry")) == 2


def test_statements_outlast_a_syntax_error(repo):
    repo.index({"m.py": TOTAL}, statements=True).db.query(MARK)
    repo.index({"m.py": TOTAL + "def ("}).index({"other.py": ""})
    assert [each.qualified_name for each in repo.report.stale] == ["m.total"]
    assert repo.index({"m.py": TOTAL.replace("2)", "3)")}).report.stale == []
    assert {kind for _, kind in repo.db.query(MARKED)} == {"entry", "assign", "exit"}
    assert not repo.db.query("MATCH (n {stale: true}) RETURN n")


def test_a_parameter_that_a_rename_leaves_behind_is_reported(repo):
    repo.index({"m.py": TOTAL})
    repo.index({"m.py": TOTAL.replace("total", "gross").replace("rate", "tax")})
    assert renamed(repo) == {"m.total": "m.gross"}
    assert [each.qualified_name for each in repo.report.stale] == ["m.total.rate"]


def test_many_alike_take_few_comparisons(monkeypatch):
    compared, compare = [], similarity.similarity
    monkeypatch.setattr(similarity, "similarity", lambda *two: compared.append(1) or compare(*two))
    old, new = (
        [
            similarity.Piece(base + i, f"f{base + i}", 0, f"{TOTAL} + n{i}".encode())
            for i in range(300)
        ]
        for base in (0, 1000)
    )
    assert sorted(similarity.pairs(old, new)) == [(i, 1000 + i, 1) for i in range(300)]
    assert len(compared) <= 8 * 300
