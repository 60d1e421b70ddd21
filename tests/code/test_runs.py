"""The run modes, and what they do with what users have added."""

import threading

import pytest

import graphdb
from graphdb.code import Stale, index
from graphdb.code.facts import Entity, Facts, Link, external_key, file_key, symbol_key
from graphdb.code.runs import apply

LIB = 'def f(x):\n    "Doc."\n\nclass A:\n    def m(self): ...\n'
USE = "import os\nfrom pkg.lib import f\n\ndef g():\n    f(1)\n    f(2)\n    os.getcwd()\n"
FILES = {"pkg/__init__.py": "", "pkg/lib.py": LIB, "pkg/sub/use.py": USE, "pkg/sub/__init__.py": ""}
G, F = "pkg.sub.use.g", "pkg.lib.f"


@pytest.fixture
def repo(repo):
    return repo.index(FILES)


def call(repo):
    return repo.db.query("MATCH ({name: 'g'})-[r:CALLS]->({name: 'f'}) RETURN r").scalar()


def test_layout_and_provenance(repo):
    method = repo.node("pkg.lib.A.m")
    wholes = [node.labels for node in repo.db.compositional_ancestors(method)]
    assert wholes == [["Class"], ["SourceFile"], ["Module", "Directory"], ["Repository"]]
    inherited = {"path": "pkg/lib.py", "module": "pkg", "language": "python"}
    assert (inherited | {"_graph_run": repo.report.run}).items() <= method.resolved.items()
    assert not method.properties.keys() & {*inherited, "_graph_run"}
    assert "module" not in repo.node("pkg:pkg/lib.py").properties
    assert repo.node("pkg", "Module")["program_count"] == 4
    expected = {"source_file": "pkg/sub/use.py", "source_line": 5, "lines": [5, 6], "source": "ast"}
    assert expected.items() <= call(repo).properties.items()
    assert repo.links("CALLS", files=True) == {("pkg/sub/use.py", "pkg/lib.py"): "compiler"}
    assert repo.links("HAS_METHOD") == {("pkg.lib.A", "pkg.lib.A.m"): "compiler"}
    assert ("pkg/sub/use.py", "pkg/lib.py") in repo.links("DEPENDS_ON")
    lacking = "r.source IS NULL OR r.confidence IS NULL OR r.source_line + r.source_file IS NULL"
    assert not repo.db.query(f"MATCH ()-[r]->() WHERE {lacking} RETURN r")
    assert repo.report.relationships == repo.db.query("MATCH ()-[r]->() RETURN count(r)").scalar()
    assert repo.db.environment.check().ok


def test_modules_of_a_src_layout(repo):
    repo.edit({"src/shop/a.py": "", "src/b.py": ""})
    assert repo.names("Module") == {"pkg", "shop", "src"}
    assert repo.edit({"src/__init__.py": ""}).node("src:src/shop/a.py")["module"] == "src"


def test_a_run_with_no_change_only_stamps(repo):
    before = repo.report.run
    report = repo.index().report
    assert (report.parsed, any(report.stats.values())) == (0, False)
    assert before < report.run == repo.node("pkg:pkg/lib.py").properties["_graph_run"]


def test_what_users_add_is_kept(repo):
    repo.db.query(
        "MATCH (d:Directory {name: 'sub'}), (g {name: 'g'})-[r:CALLS]->(f {name: 'f'}) "
        "SET d.owner = 'Ann', f:Hot, f.note = 1, r.note = 2 "
        "CREATE (f)-[:CALLS {source: 'ast', confidence: 'compiler'}]->(g)"
    )
    nref, id_ = repo.node(F).nref, call(repo).id
    repo.index({"pkg/lib.py": "\nclass f: ...\n", "pkg/sub/use.py": "\n" + USE}, prune=True)
    f = repo.node(F)
    assert (f.nref, f.labels, f["note"], f["line"]) == (nref, ["Class", "Hot"], 1, 2)
    assert f["docstring"] is None
    assert (call(repo).id, call(repo)["note"], call(repo)["lines"]) == (id_, 2, [6, 7])
    assert (F, G) in repo.links("CALLS")
    assert repo.node(G)["owner"] == "Ann"


@pytest.mark.parametrize("use", [USE, "from pkg.lib import f as h\ndef g(): h(1)"])
def test_what_is_gone_is_stale_until_it_is_back_or_pruned(repo, use):
    before, nref = repo.index({"pkg/sub/use.py": use}).facts(), repo.node(F).nref
    without = LIB[LIB.index("class") :]
    for files in {"pkg/lib.py": without}, {}:
        assert repo.index(files).report.stale == [Stale("Function", F, "pkg/lib.py", [G])]
    assert not repo.db.query("MATCH ({stale: true})-[r]-() RETURN r")
    assert repo.index({"pkg/lib.py": LIB}).facts() == before
    assert repo.node(F).nref == nref

    repo.index({"pkg/lib.py": without})
    report = repo.edit({"pkg/sub/use.py": "def g(): ..."}).report
    assert report.pruned and Stale("Function", F, "pkg/lib.py", []) in report.stale
    assert repo.index().report.stale == []


def test_an_entity_that_moves_under_the_same_name_keeps_its_node(repo):
    nref = repo.node(F).nref
    repo.edit({"pkg/lib.py": None, "pkg/lib/__init__.py": LIB})
    assert (repo.node(F).nref, repo.node(F)["path"]) == (nref, "pkg/lib/__init__.py")


@pytest.mark.parametrize(
    ("change", "loss"),
    [
        ("SET f.note = 1", "note of pkg.lib.f"),
        ("SET f.path = 'x'", "path of pkg.lib.f"),
        ("SET f:Hot", "Hot on pkg.lib.f"),
        ("SET r.note = 1", "note of CALLS from pkg.sub.use.g"),
        ("CREATE (:Ticket)-[:ABOUT]->(f)", "ABOUT at pkg.lib.f"),
        ("CREATE (f)-[:CALLS]->(f)", "CALLS at pkg.lib.f"),
        ("CREATE (:Note)-[:Parent]->(f)", "part-of at pkg.lib.f"),
    ],
)
def test_a_wipe_asks_first(repo, change, loss):
    clean = repo.facts()
    assert repo.index(wipe=True).facts() == clean
    repo.db.query(f"MATCH ({{name: 'g'}})-[r:CALLS]->(f {{name: 'f'}}) {change}")
    before = repo.facts()
    with pytest.raises(graphdb.ConstraintError, match=loss):
        repo.index(wipe=True)
    assert repo.facts() == before
    report = repo.index(wipe=True, force=True).report
    assert report.undeclared == [f"class {c}" for c in ("Note", "Ticket") if c in change]
    repo.db.query("MATCH (n) WHERE NOT n:CodeEntity DELETE n")
    assert repo.facts() == clean


def test_repositories_keep_apart(repo, tmp_path):
    other = tmp_path / "other" / "repo"
    other.mkdir(parents=True)
    (other / "a.py").write_text("import os\nos.getcwd()\n")
    before = repo.facts()
    with pytest.raises(graphdb.ValidationError, match="--repository"):
        index(repo.db, other)
    index(repo.db, other, repository="second")
    assert index(repo.db, other, wipe=True).repository == "second"
    assert not any(repo.index(prune=True).report.stats.values())
    (other / "a.py").unlink()
    index(repo.db, other, prune=True)
    repo.db.query("MATCH (r:Repository {name: 'second'}) DELETE r")
    assert repo.facts() == before


def test_a_checkout_can_move(repo, tmp_path):
    (tmp_path / "new").mkdir()
    report = index(repo.db, repo.root.rename(tmp_path / "new" / "repo"))
    assert (report.repository, any(report.stats.values())) == ("repo", False)


def test_another_producers_facts_outlast_the_indexers_runs(repo):
    ends = symbol_key("pkg/lib.py", F), external_key("os.getcwd")
    screen = Entity("Screen:S", "Screen", "S", "S", file_key("pkg/lib.py"))
    links = [Link("REFERENCES", screen.key, end, [1], "xref") for end in ends]
    apply(repo.db, {"": Facts([screen], links)}, repository="repo", producer="xref")
    before = repo.facts()
    assert repo.index(wipe=True).facts() == before
    repo.index({"pkg/sub/use.py": ""}, prune=True)
    assert {("S", F), ("S", "os.getcwd")} <= repo.links("REFERENCES").keys()
    assert repo.node("S")["path"] == "pkg/lib.py"
    apply(repo.db, {}, repository="repo", producer="xref", prune=True)
    repo.edit({})


def test_a_failed_run_leaves_the_old_graph(repo):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    before = repo.facts()
    with pytest.raises(KeyboardInterrupt):
        repo.index({"pkg/lib.py": ""}, progress=interrupt, prune=True)
    assert repo.facts() == before
    repo.edit({})


def test_runs_at_once(repo):
    repo.write({"pkg/lib.py": LIB + "def h(): f(0)\n"})
    reports = []
    threads = [
        threading.Thread(target=lambda: reports.append(index(repo.db, repo.root))) for _ in range(3)
    ]
    for step in threading.Thread.start, threading.Thread.join:
        list(map(step, threads))
    assert sorted(report.parsed for report in reports) == [0, 0, 1]
    repo.edit({})


@pytest.mark.parametrize(
    "wrong",
    [{"db": 1}, {"directory": "\0"}, {"directory": __file__}, {"directory": "nowhere"}]
    + [{name: value} for name in ("repository", "wipe", "jobs", "progress") for value in ("", 0)],
)
def test_bad_arguments(repo, wrong):
    with pytest.raises((graphdb.ValidationError, graphdb.NotFoundError)):
        index(**{"db": repo.db, "directory": repo.root} | wrong)
